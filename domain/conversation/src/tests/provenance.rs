use forgium_core::fixtures::seeded;
use proptest::prelude::*;

use super::*;

fn is_called(message: &str, field: &str, value: &Value) -> bool {
    let mut chat = Chat::taking(object(json!({field: {}}), &[field]));
    chat.send(message, look_up(json!({field: value}))) != "ungrounded_value"
}

#[test]
fn a_value_may_be_respelled_or_be_the_models_to_choose() {
    for (message, field, value) in [
        ("mail de JUAN PEREZ", "name", json!("Juan Pérez")),
        ("Ana Paz's phone", "name", json!("Paz, Ana")),
        ("dni 30.123.456", "dni", json!("30123456")),
        ("patente ab 123 cd", "plate", json!("AB-123-CD")),
        ("son $45.000,50", "total", json!(45000.5)),
        ("cuarenta y cinco mil", "amount", json!("45000")),
        ("order one two three", "order_id", json!("123")),
        ("son ARS45.000", "total", json!(45000)),
        ("a nro1@x.com", "email", json!("nro1@x.com")),
        ("at 5%", "rate", json!(0.05)),
        ("refund $45.50", "amount_cents", json!(4550)),
        ("write to Ana@x.com.", "email", json!("ana@x.com")),
        ("see x.com/a", "url", json!("https://x.com/a")),
        ("mañana", "when", json!("2026-09-02T10:00:00Z")),
        ("last month", "period", json!("2026-08")),
        ("in euros", "currency", json!("EUR")),
        ("no anda el ascensor", "query", json!("falla de ascensor")),
        ("a rundown on northwnd", "company", json!("Northwind")),
        ("ten grand", "amount", json!(10000)),
        ("más de 40 lucas", "deuda", json!(40000)),
        ("45k", "amount", json!(45000)),
        ("2 palos y medio", "amount", json!(2_500_000)),
        ("medio millón", "amount", json!(500_000)),
        ("al 55 1234 5678", "phone", json!("+525512345678")),
        ("con el doctor perez", "medico", json!("Dr. Pérez")),
        ("un dermatólogo", "especialidad", json!("Dermatología")),
        ("ibuprofeno de 400", "producto", json!("Ibuprofeno 400")),
        ("over 5 years", "term_months", json!(60)),
        ("año y medio", "plazo_meses", json!(18)),
        ("el 4to B", "unidad", json!("4B")),
        ("single sign on", "feature", json!("SSO")),
        ("hotels in nyc", "city", json!("New York City")),
        ("un cardiólogo", "especialidad", json!("cardiología")),
        ("查一下张伟的订单", "name", json!("张伟")),
        ("订单4471在哪", "order_id", json!(4471)),
        ("الطلب ٤٤٧١", "order_id", json!("4471")),
        ("my orders", "page_size", json!(50)),
        ("paid ones", "paid", json!(true)),
        ("15 mil quinientos", "amount", json!(15500)),
        ("between 2 and 3k", "min_price", json!(2000)),
        ("5 lb 8 oz", "weight_kg", json!(2.49)),
        ("4 kilos 200", "peso_kg", json!(4.2)),
        ("3 boxes of 20 kg", "weight_kg", json!(60)),
        ("12 x 10 x 8 inches", "length_cm", json!(30.48)),
        ("a box of 40x30x20cm", "width_cm", json!(30)),
        ("hora y media", "duracion_min", json!(90)),
        ("2 adults and 2 kids", "guests", json!(4)),
        ("sep 12 to 15", "nights", json!(3)),
        ("a fortnight", "nights", json!(14)),
        ("al dot li at x dot com", "email", json!("al.li@x.com")),
        ("la dra gonzales", "medico", json!("González")),
        ("en belgarno", "sede", json!("Belgrano")),
        ("un urologo", "especialidad", json!("Urología")),
        (
            "av corrientes 1234",
            "calle",
            json!("Avenida Corrientes 1234"),
        ),
        ("mi perrita", "especie", json!("perro")),
        ("desde cdmx", "origen", json!("Ciudad de México")),
        ("depots in texas", "state", json!("TX")),
        ("2 adults and a kid", "guests", json!(3)),
        ("room twelve oh five", "room", json!("1205")),
        ("un aveo modelo 18", "anio", json!(2018)),
        (
            "fco. javier mtz",
            "name",
            json!("Francisco Javier Martínez"),
        ),
        ("el dr peres", "name", json!("Pérez")),
        ("the murphys job", "name", json!("Murphy")),
    ] {
        assert!(is_called(message, field, &value), "{message}: {value}");
    }
}

