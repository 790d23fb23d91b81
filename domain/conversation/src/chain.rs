//! A further call in the same turn, with values from the results so far.
//!
//! Invariant: such a value is the whole of a field that is not free text. Whoever typed a note or a
//! comment therefore cannot choose what is looked up next.

use std::sync::Arc;

use forgium_answers::Lookup;
use forgium_core::capability::Capability;

use crate::hidden::{is_hidden_run, resolve_in_turn, without_keys};
use crate::reference::typed_values;
use crate::{Choice, Plan, Reference, Ruling, Run, Turn, review};

/// Far more than a model is shown of any result.
const MAX_VALUES: usize = 5_000;

/// The values that a further call may use, with the latest result's first.
pub fn looked_up(turn: &Turn, run: &Run) -> Vec<Reference> {
    let lookups: Vec<_> = run.lookups().collect();
    let values = |lookup: Lookup| {
        let values = typed_values(lookup.result).take(MAX_VALUES).collect();
        without_keys(turn, run, lookup.capability, values)
    };
    lookups.into_iter().rev().flat_map(values).collect()
}

/// `None` if the choice is no new call, so that the results so far should be put into words.
pub fn review_next(
    turn: &Turn,
    run: &Run,
    offered: &[Arc<Capability>],
    mut choice: Choice,
) -> Option<Ruling> {
    let Choice::Call { name, arguments } = &mut choice else {
        return None;
    };
    let capability = offered.iter().find(|it| it.name() == name)?;
    let mut usable = looked_up(turn, run);
    // A hidden value counts only through its placeholder, or a call would confirm a guess at it.
    if is_hidden_run(turn, run) {
        usable = resolve_in_turn(&usable, &capability.definition.input_schema, arguments);
    }
    let review = review(turn, offered, &usable, choice);
    let is_repeated = match &review.plan {
        Plan::Call(next, _) => run.selections().any(|earlier| {
            earlier.capability.id == next.capability.id && earlier.arguments == next.arguments
        }),
        Plan::End(..) => false,
    };
    (!is_repeated).then_some(review)
}
