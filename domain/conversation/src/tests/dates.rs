//! Today is Tuesday 1 September 2026.

use super::*;

fn is_sent(locale: Locale, message: &str, arguments: &Value) -> bool {
    let names: Vec<&str> = arguments
        .as_object()
        .unwrap()
        .keys()
        .map(|it| &**it)
        .collect();
    let fields = names.iter().map(|name| (*name, json!({}))).collect();
    let chat = Chat::taking(object(fields, &names));
    let turn = Turn {
        locale,
        ..chat.turn(message)
    };
    let planned = plan(&turn, chat.catalog.eligible(), look_up(arguments.clone()));
    matches!(planned, Plan::Call(..))
}

/// Each case is a message, a call that it means, and one that it does not.
fn check<const N: usize>(cases: [(&str, Value, Value); N]) {
    let locale = Language::Es.into();
    for (message, right, wrong) in cases {
        assert!(is_sent(locale, message, &right), "{message}: {right}");
        assert!(!is_sent(locale, message, &wrong), "{message}: {wrong}");
    }
}

fn day(date: &str) -> Value {
    json!({"date": date})
}

fn range(from: &str, to: &str) -> Value {
    json!({"from": from, "to": to})
}

#[test]
fn a_call_agrees_with_the_date_that_was_said() {
    check([
        ("ayer", day("2026-08-31"), day("2026-08-30")),
        ("el sábado", day("2026-09-05"), day("2026-09-06")),
        ("03/12/2027", day("2027-12-03"), day("2027-03-12")),
        ("3 de mayo de 2022", day("05-03-2022"), day("05-04-2022")),
        (
            "what is coming back this week",
            range("2026-08-31", "2026-09-06"),
            range("2026-09-07", "2026-09-13"),
        ),
        ("mañana a la tarde", day("2026-09-02"), day("2026-09-03")),
        (
            "a fines de agosto",
            range("2026-08-22", "2026-08-31"),
            range("2026-07-22", "2026-08-31"),
        ),
        ("mis turnos", day("2026-09-01"), day("2026-09-20")),
        (
            "el año pasado",
            json!({"year": 2025}),
            json!({"year": 2026}),
        ),
        (
            "last month",
            json!({"month": "2026-08"}),
            json!({"month": "2026-07"}),
        ),
        ("en julio", json!({"mes": 7}), json!({"mes": 8})),
        (
            "a las 3 de la tarde",
            json!({"hora": "15:00"}),
            json!({"hora": "16:00"}),
        ),
        (
            "tomorrow at 3pm",
            day("2026-09-02T15:00:00Z"),
            day("2026-09-02T13:00:00Z"),
        ),
        (
            "last month",
            range("2026-08-01", "2026-08-31"),
            range("2026-08-01", "2026-08-30"),
        ),
        (
            "this year",
            range("2026-01-01", "2026-09-01"),
            range("2025-01-01", "2026-09-01"),
        ),
        (
            "desde el 10 de agosto",
            range("2026-08-10", "2026-09-01"),
            range("2026-08-01", "2026-09-01"),
        ),
        (
            "del 5 al 12 de agosto",
            range("2026-08-05", "2026-08-12"),
            range("2026-07-05", "2026-08-12"),
        ),
        (
            "the past 7 days",
            range("2026-08-25", "2026-09-01"),
            range("2026-08-01", "2026-09-01"),
        ),
        (
            "lately",
            range("2026-08-02", "2026-09-01"),
            range("2025-08-02", "2026-09-01"),
        ),
    ]);
}

#[test]
fn everyday_ways_of_giving_a_day_a_range_or_an_hour_are_read() {
    check([
        (
            "el miércoles de la semana que viene",
            day("2026-09-09"),
            day("2026-09-02"),
        ),
        ("de hoy en ocho", day("2026-09-08"), day("2026-09-01")),
        ("para el 15", day("2026-09-15"), day("2026-09-01")),
        ("in 3 days", day("2026-09-04"), day("2026-08-29")),
        ("on halloween day", day("2026-10-31"), day("2026-09-01")),
        ("new year's eve", day("2026-12-31"), day("2027-01-01")),
        (
            "party of six, october 3rd",
            day("2026-10-03"),
            day("2026-11-06"),
        ),
        (
            "de aqui al viernes",
            range("2026-09-01", "2026-09-04"),
            range("2026-09-02", "2026-09-04"),
        ),
        (
            "w/c 14th sep",
            range("2026-09-14", "2026-09-20"),
            range("2026-09-14", "2026-09-27"),
        ),
        ("for thanksgiving", day("2026-11-26"), day("2026-09-01")),
        (
            "aug 20-24",
            range("2026-08-20", "2026-08-24"),
            range("2026-08-20", "2026-08-20"),
        ),
        (
            "next week",
            range("2026-09-07", "2026-09-13"),
            range("2026-09-01", "2026-09-07"),
        ),
        (
            "the week of the 14th",
            range("2026-09-14", "2026-09-20"),
            range("2026-09-14", "2026-09-27"),
        ),
        (
            "friday to sunday",
            range("2026-09-04", "2026-09-06"),
            range("2026-09-06", "2026-09-04"),
        ),
        (
            "a las cinco menos cuarto",
            json!({"time": "16:45"}),
            json!({"time": "17:00"}),
        ),
        (
            "tipo 4 y media",
            json!({"time": "16:30"}),
            json!({"time": "16:00"}),
        ),
        (
            "mañana a las cuatro",
            json!({"time": "16:00"}),
            json!({"time": "11:00"}),
        ),
        (
            "order 15 due tomorrow",
            day("2026-09-02"),
            day("2026-09-15"),
        ),
        ("el 12 a las 9:30", day("2026-09-12"), day("2026-09-09")),
        (
            "sep 30 to the 2nd",
            range("2026-09-30", "2026-10-02"),
            range("2026-09-30", "2026-11-02"),
        ),
        ("2-4pm", json!({"time": "14:00"}), json!({"time": "02:00"})),
        (
            "a room tonight",
            json!({"check_out": "2026-09-02"}),
            json!({"check_out": "2026-09-03"}),
        ),
        (
            "sep 12 at 9pm for 2",
            json!({"date": "2026-09-12", "guests": 2}),
            json!({"date": "2026-09-12", "guests": 12}),
        ),
        (
            "friday 4 people at 9pm",
            json!({"date": "2026-09-04", "guests": 4}),
            json!({"date": "2026-09-04", "guests": 9}),
        ),
    ]);
}

