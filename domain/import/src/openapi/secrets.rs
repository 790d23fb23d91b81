//! Fields that should reach neither a model nor a chat, judged by their names.

use forgium_core::redaction::is_secret_name;

use super::naming::words;
use super::shape::{Kind, Shape};

/// These words mark a secret wherever they stand in a name, as in `password_hash`.
const SECRET_WORDS: [&str; 13] = [
    "contrasena",
    "cookie",
    "credential",
    "cvc",
    "cvv",
    "jwt",
    "otp",
    "passphrase",
    "passwd",
    "password",
    "salt",
    "secret",
    "totp",
];
/// These qualify a secret without being one, as in `password_changed_at`.
const HARMLESS_ENDINGS: [&str; 7] = ["at", "count", "date", "id", "length", "name", "type"];
/// Alone, these name an ordinary thing as often as a secret.
const AMBIGUOUS_NAMES: [&str; 3] = ["clave", "key", "session"];

/// Whether a value of a reply is better not shown.
pub fn is_secret_output(name: &str, shape: &Shape<'_>, kind: Kind) -> bool {
    let is_marked = shape.any_rule("format", |format| format == "password");
    match kind {
        Kind::Boolean => false,
        // A count of tokens is no secret, and an object's fields are judged one by one.
        Kind::Number | Kind::Integer | Kind::Object | Kind::Array => has_secret_word(name),
        Kind::String => {
            is_marked
                || has_secret_word(name)
                || is_secret_name(singular(name))
                || is_key_material(name)
        }
    }
}

/// Whether a user would have to type a credential into the chat to fill this parameter.
pub fn is_secret_input(name: &str) -> bool {
    let words = words(name);
    let is_ambiguous = |word: &String| AMBIGUOUS_NAMES.contains(&word.as_str());
    let is_ordinary = match &words[..] {
        [only] => is_ambiguous(only),
        [.., last] => last == "session",
        [] => false,
    };
    has_secret_word(name) || is_secret_name(name) && !is_ordinary
}

/// Such as `signing_key`, or a secret in a named form: `token_hash`, `private_key_pem`.
fn is_key_material(name: &str) -> bool {
    let words = words(name);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    match words.as_slice() {
        [.., "signing" | "encryption" | "master", "key"] => true,
        ["key", _] => false,
        [secret @ .., "hash" | "pem" | "value"] => is_secret_name(&secret.join("_")),
        _ => false,
    }
}

fn has_secret_word(name: &str) -> bool {
    let words = words(name);
    let is_harmless = |last: &String| HARMLESS_ENDINGS.contains(&last.as_str());
    let is_secret = |word: &String| SECRET_WORDS.contains(&singular(word));
    words.iter().any(is_secret) && !words.last().is_some_and(is_harmless)
}

fn singular(name: &str) -> &str {
    name.strip_suffix('s').unwrap_or(name)
}
