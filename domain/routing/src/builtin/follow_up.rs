//! A message that leans on the last request: with another value ("What about Ana?"), or with
//! another question about the same one ("And his phone?").

use forgium_conversation::Memory;
use forgium_text::dates::month_named;
use forgium_text::pronouns::{is_listeners, is_speakers};
use forgium_text::words;
use serde_json::{Map, Value};

use super::field::{CONVINCING, Field, Takes};
use super::mention::{Mention, Shape};
use super::proposal::Proposal;
use super::remark::Remark;
use super::sentence::{Kind, Token};
use super::small_words::{is_definite_article, is_third_person};
use super::utterance::{Offer, Utterance};

/// More unknown words than a name has are a new subject.
const MAX_PLAIN_VALUE_TOKENS: usize = 3;

/// The last request again, with the values that the message gives.
pub fn with_new_values<'a>(said: &Utterance<'a>) -> Option<Proposal<'a>> {
    let (offer, memory) = said.topic()?;
    let mentions = new_values(said, offer)?;
    let mut proposal = Proposal {
        capability: offer.capability,
        arguments: memory.arguments.clone(),
        is_certain: true,
    };
    let mut changed: Vec<&Field> = Vec::new();
    for mention in &mentions {
        let (field, is_only_fit) = field_for(mention, said, offer, memory)?;
        let (value, is_exact) = field.value(mention, said.turn.reader())?;
        let narrowed = narrowed(said, offer, field.get(&memory.arguments), mention);
        let is_repeated = changed.iter().any(|it| it.path == field.path);
        // A field that the last request did not use must be named, or any number would fill it.
        let is_expected =
            field.get(&memory.arguments).is_some() || field.evidence(mention) >= CONVINCING;
        let is_plain = is_expected && is_plainly_a_value(mention, field);
        proposal.is_certain &= is_only_fit && is_exact && is_plain && !is_repeated;
        field.set(&mut proposal.arguments, narrowed.unwrap_or(value));
        changed.push(field);
    }
    if changed.iter().any(|field| field.may_identify()) {
        drop_stale_details(&mut proposal.arguments, offer, &changed);
    }
    Some(proposal)
}

/// The values in a message that says nothing else that is new.
fn new_values<'s>(said: &'s Utterance, offer: Offer) -> Option<Vec<Mention<'s>>> {
    // "Mil gracias" holds a number, but gives no value.
    let is_talk = matches!(said.resemblance.whole, Some(Remark::Parting | Remark::Wait));
    let is_name = |it: &Token| matches!(it.kind, Kind::Name | Kind::Code);
    if is_talk && !said.continues() && !said.gist.tokens.iter().any(is_name) {
        return None;
    }
    let mentions = offer.book.mentions(&said.gist).into_iter();
    let is_unmarked = |it: &Mention| it.shape() == Shape::Phrase && !offer.book.is_option(it);
    let (unmarked, marked): (Vec<_>, Vec<_>) = mentions.partition(is_unmarked);
    if marked.is_empty() {
        let [only] = <[_; 1]>::try_from(unmarked).ok()?;
        let is_value = may_be_a_plain_value(&only) && (said.continues() || only.is_month());
        return is_value.then(|| vec![only]);
    }
    let means_the_same = said.resemblance.without_values == Some(Remark::Likewise);
    (unmarked.is_empty() || means_the_same).then_some(marked)
}

/// "And ana gomez?" may give a name, but "And the weather?" and "And his salary?" do not.
fn may_be_a_plain_value(mention: &Mention) -> bool {
    let before = mention.sentence.tokens[..mention.range.start].last();
    let is_determiner = |it: &Token| {
        let word = it.folded.as_str();
        (is_definite_article(word) && word != "del") || is_third_person(word) || is_owners(it)
    };
    let is_noun = before.is_some_and(is_determiner) && !mention.is_month();
    let says_whose = mention.tokens().iter().any(is_owners);
    mention.range.len() <= MAX_PLAIN_VALUE_TOKENS && !is_noun && !says_whose
}

fn is_plainly_a_value(mention: &Mention, field: &Field) -> bool {
    match mention.shape() {
        Shape::Phrase if field.takes == Takes::Text => {
            field.has_seen(mention) || (mention.is_month() && field.takes_plain_words())
        }
        // The first word of "Fire Ana Gómez" has a capital too.
        Shape::Name if mention.range.start == 0 => {
            mention.range.len() <= 2 || mention.tokens()[1].kind != Kind::Name
        }
        _ => true,
    }
}

/// The field that suits the mention best, and whether no other suits it as well.
fn field_for<'a>(
    mention: &Mention,
    said: &Utterance,
    offer: Offer<'a>,
    memory: &Memory,
) -> Option<(&'a Field, bool)> {
    let fit = |field: &'a Field| {
        field.value(mention, said.turn.reader())?;
        let was_given = i32::from(field.get(&memory.arguments).is_some());
        let evidence = field.evidence(mention) + was_given;
        (evidence > 0).then_some((evidence, field))
    };
    let mut fits: Vec<_> = offer.book.fields.iter().filter_map(fit).collect();
    fits.sort_by_key(|(evidence, _)| -evidence);
    let (best, field) = *fits.first()?;
    Some((field, fits.get(1).is_none_or(|(next, _)| *next < best)))
}

