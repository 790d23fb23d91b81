//! Addresses, identifiers and phone numbers, which must be a fact's to the letter.

use std::ops::Range;
use std::sync::LazyLock;

use forgium_text::moment::Moment;
use forgium_text::tokens::{Token, is_group_gap, tokens};
use forgium_text::{has_digit, numbers, pattern, starts_with_digit};
use regex::Regex;

use super::figure::Mark;
use super::index::{Index, PHONE_DIGITS, Source};
use super::knowledge::Knowledge;
use super::sentence::{Basis, Sentence};
use super::{Flaw, MAX_CANDIDATES, Verdict};

/// The `Nº` of `Nº5`, or what may be the currency of `ARS45.000`.
static LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:(?i:n\.?[º°]|nro\.?|n[úu]m\.?|no\.|x)|(?<code>[A-Z]{3}))[0-9]"));
static SPACED_THOUSANDS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[1-9][0-9]{0,2}( [0-9]{3})+([.,][0-9]{1,2})?$"));

/// Settles every address, and each code that something accounts for.
pub(super) fn settle_known(knowledge: &Knowledge, sentence: &mut Sentence) -> Verdict {
    for token in tokens(sentence.text) {
        if token.is_address {
            if !settle(knowledge, sentence, token.span(), |index| {
                index.with_address(token.text)
            }) {
                return Err(sentence.object(Flaw::UnknownAddress, token.span()));
            }
        } else if is_code(token.text) && Moment::parse(token.text).is_none() {
            settle_code(knowledge, sentence, token);
        }
    }
    Ok(())
}

fn settle_code(knowledge: &Knowledge, sentence: &mut Sentence, token: Token) {
    let code = token.text.trim_end_matches("'s").trim_end_matches("’s");
    let span = token.start..token.start + code.len();
    // "10km" and "03/12" are read better as a measure and a date, so only the result may claim them.
    if is_measure(code)
        && (knowledge.result.with_code(code).is_empty() || !code.contains(char::is_alphabetic))
    {
        return;
    }
    if settle(knowledge, sentence, span.clone(), |index| {
        index.with_code(code)
    }) {
        return;
    }
    let label = LABEL.captures(code).filter(|it| {
        it.name("code")
            .is_none_or(|it| Mark::of_word(it.as_str()).is_some())
    });
    let Some(start) = label.map(|it| token.start + it[0].len() - 1) else {
        return;
    };
    sentence.settle(token.start..start);
    let rest = &sentence.text[start..span.end];
    if is_code(rest) {
        settle(knowledge, sentence, start..span.end, |index| {
            index.with_code(rest)
        });
    }
}

/// Settles a known number that was written in groups, and joins the groups of 45 000.
pub(super) fn settle_digit_groups(knowledge: &Knowledge, sentence: &mut Sentence) {
    let unsettled = &sentence.unsettled;
    let groups: Vec<_> = tokens(unsettled)
        .filter(|it| !it.text.contains(char::is_alphabetic))
        .map(|it| it.span())
        .collect();
    let runs = groups.chunk_by(|left, right| is_group_gap(&unsettled[left.end..right.start]));
    let runs: Vec<_> = runs
        .map(|run| run[0].start..run[run.len() - 1].end)
        .collect();
    for run in runs {
        let written = &sentence.text[run.clone()];
        let digits: String = written.chars().filter(char::is_ascii_digit).collect();
        let is_grouped = !is_plain_number(written) || sentence.text[..run.start].ends_with('+');
        if is_grouped && digits.len() >= PHONE_DIGITS {
            let facts = knowledge.result.with_digits(&digits);
            if !facts.is_empty()
                || knowledge.is_given(|index| !index.with_digits(&digits).is_empty())
            {
                let start = sentence.text[..run.start]
                    .trim_end_matches(['+', '('])
                    .len();
                sentence.cite(start..run.end, facts, Basis::Value);
                sentence.settle(run);
                continue;
            }
        }
        if SPACED_THOUSANDS.is_match(written) {
            sentence
                .unsettled
                .replace_range(run, &written.replace(' ', "'"));
        }
    }
}

