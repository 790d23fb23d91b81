//! Times of day as people say them, rewritten as a clock shows them.
//!
//! "Las 5 menos cuarto" becomes "las 4:45" and "2-4pm" becomes "2pm-4pm", which
//! [`find_times`](crate::times::find_times) can then read.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::pattern;

type Rewrite = fn(&Captures) -> Option<String>;

/// Each rule sees what the earlier ones wrote. Its `lead` and its `tail` are kept.
static RULES: LazyLock<Vec<(Regex, Rewrite)>> = LazyLock::new(|| {
    let edge = r"(?-u:\b)";
    let start = r"(?<lead>^|[^a-z0-9:.,/$-])";
    let cue = format!("(?<lead>{edge}(?:las|a la|at|tipo) )");
    let hour = "(?<hour>[01]?[0-9]|2[0-3])";
    let clock = "[0-9]{1,2}(?::[0-9]{2})?";
    let end = r"(?<tail>$|[ ?!;)\n]|[.,](?:$|[^0-9]))";
    let part = "(?:(?:de|por|a|en) la|in the|at|this|esta)";
    let joiner = "(?: ?[-–] ?| (?:to|till|until|and|or|a|y|o|hasta)(?: las)? )";
    let minutes = "(?<minutes>media|half|quarter|cuarto|[1-5][05])";

    #[rustfmt::skip]
    let rules: [(String, Rewrite); 16] = [
        (format!("{edge}(?:noon|midday|mediodia){edge}"), |_| Some("12:00pm".into())),
        (format!("{start}{hour} ?-?ish{edge}"), past),
        (format!("{start}{hour}(?<minutes>[0-5][05])(?<tail> ?[ap]m{edge})"), past),
        (format!("{cue}(?<minutes>half) {hour}{edge}"), past),
        (format!("(?<lead>{edge}a la )una{edge}"), |_| Some("1".into())),
        (format!(r"(?<lead>[0-9]|media) ?(?:a\.? ?m|{part} (?:manana|madrugada|morning)){edge}"), |_| Some(" am".into())),
        (format!(r"(?<lead>[0-9]|media) ?(?:p\.? ?m|{part} (?:tarde|noche|afternoon|evening|night)){edge}"), |_| Some(" pm".into())),
        (format!("{start}{minutes} past {hour}{edge}"), past),
        (format!("{start}(?<minutes>quarter) to {hour}{edge}"), short_of),
        (format!("{cue}{hour} menos {minutes}{edge}"), short_of),
        (format!("{cue}{hour} (?:y |con )?{minutes}{edge}"), past),
        (format!("{start}{hour} (?:y )?(?<minutes>media|[1-5][05])(?<tail> [ap]m{edge})"), past),
        (format!("{start}{hour} y (?<minutes>media){edge}"), past),
        (format!("{start}(?<from>{clock})(?<joiner>{joiner})(?<to>{clock}) (?<half>[ap]m){edge}"), range),
        (format!("{cue}(?<from>{clock})(?<joiner>{joiner})(?<to>{clock})(?: ?hs)?{end}"), range),
        (format!("{cue}{hour}(?: ?hs| o'?clock)?{end}"), past),
    ];
    let compile = |(source, rewrite): (String, Rewrite)| (pattern(&source), rewrite);
    rules.into_iter().map(compile).collect()
});

/// `text` is as [`crate::plain::plain`] gives it.
pub fn as_on_a_clock(text: &str) -> String {
    let apply = |text: String, (rule, rewrite): &(Regex, Rewrite)| {
        let rewritten = rule.replace_all(&text, |parts: &Captures| match rewrite(parts) {
            Some(time) => [part(parts, "lead"), &time, part(parts, "tail")].concat(),
            None => parts[0].to_owned(),
        });
        rewritten.into_owned()
    };
    RULES.iter().fold(text.to_owned(), apply)
}

fn part<'a>(parts: &Captures<'a>, name: &str) -> &'a str {
    parts.name(name).map_or("", |it| it.as_str())
}

fn minutes(parts: &Captures) -> Option<u32> {
    match part(parts, "minutes") {
        "" => Some(0),
        "media" | "half" => Some(30),
        "quarter" | "cuarto" => Some(15),
        digits => digits.parse().ok(),
    }
}

fn past(parts: &Captures) -> Option<String> {
    Some(format!("{}:{:02}", &parts["hour"], minutes(parts)?))
}

fn short_of(parts: &Captures) -> Option<String> {
    let hour = match parts["hour"].parse::<u32>().ok()? {
        1 => 12,
        other => other.checked_sub(1)?,
    };
    Some(format!("{hour}:{:02}", 60 - minutes(parts)?))
}

/// The start of "2-4pm" is after noon too, and that of "11-1pm" is not.
fn range(parts: &Captures) -> Option<String> {
    let hour = |name: &str| parts[name].split(':').next()?.parse::<u32>().ok();
    let (from, to) = (hour("from")?, hour("to")?);
    let halves = match (part(parts, "half"), from % 12 <= to % 12) {
        // "A las 9 y 4 personas" has one time.
        ("", _) if to < from && !parts["joiner"].contains("las") => return None,
        ("", _) => ["", ""],
        (_, _) if from > 12 => return None,
        (half, true) => [half, half],
        ("am", false) => ["pm", "am"],
        (half, false) => ["am", half],
    };
    let time = |name, half| match part(parts, name) {
        whole if whole.contains(':') => format!("{whole}{half}"),
        hour => format!("{hour}:00{half}"),
    };
    let (start, end) = (time("from", halves[0]), time("to", halves[1]));
    (from < 24 && to <= 24).then(|| [&start, &parts["joiner"], &end].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain::plain;

    #[test]
    fn spoken_times_become_figures() {
        for (said, written) in [
            ("a las cuatro", "a las 4:00"),
            ("a la una y media", "a la 1:30"),
            ("tipo 4 y media de la tarde", "tipo 4:30 pm"),
            ("las cinco menos cuarto", "las 4:45"),
            ("half past 3", "3:30"),
            ("quarter to one", "12:45"),
            ("ten thirty am", "10:30 am"),
            ("2-4pm", "2:00pm-4:00pm"),
            ("11 to 1:30 p.m", "11:00am to 1:30pm"),
            ("entre las 9 y las 11", "entre las 9:00 y las 11:00"),
            ("at half three", "at 3:30"),
            ("7ish", "7:00"),
            ("730pm", "7:30 pm"),
            ("at noon", "at 12:00 pm"),
        ] {
            assert_eq!(as_on_a_clock(&plain(said)), written);
        }
    }

    #[test]
    fn other_numbers_stay() {
        for text in [
            "at 5%",
            "at 4.5 stars",
            "at 123 main st",
            "10 to 6",
            "dec 20-24",
        ] {
            assert_eq!(as_on_a_clock(text), text);
        }
    }
}
