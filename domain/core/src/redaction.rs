//! Token-shaped text: hidden in diagnostics, and refused in manifests.

use std::borrow::Cow;
use std::sync::LazyLock;

use forgium_text::pattern;
use regex::Regex;

const REDACTED: &str = "[REDACTED]";
const MAX_EXCERPT_CHARACTERS: usize = 1_000;

/// The end of a name under which people put a credential.
const SECRET_NAME: &str = concat!(
    r"api[ _-]?key|(?:access|secret|private|auth|subscription|functions)[_-]?key|token|secret|",
    r"passw(?:or)?d|pwd|passphrase|credentials?|authorization|contrase[ñn]a|clave",
);

/// In each pattern the group `keep` is the label that stays readable.
static TOKENS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    let prefixed = [
        r"fgk_\w{8,}",
        r"(?:sk|pk|rk)[-_][\w-]{8,}",
        r"(?:gh[pousr]|github_pat|hf|whsec|npm|shpat)_\w{12,}",
        r"(?:xox[a-z]|glpat|pypi|APP_USR)-[\w-]{8,}",
        r"(?:AKIA|ASIA)[0-9A-Z]{12,}",
        r"(?:AIza|ya29\.|SG\.)[\w.-]{20,}",
        r"eyJ[\w-]{5,}\.[\w-]+\.[\w-]*",
    ];
    [
        r"(?i)(?<keep>\bbearer\s+|\bauthorization\W{1,4}\w+\s+)[\w.~+/=:-]{6,}".to_owned(),
        format!(r#"(?i)(?<keep>(?:{SECRET_NAME})["']?\s*[:=]\s*)(?:"[^"]+"|'[^']+'|[^\s&]+)"#),
        format!(r"\b(?:{})", prefixed.join("|")),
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

pub fn redact(text: &str) -> String {
    let replacement = format!("${{keep}}{REDACTED}");
    TOKENS.iter().fold(text.to_owned(), |text, token| {
        match token.replace_all(&text, &replacement) {
            Cow::Owned(changed) => changed,
            Cow::Borrowed(_) => text,
        }
    })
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
