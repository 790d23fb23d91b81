//! What the message says that the call does not use.

use std::collections::HashSet;

use forgium_core::document::plain;
use forgium_core::schema;
use forgium_text::asking::is_generic;
use forgium_text::names::names_in;
use forgium_text::periods::Mention;
use forgium_text::tokens::tokens;
use forgium_text::{
    content_words, fold, has_digit, humanise, is_stop_word, numbers, singular, words,
};
use serde_json::Value;

use super::dates::{Dated, is_exact};
use super::field::Field;
use super::figures::Figure;
use super::phrases::Phrase;
use super::slips::is_slip;
use super::{Known, Mentioned, Origin, Traced, quantities, spelling};

pub const BEFORE_A_NAME: [&str; 13] = [
    "for", "in", "at", "of", "from", "about", "do", "does", "did", "de", "en", "para", "con",
];

pub struct Leftovers<'a> {
    /// Dates that no argument agrees with.
    pub dates: Vec<&'a Mention>,
    pub figures: Vec<&'a Figure>,
    /// Tokens with a digit, and addresses, folded.
    pub codes: Vec<&'a str>,
    /// Folded words that neither the call, the capability's own texts nor plain asking account for.
    pub words: HashSet<&'a str>,
    /// Those of `words` that were written as names are.
    pub names: Vec<String>,
}

