use forgium_core::capability::CallResult;
use forgium_core::fixtures::{any_json, capability, read_body, seeded};
use proptest::prelude::*;

use super::*;

fn import_reply(schema: Value, schemas: Value) -> Import {
    import(openapi(
        json!({"/things": {"get": replying(schema)}}),
        schemas,
    ))
}

/// What a model would be shown of this reply.
#[track_caller]
fn shown(import: &Import, reply: &Value) -> Value {
    let capability = capability(import.first().clone());
    match read_body(&capability, reply.to_string().as_bytes()) {
        Ok(CallResult::Data(data)) => data.value,
        Ok(_) => Value::Null,
        Err(failure) => panic!("{failure:?}"),
    }
}

#[test]
fn every_way_to_write_null_lets_one_through() {
    let schema = record(json!({
        "a": {"type": "string", "nullable": true},
        "b": {"type": ["integer", "null"]},
        "c": {"anyOf": [reference("Tag"), {"type": "null"}]},
        "d": {"allOf": [reference("Tag")], "x-nullable": true},
        "e": {"type": "array", "items": {"type": "number", "nullable": true}},
    }));
    let tag = record(json!({"name": {"type": "string"}}));
    let import = import_reply(schema, json!({"Tag": tag}));
    let nulls = json!({"a": null, "b": null, "c": null, "d": null, "e": [null, 1.5]});
    assert_eq!(shown(&import, &nulls), nulls);
    let values = json!({"c": {"name": "x"}, "d": {"name": "y"}});
    assert_eq!(shown(&import, &values), values);
}

#[test]
fn a_reply_survives_the_small_ways_in_which_apis_outgrow_their_documents() {
    let mut schema = record(json!({
        "id": {"type": "integer", "minimum": 1},
        "state": {"type": "string", "enum": ["open"], "pattern": "^open$"},
        "owner": {"type": "string", "format": "email"},
        "text": {"type": "string", "maxLength": 0},
    }));
    schema["required"] = json!(["id", "state", "owner", "absent"]);
    let import = import_reply(json!({"type": "array", "items": schema}), json!({}));
    let text = "ñ".repeat(20_000);
    let reply = json!([{"id": 0, "state": "new", "owner": null, "text": text, "extra": 1}]);
    let expected = json!([{"id": 0, "state": "new", "text": text}]);
    assert_eq!(shown(&import, &reply), expected);
}

#[test]
fn inheritance_and_alternatives_merge_into_one_shape() {
    let pet = |own: Value| json!({"allOf": [reference("Pet"), record(own)]});
    let schemas = json!({
        "Pet": {
            "properties": {"name": {"type": "string", "maxLength": 30}},
            "oneOf": [reference("Cat"), reference("Dog")],
        },
        "Cat": pet(json!({"age": {"type": "integer"}, "tag": {"type": "string", "maxLength": 1}})),
        "Dog": pet(json!({"age": {"type": "number"}, "tag": {"type": "string"}})),
    });
    let import = import_reply(reference("Pet"), schemas);
    let dog = json!({"name": "Rex", "age": 0.5, "tag": "good dog"});
    assert_eq!(shown(&import, &dog), dog);
    let name = &import.first()["output_schema"]["properties"]["name"];
    assert_eq!(name["maxLength"], 30);
}

#[test]
fn a_cycle_is_cut_and_reported() {
    let label = json!({"type": "string"});
    let schemas = json!({
        "Shelf": record(json!({"label": label, "boxes": {"type": "array", "items": reference("Box")}})),
        "Box": record(json!({"label": label, "shelf": reference("Shelf")})),
    });
    let import = import_reply(reference("Shelf"), schemas);
    let reply = json!({"boxes": [{"label": "b", "shelf": {"label": "s", "boxes": []}}]});
    let expected = json!({"boxes": [{"label": "b", "shelf": {"label": "s"}}]});
    assert_eq!(shown(&import, &reply), expected);
    assert_eq!(import.fields_noted("cycle"), ["reply.boxes[].shelf.boxes"]);
}

#[test]
fn what_cannot_be_declared_is_left_out_and_reported() {
    let schema = record(json!({
        "id": {"type": ["integer", "string"], "pattern": "^\\d+$"},
        "remote": {"$ref": "common.yaml#/Remote"},
        "lost": reference("Lost"),
        "photo": {"type": "string", "format": "byte"},
    }));
    let import = import_reply(schema, json!({}));
    let reply = json!({"id": 1, "remote": {"a": "b"}, "lost": [1], "photo": "x"});
    assert_eq!(shown(&import, &reply), json!({"id": 1}));
    for (words, field) in [
        ("never fetched", "reply.remote"),
        ("leads nowhere", "reply.lost"),
        ("binary", "reply.photo"),
    ] {
        assert_eq!(import.fields_noted(words), [field]);
    }
}

#[test]
fn maps_and_untyped_values_are_passed_on_without_their_secrets() {
    let user = record(json!({"name": {"type": "string"}}));
    let schema = record(json!({
        "users": {"type": "object", "additionalProperties": user},
        "data": {"type": "object"},
        "id": {"oneOf": [{"type": "string"}, {"type": "integer"}]},
        "tokens": {"additionalProperties": {"type": "string"}},
    }));
    let import = import_reply(schema, json!({}));
    let reply = json!({
        "users": {"ana": {"name": "Ana", "salary": 1}},
        "data": [{"n": 1, "client_secret": "x"}], "id": 7, "tokens": {"ci": "x"},
    });
    let expected = json!({"users": {"ana": {"name": "Ana"}}, "data": [{"n": 1}], "id": 7});
    assert_eq!(shown(&import, &reply), expected);
    let noted = import.fields_noted("may be shown");
    assert_eq!(noted, ["reply.users", "reply.data", "reply.id"]);
}

