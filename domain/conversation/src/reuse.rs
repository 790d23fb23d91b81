//! Which turns of a conversation were built on a result that has turned out to be wrong.
//!
//! In doubt a turn counts: to warn one user too many is better than to miss one.

use forgium_core::document::{any_scalar, plain};
use forgium_text::tokens::tokens;
use forgium_text::{fold, has_digit, numbers, words};
use serde_json::{Map, Value};

use crate::Exchange;

/// For each exchange, the position of the suspect one whose value it reused. A call that took such a
/// value is suspect in turn, since its result follows from it.
pub fn reuses(exchanges: &[Exchange], is_suspect: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
    let mut suspects: Vec<(Told, usize)> = Vec::new();
    let judge = |(position, exchange): (usize, &Exchange)| {
        let latest = |test: fn(&Told, &Exchange) -> bool| {
            let found = suspects.iter().rfind(|(told, _)| test(told, exchange));
            found.map(|(_, source)| *source)
        };
        let by_call = latest(Told::is_passed_in);
        let by_reply = latest(Told::is_repeated_in);
        if let Some(source) = is_suspect(position).then_some(position).or(by_call) {
            suspects.push((Told::in_exchange(exchange), source));
        }
        by_call.or(by_reply)
    };
    exchanges.iter().enumerate().map(judge).collect()
}

/// What an exchange told its user, apart from what the user gave.
struct Told {
    /// The values that were kept of its result, and the figures of its reply.
    values: Vec<String>,
    /// It has the values of a long result that were not kept.
    reply: Said,
    given: Said,
}

impl Told {
    fn in_exchange(Exchange { message, memory }: &Exchange) -> Self {
        let figures = tokens(&memory.reply)
            .map(|it| it.text)
            .filter(|it| has_digit(it));
        let kept = memory.references.iter().map(|it| it.value.as_str());
        let given = Said::in_text(message);
        let keys = kept.chain(figures).flat_map(keys_of);
        Self {
            values: keys.filter(|it| !given.has(it)).collect(),
            reply: Said::in_text(&memory.reply),
            given,
        }
    }

    /// Only a turn's last call keeps its arguments, so its message stands for those of the others.
    fn is_passed_in(&self, Exchange { message, memory }: &Exchange) -> bool {
        if memory.capability.is_none() {
            return false;
        }
        let arguments = scalars_of(&memory.arguments);
        let passed = Said::in_text(&format!("{}\n{message}", arguments.join("\n")));
        let was_told = |key: String| self.reply.has(&key) && !self.given.has(&key);
        self.values.iter().any(|value| passed.has(value))
            || arguments.iter().flat_map(|it| keys_of(it)).any(was_told)
    }

    /// Any reply may hold a lone digit or letter.
    fn is_repeated_in(&self, exchange: &Exchange) -> bool {
        let repeated = Said::in_text(&exchange.memory.reply);
        let fresh = Said::in_result(exchange);
        let mut telling = self.values.iter().filter(|it| it.len() > 1);
        telling.any(|value| repeated.has(value) && !fresh.has(value))
    }
}

fn scalars_of(arguments: &Map<String, Value>) -> Vec<String> {
    let mut scalars = Vec::new();
    for argument in arguments.values() {
        any_scalar(argument, &mut |value| {
            scalars.push(plain(value).to_string());
            false
        });
    }
    scalars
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
    use serde_json::json;

    use super::*;

    fn exchange(message: &str, reply: &str, arguments: Value, values: &[&str]) -> Exchange {
        let references = Value::from_iter(values.iter().map(|value| json!({"value": value})));
        let capability = (arguments != json!({})).then_some("any");
        let memory = json!({
            "reply": reply, "capability": capability, "arguments": arguments, "references": references,
        });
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

    #[test]
    fn a_lone_digit_a_value_that_was_not_kept_and_an_earlier_calls_argument_count() {
        let told = "It costs 7 at Casa Norte, with the code ZX9.";
        for (message, arguments, source) in [
            ("finance it", json!({"amount": 7}), Some(0)),
            ("that shop's hours", json!({"shop": "Casa Norte"}), Some(0)),
            ("who issued ZX9?", json!({"issuer_id": 31}), Some(0)),
            ("a lamp in Lima", json!({"q": "lamp", "city": "Lima"}), None),
        ] {
            let conversation = [
                exchange("price of the lamp", told, json!({"q": "lamp"}), &["7"]),
                exchange(message, "Done.", arguments, &[]),
            ];
            let found = reuses(&conversation, |position| position == 0);
            assert_eq!(found[1], source, "{message}");
        }
    }
}
