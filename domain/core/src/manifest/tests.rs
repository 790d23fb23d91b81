use serde_json::json;

use super::capability::MAX_CAPABILITY_BYTES;
use super::*;
use crate::document::Fault;
use crate::fixtures::{document, object};
use crate::interaction;

fn faults(changes: Value) -> Vec<Fault> {
    let body = json!({"domain": "people", "capability": document(changes)});
    let read = Manifest::read_single(&body, &Destinations::default());
    read.err().unwrap_or_default().faults
}

#[track_caller]
fn check(changes: Value, expected: &[&str]) {
    let faults = faults(changes);
    let pointers: Vec<_> = faults
        .iter()
        .map(|fault| &fault.pointer["/capability".len()..])
        .collect();
    assert_eq!(pointers, expected, "{faults:#?}");
}

#[test]
fn optional_fields_may_be_left_out_or_null() {
    check(json!({}), &[]);
    check(json!({"examples": null, "feature_flag": null}), &[]);
}

#[test]
fn every_fault_comes_in_one_reply() {
    let changes = json!({
        "name": "Lookup",
        "description": " ",
        "side_effect": "write",
        "requires_approval": true,
        "method": "DELETE",
        "auth": {"type": "none"},
        "timeout_ms": 99,
        "retry_count": 4,
    });
    let expected = [
        "/name",
        "/description",
        "/side_effect",
        "/requires_approval",
        "/method",
        "/auth/type",
        "/timeout_ms",
        "/retry_count",
    ];
    check(changes, &expected);
}

#[test]
fn an_unknown_field_suggests_the_nearest() {
    let faults = faults(json!({"whenToUse": "x"}));
    assert_eq!(
        faults[0].message,
        "is not a known field; did you mean \"when_to_use\"?"
    );
}

#[test]
fn names_are_unique_and_not_reserved() {
    check(json!({"name": "forgium_report_gap"}), &["/name"]);
    let twice = json!({"domain": "d", "capabilities": [document(json!({})), document(json!({}))]});
    let invalid = Manifest::read(&twice, &Destinations::default()).unwrap_err();
    assert_eq!(invalid.faults[0].pointer, "/capabilities/1/name");
}

#[test]
fn a_url_is_exact_public_and_free_of_secrets() {
    for url in [
        "/v1/people",
        "https://a.io/a b",
        "http://a.io/p",
        "https://your-reachable-host.example/p",
        "https://user:pass@a.io/p",
        "https://a.io/p?api_key=abc",
        "https://a.io/p/sk-live-0123456789",
        "https://a.io/p#top",
        "https://a.io/p/../q",
        "https://a.io/p/{name}{name}",
        "https://a.io/p?q={name}",
        "https://a.io/p/{dni}",
        "https://a.io/p/{unknown}",
    ] {
        check(json!({"url": url}), &["/url"]);
    }
    assert!(!faults(json!({"url": "https://{name}/p"})).is_empty());
    check(json!({"url": "https://a.io/p/{name}/units?v=2"}), &[]);
    check(json!({"url": "https://a.io/p/{name}.json"}), &[]);
}

#[test]
fn a_refused_destination_names_the_allow_list() {
    let faults = faults(json!({"url": "http://localhost:8000/p"}));
    assert!(faults[0].message.contains("FORGIUM_ALLOW_ENDPOINTS"));
}

#[test]
fn safe_headers_carry_no_credential_and_no_framing() {
    let refused = [
        "Authorization",
        "Cookie",
        "HOST",
        "Content-Length",
        "Forgium-Context",
        "X-Api-Key",
        "a b",
    ];
    for name in refused {
        check(
            json!({"safe_headers": {name: "x"}}),
            &[&format!("/safe_headers/{name}")],
        );
    }
    for value in ["Bearer abcdef123", "a\r\nHost: b"] {
        check(
            json!({"safe_headers": {"x-note": value}}),
            &["/safe_headers/x-note"],
        );
    }
    check(
        json!({"safe_headers": {"Accept": "application/json", "X-Tenant": "a"}}),
        &[],
    );
}

#[test]
fn an_api_key_names_its_header() {
    let auth = |header: Value| json!({"auth": {"type": "api_key", "credential_ref": "c", "header": header}});
    check(auth(json!("X-Key")), &[]);
    check(auth(json!(null)), &["/auth/header"]);
    check(auth(json!("Forgium-Context")), &["/auth/header"]);
}

