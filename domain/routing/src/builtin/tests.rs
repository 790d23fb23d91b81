//! Whole turns, without embeddings unless a test gives some.

use std::sync::Arc;

use forgium_conversation::fixtures::finish;
use forgium_conversation::{Conversation, Exchange, Plan, Selection, plan};
use forgium_core::account::Settings;
use forgium_core::capability::Capability;
use forgium_core::catalog::{Catalog, HTTP_CHANNEL};
use forgium_core::fixtures::{capability, now, object, seeded};
use forgium_text::Language;
use proptest::prelude::*;
use serde_json::{Value, json};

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

fn office_catalog() -> Catalog {
    let text = json!({"type": "string", "maxLength": 200});
    let minutes = json!({"type": "integer"});
    let capabilities = [
        taught(
            "list_invoices",
            "Lists invoices.",
            object(json!({}), &[]),
            json!({"List my invoices": {}}),
        ),
        taught(
            "download_invoice",
            "Downloads an invoice.",
            object(json!({"invoice_id": {"type": "integer"}}), &["invoice_id"]),
            json!({"Download invoice 5": {"invoice_id": 5}}),
        ),
        taught(
            "list_branches",
            "Lists branches.",
            object(json!({"owner": text, "repo": text}), &["owner", "repo"]),
            json!({"Show branches in globex/site": {"owner": "globex", "repo": "site"}}),
        ),
        taught(
            "search_expenses",
            "Searches expenses.",
            object(json!({"query": text}), &["query"]),
            json!({"Search expenses for lifts": {"query": "lifts"}}),
        ),
        taught(
            "extend_timer",
            "Extends a timer.",
            object(json!({"minutes": minutes, "start_minutes": minutes}), &[]),
            json!({"Extend the timer by 5 minutes": {"minutes": 5}}),
        ),
    ];
    Catalog::new(capabilities, &Settings::default(), HTTP_CHANNEL)
}

fn result_of(call: &Selection) -> Option<Value> {
    match call.capability.name() {
        "list_buildings" => Some(json!([{"name": "Sol Alto"}])),
        "lookup_person" => Some(json!({"name": call.arguments["name"]})),
        "list_invoices" => Some(json!({"invoices": [
            {"id": 71, "issued": "2026-06-02", "status": "paid"},
            {"id": 72, "issued": "2026-07-02", "status": "paid"},
            {"id": 73, "issued": "2026-08-02", "status": "overdue"},
        ]})),
        _ => None,
    }
}

/// What became of the last message: the call that was made, or else the reply.
fn talk_with(catalog: Catalog, messages: &[&str], similarity: Option<&Similarity>) -> String {
    talk_by_meaning(catalog, messages, similarity, |_, _| Resemblance::default())
}

fn talk_by_meaning(
    catalog: Catalog,
    messages: &[&str],
    similarity: Option<&Similarity>,
    resemblance: impl Fn(&Turn, &CatalogIndex) -> Resemblance,
) -> String {
    let (index, mut conversation) = (CatalogIndex::new(catalog), Conversation::default());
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
        let plan = plan(
            &turn,
            catalog.eligible(),
            choose(&turn, &index, similarity, resemblance(&turn, &index)),
        );
        let call = match &plan {
            Plan::Call(selection, _) => Some(format!(
                "{} {}",
                selection.capability.name(),
                selection.arguments
            )),
            Plan::End(..) => None,
        };
        let result = match &plan {
            Plan::Call(selection, _) => result_of(selection),
            Plan::End(..) => None,
        };
        let memory = finish(&turn, plan, result).1.memory;
        last = call.unwrap_or_else(|| memory.reply.clone());
        let message = message.to_owned();
        conversation.0.push(Exchange { message, memory });
    }
    last
}

#[track_caller]
fn calls(messages: &[&str], name: &str, arguments: Value) {
    assert_eq!(
        talk_with(catalog(), messages, None),
        format!("{name} {arguments}")
    );
}

#[track_caller]
fn says(messages: &[&str], part: &str) {
    let reply = talk_with(catalog(), messages, None);
    assert!(reply.contains(part), "{messages:?} gave {reply:?}");
}

