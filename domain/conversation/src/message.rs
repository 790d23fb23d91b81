//! A user's message, as a host sends it. Unknown fields are ignored.

use forgium_core::document::{self, Fields, Invalid, Node};
use forgium_receipts::{Image, ImageError};
use forgium_text::Language;
use serde_json::Value;

use super::{MAX_ID_CHARACTERS, MAX_MESSAGE_CHARACTERS};

pub struct Message {
    pub conversation_id: Option<String>,
    pub user_id: String,
    /// Empty only beside an image.
    pub text: String,
    pub image: Option<Image>,
    pub language: Option<Language>,
}

pub struct InvalidMessage {
    pub invalid: Invalid,
    /// Why its image was refused, if that is among the faults.
    pub image: Option<ImageError>,
}

impl Message {
    pub fn read(body: &Value) -> Result<Self, InvalidMessage> {
        let mut image_refusal = None;
        let message = document::read(body, |root| {
            let fields = root.open_object(&["conversation_id", "data"])?;
            let conversation_id = fields.optional("conversation_id").and_then(read_id);
            let data = fields.required("data")?;
            let data = data.open_object(&["user_id", "text", "locale", "image"])?;
            let user_id = data.required("user_id").and_then(read_id);
            let locale = data.optional("locale").and_then(|node| node.string());
            let image = read_image(&data).inspect_err(|&refusal| image_refusal = Some(refusal));
            let text = read_text(&data, !matches!(image, Ok(None)));
            Some(Self {
                conversation_id,
                user_id: user_id?,
                text: text?,
                image: image.ok()?,
                language: locale.and_then(Language::of_locale),
            })
        });
        message.map_err(|invalid| InvalidMessage {
            invalid,
            image: image_refusal,
        })
    }
}

fn read_id(node: Node<'_>) -> Option<String> {
    node.text(MAX_ID_CHARACTERS).map(str::to_owned)
}

fn read_image(data: &Fields<'_>) -> Result<Option<Image>, ImageError> {
    let (admitted, node) = match (data.optional("image"), data.optional("images")) {
        (None, None) => return Ok(None),
        (Some(image), None) => (Image::admit(image.value), image),
        (_, Some(images)) => (Err(ImageError::Several), images),
    };
    admitted
        .map(Some)
        .inspect_err(|refusal| node.fault(refusal.to_string()))
}

fn read_text(data: &Fields<'_>, has_image: bool) -> Option<String> {
    if has_image && data.optional("text").is_none() {
        return Some(String::new());
    }
    let node = data.required("text")?;
    let text = node.string()?.replace('\0', "");
    if text.chars().nth(MAX_MESSAGE_CHARACTERS).is_some() {
        node.too_large(format!(
            "must have at most {MAX_MESSAGE_CHARACTERS} characters"
        ));
    }
    node.or_fault(
        (has_image || !text.trim().is_empty()).then_some(text),
        "must not be empty",
    )
}
