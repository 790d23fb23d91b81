//! Values that the user gave in short. Each true one stands beside a neighbour that must be stopped.

use super::*;

/// Whether `value` is sent in a required field, after the calls of `before`.
fn is_sent(
    before: &[(&str, Value)],
    message: &str,
    (name, schema): (&str, &Value),
    value: &Value,
) -> bool {
    let mut chat = Chat::taking(object(json!({name: schema}), &[name]));
    for (message, value) in before {
        let outcome = chat.send(message, look_up(json!({name: value})));
        assert!(outcome.starts_with("lookup_person"), "{message}: {outcome}");
    }
    let outcome = chat.send(message, look_up(json!({name: value})));
    outcome.starts_with("lookup_person")
}

#[track_caller]
fn check(
    before: &[(&str, Value)],
    message: &str,
    field: (&str, &Value),
    [right, wrong]: [Value; 2],
) {
    assert!(
        is_sent(before, message, field, &right),
        "{message}: {right}"
    );
    assert!(
        !is_sent(before, message, field, &wrong),
        "{message}: {wrong}"
    );
}

fn described(description: &str) -> Value {
    json!({"type": "string", "maxLength": 40, "description": description})
}

#[test]
fn a_word_may_be_abbreviated_or_spelled_by_ear() {
    for (message, name, right, wrong) in [
        (
            "anyone in hr",
            "unit",
            "Human Resources",
            "Public Relations",
        ),
        (
            "los de rrhh",
            "unit",
            "Recursos Humanos",
            "Relaciones Públicas",
        ),
        (
            "the R&D budget",
            "unit",
            "Research and Development",
            "Research and Sales",
        ),
        (
            "accts payable",
            "unit",
            "Accounts Payable",
            "Accounts Receivable",
        ),
        (
            "ma. jose tapia",
            "name",
            "María José Tapia",
            "Ana José Tapia",
        ),
        ("st louis", "city", "Saint Louis", "San Louis"),
        ("philly", "city", "Philadelphia", "Phillips"),
        ("jhon smith", "name", "John Smith", "Joan Smith"),
        ("basquez", "name", "Vásquez", "Velásquez"),
        ("smith and sons", "company", "Smith & Sons", "Smith & Co"),
        ("in new york", "state", "NY", "NJ"),
    ] {
        check(&[], message, (name, &text()), [right.into(), wrong.into()]);
    }
}

#[test]
fn a_kind_may_be_inflected_or_clipped() {
    for (message, name, right, wrong) in [
        ("ops team", "group", "Operations", "Sales"),
        ("engineers", "group", "Engineering", "England"),
        (
            "ed fisica",
            "asignatura",
            "Educación Física",
            "Educación Cívica",
        ),
        ("camisas rojas", "color", "Rojo", "Rosa"),
        ("a plumber", "trade", "plumbing", "plastering"),
        ("german history", "country", "Germany", "Georgia"),
        ("austrian history", "country", "Austria", "Australia"),
    ] {
        check(&[], message, (name, &text()), [right.into(), wrong.into()]);
    }
    let shown = described("A site, such as Warehouse or Headquarters");
    check(
        &[],
        "the war site",
        ("site", &shown),
        ["Warehouse".into(), "Warwick".into()],
    );
}

#[test]
fn a_persons_name_is_neither_inflected_nor_guessed_from_a_letter() {
    let shown = described("A name, e.g. María Paz");
    for (message, value) in [
        ("mario paz", "María Paz"),
        ("j. patel", "James Patel"),
        ("ed smith", "Edmund Smith"),
        ("find ana paz.", "Ana Pazos"),
        ("sara", "Sarah"),
        ("chris lee", "Christopher Lee"),
        ("in 1 hr", "Helen Ross"),
        ("la dr", "Diana Ruiz"),
    ] {
        assert!(
            !is_sent(&[], message, ("name", &shown), &value.into()),
            "{value}"
        );
    }
}

#[test]
fn a_code_takes_the_prefix_and_the_zeros_that_its_schema_shows() {
    let matching = |pattern| json!({"type": "string", "maxLength": 40, "pattern": pattern});
    for (message, schema, right, wrong) in [
        ("staff 10442", described("e.g. E10001"), "E10442", "F10442"),
        (
            "order 77",
            matching(r"^ORD\-[0-9]+$"),
            "ORD-0077",
            "ORD-0770",
        ),
        ("socio 482", matching("^[0-9]{6}$"), "000482", "004820"),
        (
            "invoice 42",
            described("Like INV-2026-0001"),
            "INV-2026-0042",
            "INV-2025-0042",
        ),
        (
            "invoice 2025-42",
            described("Like INV-2026-0001"),
            "INV-2025-0042",
            "INV-2026-0042",
        ),
        (
            "factura 3-1245",
            described("p. ej. 0001-00000123"),
            "0003-00001245",
            "0001-00001245",
        ),
    ] {
        check(&[], message, ("id", &schema), [right.into(), wrong.into()]);
    }
    for (message, schema, guess) in [
        ("claim 2350", text(), "CLM-2350"),
        ("store 7", text(), "007"),
        ("order 12", matching("^[A-Z]-[0-9]+$"), "A-12"),
        ("order 12", matching("^ORD-[0-9]+|^RET-[0-9]+"), "ORD-12"),
        ("RET-77", described("Like ORD-0001"), "ORD-0077"),
    ] {
        assert!(
            !is_sent(&[], message, ("id", &schema), &guess.into()),
            "{guess}"
        );
    }
}

