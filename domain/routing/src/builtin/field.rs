//! One blank of the form: what it takes, and how the examples introduce its values.

use std::collections::HashSet;

use chrono::Datelike;
use forgium_core::capability::Reader;
use forgium_core::document::plain;
use forgium_core::schema;
use forgium_text::dates::WrittenDate;
use forgium_text::{FieldLabel, humanise};
use serde_json::{Map, Value};

use super::mention::{Mention, Shape};
use super::sentence::{Kind, Sentence, Token};
use super::small_words::{is_unnamed, yes_or_no};

/// The evidence that it takes to be sure that a mention is a field's value. One cue is worth 1.
pub const CONVINCING: i32 = 2;
const DECISIVE: i32 = 3;

#[derive(Debug, PartialEq)]
pub enum Takes {
    Text,
    Email,
    Url,
    Date,
    Integer,
    Number,
    Boolean,
    /// Each option, with the keys of its words.
    OneOf(Vec<(Vec<String>, Value)>),
}

#[derive(Debug)]
pub struct Field {
    /// The property names that lead to the field, outermost first.
    pub path: Vec<String>,
    pub takes: Takes,
    pub required: bool,
    is_list: bool,
    pub is_read_from_images: bool,
    /// The keys of its name and title.
    pub label: HashSet<String>,
    seen: Seen,
}

/// The field's values in the examples, and the words that stand around them.
#[derive(Debug, Default)]
struct Seen {
    values: HashSet<String>,
    shapes: HashSet<Shape>,
    previous: HashSet<String>,
    lead: HashSet<String>,
    next: HashSet<String>,
    /// The word that leads to a value, together with the token just before it.
    openings: HashSet<(Option<String>, Option<String>)>,
    /// Where the value stands in a path such as `acme/shop`: its place, and the number of segments.
    segment: Option<(usize, usize)>,
}

/// The scalar fields and lists of scalars in an object schema, at any depth.
pub fn fields(object: &Value) -> Vec<Field> {
    let mut all = Vec::new();
    for (name, property) in schema::properties(object) {
        let required = schema::is_required(object, name);
        if schema::type_of(property) == Some("object") {
            all.extend(fields(property).into_iter().map(|mut inner| {
                inner.path.insert(0, name.to_owned());
                inner.required &= required;
                inner
            }));
        } else {
            all.extend(Field::new(name, property, required));
        }
    }
    all
}

impl Field {
    fn new(name: &str, property: &Value, required: bool) -> Option<Self> {
        let items = property.get("items");
        let label = FieldLabel::of(name, property);
        let names: Vec<_> = label.names().collect();
        Some(Self {
            path: vec![name.to_owned()],
            takes: Takes::of(items.unwrap_or(property))?,
            required,
            is_list: items.is_some(),
            is_read_from_images: false,
            label: Sentence::new(&names.join(" ")).content_keys().collect(),
            seen: Seen::default(),
        })
    }

