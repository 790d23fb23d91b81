use forgium_core::capability::Request;
use forgium_core::fixtures::capability;
use forgium_core::identity::Identity;

use super::*;

fn import_get(path: &str, parameters: Value) -> Import {
    let get = operation(json!({"parameters": parameters}));
    import(openapi(json!({path: {"get": get}}), json!({})))
}

fn request(import: &Import, arguments: Value) -> Option<Request> {
    let capability = capability(import.first().clone());
    let checked = capability.check(&arguments).ok()?;
    capability.request(&checked, &Identity::default()).ok()
}

fn url(import: &Import, arguments: Value) -> Option<String> {
    request(import, arguments).map(|request| request.url.into())
}

#[test]
fn path_and_query_parameters_keep_their_rules() {
    let state = json!({"anyOf": [{"enum": ["open", "paid"]}, {"type": "null"}], "default": null});
    let limit = json!({"type": "integer", "minimum": 0, "exclusiveMinimum": true});
    let id = json!({"name": "id", "in": "path", "schema": {"type": "integer"}});
    let parameters = json!([id, query("state", state), query("limit", limit)]);
    let import = import_get("/shops/{shop}/orders/{id}", parameters);
    assert_eq!(
        url(&import, json!({"shop": "a b", "id": 7, "state": "paid"})).unwrap(),
        "https://api.acme.com/shops/a%20b/orders/7?state=paid"
    );
    for wrong in [
        json!({"shop": "a"}),
        json!({"shop": "a", "id": "x"}),
        json!({"shop": "a", "id": 7, "state": "lost"}),
        json!({"shop": "a", "id": 7, "limit": 0}),
    ] {
        assert_eq!(url(&import, wrong), None);
    }
    assert_eq!(import.fields_noted("no plain type"), ["shop"]);
}

#[test]
fn objects_in_a_query_are_spread_out_and_joined_lists_are_joined() {
    let fields = record(json!({"size": {"type": "integer"}}));
    let list = json!({"type": "array", "items": {"type": "string"}});
    let parameters = json!([
        {"name": "pageable", "in": "query", "required": true, "schema": fields},
        {"name": "filter", "in": "query", "style": "deepObject", "schema": fields},
        {"name": "ids", "in": "query", "explode": false, "schema": list},
        query("tag", list.clone()),
    ]);
    let import = import_get("/things", parameters);
    let arguments = json!({"size": 1, "filter[size]": 2, "ids": ["x", "y"], "tag": ["a", "b"]});
    assert_eq!(
        url(&import, arguments).unwrap(),
        "https://api.acme.com/things?size=1&filter%5Bsize%5D=2&ids=x,y&tag=a&tag=b"
    );
}

#[test]
fn a_parameter_that_cannot_be_sent_skips_the_operation_only_if_required() {
    for mut parameter in [
        query("password", json!({"type": "string"})),
        query("extra", json!({"type": "object"})),
        json!({"name": "X-Tenant", "in": "header", "schema": {"type": "string"}}),
        json!({"name": "cart", "in": "cookie"}),
    ] {
        let optional = import_get("/things", json!([parameter]));
        assert_eq!(optional.first()["input_schema"]["properties"], json!({}));
        parameter["required"] = true.into();
        let required = import_get("/things", json!([parameter]));
        assert!(required.skipped()[0].contains(parameter["name"].as_str().unwrap()));
    }
}

#[test]
fn a_malformed_parameter_is_reported_rather_than_misread() {
    let misplaced = import_get("/things", json!([{"name": "q", "in": "Query"}]));
    assert!(misplaced.skipped()[0].contains("\"Query\""));
    let limit = query("limit", json!({"type": "integer", "maximum": "50"}));
    assert_eq!(
        import_get("/things", json!([limit])).fields_noted("maximum"),
        ["limit"]
    );
}

#[test]
fn a_required_header_takes_its_default_or_the_users_value() {
    let header =
        |name, schema| json!({"name": name, "in": "header", "required": true, "schema": schema});
    let parameters = [
        header("X-Version", json!({"default": 2})),
        header("X-Tenant", json!({"type": "string"})),
    ];
    let get = operation(json!({"parameters": parameters}));
    let mut options = options();
    options.headers = vec![("X-Tenant".into(), "north".into())];
    let import = import_with(openapi(json!({"/a": {"get": get}}), json!({})), &options);
    let expected = json!({"x-tenant": "north", "x-version": "2"});
    assert_eq!(import.first()["safe_headers"], expected);
}

