//! Whether a text in a call was said.

use std::sync::LazyLock;

use forgium_text::moment::Moment;
use forgium_text::names::is_common;
use forgium_text::plain::{in_any_script, plain};
use forgium_text::tokens::tokens;
use forgium_text::units::Unit;
use forgium_text::{
    Lexicon, TimeZone, fold, has_digit, humanise, is_stop_word, numbers, pattern, singular, words,
};
use regex::Regex;

use super::dates::Dated;
use super::field::Field;
use super::source::Source;
use super::{Known, Origin, abbreviations, changes, codes, kinds, spelling, times};

static CODED_PLACES: Lexicon = Lexicon::new("state province provincia airport aeropuerto");
static ASKS_FOR_REGION: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?i)(?:city(?:,| and)|ciudad(?:,| y)) "));
/// As in "Austin, TX".
static WITH_REGION_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[a-z], [A-Z]{2}(?-u:\b)"));
static DATE_LAYOUT: LazyLock<Regex> =
    LazyLock::new(|| pattern("^(?i)(?:y{2,4}|a{4}|mm|dd)(?:[-/.](?:y{2,4}|a{4}|mm|dd)){1,2}$"));
static STANDARD_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern("^(?:[A-Z]{2,3}|[a-z]{2,3}(?:[-_][A-Z]{2})?)$"));

pub fn origin(known: &Known, field: &Field, text: &str) -> Option<Origin> {
    let text = &*in_any_script(text);
    if is_said(&known.message, text) {
        return Some(Origin::Message);
    }
    if let Some(Moment::Time(time)) = Moment::parse(text) {
        return times::origin(known, field, time);
    }
    if let Some(date) = Dated::of(known, field) {
        return date.origin(known, field);
    }
    // A user says "invoice 123" for `INV-00123`.
    let short_forms = codes::short_forms(known, field, text);
    let has_bare = |source: &Source| short_forms.iter().any(|it| codes::is_said(source, it));
    if has_bare(&known.message) || changes::amends_text(known, field, text) {
        return Some(Origin::Message);
    }
    if is_said(known.earlier(), text) || has_bare(known.earlier()) {
        return Some(Origin::Earlier);
    }
    // A result has its own spelling, so only what the user typed may have a slip in it.
    let is_respelled = |source: &Source| {
        !has_address(text)
            && (spelling::is_respelled(source, text)
                || kinds::is_form_in(source, known, field, text))
    };
    let typed_before = || Source::of(known.turn.conversation.0.iter().map(|it| &*it.message));
    let is_given_by = |source: &Source| {
        adds_region(source, field, text) || is_code_of_a_place(source, field, text)
    };
    if is_respelled(&known.message) || is_given_by(&known.message) {
        return Some(Origin::Message);
    }
    if is_respelled(&typed_before()) || is_given_by(known.earlier()) {
        return Some(Origin::Earlier);
    }
    let is_chosen = is_standard(field, text)
        || is_notation(&known.message, field, text)
        || is_described(field, text)
        || (field.is_search_text() && adds_nothing(known, text));
    is_chosen.then_some(Origin::Chosen)
}

/// An example that is an ordinary word or a short code, as in "e.g. 'km'", is one of a few choices.
fn is_described(field: &Field, text: &str) -> bool {
    let is_name = text.contains(char::is_uppercase) && text.contains(char::is_lowercase);
    let is_particular = is_name || has_digit(text) || has_address(text);
    match is_particular {
        true => is_said(&field.described(), text),
        false => is_said(&Source::of([field.description()]), text),
    }
}

fn is_standard(field: &Field, text: &str) -> bool {
    let is_zone = || (text == "UTC" || text.contains('/')) && text.parse::<TimeZone>().is_ok();
    (STANDARD_CODE.is_match(text) && field.takes_standard_code()) || is_zone()
}

/// A unit or a layout for dates says how a result is shown, and there are only a few of each. The unit
/// must not contradict one that the user named.
fn is_notation(message: &Source, field: &Field, text: &str) -> bool {
    let is_named = |word| words(&humanise(field.name)).any(|it| singular(it) == word);
    let is_free = |unit: &Unit| {
        let is_rival = |it: &Unit| it != unit && it.measures_the_same_as(unit);
        !message.has_word(|word| Unit::spelled(word).is_some_and(is_rival))
    };
    let unit = Unit::spelled(text).filter(|_| text.len() > 1);
    ((is_named("unit") || is_named("unidad")) && unit.is_some_and(is_free))
        || ((is_named("format") || is_named("formato")) && DATE_LAYOUT.is_match(text))
}

/// `TX` for "Texas" and `MIA` for "Miami". No list of codes is at hand, so the letters must do.
fn is_code_of_a_place(source: &Source, field: &Field, text: &str) -> bool {
    let is_code = (2..=3).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_uppercase());
    let takes_one =
        field.label().is_named_with(&CODED_PLACES) || field.description().contains("IATA");
    let shortens = |word: &str| {
        word.len() > text.len()
            && !is_common(word)
            && abbreviations::is_contraction(&fold(text), word)
    };
    // A place stands beside a preposition, and one of two words gives its initials, as `NY` does.
    let names_it = |around: &[&str]| {
        let initials = around[1..].iter().filter_map(|it| it.chars().next());
        let has_initials =
            !around[1..].iter().any(|it| is_stop_word(it)) && initials.eq(fold(text).chars());
        (is_stop_word(around[0]) && (shortens(around[1]) || has_initials))
            || (matches!(around[2], "to" | "a") && shortens(around[1]))
    };
    let said = || [""].into_iter().chain(words(source.plain())).chain([""]);
    is_code && takes_one && said().collect::<Vec<_>>().windows(3).any(names_it)
}

