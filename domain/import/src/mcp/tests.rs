use forgium_core::capability::Definition;
use forgium_core::mcp::check_pin;

use super::*;
use crate::openapi::NoteKind;

const URL: &str = "https://a.io/mcp/?team=7";

fn tool(name: &str, properties: Value) -> Value {
    let input = json!({"type": "object", "properties": properties});
    json!({"name": name, "inputSchema": input, "annotations": {"readOnlyHint": true}})
}

fn import(tools: &[Value], selection: &Selection) -> Result<Import, ImportError> {
    let listing = Listing {
        server_name: Some("Acme Shop".into()),
        tools: tools.to_vec(),
    };
    convert(
        &listing,
        selection,
        &Options::new(URL.parse().unwrap(), "cred"),
    )
}

/// Each of them is also checked against the tool that it was made from.
fn capabilities(tools: &[Value], selection: &Selection) -> Vec<Value> {
    let manifest = import(tools, selection).unwrap().manifest.unwrap();
    assert_eq!(manifest["domain"], "acme_shop");
    let all = manifest["capabilities"].as_array().unwrap().clone();
    for capability in &all {
        assert_eq!(capability["url"], URL);
        let listed = tools.iter().find(|it| it["name"] == capability["mcp_tool"]);
        assert_eq!(
            check_pin(&Definition::from_json(capability).unwrap(), listed),
            Ok(())
        );
    }
    all
}

#[test]
fn any_tool_name_gives_a_distinct_capability_that_calls_it() {
    let long = "a".repeat(128);
    let names = [
        "shop.getOrder",
        "shop-get-order",
        "x/shop.getOrder",
        "3d",
        "注文",
        &long,
    ];
    let all = capabilities(&names.map(|it| tool(it, json!({}))), &Selection::default());
    assert_eq!(Vec::from_iter(all.iter().map(|it| &it["mcp_tool"])), names);
    assert_eq!(all[0]["name"], "shop_get_order");
}

#[test]
fn references_are_each_tools_own_and_secrets_are_dropped() {
    let with_item = |name: &str, item: Value| {
        let item_or_null = json!({"anyOf": [{"$ref": "#/$defs/Item"}, {"type": "null"}]});
        let mut listed = tool(name, json!({"item": item_or_null}));
        let item = json!({"properties": {"id": item, "password": {"type": "string"}}});
        listed["inputSchema"]["$defs"] = json!({"Item": item});
        listed["outputSchema"] = listed["inputSchema"].clone();
        listed
    };
    let tools = [
        with_item("one", json!({"type": "integer"})),
        with_item("año/two", json!({"type": "boolean"})),
    ];
    let all = capabilities(&tools, &Selection::default());
    assert_eq!(all.len(), 2);
    for (capability, kind) in all.iter().zip(["integer", "boolean"]) {
        for side in ["input_schema", "output_schema"] {
            let item = &capability[side]["properties"]["item"];
            assert_eq!(item["properties"], json!({"id": {"type": kind}}));
        }
    }
}

#[test]
fn a_tool_that_requires_an_undeclared_input_is_skipped() {
    let mut listed = tool("find", json!({"number": {"type": "integer"}}));
    listed["inputSchema"]["required"] = json!(["state"]);
    let import = import(&[listed], &Selection::default()).unwrap();
    assert_eq!(import.manifest, None);
    let skipped = import.notes.iter().find(|it| it.kind == NoteKind::Skipped);
    assert!(skipped.unwrap().message.contains("state is required"));
}

#[test]
fn a_tool_without_the_hint_is_taken_only_when_someone_vouches_for_it() {
    let routed = |kind: &str| json!({"zone": {"type": kind, "x-mcp-header": "Zone"}});
    let tools = [
        tool("find", routed("string")),
        tool("misrouted", routed("array")),
        json!({"name": "count", "inputSchema": {"type": "object"}}),
    ];
    let notes = import(&tools, &Selection::default()).unwrap().notes;
    let skipped = notes.into_iter().filter(|it| it.kind == NoteKind::Skipped);
    assert_eq!(
        Vec::from_iter(skipped.flat_map(|it| it.operation)),
        ["misrouted", "count"]
    );

    let vouching = |name: &str| Selection {
        read_only: vec![name.into()],
        ..Selection::default()
    };
    let all = capabilities(&tools, &vouching("count"));
    assert_eq!(all[0]["mcp_headers"], json!({"Zone": "/zone"}));
    assert_eq!(all[1]["mcp_assume_read_only"], true);
    let error = import(&tools, &vouching("coutn")).unwrap_err().to_string();
    assert_eq!(
        error,
        r#"the server has no tool "coutn"; did you mean "count"?"#
    );
}
