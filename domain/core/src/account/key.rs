//! What is chosen about an API key when it is made.

use utoipa::ToSchema;

use super::Scope;
use crate::document::Node;
use crate::redaction::holds_token;
use crate::time::Timestamp;

const MAX_LABEL_CHARACTERS: usize = 128;

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    pub scope: Scope,
    /// What the key is for. It goes into the permanent log.
    #[schema(min_length = 1, max_length = 128)]
    pub label: Option<String>,
    /// Left out, the key lasts until it is revoked.
    pub expires_at: Option<Timestamp>,
}

impl NewKey {
    pub fn read(root: Node<'_>, now: Timestamp) -> Option<Self> {
        let fields = root.closed_object(&["scope", "label", "expires_at"])?;
        let label = fields.optional("label").and_then(|node| {
            let label = node.text(MAX_LABEL_CHARACTERS)?.trim();
            let name = (!holds_token(label)).then(|| label.to_owned());
            node.or_fault(name, "must be a name, and not a secret")
        });
        let expires_at = fields.optional("expires_at").and_then(|node| {
            let time: Timestamp = node.parsed()?;
            node.or_fault((time > now).then_some(time), "must be in the future")
        });
        Some(Self {
            scope: fields.required("scope")?.choice()?,
            label,
            expires_at,
        })
    }
}

impl From<Scope> for NewKey {
    fn from(scope: Scope) -> Self {
        Self {
            scope,
            label: None,
            expires_at: None,
        }
    }
}
