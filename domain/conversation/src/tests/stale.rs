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
