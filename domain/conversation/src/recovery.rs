//! Filling one name-like argument from an earlier result, when no model did.
//!
//! Invariant: any doubt means no recovery. A question costs the user a message; a call about the
//! wrong entity gives them a confident wrong answer.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use forgium_core::capability::{Capability, ResultHandling};
use forgium_core::document::plain;
use forgium_core::schema;
use forgium_text::Lexicon;
use forgium_text::asking::is_generic;
use forgium_text::names::names_in;
use forgium_text::pronouns::{is_listeners, is_speakers};
use forgium_text::{content_words, fold, humanise, is_negation, is_stop_word, singular, words};
use serde_json::{Map, Value};

use super::{Exchange, Plan, Reference, Selection, Turn, arguments, pending};

static NAME: Lexicon = Lexicon::new("name nombre title titulo");
/// A message that asks for a reason is not a plain request.
const REASONS: [&str; 2] = ["why", "porque"];

/// What the conversation offers for the one argument that a call lacks.
struct Fill<'a> {
    field: String,
    /// `None` if there is more than one.
    value: Option<&'a str>,
    /// The exchange that last gave it.
    exchange: usize,
}

/// The call that the message plainly asks for, when an engine made none.
pub(super) fn recover(turn: &Turn, offered: &[Arc<Capability>]) -> Option<Plan> {
    let exchanges = &turn.conversation.0;
    if exchanges.iter().all(|it| it.memory.references.is_empty()) {
        return None;
    }
    let nothing = Map::new();
    let mut plausible = offered.iter().filter_map(|capability| {
        let fill = fill(turn, capability, &nothing)?;
        is_about(turn, capability, &fill.field).then_some((capability, fill))
    });
    match (plausible.next(), plausible.next()) {
        (Some((capability, fill)), None) => recovered(turn, capability, &nothing, fill),
        _ => None,
    }
}

/// The call that `given` begins, if a reference is all that it lacks.
pub(super) fn recover_argument(
    turn: &Turn,
    capability: &Arc<Capability>,
    given: &Map<String, Value>,
) -> Option<Plan> {
    recovered(turn, capability, given, fill(turn, capability, given)?)
}

fn recovered(
    turn: &Turn,
    capability: &Arc<Capability>,
    given: &Map<String, Value>,
    fill: Fill,
) -> Option<Plan> {
    let mut arguments = Value::Object(given.clone());
    arguments[&fill.field] = fill.value?.into();
    // A prepared operation is one confirmation away from a change.
    let only_reads = capability.definition.result_handling == ResultHandling::Grounded;
    let is_doubtful = names_another(turn, capability, &arguments, fill.exchange)
        || means_the_user(turn, fill.exchange);
    if !only_reads || is_doubtful {
        return None;
    }
    let checked = capability.check(&arguments).ok()?;
    let selection = Selection {
        capability: Arc::clone(capability),
        arguments,
        recovered: true,
        left_out: Box::default(),
    };
    Some(Plan::Call(selection, checked))
}

fn fill<'a>(
    turn: &Turn<'a>,
    capability: &Capability,
    given: &Map<String, Value>,
) -> Option<Fill<'a>> {
    let needs = arguments::missing(&capability.definition.input_schema, given);
    let [alternatives] = needs.as_slice() else {
        return None;
    };
    let [field] = <[String; 1]>::try_from(alternatives.concat()).ok()?;
    let wanted = Wanted::of(capability, &field)?;
    let mut fitting = Vec::new();
    for (index, exchange) in turn.conversation.0.iter().enumerate() {
        let producer = exchange.memory.capability.as_deref().unwrap_or_default();
        let fits = |reference: &&Reference| wanted.accepts(producer, reference);
        let references = exchange.memory.references.iter();
        fitting.extend(references.filter(fits).map(|it| (index, it)));
    }
    let &(exchange, latest) = fitting.last()?;
    let is_unique = fitting
        .iter()
        .all(|(_, it)| !it.has_rivals && it.value == latest.value);
    let fill = Fill {
        field,
        value: is_unique.then_some(latest.value.as_str()),
        exchange,
    };
    (!pending::is_excluded(turn, capability, &Value::Null)).then_some(fill)
}

/// Whether the message names what the capability gives, and not only what it takes.
fn is_about(turn: &Turn, capability: &Capability, field: &str) -> bool {
    let (vocabulary, taken) = (vocabulary(capability), nouns(field));
    let is_topic = |word: &String| vocabulary.contains(word) && !taken.contains(word);
    meaningful(turn.message).iter().any(is_topic)
}

/// Whether the user may have some other entity in mind. Names are often typed in lower case, so
/// any word that nothing accounts for is taken to be one, in this message or in an unanswered one.
fn names_another(turn: &Turn, capability: &Capability, arguments: &Value, since: usize) -> bool {
    let values = arguments.as_object().into_iter().flat_map(Map::values);
    let in_arguments: HashSet<String> = values.flat_map(|it| content_words(&plain(it))).collect();
    let own_name = nouns(capability.name());
    let is_other = |word: &String| !in_arguments.contains(word) && !own_name.contains(word);

    let later = &turn.conversation.0[since + 1..];
    let mut names = later
        .iter()
        .map(|it| it.message.as_str())
        .chain([turn.message])
        .flat_map(names_in)
        .flat_map(meaningful);
    let vocabulary = vocabulary(capability);
    let came_to_nothing = |it: &&Exchange| !it.memory.is_aside && !it.memory.is_grounded;
    let unanswered = later
        .iter()
        .filter(came_to_nothing)
        .map(|it| it.message.as_str());
    let is_challenging =
        |word: &str| is_negation(word) || is_listeners(word) || REASONS.contains(&word);
    names.any(|word| is_other(&word))
        || words(&fold(turn.message)).any(is_challenging)
        || unanswered
            .chain([turn.message])
            .flat_map(meaningful)
            .any(|word| is_other(&word) && !vocabulary.contains(&word))
}

