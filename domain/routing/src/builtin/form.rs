//! The message that follows a question, read as its answer.

use forgium_conversation::Pending;
use forgium_core::time::Timestamp;
use serde_json::{Map, Value};

use super::field::{Field, Takes};
use super::interpretation::Interpretation;
use super::mention::Mention;
use super::phrasebook::Phrasebook;
use super::sentence::{Kind, Sentence, Token};
use super::small_words::is_name_link;

/// A longer message is a request of its own, unless the question was for free text.
const MAX_ANSWER_TOKENS: usize = 8;

/// The pending arguments with the answer added, if `sentence` holds one.
pub fn answered(
    sentence: &Sentence,
    book: &Phrasebook,
    pending: &Pending,
    now: Timestamp,
) -> Option<Map<String, Value>> {
    let asked = asked_fields(book, pending);
    let mut arguments = pending.arguments.clone();

    let interpretation = Interpretation::of(sentence, book, now);
    let gives = |field: &&Field| field.get(&interpretation.arguments).is_some();
    if interpretation.certain && asked.iter().any(gives) && !is_bare_name(sentence) {
        merge(&mut arguments, interpretation.arguments);
        return Some(arguments);
    }

    let whole = value_part(sentence, book)?;
    let parts = book.mentions(sentence);
    let answer = |field: &Field| match field.takes {
        Takes::Text => {
            let is_brief = whole.range.len() <= MAX_ANSWER_TOKENS || field.takes_plain_words();
            let is_answer = is_brief && (is_bare_name(sentence) || !sentence.text.contains('?'));
            field.value(&whole, now).filter(|_| is_answer)
        }
        _ => field.value(&whole, now).or_else(|| {
            let mut values = parts.iter().filter_map(|part| field.value(part, now));
            values.next().filter(|_| values.next().is_none())
        }),
    };
    let answers = asked.iter().filter_map(|it| Some((it, answer(it)?.0)));
    let (field, value) = answers.min_by_key(|(field, _)| -field.evidence(&whole))?;
    field.set(&mut arguments, value);
    Some(arguments)
}

/// Whether the message is only a name, such as "Torres del Agua", and so asks for nothing.
pub fn is_bare_name(sentence: &Sentence) -> bool {
    let in_name = |it: &Token| it.capitalised || !it.is_prose() || is_name_link(&it.folded);
    let opens_name = |first: &Token| first.capitalised;
    sentence.tokens.len() > 1
        && opens_name(&sentence.tokens[0])
        && sentence.tokens.iter().all(in_name)
        && (sentence.tokens[0].kind != Kind::Filler || is_article(&sentence.tokens[0]))
}

fn is_article(token: &Token) -> bool {
    matches!(token.folded.as_str(), "el" | "la" | "las" | "los" | "the")
}

/// The fields that the question was about. Several are alternatives.
fn asked_fields<'a>(book: &'a Phrasebook, pending: &Pending) -> Vec<&'a Field> {
    let first_blank_under = |name: &String| {
        let under = book.fields.iter().filter(|field| field.path[0] == *name);
        let blank = under.filter(|field| field.get(&pending.arguments).is_none());
        blank.min_by_key(|field| !field.required)
    };
    pending.asked.iter().filter_map(first_blank_under).collect()
}

/// `sentence` without an opening like "es el consorcio" or a closing like "por favor".
fn value_part<'a>(sentence: &'a Sentence, book: &Phrasebook) -> Option<Mention<'a>> {
    let tokens = &sentence.tokens;
    let range = if tokens.len() == 1 || is_bare_name(sentence) {
        0..tokens.len()
    } else {
        let is_preamble = |it: &Token| match it.kind {
            Kind::Filler => true,
            Kind::Word => book
                .fields
                .iter()
                .any(|field| field.is_introduced_by(&it.key) || field.label.contains(&it.key)),
            _ => false,
        };
        let start = tokens.iter().position(|it| !is_preamble(it))?;
        start..tokens.iter().rposition(|it| it.kind != Kind::Filler)? + 1
    };
    Some(Mention { sentence, range })
}

fn merge(arguments: &mut Map<String, Value>, added: Map<String, Value>) {
    for (name, value) in added {
        match (arguments.get_mut(&name), value) {
            (Some(Value::Object(inner)), Value::Object(added)) => merge(inner, added),
            (_, value) => _ = arguments.insert(name, value),
        }
    }
}
