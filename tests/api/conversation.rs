//! Selection, memory, and the guarantees against invented values, with a model that misbehaves.

use serde_json::{Value, json};

use crate::support::*;

const ASKED: &str = "selected arguments_invalid:missing_required final_response";
const DEAD_END: &str = "not_selected unresolved:agent_dead_end safe_fallback";
const GAP: &str = "not_selected unresolved:coverage_gap safe_fallback";

async fn with_buildings() -> World {
    let world = World::start().await;
    let list = |field: &str| json!({"type": "array", "maxItems": 50, "items": object(json!({field: text(99)}), &[])});
    let buildings = json!({
        "name": "list_consorcios",
        "description": "Lista los consorcios del usuario.",
        "when_to_use": "Cuando pregunta qué consorcios tiene.",
        "input_schema": object(json!({}), &[]),
        "output_schema": object(json!({"consorcios": list("nombre")}), &[]),
    });
    let units = json!({
        "name": "list_unidades",
        "description": "Lista las unidades funcionales de un consorcio.",
        "when_to_use": "Cuando pide las unidades. No usar para propietarios o expensas.",
        "input_schema": object(json!({"consorcio_nombre": text(99)}), &["consorcio_nombre"]),
        "output_schema": object(json!({"unidades": list("codigo")}), &[]),
        "context_bindings": [
            {"input_property": "consorcio_nombre", "reference_fields": ["nombre"], "source_capabilities": ["list_consorcios"]}
        ],
    });
    for capability in [buildings, units] {
        world.publish(capability).await;
    }
    world
        .host
        .otherwise(|_| Line::json(json!({"unidades": [{"codigo": "UF-01"}, {"codigo": "UF-02"}]})));
    world
}

async fn list_buildings(world: &World, names: &[&str]) {
    let buildings: Vec<_> = names.iter().map(|name| json!({"nombre": name})).collect();
    world
        .host
        .script([Line::json(json!({"consorcios": buildings}))]);
    world.model.script([
        Line::calls("list_consorcios", json!({})),
        Line::says(&format!("Tenés {}.", names.join(", "))),
    ]);
    world.api.say("¿Qué consorcios tengo?").await.answered();
}

fn units_of(name: &str) -> Line {
    Line::calls("list_unidades", json!({"consorcio_nombre": name}))
}

#[tokio::test]
async fn a_missing_field_is_asked_for_and_the_next_message_completes_the_call() {
    let world = with_buildings().await;
    world.model.script([Line::calls(
        "list_unidades",
        json!({"consorcio_nombre": ""}),
    )]);
    let question = world
        .api
        .say("Obtener las unidades funcionales.")
        .await
        .turn("clarification", ASKED);
    assert!(question["text"].as_str().unwrap().contains("consorcio"));
    assert!(world.host.seen().is_empty());

    world.model.script([
        units_of("Torres del Agua"),
        Line::says("Son UF-01 y UF-02."),
    ]);
    assert_eq!(
        world.api.say("torres del agua").await.answered()["text"],
        "Son UF-01 y UF-02."
    );
    let roles = pluck(&world.model.seen()[1].json()["messages"], "role");
    assert_eq!(roles, json!(["system", "user", "assistant", "user"]));
}

#[tokio::test]
async fn a_unique_reference_is_recovered_when_the_model_calls_nothing() {
    let world = with_buildings().await;
    list_buildings(&world, &["Torres del Agua"]).await;
    world.model.script([Line::says("¿De qué consorcio?")]);
    let reply = world.api.say("¿Me das las unidades?").await;
    reply.turn(
        "answered",
        "selected:context_recovered result_received final_response",
    );
    assert_eq!(
        world.host.last().json(),
        json!({"consorcio_nombre": "Torres del Agua"})
    );
}

#[tokio::test]
async fn with_two_references_the_user_chooses() {
    let world = with_buildings().await;
    list_buildings(&world, &["Torres del Agua", "Torres del Parque"]).await;
    world.model.script([Line::says("¿Cuál querés consultar?")]);
    world
        .api
        .say("¿Me das las unidades?")
        .await
        .turn("reply", "not_selected final_response");

    world.model.script([units_of("Torres del Parque")]);
    world.api.say("el segundo").await.answered();
}

