//! Whether a time of day in a call agrees with what the user said.

use chrono::{NaiveTime, Timelike};
use forgium_text::Lexicon;
use forgium_text::moment::Moment;
use forgium_text::times::find_times;

use super::dates::End;
use super::field::Field;
use super::source::Source;
use super::{Known, Origin, changes};

static PARTS_OF_DAY: Lexicon = Lexicon::new(
    "morning afternoon evening night tonight midnight lunch dinner now early \
     manana tarde noche medianoche almuerzo cena ahora temprano",
);

/// Where a time of day with no date comes from.
pub fn origin(known: &Known, field: &Field, time: NaiveTime) -> Option<Origin> {
    if let Some(moved) = changes::moved_time(known, field) {
        return (moved == time).then_some(Origin::Message);
    }
    // "2pm for 90 minutes" ends at 15:30.
    let figures = known.message.figures().iter();
    let mut starts = figures.filter_map(|it| Some(time - it.within_a_day()?));
    let is_an_end = End::of(field) == Some(End::Last);
    if says(&known.message, time) || (is_an_end && starts.any(|it| says(&known.message, it))) {
        return Some(Origin::Message);
    }
    let is_vague = || known.message.has_word(|word| PARTS_OF_DAY.has(word));
    match gives_one(&known.message) {
        true => None,
        false if says(known.earlier(), time) => Some(Origin::Earlier),
        false => is_vague().then_some(Origin::Chosen),
    }
}

/// A moment needs a time of day, so the model may choose one unless the user gave theirs. The ends
/// of a day are always fair, since a range may be wider than the time that was asked about.
pub fn agrees(known: &Known, moment: Moment, ends_a_range: bool) -> bool {
    let times = match moment {
        Moment::Floating(clock) => vec![clock.time()],
        Moment::Instant(it) => {
            // A bare Z on the user's own hour is the usual slip, and is hours off.
            let names_its_zone = it.offset().local_minus_utc() != 0
                || known.message.has_word(|word| matches!(word, "utc" | "gmt"));
            let local = known.turn.locale.local(it.to_utc()).time();
            let as_written = names_its_zone.then(|| it.time());
            [local].into_iter().chain(as_written).collect()
        }
        _ => return true,
    };
    let is_end_of_day = |it: &NaiveTime| matches!((it.hour(), it.minute()), (0, 0) | (23, 59));
    let is_open_end = ends_a_range && find_times(known.message.on_a_clock()).len() < 2;
    is_open_end
        || !gives_one(&known.message)
        || times.iter().any(is_end_of_day)
        || times.iter().any(|it| says(&known.message, *it))
}

pub fn gives_one(source: &Source) -> bool {
    let text = source.on_a_clock();
    find_times(text).iter().any(|it| it.is_certain(text))
}

/// An hour that is given alone, as in "a las 10" or "tomorrow 3", may be before or after noon.
fn says(source: &Source, time: NaiveTime) -> bool {
    let (hour, minute) = (time.hour(), time.minute());
    let text = source.on_a_clock();
    let is_written = find_times(text).iter().any(|it| {
        let written = &text[it.span.clone()];
        let may_be_later = !written.starts_with('0') && !written.contains(char::is_alphabetic);
        let is_it = |said: &(u32, u32)| {
            *said == (hour, minute) || (may_be_later && (said.0 + 12, said.1) == (hour, minute))
        };
        it.readings.iter().any(is_it)
    });
    let is_hour = |word: &str| {
        let number = word.trim_end_matches(['h', 's']).parse::<u32>();
        number.is_ok_and(|it| it == hour || it.checked_add(12) == Some(hour))
    };
    let has_minutes = || minute == 0 || source.has_word(|word| word.parse() == Ok(minute));
    is_written || (!gives_one(source) && source.has_word(is_hour) && has_minutes())
}
