use super::*;

fn shop() -> Value {
    let text = json!({"type": "string"});
    let get = |parameters: Value| json!({"get": operation(json!({"parameters": parameters}))});
    let customers = query("customer_id", json!({"type": "array", "items": text}));
    let sudo = json!({"name": "Sudo", "in": "header"});
    let paths = json!({
        "/orders": get(json!([customers, query("account_type", text.clone()), sudo])),
        "/users/{id}": get(json!([])),
        "/products/{id}": get(json!([query("SUDO", text)])),
    });
    openapi(paths, json!({}))
}

fn binding(bindings: &[&str]) -> Options {
    let bindings = bindings.iter().map(|it| it.parse().unwrap()).collect();
    Options {
        bindings,
        ..options()
    }
}

fn each(import: &Import, field: &str) -> Value {
    let capabilities = import.capabilities().into_iter();
    capabilities.map(|it| it[field].clone()).collect()
}

#[test]
fn with_nothing_bound_the_sharing_and_the_ways_out_are_pointed_out() {
    let import = import(shop());
    assert_eq!(import.warned("every user the same data"), [None]);
    assert_eq!(import.warned("--bind Sudo=user_id"), [None]);
    assert_eq!(
        import.fields_noted("name a user"),
        ["customer_id", "users/{id}"]
    );
}

#[test]
fn an_input_is_bound_by_its_name_or_its_place_and_the_rest_is_still_shared() {
    let options = binding(&["customer_id=attributes.customer", "users/{id}=user_id"]);
    let import = import_with(shop(), &options);
    let expected = json!([{"customer_id": "attributes.customer"}, {"id": "user_id"}, null]);
    assert_eq!(each(&import, "bound_inputs"), expected);
    assert_eq!(import.warned("same data"), [Some("GET /products/{id}")]);
    assert!(import.warned("name a user").is_empty());
}

#[test]
fn a_header_is_bound_everywhere_but_a_tenant_does_not_keep_users_apart() {
    let import = import_with(shop(), &binding(&["sudo=user_id"]));
    assert_eq!(
        each(&import, "bound_headers")[2],
        json!({"Sudo": "user_id"})
    );
    assert_eq!(each(&import, "bound_inputs")[2], json!({"SUDO": "user_id"}));
    assert!(import.warned("").is_empty());

    let import = import_with(shop(), &binding(&["header:X-Tenant=attributes.tenant"]));
    assert_eq!(
        import.first()["bound_headers"]["X-Tenant"],
        "attributes.tenant"
    );
    assert_eq!(import.warned("same data").len(), 3);
}

#[test]
fn a_users_own_token_needs_no_credential_and_no_warning() {
    let mut options = options();
    options.scheme = Some(Scheme::UserToken);
    let import = import_with(shop(), &options);
    assert_eq!(import.first()["auth"], json!({"type": "user_token"}));
    assert!(import.warned("").is_empty());
}

#[test]
fn a_binding_that_would_do_nothing_is_an_error() {
    for (written, words) in [
        ("customerid=user_id", "did you mean \"customer_id\"?"),
        ("X-Who=user_id", "header:NAME"),
        ("ers/{id}=user_id", "no imported operation"),
        ("header:Host=user_id", "may not set"),
    ] {
        let error = convert(&Document::new(shop()).unwrap(), &binding(&[written])).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    for unreadable in ["Sudo", "Sudo=alice", "{a}/{b}=user_id"] {
        assert!(unreadable.parse::<Binding>().is_err());
    }
}

#[test]
fn an_operation_whose_user_cannot_be_bound_is_skipped() {
    let user = query("user", json!({"type": "string"}));
    let nested = record(json!({"where": record(json!({"user": {"type": "string"}}))}));
    let body = json!({"content": {"application/json": {"schema": nested}}});
    let paths = json!({
        "/in_query": {"post": operation(json!({"parameters": [user]}))},
        "/nested": {"post": operation(json!({"requestBody": body}))},
    });
    let mut options = binding(&["user=user_id"]);
    options.read_only_posts = vec!["/in_query".into(), "/nested".into()];
    let import = import_with(openapi(paths, json!({})), &options);
    assert_eq!(import.skipped(), ["its \"user\" cannot be bound"; 2]);
}

#[test]
fn administrative_operations_are_taken_only_when_asked_for() {
    let get = |tag: &str| json!({"get": operation(json!({"tags": [tag]}))});
    let paths = json!({
        "/admin/pets": get("pets"), "/cron": get("Site admin"), "/pets/{admin}": get("pets"),
    });
    let names = |change: fn(&mut Options)| {
        let mut options = options();
        change(&mut options);
        import_with(openapi(paths.clone(), json!({})), &options)
            .names()
            .join(" ")
    };
    assert_eq!(names(|_| {}), "get_pets_by_admin");
    assert_eq!(
        names(|it| it.tags = vec!["pets".into()]),
        "get_pets_by_admin"
    );
    assert_eq!(names(|it| it.tags = vec!["site admin".into()]), "get_cron");
    assert_eq!(
        names(|it| it.operations = vec!["/admin/pets".into()]),
        "get_admin_pets"
    );
    assert_eq!(
        names(|it| it.takes_admin = true),
        "get_admin_pets get_cron get_pets_by_admin"
    );
}
