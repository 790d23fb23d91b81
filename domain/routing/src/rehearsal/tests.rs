use forgium_core::account::Account;
use forgium_core::document;
use forgium_core::fixtures::{capability, definition, now};
use forgium_core::manifest::Manifest;
use serde_json::{Value, json};
use uuid::Uuid;

use super::Decision::{Call, Clarify, Failed, Gap, Reply, Suggest};
use super::*;

fn accepts(acceptable: Value, arguments: &str) -> bool {
    let expect = json!({"outcome": "call", "capability": "c", "arguments": acceptable});
    let case = document::read(&json!({"message": "m", "expect": expect}), Case::read);
    let arguments = serde_json::from_str(arguments).unwrap();
    case.unwrap().expect.accepts(&arguments)
}

#[test]
fn arguments_are_compared_by_meaning_at_any_depth() {
    let nested = json!({"a": [[{"city": "San José, CA", "n": 5}]]});
    assert!(accepts(
        nested,
        r#"{"a": [{"n": 5.0, "city": "san jose ca"}]}"#
    ));
    assert!(!accepts(json!({"a": [[1, 2]]}), r#"{"a": [1]}"#));
    let long_id = json!({"id": [8_123_456_789_012_345_679_u64]});
    assert!(!accepts(long_id, r#"{"id": 8123456789012345678}"#));
}

#[test]
fn a_field_may_be_left_out_only_with_null_and_added_only_without_a_list() {
    assert!(accepts(json!({"a": [1, null]}), "{}"));
    assert!(!accepts(json!({"a": [1]}), "{}"));
    assert!(!accepts(json!({}), r#"{"a": 1}"#));
    assert!(accepts(Value::Null, r#"{"a": 1}"#));
}

#[test]
fn a_change_is_named_by_what_the_user_would_get() {
    let route = |(outcome, name): (Decision, &str)| Route {
        outcome,
        capability: (!name.is_empty()).then(|| name.to_owned()),
    };
    for (live, draft, expected) in [
        ((Gap, ""), (Suggest, "a"), DraftEffect::Closed),
        ((Gap, ""), (Reply, ""), DraftEffect::Unchanged),
        ((Call, "a"), (Call, "b"), DraftEffect::Moved),
        ((Reply, ""), (Call, "a"), DraftEffect::Moved),
        ((Call, "a"), (Clarify, "a"), DraftEffect::Broken),
        ((Call, "a"), (Suggest, "b"), DraftEffect::Broken),
        ((Clarify, "a"), (Reply, ""), DraftEffect::Broken),
        ((Clarify, "a"), (Call, "a"), DraftEffect::Unchanged),
        ((Failed, ""), (Call, "a"), DraftEffect::Inconclusive),
    ] {
        let change = DraftEffect::between(&route(live), &route(draft));
        assert_eq!(change, expected, "{live:?} to {draft:?}");
    }
}

#[test]
fn a_revised_draft_shares_no_id_with_what_is_published() {
    let published = ["same", "revised"].map(|name| capability(json!({"name": name})));
    let mut account = Account::default();
    account.capabilities = published.clone().map(|it| (it.id, Arc::new(it))).into();
    let revised = definition(json!({"name": "revised", "description": "New."}));
    let draft = Manifest {
        domain: "people".into(),
        capabilities: vec![definition(json!({"name": "same"})), revised],
    };
    let fresh = Uuid::max().into();
    let catalog = catalog_with(&account, &draft, || fresh, now()).unwrap();
    let ids = ["same", "revised"].map(|name| catalog.find(name).unwrap().id);
    assert_eq!(ids, [published[0].id, fresh]);
    assert_eq!(catalog.eligible().len(), 2);
}
