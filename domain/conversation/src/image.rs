//! The fields that a model reads from an image, and those that the user must be asked for.

use forgium_core::capability::Capability;
use forgium_core::run::ArgumentProblem;
use forgium_receipts::declared_only;
use forgium_text::Language;
use serde_json::{Map, Value};

use crate::arguments::{self, Path};
use crate::provenance::{self, Known};
use crate::{Conversation, Ending, Plan, Turn};

/// Of the fields that a model gives for an image, those that the `extraction_schema` declares and
/// accepts. If the model was shown the image's `text`, a value must also occur there.
pub fn fields_read(
    turn: &Turn,
    capability: &Capability,
    given: Map<String, Value>,
    text: Option<&str>,
) -> Map<String, Value> {
    let Some(image) = &capability.definition.image_interpretation else {
        return Map::new();
    };
    let mut read = declared_only(&image.extraction_schema, &given.into());
    let Some(text) = text else {
        return read;
    };
    let document_alone = Turn {
        message: text,
        conversation: &Conversation::default(),
        // The document need not write dates as the user does, and this locale reads both orders.
        locale: Language::En.into(),
        ..*turn
    };
    let nothing_read = Map::new();
    let known = Known::new(document_alone, capability, &nothing_read, &[]);
    for invented in provenance::refused(&known, &read) {
        arguments::remove(&mut read, &invented.path);
    }
    read
}

/// Adds a question for each ambiguous field that the user did not type. An optional one is asked
/// for too, because the user believes that what the image shows is being sent.
pub(crate) fn asking_about(ambiguous: Vec<Path>, plan: Plan) -> Plan {
    let (Plan::Call(selection, _) | Plan::End(Some(selection), _)) = &plan else {
        return plan;
    };
    let input = &selection.capability.definition.input_schema;
    let is_open = |path: &Path| {
        let given = path
            .iter()
            .try_fold(&selection.arguments, |it, name| it.get(name));
        given.is_none() && arguments::is_declared(input, path)
    };
    let mut open: Vec<_> = ambiguous
        .into_iter()
        .filter(is_open)
        .map(|it| vec![it])
        .collect();
    match plan {
        Plan::Call(selection, _) if !open.is_empty() => {
            let (problem, needs) = (ArgumentProblem::UngroundedValue, open);
            Plan::End(Some(selection), Ending::Clarification { problem, needs })
        }
        Plan::End(selection, Ending::Clarification { problem, mut needs }) => {
            open.retain(|need| !needs.contains(need));
            needs.append(&mut open);
            Plan::End(selection, Ending::Clarification { problem, needs })
        }
        plan => plan,
    }
}
