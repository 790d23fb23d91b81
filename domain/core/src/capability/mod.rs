//! A capability: one typed, read-only endpoint of a host, at one revision.

mod auth;
mod binding;
mod definition;
mod destination;
mod exclusion;
mod failure;
mod footprint;
mod lazy_schema;
mod page;
mod path;
mod reply;
mod request;
mod template;

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

pub use auth::{Auth, OAuthClient};
pub use binding::Arguments;
pub use definition::{
    ContextBinding, Definition, DocumentKind, Example, ImageInterpretation, Method, ResultHandling,
    ResultVisibility,
};
pub use destination::{ALLOW_LIST_SETTING, Destinations, Reach, is_loopback, is_public_address};
pub use exclusion::Exclusions;
pub use failure::Failure;
pub use lazy_schema::LazySchema;
pub use page::{NextPage, Page, is_about_paging, is_sum_of_rows};
pub use path::{Segment, path_fields};
pub use reply::{CallResult, Data, MAX_REPLY_BYTES, Reply, StatusMeaning, Strictness};
pub use request::Request;
pub use template::{Reader, Template};

pub use crate::event::{AuthType, FailureReason};
pub use crate::id::Revision;

use crate::document::Fault;
use crate::id::CapabilityId;
use crate::schema::Validator;
use crate::time::Timestamp;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Lifecycle {
    Active,
    Disabled,
}

/// Clones share what was compiled, so disabling and enabling compile nothing again.
#[derive(Clone, Debug)]
pub struct Capability {
    pub id: CapabilityId,
    pub revision: Revision,
    pub lifecycle: Lifecycle,
    pub domain: String,
    pub definition: Arc<Definition>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    compiled: Arc<Compiled>,
}

/// Each part is built the first time that a turn needs it. A schema that does not compile refuses
/// every value: the manifest check makes that unreachable, and this makes it safe.
#[derive(Debug, Default)]
struct Compiled {
    /// This is also `None` when the schema's patterns are too large to keep compiled.
    input: OnceLock<Option<Validator>>,
    bound: OnceLock<Option<Validator>>,
    output: OnceLock<Option<Validator>>,
    exclusions: OnceLock<Exclusions>,
    template: OnceLock<Option<Template>>,
}

impl Capability {
    /// The first revision, which is active.
    pub fn new(
        id: CapabilityId,
        domain: String,
        definition: Arc<Definition>,
        at: Timestamp,
    ) -> Self {
        Self {
            id,
            revision: Revision::FIRST,
            lifecycle: Lifecycle::Active,
            domain,
            definition,
            created_at: at,
            updated_at: at,
            compiled: Arc::default(),
        }
    }

    pub(crate) fn redefine(&mut self, domain: String, definition: Arc<Definition>) {
        self.domain = domain;
        self.definition = definition;
        self.compiled = Arc::default();
    }

    pub fn name(&self) -> &str {
        &self.definition.name
    }

    pub fn is_active(&self) -> bool {
        self.lifecycle == Lifecycle::Active
    }

    pub fn exclusions(&self) -> &Exclusions {
        self.compiled
            .exclusions
            .get_or_init(|| Exclusions::of(&self.definition))
    }

    pub fn template(&self) -> Option<&Template> {
        let source = self.definition.response_template.as_deref()?;
        self.compiled
            .template
            .get_or_init(|| Template::compile(source).ok())
            .as_ref()
    }

    fn validate_input(&self, arguments: &Value) -> Result<(), Vec<Fault>> {
        let schema = &self.definition.input_schema;
        let keep = || Validator::for_input_to_keep(schema).ok();
        match self.compiled.input.get_or_init(keep) {
            Some(kept) => kept.validate(arguments),
            None => validate(Validator::for_input(schema).ok().as_ref(), arguments),
        }
    }

    fn validate_output(&self, result: &Value) -> Result<(), Vec<Fault>> {
        let compile = || Validator::for_output(&self.definition.output_schema).ok();
        validate(self.compiled.output.get_or_init(compile).as_ref(), result)
    }
}

fn validate(validator: Option<&Validator>, value: &Value) -> Result<(), Vec<Fault>> {
    let unusable = || vec![Fault::new("", "has a schema that cannot be compiled")];
    validator.ok_or_else(unusable)?.validate(value)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::fixtures::{capability, object};

    #[test]
    fn patterns_are_enforced_and_only_small_ones_kept() {
        let is_kept = |mut name: serde_json::Value| {
            name["maxLength"] = 3.into();
            let capability =
                capability(json!({"input_schema": object(json!({"name": name}), &[])}));
            assert!(capability.check(&json!({"name": "Ana"})).is_ok());
            assert!(capability.check(&json!({"name": "Eva"})).is_err());
            capability.compiled.input.get().unwrap().is_some()
        };
        assert!(is_kept(json!({"enum": ["Ana"]})));
        assert!(is_kept(json!({"pattern": r"^A\p{L}+$"})));
        assert!(!is_kept(json!({"pattern": r"^A\p{L}{2,40}$"})));
    }
}
