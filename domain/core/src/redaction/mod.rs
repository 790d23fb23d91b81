//! Token-shaped text: hidden in diagnostics and in results, and refused in manifests.

mod typed;

use std::sync::LazyLock;

use forgium_text::pattern;
use regex::{Captures, Regex};
use serde_json::Value;

pub const REDACTED: &str = "[REDACTED]";
const MAX_EXCERPT_CHARACTERS: usize = 1_000;

/// The end of a name under which people put a credential.
const SECRET_NAME: &str = concat!(
    r"api[ _-]?key|(?:access|secret|private|auth|subscription|functions)[_-]?key|token|secret|",
    r"passw(?:or)?d|pwd|passphrase|credentials?|authorization|contrase[ñn]a|clave",
);

/// In each pattern the group `keep` is the label that stays readable. Word boundaries are ASCII ones,
/// because Unicode's would put any text with an accent on the slow path of the regex engine.
static TOKENS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    let prefixed = [
        r"fg[ks]_\w{8,}",
        r"(?:sk|pk|rk)[-_][\w-]{8,}",
        r"(?:gh[pousr]|github_pat|hf|whsec|npm|shpat)_\w{12,}",
        r"(?:xox[a-z]|glpat|pypi|APP_USR)-[\w-]{8,}",
        r"(?:AKIA|ASIA)[0-9A-Z]{12,}",
        r"(?:AIza|ya29\.|SG\.)[\w.-]{20,}",
        r"eyJ[\w-]{5,}\.[\w-]+\.[\w-]*",
    ];
    // With no colon, "authorization code 8F3K21" is a payment's.
    let scheme = r#"(?:["']?\s*[:=]\W{0,3}\w+|\W{1,4}(?:basic|token))"#;
    // Whoever knows the rest of such a URL can post with it.
    let hooks = [
        r"hooks\.slack\.com/\w+",
        r"discord(?:app)?\.com/api/webhooks",
        r"webhook\.office\.com/\w+",
        r"api\.telegram\.org",
    ];
    [
        format!(r"(?i)(?<keep>(?-u:\b)(?:bearer|authorization{scheme})\s+)[\w.~+/=:-]{{6,}}"),
        format!(r"(?<keep>(?:{})/)[\w/:-]{{20,}}", hooks.join("|")),
        format!(r#"(?i)(?<keep>(?:{SECRET_NAME})["']?\s*[:=]\s*)(?:"[^"]+"|'[^']+'|[^\s&]+)"#),
        format!(r"(?-u:\b)(?:{})", prefixed.join("|")),
        r"(?<keep>://[^\s/:@]*:)[^\s/@]+@|(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*".to_owned(),
    ]
    .map(|source| pattern(&source))
});

static NAMES: LazyLock<Regex> = LazyLock::new(|| {
    let source = format!(r"(?i)(?:{SECRET_NAME}|^key|^sig|signature|^(?:x-)?auth|session)$");
    pattern(&source)
});

/// Whether a header, parameter or field of this name usually holds a credential.
pub fn is_secret_name(name: &str) -> bool {
    NAMES.is_match(name)
}

pub fn holds_token(text: &str) -> bool {
    TOKENS.iter().any(|token| token.is_match(text))
}

/// Hides the secrets of a user's message, whether they were pasted or typed into a sentence.
pub fn redact(text: &str) -> String {
    let mut text = text.to_owned();
    redact_where(&mut text, |_| true);
    typed::hide(&text)
}

/// Hides what is token-shaped in a result. A result is what the user asked for, so an ordinary word
/// stays even after a label, as in "bearer bonds" or "password: required".
pub fn hide_tokens(result: &mut Value) {
    const SHORTEST_TOKEN: usize = 8;
    const LONGEST_WORD: usize = 20;

    let is_no_word = |found: &str| {
        let has_letters = found.contains(char::is_alphabetic);
        let parts = || found.split([' ', '-', '_']);
        let is_mixed =
            |part: &str| part.contains(char::is_numeric) && part.contains(char::is_alphabetic);
        let is_camel = |part: &str| {
            part.chars().skip(1).any(char::is_uppercase) && part.contains(char::is_lowercase)
        };
        found.contains(['@', '\n'])
            || parts().any(|it| it.len() >= LONGEST_WORD)
            || (has_letters && parts().any(|it| is_mixed(it) || is_camel(it)))
    };
    each_text(result, &mut |text| {
        if text.len() >= SHORTEST_TOKEN {
            redact_where(text, is_no_word);
        }
    });
}

/// Hides our own credential wherever a reply echoes it. One that is short enough to be part of an
/// ordinary word is hidden only where it stands alone.
pub fn hide_secrets(reply: &mut Value, secrets: &[&str]) {
    const SHORTEST_DISTINCT: usize = 8;

    let distinct = || secrets.iter().filter(|it| it.len() >= SHORTEST_DISTINCT);
    drop_members(reply, &|key| distinct().any(|secret| key.contains(secret)));
    each_text(reply, &mut |text| {
        for &secret in secrets.iter().filter(|it| !it.is_empty()) {
            if !text.contains(secret) {
                continue;
            }
            let hide = |word| if word == secret { REDACTED } else { word };
            *text = match secret.len() >= SHORTEST_DISTINCT {
                true => text.replace(secret, REDACTED),
                false => Vec::from_iter(text.split(' ').map(hide)).join(" "),
            };
        }
    });
}

