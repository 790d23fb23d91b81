//! The earlier exchanges of a conversation, as far as a model may and should see them.

use std::borrow::Cow;

use forgium_conversation::{Exchange, Memory, Turn, hidden};
use forgium_models::{Message, Prompt, Role};
use serde_json::json;

const MAX_CHARACTERS: usize = 1_000;
/// Enough to see the question that a short follow-up belongs to.
const EXCHANGES_BEFORE_AN_ANSWER: usize = 2;

/// A notice such as "I can't answer that" is left out, because a small model that has seen one says
/// it again to everything. The message that got it still gives context, so it joins the next one.
pub(super) fn add_for_selection<'a>(turn: &Turn<'a>, prompt: &mut Prompt<'a>) {
    let mut unanswered = Vec::new();
    for (position, Exchange { message, memory }) in turn.conversation.0.iter().enumerate() {
        unanswered.push(clip(message));
        if memory.is_notice {
            continue;
        }
        let reply = match hidden::is_hidden_memory(turn, memory) {
            true if memory.pending.is_none() => placeholders(position, memory).into(),
            true => asked_fields(memory).into(),
            false => with_lookup_data(memory),
        };
        prompt.push(Role::User, std::mem::take(&mut unanswered).join("\n"));
        prompt.push(Role::Assistant, reply);
    }
    if !unanswered.is_empty() {
        prompt.system += &format!(
            "\nJust before their last message, the user wrote this and got no result: {}",
            json!(unanswered)
        );
    }
}

/// Quotes the earlier exchanges within the last message. They show an assistant that answers with no
/// call, and a small model that takes those words for its own does the same.
pub(crate) fn retold(mut prompt: Prompt<'_>) -> Prompt<'_> {
    let Some(last) = prompt.messages.pop() else {
        return prompt;
    };
    let line = |message: Message| match message.role {
        Role::User => format!("User: {}\n", message.text),
        Role::Assistant => format!("Assistant: {}\n", message.text),
    };
    let earlier: String = prompt.messages.drain(..).map(line).collect();
    prompt.push(
        Role::User,
        format!("<earlier>\n{earlier}</earlier>\n\n{}", last.text),
    );
    prompt
}

/// Without the values that a reply did not show, which an answer has no use for.
pub(super) fn add_for_answer<'a>(turn: &Turn<'a>, prompt: &mut Prompt<'a>) {
    let history = &turn.conversation.0;
    for Exchange { message, memory } in
        &history[history.len().saturating_sub(EXCHANGES_BEFORE_AN_ANSWER)..]
    {
        if !memory.is_notice && !hidden::is_hidden_memory(turn, memory) {
            prompt.push(Role::User, clip(message));
            prompt.push(Role::Assistant, clip(&memory.reply));
        }
    }
}

/// The reply, then the values of its result that it did not mention, which a follow-up may need.
fn with_lookup_data(memory: &Memory) -> Cow<'_, str> {
    let reply = clip(&memory.reply);
    let references = memory.references.iter().map(|it| (&it.field, &it.value));
    if references
        .clone()
        .all(|(_, value)| reply.contains(value.as_str()))
    {
        return reply.into();
    }
    format!(
        "{reply}\n[lookup data] {}",
        json!(references.collect::<Vec<_>>())
    )
    .into()
}

fn placeholders(exchange: usize, memory: &Memory) -> String {
    let references = memory.references.iter().enumerate();
    let named: Vec<_> = references
        .map(|(at, it)| (&it.field, hidden::placeholder(exchange, at)))
        .collect();
    format!("[lookup data] {}", json!(named))
}

fn asked_fields(memory: &Memory) -> String {
    let asked = memory.pending.iter().flat_map(|pending| &pending.asked);
    format!("{}?", asked.cloned().collect::<Vec<_>>().join(", "))
}

fn clip(text: &str) -> &str {
    let text = text.trim_start();
    let end = (text.len() > MAX_CHARACTERS).then(|| text.char_indices().nth(MAX_CHARACTERS));
    or_image(end.flatten().map_or(text, |(end, _)| &text[..end]))
}

/// A message has no text only when it was an image, and providers refuse blank content.
pub(super) fn or_image(text: &str) -> &str {
    if text.trim().is_empty() {
        "[image]"
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_earlier_message_is_blank() {
        assert_eq!(clip(" \n"), "[image]");
        assert_eq!(clip(&format!("{}hola", " ".repeat(MAX_CHARACTERS))), "hola");
    }
}
