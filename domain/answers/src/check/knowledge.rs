//! Everything that an answer may draw on, by where it comes from.
//!
//! Only the result is fact. The arguments say what was looked up, and the other sources may be
//! repeated within limits that each check sets for itself.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use forgium_core::capability::Capability;
use forgium_core::document::{any_scalar, plain};
use forgium_core::schema;
use forgium_text::{Locale, fold, humanise, words};
use serde_json::Value;

use super::aggregates::Aggregate;
use super::figure::{DOLLAR_SIGN, Mark};
use super::index::Index;
use super::states::Vocabulary;
use crate::facts::{FactId, Facts, Lookup};
use crate::focus::Focus;

/// The currency of each region whose users write Spanish or English.
const REGIONAL_CURRENCIES: &str = "AR:ARS BO:BOB CL:CLP CO:COP CR:CRC DO:DOP EC:USD ES:EUR GT:GTQ MX:MXN PA:USD \
    PE:PEN PR:USD PY:PYG SV:USD UY:UYU VE:VES US:USD GB:GBP IE:EUR CA:CAD AU:AUD NZ:NZD IN:INR SG:SGD ZA:ZAR";

/// What surrounds a turn's results.
#[derive(Default)]
pub struct Context<'a> {
    pub message: &'a str,
    pub earlier_messages: Vec<&'a str>,
    /// The earlier replies that were checked against a result.
    pub earlier_answers: Vec<&'a str>,
    /// The fields and values that earlier results left as references.
    pub earlier_values: Vec<(&'a str, &'a str)>,
    /// The capabilities whose descriptions the model has been shown.
    pub offered: &'a [Arc<Capability>],
}

pub(super) struct Knowledge<'a> {
    pub facts: &'a Facts<'a>,
    pub lookups: &'a [Lookup<'a>],
    pub context: &'a Context<'a>,
    pub result: Index<'a>,
    arguments: OnceLock<Index<'a>>,
    user: OnceLock<Index<'a>>,
    earlier: OnceLock<Index<'a>>,
    manifest: OnceLock<Index<'a>>,
    pub aggregates: OnceLock<Vec<Aggregate>>,
    pub vocabulary: OnceLock<Vocabulary>,
    named_rows: OnceLock<Vec<FactId>>,
}

