//! What the model is told.
//!
//! What changes least comes first, so that providers can cache the prefix. History is plain user and
//! assistant messages: no tool call is ever echoed, since some providers refuse one that lacks
//! their own signature. Nothing that an endpoint wrote goes into a system message.

use std::borrow::Cow;
use std::sync::Arc;

use forgium_conversation::{Exchange, Memory, Selection, Turn};
use forgium_core::capability::Capability;
use forgium_models::{Message, Prompt, Role};
use forgium_text::DateOrder;
use serde_json::json;

use crate::tools::{self, Tools};

const SELECTION: &str = include_str!("../prompts/selection.txt");
const ANSWER: &str = include_str!("../prompts/answer.txt");
const IMAGE: &str = include_str!("../prompts/image.txt");
const MAX_HISTORY_CHARACTERS: usize = 1_000;
/// Enough to see the question that a short follow-up belongs to.
const EXCHANGES_BEFORE_AN_ANSWER: usize = 2;

pub(crate) fn selection<'a>(
    turn: &Turn<'a>,
    tools: &Tools,
    offered: &[Arc<Capability>],
) -> Prompt<'a> {
    let mut prompt = Prompt::new(format!("{SELECTION}\n{}", situation(turn)));
    for Exchange { message, memory } in &turn.conversation.0 {
        prompt.push(Role::User, clip(message));
        prompt.push(Role::Assistant, with_lookup_data(memory));
    }
    prompt.push(Role::User, turn.message);
    prompt.tools = tools.for_selection(offered);
    prompt
}

/// A document, as a model is shown it.
pub(crate) enum Shown<'a> {
    /// A JPEG.
    Image(&'a [u8]),
    Text(&'a str),
}

pub(crate) fn extraction<'a>(
    turn: &Turn<'_>,
    candidates: &[Arc<Capability>],
    document: Shown<'a>,
) -> Prompt<'a> {
    let mut prompt = Prompt::new(IMAGE);
    let date_order = match turn.locale.date_order() {
        Some(DateOrder::DayFirst) => "day first",
        Some(DateOrder::MonthFirst) => "month first",
        None => "unknown",
    };
    let mut content = json!({"user_request": turn.message, "user_date_order": date_order});
    let image = match document {
        Shown::Image(jpeg) => Some(jpeg),
        Shown::Text(text) => {
            content["document_text"] = text.into();
            None
        }
    };
    prompt.messages.push(Message {
        role: Role::User,
        text: content.to_string().into(),
        image,
    });
    prompt.tools = tools::for_extraction(candidates);
    prompt
}

pub(crate) fn answer<'a>(turn: &Turn<'a>, selection: &Selection, result: &'a str) -> Prompt<'a> {
    let definition = &selection.capability.definition;
    let rules: String = definition
        .business_rules
        .iter()
        .map(|rule| format!("\n- {rule}"))
        .collect();
    let about = format!("The lookup: {}{rules}", definition.description);
    let mut prompt = Prompt::new(format!("{ANSWER}\n{about}\n\n{}", situation(turn)));

    let history = &turn.conversation.0;
    for Exchange { message, memory } in
        &history[history.len().saturating_sub(EXCHANGES_BEFORE_AN_ANSWER)..]
    {
        prompt.push(Role::User, clip(message));
        prompt.push(Role::Assistant, clip(&memory.reply));
    }
    prompt.push(Role::User, or_image(turn.message));
    prompt.push(
        Role::Assistant,
        format!("I am looking up {}.", selection.arguments),
    );
    prompt.push(Role::User, result);
    prompt
}

fn situation(turn: &Turn<'_>) -> String {
    let language = turn.locale.language.pick("Spanish", "English");
    let today = turn.now.utc().date_naive();
    let weekday = chrono::Datelike::weekday(&today);
    format!(
        "Write in the user's language, or in {language} if it is unclear. Today is {weekday} {today} (UTC)."
    )
}

/// The reply, then the values of its result that it did not mention, which a follow-up may need.
fn with_lookup_data(memory: &Memory) -> Cow<'_, str> {
    let reply = clip(&memory.reply);
    let references = memory
        .references
        .iter()
        .map(|reference| (&reference.field, &reference.value));
    if references
        .clone()
        .all(|(_, value)| reply.contains(value.as_str()))
    {
        return reply.into();
    }
    let data =
        serde_json::to_string(&references.collect::<Vec<_>>()).expect("references are plain data");
    format!("{reply}\n[lookup data] {data}").into()
}

fn clip(text: &str) -> &str {
    let end = (text.len() > MAX_HISTORY_CHARACTERS)
        .then(|| text.char_indices().nth(MAX_HISTORY_CHARACTERS));
    or_image(end.flatten().map_or(text, |(end, _)| &text[..end]))
}

/// A message has no text only when it was an image, and providers refuse empty content.
fn or_image(text: &str) -> &str {
    if text.is_empty() { "[image]" } else { text }
}