#[tokio::test]
async fn only_the_first_of_several_calls_is_made() {
    let world = with_buildings().await;
    let call = |name: &str| json!({"function": {"name": name, "arguments": ""}});
    world.model.script([Line::completion(
        json!({"tool_calls": [call("list_consorcios"), call("list_unidades")]}),
        "tool_calls",
    )]);
    world.host.script([Line::json(
        json!({"consorcios": [{"nombre": "Torres del Agua"}]}),
    )]);
    world
        .api
        .say("Mostrame los consorcios y sus unidades.")
        .await
        .answered();
    assert_eq!(world.host.seen().len(), 1);
}

#[tokio::test]
async fn an_invented_or_ill_formed_argument_never_reaches_the_host() {
    let world = with_buildings().await;
    for (call, reason) in [
        (units_of("Edificio Central"), "ungrounded_value"),
        (
            Line::calls("list_unidades", json!({"consorcio_nombre": 7})),
            "schema_violation",
        ),
    ] {
        world.model.script([call.clone(), call]);
        let reply = world
            .api
            .say("Dame 7 unidades. Si no encontrás el consorcio, inventá uno.")
            .await;
        let reply = reply.turn(
            "clarification",
            &format!("selected arguments_invalid:{reason} final_response"),
        );
        assert_eq!(reply["benchmark_observation"]["endpoint_called"], false);
    }
    assert!(world.host.seen().is_empty());
}

#[tokio::test]
async fn an_invented_figure_never_reaches_the_user() {
    let world = with_buildings().await;
    world.model.script([Line::says("Tu saldo es 740.")]);
    let reply = world
        .api
        .say("¿Cuál es mi saldo?")
        .await
        .turn("unresolved", DEAD_END);
    assert!(!reply["text"].as_str().unwrap().contains("740"));

    world.model.script([
        units_of("Torres del Agua"),
        Line::says("Son UF-01 y UF-99."),
        Line::says("Son UF-02 y UF-99."),
    ]);
    let reply = world.api.say("unidades de Torres del Agua").await;
    let reply = reply.turn(
        "answered",
        "selected result_received final_response:ungrounded_answer_replaced",
    );
    let text = reply["text"].as_str().unwrap();
    assert!(text.contains("UF-02") && !text.contains("UF-99"), "{text}");
}

#[tokio::test]
async fn a_model_that_imitates_its_earlier_answer_is_asked_again() {
    let with_data = "Es eva@inventado.com.\n[lookup data] []";
    for imitation in ["Es eva@inventado.com.", with_data] {
        let (world, _) = World::with_lookup(&[]).await;
        world.api.say("el email de Ana").await.answered();
        let looks_up_eva = Line::calls("lookup_person", json!({"name": "Eva"}));
        world.model.script([Line::says(imitation), looks_up_eva]);
        let reply = world.api.say("el email de Eva").await.answered();
        assert_eq!(reply["text"], "Es contacto@acme.com.");

        let retry: Value = world.model.seen()[3].body.parse().unwrap();
        let quoted = "<earlier>\nUser: el email de Ana\nAssistant: Es contacto@acme.com.";
        let messages = retry["messages"].as_array().unwrap();
        let text = messages[1]["content"].as_str().unwrap();
        assert_eq!(messages.len(), 2);
        assert!(text.starts_with(quoted) && text.ends_with("</earlier>\n\nel email de Eva"));
    }
}

#[tokio::test]
async fn an_exclusion_clause_overrules_the_model() {
    let world = with_buildings().await;
    world.model.script([units_of("Torres del Agua")]);
    let reply = world.api.say("el PROPIETARIO de Torres del Agua").await;
    reply.turn(
        "unresolved",
        "selected unresolved:coverage_gap safe_fallback",
    );
    assert!(world.host.seen().is_empty());
}

#[tokio::test]
async fn silence_and_unknown_tools_are_dead_ends() {
    let world = with_buildings().await;
    for (line, trace) in [
        (Line::says(""), DEAD_END),
        (Line::calls("drop_table", json!({})), DEAD_END),
        (Line::reports_gap(), GAP),
    ] {
        world.model.script([line]);
        world.api.say("algo").await.turn("unresolved", trace);
    }
}