    pub fn get<'a>(&self, arguments: &'a Map<String, Value>) -> Option<&'a Value> {
        let (top, rest) = self.path.split_first()?;
        rest.iter()
            .try_fold(arguments.get(top)?, |value, name| value.get(name))
    }

    pub fn set(&self, arguments: &mut Map<String, Value>, value: Value) {
        let top = arguments.entry(&self.path[0]).or_insert(Value::Null);
        let place = self.path[1..].iter().fold(top, |parent, name| {
            if !parent.is_object() {
                *parent = Map::new().into();
            }
            &mut parent[name]
        });
        *place = if self.is_list { [value].into() } else { value };
    }

    pub fn learn(&mut self, mention: &Mention) {
        self.seen.values.insert(mention.folded());
        self.seen.shapes.insert(mention.shape());
        self.seen.previous.extend(mention.previous().cloned());
        self.seen.lead.extend(mention.lead().cloned());
        self.seen.next.extend(mention.next().cloned());
        self.seen.openings.insert(mention.opening());
    }

    /// Learns that `value` is written as a segment of the path `mention`, if it is one.
    pub fn learn_segment(&mut self, mention: &Mention, value: &str) -> bool {
        let segments: Vec<_> = mention.written().split('/').collect();
        let place = segments.iter().position(|it| *it == value);
        let place = place.filter(|_| mention.shape() == Shape::Path);
        if let Some(place) = place {
            self.seen.segment = Some((place, segments.len()));
            self.learn(mention);
        }
        place.is_some()
    }

    /// The field's own segment of a path, if the examples write it so.
    pub fn segment_of<'m>(&self, mention: &'m Mention) -> Option<&'m str> {
        let (place, count) = self.seen.segment?;
        let segments: Vec<_> = mention.written().split('/').collect();
        (segments.len() == count).then(|| segments[place])
    }

    /// A value of an earlier result, in the field's type.
    pub fn parse(&self, text: &str) -> Option<Value> {
        match self.is_numeric() {
            true => text.parse().ok().map(Value::Number),
            false => Some(text.into()),
        }
    }

    pub fn has_seen(&self, mention: &Mention) -> bool {
        self.seen.values.contains(&mention.folded())
    }

    /// Whether an example brings in its value with just the words that bring in `mention`.
    pub fn has_seen_opening(&self, mention: &Mention) -> bool {
        self.seen.openings.contains(&mention.opening())
    }

    /// Whether unknown words come before a known value, as in "called pizza". They are more likely
    /// to introduce the value than to belong to it.
    pub fn has_seen_end_of(&self, mention: &Mention) -> bool {
        let is_seen = |token: &Token| self.seen.values.contains(&token.folded);
        let first_seen = mention.tokens().iter().position(is_seen);
        mention.shape() == Shape::Phrase && !self.has_seen(mention) && first_seen > Some(0)
    }

    /// Whether its value may say who or what is meant, as an option or a date cannot.
    pub fn may_identify(&self) -> bool {
        matches!(
            self.takes,
            Takes::Text | Takes::Email | Takes::Url | Takes::Integer
        )
    }

    pub fn is_introduced_by(&self, key: &str) -> bool {
        self.seen.previous.contains(key)
    }

    /// Whether `key` is its unit, as "hours" is in "2 hours".
    pub fn is_counted_in(&self, key: &str) -> bool {
        self.is_numeric() && (self.seen.next.contains(key) || self.label.contains(key))
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.takes, Takes::Integer | Takes::Number)
    }

    /// Whether its value could hide in words that nothing marks as a value.
    pub fn takes_plain_words(&self) -> bool {
        match self.takes {
            Takes::Text => self.seen.shapes.is_empty() || self.seen.shapes.contains(&Shape::Phrase),
            Takes::Email | Takes::Url => false,
            _ => true,
        }
    }

    /// What `mention` would mean here, and whether it can only mean that.
    pub fn value(&self, mention: &Mention, reader: Reader) -> Option<(Value, bool)> {
        let text = mention.written();
        let exactly = |value: Value| Some((value, true));
        match (&self.takes, mention.only_kind()) {
            (Takes::OneOf(options), _) => mention.option(options),
            (Takes::Integer | Takes::Number, Some(Kind::Number(readings))) => {
                let fits = |it: &&String| self.takes == Takes::Number || !it.contains('.');
                let value = readings.iter().find(fits)?.parse().ok()?;
                Some((Value::Number(value), readings.len() == 1))
            }
            (Takes::Date, Some(Kind::Date(date))) => iso_date(date, reader),
            // What the user types must have the form that the image would have given.
            (Takes::Text, Some(Kind::Date(date))) if self.is_read_from_images => {
                iso_date(date, reader)
            }

            (Takes::Boolean, _) => exactly(yes_or_no(&mention.folded())?.into()),
            (Takes::Email, _) if mention.shape() == Shape::Email => exactly(text.into()),
            (Takes::Url, _) if mention.shape() == Shape::Url => exactly(text.into()),
            (Takes::Text, _) if is_unnamed(&mention.folded()) => None,
            (Takes::Text, _) => exactly(self.segment_of(mention).unwrap_or(text).into()),
            _ => None,
        }
    }

    /// How much the examples and the schema say that `mention` belongs here.
    pub fn evidence(&self, mention: &Mention) -> i32 {
        let among = |keys: &HashSet<String>, key: Option<&String>| {
            i32::from(key.is_some_and(|key| keys.contains(key)))
        };
        let labelled = among(&self.label, mention.previous()) | among(&self.label, mention.next());
        labelled
            + among(&self.seen.previous, mention.previous())
            + among(&self.seen.lead, mention.lead())
            + among(&self.seen.next, mention.next())
            + self.likeness(mention)
    }

    /// The part of the evidence that lies in the value itself.
    fn likeness(&self, mention: &Mention) -> i32 {
        let shape = mention.shape();
        let shapes = &self.seen.shapes;
        match self.takes {
            Takes::Integer | Takes::Number => 1,
            Takes::OneOf(_) if shape == Shape::Digits => 1,
            Takes::Text if self.has_seen(mention) => DECISIVE,
            Takes::Text if shape == Shape::Path && shapes.contains(&shape) => DECISIVE,
            // Any words at all have this shape, and many people write names in lower case.
            Takes::Text if shape == Shape::Phrase => {
                -i32::from(!shapes.contains(&Shape::Phrase) && !shapes.contains(&Shape::Name))
            }
            Takes::Text if shape == Shape::Quoted || shapes.contains(&shape) => 1,
            Takes::Text if shapes.is_empty() => i32::from(self.required),
            Takes::Text if shape == Shape::Name && shapes.contains(&Shape::Phrase) => 0,
            Takes::Text => -CONVINCING,
            _ => DECISIVE,
        }
    }
}

/// The date in the user's order, and whether that left nothing to guess.
fn iso_date(written: &WrittenDate, reader: Reader) -> Option<(Value, bool)> {
    let order = reader.locale.date_order();
    let date = order.map_or_else(|| written.clone(), |order| written.in_order(order));
    let day = date.or_in_year(reader.locale.today(reader.now.utc()).year())?;
    let is_exact = date.year.is_some() && (order.is_some() || !date.is_ambiguous());
    Some((day.to_string().into(), is_exact))
}

impl Takes {
    fn of(scalar: &Value) -> Option<Self> {
        let constant = scalar.get("const").map(std::slice::from_ref);
        if let Some(options) = scalar["enum"].as_array().map(Vec::as_slice).or(constant) {
            let options = options.iter().filter(|option| !option.is_null());
            let keyed = |it: &Value| (Sentence::new(&humanise(&plain(it))).keys(), it.clone());
            return Some(Self::OneOf(options.map(keyed).collect()));
        }
        Some(match (schema::type_of(scalar), scalar["format"].as_str()) {
            (Some("object" | "array"), _) => return None,
            (Some("integer"), _) => Self::Integer,
            (Some("number"), _) => Self::Number,
            (Some("boolean"), _) => Self::Boolean,
            (_, Some("email")) => Self::Email,
            (_, Some("uri")) => Self::Url,
            (_, Some("date")) => Self::Date,
            _ => Self::Text,
        })
    }
}