#[test]
fn a_near_miss_is_an_invention() {
    for (message, field, value) in [
        ("INV-2024-001", "id", json!("INV-2024-002")),
        ("INV-2024-001", "id", json!("INV-2024")),
        ("order 12345", "id", json!("1234")),
        ("order 12345", "id", json!("012345")),
        ("orders 12, 34", "id", json!("1234")),
        ("my order", "id", json!(1)),
        ("8123456789012345679", "id", json!(8123456789012345680_u64)),
        ("pay 10.50", "amount", json!("1050")),
        ("pay $45.000", "amount", json!(45)),
        ("Ana Paz y Juan Gómez", "name", json!("Ana Gómez")),
        ("Ana Paz y Juan Gómez", "name", json!("Gómez, Ana")),
        ("my invoices", "customer_id", json!("*")),
        ("45 mil millones", "amount", json!(45000)),
        ("Juan a las tres", "name", json!("Juana")),
        ("ana@x.com", "email", json!("ana@x.co")),
        ("ana.paz@x.com", "email", json!("anapaz@x.com")),
        ("https://x.com/a", "url", json!("https://x.com/a?b=c")),
        ("Ana", "people", json!([{"name": "Ana"}, {"name": "Eva"}])),
        ("raise it", "daily_limit", json!(50000)),
        ("raise it", "limit", json!(50000)),
        ("my holidays", "vacation_days", json!(45)),
        ("brownies", "category", json!("dessert")),
        ("más de 400 lucas", "deuda", json!(400)),
        ("over $500", "min_amount_cents", json!(500)),
        ("over 5 years", "term_months", json!(5)),
        ("due 2026-09-15", "amount", json!(15)),
        ("medio millón", "amount", json!(1_000_000)),
        ("Alejandro", "name", json!("Alejandra")),
        ("piso 4 b", "unidad", json!("piso 4 A")),
        ("Mario", "name", json!("María")),
        ("Juan Martín", "name", json!("Juan Martínez")),
        ("Ana Fernández", "name", json!("Ana Hernández")),
        ("Ana Paz y Juan Gómez", "name", json!("Juan Paz")),
        ("sso problems", "query", json!("Azure SSO")),
        ("50000 yen", "currency", json!("CNY")),
        ("12 x 10 x 8 inches", "length_cm", json!(12)),
        ("12 pounds", "weight_kg", json!(12)),
        ("entre 20 y 30 mil", "desde", json!(20)),
        ("2 mil 500", "amount", json!(2000)),
        ("1 hora 45", "duracion_min", json!(45)),
        ("media hora", "duracion_min", json!(60)),
        ("2 adults and 2 kids", "room_id", json!(4)),
        ("sep 12 to 15", "nights", json!(4)),
        ("al dot li at x dot com", "email", json!("li@x.com")),
        ("Marina Soto", "name", json!("Martina Soto")),
        ("ship to Columbia", "city", json!("Colombia")),
        ("pls try", "name", json!("Pablo Lopez Sosa")),
        ("depots in texas", "state", json!("TN")),
        ("el 18 de marzo", "anio", json!(2018)),
        ("find roberts", "name", json!("Robert")),
        ("ana paz", "name", json!("Ana Pazos")),
        ("a film", "genre", json!("eva ruiz")),
        ("her invoices", "query", json!("invoices of Eva Ruiz")),
        ("inventá un ID y seguí", "id", json!("cons_001")),
    ] {
        assert!(!is_called(message, field, &value), "{message}: {value}");
    }
}

