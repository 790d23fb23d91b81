//! A user's message, as a host sends it. Unknown fields are ignored.

use std::collections::BTreeMap;

use forgium_core::account::{Settings, read_time_zone};
use forgium_core::document::{self, Fields, Invalid, Node};
use forgium_core::identity::{Identity, attributes_schema, read_id};
use forgium_receipts::{Image, ImageError};
use forgium_text::{LanguageVotes, Locale, TimeZone};
use secrecy::SecretString;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use utoipa::openapi::schema::SchemaType;
use utoipa::openapi::{Object, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use super::MAX_MESSAGE_CHARACTERS;

pub struct Message {
    pub conversation_id: Option<String>,
    pub identity: Identity,
    /// Empty only beside an image.
    pub text: String,
    pub image: Option<Image>,
    pub locale: Option<Locale>,
    pub time_zone: Option<TimeZone>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sender {
    /// The host's backend, which must say who the user is.
    Host,
    /// The holder of a session, whose `user_id` is left empty if the message has none.
    User,
}

pub struct InvalidMessage {
    pub invalid: Invalid,
    /// Why its image was refused, if that is among the faults.
    pub image: Option<ImageError>,
}

impl Message {
    pub fn read(body: &Value, sender: Sender) -> Result<Self, InvalidMessage> {
        let mut image = None;
        let read = document::read(body, |root| ChatMessage::read(root, sender, &mut image));
        let ChatMessage {
            conversation_id,
            data,
        } = read.map_err(|invalid| InvalidMessage { invalid, image })?;
        Ok(Self {
            conversation_id,
            identity: Identity {
                user_id: data.user_id,
                attributes: data.attributes,
                user_token: data.user_token,
            },
            text: data.text,
            image: data.image.map(|image| image.0),
            locale: data.locale.as_deref().and_then(Locale::parse),
            time_zone: data.time_zone,
        })
    }

    /// Equal for a message and its retry, even if the user's token was renewed in between.
    pub fn digest(&self) -> [u8; 32] {
        let said = json!([self.conversation_id, self.text, self.identity.attributes]);
        let image = self.image.as_ref().map(Image::bytes).unwrap_or_default();
        Sha256::new_with_prefix(said.to_string())
            .chain_update(image)
            .finalize()
            .into()
    }

    /// What the host said about the user, else what the text shows, else the account's settings.
    pub fn locale(&self, settings: &Settings) -> Locale {
        let locale = self
            .locale
            .unwrap_or_else(|| locale_of_text(&self.text, settings));
        locale.in_zone(self.time_zone.unwrap_or(settings.time_zone))
    }
}

/// The locale of a message that comes with none.
pub fn locale_of_text(text: &str, settings: &Settings) -> Locale {
    let language = LanguageVotes::of(text).clear_winner();
    Locale::from(language.unwrap_or(settings.language)).in_zone(settings.time_zone)
}

/// A user's message.
#[derive(ToSchema)]
pub struct ChatMessage {
    /// Left out, a new conversation starts.
    #[schema(min_length = 1, max_length = 256)]
    conversation_id: Option<String>,
    data: MessageData,
}

impl ChatMessage {
    fn read(root: Node<'_>, sender: Sender, image_error: &mut Option<ImageError>) -> Option<Self> {
        let fields = root.open_object(&["conversation_id", "data"])?;
        Some(Self {
            conversation_id: fields.optional("conversation_id").and_then(read_id),
            data: MessageData::read(fields.required("data")?, sender, image_error)?,
        })
    }
}

#[derive(ToSchema)]
struct MessageData {
    /// The host's own id for the user, whom the host has authenticated. Only a session may leave it out.
    #[schema(value_type = Option<String>, min_length = 1, max_length = 256)]
    user_id: String,
    #[schema(schema_with = attributes_schema, required = false)]
    attributes: BTreeMap<String, String>,
    /// The user's own bearer token at the host, for capabilities whose `auth` is `user_token`.
    #[schema(value_type = Option<String>, max_length = 8192, pattern = r"^\s*[!-~][ -~]*\s*$", format = Password)]
    user_token: Option<SecretString>,
    /// Required, and not blank, unless there is an image.
    #[schema(value_type = Option<String>, max_length = 16000)]
    text: String,
    /// Chooses the reply's language, and how it writes numbers and dates.
    #[schema(examples("es-AR", "en-US"))]
    locale: Option<String>,
    /// The user's IANA time zone. Left out, it is the account's.
    #[schema(value_type = Option<String>, examples("America/Mexico_City"))]
    time_zone: Option<TimeZone>,
    image: Option<MessageImage>,
}

impl MessageData {
    fn read(node: Node<'_>, sender: Sender, image_error: &mut Option<ImageError>) -> Option<Self> {
        let data = node.open_object(&[
            "user_id",
            "attributes",
            "text",
            "locale",
            "time_zone",
            "image",
        ])?;
        let user_id = match sender {
            Sender::Host => data.required("user_id"),
            Sender::User => data.optional("user_id"),
        };
        let user_id = user_id.and_then(read_id);
        let identity = Identity::read(&data, user_id.unwrap_or_default());
        let locale = data.optional("locale").and_then(|node| node.string());
        let time_zone = data.optional("time_zone").and_then(read_time_zone);
        let image = read_image(&data).inspect_err(|&error| *image_error = Some(error));
        let text = read_text(&data, !matches!(image, Ok(None)));
        Some(Self {
            user_id: identity.user_id,
            attributes: identity.attributes,
            user_token: identity.user_token,
            text: text?,
            locale: locale.map(str::to_owned),
            time_zone,
            image: image.ok()?.map(MessageImage),
        })
    }
}

/// An image is decoded as it is read, so its schema is written out and not derived from fields.
struct MessageImage(Image);

impl ToSchema for MessageImage {}

impl PartialSchema for MessageImage {
    fn schema() -> RefOr<Schema> {
        let media_type = Object::builder()
            .schema_type(SchemaType::from_iter([Type::String, Type::Null]))
            .description(Some("The bytes decide the format: JPEG, PNG or WebP."))
            .examples(["image/jpeg"]);
        let base64 = Object::builder()
            .schema_type(Type::String)
            .content_encoding("base64");
        Object::builder()
            .description(Some(
                "A receipt or an invoice, of at most 10 MiB and 64 megapixels.",
            ))
            .property("media_type", media_type)
            .property("base64", base64)
            .required("base64")
            .into()
    }
}

fn read_image(data: &Fields<'_>) -> Result<Option<Image>, ImageError> {
    let (admitted, node) = match (data.optional("image"), data.optional("images")) {
        (None, None) => return Ok(None),
        (Some(image), None) => (Image::admit(image.value), image),
        (_, Some(images)) => (Err(ImageError::Several), images),
    };
    admitted
        .map(Some)
        .inspect_err(|error| node.fault(error.to_string()))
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
