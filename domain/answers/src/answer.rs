//! What a user is told, and where each value in it came from.

use std::ops::Range;

use serde::Serialize;
use utoipa::ToSchema;

use crate::facts::{FactId, Facts};

/// It holds the user's data, so it has no `Debug`.
#[derive(Default)]
pub struct Answer {
    pub text: String,
    pub citations: Vec<Citation>,
}

/// Where one value in a reply's text came from. A computed value has one for each of its sources.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Citation {
    /// Where the value begins in the text, in Unicode code points.
    pub start: usize,
    /// Where it ends, exclusive.
    pub end: usize,
    /// The call that returned it, from 0.
    pub call: usize,
    /// A JSON pointer into that call's result.
    pub pointer: String,
}

impl Answer {
    /// `sources` has spans of bytes.
    pub(crate) fn new(
        text: String,
        mut sources: Vec<(Range<usize>, FactId)>,
        facts: &Facts,
    ) -> Self {
        sources.sort_by_key(|(span, id)| (span.start, *id));
        sources.dedup();
        let (mut byte, mut code_point) = (0, 0);
        let citations = sources.into_iter().map(|(span, id)| {
            code_point += text[byte..span.start].chars().count();
            byte = span.start;
            Citation {
                start: code_point,
                end: code_point + text[span].chars().count(),
                call: facts[id].call,
                pointer: facts.pointer(id),
            }
        });
        let citations = citations.collect();
        Self { text, citations }
    }
}
