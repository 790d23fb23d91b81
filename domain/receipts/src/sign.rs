//! Whether a figure is negative, as the total of a refund is.
//!
//! OCR loses minus signs and makes them out of specks, so the readings must agree on one.

use super::currency;
use super::finding::Finding;

const DASHES: [char; 4] = ['-', '−', '–', '—'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Positive,
    Negative,
    /// The mark may be a sign or only punctuation, as in `Total - 86.20` and `(86.20)`.
    Unclear,
}

impl Sign {
    /// The sign of the figure that stands between these two parts of a line.
    pub fn between(before: &str, after: &str) -> Self {
        let before_currency = currency::strip_from_end(before).unwrap_or(before);
        let leading = [before, before_currency].map(Self::ending);
        let marks = [leading[0], leading[1], Self::opening(after)];
        let is_bracketed = before_currency.trim_end().ends_with('(') && after.contains(')');
        if marks.contains(&Self::Negative) {
            Self::Negative
        } else if marks.contains(&Self::Unclear) || is_bracketed {
            Self::Unclear
        } else {
            Self::Positive
        }
    }

    /// The sign at the end of the text before a figure.
    fn ending(before: &str) -> Self {
        let Some(rest) = before.trim_end().strip_suffix(DASHES) else {
            return Self::Positive;
        };
        let touches_figure = before.ends_with(DASHES);
        let touches_label = rest.ends_with(|it: char| it.is_alphanumeric() || DASHES.contains(&it))
            && currency::strip_from_end(rest).is_none();
        match touches_figure && !touches_label {
            true => Self::Negative,
            false => Self::Unclear,
        }
    }

    /// The sign at the start of the text after a figure: `86.20-`, or `86.20 CR` for a credit.
    fn opening(after: &str) -> Self {
        if after.starts_with(DASHES) || after.split_whitespace().next() == Some("CR") {
            // Some tills mean a minus by this dash, and others only close the amount with it.
            Self::Unclear
        } else {
            Self::Positive
        }
    }

    /// The factor, 1 or -1, that all these readings of one figure agree on.
    pub fn agreed(signs: impl IntoIterator<Item = Self>) -> Finding<i64> {
        let signs = Vec::from_iter(signs);
        let all_are = |sign| signs.iter().all(|it| *it == sign);
        if all_are(Self::Positive) {
            Finding::Found(1)
        } else if all_are(Self::Negative) && signs.len() > 1 {
            Finding::Found(-1)
        } else {
            Finding::Ambiguous
        }
    }
}
