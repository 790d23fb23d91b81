//! Valid arguments as an HTTP request.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};
use url::Url;

use super::{Definition, Method};
use crate::document::{Fault, member_pointer, scalar_text};

/// Everything but RFC 3986's unreserved characters.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');
/// Servers refuse URLs far shorter than this. The limit is needed because a list repeats its name
/// for each item, so a URL can outgrow its arguments.
const MAX_URL_BYTES: usize = 32 << 10;

/// It holds the user's values, so it has no `Debug`.
pub struct Request {
    pub method: Method,
    pub url: Url,
    /// Empty for a GET.
    pub body: String,
    /// The path names a resource, so a 404 means that there is no such resource.
    pub names_resource: bool,
}

/// The `field` of a path segment written `{field}`.
pub fn path_parameter(segment: &str) -> Option<&str> {
    segment.strip_prefix('{')?.strip_suffix('}')
}

impl Request {
    pub(super) fn build(definition: &Definition, arguments: &Value) -> Result<Self, Vec<Fault>> {
        let all = arguments.as_object().into_iter().flatten();
        let (path, fixed_query) = definition
            .url
            .split_once('?')
            .unwrap_or((&definition.url, ""));
        let in_path: Vec<&str> = path.split('/').filter_map(path_parameter).collect();
        let others = all.filter(|(name, _)| !in_path.contains(&name.as_str()));

        let mut url = fill_path(path, arguments).map_err(|fault| vec![fault])?;
        let mut mark = "?";
        if !fixed_query.is_empty() {
            url.extend([mark, fixed_query]);
            mark = "&";
        }
        let mut body = String::new();
        match definition.method {
            Method::Get => {
                for (name, value) in others {
                    for pair in query_pairs(name, value) {
                        url.push_str(std::mem::replace(&mut mark, "&"));
                        append(&mut url, &pair, name).map_err(|fault| vec![fault])?;
                    }
                }
            }
            Method::Post => {
                let members: Map<_, _> = others.map(|(k, v)| (k.clone(), v.clone())).collect();
                body = Value::Object(members).to_string();
            }
        }
        Ok(Self {
            method: definition.method,
            url: Url::parse(&url).map_err(|_| vec![Fault::new("", "does not fit in a URL")])?,
            body,
            names_resource: !in_path.is_empty(),
        })
    }
}

fn fill_path(template: &str, arguments: &Value) -> Result<String, Fault> {
    let mut url = String::new();
    for segment in template.split('/') {
        if !url.is_empty() {
            url.push('/');
        }
        let Some(field) = path_parameter(segment) else {
            url.push_str(segment);
            continue;
        };
        // Escaping cannot protect dots, and some proxies decode slashes before they resolve them.
        let climbs = |value: &str| {
            value
                .split(['/', '\\', ';'])
                .any(|part| matches!(part, "." | ".."))
        };
        let value = scalar_text(&arguments[field])
            .filter(|value| !value.is_empty() && !climbs(value))
            .ok_or_else(|| {
                Fault::new(
                    member_pointer("", field),
                    "cannot be used as a path segment",
                )
            })?;
        append(&mut url, &escape(&value), field)?;
    }
    Ok(url)
}

fn append(url: &mut String, escaped: &str, field: &str) -> Result<(), Fault> {
    if url.len() + escaped.len() > MAX_URL_BYTES {
        return Err(Fault::new(
            member_pointer("", field),
            "does not fit in a URL",
        ));
    }
    url.push_str(escaped);
    Ok(())
}

/// An array repeats its name, and a null is left out.
fn query_pairs(name: &str, value: &Value) -> impl Iterator<Item = String> {
    let values = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    let pair = move |text: String| format!("{}={}", escape(name), escape(&text));
    values.iter().filter_map(scalar_text).map(pair)
}

fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fixtures::definition;

    fn build(method: &str, url: &str, arguments: &str) -> Option<(String, String)> {
        let definition = definition(json!({"method": method, "url": url}));
        let request =
            Request::build(&definition, &serde_json::from_str(arguments).unwrap()).ok()?;
        Some((request.url.into(), request.body))
    }

    #[test]
    fn a_post_carries_the_arguments_with_their_digits() {
        let arguments = r#"{"id":8123456789012345679,"price":1.10}"#;
        let built = build("POST", "https://a.io/x", arguments);
        assert_eq!(built, Some(("https://a.io/x".into(), arguments.into())));
    }

    #[test]
    fn a_get_adds_the_arguments_to_the_query() {
        let arguments = r#"{"q":"a&b=ñ +","tag":["x","y"],"open":false,"none":null}"#;
        let (url, body) = build("GET", "https://a.io/x?v=2", arguments).unwrap();
        assert_eq!(
            url,
            "https://a.io/x?v=2&q=a%26b%3D%C3%B1%20%2B&tag=x&tag=y&open=false"
        );
        assert_eq!(body, "");
    }

    #[test]
    fn a_url_stops_growing_at_its_limit() {
        let repeated = json!({"n".repeat(1_000): vec![1; 100]}).to_string();
        assert_eq!(build("GET", "https://a.io/x", &repeated), None);
        let long = json!({"id": "a".repeat(20_000)}).to_string();
        assert!(build("GET", "https://a.io/{id}", &long).is_some());
        assert_eq!(build("GET", "https://a.io/{id}/{id}", &long), None);
    }

    #[test]
    fn a_path_value_stays_inside_its_segment() {
        let with = |id: &str| {
            build(
                "POST",
                "https://a.io/p/{id}/x",
                &json!({"id": id, "n": 1}).to_string(),
            )
        };
        let expected = (
            "https://a.io/p/a%2Fb%3F%23%40%252e/x".into(),
            r#"{"n":1}"#.into(),
        );
        assert_eq!(with("a/b?#@%2e"), Some(expected));
        for id in ["", ".", "..", "../admin", r"a\..\b", "..;x"] {
            assert_eq!(with(id), None, "{id}");
        }
    }
}