#[track_caller]
fn at_the_office(messages: &[&str], part: &str) {
    let outcome = talk_with(office_catalog(), messages, None);
    assert!(outcome.contains(part), "{messages:?} gave {outcome:?}");
}

#[test]
fn an_example_is_found_among_many_capabilities_that_use_its_words() {
    let none = || object(json!({}), &[]);
    let wordy = |n| {
        let name = format!("list_repository_{n}");
        taught(&name, "List a repository's repositories", none(), json!({}))
    };
    let example = json!({"List my repositories": {}});
    let own = taught("owned", "Gives all that the user owns.", none(), example);
    let all = (0..20).map(wordy).chain([own]);
    let catalog = Catalog::new(all, &Settings::default(), HTTP_CHANNEL);
    assert_eq!(
        talk_with(catalog, &["list my repositories"], None),
        "owned {}"
    );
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

const JUANS_EMAIL: &str = "¿Cuál es el email de Juan Pérez?";

#[test]
fn a_follow_up_may_ask_in_a_word_that_means_one_of_the_capabilitys() {
    let vector = |word: &String| match word.as_str() {
        "phone" | "celular" => vec![1.0, 0.0, 0.0],
        "hermana" | "edad" => vec![0.0, 1.0, 0.0],
        _ => vec![0.0, 0.0, 1.0],
    };
    let resemblance = |turn: &Turn, index: &CatalogIndex| Resemblance {
        rewords_the_topic: Synonyms::in_question(turn, index)
            .is_some_and(|it| it.are_found(it.texts().iter().map(vector).collect())),
        ..Resemblance::default()
    };
    for (message, is_called) in [
        ("¿Y su celular?", true),
        ("¿Y el celular?", true),
        ("¿Y mi celular?", false),
        ("¿Y su edad?", false),
        ("¿Y el celular de su hermana?", false),
    ] {
        let outcome = talk_by_meaning(catalog(), &[JUANS_EMAIL, message], None, resemblance);
        let call = r#"lookup_person {"name":"Juan Pérez"}"#;
        assert_eq!(outcome == call, is_called, "{message}: {outcome}");
    }
}

#[test]
fn a_new_name_takes_the_place_of_the_last_one() {
    let with_dni = "Dame el teléfono de Eva Ruiz, DNI 123";
    for message in [
        "What about Ana Gómez?",
        "Same for Ana Gómez",
        "Try Ana Gómez instead",
    ] {
        calls(
            &[with_dni, "Gracias", message],
            "lookup_person",
            json!({"name": "Ana Gómez"}),
        );
    }
    says(&[JUANS_EMAIL, "and ana gomez?"], "(name: ana gomez)");
    says(&[JUANS_EMAIL, "Fire Ana Gómez"], "Did you mean");
    says(&[JUANS_EMAIL, "4471"], "Did you mean");
    says(&[JUANS_EMAIL, "And the weather?"], "can't answer");
}

#[test]
fn a_new_value_keeps_the_other_arguments() {
    let first = "¿Está libre la parrilla el 3 de mayo de 2027 para doce invitados?";
    let arguments = json!({"room": "salón", "day": "2027-05-03", "guests": 12});
    calls(&[first, "¿Y el salón?"], "check_room", arguments);
}

#[test]
fn a_pronoun_is_whoever_was_last_looked_up() {
    for message in ["¿Y su teléfono?", "And his phone?", "¿Y el teléfono?"] {
        let messages = ["What is Eva Ruiz's email?", JUANS_EMAIL, "ok", message];
        calls(&messages, "lookup_person", json!({"name": "Juan Pérez"}));
    }
}

#[test]
fn the_user_is_asked_who_is_meant_when_it_may_be_someone_else() {
    for later in [
        &["What's my email?"][..],
        &["¿Y mi teléfono?"],
        &["and ana gomez?", "What's her phone?"],
        &["and ana gomez?", "And her email?"],
    ] {
        says(&[&[JUANS_EMAIL], later].concat(), "one detail: name");
    }
}

#[test]
fn someone_is_not_a_name() {
    let outcome = talk_with(catalog(), &["Dame el teléfono de alguien"], None);
    assert!(!outcome.contains("alguien"), "{outcome}");
}

#[test]
fn a_row_is_picked_by_its_place_or_by_its_content() {
    for (message, id) in [
        ("el segundo", 72),
        ("the July one", 72),
        ("Download the last one", 73),
        ("the overdue one", 73),
        ("1", 71),
    ] {
        let call = format!(r#"download_invoice {{"invoice_id":{id}}}"#);
        at_the_office(&["List my invoices", message], &call);
    }
    for message in ["the fifth one", "the paid one", "the March one"] {
        at_the_office(&["List my invoices", message], "can't answer");
    }
}

#[test]
fn talk_is_never_the_answer_to_a_question() {
    for talk in [
        "one moment",
        "brb",
        "no me acuerdo",
        "I don't know, it is on page 2",
        "ok",
    ] {
        says(&["Listá las unidades", talk], "one detail: building");
        at_the_office(&["Download invoice", talk], "one detail");
        at_the_office(&["Search expenses", talk], "one detail");
    }
    says(&["Listá las unidades", "hmm"], "Did you mean");
    at_the_office(&["Download invoice", "maybe on page 2"], "Did you mean");
    at_the_office(
        &["Download invoice", "one moment", "it is 72"],
        r#"{"invoice_id":72}"#,
    );
}

#[test]
fn a_path_fills_the_fields_that_an_example_joined() {
    let call = r#"list_branches {"owner":"acme","repo":"web-shop"}"#;
    at_the_office(&["Show branches in acme/web-shop"], call);
}

#[test]
fn a_month_stays_in_a_search() {
    at_the_office(
        &["Search March expenses for paint"],
        r#"{"query":"paint March"}"#,
    );
}

#[test]
fn a_unit_that_two_fields_share_needs_an_examples_wording() {
    at_the_office(&["Extend the timer by 9 minutes"], r#"{"minutes":9}"#);
    at_the_office(&["Extend the timer of 9 minutes"], "Did you mean");
}

#[test]
fn a_remark_is_known_by_its_nearest_example() {
    let texts = RemarkEmbeddings::texts();
    let axis = |text: &str| Vec::from_iter(texts.iter().map(|it| f32::from(it == text)));
    let remarks = RemarkEmbeddings::new(texts.iter().map(|it| axis(it)).collect());
    assert_eq!(remarks.nearest(&axis("hold on")), Some(Remark::Wait));
    assert_eq!(remarks.nearest(&axis("pedro")), None);
    assert_eq!(remarks.nearest(&vec![1.0; texts.len()]), None);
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
    for message in ["Gracias", "Muchas gracias", "chau", "Thank you!"] {
        says(&[message], "Any time!");
    }
    calls(
        &["Hola, ¿qué consorcios tengo?"],
        "list_buildings",
        json!({}),
    );
}

#[test]
fn an_introduction_quotes_descriptions_that_no_model_could_say() {
    let description = "Cancela el pedido y ya fue enviado a la aplicación con su código";
    let only = taught("cancel", description, object(json!({}), &[]), json!({}));
    let catalog = Catalog::new([only], &Settings::default(), HTTP_CHANNEL);
    let expected = format!("Hello! I can help with this:\n- {description}");
    assert_eq!(talk_with(catalog, &["Hello"], None), expected);
}

#[test]
fn meaning_offers_what_shares_no_word() {
    let meanings = [0.0, 9.0, 0.0, 0.0].map(|near| Embedding::new(vec![vec![1.0, near]]));
    let similarity = Similarity::new(&[0.0, 1.0], &meanings);
    let reply = talk_with(catalog(), &["mis inmuebles"], Some(&similarity));
    assert!(reply.contains("buildings"), "{reply}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_answer_gets_a_reply(answer in "(de |Ñ|ñ|１|[0-9]|[ .,'\"«»@?¿\u{301}-]|email |mil ){0,12}") {
        prop_assert!(!talk_with(catalog(), &["Listá las unidades", &answer], None).is_empty());
    }
}
