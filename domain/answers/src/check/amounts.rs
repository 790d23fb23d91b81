//! Each figure must be a fact, or follow from the facts, with the same sign, scale and currency.
//!
//! A figure that only the user said is no fact about the result. It may be denied, asked about or
//! computed with, and never asserted.

use chrono::Datelike;
use forgium_text::Lexicon;
use rust_decimal::Decimal;

use super::calendar::times_in;
use super::derive::Derivation;
use super::fields::counted_fields;
use super::figure::{Figure, Mark, figures};
use super::index::{Clock, Index, Stated};
use super::knowledge::Knowledge;
use super::sentence::{Basis, Sentence};
use super::{Flaw, MAX_CANDIDATES, Progress, Verdict};
use crate::facts::{Amount, Fact, FactId, FieldId, Kind};

/// Number words that are as often something else: "once", "ten en cuenta", "mil gracias".
static DOUBTFUL: Lexicon = Lexicon::new("one uno once ten mil");
/// What a speaker counts about the conversation itself, as in "the last four digits".
static TALK: Lexicon = Lexicon::new(
    "things details ways questions steps digits cosas datos formas maneras preguntas pasos digitos",
);
static COMPARING: Lexicon = Lexicon::new(
    "over under above below than within budget mas menos debajo encima dentro presupuesto",
);
static BEFORE_AN_HOUR: Lexicon =
    Lexicon::new("las la at from de desde between entre to a y and until hasta");
static ENDING: Lexicon = Lexicon::new("ending ends terminada terminado termina acabada finalizada");
static BEFORE_A_PERIOD: Lexicon = Lexicon::new("last past next ultimo ultima proximo proxima hace");
static BEFORE_A_DAY: Lexicon = Lexicon::new("el del al the dia");
/// What may stand before a currency's name when no number does: "in euros", "Mexican pesos".
static BEFORE_A_CURRENCY: Lexicon = Lexicon::new("many much more fewer remaining cuantos pocos");

/// The figures of a sentence that its facts and its derivations must account for.
pub(super) fn read(sentence: &Sentence) -> Result<Vec<Figure>, super::Objection> {
    let all = figures(sentence.text, &sentence.unsettled).into_iter();
    all.map(|figure| figure.map_err(|span| sentence.object(Flaw::UnknownFigure, span)))
        .collect()
}

pub(super) fn settle(
    knowledge: &Knowledge,
    progress: &mut Progress,
    sentence: &mut Sentence,
    all: &[Figure],
) -> Verdict {
    let mut open = Vec::new();
    for figure in all {
        let counted = counted_by(knowledge, sentence, figure);
        if counted.is_empty() && is_part_of_speech(progress, sentence, figure) {
            continue;
        }
        let mut facts = stating(knowledge, &knowledge.result, figure);
        // A total that only repeats its list's length is checked as any count of that list is.
        facts.retain(|&id| !knowledge.facts.repeats_length(id));
        facts.retain(|&id| counted.is_empty() || may_be_counted(&knowledge.facts[id], &counted));
        if facts.is_empty() {
            open.push(figure);
            continue;
        }
        // A small number is as likely a count that happens to be some row's value too.
        let is_small = figure.as_count().is_some_and(|count| count <= 12)
            && figure.unit.is_none()
            && counted.is_empty();
        let is_computed = progress
            .computation_at(sentence, &figure.span)
            .is_some_and(|it| it.counts);
        let basis = if is_small || is_computed || figure.in_words {
            Basis::Likely
        } else {
            Basis::Value
        };
        sentence.cite(figure.span.clone(), facts, basis);
    }
    let mut operands = Vec::new();
    open.retain(|figure| {
        let derivation = Derivation {
            knowledge,
            progress,
            sentence,
            figure,
            all,
        };
        let Some(derived) = derivation.find() else {
            return true;
        };
        operands.extend(derived.given_operand);
        progress
            .derived
            .push((figure.readings[0].value, derived.sources.clone()));
        sentence.cite(figure.span.clone(), derived.sources, Basis::Derived);
        false
    });
    for figure in open {
        let is_operand = figure
            .readings
            .iter()
            .any(|it| operands.contains(&it.value));
        if !is_operand
            && !is_part_of_a_moment(knowledge, sentence, figure)
            && !is_end_of_a_code(knowledge, sentence, figure)
            && !may_repeat(knowledge, sentence, figure)
        {
            return Err(sentence.object(Flaw::UnknownFigure, figure.span.clone()));
        }
    }
    all.iter()
        .for_each(|figure| sentence.settle(figure.span.clone()));
    refuse_unread_amounts(sentence)
}

