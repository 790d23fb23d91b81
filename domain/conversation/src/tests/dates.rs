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

fn range(from: &str, to: &str) -> Value {
    json!({"from": from, "to": to})
}

#[test]
fn a_call_agrees_with_the_date_that_was_said() {
    let day = |date: &str| json!({"date": date});
    for (message, right, wrong) in [
        ("ayer", day("2026-08-31"), day("2026-08-30")),
        ("el sábado", day("2026-09-05"), day("2026-09-06")),
        ("03/12/2027", day("2027-12-03"), day("2027-03-12")),
        ("3 de mayo de 2022", day("05-03-2022"), day("05-04-2022")),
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
    ] {
        let locale = Language::Es.into();
        assert!(is_sent(locale, message, &right), "{message}: {right}");
        assert!(!is_sent(locale, message, &wrong), "{message}: {wrong}");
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