/// "My email" is never that of the person who was last looked up. "My units" may be those of a
/// building that the host listed unasked, since such a list is the user's own.
fn means_the_user(turn: &Turn, exchange: usize) -> bool {
    let producer = turn.conversation.0[exchange].memory.capability.as_deref();
    let producer = producer.and_then(|name| turn.catalog.find(name));
    let takes_nothing =
        |it: &Capability| schema::properties(&it.definition.input_schema).count() == 0;
    words(&fold(turn.message)).any(is_speakers) && !producer.is_some_and(|it| takes_nothing(it))
}

/// Whether a value in a result of `producer` is the kind of thing that `field` takes.
pub fn may_fill(
    capability: &Capability,
    field: &str,
    producer: &str,
    reference: &Reference,
) -> bool {
    match Wanted::of(capability, field) {
        Some(wanted) if wanted.accepts(producer, reference) => true,
        Some(Wanted::Bound(..)) => false,
        _ => is_same_attribute(capability, field, producer, reference),
    }
}

/// An `id` in a list of invoices is the `invoice_id` of any capability, and the `id` of `get_invoice`.
fn is_same_attribute(
    capability: &Capability,
    field: &str,
    producer: &str,
    reference: &Reference,
) -> bool {
    let (wanted, given) = (nouns(field), nouns(&reference.field));
    if given.is_empty() || !given.is_subset(&wanted) {
        return false;
    }
    let owner = match &wanted - &given {
        unsaid if unsaid.is_empty() => nouns(capability.name()),
        said => said,
    };
    let listed = entity([&reference.parent, producer]);
    (given.len() > 1 && given == wanted) || listed.is_some_and(|it| it.is_subset(&owner))
}

/// The references that may fill an argument.
enum Wanted<'a> {
    /// Those that the capability's `context_bindings` list for this property.
    Bound(&'a Capability, &'a str),
    /// The name of this kind of entity.
    NameOf(BTreeSet<String>),
}

impl<'a> Wanted<'a> {
    fn of(capability: &'a Capability, field: &'a str) -> Option<Self> {
        let definition = &capability.definition;
        let mut bindings = definition.context_bindings.iter();
        if bindings.any(|it| it.input_property == field) {
            return Some(Self::Bound(capability, field));
        }
        let property = schema::property(&definition.input_schema, field)?;
        let is_free_string = schema::type_of(property) == Some("string")
            && ["enum", "const", "format"]
                .iter()
                .all(|it| property.get(it).is_none());
        let entity = entity([field, capability.name()]).filter(|_| is_free_string)?;
        Some(Self::NameOf(entity))
    }

    fn accepts(&self, producer: &str, reference: &Reference) -> bool {
        match self {
            Self::Bound(capability, field) => {
                let mut bindings = capability.definition.context_bindings.iter();
                bindings.any(|binding| {
                    binding.input_property == *field
                        && binding.reference_fields.contains(&reference.field)
                        && binding.source_capabilities.iter().any(|it| it == producer)
                })
            }
            Self::NameOf(wanted) => {
                is_name_like(reference)
                    && entity([&reference.field, &reference.parent, producer]).as_ref()
                        == Some(wanted)
            }
        }
    }
}

/// `nombre` and `consorcio_nombre` are; so is a bare `consorcios`, but not `consorcio_id`.
fn is_name_like(reference: &Reference) -> bool {
    let field = humanise(&reference.field);
    let is_bare = words(&field).count() <= 1 && reference.value.contains(char::is_uppercase);
    words(&field).any(|word| NAME.has(word))
        || (is_bare && !matches!(field.as_str(), "id" | "code" | "codigo"))
}

/// The kind of entity, by the innermost identifier that tells it: a `name` in the `owners` of
/// `list_buildings` is an owner's, and one at the top is a building's.
fn entity<const N: usize>(innermost_first: [&str; N]) -> Option<BTreeSet<String>> {
    innermost_first
        .into_iter()
        .map(nouns)
        .find(|it| !it.is_empty())
}

fn nouns(identifier: &str) -> BTreeSet<String> {
    meaningful(&humanise(identifier))
}

fn meaningful(text: &str) -> BTreeSet<String> {
    let is_meaningful = |word: &&str| !is_stop_word(word) && !is_generic(word) && !NAME.has(word);
    words(&fold(text))
        .filter(is_meaningful)
        .map(singular)
        .collect()
}

/// The words in which a capability is asked for, without the entities of its examples.
fn vocabulary(capability: &Capability) -> BTreeSet<String> {
    let definition = &capability.definition;
    let mut vocabulary = nouns(capability.name());
    vocabulary
        .extend(schema::properties(&definition.input_schema).flat_map(|(name, _)| nouns(name)));
    let messages = definition.examples.iter().map(|example| &example.message);
    let mut described: BTreeSet<String> = [&definition.description, &definition.when_to_use]
        .into_iter()
        .chain(messages)
        .flat_map(|text| {
            let names: BTreeSet<String> = names_in(text).flat_map(content_words).collect();
            &meaningful(text) - &names
        })
        .collect();
    let values = definition
        .examples
        .iter()
        .flat_map(|example| example.arguments.values());
    for word in values.flat_map(|value| content_words(&plain(value))) {
        described.remove(&word);
    }
    vocabulary.append(&mut described);
    vocabulary
}
