//! `${NAME}` in a manifest's URLs, so that one file serves staging and production.

use serde_json::Value;

use crate::document::Fault;

/// The only fields of a capability that may hold a variable.
pub const URL_FIELDS: [&str; 2] = ["/url", "/auth/token_url"];

/// Gives a variable's value, as the environment does.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Replaces every variable, and gives a fault for each URL that it had to leave as it was.
pub fn replace_all(manifest: &mut Value, variables: Variables) -> Vec<Fault> {
    let capabilities = manifest
        .get_mut("capabilities")
        .and_then(Value::as_array_mut);
    let mut faults = Vec::new();
    for (index, capability) in capabilities.into_iter().flatten().enumerate() {
        for field in URL_FIELDS {
            let Some(Value::String(url)) = capability.pointer_mut(field) else {
                continue;
            };
            match replace(url, variables) {
                Ok(replaced) => *url = replaced,
                Err(why) => faults.push(Fault::new(format!("/capabilities/{index}{field}"), why)),
            }
        }
    }
    faults
}

pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_')
}

/// A value is taken as it is, and never searched for further variables.
fn replace(mut rest: &str, variables: Variables) -> Result<String, String> {
    let mut url = String::new();
    while let Some((before, opened)) = rest.split_once("${") {
        let named = opened.split_once('}');
        let (name, after) = named.filter(|(name, _)| is_variable_name(name)).ok_or(
            "must write a variable as ${NAME}, with only letters, digits and \"_\" in its name",
        )?;
        let value = variables(name).filter(|value| !value.is_empty());
        let value = value.ok_or_else(|| format!("uses ${{{name}}}; set it in the environment"))?;
        url.push_str(before);
        url.push_str(match after.starts_with('/') {
            true => value.trim_end_matches('/'),
            false => &value,
        });
        rest = after;
    }
    Ok(url + rest)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn variables(name: &str) -> Option<String> {
        match name {
            "API" => Some("https://a.io/".into()),
            "LOOP" => Some("${LOOP}".into()),
            "EMPTY" => Some(String::new()),
            _ => None,
        }
    }

    #[test]
    fn only_urls_are_replaced_and_only_once() {
        let with = |url, token_url| json!({"capabilities": [{"url": url, "auth": {"token_url": token_url}, "name": "${API}"}]});
        let mut manifest = with("${API}/p/{id}?v=${LOOP}", "${API}token");
        assert_eq!(replace_all(&mut manifest, &variables), []);
        let expected = with("https://a.io/p/{id}?v=${LOOP}", "https://a.io/token");
        assert_eq!(manifest, expected);
    }

    #[test]
    fn a_variable_with_no_value_or_no_name_is_a_fault() {
        for (url, words) in [
            ("${UNSET}/p", "uses ${UNSET}"),
            ("${EMPTY}/p", "uses ${EMPTY}"),
            ("${API:-x}/p", "as ${NAME}"),
            ("${}/p", "as ${NAME}"),
            ("${API/p", "as ${NAME}"),
        ] {
            assert!(
                replace(url, &variables).unwrap_err().contains(words),
                "{url}"
            );
        }
    }
}
