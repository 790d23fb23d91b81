//! What may be stored as an endpoint's credential.

use secrecy::{ExposeSecret, SecretString};
use utoipa::ToSchema;

use crate::capability::AuthType;
use crate::document::Node;
use crate::manifest::{HEADER_VALUE_RULE, LABEL_RULE, is_header_value, is_label};
use crate::redaction::holds_token;

const MAX_SECRET_CHARACTERS: usize = 8_192;

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCredential {
    pub auth_type: AuthType,
    /// Printable ASCII on one line. Space around it is dropped. For `basic` it is `user:password`, and for
    /// `oauth2` the client secret.
    #[schema(value_type = String, max_length = 8192, pattern = r"^\s*[!-~][ -~]*\s*$", format = Password)]
    pub secret: SecretString,
}

impl NewCredential {
    pub fn read(root: Node<'_>) -> Option<Self> {
        let fields = root.closed_object(&["auth_type", "secret"])?;
        let auth_type = fields.required("auth_type").and_then(|node| node.choice());
        let secret = fields.required("secret").and_then(read_secret);
        let (auth_type, secret) = auth_type.zip(secret)?;
        if auth_type == AuthType::Basic && !secret.expose_secret().contains(':') {
            root.fault_below("/secret", "must be written user:password");
        }
        Some(Self { auth_type, secret })
    }
}

/// A ref goes into a permanent event, so a token pasted in its place could never be removed.
pub fn check_credential_ref(text: &str) -> Result<(), String> {
    if is_label(text) && !holds_token(text) {
        return Ok(());
    }
    Err(format!(
        "A credential ref is a name and not the secret. It {LABEL_RULE}."
    ))
}

/// A secret read from a file often ends in a newline, which no header could carry anyway.
pub(crate) fn read_secret(node: Node<'_>) -> Option<SecretString> {
    let secret = node.text(MAX_SECRET_CHARACTERS)?.trim();
    node.or_fault(
        is_header_value(secret).then(|| secret.into()),
        HEADER_VALUE_RULE,
    )
}
