use super::*;

/// Whether the model may make the same call again for `follow_up`.
fn may_repeat(first: &str, arguments: &Value, follow_up: &str) -> bool {
    let mut fields: Value = map(arguments.clone())
        .keys()
        .map(|it| (it, json!({})))
        .collect();
    fields["state"] = json!({"type": "string", "maxLength": 9, "enum": ["open", "closed"]});
    let mut chat = Chat::taking(object(fields, &[]));
    let result = json!({"email": "ana@x.com", "owner": "Sosa"});
    let call = chat.run(first, look_up(arguments.clone()), result);
    assert!(call.starts_with("lookup_person"), "{first}: {call}");
    chat.send(follow_up, look_up(arguments.clone())) == call
}

#[test]
fn an_old_value_gives_way_to_a_new_one_of_its_kind() {
    let building = json!({"building": "Torres del Parque"});
    for (first, arguments, follow_up) in [
        (
            "deuda de torres del parque",
            &building,
            "lo mismo pero en guemes",
        ),
        (
            "deuda de torres del parque",
            &building,
            "¿y Altos de Núñez?",
        ),
        (
            "is globex out of seats",
            &json!({"name": "Globex"}),
            "what about initech",
        ),
        (
            "precio de la aspirina",
            &json!({"name": "aspirina"}),
            "y el ibuprofeno?",
        ),
        (
            "ship to houston",
            &json!({"city": "Houston"}),
            "how much to austin",
        ),
        (
            "shops in Denver",
            &json!({"city": "Denver"}),
            "is there anything in Boulder?",
        ),
        (
            "Laura Chen's room",
            &json!({"name": "Laura Chen"}),
            "now Tom Reed and his room",
        ),
        (
            "socio 4471",
            &json!({"nro": 4471}),
            "y marta gomez cuanto debe",
        ),
        (
            "dni 30123456",
            &json!({"dni": "30123456"}),
            "y los de mi hijo?",
        ),
        (
            "order A-17",
            &json!({"id": "A-17"}),
            "what about my other order",
        ),
        (
            "con la Dra. Paz",
            &json!({"name": "Dra. Paz"}),
            "y la dra gomez tiene?",
        ),
        (
            "cars in Tampa",
            &json!({"city": "Tampa"}),
            "same days but orlando",
        ),
        (
            "dra vidal",
            &json!({"name": "Vidal"}),
            "y soto es mas barato?",
        ),
        (
            "en retiro",
            &json!({"centro": "Retiro"}),
            "y en el otro centro",
        ),
        (
            "flats in leeds",
            &json!({"city": "Leeds"}),
            "can you check york as well",
        ),
        ("a las 18", &json!({"hora": "18:00"}), "y a las 20?"),
        ("unit 4b", &json!({"unit": "4B"}), "y el 7a?"),
        (
            "order MX-57904",
            &json!({"id": "MX-57904"}),
            "sorry, it was 58213",
        ),
        (
            "for 60 months",
            &json!({"term_months": 60}),
            "what about 3 yrs",
        ),
        (
            "gastos de julio",
            &json!({"month": "2026-07"}),
            "y el mes anterior?",
        ),
        ("open ones", &json!({"state": "open"}), "closed?"),
    ] {
        assert!(!may_repeat(first, arguments, follow_up), "{follow_up}");
    }
}

#[test]
fn an_old_value_stays_while_nothing_replaces_it() {
    let ana = json!({"name": "Ana Paz"});
    for follow_up in [
        "and her phone number?",
        "¿y el vencimiento?",
        "y debe algo?",
        "is she away?",
        "y sosa?",
        "email?",
        "is she in Madrid?",
        "show that again please",
    ] {
        assert!(may_repeat("find Ana Paz", &ana, follow_up), "{follow_up}");
    }
}

/// Whether booking `id` may be looked up for `follow_up`, after a list of two bookings.
fn may_pick(follow_up: &str, id: u32) -> bool {
    let mut chat = Chat::taking(object(json!({"booking_id": {"type": "integer"}}), &[]));
    let bookings = json!([
        {"booking_id": 48213, "guest": "Laura Chen", "kind": "double", "from": "2026-10-02"},
        {"booking_id": 57904, "guest": "Omar Diaz", "kind": "suite", "due": 74.6, "total": 940, "from": "2026-11-20"},
    ]);
    chat.run("my bookings", look_up(json!({})), bookings);
    let outcome = chat.send(follow_up, look_up(json!({"booking_id": id})));
    outcome.contains(&id.to_string())
}

#[test]
fn an_identifier_belongs_to_the_row_that_is_meant() {
    for follow_up in [
        "the second one",
        "y el 2do?",
        "what does omar owe",
        "the last one",
        "bill for the suite",
        "the $74.60 one",
        "the 940 one",
        "open number 2",
        "the november one",
        "la del 20 de noviembre",
        "and the other one, omar",
    ] {
        assert!(may_pick(follow_up, 57904), "{follow_up}");
        assert!(!may_pick(follow_up, 48213), "{follow_up}");
    }
    assert!(!may_pick("and Tom Reed's bill?", 48213));
    assert!(may_pick("not Omar's, the other", 48213));
    assert!(may_pick("Laura's second night", 48213));
    assert!(may_pick("and lau's bill?", 48213));
    assert!(may_pick("when did she pay last?", 48213));
}

