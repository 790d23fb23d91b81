//! What a model is told about its refused call.
//!
//! It goes into the system message, so that the last message is still the user's. It therefore holds
//! only declared field names and our own words, and never a value, which an endpoint may have written.

use forgium_conversation::{Reason, Refused, RefusedCall};
use forgium_core::schema;
use forgium_models::Prompt;

pub(crate) fn objecting<'a>(mut prompt: Prompt<'a>, objection: &RefusedCall) -> Prompt<'a> {
    prompt.system += &in_words(objection);
    prompt
}

fn in_words(objection: &RefusedCall) -> String {
    let input = &*objection.capability.definition.input_schema;
    let line = |Refused { path, reason, .. }: &Refused| {
        let mut names = path.iter();
        match names.try_fold(input, |parent, name| schema::property(parent, name)) {
            Some(_) => format!("\n- {}: {}", path.join("."), advice(reason)),
            None => "\n- It had an argument that the tool does not take.".to_owned(),
        }
    };
    format!(
        "\n\nYour call to {} for the last message was refused:{}\n\
         Call again with that corrected, or call a tool that fits better.",
        objection.capability.name(),
        objection.refused.iter().map(line).collect::<String>(),
    )
}

fn advice(reason: &Reason) -> String {
    match reason {
        Reason::Invented => {
            "nobody gave that value. Copy the user's own words, or leave the argument out.".into()
        }
        Reason::Stale => {
            "that value is from an earlier message. Use what the last message names.".into()
        }
        Reason::OtherDate(said) if said.is_empty() => "the user did not give that date.".into(),
        Reason::OtherDate(said) => {
            let said: Vec<String> = said.iter().map(ToString::to_string).collect();
            let said = said.join(", and of ");
            format!("the user did not give that date. The message speaks of {said}.")
        }
        Reason::Invalid(fault) => format!("{fault}."),
    }
}
