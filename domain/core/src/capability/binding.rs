//! From an engine's arguments to what a host is sent: the user's identity is added by code, last.

use serde_json::{Map, Value};

use super::{Capability, Failure, FailureReason, NextPage, Request, validate};
use crate::document::Fault;
use crate::identity::{Identity, Source};
use crate::schema::{self, Validator};

/// Stands for a bound value while the other arguments are tried in the URL.
const STAND_IN: &str = "0";

/// Arguments that fit a capability's input schema. Only [`Capability::check`] makes them, and no call
/// can be made without them, so nothing unchecked is sent.
#[cfg_attr(any(test, feature = "fixtures"), derive(Default))]
pub struct Arguments {
    pub(super) values: Map<String, Value>,
    pub(super) page: Option<NextPage>,
}

impl Arguments {
    /// The same call, for the page that its last reply pointed to.
    #[must_use]
    pub fn for_page(self, page: NextPage) -> Self {
        let page = Some(page);
        Self { page, ..self }
    }
}

impl Capability {
    pub fn check(&self, arguments: &Value) -> Result<Arguments, Vec<Fault>> {
        self.validate_input(arguments)?;
        let values = arguments.as_object().cloned().unwrap_or_default();
        let mut tried = values.clone();
        let bound = self.definition.bound_inputs.keys();
        tried.extend(bound.map(|name| (name.clone(), STAND_IN.into())));
        Request::build(&self.definition, &tried.into())?;
        Ok(Arguments { values, page: None })
    }

    /// All that the host is to be given: the arguments, the page and the bound inputs.
    pub fn inputs(&self, arguments: &Arguments, identity: &Identity) -> Result<Value, Failure> {
        let mut inputs = arguments.values.clone();
        if let Some(page) = &arguments.page {
            inputs.extend(page.declared_inputs(&self.definition));
        }
        inputs.extend(self.bound_inputs(identity)?);
        Ok(inputs.into())
    }

    pub fn request(&self, arguments: &Arguments, identity: &Identity) -> Result<Request, Failure> {
        let inputs = self.inputs(arguments, identity)?;
        let mut request = Request::build(&self.definition, &inputs).map_err(unfit)?;
        if let Some(page) = &arguments.page {
            page.add_to_query(&self.definition, &mut request);
        }
        Ok(request)
    }

    /// HTTP drops the space around a header's value, which would make " alice" alice.
    pub fn bound_headers<'a>(
        &'a self,
        identity: &'a Identity,
    ) -> impl Iterator<Item = Result<(&'a str, &'a str), Failure>> {
        self.definition.bound_headers.iter().map(|(name, source)| {
            let value = required(identity, source)?;
            if value.trim() != value || value.contains(char::is_control) {
                return Err(invalid(format!(
                    "The user's {source} cannot be sent as the header {name}."
                )));
            }
            Ok((name.as_str(), value))
        })
    }

    fn bound_inputs(&self, identity: &Identity) -> Result<Map<String, Value>, Failure> {
        let (schema, mut bound) = (&self.definition.bound_schema, Map::new());
        for (name, source) in &self.definition.bound_inputs {
            let text = required(identity, source)?;
            let typed = schema::from_text(&schema["properties"][name], text);
            bound.insert(name.clone(), typed.unwrap_or_else(|| text.into()));
        }
        if !bound.is_empty() {
            let compile = || Validator::for_input(schema).ok();
            let validator = self.compiled.bound.get_or_init(compile);
            validate(validator.as_ref(), &bound.clone().into()).map_err(unfit)?;
        }
        Ok(bound)
    }
}

fn required<'a>(identity: &'a Identity, source: &Source) -> Result<&'a str, Failure> {
    let absent = || invalid(format!("The user's {source} was not given."));
    identity.value_of(source).ok_or_else(absent)
}

fn unfit(faults: Vec<Fault>) -> Failure {
    let first = faults.first().map(Fault::to_string).unwrap_or_default();
    invalid(format!("A bound input does not fit: {first}."))
}

fn invalid(detail: String) -> Failure {
    Failure::new(FailureReason::IdentityInvalid, detail)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fixtures::{capability, object};

    fn orders() -> Capability {
        let text = json!({"type": "string", "maxLength": 40});
        let inputs = json!({"user": text, "shop": {"type": "integer"}, "state": text});
        capability(json!({
            "method": "GET",
            "url": "https://a.io/users/{user}/orders",
            "input_schema": object(inputs, &["user"]),
            "bound_inputs": {"user": "user_id", "shop": "attributes.shop"},
            "bound_headers": {"Sudo": "user_id"},
        }))
    }

    fn identity(user_id: &str, shop: &str) -> Identity {
        Identity {
            user_id: user_id.to_owned(),
            attributes: [("shop".to_owned(), shop.to_owned())].into(),
            user_token: None,
        }
    }

    fn url(user_id: &str, shop: &str) -> Option<String> {
        let orders = orders();
        let arguments = orders.check(&json!({"state": "open"})).unwrap();
        let request = orders.request(&arguments, &identity(user_id, shop));
        Some(request.ok()?.url.into())
    }

    #[test]
    fn an_engine_is_not_offered_a_bound_input_and_cannot_set_it() {
        let orders = orders();
        let offered = schema::properties(&orders.definition.input_schema);
        assert_eq!(Vec::from_iter(offered.map(|it| it.0)), ["state"]);
        assert!(orders.check(&json!({})).is_ok());
        assert!(orders.check(&json!({"user": "bob"})).is_err());
    }

    #[test]
    fn a_bound_value_stays_text_in_its_place() {
        assert_eq!(
            url("a/b?shop=2#", "7").unwrap(),
            "https://a.io/users/a%2Fb%3Fshop%3D2%23/orders?state=open&shop=7"
        );
        for (user_id, shop) in [
            ("..", "7"),
            ("../admin", "7"),
            ("a", "7&x=1"),
            ("a", "07"),
            ("a", ""),
        ] {
            assert_eq!(url(user_id, shop), None, "{user_id} {shop}");
        }
    }

    #[test]
    fn a_bound_header_is_sent_exactly_or_not_at_all() {
        let is_sent = |user_id| {
            orders()
                .bound_headers(&identity(user_id, "7"))
                .all(|it| it.is_ok())
        };
        assert!(is_sent("josé"));
        assert!(!is_sent("alice\r\nX-Admin: 1") && !is_sent(" alice") && !is_sent("a\tb"));
    }
}