/// `is_secret` judges what a pattern found, without its label.
fn redact_where(text: &mut String, is_secret: impl Fn(&str) -> bool) {
    let replacement = |found: &Captures| {
        let label = found.name("keep").map_or("", |it| it.as_str());
        match is_secret(&found[0][label.len()..]) {
            true => format!("{label}{REDACTED}"),
            false => found[0].to_owned(),
        }
    };
    for token in TOKENS.iter() {
        if token.is_match(text) {
            *text = token.replace_all(text, replacement).into_owned();
        }
    }
}

/// The keys of a map are the host's data too.
fn drop_members(value: &mut Value, is_secret: &impl Fn(&str) -> bool) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| drop_members(it, is_secret)),
        Value::Object(members) => members.retain(|key, member| {
            drop_members(member, is_secret);
            !is_secret(key)
        }),
        _ => {}
    }
}

fn each_text(value: &mut Value, change: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|it| each_text(it, change)),
        Value::Object(members) => members.values_mut().for_each(|it| each_text(it, change)),
        _ => {}
    }
}

/// A user's message as a diagnostic may show it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
pub struct Excerpt {
    #[schema(required = false)]
    pub message: String,
    #[schema(required = false)]
    pub redacted: bool,
    #[schema(required = false)]
    pub truncated: bool,
}

impl Excerpt {
    /// Redacts first: a token that is cut short no longer looks like one.
    pub fn of(text: &str) -> Self {
        let mut message = redact(text);
        let redacted = message != text;
        let cut = message.char_indices().nth(MAX_EXCERPT_CHARACTERS);
        if let Some((end, _)) = cut {
            message.truncate(end);
        }
        Self {
            message,
            redacted,
            truncated: cut.is_some(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn token_shapes_are_hidden_and_their_labels_kept() {
        for (text, expected) in [
            ("usá Bearer abc.DEF-123 ya", "usá Bearer [REDACTED] ya"),
            ("API_KEY=hunter2 ok", "API_KEY=[REDACTED] ok"),
            (
                r#"{"password": "two words"}"#,
                r#"{"password": [REDACTED]}"#,
            ),
            ("mi contraseña: ñandú99", "mi contraseña: [REDACTED]"),
            ("es sk-proj-abcdefgh1234.", "es [REDACTED]."),
            ("ghp_0123456789abcdefghij", "[REDACTED]"),
            ("AKIAIOSFODNN7EXAMPLE", "[REDACTED]"),
            ("fgk_0123456789abcdef", "[REDACTED]"),
            ("eyJhbGciOiJ9.eyJzdWIiOjF9.c2ln", "[REDACTED]"),
            (
                "postgres://app:s3cret@db/app",
                "postgres://app:[REDACTED]db/app",
            ),
        ] {
            assert_eq!(redact(text), expected);
        }
        assert!(!redact("Authorization: Basic dXNlcjpwYXNz").contains("dXNl"));
    }

    #[test]
    fn our_credential_is_hidden_as_a_key_too() {
        let mut reply = serde_json::json!([{"calls": {"open-sesame": 3, "other": 1}}]);
        hide_secrets(&mut reply, &["open-sesame"]);
        assert_eq!(reply, serde_json::json!([{"calls": {"other": 1}}]));
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in [
            "listar los propietarios",
            "task-management help",
            "olvidé mi clave",
        ] {
            assert!(!holds_token(text), "{text}");
        }
    }

    #[test]
    fn a_result_loses_its_tokens_and_keeps_its_words() {
        let hidden = |text: &str| {
            let mut result = serde_json::json!([{"note": text}]);
            hide_secrets(&mut result, &["our-own-credential", "abc"]);
            hide_tokens(&mut result);
            result[0]["note"] != text
        };
        for secret in [
            "Bearer 9f8e7d6c5b4a",
            "token=hunter2",
            "sk_live_abcDEFghiJKL",
            "ghp_0123456789abcdefghij",
            "AKIAIOSFODNN7EXAMPLE",
            "https://app:secret@db/app",
            "sent xour-own-credentialx",
            "the key is abc",
            "Authorization: Custom 9f8e7d6c5b4a",
            "https://hooks.slack.com/services/T0AB12/B0CD34/a1B2c3D4e5F6",
            "https://api.telegram.org/bot123456:AAb1c2D3e4F5g6/sendMessage",
        ] {
            assert!(hidden(secret), "{secret}");
        }
        for ordinary in [
            "Bearer instrument",
            "Password: required",
            "Authorization code 8F3K21",
            "Palabra clave: envío",
            "pk_1234567890",
            "sk-telecom-partnership",
            "commit 9f8e7d6c5b4a9f8e7d6c5b4a9f8e7d6c5b4a1234",
            "abcdef",
        ] {
            assert!(!hidden(ordinary), "{ordinary}");
        }
    }

    #[test]
    fn a_token_across_the_cut_is_still_hidden() {
        let excerpt = Excerpt::of(&format!("{} sk-abcdefghijklmnop", "a".repeat(992)));
        assert!(excerpt.redacted && excerpt.truncated);
        assert!(!excerpt.message.contains("sk-"));
    }

    #[test]
    fn the_cut_counts_characters() {
        let excerpt = Excerpt::of(&format!("a{}", "ñ".repeat(3_000)));
        assert_eq!(excerpt.message.chars().count(), 1_000);
        assert!(excerpt.truncated && !excerpt.redacted);
    }
}