impl<'a> Leftovers<'a> {
    pub fn of(known: &'a Known, traced: &[Traced]) -> Self {
        let accepted = traced.iter().filter(|it| it.origin.is_some());
        let fields: Vec<&Field> = accepted.map(|it| &it.field).collect();
        let values: Vec<String> = fields.iter().map(|it| fold(&plain(it.value))).collect();
        let text = known.message.plain();
        let dates = known.dates_said().iter();
        let (used, unused): (Vec<_>, Vec<_>) = dates.partition(|it| is_used(known, traced, it));
        let taken: Vec<_> = used
            .iter()
            .chain(unused.iter().filter(|it| is_exact(it)))
            .collect();
        let is_a_date = |start: usize| taken.iter().any(|it| it.span.contains(&start));

        let (dated, free): (Vec<_>, Vec<_>) = tokens(text).partition(|it| is_a_date(it.start));
        let (mut codes, prose): (Vec<&str>, Vec<&str>) = {
            let is_code = |it: &&str| has_digit(it) || it.contains('@');
            free.iter().map(|it| it.text).partition(is_code)
        };
        codes.retain(|code| !values.iter().any(|value| holds(value, code)));

        let in_dates: HashSet<&str> = dated.iter().flat_map(|it| words(it.text)).collect();
        let is_spare = |figure: &&Figure| {
            let is_in = |value: &String| figure.readings.iter().any(|it| holds(value, it));
            !figure.is_implied
                && !in_dates.contains(figure.readings[0].as_str())
                && !values.iter().any(is_in)
                && !fields.iter().any(|field| is_given_by(field, figure))
        };
        let words = unexplained(known, &values, prose.into_iter().flat_map(words));
        let capitalised = names_in(known.turn.message).map(fold).chain(titled(text));
        Self {
            dates: unused,
            figures: known.message.figures().iter().filter(is_spare).collect(),
            codes,
            names: capitalised.filter(|it| words.contains(&**it)).collect(),
            words,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
            && self.codes.is_empty()
            && self.figures.is_empty()
            && self.dates.is_empty()
    }

    /// Whether the message gives something for a field whose value was refused.
    pub fn mention(&self, known: &Known, field: &Field) -> Mentioned {
        // A word such as "fortnight" is a figure, though the capability's own texts may explain it.
        let may_imply = |it: &Figure| it.is_implied && field.value.is_number();
        match self.may_be_for(known, field) {
            true => Mentioned::Yes,
            false if self.is_empty() && !known.message.figures().iter().any(may_imply) => {
                Mentioned::No
            }
            false => Mentioned::Perhaps,
        }
    }

    fn may_be_for(&self, known: &Known, field: &Field) -> bool {
        let value = plain(field.value);
        let said: HashSet<String> = content_words(known.turn.message).into_iter().collect();
        let is_said = |text: &str| content_words(text).iter().any(|word| said.contains(word));
        let is_named = {
            let name = content_words(&humanise(field.name));
            !name.is_empty() && name.iter().all(|word| said.contains(word))
        };
        let is_in_a_result = |word: &&str| {
            let mut values = known.references().map(|it| fold(&it.value));
            values.any(|value| words(&value).any(|it| it == *word))
        };
        match field.value {
            _ if Dated::of(known, field).is_some() => !self.dates.is_empty(),
            Value::Number(_) => !self.figures.is_empty() || !self.codes.is_empty(),
            _ if field.is_search_text() && !self.words.is_empty() => true,
            _ => {
                is_named
                    || self
                        .words
                        .iter()
                        .any(|word| word.starts_with(&fold(&value)))
                    || is_said(&value)
                    || (has_digit(&value) && !self.codes.is_empty())
                    || !self.names.is_empty()
                    || self.has_lower_case_name(known)
                    || self.words.iter().any(is_in_a_result)
            }
        }
    }

    /// Whether a leftover word stands where a name does: "depots in texas".
    fn has_lower_case_name(&self, known: &Known) -> bool {
        let said = || words(known.message.plain());
        let mut pairs = said().zip(said().skip(1));
        pairs.any(|(before, word)| BEFORE_A_NAME.contains(&before) && self.words.contains(word))
    }
}

/// The surnames in "la dra gomez". In "la dra atiende" the word ends as a verb does.
fn titled(text: &str) -> impl Iterator<Item = String> {
    let pairs = words(text).zip(words(text).skip(1));
    let is_surname = |(title, word): &(&str, &str)| {
        spelling::TITLES.contains(title) && *title != "doctor" && !word.ends_with(['a', 'e', 'n'])
    };
    pairs.filter(is_surname).map(|(_, word)| word.to_owned())
}

fn is_used(known: &Known, traced: &[Traced], mention: &Mention) -> bool {
    let mut said = traced
        .iter()
        .filter(|it| it.origin == Some(Origin::Message));
    said.any(|Traced { field, .. }| {
        Dated::of(known, field).is_some_and(|it| it.agrees_with(known, field, mention))
    })
}

/// Whether a value has this code in it, or is what the code says in other punctuation.
fn holds(value: &str, code: &str) -> bool {
    let (value_key, code_key) = (Phrase::new(value), Phrase::new(code));
    let is_long = code_key.squeezed().len() >= 3;
    words(value).any(|word| word == code)
        || value_key.squeezed() == code_key.squeezed()
        || (is_long && value_key.squeezed().ends_with(code_key.squeezed()))
}

fn is_given_by(field: &Field, figure: &Figure) -> bool {
    let reading = |it: &serde_json::Number| numbers::canonical(it.as_str().trim_start_matches('-'));
    let number = field.value.as_number().map(reading);
    number.is_some_and(|it| quantities::gives(figure, field, &it))
}

fn unexplained<'a>(
    known: &Known,
    values: &[String],
    said: impl Iterator<Item = &'a str>,
) -> HashSet<&'a str> {
    let definition = &known.capability.definition;
    let mut texts = vec![
        humanise(&definition.name),
        definition.description.clone(),
        definition.when_to_use.clone(),
    ];
    add_names_of_fields(&definition.input_schema, &mut texts);
    add_names_of_fields(&definition.output_schema, &mut texts);
    let vocabulary: HashSet<String> = texts.iter().flat_map(|it| content_words(it)).collect();
    let in_values: Vec<&str> = values.iter().flat_map(|it| words(it)).collect();
    let is_in_call = |word: &str| {
        let is_it = |it: &&str| {
            // `CA` accounts for "Canada".
            let is_its_code =
                it.len() == 2 && word.starts_with(it) && values.iter().any(|value| value == it);
            is_its_code
                || it.starts_with(word)
                || spelling::have_one_root(word, it)
                || is_slip(word, it)
        };
        in_values.iter().any(is_it)
    };
    let is_explained = |word: &&str| {
        is_stop_word(word)
            || is_generic(word)
            || spelling::TITLES.contains(word)
            || vocabulary.contains(&singular(word))
            || is_in_call(word)
    };
    let distinct: HashSet<&str> = said.collect();
    distinct
        .into_iter()
        .filter(|it| !is_explained(it))
        .collect()
}

/// Descriptions are left out, since their examples name entities.
fn add_names_of_fields(parent: &Value, texts: &mut Vec<String>) {
    if let Some(items) = parent.get("items") {
        add_names_of_fields(items, texts);
    }
    for (name, property) in schema::properties(parent) {
        texts.push(humanise(name));
        let options = property["enum"].as_array().into_iter().flatten();
        let labels = property["x-labels"]
            .as_object()
            .into_iter()
            .flat_map(|it| it.values());
        let names = options.chain(labels).chain([&property["title"]]);
        texts.extend(names.filter_map(Value::as_str).map(humanise));
        add_names_of_fields(property, texts);
    }
}
