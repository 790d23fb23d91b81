//! Whole turns, without embeddings unless a test gives some.

use std::sync::Arc;

use forgium_conversation::fixtures::finish;
use forgium_conversation::{Conversation, Exchange, Plan, plan};
use forgium_core::account::Settings;
use forgium_core::capability::Capability;
use forgium_core::catalog::{Catalog, HTTP_CHANNEL};
use forgium_core::fixtures::{capability, now, object, seeded};
use forgium_text::Language;
use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::ranking::Embedding;

fn taught(name: &str, description: &str, input: Value, examples: Value) -> Arc<Capability> {
    let examples = examples.as_object().unwrap().iter();
    let examples = examples.map(|(message, given)| json!({"message": message, "arguments": given}));
    Arc::new(capability(json!({
        "name": name, "description": description, "when_to_use": description,
        "input_schema": input, "output_schema": object(json!({}), &[]),
        "examples": examples.collect::<Value>(),
    })))
}

fn catalog() -> Catalog {
    let text = json!({"type": "string", "maxLength": 200});
    let booking = json!({
        "room": {"type": "string", "enum": ["salón", "parrilla"]},
        "guests": {"type": "integer"},
        "day": {"type": "string", "format": "date", "maxLength": 10},
    });
    let capabilities = [
        taught(
            "lookup_person",
            "Finds a person's email or phone. No usar para sueldos.",
            object(json!({"name": text, "dni": text}), &["name"]),
            json!({
                "¿Cuál es el email de Juan Pérez?": {"name": "Juan Pérez"},
                "Dame el teléfono de Eva Ruiz, DNI 123": {"name": "Eva Ruiz", "dni": "123"},
                "What is Eva Ruiz's email?": {"name": "Eva Ruiz"},
            }),
        ),
        taught(
            "list_buildings",
            "Lists the user's buildings.",
            object(json!({}), &[]),
            json!({"¿Qué consorcios tengo?": {}, "Mostrame mis edificios": {}}),
        ),
        taught(
            "list_units",
            "Lists the units of a building.",
            object(json!({"building": text}), &["building"]),
            json!({
                "Unidades funcionales del consorcio Los Robles": {"building": "Los Robles"},
                "Listá las unidades de Mar Azul": {"building": "Mar Azul"},
            }),
        ),
        taught(
            "check_room",
            "Says whether a room is free.",
            object(booking, &["room", "guests", "day"]),
            json!({"¿Está libre el salón para 4 invitados?": {"room": "salón", "guests": 4}}),
        ),
    ];
    Catalog::new(capabilities, &Settings::default(), HTTP_CHANNEL)
}

/// What became of the last message: the call that was made, or else the reply.
fn talk_with(messages: &[&str], similarity: Option<&Similarity>) -> String {
    let (index, mut conversation) = (CatalogIndex::new(catalog()), Conversation::default());
    let catalog = index.catalog();
    let mut last = String::new();
    for &message in messages {
        let turn = Turn {
            catalog,
            conversation: &conversation,
            message,
            locale: Language::En.into(),
            now: now(),
        };
        let plan = plan(&turn, catalog.eligible(), choose(&turn, &index, similarity));
        let call = match &plan {
            Plan::Call(selection, _) => Some(format!(
                "{} {}",
                selection.capability.name(),
                selection.arguments
            )),
            Plan::End(..) => None,
        };
        let lists_buildings = call
            .as_ref()
            .is_some_and(|it| it.starts_with("list_buildings"));
        let result = lists_buildings.then(|| json!([{"name": "Sol Alto"}]));
        let memory = finish(&turn, plan, result).1.memory;
        last = call.unwrap_or_else(|| memory.reply.clone());
        let message = message.to_owned();
        conversation.0.push(Exchange { message, memory });
    }
    last
}

#[track_caller]
fn calls(messages: &[&str], name: &str, arguments: Value) {
    assert_eq!(talk_with(messages, None), format!("{name} {arguments}"));
}

#[track_caller]
fn says(messages: &[&str], part: &str) {
    let reply = talk_with(messages, None);
    assert!(reply.contains(part), "{messages:?} gave {reply:?}");
}

#[test]
fn a_name_is_taken_exactly_as_written() {
    for name in [
        "Juan Pérez",
        "Juan Pérez García",
        "Íñigo de la Torre",
        "Ana O'Neil",
        "ana gómez",
    ] {
        let message = format!("¿Cuál es el email de {name}?");
        calls(&[&message], "lookup_person", json!({"name": name}));
    }
    calls(
        &["What is Bo Li's phone?"],
        "lookup_person",
        json!({"name": "Bo Li"}),
    );
}