#[test]
fn several_words_may_make_one_quantity() {
    for (message, name, right, wrong) in [
        ("six figures", "min_salary", 100_000.0, 1_000_000.0),
        ("half a million", "amount", 500_000.0, 1_000_000.0),
        ("a quarter million", "amount", 250_000.0, 1_000_000.0),
        ("palo y medio", "monto", 1_500_000.0, 500_000.0),
        ("two and a half grand", "amount", 2_500.0, 2.5),
        ("a couple hundred", "amount", 200.0, 100.0),
        ("1.2m", "amount", 1_200_000.0, 120_000.0),
        ("two dozen", "quantity", 24.0, 12.0),
        ("three point five", "rate", 3.5, 3.0),
        ("45 dollars and 5 cents", "amount", 45.05, 45.5),
        ("1 1/2 hours", "minutes", 90.0, 150.0),
        ("un cuarto de hora", "minutos", 15.0, 25.0),
        ("me and my wife", "guests", 2.0, 3.0),
        ("con mi marido y 3 hijos", "personas", 5.0, 6.0),
    ] {
        check(
            &[],
            message,
            (name, &json!({})),
            [right.into(), wrong.into()],
        );
    }
    let integer = json!({"type": "integer"});
    check(
        &[],
        "more than 3",
        ("min_count", &integer),
        [4.into(), 2.into()],
    );
    assert!(!is_sent(
        &[],
        "me and my wife",
        ("room_id", &integer),
        &2.into()
    ));
    assert!(!is_sent(
        &[],
        "a room for my wife",
        ("guests", &integer),
        &2.into()
    ));
}

#[test]
fn a_follow_up_may_change_the_last_value() {
    for (first, message, name, [before, right, wrong]) in [
        (
            "under 450k",
            "make it 500",
            "price",
            [450_000, 500_000, 50_000].map(Value::from),
        ),
        (
            "20 kg",
            "double that",
            "weight_kg",
            [20, 40, 20].map(Value::from),
        ),
        (
            "80000",
            "y por la mitad?",
            "monto",
            [80_000, 40_000, 160_000].map(Value::from),
        ),
        (
            "for 4",
            "two more are coming",
            "guests",
            [4, 6, 8].map(Value::from),
        ),
        (
            "para 4",
            "uno menos",
            "personas",
            [4, 3, 5].map(Value::from),
        ),
        (
            "under 2000",
            "more than 500",
            "price",
            [2000, 500, 2500].map(Value::from),
        ),
        (
            "5000",
            "now 20",
            "price",
            [5000, 20, 20_000].map(Value::from),
        ),
        (
            "at 3pm",
            "an hour later?",
            "time",
            ["15:00", "16:00", "15:00"].map(Value::from),
        ),
        (
            "ibuprofeno 400",
            "y el de 600?",
            "item",
            ["ibuprofeno 400", "ibuprofeno 600", "ibuprofeno 800"].map(Value::from),
        ),
        (
            "Juan Paz",
            "and Ana?",
            "name",
            ["Juan Paz", "Ana", "Ana Paz"].map(Value::from),
        ),
    ] {
        check(
            &[(first, before)],
            message,
            (name, &json!({})),
            [right, wrong],
        );
    }
    let order = [("order 4471", json!(4471))];
    assert!(!is_sent(
        &order,
        "2 more",
        ("order_id", &json!({})),
        &4473.into()
    ));
}

#[test]
fn a_notation_is_the_models_unless_the_user_named_another() {
    check(
        &[],
        "how far, in km",
        ("unit", &text()),
        ["kilometers".into(), "miles".into()],
    );
    check(
        &[],
        "how far",
        ("unit", &text()),
        ["miles".into(), "4B".into()],
    );
    let layout = ("date_format", &text());
    check(
        &[],
        "her jobs",
        layout,
        ["YYYY-MM-DD".into(), "2020-01-01".into()],
    );
}

#[test]
fn a_term_is_no_amount() {
    let mut chat = Chat::taking(object(
        json!({"amount": {}, "term_months": {}}),
        &["amount"],
    ));
    let swapped = look_up(json!({"amount": 48, "term_months": 20000}));
    assert_eq!(
        chat.send("20,000 for 48 months", swapped),
        "ungrounded_value"
    );
}

#[test]
fn a_duration_gives_the_end_of_a_time() {
    let times = ["15:30".into(), "16:30".into()];
    check(&[], "2pm for 90 minutes", ("end_time", &text()), times);
}

#[test]
fn a_remark_beside_a_new_value_is_no_new_subject() {
    for (follow_up, is_sent) in [
        ("change of plans, 3 days", true),
        ("3 days in orlando", false),
    ] {
        let mut chat = Chat::taking(object(json!({"city": text(), "days": {}}), &["city"]));
        chat.send(
            "Tampa, 2 days",
            look_up(json!({"city": "Tampa", "days": 2})),
        );
        let outcome = chat.send(follow_up, look_up(json!({"city": "Tampa", "days": 3})));
        assert_eq!(outcome.contains("Tampa"), is_sent, "{follow_up}");
    }
}
