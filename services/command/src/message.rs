//! The body of a chat request.

use forgium_api::{Code, Problem, RawDocument, Result};
use forgium_domain::document::{self, Fields, Node};
use forgium_domain::image::{Image, Refusal};
use forgium_domain::text::Language;
use forgium_domain::turn::{MAX_ID_CHARACTERS, MAX_MESSAGE_CHARACTERS};
use forgium_runtime::Message;

/// Room for a 10 MiB image in line-wrapped base64.
const MAX_BODY_BYTES: usize = 15 << 20;
/// A message is a few strings. Millions of small values would take far more memory than their bytes.
const MAX_COMMAS: usize = 2 * MAX_MESSAGE_CHARACTERS;

pub type MessageBody = RawDocument<MAX_BODY_BYTES>;

/// Gives the body back, since it holds the request's share of memory.
pub async fn read(body: MessageBody) -> Result<(Message, MessageBody)> {
    let is_large = body.is_large();
    let parse = move || parse(&body).map(|message| (message, body));
    if is_large {
        tokio::task::spawn_blocking(parse).await?
    } else {
        parse()
    }
}

fn parse(body: &MessageBody) -> Result<Message> {
    if body.is_large() && body.bytes.iter().filter(|byte| **byte == b',').count() > MAX_COMMAS {
        return Err(Problem::new(
            Code::TooLarge,
            "The body holds far more than one message.",
        ));
    }
    let document = body.parse()?;
    let mut code = Code::InvalidRequest;
    let message = document::read(&document, |root| {
        let fields = root.open_object(&["conversation_id", "data"])?;
        let conversation_id = fields
            .optional("conversation_id")
            .and_then(|node| read_id(&node));
        let data = fields
            .required("data")?
            .open_object(&["user_id", "text", "locale", "image"])?;
        let user_id = data.required("user_id").and_then(|node| read_id(&node));
        let locale = data.optional("locale").and_then(|node| node.string());
        let image = read_image(&data).inspect_err(|&refusal| code = code_of(refusal));
        let text = read_text(&data, !matches!(image, Ok(None)));
        Some(Message {
            conversation_id,
            user_id: user_id?,
            text: text?,
            image: image.ok()?,
            language: locale.and_then(Language::of_locale),
        })
    });
    message.map_err(|invalid| Problem::invalid(code, invalid))
}

fn read_id(node: &Node<'_>) -> Option<String> {
    node.text(MAX_ID_CHARACTERS).map(str::to_owned)
}

fn read_image(data: &Fields<'_>) -> Result<Option<Image>, Refusal> {
    let (admitted, node) = match (data.optional("image"), data.optional("images")) {
        (None, None) => return Ok(None),
        (Some(image), None) => (Image::admit(image.value), image),
        (_, Some(images)) => (Err(Refusal::Several), images),
    };
    admitted
        .map(Some)
        .inspect_err(|refusal| node.fault(refusal.to_string()))
}

fn code_of(refusal: Refusal) -> Code {
    match refusal {
        Refusal::Several | Refusal::Malformed | Refusal::NotBase64 | Refusal::Corrupt => {
            Code::InvalidRequest
        }
        Refusal::TooManyBytes | Refusal::TooManyPixels => Code::TooLarge,
        Refusal::Unsupported(_) => Code::UnsupportedMediaType,
    }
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
