//! What counts as known in a turn.
//!
//! Of what the assistant said before, only answers that were checked against a result are evidence.
//! Anything else would let a value that was made up in one turn vouch for itself in the next.

use std::sync::Arc;

use forgium_core::capability::Capability;
use forgium_core::catalog::MAX_CANDIDATES;
use serde_json::Value;

use super::{Selection, Turn};
use crate::evidence::{Corpus, Evidence, Grounding, Source};

pub(super) fn answer_grounding<'a>(
    turn: Turn<'a>,
    selection: &'a Selection,
    result: &'a Value,
) -> Grounding<'a> {
    let sources = vec![
        Source::new(move |corpus| corpus.add_values(result)),
        Source::new(move |corpus| {
            corpus.add_values(&selection.arguments);
            add_conversation(turn, corpus);
        }),
        Source::new(move |corpus| {
            let output = &selection.capability.definition.output_schema;
            corpus.add_field_names(output);
            corpus.add_schema(output);
            add_description(corpus, &selection.capability);
        }),
        Source::new(move |corpus| {
            // A larger catalogue is never shown to a model whole.
            let all = turn.catalog.eligible();
            let shown = all.iter().filter(|_| all.len() <= MAX_CANDIDATES);
            shown.for_each(|capability| add_description(corpus, capability));
        }),
    ];
    Grounding::new(Evidence::new(sources), Some(result))
}

/// For words that follow no call.
pub(super) fn reply_grounding<'a>(turn: Turn<'a>, offered: &'a [Arc<Capability>]) -> Grounding<'a> {
    let sources = vec![
        Source::new(move |corpus| add_conversation(turn, corpus)),
        Source::new(move |corpus| {
            for capability in offered {
                add_description(corpus, capability);
            }
        }),
    ];
    Grounding::new(Evidence::new(sources), None)
}

fn add_conversation(turn: Turn, corpus: &mut Corpus) {
    add_history(turn, corpus);
    corpus.add(turn.message);
    corpus.add(&turn.now.utc().date_naive().to_string());
}

fn add_history(turn: Turn, corpus: &mut Corpus) {
    for exchange in &turn.conversation.0 {
        corpus.add(&exchange.message);
        for reference in &exchange.memory.references {
            corpus.add(&reference.value);
        }
        if exchange.memory.is_grounded {
            corpus.add(&exchange.memory.reply);
        }
    }
}

/// What a selecting model is shown. A manifest's examples are not part of it.
fn add_offer(corpus: &mut Corpus, capability: &Capability) {
    corpus.add(&capability.definition.description);
    corpus.add(&capability.definition.when_to_use);
    corpus.add_schema(&capability.definition.input_schema);
}

fn add_description(corpus: &mut Corpus, capability: &Capability) {
    add_offer(corpus, capability);
    corpus.add(capability.name());
    corpus.add(&capability.domain);
    corpus.add_field_names(&capability.definition.input_schema);
    for rule in &capability.definition.business_rules {
        corpus.add(rule);
    }
}