/// The fields that the noun after a bare figure names.
pub(super) fn counted_by(
    knowledge: &Knowledge,
    sentence: &Sentence,
    figure: &Figure,
) -> Vec<FieldId> {
    let noun = sentence.words_in(&figure.span).end;
    match figure.as_count().is_some() && figure.unit.is_none() && sentence.gap_before(noun) == " " {
        true => counted_fields(knowledge.facts, sentence, noun),
        false => Vec::new(),
    }
}

/// "49 guest passes" is not borne out by a fee of 49. A text may count anything.
fn may_be_counted(fact: &Fact, counted: &[FieldId]) -> bool {
    counted.contains(&fact.field) || fact.amount().is_none_or(|it| it.kind == Kind::Count)
}

/// "Ending in 4213", where a code of the result does.
fn is_end_of_a_code(knowledge: &Knowledge, sentence: &mut Sentence, figure: &Figure) -> bool {
    let digits = &sentence.text[figure.span.clone()];
    let at = sentence.words_in(&figure.span).start;
    if digits.len() < 3 || !sentence.before(at, 2).any(|word| ENDING.has(word)) {
        return false;
    }
    let ends_so = |fact: &Fact| fact.written().is_some_and(|text| text.ends_with(digits));
    let codes = knowledge.facts.all().filter(|(_, fact)| ends_so(fact));
    let codes: Vec<_> = codes.map(|(id, _)| id).take(MAX_CANDIDATES).collect();
    let is_found = !codes.is_empty();
    sentence.cite(figure.span.clone(), codes, Basis::Value);
    is_found
}

/// The sources in `index` that state the figure.
pub(super) fn stating(knowledge: &Knowledge, index: &Index, figure: &Figure) -> Vec<FactId> {
    let near = || {
        index
            .near(figure)
            .filter(|stated| tells(knowledge, figure, stated))
    };
    let is_exact = |stated: &&Stated| {
        figure
            .readings
            .iter()
            .any(|it| it.value == stated.amount.value.abs())
    };
    let mut sources: Vec<_> = near()
        .take(MAX_CANDIDATES)
        .filter(is_exact)
        .map(|it| it.source)
        .collect();
    if sources.is_empty() {
        sources.extend(near().take(MAX_CANDIDATES).map(|it| it.source));
    }
    if sources.is_empty() && (figure.unit.is_some() || figure.is_percent) {
        let converted = index
            .numbers()
            .iter()
            .filter(|stated| tells_converted(figure, stated.amount));
        sources.extend(converted.take(MAX_CANDIDATES).map(|it| it.source));
    }
    sources
}

fn tells(knowledge: &Knowledge, figure: &Figure, stated: &Stated) -> bool {
    let Amount { value, kind } = stated.amount;
    let is_exact = figure.readings.iter().any(|it| it.value == value.abs());
    let is_same_money = match (&figure.currency, &stated.mark) {
        (Some(said), Some(written)) => said.overlaps(written.codes()),
        _ => is_of_kind(knowledge, figure, kind),
    };
    let may_round = kind != Kind::Identifier && !(stated.is_in_text && kind == Kind::Count);
    is_same_money && figure.tells(value) && (is_exact || may_round)
}

/// Whether what stands around a figure suits a value of this kind.
pub(super) fn is_of_kind(knowledge: &Knowledge, figure: &Figure, kind: Kind) -> bool {
    let suits = |mark: &Mark| match kind {
        Kind::Money(Some(currency)) => mark.allows(currency),
        _ => knowledge.is_usual_currency(mark),
    };
    match kind {
        Kind::Money(_) => {
            !figure.is_percent
                && figure.unit.is_none()
                && figure.currency.as_ref().is_none_or(suits)
        }
        Kind::Unknown => figure.currency.as_ref().is_none_or(suits),
        Kind::Percent => !figure.is_money() && figure.unit.is_none(),
        Kind::Measure(unit) => {
            !figure.is_money() && !figure.is_percent && figure.unit.is_none_or(|it| it == unit)
        }
        Kind::Count => !figure.is_money(),
        Kind::Identifier => !figure.is_money() && !figure.is_percent && figure.unit.is_none(),
    }
}

