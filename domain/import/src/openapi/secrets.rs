//! What should reach neither a model nor a chat, judged by its name and its marks.

use forgium_core::redaction::is_secret_name;
use forgium_core::schema::secrets::{Holds, is_secret_field};

use super::naming::words;
use super::shape::{Kind, Shape};
use super::tree::Form;

/// Alone, these name an ordinary thing as often as a secret.
const AMBIGUOUS_NAMES: [&str; 3] = ["clave", "key", "session"];
/// These say nothing until their object is known: the `value` of a token, or of a discount.
const DEPENDENT_NAMES: [&str; 8] = [
    "access", "code", "data", "hash", "raw", "refresh", "sha1", "value",
];

/// Whether a value of a reply is better not shown. `holder` is the name of what holds it.
pub fn is_secret_output(name: &str, holder: &str, shape: &Shape<'_>, form: Form) -> bool {
    let holds = match form {
        Form::Typed(Kind::Boolean) => return false,
        Form::Typed(Kind::Number | Kind::Integer) => Holds::Number,
        Form::Typed(Kind::Object | Kind::Array) => Holds::Fields,
        Form::Typed(Kind::String) | Form::Map | Form::Free => Holds::Text,
    };
    let is_marked = shape.any_rule("format", |format| format == "password")
        || shape.any_rule("x-ms-secret", |mark| mark == true);
    let is_dependent = DEPENDENT_NAMES.contains(&name.to_lowercase().as_str());
    // The `key` of an issue is no secret, and that of an application is.
    let full_name = match name.eq_ignore_ascii_case("key") {
        true => &format!("{holder}_key"),
        false => name,
    };
    is_marked
        || is_secret_field(full_name, holds)
        || is_dependent && holds != Holds::Fields && is_secret_field(holder, holds)
}

/// Whether a user would have to type a credential into the chat to fill this parameter.
pub fn is_secret_input(name: &str) -> bool {
    let words = words(name);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    match words[..] {
        [only] if AMBIGUOUS_NAMES.contains(&only) => false,
        [.., "session" | "sessions" | "keys" | "pin"] => false,
        // A user names a project or a setting by its key.
        [.., "key"] => is_secret_name(name),
        _ => is_secret_field(name, Holds::Text),
    }
}
