//! Whether a value from an earlier turn stands where the message has put something new.
//!
//! A rival is a leftover of the message that is of the value's own kind: another date or time, a code of
//! the same shape, another option, another row, or a name where a follow-up puts its subject.

use std::collections::HashSet;

use forgium_core::document::plain;
use forgium_text::currency::named_by;
use forgium_text::moment::Moment;
use forgium_text::periods::Mention;
use forgium_text::{content_words, fold, has_digit, humanise, is_negation, is_stop_word, words};
use serde_json::Value;

use super::dates::{Dated, End, is_exact};
use super::field::Field;
use super::figures::opens_with_a_noun;
use super::leftovers::Leftovers;
use super::rows::Listed;
use super::slips::is_slip;
use super::spelling::have_one_root;
use super::subject::{self, FollowUp};
use super::{Known, Origin, Traced, changes, times};
use crate::arguments;
use crate::hidden::is_hidden_memory;

/// Whether a value that the model may choose can be stale at all, which spares most turns the work.
pub fn may_have_rival(known: &Known, field: &Field) -> bool {
    !field.is_granted() && (known.repeats(field) || field.is_currency() || is_a_day(known, field))
}

pub fn is_stale(known: &Known, old: &Traced, all: &[Traced], leftovers: &Leftovers) -> bool {
    let field = &old.field;
    let value = plain(field.value);
    if known.is_trusted(field) || field.is_the_models_to_choose() {
        return false;
    }
    if has_rival_time(known, old, all) {
        return true;
    }
    if Dated::of(known, field).is_some() {
        let may_move = is_a_day(known, field) && End::of(field).is_none();
        let is_carried = old.origin == Some(Origin::Earlier) || known.repeats(field);
        return (is_carried && has_rival_date(known, field, all, leftovers))
            || (may_move
                && leftovers
                    .dates
                    .iter()
                    .any(|it| is_introduced_as_a_day(known, it, leftovers)));
    }
    if !field.options().is_empty() {
        return has_rival_option(known, field, all);
    }
    if old.origin == Some(Origin::Earlier) && is_anothers(known, field, leftovers) {
        return true;
    }
    let asks_for_another = || {
        subject::asks_for_another(known, field)
            || (is_code(field) && subject::asks_for_the_other(known))
    };
    if is_repeated(known, all) && asks_for_another() {
        return true;
    }
    match field.value {
        Value::String(_) if field.is_currency() => {
            has_rival_currency(known, &value, all)
                || (is_repeated(known, all) && has_new_subject(known, field, all, leftovers))
        }
        Value::Number(_) => {
            has_rival_code(known, &value, leftovers)
                || (is_repeated(known, all)
                    && !field.is_identifier()
                    && changes::factor(&known.message).is_some())
                || has_rival_figure(known, field, all, leftovers)
                || (field.is_identifier()
                    && is_repeated(known, all)
                    && has_new_subject(known, field, all, leftovers))
        }
        Value::String(_) if has_digit(&value) || value.contains('@') => {
            let is_only_value = all.iter().all(|it| !is_carried_name(it));
            has_rival_code(known, &value, leftovers)
                || (is_only_value && has_new_subject(known, field, all, leftovers))
        }
        Value::String(_) => {
            names_another_row(known, &value, leftovers)
                || has_new_subject(known, field, all, leftovers)
        }
        _ => false,
    }
}

fn is_code(field: &Field) -> bool {
    field.is_identifier() || field.value.as_str().is_some_and(has_digit)
}

fn is_carried_name(value: &Traced) -> bool {
    let is_name = value.field.value.as_str().is_some_and(|it| !has_digit(it));
    is_name && value.origin == Some(Origin::Earlier)
}

/// Whether the call is the last one over again, in everything that it has.
fn is_repeated(known: &Known, all: &[Traced]) -> bool {
    all.iter().all(|it| known.repeats(&it.field))
}

/// A new day may move one end of a range, but a new month or week replaces both, unless the
/// message gives it as the other end: "through December".
fn has_rival_date(known: &Known, field: &Field, all: &[Traced], leftovers: &Leftovers) -> bool {
    let is_other_end = |it: &Mention| {
        let before = words(&known.message.plain()[..it.span.start]).next_back();
        match End::of(field) {
            Some(End::First) => matches!(
                before,
                Some("through" | "thru" | "until" | "till" | "hasta")
            ),
            Some(End::Last) => matches!(before, Some("since" | "desde")),
            None => false,
        }
    };
    let mut said = known.dates_said().iter();
    let is_another_stay = |it: &Mention| {
        let unit = words(&known.message.plain()[it.span.clone()]).next_back();
        End::of(field) == Some(End::Last) && matches!(unit, Some("nights" | "noches"))
    };
    let is_about_dates = |it: &&Mention| {
        is_exact(it) || (is_repeated(known, all) && (is_short(known) || is_another_stay(it)))
    };
    said.any(|it| is_exact(it) && !it.readings[0].is_one_day() && !is_other_end(it))
        || leftovers.dates.iter().any(is_about_dates)
}

