use super::*;

/// Its one operation accepts any of `schemes`, with the scope `read`.
fn secured(schemes: Value) -> Value {
    let names = source::members(&schemes).map(|(name, _)| json!({name: ["read"]}));
    let mut document = openapi(json!({"/a": {"get": operation(json!({}))}}), json!({}));
    document["security"] = names.collect();
    document["servers"] = json!([{"url": "https://prod.acme.com"}]);
    document["components"]["securitySchemes"] = schemes;
    document
}

fn key(name: &str, place: &str) -> Value {
    json!({"type": "apiKey", "name": name, "in": place})
}

fn client(token_url: &str) -> Value {
    let flow = json!({"tokenUrl": token_url, "scopes": {"read": "", "write": ""}});
    secured(json!({"main": {"type": "oauth2", "flows": {"clientCredentials": flow}}}))
}

fn auth_of(import: &Import) -> Value {
    let mut auth = import.first()["auth"].clone();
    auth.as_object_mut().unwrap().shift_remove("credential_ref");
    auth
}

#[test]
fn auth_follows_the_security_scheme() {
    let mut described_as_a_key = key("Authorization", "header");
    described_as_a_key["description"] = "Enter: Bearer TOKEN".into();
    let bearer = || json!({"type": "bearer"});
    for (scheme, expected) in [
        (json!({"type": "http", "scheme": "Bearer"}), bearer()),
        (
            json!({"type": "oauth2", "flows": {"implicit": {}}}),
            bearer(),
        ),
        (described_as_a_key, bearer()),
        (key("session", "cookie"), bearer()),
        (
            key("key", "query"),
            json!({"type": "api_key", "query": "key"}),
        ),
        (
            key("X-Key", "header"),
            json!({"type": "api_key", "header": "X-Key"}),
        ),
        (
            json!({"type": "http", "scheme": "basic"}),
            json!({"type": "basic"}),
        ),
    ] {
        assert_eq!(auth_of(&import(secured(json!({"main": scheme})))), expected);
    }
}

#[test]
fn of_equal_choices_a_key_in_a_header_wins_and_a_users_name_is_no_key() {
    let schemes = json!({
        "a": {"type": "http", "scheme": "basic"}, "b": key("token", "query"),
        "c": key("Sudo", "header"), "d": key("X-Acme-OTP", "header"), "e": key("X-Key", "header"),
    });
    assert_eq!(auth_of(&import(secured(schemes)))["header"], "X-Key");
}

#[test]
fn of_two_places_for_a_key_the_one_that_is_required_wins() {
    let mut document = secured(json!({"a": key("X-Key", "header"), "b": key("key", "query")}));
    let required = json!({"name": "key", "in": "query", "required": true});
    document["paths"]["/a"]["parameters"] = json!([required]);
    assert_eq!(auth_of(&import(document))["query"], "key");
}

#[test]
fn a_key_that_is_listed_as_a_parameter_is_the_credential_and_no_input() {
    for (name, place) in [("x-api-key", "header"), ("api_key", "query")] {
        let parameters = json!([{"name": name, "in": place, "required": true}]);
        let get = operation(json!({"parameters": parameters}));
        let import = import(openapi(json!({"/a": {"get": get}}), json!({})));
        assert_eq!(auth_of(&import)[place], name);
        assert_eq!(import.first()["input_schema"]["properties"], json!({}));
    }
}

#[test]
fn a_client_asks_only_for_the_scope_that_it_needs() {
    let mut options = options();
    options.client_id = Some("shop".into());
    for written in ["/token", "https://prod.acme.com/token"] {
        let import = import_with(client(written), &options);
        let expected = json!({"type": "oauth2", "token_url": "https://api.acme.com/token",
            "client_id": "shop", "scope": "read"});
        assert_eq!(auth_of(&import), expected);
        assert!(import.warned("client").is_empty());
    }
}

#[test]
fn a_missing_client_id_and_a_token_endpoint_elsewhere_are_warned_of() {
    let import = import(client("https://login.acme.com/token"));
    assert_eq!(import.warned("--client-id"), [None]);
    assert_eq!(
        import.warned("sent to https://login.acme.com/token"),
        [None]
    );
    let placeholder = Document::new(client("https://example.com/token")).unwrap();
    let error = convert(&placeholder, &options()).unwrap_err().to_string();
    assert!(error.contains("--token-url"), "{error}");
}

#[test]
fn a_variable_stands_for_the_base_url_and_another_for_a_token_endpoint_elsewhere() {
    let mut options = options();
    options.url_variable = Some("API".into());
    for (written, expected) in [
        ("/token", "${API}/token"),
        ("https://api.acme.com.mx/token", "${API_TOKEN_URL}"),
    ] {
        let import = import_with(client(written), &options);
        assert_eq!(import.first()["url"], "${API}/a");
        assert_eq!(auth_of(&import)["token_url"], expected);
    }
}