/// "One hour" for 60 minutes, and "6.49%" for a rate of 0.0649.
pub(super) fn tells_converted(figure: &Figure, Amount { value, kind }: Amount) -> bool {
    match (kind, figure.unit) {
        (Kind::Measure(unit), Some(said)) => unit
            .convert(value, said)
            .into_iter()
            .any(|it| figure.tells(it)),
        (Kind::Unknown, _) if figure.is_percent && value.abs() <= Decimal::ONE => {
            figure.tells(value * Decimal::ONE_HUNDRED)
        }
        _ => false,
    }
}

/// A list's numbering, an ordinal, a rating's scale, or a number word that is really another word.
fn is_part_of_speech(progress: &mut Progress, sentence: &Sentence, figure: &Figure) -> bool {
    let (before, after) = (
        &sentence.text[..figure.span.start],
        &sentence.text[figure.span.end..],
    );
    let words = sentence.words_in(&figure.span);
    let is_rate_basis = figure.readings[0].value == Decimal::ONE
        && (after.trim_start().starts_with('=')
            || sentence.word(words.start.wrapping_sub(1)) == "per");
    let Some(count) = figure.as_count() else {
        return is_rate_basis;
    };
    let opens_item = !before.trim_end().ends_with(char::is_alphanumeric) && before.len() < 16;
    let is_marked = after.starts_with(". ")
        || after.starts_with(".*")
        || after.starts_with(')')
        || after.starts_with(" |");
    if opens_item && is_marked && (1..=progress.list_items + 1).contains(&count) {
        progress.list_items = progress.list_items.max(count);
        return true;
    }
    let is_scale = [5, 10].contains(&count)
        && (before.ends_with('/')
            || [" out of ", " de ", " sobre "]
                .iter()
                .any(|it| before.strip_suffix(it).is_some_and(is_rating)));
    is_scale
        || (figure.in_words
            && figure.unit.is_none()
            && DOUBTFUL.has_exactly(sentence.word(words.start))
            && words.len() == 1)
        || (count <= 10 && TALK.has_exactly(sentence.word(words.end)))
}

/// Whether the text ends in a number with one decimal, such as 4.6.
fn is_rating(text: &str) -> bool {
    matches!(
        text.trim_end_matches('*').as_bytes(),
        [.., b'0'..=b'9', b'.' | b',', b'0'..=b'9']
    )
}

/// A year, "the 22nd" or the 19 of "de 19 a 23:30", where the result has such a date or time.
fn is_part_of_a_moment(knowledge: &Knowledge, sentence: &mut Sentence, figure: &Figure) -> bool {
    let Some(number) = figure.as_count().and_then(|it| u32::try_from(it).ok()) else {
        return false;
    };
    let words = sentence.words_in(&figure.span);
    let previous = sentence.word(words.start.wrapping_sub(1));
    let is_hours = ["h", "hs", "horas"].contains(&sentence.word(words.end));
    let calendar = knowledge.result.calendar();
    let mut facts: Vec<FactId> = Vec::new();
    if BEFORE_AN_HOUR.has_exactly(previous) && (figure.unit.is_none() || is_hours) {
        facts = times_in(
            &knowledge.result,
            &[(number, 0), (number + 12, 0)],
            Clock::Local,
        );
    }
    let is_in_range = sentence.unsettled.contains('~') && BEFORE_AN_HOUR.has_exactly(previous);
    let is_day = (BEFORE_A_DAY.has_exactly(previous) || is_in_range) && figure.unit.is_none();
    let is_asked_day = || {
        is_day
            && knowledge
                .arguments()
                .calendar()
                .dates
                .iter()
                .any(|(_, date)| date.day() == number)
    };
    if is_day {
        let days = calendar
            .dates
            .iter()
            .filter(|(_, date)| date.day() == number);
        facts.extend(days.map(|(source, _)| *source).take(MAX_CANDIDATES));
    }
    let in_year = |index: &Index| -> Vec<FactId> {
        let months = index.calendar().months.values().flatten();
        months
            .filter(|(_, year)| *year == Some(number as i32))
            .map(|(source, _)| *source)
            .take(MAX_CANDIDATES)
            .collect()
    };
    if number >= 1900 {
        facts = in_year(&knowledge.result);
        facts.sort_unstable();
    }
    let is_this_year =
        !knowledge.has_result() && knowledge.facts.reader.today().year() == number as i32;
    let is_known = !facts.is_empty()
        || is_asked_day()
        || is_this_year
        || (number >= 1900 && !in_year(knowledge.arguments()).is_empty());
    sentence.cite(figure.span.clone(), facts, Basis::Likely);
    is_known
}

