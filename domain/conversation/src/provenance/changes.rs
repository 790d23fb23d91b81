//! A value that a follow-up gives as a change to the last call's: "two more", "double that", "an hour later".

use chrono::NaiveTime;
use forgium_core::document::plain;
use forgium_text::moment::Moment;
use forgium_text::{Lexicon, fold, has_digit, words};
use rust_decimal::Decimal;

use super::field::Field;
use super::figures::{Counts, Figure};
use super::source::Source;
use super::{Known, quantities};
use crate::arguments;

static ADDING: Lexicon = Lexicon::new(
    "add plus another extra suma sumale sumar suman agrega agregale agregar anade anadir otro otra",
);
static REMOVING: Lexicon =
    Lexicon::new("minus remove drop resta restale saca sacale quita quitale");
static LATER: Lexicon = Lexicon::new("later after despues tarde");
static EARLIER: Lexicon = Lexicon::new("earlier before sooner antes temprano");

/// What the last call had in this field. To accept a change to a hidden value would confirm a guess at it.
fn previous(known: &Known, field: &Field) -> Option<String> {
    let value = plain(arguments::get(&known.last_call()?.arguments, &field.path)?);
    (!known.is_withheld(&value)).then_some(value)
}

pub fn gives_number(known: &Known, field: &Field, reading: &str) -> bool {
    let before = previous(known, field).and_then(|it| it.parse::<Decimal>().ok());
    let Some((before, now)) = before.zip(reading.parse::<Decimal>().ok()) else {
        return false;
    };
    let is_multiple = || factor(&known.message).and_then(|it| before.checked_mul(it)) == Some(now);
    let Some(difference) = now.checked_sub(before).filter(|_| !field.is_identifier()) else {
        return false;
    };
    let step = difference.abs().normalize().to_string();
    let is_step = |figure: &Figure| {
        quantities::gives(figure, field, &step)
            && directions(known.message.text(), figure).contains(&difference.is_sign_positive())
    };
    is_multiple() || known.message.figures().iter().any(is_step) || keeps_scale(known, before, now)
}

/// "Double that", "el doble" and "la mitad", but not "a double room" or "half past".
pub fn factor(message: &Source) -> Option<Decimal> {
    let text = fold(message.text());
    let said: Vec<&str> = [""].into_iter().chain(words(&text)).chain([""]).collect();
    said.windows(3).find_map(|around| {
        let takes_the_last = matches!(around[2], "that" | "it" | "the" | "as" | "of");
        match (around[0], around[1]) {
            ("el", "doble") => Some(Decimal::TWO),
            ("el", "triple") => Some(3.into()),
            ("la", "mitad") => Some(Decimal::new(5, 1)),
            (_, "double" | "twice") if takes_the_last => Some(Decimal::TWO),
            (_, "triple") if takes_the_last => Some(3.into()),
            (_, "half" | "halve") if takes_the_last => Some(Decimal::new(5, 1)),
            _ => None,
        }
    })
}

/// Whether the figure may be added (`true`) or taken away, by the words beside it.
fn directions(text: &str, figure: &Figure) -> &'static [bool] {
    let before = words(&text[..figure.span.start]).next_back().unwrap_or("");
    let after: Vec<String> = words(&text[figure.span.end..]).take(3).map(fold).collect();
    // In "2 bedrooms more than 500" and "2 con más de 500" the comparison is with what follows.
    let is_followed_by = |comparatives: &[&str]| {
        let at = after
            .iter()
            .take(2)
            .position(|it| comparatives.contains(&it.as_str()));
        let next = |at: usize| after.get(at + 1).map(String::as_str);
        at.is_some_and(|at| !matches!(next(at), Some("than" | "de" | "que")))
    };
    match () {
        () if ADDING.has(before) || is_followed_by(&["more", "extra", "mas", "higher"]) => &[true],
        () if REMOVING.has(before) || is_followed_by(&["less", "fewer", "menos", "lower"]) => {
            &[false]
        }
        () if before == "by" => &[true, false],
        () => &[],
    }
}

/// After "under 450k", the 500 of "make it 500" is 500,000.
fn keeps_scale(known: &Known, before: Decimal, now: Decimal) -> bool {
    let earlier = Source::of(known.turn.conversation.0.iter().map(|it| &*it.message));
    let was_scaled = |figure: &Figure| {
        let written = &earlier.text()[figure.span.clone()];
        figure.value() == Some(before) && written.contains(char::is_alphabetic)
    };
    let mut scales = [1_000_000, 1_000].map(Decimal::from).into_iter();
    let Some(scale) = scales.find(|it| before >= *it) else {
        return false;
    };
    let is_it = |figure: &Figure| {
        let is_bare = figure.counts == Counts::Anything && !figure.is_implied;
        is_bare && figure.value() == Some(now / scale)
    };
    let is_comparable = now / Decimal::TEN <= before && before / Decimal::TEN <= now;
    is_comparable
        && known.message.figures().iter().any(is_it)
        && earlier.figures().iter().any(was_scaled)
}

/// The time of day to which "an hour later" moves the last call's.
pub fn moved_time(known: &Known, field: &Field) -> Option<NaiveTime> {
    let Moment::Time(before) = Moment::parse(&previous(known, field)?)? else {
        return None;
    };
    let moved = |figure: &Figure| {
        let duration = figure.within_a_day()?;
        let mut after = words(&known.message.text()[figure.span.end..]).take(4);
        let sign = after.find_map(|it| match (LATER.has(it), EARLIER.has(it)) {
            (false, false) => None,
            (is_later, _) => Some(if is_later { 1 } else { -1 }),
        })?;
        Some(before + duration * sign)
    };
    known.message.figures().iter().find_map(moved)
}

/// "Y el de 600?" after `ibuprofeno 400`, and "and the Pro?" after `iPhone 15`. Only a name with a
/// number in it may be amended, or a new first name could take the last person's surname.
pub fn amends_text(known: &Known, field: &Field, text: &str) -> bool {
    let Some(before) = previous(known, field).filter(|it| has_digit(it) && it.contains(' ')) else {
        return false;
    };
    let (before, now) = (fold(&before), fold(text));
    let [before, now] = [&before, &now].map(|it| it.split(' ').collect::<Vec<_>>());
    let is_said = |word: &str| {
        let number = word.trim_end_matches(char::is_alphabetic);
        known.message.has_phrase(word) || (!number.is_empty() && known.message.has_digits(number))
    };
    let is_kept = |(old, new): (&&str, &&str)| {
        old == new || (has_digit(old) && has_digit(new) && is_said(new))
    };
    now != before
        && now.len() >= before.len()
        && !has_digit(before[0])
        && before.iter().zip(&now).all(is_kept)
        && now[before.len()..].iter().all(|it| is_said(it))
}
