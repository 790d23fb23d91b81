//! Completes the OpenAPI document with what the conventions imply, so that a handler's
//! `#[utoipa::path]` says only what is its own.
//!
//! A handler lists its own problem codes under `x-codes`. The key, the `ETag`, and the problems that
//! follow from having a key, a body or a parameter are added here.

use std::collections::{BTreeMap, BTreeSet};

use axum::http::StatusCode;
use forgium_core::manifest;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::OpenApi;

use crate::{Code, Problem};

#[derive(OpenApi)]
#[openapi(components(schemas(Problem)))]
struct Shared;

/// The whole document, from the routes of each part of the service.
pub fn describe(parts: impl IntoIterator<Item = utoipa::openapi::OpenApi>) -> Value {
    let whole = parts
        .into_iter()
        .fold(Shared::openapi(), |whole, part| whole.merge_from(part));
    let mut document = json!(whole);
    document["info"] = json!({
        "title": "Forgium",
        "description": "Lets an application's chat answer from live data, safely.",
        "version": env!("CARGO_PKG_VERSION"),
    });
    document["components"]["securitySchemes"]["api_key"] = json!({
        "type": "http",
        "scheme": "bearer",
        "description": "An `admin` key does everything, an `audit` key only reads, \
                        and a `chat` key only acts for users. A session token acts as its one user.",
    });
    for (name, schema) in manifest::components() {
        document["components"]["schemas"][name] = schema;
    }
    for (path, methods) in members(&mut document["paths"]) {
        members(methods).for_each(|(_, operation)| complete(path, operation));
    }
    document
}

fn complete(path: &str, operation: &mut Value) {
    if let Some(below) = path.strip_prefix("/v1/") {
        operation["security"] = json!([{"api_key": []}]);
        operation["tags"] = json!([below.split('/').next()]);
    }
    if let Some(body) = operation.get_mut("requestBody") {
        body["required"] = json!(true);
    }
    for (status, response) in members(&mut operation["responses"]) {
        complete_success(status, response);
    }
    let codes = codes(operation);
    let mut by_status = BTreeMap::<_, Vec<_>>::new();
    for code in &codes {
        by_status.entry(code.status()).or_default().push(*code);
    }
    for (status, codes) in by_status {
        let response = &mut operation["responses"][status.as_str()];
        let mut own = std::mem::replace(response, refusal(status, &codes));
        for (media_type, body) in members(&mut own["content"]) {
            response["content"][media_type] = body.take();
        }
    }
    operation["x-codes"] = json!(codes);
}

fn complete_success(status: &str, response: &mut Value) {
    if response["description"].as_str().is_none_or(str::is_empty) {
        let status = status.parse::<StatusCode>().expect("a status is a number");
        response["description"] = json!(status.canonical_reason());
    }
    let body = response.pointer("/content/application~1json/schema/$ref");
    if body.is_some_and(|body| body == "#/components/schemas/CapabilityView") {
        response["headers"]["ETag"] = header("The revision, for `If-Match`.", "string");
    }
}

fn codes(operation: &Value) -> BTreeSet<Code> {
    use Code::*;

    let own = Option::<BTreeSet<Code>>::deserialize(&operation["x-codes"]);
    let mut codes = own.expect("x-codes lists codes").unwrap_or_default();
    if operation["security"].is_array() {
        codes.extend([Unauthorized, Forbidden, Unavailable]);
    }
    if operation["requestBody"].is_object() {
        codes.extend([
            InvalidRequest,
            RequestTimeout,
            TooLarge,
            UnsupportedMediaType,
        ]);
    }
    for parameter in operation["parameters"].as_array().into_iter().flatten() {
        codes.insert(InvalidRequest);
        match (parameter["in"].as_str(), parameter["name"].as_str()) {
            (Some("path"), _) => codes.extend([NotFound]),
            (_, Some("If-Match")) => codes.extend([RevisionMismatch, RevisionRequired]),
            (_, Some("Idempotency-Key")) => codes.extend([IdempotencyConflict]),
            _ => {}
        }
    }
    codes
}

fn refusal(status: StatusCode, codes: &[Code]) -> Value {
    let schema = json!({"allOf": [
        {"$ref": "#/components/schemas/Problem"},
        {"type": "object", "properties": {"code": {"enum": codes}}},
    ]});
    let mut response = json!({
        "description": status.canonical_reason(),
        "content": {"application/problem+json": {"schema": schema}},
    });
    if codes
        .iter()
        .all(|code| code.retry_after_seconds().is_some())
    {
        response["headers"]["Retry-After"] = header("Seconds to wait.", "integer");
    }
    response
}

fn header(description: &str, kind: &str) -> Value {
    json!({"description": description, "required": true, "schema": {"type": kind}})
}

fn members(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}
