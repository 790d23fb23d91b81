//! The requests that word a result and that review the wording. Each ends with the result.

use std::fmt::Write;

use forgium_answers::{Objection, shape_view};
use forgium_conversation::{Answering, Turn};
use forgium_core::account::Settings;
use forgium_models::{Prompt, Role};
use forgium_text::{Language, format, words};

use super::history::{self, or_image};
use super::{instructions, today};

/// These are in the turn's language, because a small model answers in that of its instructions.
const IN_SPANISH: &str = include_str!("../../prompts/answer.es.txt");
const IN_ENGLISH: &str = include_str!("../../prompts/answer.en.txt");
const TAGS: &str = include_str!("../../prompts/tags.txt");
const HIDDEN: &str = include_str!("../../prompts/hidden.txt");
const REVIEW: &str = include_str!("../../prompts/review.txt");

/// `objection` is why the first draft was refused, if this is the repair.
pub(crate) fn answer<'a>(
    turn: &Turn<'a>,
    settings: &Settings,
    answering: &Answering,
    objection: Option<&Objection>,
) -> Prompt<'a> {
    let language = turn.locale.language;
    let mut prompt = Prompt::new(system(turn, settings, answering, objection.is_some()));
    history::add_for_answer(turn, &mut prompt);

    let mut request = format!(
        "{}: {}\n",
        language.pick("Pregunta", "Question"),
        or_image(turn.message)
    );
    if let Some(objection) = objection {
        request += &repair(objection, answering.is_hidden, language);
    }
    request += &unavailable(answering, language);
    let _ = write!(
        request,
        "{}:\n{}",
        language.pick("Datos", "Data"),
        data(answering)
    );
    prompt.push(Role::User, request);
    prompt
}

/// The task comes last, because a small model repeats whatever else ends the prompt.
fn system(turn: &Turn, settings: &Settings, answering: &Answering, is_repair: bool) -> String {
    let (language, material) = (turn.locale.language, &answering.material);
    let mut system = format!("{}\n{}", today_in_words(turn), instructions(settings));
    if material.invites_tags() && !is_repair && !answering.is_hidden {
        let raw_forms = material.raw_forms().join("; ");
        let _ = writeln!(system, "To calculate, you may use tags. {TAGS}{raw_forms}");
    }
    // With no values to go by, the model needs to be told what the lookup is.
    if let Some(lookup) = material.lookups().last().filter(|_| answering.is_hidden) {
        let description = &lookup.capability.definition.description;
        let _ = writeln!(system, "The lookup: {description}");
    }
    system += language.pick(IN_SPANISH, IN_ENGLISH);
    if answering.is_hidden {
        system.extend([TAGS, HIDDEN]);
    }
    system
}

fn today_in_words(turn: &Turn) -> String {
    let (locale, day) = (&turn.locale, turn.reader().today());
    match locale.language {
        Language::En => today(turn),
        Language::Es => format!(
            "Hoy es {} {day} ({}).",
            format::weekday(locale, day),
            locale.zone
        ),
    }
}

/// The refused words may be a hidden result's, so for one the model hears only the kind of flaw.
fn repair(objection: &Objection, is_hidden: bool, language: Language) -> String {
    let opening = language.pick(
        "Tu primera respuesta fue rechazada porque",
        "Your first answer was refused because",
    );
    let closing = language.pick("Escribe otra.", "Write another.");
    let explanation = objection.flaw.explanation(language);
    match is_hidden || objection.words.is_empty() {
        true => format!("{opening} {explanation}. {closing}\n"),
        false => format!(
            "{opening} {explanation} ({:?}). {closing}\n",
            objection.words
        ),
    }
}

/// The names are the manifest's own, so even for a hidden result they give nothing away.
fn unavailable(answering: &Answering, language: Language) -> String {
    let lookups = answering.material.lookups().iter();
    let names = Vec::from_iter(lookups.flat_map(|it| it.unavailable).map(String::as_str));
    let opening = language.pick(
        "Donde faltan, estos campos no están disponibles, lo que no significa que estén vacíos",
        "Where they are missing, these fields are unavailable, which does not mean that they are empty",
    );
    match names.is_empty() {
        true => String::new(),
        false => format!("{opening}: {}.\n", names.join(", ")),
    }
}

/// One result to a line, with the last one last.
fn data(answering: &Answering) -> String {
    let lookups = answering.material.lookups();
    let view = |position: usize| match answering.is_hidden {
        true => shape_view(&lookups[position].capability.definition.output_schema),
        false => answering.material.view(position),
    };
    (0..lookups.len()).map(view).collect::<Vec<_>>().join("\n")
}

pub(crate) fn review<'a>(turn: &Turn<'a>, answering: &Answering, answer: &str) -> Prompt<'a> {
    let mut prompt = Prompt::new(format!("{REVIEW}\n{}", today(turn)));
    let question = or_image(turn.message);
    prompt.push(
        Role::User,
        format!(
            "Question: {question:?}\nAnswer: {answer:?}\nData:\n{}",
            data(answering)
        ),
    );
    prompt
}

/// Anything but a plain acceptance is a refusal.
pub(crate) fn accepts(verdict: &str) -> bool {
    words(verdict)
        .next()
        .is_some_and(|word| word.eq_ignore_ascii_case("accept"))
}