#[test]
fn a_row_does_not_change_unasked() {
    for (sku, is_sent) in [("RF-51", true), ("RF-33", false)] {
        let mut chat = Chat::taking(object(json!({"sku": text(), "branch": text()}), &[]));
        chat.run(
            "parts",
            look_up(json!({})),
            json!([{"sku": "RF-33"}, {"sku": "RF-51"}]),
        );
        chat.send("the second one", look_up(json!({"sku": "RF-51"})));
        let outcome = chat.send(
            "and in Leeds?",
            look_up(json!({"sku": sku, "branch": "Leeds"})),
        );
        assert_eq!(outcome.contains(sku), is_sent, "{sku}");
    }
}

#[test]
fn an_older_subject_comes_back_only_when_it_is_named() {
    for (follow_up, is_sent) in [("and tomorrow?", false), ("ana tomorrow?", true)] {
        let mut chat = Chat::taking(object(json!({"name": text(), "day": text()}), &["name"]));
        chat.send("Ana Paz", look_up(json!({"name": "Ana Paz"})));
        chat.send("Eva Ruiz", look_up(json!({"name": "Eva Ruiz"})));
        let call = look_up(json!({"name": "Ana Paz", "day": "2026-09-02"}));
        assert_eq!(
            chat.send(follow_up, call).contains("Ana"),
            is_sent,
            "{follow_up}"
        );
    }
}

#[test]
fn an_amount_is_no_rival_of_a_code() {
    assert!(may_repeat(
        "EXP-2304",
        &json!({"id": "EXP-2304"}),
        "is it 74.60?"
    ));
}

#[test]
fn the_one_after_counts_from_the_last_call() {
    let range = |from, to| json!({"from": from, "to": to});
    for (first, arguments, follow_up, moved) in [
        (
            "this weekend",
            range("2026-09-05", "2026-09-06"),
            "the one after",
            range("2026-09-12", "2026-09-13"),
        ),
        (
            "en julio",
            range("2026-07-01", "2026-07-31"),
            "y el anterior?",
            range("2026-06-01", "2026-06-30"),
        ),
        (
            "el viernes",
            json!({"from": "2026-09-04"}),
            "el siguiente viernes",
            json!({"from": "2026-09-11"}),
        ),
        (
            "oct 15 to 18",
            range("2026-10-15", "2026-10-18"),
            "push it back a week",
            range("2026-10-22", "2026-10-25"),
        ),
        (
            "oct 15 to 18",
            range("2026-10-15", "2026-10-18"),
            "make it 5 nights",
            range("2026-10-15", "2026-10-20"),
        ),
        (
            "oct 15 to 18",
            range("2026-10-15", "2026-10-18"),
            "from oct 22 instead",
            range("2026-10-22", "2026-10-25"),
        ),
        (
            "in june",
            range("2026-06-01", "2026-06-30"),
            "same month last year",
            range("2025-06-01", "2025-06-30"),
        ),
        (
            "in june",
            range("2026-06-01", "2026-06-30"),
            "extend it through july",
            range("2026-06-01", "2026-07-31"),
        ),
        (
            "oct 15",
            json!({"from": "2026-10-15"}),
            "and the next day?",
            json!({"from": "2026-10-16"}),
        ),
        (
            "2024",
            json!({"year": 2024}),
            "y del anterior",
            json!({"year": 2023}),
        ),
    ] {
        let fields = json!({"from": text(), "to": text(), "year": {"type": "integer"}});
        let mut chat = Chat::taking(object(fields, &[]));
        chat.send(first, look_up(arguments.clone()));
        let outcome = chat.send(follow_up, look_up(moved.clone()));
        assert_eq!(outcome, format!("lookup_person {moved}"));
        assert!(!may_repeat(first, &arguments, follow_up), "{follow_up}");
    }
}

#[test]
fn a_stay_is_lengthened_from_its_end() {
    let stay = |to| look_up(json!({"from": "2026-09-12", "to": to}));
    for (to, is_sent) in [("2026-09-16", true), ("2026-09-15", false)] {
        let mut chat = Chat::taking(object(json!({"from": text(), "to": text()}), &[]));
        chat.send("sep 12 to 15", stay("2026-09-15"));
        assert_eq!(chat.send("one more night?", stay(to)).contains(to), is_sent);
    }
}

#[test]
fn a_detail_is_no_new_subject() {
    let policy = json!({"id": "88-1042"});
    for follow_up in ["sirve para Uruguay?", "y con Visa?"] {
        assert!(
            may_repeat("poliza 88-1042", &policy, follow_up),
            "{follow_up}"
        );
    }
}

#[test]
fn that_month_is_the_one_in_play() {
    for (month, is_sent) in [("2026-03", true), ("2026-04", false)] {
        let mut chat = Chat::taking(object(json!({"when": text()}), &["when"]));
        chat.send("2026-03-15", look_up(json!({"when": "2026-03-15"})));
        let call = look_up(json!({"when": format!("{month}-01")}));
        assert_eq!(
            chat.send("all of that month", call).contains(month),
            is_sent
        );
    }
}
