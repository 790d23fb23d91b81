use super::*;

const RECOVERED: &str = r#"recovered list_unidades {"consorcio_nombre":"Torres del Agua"}"#;
const FOLLOW_UP: &str = "¿Me das las unidades?";

fn units(changes: Value) -> Value {
    let mut units = map(json!({
        "name": "list_unidades",
        "description": "Lista las unidades funcionales de un consorcio.",
        "when_to_use": "Cuando piden las unidades.",
        "input_schema": object(json!({"consorcio_nombre": text()}), &["consorcio_nombre"]),
    }));
    units.extend(map(changes));
    units.into()
}

fn one_building() -> Value {
    json!({"consorcios": [{"id": "c1", "nombre": "Torres del Agua"}]})
}

fn after_listing(others: &[Value], result: Value) -> Chat {
    let listing = json!({"name": "list_consorcios", "input_schema": object(json!({}), &[])});
    let mut chat = Chat::new(others.iter().cloned().chain([listing]));
    chat.run(
        "¿Qué consorcios tengo?",
        call("list_consorcios", json!({})),
        result,
    );
    chat
}

fn usual() -> Chat {
    after_listing(&[units(json!({}))], one_building())
}

#[test]
fn a_unique_name_completes_a_related_follow_up() {
    let form = Choice::Form {
        name: "list_unidades".to_owned(),
        arguments: Map::new(),
    };
    for choice in [say(""), say("¿De qué consorcio?"), form] {
        assert_eq!(usual().send(FOLLOW_UP, choice), RECOVERED);
    }
    for result in [
        json!([{"name": "Torres del Agua"}]),
        json!({"consorcios": ["Torres del Agua"]}),
    ] {
        assert_eq!(
            after_listing(&[units(json!({}))], result).send(FOLLOW_UP, say("")),
            RECOVERED
        );
    }
    assert_eq!(usual().send(FOLLOW_UP, Choice::Gap), "coverage_gap");
}

#[test]
fn a_binding_names_the_field_and_its_producers() {
    for (producer, expected) in [
        ("list_consorcios", RECOVERED),
        ("list_otros", "agent_dead_end"),
    ] {
        let bound = units(json!({"context_bindings": [{
            "input_property": "consorcio_nombre",
            "reference_fields": ["label"],
            "source_capabilities": [producer],
        }]}));
        let result = json!({"a": {"b": [{"label": "Torres del Agua", "nombre": "Sur"}]}});
        assert_eq!(
            after_listing(&[bound], result).send(FOLLOW_UP, say("")),
            expected
        );
    }
}

#[test]
fn another_entity_or_an_unrelated_message_fails_closed() {
    for message in [
        "las unidades de Torres del Parque",
        "unidades belgrano",
        "las unidades del otro",
        "no quiero las unidades",
        "gracias",
        "¿Qué consorcios tengo?",
    ] {
        assert_eq!(
            usual().send(message, say("")),
            "agent_dead_end",
            "{message}"
        );
    }
    let mut moved_on = usual();
    moved_on.send("Hablemos de Edificio Sur", say("Bien."));
    assert_eq!(moved_on.send(FOLLOW_UP, say("")), "agent_dead_end");
}

#[test]
fn a_doubtful_reference_or_capability_fails_closed() {
    let taking =
        |properties, required| units(json!({"input_schema": object(properties, required)}));
    let plain = || units(json!({}));
    let cases = [
        (
            vec![plain()],
            json!([{"nombre": "Torres del Agua"}, {"nombre": "Sur"}]),
        ),
        (
            vec![plain()],
            json!([{"nombre": "Torres del Agua"}, {"nombre": "a".repeat(999)}]),
        ),
        (
            vec![plain()],
            json!({"administrador": {"nombre": "Ana Paz"}}),
        ),
        (
            vec![plain(), units(json!({"name": "count_unidades"}))],
            one_building(),
        ),
        (
            vec![taking(
                json!({"consorcio": text(), "mes": text()}),
                &["consorcio", "mes"],
            )],
            one_building(),
        ),
        (
            vec![taking(
                json!({"consorcio": {"type": "string", "maxLength": 3}}),
                &["consorcio"],
            )],
            one_building(),
        ),
        (
            vec![taking(json!({"consorcio_id": text()}), &["consorcio_id"])],
            one_building(),
        ),
        (
            vec![units(json!({"when_to_use": "No usar para unidades."}))],
            one_building(),
        ),
        (
            vec![units(json!({"result_handling": "host_interaction"}))],
            one_building(),
        ),
    ];
    for (case, (capabilities, result)) in cases.into_iter().enumerate() {
        let outcome = after_listing(&capabilities, result).send(FOLLOW_UP, say(""));
        assert_eq!(outcome, "agent_dead_end", "case {case}");
    }
}

#[test]
fn a_large_result_leaves_a_small_memory_with_every_field() {
    let rows: Vec<_> = (0..5000)
        .map(|row| json!({"code": format!("ñ-{row}")}))
        .collect();
    let chat = after_listing(&[], json!({"rows": rows, "nombre": "Sur"}));
    assert!(serde_json::to_string(chat.memory()).unwrap().len() < 8192);
    assert_eq!(chat.memory().references.last().unwrap().value, "Sur");
}