/// The message gives a time of day, and the call has only those of earlier turns.
fn has_rival_time(known: &Known, old: &Traced, all: &[Traced]) -> bool {
    let has_time = |it: &Traced| {
        let moment = it.field.value.as_str().and_then(Moment::parse);
        matches!(
            moment,
            Some(Moment::Time(_) | Moment::Floating(_) | Moment::Instant(_))
        )
    };
    let is_new = |it: &Traced| it.origin == Some(Origin::Message) && has_time(it);
    let is_carried = old.origin == Some(Origin::Earlier) && has_time(old);
    let gives_another =
        || times::gives_one(&known.message) || changes::moved_time(known, &old.field).is_some();
    is_carried && gives_another() && !all.iter().any(is_new)
}

fn is_a_day(known: &Known, field: &Field) -> bool {
    field.options().is_empty() && Dated::of(known, field).is_some_and(|it| it.day().is_some())
}

/// "Para el 15" and "in 3 days" may be no dates, but they are if the call has no other use for them.
fn is_introduced_as_a_day(known: &Known, date: &Mention, leftovers: &Leftovers) -> bool {
    let text = known.message.plain();
    let (before, written) = (&text[..date.span.start], &text[date.span.clone()]);
    let is_spare =
        |word: &str| leftovers.codes.contains(&word) && known.turn.message.contains(word);
    let is_introduced = matches!(words(before).next_back(), Some("el" | "the"))
        || matches!(words(written).next(), Some("in" | "en" | "dentro"));
    is_introduced && words(written).any(is_spare) && !opens_with_a_noun(&text[date.span.end..])
}

fn is_short(known: &Known) -> bool {
    content_words(known.turn.message).len() <= 2
}

fn has_rival_option(known: &Known, field: &Field, all: &[Traced]) -> bool {
    let said = content_words(known.turn.message);
    let is_said = |option: &Value| {
        let name = content_words(&humanise(&plain(option)));
        !name.is_empty() && name.iter().all(|word| said.contains(word))
    };
    let is_unused = |option: &&Value| all.iter().all(|it| it.field.value != *option);
    !is_said(field.value) && field.options().iter().filter(is_unused).any(is_said)
}

/// The message names a currency that the call lacks, and does not name this one.
fn has_rival_currency(known: &Known, code: &str, all: &[Traced]) -> bool {
    let named: Vec<&[&str]> = words(known.message.plain()).filter_map(named_by).collect();
    let is_in = |codes: &[&str], code: &str| codes.iter().any(|it| it.eq_ignore_ascii_case(code));
    let in_call: Vec<&str> = all
        .iter()
        .filter_map(|it| it.field.value.as_str())
        .collect();
    let is_unused = |codes: &&[&str]| !in_call.iter().any(|code| is_in(codes, code));
    !named.iter().any(|codes| is_in(codes, code)) && named.iter().any(is_unused)
}

fn has_rival_code(known: &Known, value: &str, leftovers: &Leftovers) -> bool {
    /// Fewer digits are as likely a count as an identifier.
    const MIN_DIGITS: usize = 3;

    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
    let is_like_it = |code: &&str| match code.contains(char::is_alphabetic) {
        true if code.contains('@') => value.contains('@'),
        true => shape(code) == shape(value),
        false if is_decimal(code) && value.contains(char::is_alphabetic) => false,
        false => digits(code) >= MIN_DIGITS && digits(code) == digits(value),
    };
    // The 940 of "the 940 one" is the row's own amount.
    let is_its_own = |code| Listed::find(known, value).is_some_and(|it| it.has_value(code));
    leftovers
        .codes
        .iter()
        .any(|it| is_like_it(it) && !is_its_own(it))
}

/// "74.60" is an amount, while "30.123.456" may be an identifier.
fn is_decimal(code: &str) -> bool {
    code.rsplit_once(['.', ','])
        .is_some_and(|(_, decimals)| decimals.len() <= 2)
}

/// The runs of letters and digits: `MX-58213` and `mx57904` are both "a9".
fn shape(code: &str) -> Vec<bool> {
    let characters = code.chars().filter(|it| it.is_alphanumeric());
    let mut shape: Vec<bool> = characters.map(|it| it.is_ascii_digit()).collect();
    shape.dedup();
    shape
}

