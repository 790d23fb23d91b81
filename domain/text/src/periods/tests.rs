use super::*;
use crate::plain::plain;

/// The readings of every mention, on Monday 4 January 2027.
fn readings(text: &str, order: Option<DateOrder>, anchor: Option<&str>) -> Vec<String> {
    let calendar = Calendar {
        today: "2027-01-04".parse().unwrap(),
        order,
        is_southern: None,
        anchors: Vec::from_iter(anchor.map(|it| Period::day(it.parse().unwrap()))),
    };
    let mentions = find_periods(&plain(text), &calendar);
    let all = mentions.iter().flat_map(|it| &it.readings);
    all.map(Period::to_string).collect()
}

#[test]
fn the_likeliest_reading_comes_first() {
    for (text, expected) in [
        ("ayer", "2027-01-03"),
        ("antes de ayer", "2027-01-02"),
        ("pasado mañana", "2027-01-06"),
        ("the day after tomorrow", "2027-01-06"),
        ("esta mañana", "2027-01-04"),
        ("last night", "2027-01-03"),
        ("hace tres días", "2027-01-01"),
        ("last month", "2026-12-01 to 2026-12-31"),
        ("el año pasado", "2026-01-01 to 2026-12-31"),
        ("la semana que viene", "2027-01-11 to 2027-01-17"),
        ("este fin de semana", "2027-01-09 to 2027-01-10"),
        ("the past 7 days", "2026-12-28 to 2027-01-04"),
        ("el sábado", "2027-01-09"),
        ("el viernes pasado", "2027-01-01"),
        ("el martes de la semana que viene", "2027-01-12"),
        ("next week on tuesday", "2027-01-12"),
        ("de hoy en ocho", "2027-01-11"),
        ("the second monday of march", "2027-03-08"),
        ("easter", "2027-03-15 to 2027-04-26"),
        ("el viernes 15", "2027-01-15"),
        ("noviembre", "2026-11-01 to 2026-11-30"),
        ("marzo del año pasado", "2026-03-01 to 2026-03-31"),
        ("el primero de marzo", "2027-03-01"),
        ("Dec 5th, 2025", "2025-12-05"),
        ("del 5 al 12 de diciembre", "2026-12-05"),
        ("11/2026", "2026-11-01 to 2026-11-30"),
        ("Q3 2026", "2026-07-01 to 2026-09-30"),
        ("el segundo semestre", "2026-07-01 to 2026-12-31"),
        ("en el cuarto trimestre", "2026-10-01 to 2026-12-31"),
        ("in 3 days", "2027-01-07"),
        ("a song of '14", "2014-01-01 to 2014-12-31"),
        ("since xmas", "2026-12-25"),
        ("2026-09-02T10:00", "2026-09-02"),
    ] {
        let found = readings(text, None, None);
        assert_eq!(found.first().map(String::as_str), Some(expected), "{text}");
    }
}

#[test]
fn figures_are_read_in_the_locales_order() {
    let read = |text, order| readings(text, order, None);
    let (day_first, month_first) = (Some(DateOrder::DayFirst), Some(DateOrder::MonthFirst));
    assert_eq!(read("03/12/2027", day_first), ["2027-12-03"]);
    assert_eq!(read("03/12/2027", month_first), ["2027-03-12"]);
    assert_eq!(read("03/12/2027", None), ["2027-12-03", "2027-03-12"]);
    assert_eq!(read("12/25/26", day_first), ["2026-12-25"]);
}

#[test]
fn the_month_before_counts_from_the_date_in_play() {
    let found = readings("y el mes anterior?", None, Some("2026-10-01"));
    assert_eq!(found, ["2026-09-01 to 2026-09-30", "2026-09-01"]);
}

#[test]
fn codes_and_amounts_are_no_dates() {
    for text in ["INV-2024x", "45.000,50", "order 58213 for Ana"] {
        assert_eq!(readings(text, None, None), [""; 0], "{text}");
    }
}
