//! The texts that a capability's own template printed from the result.
//!
//! The checker cites only what it recognises as a value. A client needs the whole of each printed
//! text, so that it can keep a third party's words from being read as Markdown.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::caveats::Worded;
use crate::facts::{FactId, Facts, Typed};

impl Worded {
    /// Gives each printed text one citation, in place of those of its parts. `pieces` alternate
    /// between the template's own words and what a tag printed.
    pub fn cite_printed_texts(&mut self, pieces: &[String], facts: &Facts) {
        let mut printed = printed_texts(&self.text, pieces, facts);
        self.sources.retain(|(span, id)| {
            let Some((_, (around, source))) = printed.range_mut(..=span.start).next_back() else {
                return true;
            };
            // Of several rows that hold the same text, the checker knows which one is meant.
            if span == around {
                *source = *id;
            }
            span.end > around.end
        });
        self.sources.extend(printed.into_values());
    }
}

/// Each one's span and fact, by where it starts.
fn printed_texts(
    text: &str,
    pieces: &[String],
    facts: &Facts,
) -> BTreeMap<usize, (Range<usize>, FactId)> {
    let last_root = facts.roots().last().copied().unwrap_or_default();
    let mut known = HashMap::new();
    for (id, fact) in facts.all().skip(last_root) {
        if let Typed::Text(value) = fact.value {
            known.entry(value.trim()).or_insert(id);
        }
    }
    let leading_space = |it: &str| it.len() - it.trim_start().len();
    let trimmed = leading_space(&pieces.concat());

    let (mut printed, mut reached) = (BTreeMap::new(), 0);
    for (position, piece) in pieces.iter().enumerate() {
        let start = (reached + leading_space(piece)).saturating_sub(trimmed);
        reached += piece.len();
        let (value, is_printed) = (piece.trim(), position % 2 == 1);
        let span = start..start + value.len();
        // A block that captures output can make the pieces differ from the text.
        if is_printed
            && text.get(span.clone()) == Some(value)
            && let Some(&id) = known.get(value)
        {
            printed.insert(start, (span, id));
        }
    }
    printed
}