/// The host offered several operations for "internet", and the user says "the July one". Only the
/// host knows its options, so it is asked again with both words.
fn narrowed(
    said: &Utterance,
    offer: Offer,
    earlier: Option<&Value>,
    mention: &Mention,
) -> Option<Value> {
    let earlier = earlier?.as_str()?;
    let points_at_one = said
        .gist
        .tokens
        .first()
        .is_some_and(|it| is_definite_article(&it.folded));
    if !offer.prepares_an_operation() || !(points_at_one || mention.is_month()) {
        return None;
    }
    let is_kept = |word: &&str| !mention.is_month() || month_named(word).is_none();
    let kept: Vec<_> = words(earlier).filter(is_kept).collect();
    Some(format!("{} {}", kept.join(" "), mention.written()).into())
}

/// Juan's identity number must not go with Ana's name.
fn drop_stale_details(arguments: &mut Map<String, Value>, offer: Offer, changed: &[&Field]) {
    let is_changed = |field: &Field| changed.iter().any(|it| it.path[0] == field.path[0]);
    for field in &offer.book.fields {
        if !field.required && field.may_identify() && !is_changed(field) {
            arguments.shift_remove(&field.path[0]);
        }
    }
}

/// A request that leaves out whom it is about. It takes the last request's values, unless it is
/// about the user ("my email") or the conversation has moved on: then the form asks.
pub fn about_the_same<'a>(said: &Utterance<'a>) -> Option<Proposal<'a>> {
    let tokens = &said.gist.tokens;
    if !leaves_out_its_subject(said) {
        return None;
    }
    let (offer, is_certain) = asked_for(said)?;
    let mut arguments = Map::new();
    let topic = said.topic().filter(|_| !tokens.iter().any(is_owners));
    if let Some((earlier, memory)) = topic {
        let is_same = earlier.capability.id == offer.capability.id;
        // Between capabilities, a bare `id` or `name` may be that of another kind of thing.
        let carries = |it: &&Field| is_same || (it.required && it.label.len() > 1);
        for field in offer.book.fields.iter().filter(carries) {
            let name = &field.path[0];
            arguments.extend(
                memory
                    .arguments
                    .get(name)
                    .map(|it| (name.clone(), it.clone())),
            );
        }
    }
    let may_call = !offer.prepares_an_operation() || arguments.is_empty();
    Some(Proposal {
        capability: offer.capability,
        arguments,
        is_certain: is_certain && may_call,
    })
}

pub fn leaves_out_its_subject(said: &Utterance) -> bool {
    (has_pronoun(said) || said.continues()) && said.gist.tokens.iter().all(is_no_value)
}

fn has_pronoun(said: &Utterance) -> bool {
    let mut tokens = said.gist.tokens.iter();
    tokens.any(|it| is_third_person(&it.folded))
}

/// The capability that such a request is for, and whether that is certain.
fn asked_for<'a>(said: &Utterance<'a>) -> Option<(Offer<'a>, bool)> {
    let knows_every_word = |offer: &Offer| {
        let gist = said.gist_for(*offer);
        gist.known_words > 0 && gist.unknown_words == 0 && gist.arguments.is_empty()
    };
    let best = said.routes.plausible.first();
    let best = best.and_then(|route| said.offer(route.capability.name()));
    let used = said.turn.conversation.capabilities_used();
    let settled = best.filter(|_| said.routes.settled);
    let mut familiar = settled
        .into_iter()
        .chain(used.filter_map(|name| said.offer(name)))
        .chain(best);
    if let Some(offer) = familiar.find(knows_every_word) {
        return Some((offer, true));
    }
    let (topic, _) = said.topic()?;
    let is_topic = |it: Offer| it.capability.id == topic.capability.id;
    if said.resemblance.rewords_the_topic && settled.is_none_or(is_topic) {
        return Some((topic, true));
    }
    if !has_pronoun(said) {
        return None;
    }
    // One unknown word may still be a synonym. Beside a known one, it may change whom the
    // request is about ("his wife's phone").
    let is_closest = said
        .routes
        .closest
        .is_some_and(|it| it.id == topic.capability.id);
    let offer = best.or(is_closest.then_some(topic))?;
    let gist = said.gist_for(offer);
    let is_synonym = (gist.known_words, gist.unknown_words) == (0, 1);
    gist.arguments
        .is_empty()
        .then_some((offer, settled.is_some() && is_synonym))
}

fn is_no_value(token: &Token) -> bool {
    matches!(token.kind, Kind::Filler | Kind::Word)
}

/// Whether the token gives something to the user or to the assistant.
fn is_owners(token: &Token) -> bool {
    is_speakers(&token.folded) || is_listeners(&token.folded)
}
