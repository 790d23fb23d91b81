//! How a turn ended, as the reply and the memory that follow from it.

use forgium_answers::{Answer, Citation};
use forgium_core::capability::{FailureReason, Page, ResultHandling};
use forgium_core::interaction::Interaction;
use forgium_core::run::{ArgumentProblem, GapCategory, Outcome, RuntimeFailure};
use serde_json::{Map, Value};

use super::arguments::Path;
use super::hidden::without_keys;
use super::reference::references_in;
use super::{Memory, Pending, Run, Selection, Suggestion, Turn, hidden, wording};

/// What followed the refusal of a model's answer.
#[derive(Clone, Copy)]
pub enum Correction {
    /// Its second answer passed.
    Repaired,
    /// Its wording gave way to a plain answer.
    Replaced,
}

pub enum Ending {
    Answered {
        answer: Answer,
        correction: Option<Correction>,
    },
    Empty,
    Interaction(Interaction),
    Clarification {
        problem: ArgumentProblem,
        /// Each entry lists alternatives.
        needs: Vec<Vec<Path>>,
    },
    Suggestions(Vec<Suggestion>),
    Reply(String),
    Handoff,
    Unresolved(GapCategory),
    /// No capability takes the kind of document that the image shows.
    UnwantedImage,
    ExecutionFailed(FailureReason),
    RuntimeFailed(RuntimeFailure),
}

pub struct Conclusion {
    pub outcome: Outcome,
    /// Its `reply` is the text for the user.
    pub memory: Memory,
    pub citations: Vec<Citation>,
    pub interaction: Option<Interaction>,
    pub gap: Option<GapCategory>,
}

pub fn conclude(turn: &Turn, run: &Run, ending: Ending) -> Conclusion {
    let mut conclusion = Conclusion {
        outcome: ending.outcome(),
        memory: memory(turn, run, &ending),
        citations: Vec::new(),
        interaction: None,
        gap: None,
    };
    match ending {
        Ending::Answered { answer, .. } => conclusion.citations = answer.citations,
        Ending::Interaction(interaction) => conclusion.interaction = Some(interaction),
        Ending::Unresolved(category) => conclusion.gap = Some(category),
        Ending::UnwantedImage => conclusion.gap = Some(GapCategory::CoverageGap),
        Ending::Suggestions(suggestions) => conclusion.memory.suggestions = suggestions,
        Ending::Clarification { needs, .. } => {
            conclusion.memory.pending = run.last_selection().map(|it| pending(it, &needs));
        }
        _ => {}
    }
    conclusion
}

fn memory(turn: &Turn, run: &Run, ending: &Ending) -> Memory {
    let selection = run.last_selection();
    let arguments = remembered_arguments(selection, ending);
    let is_grounded = matches!(ending, Ending::Answered { .. });
    let page = run.lookups().last().and_then(|it| it.page);
    let page = page.filter(|_| is_grounded && arguments.is_some());
    // A chain that ends in a question needs what it has found so far when the user answers.
    let references = run
        .lookups()
        .flat_map(|it| without_keys(turn, run, it.capability, references_in(it.result)));
    Memory {
        reply: text(turn, selection, ending) + &caveat(turn, run, ending),
        capability: selection.map(|selection| selection.capability.name().to_owned()),
        arguments: arguments.unwrap_or_default(),
        references: references.collect(),
        next_page: page.and_then(|it| it.next.clone()),
        ends_list: page.is_some_and(Page::is_last),
        is_grounded,
        is_aside: matches!(ending, Ending::Reply(_)),
        is_hidden: hidden::is_hidden_run(turn, run),
        is_notice: matches!(
            ending.outcome(),
            Outcome::Empty | Outcome::Unresolved | Outcome::Failed | Outcome::Handoff
        ),
        ..Memory::default()
    }
}

fn pending(selection: &Selection, needs: &[Vec<Path>]) -> Pending {
    let paths = needs.iter().flatten();
    Pending {
        arguments: selection.arguments.as_object().cloned().unwrap_or_default(),
        asked: paths.filter_map(|path| path.first().cloned()).collect(),
    }
}

/// The arguments of a call that the host answered. Long ones are prose, which no follow-up repeats,
/// and what an image showed is kept only while a question about it is open.
fn remembered_arguments(
    selection: Option<&Selection>,
    ending: &Ending,
) -> Option<Map<String, Value>> {
    const MAX_BYTES: usize = 1_024;

    let was_answered = matches!(
        ending,
        Ending::Answered { .. } | Ending::Empty | Ending::Interaction(_)
    );
    let takes_no_image = |it: &&Selection| it.capability.definition.image_interpretation.is_none();
    let arguments = &selection
        .filter(|_| was_answered)
        .filter(takes_no_image)?
        .arguments;
    let fits = arguments.to_string().len() <= MAX_BYTES;
    arguments.as_object().filter(|_| fits).cloned()
}

fn text(turn: &Turn, selection: Option<&Selection>, ending: &Ending) -> String {
    let language = turn.locale.language;
    let definition = selection.map(|selection| &selection.capability.definition);
    let prepares =
        definition.is_some_and(|it| it.result_handling == ResultHandling::HostInteraction);
    match ending {
        Ending::Answered { answer, .. } => answer.text.clone(),
        Ending::Reply(text) => text.trim().to_owned(),
        Ending::Empty if prepares => wording::no_operation(language).to_owned(),
        Ending::Empty => wording::nothing_found(selection, turn.reader()),
        Ending::Interaction(prepared) => wording::interaction(prepared.kind, language).to_owned(),
        Ending::Clarification { problem, needs } => {
            let input = definition.map_or(&Value::Null, |definition| &definition.input_schema);
            wording::question(input, *problem, needs, language)
        }
        Ending::Suggestions(suggestions) => {
            let lines = suggestions
                .iter()
                .map(|suggestion| format!("\n- {}", suggestion.text));
            format!(
                "{}{}",
                wording::did_you_mean(language),
                lines.collect::<String>()
            )
        }
        Ending::Handoff => wording::handoff(language).to_owned(),
        Ending::Unresolved(_) => wording::cannot_help(language).to_owned(),
        Ending::UnwantedImage => wording::unwanted_image(language).to_owned(),
        Ending::RuntimeFailed(RuntimeFailure::ImageUnreadable) => {
            wording::unreadable_image(language).to_owned()
        }
        Ending::ExecutionFailed(reason) => wording::call_failed(*reason, language).to_owned(),
        Ending::RuntimeFailed(_) => wording::failed_for_now(language).to_owned(),
    }
}

/// A result that lacks a filter may answer another question than the user's, so they are told.
fn caveat(turn: &Turn, run: &Run, ending: &Ending) -> String {
    let has_result = matches!(ending, Ending::Answered { .. } | Ending::Interaction(_));
    let sentence = wording::left_out(run.selections(), turn.locale.language);
    let sentence = sentence.filter(|_| has_result);
    sentence.map(|it| format!("\n\n{it}")).unwrap_or_default()
}

impl Ending {
    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Answered { .. } => Outcome::Answered,
            Self::Empty => Outcome::Empty,
            Self::Interaction(_) => Outcome::Interaction,
            Self::Clarification { .. } | Self::Suggestions(_) => Outcome::Clarification,
            Self::Reply(_) => Outcome::Reply,
            Self::Handoff => Outcome::Handoff,
            Self::Unresolved(_) | Self::UnwantedImage => Outcome::Unresolved,
            Self::ExecutionFailed(_) | Self::RuntimeFailed(_) => Outcome::Failed,
        }
    }
}
