//! Fields that hold a credential, judged by their names. An import leaves them out of a schema, and
//! they are dropped from a reply where no schema named them.

use forgium_text::unaccented;
use heck::ToSnakeCase;
use serde_json::{Map, Value};

use crate::redaction::{holds_token, is_secret_name};

/// These mark a secret of any type, wherever they stand in a name.
const ALWAYS: &str = "contrasena credential cvc cvv otp passcode passphrase passwd password pwd \
    secret totp";
/// These mark any secret but a number, which would be a count of tokens or grams of salt.
const UNLESS_COUNTED: &str =
    "apikey authorization bearer cookie dsn jwt keystore mnemonic salt token";
/// So do these pairs of words.
const PAIRS: &str = "access key, api key, auth code, auth header, backup code, card number, \
    connection string, private key, recovery code, seed phrase";
/// These qualify a secret without being one, as in `password_changed_at`.
const HARMLESS_ENDINGS: &str = "at count date enabled expiry id in length name policy scope state \
    status symbol time ttl type usage";
/// Any other `…_key` is taken for a credential.
const HARMLESS_KEYS: &str = "cache foreign issue object parent partition primary project public \
    sort translation";

/// What a field holds, as far as secrecy goes. A boolean is never a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Number,
    Text,
    /// Fields that are judged one by one.
    Fields,
}

pub fn is_secret_field(name: &str, holds: Holds) -> bool {
    let name = String::from_iter(unaccented(name)).to_snake_case();
    let words = name.split(|it: char| !it.is_ascii_alphabetic());
    let words: Vec<_> = words.filter(|it| !it.is_empty()).map(singular).collect();
    let has = |list| words.iter().any(|word| is_among(list, word));
    match (holds, &words[..]) {
        (_, []) => false,
        (_, [.., last]) if is_among(HARMLESS_ENDINGS, last) => false,
        _ if has(ALWAYS) => true,
        (Holds::Fields, _) => false,
        (_, [.., "pin"]) => true,
        (Holds::Number, _) => false,
        (Holds::Text, [.., kind, "key"]) => !is_among(HARMLESS_KEYS, kind),
        (Holds::Text, [.., "pass" | "auth" | "authentication"]) => true,
        (Holds::Text, _) => {
            let is_listed = |pair: &[&str]| PAIRS.split(", ").any(|it| it == pair.join(" "));
            has(UNLESS_COUNTED)
                || words.windows(2).any(is_listed)
                || is_secret_name(&words.join("_"))
        }
    }
}

/// Drops the secrets among members that no schema names, so that nobody has looked at them.
pub(super) fn drop_secret_members(members: &mut Map<String, Value>) {
    let labels = ["key", "name"].map(|it| members.get(it).and_then(Value::as_str));
    let is_pair = members.contains_key("value");
    // `{"key": "DB_PASSWORD", "value": …}` is one member, written out.
    let is_secret_pair = |label: &str| is_secret_member(label, &members["value"]);
    let hides_value = is_pair && labels.into_iter().flatten().any(is_secret_pair);
    members.retain(|name, member| match name.as_str() {
        "key" if is_pair => true,
        "value" => !hides_value,
        _ => !is_secret_member(name, member),
    });
}

/// Whatever is under a name such as `tokens` goes whole, since its own keys may say nothing.
fn is_secret_member(name: &str, value: &Value) -> bool {
    holds_token(name)
        || match value {
            Value::Null | Value::Bool(_) => false,
            Value::Number(_) => is_secret_field(name, Holds::Number),
            _ => is_secret_field(name, Holds::Text),
        }
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| singular(listed) == word)
}

fn singular(word: &str) -> &str {
    let stem = word.strip_suffix('s');
    stem.filter(|stem| !stem.ends_with('s')).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_told_however_its_name_is_written() {
        let secrets = "authorization_header X-Api-Key deviceTSMKey STRIPE_KEY db.password smtp_pass \
            token_last_eight refreshTokens private_key_pem recovery_codes SENTRY_DSN password2 \
            contraseña access_key signature";
        for name in secrets.split(' ') {
            assert!(is_secret_field(name, Holds::Text), "{name}");
        }
        let ordinary = "secretary author public_key key_id token_type password_changed_at \
            authorization_status keywords passenger address 2026-12";
        for name in ordinary.split(' ') {
            assert!(!is_secret_field(name, Holds::Text), "{name}");
        }
    }

    #[test]
    fn a_count_is_no_secret_but_a_pin_is() {
        for (name, expected) in [("total_tokens", false), ("salt", false), ("card_pin", true)] {
            assert_eq!(is_secret_field(name, Holds::Number), expected, "{name}");
        }
    }
}
