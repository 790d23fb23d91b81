//! A request that takes several messages: what it keeps, and what its first words still rule out.

use std::collections::HashSet;

use forgium_core::capability::Capability;
use forgium_core::schema;
use forgium_text::content_words;
use serde_json::{Map, Value};

use super::{Exchange, Turn, arguments};

/// The gathered values that an image may have shown. No engine can say those values again.
pub(super) fn gathered_from_image(turn: &Turn, capability: &Capability) -> Map<String, Value> {
    let Some(image) = &capability.definition.image_interpretation else {
        return Map::new();
    };
    let gathered = turn.conversation.gathered(capability).into_iter().flatten();
    gathered
        .filter(|(name, _)| schema::property(&image.extraction_schema, name).is_some())
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

/// Adds the gathered values that the call cannot do without. An optional one that the engine
/// left out stays out, so that a user can drop a filter.
pub(super) fn add_gathered(turn: &Turn, capability: &Capability, given: &mut Map<String, Value>) {
    let Some(gathered) = turn.conversation.gathered(capability) else {
        return;
    };
    let needs = arguments::missing(&capability.definition.input_schema, given);
    let needed: HashSet<&String> = needs
        .iter()
        .flatten()
        .filter_map(|path| path.first())
        .collect();
    let wanted = gathered.iter().filter(|(name, _)| needed.contains(name));
    arguments::fill_in(given, wanted);
}

/// Whether an exclusion clause matches the request, over all the messages that it has taken.
pub(super) fn is_excluded(turn: &Turn, capability: &Capability, arguments: &Value) -> bool {
    let exclusions = capability.exclusions();
    if exclusions.terms().next().is_none() {
        return false;
    }
    let is_unfinished = |exchange: &&Exchange| match &exchange.memory.capability {
        Some(name) => name == capability.name() && exchange.memory.pending.is_some(),
        // A model asked in its own words, without turning the request down.
        None => {
            let reply = &exchange.memory.reply;
            reply.ends_with('?') && !exclusions.exclude(reply) && only_supplies(turn, arguments)
        }
    };
    let earlier = turn.conversation.0.iter().rev().take_while(is_unfinished);
    let request: Vec<&str> = earlier
        .map(|it| it.message.as_str())
        .chain([turn.message])
        .collect();
    exclusions.exclude(&request.join("\n"))
}

/// Whether the message is nothing but values, and so leans on an earlier one for its request.
fn only_supplies(turn: &Turn, arguments: &Value) -> bool {
    let supplied: HashSet<String> = content_words(&arguments.to_string()).into_iter().collect();
    let said = content_words(turn.message);
    !said.is_empty() && said.iter().all(|word| supplied.contains(word))
}