/// A repeated call ignores a new number. The value that is nearest to it in size takes the blame.
fn has_rival_figure(known: &Known, field: &Field, all: &[Traced], leftovers: &Leftovers) -> bool {
    let is_from_result = |reading: &String| known.references().any(|it| it.value == *reading);
    let readings = leftovers.figures.iter().map(|it| &it.readings[0]);
    let mut new = readings.filter(|it| !is_from_result(it));
    let Some(size) = new.find_map(|it| it.parse::<f64>().ok()) else {
        return false;
    };
    let distance = |field: &Field| Some((field.value.as_f64()?.abs().ln_1p() - size.ln_1p()).abs());
    let carried = all.iter().filter(|it| it.origin == Some(Origin::Earlier));
    let nearest = carried
        .filter_map(|it| distance(&it.field))
        .reduce(f64::min);
    is_repeated(known, all) && distance(field) == nearest
}

/// A result listed the value, and the message has a word of another value of the same field.
fn names_another_row(known: &Known, value: &str, leftovers: &Leftovers) -> bool {
    let value = fold(value);
    let holds_it = |text: &str| fold(text).contains(&value);
    let own = known.references().filter(|it| holds_it(&it.value));
    let places: HashSet<_> = own.map(|it| (&it.parent, &it.field)).collect();
    let mut others = known
        .references()
        .filter(|it| places.contains(&(&it.parent, &it.field)) && !holds_it(&it.value));
    let names_it = |text: &str| words(&fold(text)).any(|word| leftovers.words.contains(word));
    !subject::has_pronoun(known) && others.any(|it| names_it(&it.value))
}

/// Whether the message is about someone or something that the value does not belong to.
fn is_anothers(known: &Known, field: &Field, leftovers: &Leftovers) -> bool {
    let row = Listed::find(known, &plain(field.value));
    let row = row.as_ref();
    let is_of_another_row = |it: &Listed| {
        it.is_another_row_named()
            || it.is_another_date_meant(known, leftovers)
            || (changes_unasked(known, field, leftovers) && !it.is_named())
    };
    let goes_back = || changes_unasked(known, field, leftovers) && is_passed_over(known, field);
    row.is_some_and(Listed::is_another_place_meant)
        || (row.is_none() && goes_back())
        || (is_code(field)
            && (subject::names_a_new_owner(known, leftovers, row)
                || row.is_some_and(is_of_another_row)))
}

/// The last call had another value here, and the message has nothing that could ask for a change.
fn changes_unasked(known: &Known, field: &Field, leftovers: &Leftovers) -> bool {
    let before = known
        .last_call()
        .and_then(|it| arguments::get(&it.arguments, &field.path));
    before.is_some_and(|it| !it.is_array())
        && !known.repeats(field)
        && leftovers.is_empty()
        && !subject::has_pronoun(known)
        && !known.message.has_word(is_negation)
}

/// Whether an earlier call had the value, and neither the message nor the last result brings it back.
fn is_passed_over(known: &Known, field: &Field) -> bool {
    let value = fold(&plain(field.value));
    let mut memories = known.turn.conversation.0.iter().map(|it| &it.memory);
    let mut shown = known.last_call().into_iter().flat_map(|it| &it.references);
    let is_part = |said: &str| {
        !is_stop_word(said)
            && words(&value)
                .any(|it| it.starts_with(said) || have_one_root(said, it) || is_slip(said, it))
    };
    // A refusal would tell a model that a hidden result lacks the value.
    let is_hidden = known
        .last_call()
        .is_some_and(|it| is_hidden_memory(&known.turn, it));
    !is_hidden
        && memories.any(|it| field.is_among(&it.arguments))
        && !shown.any(|it| fold(&it.value).contains(&value))
        && !known.message.has_word(is_part)
}

/// The same lookup again, for a subject that neither the call nor its last result accounts for.
fn has_new_subject(known: &Known, field: &Field, all: &[Traced], leftovers: &Leftovers) -> bool {
    let Some(last) = known.last_call().filter(|_| known.repeats(field)) else {
        return false;
    };
    let follow_up = FollowUp::new(known, last, leftovers, is_repeated(known, all));
    // "Y los solucionados?" is explained by an option that the model has changed to match it.
    let is_reworded = |it: &&Traced| it.origin == Some(Origin::Chosen) && !known.repeats(&it.field);
    let reworded: HashSet<_> = all
        .iter()
        .filter(is_reworded)
        .map(|it| &it.field.path)
        .collect();
    follow_up.new_phrases().count() > reworded.len() && follow_up.replaces(&plain(field.value))
}
