//! What one capability's definition teaches about how people ask for it.

use std::collections::HashSet;
use std::ops::Range;

use forgium_core::capability::{Capability, Example, Reader};
use forgium_core::document::plain;
use forgium_core::schema;
use forgium_text::{Language, fold};
use serde_json::Value;

use super::field::{Field, Takes, fields};
use super::mention::Mention;
use super::sentence::{Kind, Sentence, Token, is_filler};
use super::small_words::{is_name_link, is_polite};
use crate::index::purpose;

/// How many small words may stand together inside a name, as in "Torres de la Costa".
const MAX_LINKS: usize = 2;
const MAX_VALUE_TOKENS: usize = 12;

#[derive(Debug)]
pub struct Phrasebook {
    pub fields: Vec<Field>,
    /// The keys of the words that ask for the capability, as opposed to those that give it values.
    vocabulary: HashSet<String>,
    /// The keys of each example, without its values.
    pub frames: Vec<HashSet<String>>,
}

impl Phrasebook {
    pub fn of(capability: &Capability) -> Self {
        let definition = &capability.definition;
        let mut book = Self {
            fields: fields(&definition.input_schema),
            vocabulary: HashSet::new(),
            frames: Vec::new(),
        };
        if let Some(image) = &definition.image_interpretation {
            for field in &mut book.fields {
                let declared = schema::property(&image.extraction_schema, &field.path[0]);
                field.is_read_from_images = declared.is_some();
            }
        }
        // A name in a description is most likely a sample value.
        let purpose = purpose(capability);
        let described = Sentence::new(&purpose).tokens.into_iter();
        let described = described.filter(|it| matches!(it.kind, Kind::Word | Kind::Filler));
        book.vocabulary.extend(described.map(|token| token.key));

        let output = &definition.output_schema;
        let outputs = fields(output.get("items").unwrap_or(output));
        // A user who names a boolean field is giving it a value, so its name is not vocabulary.
        let inputs = book.fields.iter().filter(|it| it.takes != Takes::Boolean);
        let labels = inputs.chain(&outputs).flat_map(|field| &field.label);
        book.vocabulary.extend(labels.cloned());

        for example in &definition.examples {
            book.learn(example, capability);
        }
        book
    }

    fn learn(&mut self, example: &Example, capability: &Capability) {
        let sentence = Sentence::new(&example.message);
        let mut is_value = vec![false; sentence.tokens.len()];
        let author = Reader {
            locale: Language::default().into(),
            now: capability.created_at,
        };
        let mut all_found = true;
        for field in &mut self.fields {
            let Some(given) = field.get(&example.arguments) else {
                continue;
            };
            let values = given.as_array().map(Vec::as_slice);
            for value in values.unwrap_or(std::slice::from_ref(given)) {
                let found = stretches(&sentence, &is_value).find(|it| {
                    let read = field.value(it, author);
                    read.is_some_and(|(read, _)| same(&read, value))
                });
                let found = found.inspect(|mention| field.learn(mention)).or_else(|| {
                    let mut each = (0..is_value.len()).map(|at| Mention {
                        sentence: &sentence,
                        range: at..at + 1,
                    });
                    each.find(|it| field.learn_segment(it, &plain(value)))
                });
                all_found &= found.is_some();
                if let Some(mention) = found {
                    is_value[mention.range].fill(true);
                }
            }
        }
        let frame = frame(&sentence, &is_value);
        // If a value was not found, some of these words stand for it. As vocabulary they would be
        // passed over in a message, and the value would be lost.
        if all_found {
            self.vocabulary.extend(frame.iter().cloned());
        }
        self.frames.push(frame);
    }

    pub fn knows(&self, token: &Token) -> bool {
        self.vocabulary.contains(&token.key)
    }

    pub fn knows_all(&self, mention: &Mention) -> bool {
        mention.tokens().iter().all(|token| self.knows(token))
    }

    /// Whether the mention is one of the options of some enum.
    pub fn is_option(&self, mention: &Mention) -> bool {
        self.option_length(mention.tokens()) == mention.range.len()
    }