#[test]
fn a_get_takes_only_what_a_query_can_carry() {
    let input = object(json!({"filter": object(json!({}), &[])}), &[]);
    check(
        json!({"method": "GET", "input_schema": input}),
        &["/input_schema/properties/filter"],
    );
}

#[test]
fn an_example_may_lack_required_fields_but_not_break_the_schema() {
    let example =
        |arguments: Value| json!({"examples": [{"message": "hola", "arguments": arguments}]});
    check(example(json!({"dni": "1"})), &[]);
    check(example(json!({"name": 7})), &["/examples/0/arguments/name"]);
    check(
        example(json!({"nombre": "Ana"})),
        &["/examples/0/arguments/nombre"],
    );
}

#[test]
fn a_binding_names_a_required_string() {
    let binding = |property: &str| {
        let sources = ["list_people"];
        json!({"context_bindings": [
            {"input_property": property, "reference_fields": ["name"], "source_capabilities": sources}
        ]})
    };
    check(binding("name"), &[]);
    check(binding("dni"), &["/context_bindings/0/input_property"]);
}

#[test]
fn an_extraction_schema_is_a_partial_input_schema() {
    let reading = |kind: &str, schema: Value| json!({"image_interpretation": {"document_kinds": [kind], "extraction_schema": schema}});
    let name = json!({"name": {"type": "string", "maxLength": 9}});
    let at = |tail: &str| format!("/image_interpretation/{tail}");
    check(reading("invoice", object(name.clone(), &[])), &[]);
    check(
        reading("pdf", object(name.clone(), &[])),
        &[&at("document_kinds/0")],
    );
    check(
        reading("invoice", object(name, &["name"])),
        &[&at("extraction_schema/required")],
    );
    for field in ["name", "total"] {
        let schema = object(json!({field: {"type": "number"}}), &[]);
        check(
            reading("invoice", schema),
            &[&at(&format!("extraction_schema/properties/{field}"))],
        );
    }
}

#[test]
fn a_template_compiles_and_uses_declared_fields() {
    check(
        json!({"response_template": "{% for n in range(2) %}{{ name }}{% endfor %}"}),
        &[],
    );
    check(
        json!({"response_template": "{{ name"}),
        &["/response_template"],
    );
    check(
        json!({"response_template": "{{ salary }}"}),
        &["/response_template"],
    );
}

#[test]
fn a_host_interaction_may_tighten_the_canonical_schema_but_not_widen_it() {
    const TITLE: &str = "/properties/confirmation/properties/preview/properties/title/maxLength";
    let with = |pointer: &str, value: Value| {
        let mut schema = interaction::canonical_output_schema().clone();
        *schema.pointer_mut(pointer).unwrap() = value;
        json!({"result_handling": "host_interaction", "output_schema": schema})
    };
    check(with(TITLE, json!(60)), &[]);
    check(
        with(
            "/properties/status/enum",
            json!(["not_found", "selection_required", "confirmation_required"]),
        ),
        &[],
    );
    check(
        with(TITLE, json!(121)),
        &[&format!("/output_schema{TITLE}")],
    );
    check(
        with("/properties/status/enum", json!(["not_found"])),
        &["/output_schema/properties/status/enum"],
    );
    assert!(!faults(json!({"result_handling": "host_interaction"})).is_empty());
}

#[test]
fn nul_is_refused_anywhere() {
    check(json!({"description": "a\0b"}), &["/description"]);
    let input = object(json!({"a\0": {"type": "integer"}}), &[]);
    check(
        json!({"input_schema": input}),
        &["/input_schema/properties"],
    );
}

#[test]
fn markup_is_stored_unchanged() {
    let description = "weight > 20 & age < 3 <script>";
    let body = json!({"domain": "d", "capability": document(json!({"description": description}))});
    let manifest = Manifest::read_single(&body, &Destinations::default()).unwrap();
    assert_eq!(
        serde_json::to_value(&manifest.capabilities[0]).unwrap(),
        body["capability"]
    );
}

#[test]
fn size_limits_are_told_apart_from_other_faults() {
    let huge = document(json!({"description": "x".repeat(MAX_CAPABILITY_BYTES)}));
    let body = json!({"domain": "d", "capability": huge});
    assert!(
        Manifest::read_single(&body, &Destinations::default())
            .unwrap_err()
            .too_large
    );
}
