//! What users and models write.

use std::ops::Range;

use forgium_answers::{Context, Lookup, Material, SentenceGate};
use forgium_conversation::fixtures::finish;
use forgium_conversation::{Choice, Conversation, Exchange, Plan, plan};
use forgium_core::redaction::{Excerpt, redact};
use forgium_routing::builtin;
use forgium_text::dates::find_dates;
use forgium_text::numbers;
use serde_json::{Map, json};

use crate::fixtures::{CATALOG, INDEX, turn};

/// A value that no input is likely to hit upon.
const INVENTED: &str = "ZQ-73914682";

/// Numbers and dates lie in order within the text, and each has a canonical form.
pub fn figures(text: &str) {
    let (numbers, dates) = (numbers::find(text), find_dates(text));
    assert_in_order(text, numbers.iter().map(|number| &number.span));
    assert_in_order(text, dates.iter().map(|date| &date.span));
    for reading in numbers.iter().flat_map(|number| &number.readings) {
        reading.parse::<serde_json::Number>().unwrap();
        assert_eq!(&numbers::canonical(reading), reading);
    }
    assert!(dates.iter().all(|date| date.or_in_year(2000).is_some()));
}

fn assert_in_order<'a>(text: &str, spans: impl Iterator<Item = &'a Range<usize>>) {
    let mut passed = 0;
    for span in spans {
        assert!(passed <= span.start && !text[span.clone()].is_empty());
        passed = span.end;
    }
}

/// A key is hidden whatever stands around it.
pub fn redaction(text: &str) {
    let (before, after) = text.split_once('\n').unwrap_or((text, ""));
    let redacted = redact(&format!("{before} fgk_7391468273914682 {after}"));
    assert!(!redacted.contains("73914682"));
    assert!(Excerpt::of(text).message.chars().count() <= 1_000);
}

/// A message, then a line for a model's value: it may be let through, but never an invented one.
pub fn provenance(text: &str) {
    let (message, value) = text.split_once('\n').unwrap_or((text, text));
    let conversation = Conversation::default();
    let is_called = |field: &str, value: &str| {
        let choice = Choice::Call {
            name: "search_products".into(),
            arguments: Map::from_iter([(field.into(), value.into())]),
        };
        let plan = plan(&turn(&conversation, message), CATALOG.eligible(), choice);
        matches!(plan, Plan::Call(selection, _) if selection.arguments.get(field).is_some())
    };
    for field in ["query", "seller_name", "category", "city", "period"] {
        is_called(field, value);
        assert!(!is_called(field, &format!("{value} {INVENTED}")));
    }
}

/// A result's text, then a model's answer. The gate releases only what the whole answer keeps.
pub fn grounding(text: &str) {
    let (known, answer) = text.split_once('\n').unwrap_or((text, text));
    let result = json!({"status": known, "total": 45000.5, "items": ["Mesa", "Silla"]});
    let arguments = json!({});
    let lookup = Lookup::new(&CATALOG.eligible()[0], &arguments, &result);
    let conversation = Conversation::default();
    let reader = turn(&conversation, "").reader();
    let material = Material::new(vec![lookup], Context::default(), reader);
    let kept = |answer: String| material.check(&answer).ok().map(|it| it.text);
    let released = |fragments: Vec<&str>| -> String {
        let mut gate = SentenceGate::new(&material);
        fragments
            .into_iter()
            .filter_map(|it| gate.push(it))
            .collect()
    };

    let at_once = released(vec![answer]);
    assert_eq!(
        released(answer.split_inclusive(|_| true).collect()),
        at_once
    );
    assert!(kept(answer.into()).is_none_or(|reply| reply.starts_with(&at_once)));
    assert_eq!(kept(format!("{answer} {INVENTED}")), None);
}

/// A model's template. Whatever it computes, an invented value beside it is refused.
pub fn draft(template: &str) {
    let result = json!({"status": "paid", "currency": "ARS", "due": "2026-09-15", "items": [
        {"name": "Mesa", "price": 45000.5, "amount_cents": 1250, "sent_at": "2026-08-30T14:30:00Z"},
        {"name": "Silla {{ 7 }}", "price": 0, "amount_cents": -3, "sent_at": null},
    ]});
    let arguments = json!({});
    let lookup = Lookup::new(&CATALOG.eligible()[0], &arguments, &result);
    let conversation = Conversation::default();
    let reader = turn(&conversation, "").reader();
    let material = Material::new(vec![lookup], Context::default(), reader);
    if let Ok(answer) = material.check(template) {
        assert!(!answer.text.is_empty() && !answer.text.contains('\0'));
    }
    let with_an_invention = material.check(&format!("{template} {INVENTED}"));
    assert!(!with_an_invention.is_ok_and(|it| it.text.contains(INVENTED)));
}

/// One message to a line. Each gets a reply, and the engine names only what is on offer.
pub fn builtin(text: &str) {
    let mut conversation = Conversation::default();
    for message in text.lines().take(4) {
        let turn = turn(&conversation, message);
        let choice = builtin::choose(&turn, &INDEX, None, Default::default());
        match &choice {
            Choice::Form { name, .. } => assert!(CATALOG.find(name).is_some()),
            Choice::Suggest(suggestions) => assert!((1..=3).contains(&suggestions.len())),
            _ => {}
        }
        let result = json!({"seller_name": "Ana Paz", "order_id": "PED-17"});
        let (_, conclusion) = finish(&turn, plan(&turn, CATALOG.eligible(), choice), Some(result));
        assert!(!conclusion.memory.reply.is_empty());
        conversation.0.push(Exchange {
            message: message.into(),
            memory: conclusion.memory,
        });
    }
}
