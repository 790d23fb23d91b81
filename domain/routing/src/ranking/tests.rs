use forgium_conversation::{Conversation, Exchange, Memory};
use forgium_core::account::Settings;
use forgium_core::catalog::{Catalog, HTTP_CHANNEL};
use forgium_core::fixtures::{capability, now, object};
use forgium_text::Language;
use serde_json::json;

use super::*;
use crate::index::{WordIndex, terms};

fn described(name: &str, description: &str) -> Arc<Capability> {
    let changes = json!({"name": name, "description": description, "when_to_use": description});
    Arc::new(capability(changes))
}

/// Fillers, and then `list_invoices`.
fn catalog(size: usize) -> CatalogIndex {
    let fillers = (1..size).map(|n| described(&format!("filler_{n}"), "Does something else."));
    let all = fillers.chain([described("list_invoices", "Lists unpaid invoices.")]);
    CatalogIndex::new(Catalog::new(all, &Settings::default(), HTTP_CHANNEL))
}

fn offered(
    index: &CatalogIndex,
    used: &[&str],
    message: &str,
    similarity: Option<&Similarity>,
) -> Vec<String> {
    let exchange = |name: &&str| Exchange {
        message: String::new(),
        memory: Memory {
            capability: Some((*name).to_owned()),
            ..Memory::default()
        },
    };
    let turn = Turn {
        catalog: index.catalog(),
        conversation: &Conversation(used.iter().map(exchange).collect()),
        message,
        locale: Language::En.into(),
        now: now(),
    };
    let candidates = candidates(&turn, index, similarity);
    candidates.iter().map(|it| it.name().to_owned()).collect()
}

#[test]
fn a_small_catalogue_is_offered_whole() {
    assert_eq!(offered(&catalog(16), &[], "anything", None).len(), 16);
}

#[test]
fn the_best_and_the_just_used_are_offered_in_catalogue_order() {
    let used = ["filler_30", "deleted_since", "filler_30"];
    let names = offered(&catalog(40), &used, "Any INVOICE due?", None);
    assert_eq!(names.len(), MAX_CANDIDATES);
    assert_eq!(names[13..], ["filler_14", "filler_30", "list_invoices"]);
}

#[test]
fn meaning_finds_what_shares_no_word() {
    let catalog = catalog(40);
    let meanings: Vec<_> = (1..=40)
        .map(|n| Embedding::new(vec![vec![1.0, f32::from(n == 40)]]))
        .collect();
    let similarity = Similarity::new(&[0.0, 3.0], &meanings);
    let last = |similarity| offered(&catalog, &[], "mis facturas", similarity).pop();
    assert_eq!(last(None).unwrap(), "filler_16");
    assert_eq!(last(Some(&similarity)).unwrap(), "list_invoices");
}

#[test]
fn an_exclusion_clause_attracts_nothing() {
    let capabilities = [
        described("list_units", "Lists units. Do not use for owners."),
        described("find_holder", "Finds the owner of a unit."),
    ];
    let scores = WordIndex::new(&capabilities).scores("owners");
    assert!(scores[0] == 0.0 && scores[1] > 0.0, "{scores:?}");
}

#[test]
fn inflections_and_cognates_share_a_term() {
    assert_eq!(terms("cancelá las reservas"), terms("cancelar la reserva"));
    assert_eq!(terms("booking temperatures"), terms("book temperatura"));
}

/// Fillers, and then operations of one API that only their paths tell apart.
fn rest_api() -> CatalogIndex {
    let get = |name: &str, path: &str, inputs: serde_json::Value| {
        let required: Vec<_> = inputs
            .as_object()
            .unwrap()
            .keys()
            .map(String::as_str)
            .collect();
        Arc::new(capability(json!({
            "name": name, "description": "Gets it.", "when_to_use": "Gets it.", "method": "GET",
            "url": format!("https://api.acme.io{path}"), "examples": [],
            "input_schema": object(inputs.clone(), &required),
        })))
    };
    let id = json!({"id": {"type": "integer"}});
    let by_id = (0..20).map(|n| {
        get(
            &format!("one_{n}"),
            &format!("/a{n}/stars/{{id}}"),
            id.clone(),
        )
    });
    let all = by_id.chain([get("all", "/stars", json!({}))]);
    CatalogIndex::new(Catalog::new(all, &Settings::default(), HTTP_CHANNEL))
}

#[test]
fn a_path_that_the_message_can_fill_comes_first() {
    let is_offered = |message| offered(&rest_api(), &[], message, None).contains(&"all".into());
    assert!(is_offered("my stars"));
    assert!(offered(&rest_api(), &[], "a19 7", None).contains(&"one_19".into()));
}