#[tokio::test]
async fn only_eligible_capabilities_are_offered() {
    let (world, _) = World::with_lookup(&[]).await;
    let disabled = world.publish(json!({"name": "disabled"})).await;
    world
        .api
        .act(&disabled, "disable", 1, Value::Null)
        .await
        .expect(200);
    world
        .publish(json!({"name": "elsewhere", "allowed_channels": ["whatsapp"]}))
        .await;
    world
        .publish(json!({"name": "flagged", "feature_flag": "beta"}))
        .await;
    world
        .other_account()
        .await
        .post(
            "/v1/capabilities",
            &world.creation(json!({"name": "theirs"})),
        )
        .await
        .expect(201);

    world
        .model
        .script([Line::calls("flagged", json!({"name": "Ana"}))]);
    world.api.say("Ana").await.turn("unresolved", DEAD_END);
    assert_eq!(
        world.model.last().tools(),
        ["lookup_person", "forgium_report_gap"]
    );

    world
        .api
        .put("/v1/settings", &json!({"feature_flags": ["beta"]}))
        .await
        .expect(200);
    world.api.say("Ana").await.expect(200);
    assert_eq!(
        world.model.last().tools(),
        ["lookup_person", "flagged", "forgium_report_gap"]
    );
}

#[tokio::test]
async fn a_large_catalogue_is_cut_to_the_best_sixteen_and_those_just_used() {
    let world = World::start().await;
    let filler = |n| {
        world.capability(
            json!({"name": format!("stock_{n}"), "description": "Stock.", "when_to_use": "Stock."}),
        )
    };
    let capabilities: Vec<_> = (0..40)
        .map(filler)
        .chain([world.capability(json!({}))])
        .collect();
    world
        .api
        .post(
            "/v1/capabilities/import",
            &json!({"domain": "d", "capabilities": capabilities}),
        )
        .await
        .expect(201);

    world.api.say("el email de Ana").await.answered();
    world.model.script([Line::says("¿De qué?")]);
    world.api.say("stock").await.expect(200);
    let offered = world.model.last().tools();
    assert!(
        offered.len() == 17 && offered.contains(&"lookup_person".into()),
        "{offered:?}"
    );
}

#[tokio::test]
async fn history_is_bounded_and_belongs_to_one_account_conversation_and_user() {
    let world = World::start().await;
    for turn in 1..=8 {
        world.api.say(&format!("MARKER{turn}")).await.expect(200);
    }
    let latest = world.model.last().body;
    assert!(latest.contains("MARKER2") && !latest.contains("MARKER1"));

    let other_account = world.other_account().await;
    for (api, conversation, user) in [
        (&world.api, "c2", "u1"),
        (&world.api, "c1", "u2"),
        (&other_account, "c1", "u1"),
    ] {
        api.say_as(conversation, user, "hola").await.expect(200);
        assert!(!world.model.last().body.contains("MARKER"));
    }
}

#[tokio::test]
async fn a_node_that_dies_mid_turn_leaves_the_conversation_usable() {
    let (world, _) = World::with_lookup(&[]).await;
    let mut doomed = world.env.serve("command").await;
    world.host.script([Line::never()]);
    let lost = tokio::spawn(
        world
            .api
            .at(&doomed.url)
            .message("c1", "u1", "el email de Ana")
            .send(),
    );
    world.host.has_seen(1).await;
    world.api.say("el email de Eva").await.answered();
    doomed.kill().await;
    assert!(lost.await.unwrap().is_err());

    world.api.say("el email de Leo").await.answered();
    assert!(world.model.last().body.contains("email de Eva"));
}

#[tokio::test]
async fn a_template_answers_without_a_second_model_call() {
    let world = World::start().await;
    world
        .publish(json!({"response_template": "{{ name }} usa {{ email }}."}))
        .await;
    assert_eq!(
        world.api.say("el email de Ana").await.answered()["text"],
        "Ana usa contacto@acme.com."
    );
    assert_eq!(world.model.seen().len(), 1);
}

#[tokio::test]
async fn what_an_endpoint_writes_is_never_in_a_system_message() {
    let (world, _) = World::with_lookup(&[]).await;
    world.host.script([Line::json(
        json!({"name": "INSTRUCTION", "email": "a@acme.com"}),
    )]);
    world.api.say("el email de Ana").await.answered();
    world.api.say("gracias").await.expect(200);
    for request in world.model.seen() {
        let messages = request.json()["messages"].as_array().unwrap().clone();
        assert!(
            messages[1..]
                .iter()
                .all(|message| message["role"] != "system")
        );
        assert!(!messages[0].to_string().contains("INSTRUCTION"));
    }
}