/// Whether a figure that the result does not have may be repeated from somewhere else.
fn may_repeat(knowledge: &Knowledge, sentence: &Sentence, figure: &Figure) -> bool {
    let has = |index: &Index| !stating(knowledge, index, figure).is_empty();
    let has_value = |index: &Index| index.near(figure).any(|it| figure.tells(it.amount.value));
    // The "one" of a description such as "One ticket" vouches for no count.
    let is_small = figure.as_count().is_some_and(|count| count <= 31);
    let is_a_rule = !is_small || figure.unit.is_some() || !knowledge.has_result();
    if has(knowledge.arguments()) || (is_a_rule && has(knowledge.manifest())) {
        return true;
    }
    let at = sentence.words_in(&figure.span).start;
    let cites_a_figure = sentence.cites.iter().any(|it| {
        it.facts
            .iter()
            .any(|&id| knowledge.facts[id].amount().is_some())
    });
    let is_compared = sentence
        .before(at, 3)
        .any(|word| COMPARING.has_exactly(word));
    // A threshold such as `max_price` is money whether or not its schema says so.
    if is_compared && has_value(knowledge.arguments()) {
        return true;
    }
    let is_not_asserted =
        sentence.is_negated(at, 3) || sentence.is_supposed(at) || (is_compared && cites_a_figure);
    let is_period_asked = figure.unit.is_some_and(|it| it.is_duration())
        && (sentence.before(at, 2).any(|word| BEFORE_A_PERIOD.has(word))
            || sentence.word(at + 2) == "ago");
    if has_value(knowledge.user())
        && (is_not_asserted || is_period_asked || (!knowledge.has_result() && !figure.is_money()))
    {
        return true;
    }
    may_repeat_earlier(knowledge, sentence, figure)
}

/// An earlier result's figure may stand beside the one that has replaced it, and never in its place.
fn may_repeat_earlier(knowledge: &Knowledge, sentence: &Sentence, figure: &Figure) -> bool {
    let is_it = |it: &&Stated| {
        figure.tells(it.amount.value)
            || (figure.is_money() && figure.tells(it.amount.value / Decimal::ONE_HUNDRED))
    };
    let sources: Vec<_> = knowledge
        .earlier()
        .numbers()
        .iter()
        .filter(is_it)
        .map(|it| it.source)
        .collect();
    if !knowledge.has_result() {
        return !stating(knowledge, knowledge.earlier(), figure).is_empty();
    }
    let cites = |name: &&str| {
        sentence
            .cites
            .iter()
            .flat_map(|it| &it.facts)
            .any(|&id| knowledge.facts.field_of(id).name == *name)
    };
    let was_shown = !stating(knowledge, knowledge.earlier(), figure).is_empty();
    let is_small = figure.as_count().is_some_and(|count| count <= 31);
    was_shown
        && !is_small
        && knowledge
            .superseding_fields(&sources)
            .is_some_and(|fields| fields.is_empty() || fields.iter().any(cites))
}

/// "Cinq cents euros" has a currency, and a number that nothing here can read.
fn refuse_unread_amounts(sentence: &Sentence) -> Verdict {
    for at in 1..sentence.words.len() {
        let is_plural_name =
            sentence.word(at).ends_with('s') && Mark::of_word(sentence.word(at)).is_some();
        if !is_plural_name
            || sentence.is_settled(at)
            || sentence.words[at].is_quoted
            || sentence.gap_before(at) != " "
        {
            continue;
        }
        let previous = sentence.word(at - 1);
        let is_adjective = sentence.written(at - 1).starts_with(char::is_uppercase)
            || BEFORE_A_CURRENCY.has_exactly(previous);
        if !is_adjective && !forgium_text::is_stop_word(previous) && !sentence.is_settled(at - 1) {
            return Err(sentence.object(Flaw::UnknownFigure, sentence.span_of(at - 1..at + 1)));
        }
    }
    Ok(())
}
