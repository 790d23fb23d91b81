//! Labels: the form of a credential ref, a feature flag and a channel.

use utoipa::ToSchema;

use super::MAX_LABEL_CHARACTERS;
use crate::document::Node;

#[derive(Clone, Debug, ToSchema)]
#[schema(pattern = "^[A-Za-z0-9][A-Za-z0-9_.:-]{0,127}$")]
pub struct Label(String);

impl Label {
    pub fn read(node: Node<'_>) -> Option<Self> {
        read_label(&node).map(|text| Self(text.to_owned()))
    }
}

impl From<Label> for String {
    fn from(label: Label) -> Self {
        label.0
    }
}

pub fn is_label(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte);
    let starts_well = text.starts_with(|first: char| first.is_ascii_alphanumeric());
    starts_well && text.len() <= MAX_LABEL_CHARACTERS && text.bytes().all(is_allowed)
}

pub const LABEL_RULE: &str = "must be 1 to 128 letters, digits, \"_\", \"-\", \".\" or \":\", starting with a letter or digit";

pub fn read_label<'a>(node: &Node<'a>) -> Option<&'a str> {
    let text = node.string()?;
    node.or_fault(is_label(text).then_some(text), LABEL_RULE)
}