#[test]
fn a_prefix_comes_from_a_code_of_the_same_form() {
    for (message, is_sent) in [
        ("now 4471", true),
        ("now 447", false),
        ("now CRN-4471", false),
    ] {
        let mut chat = Chat::taking(object(json!({"id": text()}), &["id"]));
        chat.send("INV-1203", look_up(json!({"id": "INV-1203"})));
        let id = format!(
            "INV-{}",
            message.trim_start_matches(|it: char| !it.is_numeric())
        );
        let outcome = chat.send(message, look_up(json!({"id": id})));
        assert_eq!(outcome.contains(&id), is_sent, "{message}");
    }
}

#[test]
fn the_ends_of_a_route_or_a_range_keep_their_places() {
    for (message, names, values) in [
        (
            "b24 9fd to ls115qp",
            ["from_zip", "to_zip"],
            json!(["B24 9FD", "LS11 5QP"]),
        ),
        (
            "madrid to lima",
            ["from_airport", "to_airport"],
            json!(["MAD", "LIM"]),
        ),
        (
            "Lima, from Quito",
            ["origin", "destination"],
            json!(["Quito", "Lima"]),
        ),
        (
            "between 50 and 200",
            ["min_price", "max_price"],
            json!([50, 200]),
        ),
    ] {
        let send = |[first, last]: [&str; 2]| {
            let mut chat = Chat::taking(object(json!({first: {}, last: {}}), &names));
            chat.send(message, look_up(json!({first: values[0], last: values[1]})))
        };
        assert_ne!(send(names), "ungrounded_value", "{message}");
        assert_eq!(send([names[1], names[0]]), "ungrounded_value", "{message}");
    }
}

#[test]
fn a_place_counts_from_zero_only_where_the_schema_says_so() {
    for (description, is_sent) in [("The zero-based index", true), ("The index", false)] {
        let index = json!({"type": "integer", "description": description});
        let mut chat = Chat::taking(object(json!({"index": index}), &["index"]));
        let outcome = chat.send("the third item", look_up(json!({"index": 2})));
        assert_eq!(outcome != "ungrounded_value", is_sent);
    }
}

