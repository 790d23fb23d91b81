//! Whether each value of a call comes from somewhere, or was made up.
//!
//! Every value needs an [`Origin`]. One that the message gives must fit the rest of the call
//! ([`coherence`]). Any other must not be [`stale`]: the message may not have offered something in its
//! place. The checks compare spellings and dates, and do not understand meaning.

mod abbreviations;
mod changes;
mod codes;
mod coherence;
mod dates;
mod dictation;
mod ends;
mod field;
mod figures;
mod kinds;
mod known;
mod leftovers;
mod party;
mod phrases;
mod quantities;
mod rows;
mod series;
mod slips;
mod source;
mod spelling;
mod spoken;
mod stale;
mod subject;
mod texts;
mod times;

use std::cell::LazyCell;

use forgium_text::periods::Period;
use serde_json::{Map, Value};

use crate::arguments::Path;
use field::Field;
pub use known::Known;
use leftovers::Leftovers;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    Message,
    /// A typed field of a result that this turn has received.
    Lookup,
    /// An earlier turn of the conversation.
    Earlier,
    /// The schema offers the value, or lets the model choose it.
    Chosen,
}

/// A value with its field and where it came from.
struct Traced<'a> {
    field: Field<'a>,
    origin: Option<Origin>,
}

/// Why a field's value is not sent. No variant holds the value, which may be anyone's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Nobody gave this value.
    Invented,
    /// The message gives dates, and this is none of them. These are the likeliest readings, if a
    /// model may be told them.
    OtherDate(Vec<Period>),
    /// The value is from an earlier turn, and the message names something else.
    Stale,
    /// The schema rejects it, in these words.
    Invalid(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refused {
    pub path: Path,
    pub reason: Reason,
    pub mentioned: Mentioned,
}

/// Whether the message gives something for a field, so that leaving it out would change the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mentioned {
    /// The rest of the call accounts for every word.
    No,
    /// Some words are left over, and may imply a value as "our honeymoon" implies two guests.
    Perhaps,
    Yes,
}

/// The fields whose values may not be sent, each once.
pub fn refused(known: &Known, arguments: &Map<String, Value>) -> Vec<Refused> {
    let traced = trace_all(known, arguments);
    let leftovers = LazyCell::new(|| Leftovers::of(known, &traced));
    let mut refused: Vec<Refused> = Vec::new();
    for value in &traced {
        let Traced { field, origin } = value;
        let reason = match origin {
            Some(Origin::Message) if coherence::is_at_odds(known, field, &traced) => {
                dates::why_not(known, field).unwrap_or(Reason::Invented)
            }
            Some(Origin::Message | Origin::Lookup) => continue,
            Some(Origin::Chosen) if !stale::may_have_rival(known, field) => continue,
            Some(_) if stale::is_stale(known, value, &traced, &leftovers) => Reason::Stale,
            Some(_) => continue,
            None => dates::why_not(known, field).unwrap_or(Reason::Invented),
        };
        if refused.iter().all(|it| it.path != field.path) {
            refused.push(Refused {
                path: field.path.clone(),
                mentioned: match reason {
                    Reason::Invented => leftovers.mention(known, field),
                    _ => Mentioned::Yes,
                },
                reason,
            });
        }
    }
    refused
}

pub fn mentioned(known: &Known, arguments: &Map<String, Value>, path: &Path) -> Mentioned {
    let traced = trace_all(known, arguments);
    let leftovers = Leftovers::of(known, &traced);
    let mention = |it: &Traced| match it.origin {
        Some(Origin::Message | Origin::Earlier) => Mentioned::Yes,
        _ => leftovers.mention(known, &it.field),
    };
    let values = traced.iter().filter(|it| it.field.path.starts_with(path));
    values.map(mention).max().unwrap_or(Mentioned::No)
}

fn trace_all<'a>(known: &Known<'a>, arguments: &'a Map<String, Value>) -> Vec<Traced<'a>> {
    let fields = Field::all(known.input_schema(), arguments).into_iter();
    let trace = |field| Traced {
        origin: origin(known, &field),
        field,
    };
    fields.map(trace).collect()
}

fn origin(known: &Known, field: &Field) -> Option<Origin> {
    if field.is_offered() || field.is_the_models_to_choose() {
        return Some(Origin::Chosen);
    }
    if known.was_looked_up(field.value) {
        return Some(Origin::Lookup);
    }
    let origin = match field.value {
        Value::String(text) => texts::origin(known, field, text.trim()),
        Value::Number(number) => quantities::origin(known, field, number.as_str()),
        _ => Some(Origin::Chosen),
    };
    origin.or_else(|| known.was_given_before(field).then_some(Origin::Earlier))
}