/// What is still unsettled must be a number or a measure, or it is an identifier that nothing has.
pub(super) fn refuse_unknown(sentence: &Sentence) -> Verdict {
    let is_unknown = |token: &Token| {
        let has_foreign_digit = token.text.contains(|it: char| {
            it.is_numeric() && it > '\u{27ff}'
                || ('\u{600}'..'\u{2000}').contains(&it) && it.is_numeric()
        });
        has_foreign_digit || (is_code(token.text) && !is_measure(token.text))
    };
    match tokens(&sentence.unsettled).find(is_unknown) {
        Some(token) if has_digit(token.text) || !token.text.contains('_') => {
            Err(sentence.object(Flaw::UnknownName, token.span()))
        }
        Some(token) => Err(sentence.object(Flaw::RawData, token.span())),
        None => Ok(()),
    }
}

/// Cites the result if it has the value. Otherwise the value must have been given, or be an
/// earlier result's and not one that this result has replaced.
fn settle(
    knowledge: &Knowledge,
    sentence: &mut Sentence,
    span: Range<usize>,
    find: impl for<'i> Fn(&'i Index) -> &'i [Source],
) -> bool {
    let facts = find(&knowledge.result);
    let is_earlier = || {
        let sources = find(knowledge.earlier());
        !sources.is_empty()
            && knowledge
                .superseding_fields(sources)
                .is_none_or(|fields| fields.is_empty())
    };
    let is_known =
        !facts.is_empty() || knowledge.is_given(|index| !find(index).is_empty()) || is_earlier();
    if is_known {
        sentence.cite(
            span.clone(),
            facts.iter().take(MAX_CANDIDATES).copied().collect(),
            Basis::Value,
        );
        sentence.settle(span);
    }
    is_known
}

/// Anything with digits or underscores that is not a plain number.
fn is_code(token: &str) -> bool {
    (has_digit(token) || token.contains('_')) && !is_plain_number(token)
}

fn is_plain_number(token: &str) -> bool {
    /// What a decimal holds.
    const MAX_DIGITS: usize = 28;

    token.len() <= MAX_DIGITS
        && token
            .bytes()
            .all(|it| it.is_ascii_digit() || b".,".contains(&it))
        && numbers::in_digits(token).len() == 1
        && !is_zero_padded(token)
}

/// `007` is an identifier rather than seven.
fn is_zero_padded(written: &str) -> bool {
    written.strip_prefix('0').is_some_and(starts_with_digit)
}

/// A number with a unit, a range or a list: `10km`, `4.2M`, `3-bedroom`, `3-5`, `4.6/5`, `1,2`.
fn is_measure(token: &str) -> bool {
    let (quantity, unit) = token.split_at(token.find(char::is_alphabetic).unwrap_or(token.len()));
    let is_word = unit.len() > 1
        && unit
            .chars()
            .all(|it| it.is_lowercase() || "/-".contains(it));
    let symbols = [
        "", "m", "h", "g", "l", "s", "p", "t", "x", "k", "K", "M", "L", "m2", "m²", "º", "ª", "KB",
        "MB", "GB", "TB",
    ];
    let mut bounds = quantity.split(['-', '/']).filter(|it| !it.is_empty());
    starts_with_digit(token)
        && (is_word || symbols.contains(&unit) || Mark::of_word(unit).is_some())
        && !quantity.contains(':')
        && quantity.matches('.').count() <= 3
        && bounds.clone().count() <= 2
        && !bounds.any(|bound| {
            is_zero_padded(bound)
                || (bound.len() >= 4
                    && quantity.contains('-')
                    && unit.is_empty()
                    && !bound.contains(['.', ',']))
        })
}