#[test]
fn a_bare_value_is_named_by_its_path_and_judged_by_it() {
    let text = || replying(json!({"type": "string"}));
    let mut login = text();
    login["parameters"] = json!([query("password", json!({"type": "string"}))]);
    let row = record(json!({"name": {"type": "string"}, "sha1": {"type": "string"}}));
    let paths = json!({
        "/orders/count": {"get": replying(json!({"type": "integer"}))},
        "/me/tokens": {"get": replying(json!({"type": "array", "items": row}))},
        "/users/{id}/api-key": {"get": text()},
        "/login": {"get": login},
    });
    let import = import(openapi(paths, json!({})));
    assert_eq!(import.names(), ["get_orders_count", "get_me_tokens"]);
    let expected = json!({"type": "integer", "title": "count"});
    assert_eq!(import.first()["output_schema"], expected);
    assert_eq!(import.fields_noted("like a secret"), ["reply[].sha1"]);
}

#[test]
fn secrets_are_left_out_and_their_lookalikes_stay() {
    let text = json!({"type": "string"});
    let schema = record(json!({
        "hashed_password": text, "passwordHash": text, "apiKey": text, "clientSecret": text,
        "refresh_tokens": {"type": "array", "items": text},
        "pin": {"type": "string", "format": "password"},
        "answer": {"type": "string", "writeOnly": true},
        "token": record(json!({"name": text, "value": text})),
        "has_password": {"type": "boolean"}, "total_tokens": {"type": "integer"},
        "private_key_pem": text, "apiKeyValue": text, "signing_key": text,
        "authorization_header": text, "webhookKey": text, "token_last_eight": text,
        "password_changed_at": text, "secretary": text,
        "labels": record(json!({"key": text, "value": text})),
        "issue": record(json!({"key": text})), "app": record(json!({"key": text})),
    }));
    let import = import_reply(schema, json!({}));
    let output = &import.first()["output_schema"];
    let kept: Vec<_> = forgium_core::schema::properties(output)
        .map(|it| it.0)
        .collect();
    let expected = [
        "token",
        "has_password",
        "total_tokens",
        "password_changed_at",
        "secretary",
        "labels",
        "issue",
    ];
    assert_eq!(kept, expected);
    assert!(output["properties"]["labels"]["properties"]["key"].is_object());
    assert!(import.fields_noted("secret").contains(&"reply.token.value"));
}

#[test]
fn an_example_stands_in_for_a_missing_schema() {
    let example = json!({"data": [{"id": 1}, {"id": 2, "name": "Ana"}]});
    for media in [
        json!({"example": example}),
        json!({"examples": {"two": {"value": example}}}),
        json!({"schema": {"type": "object", "example": example}}),
    ] {
        let get = json!({"responses": {"200": {"content": {"application/json": media}}}});
        let import = import(openapi(json!({"/things": {"get": get}}), json!({})));
        assert_eq!(shown(&import, &example), example);
        assert_eq!(import.fields_noted("example"), ["reply"]);
    }
}

#[test]
fn a_reply_with_nothing_to_declare_skips_its_operation() {
    for (schema, words) in [
        (json!({"type": "string", "format": "binary"}), "binary"),
        (json!({"additionalProperties": false}), "no field"),
        (reference("Lost"), "leads nowhere"),
    ] {
        let import = import_reply(schema, json!({}));
        assert!(import.manifest.is_none());
        assert!(import.skipped()[0].contains(words), "{:?}", import.notes);
    }
}

/// Each of 30 levels refers `width` times to the next.
fn multiplying_schemas(width: usize) -> Value {
    let level = |depth: usize| {
        let next = reference(&format!("L{}", depth + 1));
        let mut fields: Value = (0..width)
            .map(|n| (format!("f{n}"), next.clone()))
            .collect();
        fields["id"] = json!({"type": "integer"});
        (format!("L{depth}"), record(fields))
    };
    (0..30).map(level).collect()
}

#[test]
fn nesting_stops_at_the_limit() {
    let import = import_reply(reference("L0"), multiplying_schemas(1));
    let too_deep = format!("reply{}", ".f0".repeat(11));
    assert_eq!(import.fields_noted("deeper"), [too_deep]);
}

#[test]
fn references_that_multiply_lose_their_deepest_fields_and_no_operation() {
    let path = |n| (format!("/p{n}"), json!({"get": replying(reference("L0"))}));
    let import = import(openapi((0..60).map(path).collect(), multiplying_schemas(3)));
    assert_eq!(import.capabilities().len(), 60);
    let reply = json!({"id": 1, "f2": {"id": 2}});
    assert_eq!(shown(&import, &reply), reply);
    assert!(!import.fields_noted("more fields than fit").is_empty());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_reply_passes_the_schema_inferred_from_it(example in any_json()) {
        let import = import_reply(json!({"example": example}), json!({}));
        if import.manifest.is_some() {
            shown(&import, &example);
        }
    }

    #[test]
    fn rubbish_under_any_keyword_gives_a_valid_manifest_or_a_reason(
        keyword in "type|items|properties|allOf|oneOf|enum|required|default|maxLength|pattern|\\$ref",
        rubbish in any_json(),
    ) {
        let mut schema = json!({"type": "string"});
        schema[keyword] = rubbish;
        let mut get = replying(record(json!({"a": schema})));
        get["parameters"] = json!([{"name": "a", "in": "query", "schema": schema}]);
        let import = import(openapi(json!({"/things": {"get": get}}), json!({})));
        prop_assert_eq!(import.capabilities().len() + import.skipped().len(), 1);
    }
}
