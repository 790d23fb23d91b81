//! Valid arguments as an HTTP request.

use http::HeaderMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};
use url::Url;

use super::{Definition, Method, Segment, path_fields};
use crate::document::{Fault, member_pointer, scalar_text};
use crate::schema::annotations;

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
#[derive(Clone)]
pub struct Request {
    pub method: http::Method,
    pub url: Url,
    /// Those that the protocol needs. They win over the capability's own.
    pub headers: HeaderMap,
    /// Empty for a GET.
    pub body: String,
    /// The path names a resource, so a 404 means that there is no such resource.
    pub names_resource: bool,
}

impl Request {
    pub(super) fn build(definition: &Definition, arguments: &Value) -> Result<Self, Vec<Fault>> {
        let all = arguments.as_object().into_iter().flatten();
        let (path, fixed_query) = definition
            .url
            .split_once('?')
            .unwrap_or((&definition.url, ""));
        let in_path: Vec<&str> = path_fields(path).collect();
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
                    let described = &definition.input_schema["properties"][name];
                    let values = query_values(name, value, annotations::separator(described));
                    for escaped in values.map_err(|fault| vec![fault])? {
                        url.push_str(std::mem::replace(&mut mark, "&"));
                        let pair = format!("{}={escaped}", escape(name));
                        append(&mut url, &pair, name).map_err(|fault| vec![fault])?;
                    }
                }
            }
            Method::Post => {
                let members: Map<_, _> = others.map(|(k, v)| (k.clone(), v.clone())).collect();
                body = Value::Object(members).to_string();
            }
        }
        let mut segments = path.split('/').filter_map(Segment::parse);
        Ok(Self {
            method: match definition.method {
                Method::Get => http::Method::GET,
                Method::Post => http::Method::POST,
            },
            headers: HeaderMap::new(),
            url: Url::parse(&url).map_err(|_| vec![Fault::new("", "does not fit in a URL")])?,
            body,
            names_resource: segments.any(|segment| segment.names_resource()),
        })
    }
}

fn fill_path(template: &str, arguments: &Value) -> Result<String, Fault> {
    let mut url = String::new();
    for segment in template.split('/') {
        if !url.is_empty() {
            url.push('/');
        }
        match Segment::parse(segment) {
            Some(parsed) => fill_segment(&mut url, &parsed, arguments)?,
            None => url.push_str(segment),
        }
    }
    Ok(url)
}

fn fill_segment(url: &mut String, segment: &Segment, arguments: &Value) -> Result<(), Fault> {
    // With a separator in one value, the host would read part of it as the value beside it.
    let spills = |value: &str| segment.separators().any(|it| value.contains(it));
    for (before, field) in &segment.fields {
        let climbs_here = |value: &str| climbs(&[before, value, segment.ending].concat());
        let value = scalar_text(&arguments[field])
            .filter(|it| !(it.is_empty() || climbs(it) || climbs_here(it) || spills(it)))
            .ok_or_else(|| Fault::new(member_pointer("", field), "cannot be used in a path"))?;
        url.push_str(before);
        append(url, &escape(&value), field)?;
    }
    url.push_str(segment.ending);
    Ok(())
}

/// Escaping cannot protect dots, and some proxies decode slashes before they resolve them.
fn climbs(text: &str) -> bool {
    let mut parts = text.split(['/', '\\', ';']);
    parts.any(|part| matches!(part, "." | ".."))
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

/// The escaped values to send under `name`: none for a null, and one for each item of an array,
/// unless a separator joins them.
fn query_values(name: &str, value: &Value, separator: Option<&str>) -> Result<Vec<String>, Fault> {
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    let texts = items.iter().filter_map(scalar_text);
    let escaped: Vec<_> = texts.clone().map(|text| escape(&text)).collect();
    match separator.filter(|_| !escaped.is_empty()) {
        None => Ok(escaped),
        // Hosts decode before they split, so such an item would count as two.
        Some(separator) if texts.clone().any(|text| text.contains(separator)) => Err(Fault::new(
            member_pointer("", name),
            format!("has an item with {separator:?} in it; give each value as its own item"),
        )),
        Some(",") => Ok(vec![escaped.join(",")]),
        Some(separator) => Ok(vec![escaped.join(&escape(separator))]),
    }
}

fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fixtures::{definition, object};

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
    fn a_separator_joins_a_list_into_one_value() {
        let query = |separator: &str, tags: Value| {
            let input = object(json!({"tag": {"x-separator": separator}}), &[]);
            let definition = definition(json!({"method": "GET", "input_schema": input}));
            let request = Request::build(&definition, &json!({"tag": tags})).ok()?;
            Some(request.url.query().unwrap_or_default().to_owned())
        };
        assert_eq!(query(",", json!(["a&b", 2])).unwrap(), "tag=a%26b,2");
        assert_eq!(query("|", json!(["a,b", "c"])).unwrap(), "tag=a%2Cb%7Cc");
        assert_eq!(query(",", json!([])).unwrap(), "");
        assert_eq!(query(",", json!(["a,b"])), None);
    }

    #[test]
    fn values_that_share_a_segment_stay_apart() {
        let url = |template: &str, a: &str| {
            let arguments = json!({"a": a, "b": "z"}).to_string();
            build("POST", &format!("https://a.io/{template}"), &arguments).map(|it| it.0)
        };
        assert_eq!(
            url("v{a}.json", "1.2?").unwrap(),
            "https://a.io/v1.2%3F.json"
        );
        assert_eq!(url("{a}-{b}", "x").unwrap(), "https://a.io/x-z");
        assert_eq!(url("{a}-{b}", "x-y"), None);
        assert_eq!(url("..{a}", "/x"), None);
    }

    #[test]
    fn an_extension_names_no_resource() {
        for (path, expected) in [("all.{a}", false), ("{a}.json", true), ("x{a}", true)] {
            let definition = definition(json!({"url": format!("https://a.io/{path}")}));
            let request = Request::build(&definition, &json!({"a": "json"})).unwrap();
            assert_eq!(request.names_resource, expected, "{path}");
        }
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