#[test]
fn a_part_of_a_period_is_that_part() {
    check([
        (
            "la segunda semana de agosto",
            range("2026-08-08", "2026-08-14"),
            range("2026-08-17", "2026-08-23"),
        ),
        (
            "last week of july",
            range("2026-07-25", "2026-07-31"),
            range("2026-07-01", "2026-07-07"),
        ),
        (
            "los primeros 10 días de julio",
            range("2026-07-01", "2026-07-10"),
            range("2026-07-01", "2026-07-20"),
        ),
        (
            "last quarter of 2024",
            range("2024-10-01", "2024-12-31"),
            range("2026-04-01", "2026-06-30"),
        ),
        (
            "first half of last year",
            range("2025-01-01", "2025-06-30"),
            range("2025-07-01", "2025-12-31"),
        ),
        (
            "segunda quincena de julio",
            range("2026-07-16", "2026-07-31"),
            range("2026-07-01", "2026-07-15"),
        ),
        (
            "H2 2025",
            range("2025-07-01", "2025-12-31"),
            range("2025-01-01", "2025-06-30"),
        ),
        (
            "week 30",
            range("2026-07-20", "2026-07-26"),
            range("2026-07-27", "2026-08-02"),
        ),
        (
            "last spring",
            range("2026-03-01", "2026-05-31"),
            range("2026-07-01", "2026-08-31"),
        ),
        (
            "el último viernes de octubre",
            day("2026-10-30"),
            day("2026-10-23"),
        ),
        ("el 20 del mes pasado", day("2026-08-20"), day("2026-09-20")),
    ]);
}

#[test]
fn a_date_may_be_glued_misspelt_or_counted_from_another() {
    check([
        ("15oct", day("2026-10-15"), day("2026-09-15")),
        ("el savado", day("2026-09-05"), day("2026-09-06")),
        ("octuber 3", day("2026-10-03"), day("2026-09-03")),
        ("october twenty-third", day("2026-10-23"), day("2026-10-20")),
        ("el dia antes del 15", day("2026-09-14"), day("2026-09-15")),
        ("two fridays ago", day("2026-08-21"), day("2026-08-28")),
        ("in a fortnight", day("2026-09-15"), day("2026-09-08")),
        (
            "last 48 hours",
            range("2026-08-30", "2026-09-01"),
            range("2026-08-25", "2026-09-01"),
        ),
        (
            "last 30d",
            range("2026-08-02", "2026-09-01"),
            range("2026-07-02", "2026-09-01"),
        ),
        (
            "3/8-15/8",
            range("2026-08-03", "2026-08-15"),
            range("2026-08-03", "2026-08-25"),
        ),
        (
            "next monday to thursday",
            range("2026-09-07", "2026-09-10"),
            range("2026-09-07", "2026-09-17"),
        ),
    ]);
}

#[test]
fn a_season_is_that_of_the_users_hemisphere() {
    let january = range("2025-12-21", "2026-03-20");
    for (tag, expected) in [("es-AR", true), ("es-ES", false)] {
        let locale = Locale::parse(tag).unwrap();
        assert_eq!(is_sent(locale, "el verano pasado", &january), expected);
    }
}

#[test]
fn a_date_is_read_in_the_users_zone_and_order() {
    let american = Locale::parse("en-US").unwrap();
    assert!(is_sent(
        american,
        "03/12/2027",
        &json!({"date": "2027-03-12"})
    ));
    assert!(!is_sent(
        american,
        "03/12/2027",
        &json!({"date": "2027-12-03"})
    ));

    // At noon UTC it is already Wednesday there.
    let ahead = american.in_zone("Pacific/Kiritimati".parse().unwrap());
    assert!(is_sent(ahead, "yesterday", &json!({"date": "2026-09-01"})));
    assert!(!is_sent(ahead, "yesterday", &json!({"date": "2026-08-31"})));
}

#[test]
fn an_hour_is_the_users_and_not_utcs() {
    let locale = Locale::parse("en-US").unwrap();
    let new_york = locale.in_zone("America/New_York".parse().unwrap());
    for (moment, expected) in [
        ("2026-09-02T19:00:00Z", true),
        ("2026-09-02T15:00:00-04:00", true),
        ("2026-09-02T15:00:00Z", false),
    ] {
        let arguments = json!({"at": moment});
        assert_eq!(is_sent(new_york, "tomorrow at 3pm", &arguments), expected);
    }
}
