use super::*;

const SWAGGER: &str = "\u{feff}swagger: 2.0\r
info: {title: Tienda de Ñandúes}\r
basePath: /v1\r
parameters:\r
  Country: {name: country, in: query, type: string, enum: [NO, no, 007]}\r
paths:\r
  /pets/{id}:\r
    parameters: [{name: id, in: path, type: integer}]\r
    get:\r
      parameters: [$ref: '#/parameters/Country']\r
      responses:\r
        200: {schema: {$ref: '#/definitions/Page%C2%ABPet%C2%BB'}}\r
  /pets.csv:\r
    get: {produces: [text/csv], responses: {200: {schema: {type: string}}}}\r
definitions:\r
  Page«Pet»: {properties: {total: {type: integer}}}\r
";

#[test]
fn swagger_in_yaml_converts() {
    let import = import(Document::parse(SWAGGER.as_bytes()).unwrap().root);
    assert_eq!(
        import.manifest.as_ref().unwrap()["domain"],
        "tienda_de_nandues"
    );
    assert_eq!(import.names(), ["get_pets_by_id"]);
    assert_eq!(import.first()["url"], "https://api.acme.com/v1/pets/{id}");
    let inputs = &import.first()["input_schema"]["properties"];
    assert_eq!(inputs["country"]["enum"], json!(["NO", "no", "007"]));
    assert_eq!(inputs["id"]["type"], "integer");
    assert_eq!(import.skipped().len(), 1);
}

#[test]
fn what_is_not_an_api_description_is_refused_with_the_cause() {
    let bomb: String = (1..12)
        .map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)))
        .collect();
    for (text, words) in [
        ("", "is empty"),
        ("a: 1\nb:\u{a0}2\nc: 3", "no-break space"),
        ("{\"swagger\": \"1.2\"}", "neither OpenAPI 3 nor Swagger"),
        ("openapi: 3.1.0", "no \"paths\""),
        ("{\n\"openapi\": }", "line 2"),
        ("// mine\n{}", "JSON has no comments"),
        (
            "# mine\n{\"a\": 1 // one\n\"b\": 2}",
            "JSON has no comments",
        ),
        ("```yaml\nopenapi: 3.1.0\n```", "Markdown fence"),
        ("a: 1\nb: [\n", "not valid YAML"),
        (&format!("a0: &a0 x\n{bomb}"), "not valid YAML"),
    ] {
        let error = Document::parse(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_title_in_another_script_is_the_domain_as_it_stands() {
    let mut document = shop();
    document["info"]["title"] = "Магазин".into();
    assert_eq!(import(document).manifest.unwrap()["domain"], "Магазин");
}

#[test]
fn any_json_media_type_will_do() {
    let schema = record(json!({"id": {"type": "integer"}}));
    for (media_type, accept) in [
        ("*/*", None),
        ("application/json; charset=utf-8", None),
        ("application/hal+json", Some("application/hal+json")),
    ] {
        let content = json!({"text/plain": {}, media_type: {"schema": schema}});
        let get = json!({"responses": {"204": {}, "2XX": {"content": content}}});
        let import = import(openapi(json!({"/a": {"get": get}}), json!({})));
        assert_eq!(import.first()["safe_headers"]["accept"].as_str(), accept);
    }
}

#[test]
fn a_reply_is_read_when_its_schema_is_missing_or_misplaced() {
    let get = json!({"responses": {"200": {"content": {"application/json": {}}}}});
    let unknown = import(openapi(json!({"/a": {"get": get}}), json!({})));
    assert_eq!(unknown.fields_noted("may be shown"), ["reply"]);

    let get = json!({"responses": {"200": {"$ref": "#/definitions/Pet"}}});
    let definitions = json!({"Pet": record(json!({"id": {"type": "integer"}}))});
    let document =
        json!({"swagger": "2.0", "paths": {"/a": {"get": get}}, "definitions": definitions});
    let misplaced = import(document);
    assert!(misplaced.first()["output_schema"]["properties"]["id"].is_object());
}

#[test]
fn a_default_reply_is_the_result_unless_a_redirect_is() {
    let reply = &operation(json!({}))["responses"]["200"];
    let paths = json!({
        "/pets": {"get": {"responses": {"404": {}, "default": reply}}},
        "/login": {"get": {"responses": {"302": {}, "default": reply}}},
    });
    assert_eq!(import(openapi(paths, json!({}))).names(), ["get_pets"]);
}

fn shop() -> Value {
    let get =
        |id: &str, tag: &str| json!({"get": operation(json!({"operationId": id, "tags": [tag]}))});
    let paths = json!({
        "/pets": get("list", "Pets"),
        "/orders": get("list", "Orders"),
        "/staff": get("listStaff", "Staff"),
    });
    openapi(paths, json!({}))
}

#[test]
fn filters_add_up_and_do_not_change_names() {
    let mut options = options();
    options.tags = vec!["orders".into()];
    assert_eq!(import_with(shop(), &options).names(), ["get_orders"]);
    for alias in ["listStaff", "list_staff", "/staff", "GET /staff"] {
        options.operations = vec![alias.into()];
        let import = import_with(shop(), &options);
        assert_eq!(import.names(), ["get_orders", "list_staff"]);
    }
}

#[test]
fn a_wrong_option_is_one_error_that_names_it() {
    let error = |change: fn(&mut Options)| {
        let mut options = options();
        change(&mut options);
        let document = Document::new(shop()).unwrap();
        convert(&document, &options).unwrap_err().to_string()
    };
    assert_eq!(
        error(|options| options.tags = vec!["order".into()]),
        "the document has no tag \"order\"; did you mean \"Orders\"?"
    );
    assert!(error(|options| options.read_only_posts = vec!["/pets".into()]).contains("no POST"));
    assert!(error(|options| options.credential_ref.clear()).starts_with("--credential-ref"));
    let local = error(|options| options.base_url = "http://localhost".parse().unwrap());
    assert!(local.starts_with("--base-url") && local.contains("FORGIUM_ALLOW_ENDPOINTS"));
}

#[test]
fn operations_past_the_limit_of_a_manifest_are_skipped() {
    let path = |n| (format!("/p{n}"), json!({"get": operation(json!({}))}));
    let import = import(openapi(
        (0..=MAX_CAPABILITIES).map(path).collect(),
        json!({}),
    ));
    assert_eq!(import.capabilities().len(), MAX_CAPABILITIES);
    assert!(import.skipped()[0].contains("--tag"));
}