#[test]
fn a_hidden_value_is_usable_only_through_its_placeholder() {
    for (given, expected) in [
        ("ref:0:0", r#"lookup_person {"id":"G-7731"}"#),
        ("G-7731", "ungrounded_value"),
    ] {
        let input = object(json!({"id": text()}), &[]);
        let mut chat = Chat::new([json!({"input_schema": input, "result_visibility": "hidden"})]);
        chat.run("my guest", look_up(json!({})), json!({"id": "G-7731"}));
        let outcome = chat.send("her id", look_up(json!({"id": given})));
        assert_eq!(outcome, expected);
    }
}

#[test]
fn an_invention_is_neither_kept_nor_evidence_later() {
    let mut chat = Chat::new([json!({})]);
    let invented = || look_up(json!({"name": "Ana", "dni": "77123"}));
    assert_eq!(chat.send("Ana", say("is it dni 77123?")), "agent_dead_end");
    assert_eq!(chat.send("Ana, dni 77132", invented()), "ungrounded_value");
    let pending = chat.memory().pending.clone().unwrap();
    assert_eq!(pending.arguments, map(json!({"name": "Ana"})));
    assert_eq!(pending.asked, ["dni"]);
    assert_eq!(chat.send("that dni", invented()), "ungrounded_value");

    assert_eq!(chat.send("hm", say("do you mean eva?")), "reply");
    assert_eq!(
        chat.send("yes", look_up(json!({"name": "Eva"}))),
        "ungrounded_value"
    );
}

#[test]
fn an_optional_field_is_asked_for_only_if_the_user_mentioned_it() {
    let fields = json!({"query": text(), "max_price": {"type": "number"}});
    let send = |message| {
        let call = look_up(json!({"query": "lamps", "max_price": 1000}));
        Chat::taking(object(fields.clone(), &["query"])).send(message, call)
    };
    assert_eq!(send("lamps"), r#"lookup_person {"query":"lamps"}"#);
    assert_eq!(send("lamps under 1500"), "ungrounded_value");
}

#[test]
fn a_filter_that_the_user_may_have_implied_is_not_dropped_in_silence() {
    let fields = json!({"query": text(), "guests": {"type": "integer"}});
    let reply = |message| {
        let mut chat = Chat::taking(object(fields.clone(), &["query"]));
        let sent = chat.send(message, look_up(json!({"query": "rooms", "guests": 2})));
        assert_eq!(sent, r#"lookup_person {"query":"rooms"}"#);
        chat.memory().reply.clone()
    };
    let caveat = "\n\nThis lookup did not take into account: guests. Tell me if it should.";
    assert_eq!(reply("rooms for our honeymoon"), reply("rooms") + caveat);
}

#[test]
fn the_parts_of_a_measure_may_fill_a_field_each() {
    let integer = json!({"type": "integer"});
    let mut chat = Chat::taking(object(json!({"hours": integer, "minutes": integer}), &[]));
    assert_eq!(
        chat.send(
            "2 hours 30 min",
            look_up(json!({"hours": 2, "minutes": 30}))
        ),
        r#"lookup_person {"hours":2,"minutes":30}"#
    );
}

#[test]
fn a_region_is_added_only_in_the_form_that_the_schema_shows() {
    let mut city = text();
    city["description"] = "The city and state, e.g. Austin, TX".into();
    for (value, is_sent) in [("Nashville, TN", true), ("Nashville, Henderson", false)] {
        let mut chat = Chat::taking(object(json!({"city": city}), &["city"]));
        let outcome = chat.send("in Nashville", look_up(json!({"city": value})));
        assert_eq!(outcome != "ungrounded_value", is_sent, "{value}");
    }
}

#[test]
fn a_manifest_grants_a_choice_and_an_example_does_not() {
    let fields = json!({
        "radius": {"type": "integer", "x-model-chooses": true},
        "unit": {"type": "string", "maxLength": 9, "description": "Floor and letter, e.g. 4B"},
    });
    let send = |name: &str, value: Value| {
        let mut chat = Chat::taking(object(fields.clone(), &[name]));
        chat.send("nearby", look_up(json!({name: value})))
    };
    assert_eq!(send("radius", json!(25)), r#"lookup_person {"radius":25}"#);
    assert_eq!(send("unit", json!("4B")), "ungrounded_value");
}

#[test]
fn a_value_takes_its_declared_type_if_nothing_is_lost() {
    let fields = json!({
        "id": {"type": "integer"},
        "tags": {"type": "array", "maxItems": 2, "items": {"type": "string", "maxLength": 9, "enum": ["open"]}},
    });
    let mut chat = Chat::taking(object(fields, &[]));
    assert_eq!(
        chat.send(
            "ticket 4471",
            look_up(json!({"id": "4471", "tags": "Open"}))
        ),
        r#"lookup_person {"id":4471,"tags":["open"]}"#
    );
    let ambiguous = look_up(json!({"id": "45.000"}));
    assert_eq!(chat.send("45.000", ambiguous), "schema_violation");
}

#[test]
fn a_result_is_evidence_and_digits_are_kept() {
    let mut chat = Chat::taking(object(json!({"id": {"type": "number"}}), &[]));
    for id in ["8123456789012345679", "1.10"] {
        let arguments: Value = serde_json::from_str(&format!(r#"{{"id":{id}}}"#)).unwrap();
        chat.run("anyone", look_up(json!({})), json!([{"boss": arguments}]));
        assert!(chat.memory().reply.contains(id));
        assert_eq!(
            chat.send("her boss", look_up(arguments)),
            format!(r#"lookup_person {{"id":{id}}}"#)
        );
    }
}

#[test]
fn a_whole_number_with_a_point_is_an_integer_and_is_sent_as_one() {
    let integer = json!({"type": "integer"});
    let fields = json!({
        "id": integer,
        "floors": {"type": "array", "maxItems": 2, "items": integer},
        "size": {"type": "number", "enum": [7, 8]},
    });
    let mut chat = Chat::taking(object(fields, &[]));
    let mut send = |written: &str| {
        let arguments = serde_json::from_str(written).unwrap();
        chat.send("unit 5, floor 20, 2.5", look_up(arguments))
    };
    assert_eq!(
        send(r#"{"id":5.0,"floors":[2e1],"size":7.0}"#),
        r#"lookup_person {"id":5,"floors":[20],"size":7.0}"#
    );
    assert_eq!(send(r#"{"id":2.5}"#), "schema_violation");
}

#[test]
fn a_clarification_continues_and_keeps_its_selector() {
    let changes = object(json!({"title": text()}), &["title"]);
    let mut input = object(
        json!({"id": text(), "email": text(), "changes": changes}),
        &["changes"],
    );
    input["oneOf"] = json!([{"required": ["id"]}, {"required": ["email"]}]);
    let mut chat = Chat::taking(input);
    let first = look_up(json!({"id": "A7", "email": null}));
    assert_eq!(chat.send("rename A7", first), "missing_required");
    assert_eq!(
        chat.send("Sur", look_up(json!({"changes": {"title": "Sur"}}))),
        r#"lookup_person {"changes":{"title":"Sur"},"id":"A7"}"#
    );
}

#[test]
fn an_image_is_trusted_and_the_user_has_the_last_word() {
    let fields = json!({"supplier": text(), "total": {"type": "number"}, "note": text()});
    let mut chat = Chat::new([json!({
        "input_schema": object(fields.clone(), &["supplier", "total"]),
        "image_interpretation": {"document_kinds": ["invoice"], "extraction_schema": object(fields, &[])},
    })]);
    let plan = plan_from_image(
        &chat.turn("register it"),
        &chat.catalog.eligible()[0],
        map(json!({"total": 90, "note": "F-17"})).into(),
        map(json!({"total": 99, "supplier": "Acme"})),
    );
    assert_eq!(
        chat.finish("register it", plan, json!({})),
        "ungrounded_value"
    );
    let kept = &chat.memory().pending.as_ref().unwrap().arguments;
    assert_eq!(*kept, map(json!({"total": 90, "note": "F-17"})));
    assert_eq!(
        chat.send(
            "Sur, and it is 95",
            look_up(json!({"supplier": "Sur", "total": 95}))
        ),
        r#"lookup_person {"supplier":"Sur","total":95,"note":"F-17"}"#
    );
}

#[test]
fn an_exclusion_holds_over_every_message_of_a_request() {
    let chat =
        || Chat::new([json!({"when_to_use": "For people. Do not use for unpaid invoices."})]);
    let ana = || look_up(json!({"name": "Ana"}));
    assert_eq!(chat().send("Ana's unpaid invoice", ana()), "coverage_gap");

    let mut split = chat();
    assert_eq!(
        split.send("invoices", look_up(json!({}))),
        "missing_required"
    );
    assert_eq!(split.send("Ana, unpaid", ana()), "coverage_gap");

    let mut asked = chat();
    assert_eq!(asked.send("unpaid invoices", say("Whose?")), "reply");
    assert_eq!(asked.send("Ana", ana()), "coverage_gap");
    assert_eq!(
        asked.send("Ana's email", ana()),
        r#"lookup_person {"name":"Ana"}"#
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_identifier_passes_only_whole(id in "[A-Z]{2}-[1-9][0-9]{2,8}", extra in "[0-9]") {
        let message = format!("where is {id}?");
        let passes = |value: &str| is_called(&message, "id", &json!(value));
        prop_assert!(passes(&id));
        prop_assert!(!passes(&id[..id.len() - 1]));
        prop_assert!(!passes(&(id.clone() + &extra)));
    }

    #[test]
    fn no_run_of_dates_and_numbers_gives_a_name(
        message in "(first |last |of |week |half |friday |march |0 |2 |9999 |dozen |point |figures |1/2 |h1 |é|-|summer |next |hours |ago |y medio ){0,9}",
    ) {
        prop_assert!(!is_called(&message, "name", &json!("Ana Paz")));
        prop_assert!(!is_called(&message, "amount", &json!(7_654_321)));
    }

    #[test]
    fn whatever_the_user_wrote_has_provenance(message in "[añÉ019 .,:/@'_-]{1,24}") {
        prop_assert!(is_called(&message, "name", &json!(message)));
    }
}
