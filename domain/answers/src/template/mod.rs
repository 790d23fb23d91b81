//! A model's answer as a template: code computes and formats what its tags ask for.
//!
//! The rendered text is then checked like prose. A tag adds one thing to that check: a number that
//! it computed from the result alone is known to be right, even where prose could not be followed.

mod computation;
mod printed;

use std::ops::Range;

use forgium_core::capability::{Reader, Template};
use minijinja::machinery::{Token, parse, tokenize};
use serde_json::Value;

pub(crate) use computation::Computation;

use crate::objection::{Flaw, Objection};

/// A model's words, with any tags filled in.
pub(crate) struct Rendered {
    pub text: String,
    /// Where a tag's value stands, if the tag only computes.
    pub computed: Vec<(Range<usize>, Computation)>,
}

pub(crate) fn has_tags(text: &str) -> bool {
    ["{{", "{%", "{#"]
        .iter()
        .any(|opening| text.contains(opening))
}

/// `result` gives the variables. It is data, and nothing in it is ever evaluated.
pub(crate) fn render(source: &str, result: &Value, reader: Reader) -> Result<Rendered, Objection> {
    let broken = |detail: &str| Objection::new(Flaw::BrokenTemplate, detail);
    // Compiling comes first, because it refuses what would overflow the parser's stack.
    let template = Template::compile(&numbered(source)).map_err(|error| broken(&error))?;
    let tree =
        parse(source, "answer", Default::default()).map_err(|error| broken(&error.to_string()))?;
    let tags = computation::of_tags(&tree).ok_or_else(|| broken("set and filter blocks"))?;
    let pieces = template
        .render_pieces(result, reader)
        .ok_or_else(|| broken(""))?;

    let mut rendered = Rendered {
        text: String::new(),
        computed: Vec::new(),
    };
    for group in pieces.chunks(4) {
        rendered.push(&group[0]);
        let [_, number, _, value] = group else { break };
        let computation = number
            .parse()
            .ok()
            .and_then(|at: usize| tags.get(at))
            .ok_or_else(|| broken(""))?;
        let span = rendered.push(value);
        match computation {
            // "Your balance is ." would be no answer.
            Some(computation) if value.is_empty() && !computation.may_be_empty => {
                return Err(Objection::new(
                    Flaw::EmptyValue,
                    computation.fields.last().map_or("", String::as_str),
                ));
            }
            Some(computation) => rendered.computed.push((span, computation.clone())),
            None => {}
        }
    }
    rendered.text.truncate(rendered.text.trim_end().len());
    Ok(rendered)
}

impl Rendered {
    fn push(&mut self, piece: &str) -> Range<usize> {
        let start = self.text.len();
        self.text.push_str(if start == 0 {
            piece.trim_start()
        } else {
            piece
        });
        start..self.text.len()
    }
}

/// The source with each `{{ … }}` preceded by one that prints its number, so that the output tells
/// which tag gave which value.
fn numbered(source: &str) -> String {
    let tokens = tokenize(source, false, Default::default()).map_while(Result::ok);
    let openings = tokens.filter(|(token, _)| matches!(token, Token::VariableStart));
    let (mut numbered, mut copied) = (String::new(), 0);
    for (number, (_, span)) in openings.enumerate() {
        let after_opening = span.end_offset as usize;
        numbered += &format!("{} {number} }}}}{{{{ ", &source[copied..after_opening]);
        copied = after_opening;
    }
    numbered + &source[copied..]
}
