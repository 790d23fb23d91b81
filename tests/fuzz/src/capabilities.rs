//! The parts of one capability, each with the values that it meets in a turn.

use forgium_answers::{Context, Lookup, Material};
use forgium_conversation::Conversation;
use forgium_core::capability::{CallResult, Template};
use forgium_core::document;
use forgium_core::fixtures::read_body;
use forgium_core::identity::Identity;
use forgium_core::schema::{Sanitised, Validator, sanitise};
use serde_json::{Value, json};

use crate::fixtures::{capability_with, turn};

/// `{"schema", "reply"}`: an accepted schema compiles, and sanitising leaves nothing more to cut.
pub fn schema(input: &[u8]) {
    let case = document::parse(input).unwrap_or_default();
    let schema = &case["schema"];
    let Some(capability) = capability_with(&json!({"output_schema": schema})) else {
        return;
    };
    let validator = Validator::for_output(schema).unwrap();
    let body = case["reply"].to_string();
    if let Ok(CallResult::Data(data)) = read_body(&capability, body.as_bytes()) {
        let result = data.value;
        assert!(validator.is_valid(&result) || result.to_string().contains("[REDACTED]"));
        assert_eq!(
            sanitise(schema, result.clone()),
            Sanitised::Data(result.clone())
        );
        let arguments = json!({});
        let lookup = Lookup::new(&capability, &arguments, &result);
        let conversation = Conversation::default();
        let reader = turn(&conversation, "").reader();
        let material = Material::new(vec![lookup], Context::default(), reader);
        assert!(!material.without_model().text.contains('\0'));
    }
}

/// `{"capability", "arguments"}`: no argument changes the origin or the shape of the path.
pub fn request(input: &[u8]) {
    let case = document::parse(input).unwrap_or_default();
    let Some(capability) = capability_with(&case["capability"]) else {
        return;
    };
    Validator::for_input(&capability.definition.input_schema).unwrap();
    let identity = Identity {
        user_id: case["user_id"].as_str().unwrap_or_default().to_owned(),
        ..Identity::default()
    };
    let checked = capability.check(&case["arguments"]).ok();
    let Some(request) = checked.and_then(|it| capability.request(&it, &identity).ok()) else {
        return;
    };
    let declared: url::Url = capability.definition.url.parse().unwrap();
    let depth = |url: &url::Url| url.path().matches('/').count();
    assert_eq!(request.url.origin(), declared.origin());
    assert_eq!(depth(&request.url), depth(&declared));
    assert_eq!(request.url.fragment(), None);
    assert!(request.body.is_empty() || document::parse(request.body.as_bytes()).is_ok());
}

pub fn template(source: &str) {
    let result: Value = json!({"name": "Ana Núñez", "total": 1.10, "note": null, "rows": [
        {"id": 8123456789012345679_u64, "tags": ["a", "{{ b }}"]},
        {"id": -1, "tags": []},
    ]});
    let Ok(template) = Template::compile(source) else {
        return;
    };
    template.variables();
    if let Some(text) = template.render(&result, turn(&Conversation::default(), "").reader()) {
        assert!((1..=256 << 10).contains(&text.len()));
        assert!(!text.contains('\0'));
    }
}

/// A message that says a term is excluded, and an empty one never is.
pub fn exclusions(when_to_use: &str) {
    let Some(capability) = capability_with(&json!({"when_to_use": when_to_use})) else {
        return;
    };
    let exclusions = capability.exclusions();
    assert!(!exclusions.exclude(""));
    for term in exclusions.terms() {
        assert!(exclusions.exclude(&format!("Quiero {term}, gracias")));
    }
}
