//! What a model is told.
//!
//! What changes least comes first, so that providers can cache the prefix. Messages alternate between
//! the user and the assistant, as some chat templates demand, and no tool call is ever echoed, since
//! some providers refuse one that lacks their own signature. Nothing that an endpoint wrote goes into
//! a system message, and the assistant is never given words that it did not say: a small model would
//! repeat them.

mod answer;
mod chain;
mod history;
mod objection;

use std::sync::Arc;

use chrono::Datelike;
use forgium_conversation::{Turn, paging};
use forgium_core::account::Settings;
use forgium_core::capability::Capability;
use forgium_models::{Message, Prompt, Role};
use forgium_text::DateOrder;
use serde_json::json;

pub(crate) use answer::{accepts, answer, review};
pub(crate) use chain::chained;
pub(crate) use history::retold;
pub(crate) use objection::objecting;

use crate::tools::{self, Tools};

const SELECTION: &str = include_str!("../../prompts/selection.txt");
const FIND_FIRST: &str = "\nIf a tool needs a value that another tool can find, such as an ID, call \
    that other tool first. You will be shown its result, and may then call again.";
const IMAGE: &str = include_str!("../../prompts/image.txt");

pub(crate) fn selection<'a>(
    turn: &Turn<'a>,
    settings: &Settings,
    tools: &Tools,
    offered: &[Arc<Capability>],
) -> Prompt<'a> {
    let language = turn.locale.language.pick("Spanish", "English");
    let mut prompt = Prompt::new(format!(
        "{SELECTION}\n{}Write in {language}. {}",
        instructions(settings),
        today(turn)
    ));
    if settings.max_calls.get() > 1 {
        prompt.system += FIND_FIRST;
    }
    history::add_for_selection(turn, &mut prompt);
    prompt.push(Role::User, turn.message);
    prompt.tools = tools.for_selection(offered);
    if turn.catalog.offers_handoff {
        prompt.tools.push(Arc::clone(&tools::HANDOFF_TOOL));
    }
    if paging::has_next_page(turn) {
        prompt.tools.push(Arc::clone(&tools::SHOW_MORE_TOOL));
    }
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

/// The account's own words for the model, as a paragraph.
fn instructions(settings: &Settings) -> String {
    match settings.instructions.as_str() {
        "" => String::new(),
        text => format!("{text}\n\n"),
    }
}

fn today(turn: &Turn<'_>) -> String {
    let today = turn.reader().today();
    format!(
        "Today is {} {today} ({}).",
        today.weekday(),
        turn.locale.zone
    )
}