#[test]
fn a_name_may_hold_the_catalogues_own_words() {
    for name in ["Torres del Agua", "Edificio Inexistente", "Libertador 1500"] {
        let message = format!("Listá las unidades de {name}.");
        calls(&[&message], "list_units", json!({"building": name}));
    }
}

#[test]
fn typed_values_find_their_fields() {
    calls(
        &["¿Está libre la parrilla el 3 de mayo de 2027 para doce invitados?"],
        "check_room",
        json!({"room": "parrilla", "day": "2027-05-03", "guests": 12}),
    );
    calls(
        &["Teléfono de Bo Li, DNI 0456"],
        "lookup_person",
        json!({"name": "Bo Li", "dni": "0456"}),
    );
}

#[test]
fn missing_fields_are_asked_for_one_at_a_time() {
    let messages = [
        "¿Está libre para 6 invitados?",
        "cualquiera",
        "la parrilla",
        "2027-05-03",
    ];
    says(&messages[..1], "room (salón or parrilla)");
    says(&messages[..2], "room (salón or parrilla)");
    says(&messages[..3], "day");
    let arguments = json!({"guests": 6, "room": "parrilla", "day": "2027-05-03"});
    calls(&messages, "check_room", arguments);
}

#[test]
fn an_answer_is_taken_without_its_preamble() {
    let question = "Obtener las unidades funcionales.";
    for answer in ["Los Edificios", "del consorcio Los Edificios, por favor"] {
        calls(
            &[question, answer],
            "list_units",
            json!({"building": "Los Edificios"}),
        );
    }
    calls(
        &[question, "torres del sol"],
        "list_units",
        json!({"building": "torres del sol"}),
    );
}

#[test]
fn a_new_request_or_a_refusal_leaves_the_form() {
    let question = "Obtener las unidades funcionales.";
    calls(
        &[question, "Mostrame mis edificios"],
        "list_buildings",
        json!({}),
    );
    says(&[question, "¿Va a llover mañana?"], "can't answer");
    says(&[question, "no, gracias"], "All right");
}

#[test]
fn a_doubt_is_a_suggestion_that_can_be_picked() {
    let message = "¿Cuál es el email de Ana Gómez y Bo Li?";
    let text = "Finds a person's email or phone (name: Ana Gómez)";
    says(&[message], text);
    for pick in [text, "1"] {
        calls(
            &[message, pick],
            "lookup_person",
            json!({"name": "Ana Gómez"}),
        );
    }
    says(&["No quiero el email de Ana Gómez"], "Did you mean");
}

#[test]
fn the_only_name_in_a_result_fills_the_next_form() {
    let messages = ["¿Qué consorcios tengo?", "¿Me das las unidades?"];
    calls(&messages, "list_units", json!({"building": "Sol Alto"}));
}

#[test]
fn values_alone_repeat_the_last_request() {
    let messages = ["¿Cuál es el email de Juan Pérez?", "¿Y de Bo Li?"];
    calls(&messages, "lookup_person", json!({"name": "Bo Li"}));
}

#[test]
fn what_nothing_covers_is_a_gap() {
    for message in [
        "¿Va a llover mañana?",
        "El email y el sueldo de Juan Pérez",
        "",
        "?",
    ] {
        says(&[message], "can't answer");
    }
}

#[test]
fn only_a_bare_greeting_gets_an_introduction() {
    for message in ["Hola", "Buenos días", "What can you do?"] {
        says(&[message], "\n- Lists the units of a building\n");
    }
    for message in ["Gracias", "chau", "Thank you!"] {
        says(&[message], "Any time!");
    }
    calls(
        &["Hola, ¿qué consorcios tengo?"],
        "list_buildings",
        json!({}),
    );
}

#[test]
fn meaning_offers_what_shares_no_word() {
    let meanings = [0.0, 9.0, 0.0, 0.0].map(|near| Embedding::new(vec![vec![1.0, near]]));
    let similarity = Similarity::new(&[0.0, 1.0], &meanings);
    let reply = talk_with(&["mis inmuebles"], Some(&similarity));
    assert!(reply.contains("buildings"), "{reply}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_answer_gets_a_reply(answer in "(de |Ñ|ñ|１|[0-9]|[ .,'\"«»@?¿\u{301}-]|email |mil ){0,12}") {
        prop_assert!(!talk_with(&["Listá las unidades", &answer], None).is_empty());
    }
}
