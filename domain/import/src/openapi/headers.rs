//! An operation's header and cookie parameters as `safe_headers`. A model never fills one in.

use forgium_core::document::scalar_text;
use serde_json::{Map, Value};

use super::note::Notes;
use super::operation::{PLAIN_JSON, Parameter};
use super::shape::Shape;
use super::source::Document;

/// Every call has these already, or OpenAPI says to ignore them.
const ALWAYS_SENT: [&str; 6] = [
    "accept",
    "authorization",
    "content-type",
    "forgium-context",
    "host",
    "user-agent",
];

pub fn safe_headers(
    document: &Document,
    parameters: &[Parameter<'_>],
    given: &[(String, String)],
    notes: &mut Notes,
) -> Result<Map<String, Value>, String> {
    let entry = |(name, value): &(String, String)| (name.to_lowercase(), value.as_str().into());
    let mut headers: Map<_, _> = given.iter().map(entry).collect();
    for parameter in parameters {
        let name = parameter.name;
        let lower = name.to_lowercase();
        let is_sent = ALWAYS_SENT.contains(&lower.as_str()) || headers.contains_key(&lower);
        match (parameter.location, parameter.is_required()) {
            ("header", _) if is_sent => {}
            ("header", true) => {
                let value = fixed_value(document, parameter).ok_or_else(|| {
                    format!(
                        "it requires the header \"{name}\"; give its value with --header or --bind"
                    )
                })?;
                notes.assumed(format!("the header \"{name}\" is always \"{value}\""));
                headers.insert(lower, value.into());
            }
            ("cookie", true) => return Err(format!("it requires the cookie \"{name}\"")),
            ("header" | "cookie", false) => notes.left_out(name, "is an optional header or cookie"),
            _ => {}
        }
    }
    Ok(headers)
}

/// Asks for the reply in the media type that the document gives, where plain JSON will not do.
pub fn ask_for(media_type: &str, headers: &mut Map<String, Value>, notes: &mut Notes) {
    if media_type.contains('*') {
        notes.assumed(format!("its \"{media_type}\" reply is JSON"));
    } else if !media_type.starts_with(PLAIN_JSON) {
        headers.entry("accept").or_insert(media_type.into());
    }
}

/// The default, or the only value that the schema allows.
fn fixed_value(document: &Document, parameter: &Parameter<'_>) -> Option<String> {
    let shape = Shape::of(document, &[parameter.source()]);
    let mut choices = shape.choices();
    let only = choices.next().filter(|_| choices.next().is_none());
    scalar_text(shape.rule("default").or(only)?).filter(|text| !text.is_empty())
}
