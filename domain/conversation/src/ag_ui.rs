//! The input of an AG-UI run.
//!
//! Only its last message is believed. The conversation is the one that Forgium has stored, and the
//! client's tools, context and state reach no model.

use forgium_core::document::{self, Fault, Fields, Invalid, Node};
use forgium_core::identity::read_id;
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::{InvalidMessage, Message, Sender, SessionUser};

/// AG-UI's `RunAgentInput`, as far as Forgium reads it.
#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
pub struct AgentRun {
    /// The conversation.
    #[schema(min_length = 1, max_length = 256)]
    pub thread_id: String,
    /// A run that is sent again with the same ID gets its first reply again.
    #[schema(min_length = 1, max_length = 256)]
    pub run_id: String,
    /// The last one is the user's new message, unless the run only resumes.
    #[schema(value_type = Vec<Object>)]
    pub messages: Vec<Value>,
}

impl AgentRun {
    /// Also gives the user's new message. A run that only answers an interrupt has none.
    pub fn read(
        mut body: Value,
        user: &SessionUser,
    ) -> Result<(Self, Option<Message>), InvalidMessage> {
        let read = document::read(&body, Self::read_fields);
        let (mut run, said) = read.map_err(|invalid| InvalidMessage {
            invalid,
            image: None,
        })?;
        if let Value::Array(messages) = body["messages"].take() {
            run.messages = messages;
        }
        let Some((position, data)) = said else {
            return Ok((run, None));
        };
        let sent = json!({"conversation_id": run.thread_id, "data": data});
        let mut message = Message::read(&sent, Sender::User);
        if let Err(refused) = &mut message {
            point_into_the_run(&mut refused.invalid, position);
        }
        Ok((run, Some(user.says(message?))))
    }

    /// The ID of the assistant's message, which is the same if the run is sent again.
    pub fn reply_id(&self) -> String {
        format!("{}:reply", self.run_id)
    }

    fn read_fields(root: Node<'_>) -> Option<(Self, Option<(usize, Value)>)> {
        let fields = root.object()?;
        let thread_id = fields.required("threadId").and_then(read_id);
        let run_id = fields.required("runId").and_then(read_id);
        let history = fields.required("messages")?;
        let run = Self {
            thread_id: thread_id?,
            run_id: run_id?,
            messages: Vec::new(),
        };
        let messages = history.list(0..=usize::MAX)?;
        if !messages.iter().all(|it| it.object().is_some()) {
            return None;
        }
        // A retry may hold what had arrived of its own reply.
        let reply_id = run.reply_id();
        let last = messages.iter().rposition(|it| it.value["id"] != reply_id);
        match last.filter(|&at| messages[at].value["role"] == "user") {
            Some(at) => Some((run, Some((at, message_data(&fields, &messages[at])?)))),
            None if fields.optional("resume").is_some() => Some((run, None)),
            None => history.or_fault(None, "must end with a message from the user"),
        }
    }
}

/// The `data` of the same message on the HTTP channel.
fn message_data(run: &Fields<'_>, message: &Node<'_>) -> Option<Value> {
    let content = message.object()?.required("content")?;
    let (mut texts, mut images) = (Vec::new(), Vec::new());
    if content.value.is_array() {
        for part in content.children() {
            match part.value["type"].as_str() {
                Some("text") => texts.push(part.object()?.required("text")?.string()?),
                Some("image" | "binary") => images.push(json!({"base64": image_data(&part)?})),
                _ => part.fault("must be a text or an image"),
            }
        }
    } else {
        texts.push(content.string()?);
    }
    let props = run.optional("forwardedProps");
    let prop = |name| props.as_ref().map(|it| &it.value[name]);
    let mut data =
        json!({"text": texts.join("\n"), "locale": prop("locale"), "time_zone": prop("time_zone")});
    data["image"] = match images.len() {
        0 | 1 => images.pop().into(),
        _ => images.into(),
    };
    Some(data)
}

/// Clients before AG-UI 1.0 send an image as a `binary` part.
fn image_data<'a>(part: &Node<'a>) -> Option<&'a str> {
    let source = &part.value["source"];
    let is_inline = |value: &&str| source["type"] == "data" || value.starts_with("data:");
    let inline = source["value"].as_str().filter(is_inline);
    let data = inline.or(part.value["data"].as_str());
    part.or_fault(data, "must hold its bytes, because no URL is fetched")
}

fn point_into_the_run(invalid: &mut Invalid, position: usize) {
    for Fault { pointer, .. } in &mut invalid.faults {
        *pointer = match pointer.strip_prefix("/data/") {
            Some(prop @ ("locale" | "time_zone")) => format!("/forwardedProps/{prop}"),
            _ => format!("/messages/{position}/content"),
        };
    }
}