fn has_address(text: &str) -> bool {
    tokens(text).any(|token| token.is_address)
}

fn is_said(source: &Source, text: &str) -> bool {
    // Punctuation is not compared, so a wildcard such as `*` would pass for anything.
    if words(text).next().is_none() {
        return source.text().contains(text);
    }
    let addresses: Vec<_> = tokens(text).filter(|token| token.is_address).collect();
    if !addresses.iter().all(|it| source.has_address(it.text)) {
        return false;
    }
    let is_address = addresses
        .first()
        .is_some_and(|it| it.text == text.trim_end_matches('/') || it.text == text);
    let has_its_digits =
        || source.has_digits(text) || is_figure(source, text) || adds_calling_code(source, text);
    is_address
        || source.has_phrase(text)
        || (has_digit(text) && has_its_digits())
        || is_said_in_parts(source, text)
}

/// A model may write "Pérez, Ana" for "Ana Pérez", and may put commas into an address or a list.
/// The two parts of a name must stand together, or one person's surname could pass for another's.
fn is_said_in_parts(source: &Source, text: &str) -> bool {
    let parts: Vec<&str> = text.split(", ").collect();
    let is_name = text.contains(char::is_uppercase) && !has_digit(text);
    match parts[..] {
        [_] => false,
        [first, second] if is_name => [[first, second], [second, first]]
            .iter()
            .any(|both| spelling::has_nearly(source, &plain(&both.join(" ")))),
        _ => parts.iter().all(|part| source.has_phrase(part)),
    }
}

/// `+525512345678` for a phone that was said as "55 1234 5678", or with a leading 0.
fn adds_calling_code(source: &Source, text: &str) -> bool {
    const MIN_DIGITS: usize = 7;

    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let is_said = |national: &str| {
        national.len() >= MIN_DIGITS
            && (source.has_digits(national) || source.has_digits(&format!("0{national}")))
    };
    text.starts_with('+') && (1..=3).filter_map(|code| digits.get(code..)).any(is_said)
}

/// Whether the text is one number, which was given in some other format.
fn is_figure(source: &Source, text: &str) -> bool {
    let digits = text.trim_matches(|it: char| "$€£%- ".contains(it));
    let is_number = |it: &numbers::Number| it.span.len() == digits.len();
    let Some(number) = numbers::in_digits(digits).into_iter().find(is_number) else {
        return false;
    };
    let is_zero_padded = digits.starts_with('0') && !digits.starts_with("0.") && digits != "0";
    let mut figures = source.figures().iter().filter(|it| !it.is_zero_padded);
    !is_zero_padded && figures.any(|it| it.readings.contains(&number.readings[0]))
}

/// Whether the text only adds a region to a place that was said, as "Lyon, France" does to "Lyon".
/// The schema must ask for that form or show it, and the user must have given no region.
fn adds_region(source: &Source, field: &Field, text: &str) -> bool {
    let Some((place, region)) = text.split_once(", ") else {
        return false;
    };
    let shows_form = [field.description(), text].map(|it| WITH_REGION_CODE.is_match(it));
    // Where every region that the description shows is a code, a word is no region.
    let takes_words = !shows_form[0] || field.description().to_lowercase().contains("country");
    ((ASKS_FOR_REGION.is_match(field.description()) && takes_words) || shows_form == [true, true])
        && !has_digit(region)
        && (source.has_phrase(place) || spelling::is_respelled(source, place))
        && !source.text().contains(&format!("{place},"))
}

/// Search text may be reworded, as long as each name, figure and address in it was said.
fn adds_nothing(known: &Known, text: &str) -> bool {
    let definition = &known.capability.definition;
    let offer = Source::of([&*definition.description, &definition.when_to_use]);
    let is_particular = |word: &str| has_digit(word) || word.contains(char::is_uppercase);
    let has = |source: &Source, word: &str| {
        let folded = fold(word);
        let is_form_of_it = |said: &str| match has_digit(word) {
            true => said == folded || said.trim_end_matches(char::is_alphabetic) == folded,
            false => spelling::have_one_root(said, &folded),
        };
        source.has_word(is_form_of_it) || spelling::is_respelled(source, word)
    };
    let looked_up = Source::of(known.looked_up.iter().map(|it| it.value.as_str()));
    let sources = [&known.message, known.earlier(), &looked_up, &offer];
    tokens(text).all(|token| match token.is_address {
        true => sources.iter().any(|it| it.has_address(token.text)),
        false if sources.iter().any(|it| it.has_phrase(token.text)) => true,
        false => words(token.text)
            .filter(|word| is_particular(word) && !is_common(&fold(word)))
            .all(|word| sources.iter().any(|source| has(source, word))),
    })
}
