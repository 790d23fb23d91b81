//! Whole answers against whole results.

mod checking;
mod maps;
mod pages;
mod plain;
mod templates;

use forgium_core::capability::{Capability, Page, Reader};
use forgium_core::fixtures::capability;
use forgium_text::Locale;
use serde_json::{Value, json};

use crate::{Answer, Context, Flaw, Lookup, Material, screen};

/// One question with its result. Today is Monday 4 January 2027.
struct Asked {
    capability: Capability,
    message: &'static str,
    arguments: Value,
    result: Value,
    planted: Vec<String>,
    page: Option<Page>,
    unavailable: Vec<String>,
    locale: Locale,
    earlier_values: Vec<(&'static str, &'static str)>,
}

impl Asked {
    fn new(locale: &str, message: &'static str, result: Value) -> Self {
        Self::with_schema(locale, message, json!({}), result)
    }

    fn with_schema(locale: &str, message: &'static str, schema: Value, mut result: Value) -> Self {
        Self {
            planted: screen(&schema, &mut result),
            capability: capability(json!({"output_schema": schema})),
            arguments: json!({}),
            page: None,
            unavailable: Vec::new(),
            locale: Locale::parse(locale).unwrap(),
            earlier_values: Vec::new(),
            message,
            result,
        }
    }

    fn in_zone(mut self, zone: &str) -> Self {
        self.locale.zone = zone.parse().unwrap();
        self
    }

    fn material(&self) -> Material<'_> {
        let lookup = Lookup {
            planted: &self.planted,
            page: self.page.as_ref(),
            unavailable: &self.unavailable,
            ..Lookup::new(&self.capability, &self.arguments, &self.result)
        };
        let context = Context {
            message: self.message,
            earlier_values: self.earlier_values.clone(),
            ..Context::default()
        };
        let reader = Reader {
            locale: self.locale,
            now: "2027-01-04T15:00:00Z".parse().unwrap(),
        };
        Material::new(vec![lookup], context, reader)
    }

    fn flaw(&self, draft: &str) -> Option<Flaw> {
        self.material()
            .check(draft)
            .err()
            .map(|objection| objection.flaw)
    }

    #[track_caller]
    fn shown(&self, draft: &str) -> Answer {
        self.material()
            .check(draft)
            .unwrap_or_else(|it| panic!("{:?}: {}", it.flaw, it.words))
    }

    /// Fails with every true answer that is refused and every false one that is shown.
    #[track_caller]
    fn judges(&self, true_answers: &[&str], false_answers: &[&str]) {
        let refused: Vec<_> = true_answers
            .iter()
            .filter_map(|it| Some((*it, self.flaw(it)?)))
            .collect();
        let shown: Vec<_> = false_answers
            .iter()
            .copied()
            .filter(|it| self.flaw(it).is_none())
            .collect();
        assert_eq!((refused, shown), (vec![], vec![]));
    }
}

/// Each cited text with its pointer.
fn cited(answer: &Answer) -> Vec<String> {
    let text = |start, end| {
        answer
            .text
            .chars()
            .take(end)
            .skip(start)
            .collect::<String>()
    };
    answer
        .citations
        .iter()
        .map(|it| format!("{} {}", text(it.start, it.end), it.pointer))
        .collect()
}

fn charges() -> Value {
    json!({"currency": "USD", "charges": [
        {"merchant": "Netflix", "amount_cents": -1799, "posted_on": "2026-12-15", "status": "posted"},
        {"merchant": "Café Sol", "amount_cents": -450, "posted_on": "2027-01-02", "status": "pending"},
        {"merchant": "Delta", "amount_cents": -68420, "posted_on": "2026-12-11", "status": "posted"},
    ]})
}
