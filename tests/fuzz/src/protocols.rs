//! What hosts, MCP servers and front ends send.

use forgium_conversation::NewSession;
use forgium_conversation::ag_ui::AgentRun;
use forgium_core::capability::{CallResult, Destinations, Reply, Strictness};
use forgium_core::document;
use forgium_core::identity::Identity;
use forgium_core::manifest::Manifest;
use forgium_core::mcp::{Listing, check_pin};
use forgium_import::mcp::{self, Selection};
use forgium_import::openapi::Options;
use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Value, json};

use crate::fixtures::{capability_with, now};

const CREDENTIAL: &str = "zq-73914682-credential";

/// `{"capability", "arguments", "headers", "reply"}`: the credential never comes back in a result, and
/// the next page is asked of the same endpoint.
pub fn reply(input: &[u8]) {
    let case = document::parse(input).unwrap_or_default();
    let Some(capability) = capability_with(&case["capability"]) else {
        return;
    };
    let Ok(arguments) = capability.check(&case["arguments"]) else {
        return;
    };
    let body = case["reply"].to_string();
    let reply = Reply {
        arguments: &arguments,
        headers: &headers_of(&case["headers"]),
        body: body.as_bytes(),
        secrets: &[CREDENTIAL],
    };
    let Ok(CallResult::Data(data)) = capability.read_reply(&reply, Strictness::Lenient, now())
    else {
        return;
    };
    let is_the_credential = |it: &Value| it.as_str().is_some_and(|it| it.contains(CREDENTIAL));
    assert!(!document::any_scalar(&data.value, &mut |it| {
        is_the_credential(it)
    }));

    let Some(next) = data.page.and_then(|page| page.next) else {
        return;
    };
    let first = capability.request(&arguments, &Identity::default());
    let second = capability.request(&arguments.for_page(next), &Identity::default());
    if let (Ok(first), Ok(second)) = (first, second) {
        assert_eq!(first.url.origin(), second.url.origin());
        assert_eq!(first.url.path(), second.url.path());
    }
}

fn headers_of(headers: &Value) -> HeaderMap {
    let header = |(name, value): (&String, &Value)| {
        let value = HeaderValue::from_str(value.as_str()?).ok()?;
        Some((name.parse::<HeaderName>().ok()?, value))
    };
    let headers = headers.as_object().into_iter().flatten();
    headers.filter_map(header).collect()
}

/// A list of tools. Whatever is imported is a valid manifest, and fits the tool that it was made from.
pub fn tools(input: &[u8]) {
    let Ok(Value::Array(tools)) = document::parse(input) else {
        return;
    };
    let listing = Listing {
        server_name: None,
        tools,
    };
    let options = Options::new("https://mcp.acme.com/mcp".parse().unwrap(), "cred_shop");
    let import = mcp::convert(&listing, &Selection::default(), &options);
    let Some(manifest) = import.ok().and_then(|import| import.manifest) else {
        return;
    };
    let manifest = Manifest::read(&manifest, &Destinations::default()).unwrap();
    for definition in manifest.capabilities {
        let is_its_source = |it: &&Value| it["name"].as_str() == definition.mcp_tool.as_deref();
        let source = listing.tools.iter().find(is_its_source);
        assert_eq!(check_pin(&definition, source), Ok(()));
    }
}

/// A new session's body, or an AG-UI run's. A run speaks only as its session's user.
pub fn front_end(input: &[u8]) {
    let Ok(body) = document::parse(input) else {
        return;
    };
    if let Err(invalid) = document::read(&body, NewSession::read) {
        assert!(!invalid.faults.is_empty());
    }
    let session = document::read(&json!({"user_id": "alice"}), NewSession::read);
    if let Ok((_, Some(message))) = AgentRun::read(body, &session.unwrap().user) {
        assert_eq!(message.identity.user_id, "alice");
        assert!(!message.text.contains('\0'));
    }
}