    /// The stretches of `sentence` that may be values, in order and without overlaps.
    pub fn mentions<'a>(&self, sentence: &'a Sentence) -> Vec<Mention<'a>> {
        let mut mentions = Vec::new();
        let mut start = 0;
        while start < sentence.tokens.len() {
            let option = self.option_length(&sentence.tokens[start..]);
            let length = option.max(self.run_length(&sentence.tokens, start));
            if length > 0 {
                let range = start..start + length;
                mentions.push(Mention { sentence, range });
            }
            start += length.max(1);
        }
        mentions
    }

    /// The length of the longest enum option that `tokens` begin with.
    fn option_length(&self, tokens: &[Token]) -> usize {
        let options = self.fields.iter().flat_map(|field| match &field.takes {
            Takes::OneOf(options) => options.as_slice(),
            _ => &[],
        });
        let is_said = |keys: &&Vec<String>| {
            let said = || tokens.iter().take(keys.len());
            said().map(|it| &it.key).eq(*keys) && said().any(|it| it.kind != Kind::Filler)
        };
        let said = options.map(|(keys, _)| keys).filter(is_said);
        said.map(Vec::len).max().unwrap_or(0)
    }

    /// The length of the typed value, the name or the run of unknown words that begins at `start`.
    fn run_length(&self, tokens: &[Token], start: usize) -> usize {
        let rest = &tokens[start..];
        let is_unknown = |token: &Token| token.kind == Kind::Word && !self.knows(token);
        if !rest[0].is_prose() {
            1
        } else if self.opens_name(tokens, start) {
            // "Libertador 1500" is one name, unless the number has somewhere else to go.
            let with_digits = !self.fields.iter().any(Field::is_numeric);
            run(rest, |token| match token.kind {
                Kind::Name => true,
                Kind::Number(_) | Kind::Code => with_digits,
                _ => false,
            })
        } else if is_unknown(&rest[0]) {
            run(rest, is_unknown)
        } else {
            0
        }
    }

    fn opens_name(&self, tokens: &[Token], start: usize) -> bool {
        let token = &tokens[start];
        let is_ordinary = self.knows(token) || is_filler(&token.folded);
        if token.kind != Kind::Name {
            let next = tokens.get(start + 1);
            let before_name = next.is_some_and(|it| it.attached && it.kind == Kind::Name);
            return token.capitalised && before_name && !is_ordinary;
        }
        // "Edificio" opens a name where the examples have a value; "DNI" before digits is a label.
        let before_digits = tokens.get(start + 1).is_some_and(|it| !it.is_prose());
        let labels = |field: &Field| before_digits && field.label.contains(&token.key);
        let expects = |field: &Field| field.is_introduced_by(&tokens[start - 1].key);
        !is_ordinary || (self.fields.iter().any(expects) && !self.fields.iter().any(labels))
    }
}

/// The keys of the tokens that are neither values nor politeness.
pub fn frame(sentence: &Sentence, is_value: &[bool]) -> HashSet<String> {
    let tokens = sentence.tokens.iter().zip(is_value);
    let kept = tokens.filter(|(token, is_value)| !**is_value && !is_polite(&token.folded));
    kept.map(|(token, _)| token.key.clone()).collect()
}

/// How many tokens go with the first: those that `belong`, and the links between them.
fn run(tokens: &[Token], belongs: impl Fn(&Token) -> bool) -> usize {
    let mut length = 1;
    for (at, token) in tokens.iter().enumerate().skip(1) {
        let adjoins = at == length || token.is_prose();
        if token.attached && adjoins && belongs(token) {
            length = at + 1;
        } else if !token.attached || !is_name_link(&token.folded) || at - length >= MAX_LINKS {
            break;
        }
    }
    length
}

/// Every short stretch of the tokens that are not `taken`.
fn stretches<'a>(sentence: &'a Sentence, taken: &[bool]) -> impl Iterator<Item = Mention<'a>> {
    let count = taken.len();
    let from = move |start: usize| {
        (start + 1..=count.min(start + MAX_VALUE_TOKENS)).map(move |end| start..end)
    };
    let is_free = |range: &Range<usize>| !taken[range.clone()].contains(&true);
    let ranges = (0..count).flat_map(from).filter(is_free);
    ranges.map(move |range| Mention { sentence, range })
}

fn same(a: &Value, b: &Value) -> bool {
    fold(&plain(a)) == fold(&plain(b))
}