#[test]
fn a_post_is_taken_only_when_named_as_read_only() {
    let mut body = record(json!({
        "id": {"type": "integer", "readOnly": true},
        "text": {"type": "string", "pattern": "^(?!x)"},
    }));
    body["required"] = json!(["id", "text"]);
    let request_body = json!({"content": {"application/json": {"schema": body}}});
    let search = operation(json!({"operationId": "search", "requestBody": request_body}));
    let paths = json!({"/shops/{shop}/search": {"post": search, "delete": operation(json!({}))}});
    let document = openapi(paths, json!({}));
    assert_eq!(import(document.clone()).skipped().len(), 2);

    let mut options = options();
    options.read_only_posts = vec!["search".into()];
    let import = import_with(document, &options);
    assert_eq!(import.names(), ["search"]);
    let sent = request(&import, json!({"shop": "a", "text": "tea"})).unwrap();
    assert_eq!(sent.body, r#"{"text":"tea"}"#);
    assert!(request(&import, json!({"shop": "a"})).is_none());
    assert_eq!(import.fields_noted("pattern"), ["body.text"]);
}

#[test]
fn a_parameter_may_be_part_of_a_segment_and_a_format_is_always_json() {
    let formats = json!({"enum": ["xml", "json"]});
    let format = json!({"name": "kind", "in": "path", "schema": formats});
    for (path, parameters, expected) in [
        ("/issues/{id}.{kind}", json!([format]), "issues/7.json"),
        ("/issues/{id}.{format}", json!([]), "issues/7.json"),
        (
            "/v{id}/all",
            json!([query("format", formats)]),
            "v7/all?format=json",
        ),
        (
            "/a?v=2&id={id}",
            json!([{"name": "id", "in": "path"}]),
            "a?v=2&id=7",
        ),
        ("/a/${id}", json!([]), "a/%247"),
    ] {
        let sent = url(&import_get(path, parameters), json!({"id": "7"}));
        assert_eq!(sent.unwrap(), format!("https://api.acme.com/{expected}"));
    }
    assert_eq!(
        import_get("/issues.{format}", json!([])).names(),
        ["get_issues"]
    );
    assert!(import_get("/{a}{b}", json!([])).skipped()[0].contains("text between"));
}

#[test]
fn an_operation_is_not_repeated_for_its_format_suffix() {
    let item = json!({"get": operation(json!({}))});
    let paths = json!({"/pets/": item, "/pets.{format}": item, "/toys.{format}": item});
    let import = import(openapi(paths, json!({})));
    assert_eq!(import.names().len(), 2);
    assert!(import.skipped()[0].contains("format suffix"));
}

#[test]
fn swagger_joins_a_list_unless_it_says_multi() {
    for (format, expected) in [
        (json!(null), "id=1,2"),
        (json!("pipes"), "id=1%7C2"),
        (json!("multi"), "id=1&id=2"),
    ] {
        let ids = json!({"name": "id", "in": "query", "type": "array",
            "items": {"type": "integer"}, "collectionFormat": format});
        let get =
            json!({"parameters": [ids], "responses": {"200": {"schema": {"type": "integer"}}}});
        let import = import(json!({"swagger": "2.0", "paths": {"/a": {"get": get}}}));
        assert!(
            url(&import, json!({"id": [1, 2]}))
                .unwrap()
                .ends_with(expected)
        );
    }
}

#[test]
fn a_bare_origin_gains_the_servers_path_and_never_its_host() {
    let mut document = openapi(json!({"/pets": {"get": operation(json!({}))}}), json!({}));
    document["servers"] =
        json!([{"url": "https://other.io/{v}/", "variables": {"v": {"default": "v3"}}}]);
    for (base_url, is_exact, expected) in [
        (
            "https://api.acme.com/",
            false,
            "https://api.acme.com/v3/pets",
        ),
        ("https://api.acme.com", true, "https://api.acme.com/pets"),
        (
            "https://api.acme.com/v4/",
            false,
            "https://api.acme.com/v4/pets",
        ),
    ] {
        let mut options = Options::new(base_url.parse().unwrap(), "cred_api");
        options.is_base_url_exact = is_exact;
        assert_eq!(
            import_with(document.clone(), &options).first()["url"],
            expected
        );
    }
}
