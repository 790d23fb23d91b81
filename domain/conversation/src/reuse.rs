//! Which turns of a conversation were built on a result that has turned out to be wrong.
//!
//! In doubt a turn counts: to warn one user too many is better than to miss one.

use forgium_core::document::{any_scalar, plain};
use forgium_text::tokens::tokens;
use forgium_text::{fold, has_digit, numbers, words};

use crate::Exchange;

/// For each exchange, the position of the suspect one whose value it reused. A call that took such a
/// value is suspect in turn, since its result follows from it.
pub fn reuses(exchanges: &[Exchange], is_suspect: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
    let mut suspect_values: Vec<(String, usize)> = Vec::new();
    let judge = |(position, exchange): (usize, &Exchange)| {
        let (passed, repeated) = (
            Said::in_arguments(exchange),
            Said::in_text(&exchange.memory.reply),
        );
        let fresh = Said::in_result(exchange);
        let latest = |test: &dyn Fn(&str) -> bool| {
            suspect_values
                .iter()
                .rfind(|(value, _)| test(value))
                .map(|(_, source)| *source)
        };
        let by_call = latest(&|value| passed.has(value));
        let by_reply = latest(&|value| repeated.has(value) && !fresh.has(value));
        if let Some(source) = is_suspect(position).then_some(position).or(by_call) {
            suspect_values.extend(told_values(exchange).into_iter().map(|it| (it, source)));
        }
        by_call.or(by_reply)
    };
    exchanges.iter().enumerate().map(judge).collect()
}

/// The values of an exchange's result and the figures of its reply, apart from what the user gave.
fn told_values(Exchange { message, memory }: &Exchange) -> Vec<String> {
    const SHORTEST: usize = 2;

    let figures = tokens(&memory.reply)
        .map(|it| it.text)
        .filter(|it| has_digit(it));
    let values = memory
        .references
        .iter()
        .map(|it| it.value.as_str())
        .chain(figures);
    let given = Said::in_text(message);
    let keys = values.flat_map(keys_of);
    keys.filter(|it| it.len() >= SHORTEST && !given.has(it))
        .collect()
}

/// A value as it is compared: a number by each amount that it may mean, and anything else by its words.
fn keys_of(value: &str) -> Vec<String> {
    match value.contains(char::is_alphabetic) {
        true => vec![spaced(value)],
        false => amounts_in(value).collect(),
    }
}

fn spaced(text: &str) -> String {
    Vec::from_iter(words(&fold(text))).join(" ")
}

fn amounts_in(text: &str) -> impl Iterator<Item = String> {
    let found = numbers::in_digits(text).into_iter();
    found.flat_map(|number| number.readings)
}

/// Some texts, ready to be searched for a key.
struct Said(String);

impl Said {
    fn in_text(text: &str) -> Self {
        let amounts = Vec::from_iter(amounts_in(text)).join(" ");
        Self(format!(" {} {amounts} ", spaced(text)))
    }

    fn in_arguments(Exchange { memory, .. }: &Exchange) -> Self {
        let mut text = String::new();
        for argument in memory.arguments.values() {
            any_scalar(argument, &mut |value| {
                text += &format!("{}\n", plain(value));
                false
            });
        }
        Self::in_text(&text)
    }

    fn in_result(Exchange { memory, .. }: &Exchange) -> Self {
        let values = memory.references.iter().map(|it| it.value.as_str());
        Self::in_text(&Vec::from_iter(values).join("\n"))
    }

    fn has(&self, key: &str) -> bool {
        self.0.contains(&format!(" {key} "))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn exchange(message: &str, reply: &str, arguments: Value, values: &[&str]) -> Exchange {
        let references = Value::from_iter(values.iter().map(|value| json!({"value": value})));
        let memory = json!({"reply": reply, "arguments": arguments, "references": references});
        Exchange {
            message: message.to_owned(),
            memory: serde_json::from_value(memory).unwrap(),
        }
    }

    #[test]
    fn a_value_is_followed_through_calls_and_replies() {
        let conversation = [
            exchange(
                "price of the lamp",
                "The lamp is $1,799.50.",
                json!({"q": "lamp"}),
                &["lamp", "179950"],
            ),
            exchange(
                "is the lamp in stock?",
                "Yes, 12 are.",
                json!({"q": "lamp"}),
                &["12"],
            ),
            exchange("how much was it?", "It was 1.799,50.", json!({}), &[]),
            exchange(
                "in euros",
                "That is €1,650.",
                json!({"amount": 1799.5}),
                &["1650"],
            ),
            exchange(
                "in 3 payments",
                "Each is €550.",
                json!({"total": 1650}),
                &["550"],
            ),
            exchange(
                "and the desk?",
                "It is $1,799.50.",
                json!({"q": "desk"}),
                &["1799.50"],
            ),
        ];
        let found = reuses(&conversation, |position| position == 0);
        assert_eq!(found, [None, None, Some(0), Some(0), Some(0), None]);
    }
}