impl<'a> Knowledge<'a> {
    pub fn new(facts: &'a Facts<'a>, lookups: &'a [Lookup<'a>], context: &'a Context<'a>) -> Self {
        Self {
            facts,
            lookups,
            context,
            result: Index::of_facts(facts),
            arguments: OnceLock::new(),
            user: OnceLock::new(),
            earlier: OnceLock::new(),
            manifest: OnceLock::new(),
            aggregates: OnceLock::new(),
            vocabulary: OnceLock::new(),
            named_rows: OnceLock::new(),
        }
    }

    pub fn locale(&self) -> Locale {
        self.facts.reader.locale
    }

    pub fn has_result(&self) -> bool {
        !self.lookups.is_empty()
    }

    pub fn arguments(&self) -> &Index<'a> {
        self.arguments
            .get_or_init(|| Index::of_facts(&Facts::of_arguments(self.lookups, self.facts.reader)))
    }

    /// The user's messages. This turn's is source 0.
    pub fn user(&self) -> &Index<'a> {
        let messages = [&self.context.message]
            .into_iter()
            .chain(&self.context.earlier_messages);
        self.user
            .get_or_init(|| Index::of_texts(self.locale(), messages.map(|it| Cow::from(*it))))
    }

    /// The earlier values, each at its position, and then the earlier answers.
    pub fn earlier(&self) -> &Index<'a> {
        let values = self.context.earlier_values.iter().map(|(_, value)| value);
        let texts = values
            .chain(&self.context.earlier_answers)
            .map(|it| Cow::from(*it));
        self.earlier
            .get_or_init(|| Index::of_texts(self.locale(), texts))
    }

    /// What the integrator wrote. An input schema's examples count only when nothing was looked up,
    /// since beside a result they would vouch for an invented identifier.
    pub fn manifest(&self) -> &Index<'a> {
        self.manifest.get_or_init(|| {
            let mut texts = Vec::new();
            let called = self.lookups.iter().map(|it| it.capability);
            for capability in called.chain(self.context.offered.iter().map(Arc::as_ref)) {
                let definition = &capability.definition;
                texts.extend([
                    humanise(&definition.name).into(),
                    Cow::from(&capability.domain),
                ]);
                let described = [&definition.description, &definition.when_to_use].into_iter();
                texts.extend(described.chain(&definition.business_rules).map(Cow::from));
                add_schema(&definition.input_schema, !self.has_result(), &mut texts);
                if !self.has_result() {
                    add_schema(&definition.output_schema, false, &mut texts);
                }
            }
            for lookup in self.lookups {
                add_schema(
                    &lookup.capability.definition.output_schema,
                    true,
                    &mut texts,
                );
            }
            // The names inside a free-form value are in no schema.
            let fields = self.facts.fields().map(|(_, field)| field);
            let undeclared = fields.filter(|field| schema::is_free_form(field.schema));
            texts.extend(undeclared.map(|field| Cow::from(field.name)));
            Index::of_texts(self.locale(), texts)
        })
    }

    /// Whether this turn's message or its arguments have a folded word. Every answer asks this, so
    /// it reads them as they are, and builds no index.
    pub fn is_in_request(&self, word: &str) -> bool {
        let has_it = |text: &str| words(&fold(text)).any(|it| it == word);
        let is_passed =
            |lookup: &Lookup| any_scalar(lookup.arguments, &mut |it| has_it(&plain(it)));
        has_it(self.context.message) || self.lookups.iter().any(is_passed)
    }

    /// Whether the question or the manifest has it, so that an answer may repeat it.
    pub fn is_given(&self, has: impl Fn(&Index) -> bool) -> bool {
        has(self.arguments()) || has(self.user()) || has(self.manifest())
    }

    /// The fields of this result that an earlier value would be mistaken for, such as the last
    /// order's `carrier`. `None` if `sources` has no value of an earlier result.
    pub fn superseding_fields(&self, sources: &[usize]) -> Option<Vec<&'a str>> {
        let values = &self.context.earlier_values;
        let names = sources
            .iter()
            .filter_map(|&at| values.get(at))
            .map(|(field, _)| *field);
        let superseded = |name: &&str| self.facts.fields().any(|(_, field)| field.name == *name);
        let all: Vec<_> = names.collect();
        (!all.is_empty()).then(|| {
            if all.iter().all(superseded) {
                all
            } else {
                Vec::new()
            }
        })
    }

    /// Whether money whose currency the result does not give may be shown with this mark.
    pub fn is_usual_currency(&self, mark: &Mark) -> bool {
        if !self.facts.currencies().is_empty() {
            return self.facts.currencies().iter().any(|&it| mark.allows(it));
        }
        let locale = self.locale();
        let regional = REGIONAL_CURRENCIES
            .split(' ')
            .find_map(|it| it.strip_prefix(locale.region()?)?.strip_prefix(':'));
        let is_bare_sign = regional.is_none() && mark.codes() == DOLLAR_SIGN;
        let is_mentioned = |index: &Index| {
            index
                .texts()
                .flat_map(Mark::all_in)
                .any(|it| it.overlaps(mark.codes()))
        };
        is_bare_sign
            || regional.is_some_and(|code| mark.overlaps(code))
            || [
                &self.result,
                self.arguments(),
                self.manifest(),
                self.earlier(),
            ]
            .into_iter()
            .any(is_mentioned)
            || (regional.is_none() && is_mentioned(self.user()))
    }

    /// In each list, the one row that the message names, if there is one.
    pub fn named_rows(&self) -> &[FactId] {
        self.named_rows.get_or_init(|| {
            let focus = Focus::new(self.facts, self.lookups, self.context.message);
            let lists = self
                .facts
                .all()
                .filter(|(_, it)| it.value == crate::facts::Typed::List && it.row.is_none());
            lists
                .map(|(list, _)| focus.named_rows(list))
                .filter(|rows| rows.len() == 1)
                .flatten()
                .collect()
        })
    }
}

fn add_schema<'a>(described: &'a Value, with_values: bool, texts: &mut Vec<Cow<'a, str>>) {
    let labels = described["x-labels"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.values());
    let options = described["enum"].as_array().into_iter().flatten();
    let by_language = described["x-enum-labels"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.values());
    let option_labels = by_language
        .filter_map(Value::as_object)
        .flat_map(|it| it.values());
    let description = with_values.then_some(&described["description"]);
    let all = labels
        .chain(options)
        .chain(option_labels)
        .chain([&described["title"]])
        .chain(description);
    texts.extend(all.filter_map(Value::as_str).map(Cow::from));
    for (name, property) in schema::properties(described) {
        texts.push(
            humanise(name)
                .replace(|it: char| it.is_ascii_digit(), "")
                .into(),
        );
        add_schema(property, with_values, texts);
    }
    if let Some(items) = described.get("items").or(schema::map_values(described)) {
        add_schema(items, with_values, texts);
    }
}
