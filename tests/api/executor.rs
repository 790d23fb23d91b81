//! Calls to endpoints, and the contract test that makes one.

use std::io::Write;
use std::sync::Arc;

use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::support::*;

const ASK: &str = "el email de Ana";

async fn test_with(world: &World, view: &Value, arguments: Value) -> Reply {
    world
        .api
        .act(
            view,
            "test",
            &view["revision"],
            json!({"arguments": arguments}),
        )
        .await
}

#[tokio::test]
async fn a_get_with_a_path_parameter_and_an_api_key() {
    let world = World::start().await;
    world
        .api
        .put(
            "/v1/capability-credentials/cred_key",
            &json!({"auth_type": "api_key", "secret": "k"}),
        )
        .await
        .expect(200);
    let view = world
        .publish(json!({
            "method": "GET",
            "url": format!("{}/people/{{name}}?v=2", world.host.url),
            "auth": {"type": "api_key", "header": "X-Api-Key", "credential_ref": "cred_key"},
            "safe_headers": {"X-Tenant": "acme"},
        }))
        .await;

    let passed = test_with(&world, &view, json!({"name": "a/b ñ?", "dni": "1&2"}))
        .await
        .expect(200);
    assert_eq!(
        passed,
        json!({
            "id": view["id"],
            "revision": 1,
            "passed": true,
            "empty": false,
            "proved": true,
            "duration_ms": passed["duration_ms"],
        })
    );
    let call = world.host.last();
    assert_eq!(
        format!("{} {}", call.method, call.uri),
        "GET /people/a%2Fb%20%C3%B1%3F?v=2&dni=1%262"
    );
    assert_eq!(
        [&call.headers["x-api-key"], &call.headers["x-tenant"]],
        ["k", "acme"]
    );
    assert!(call.body.is_empty() && !call.headers.contains_key("authorization"));
    let claims = call.context().1;
    assert_eq!(claims["url"], format!("{}{}", world.host.url, call.uri));
    assert_eq!(claims["subject_id"], "forgium-contract-test");
    assert_eq!(
        claims["conversation_id"],
        format!("contract-test:{}", view["id"].as_str().unwrap())
    );

    world.host.script([Line::raw(404, "")]);
    assert_eq!(
        test_with(&world, &view, json!({"name": "x"}))
            .await
            .expect(200)["empty"],
        true
    );
    test_with(&world, &view, json!({"name": ".."}))
        .await
        .problem(422, "arguments_invalid");
}

#[tokio::test]
async fn a_failed_contract_test_says_what_and_where_but_no_values() {
    let (world, view) = World::with_lookup(&[]).await;
    let problem = test_with(&world, &view, json!({"dni": 7}))
        .await
        .problem(422, "arguments_invalid");
    assert_eq!(problem["errors"].as_array().unwrap().len(), 2);
    assert!(world.host.seen().is_empty());

    world
        .host
        .script([Line::json(json!({"name": "Ana", "email": ["MARKER"]}))]);
    let problem = test_with(&world, &view, json!({"name": "Ana"}))
        .await
        .problem(422, "contract_test_failed");
    assert_eq!(problem["reason_code"], "response_invalid");
    assert_eq!(
        problem["errors"],
        json!([{"pointer": "/email", "message": "is not of type \"string\""}])
    );
    assert!(!problem.to_string().contains("MARKER"));
    assert_eq!(
        world.api.events_of("capability.tested").await[0]["data"]["passed"],
        false
    );

    let disabled = world
        .api
        .act(&view, "disable", 1, Value::Null)
        .await
        .expect(200);
    test_with(&world, &disabled, json!({"name": "Ana"}))
        .await
        .problem(409, "capability_disabled");
}

#[tokio::test]
async fn each_failure_has_its_reason_and_no_error_body_reaches_the_model() {
    let world = World::start().await;
    world.publish(json!({"retry_count": 3})).await;
    let mut bomb = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    bomb.write_all(&vec![b' '; 2 << 20]).unwrap();
    let failures = [
        (
            Line::raw(403, r#"{"name": "MARKER"}"#),
            "endpoint_unauthorized",
        ),
        (Line::raw(404, "MARKER"), "endpoint_rejected"),
        (Line::raw(500, "MARKER"), "endpoint_error"),
        (Line::raw(200, "<html>MARKER"), "response_invalid"),
        (Line::json(json!({"nombre": "MARKER"})), "response_invalid"),
        (
            Line::json(json!({"name": "MARKER".repeat(99)})),
            "response_invalid",
        ),
        (
            Line::raw(200, vec![b' '; (1 << 20) + 1]),
            "response_too_large",
        ),
        (
            Line::raw(200, bomb.finish().unwrap()).header("content-encoding", "gzip"),
            "response_too_large",
        ),
    ];
    for (calls, (line, reason)) in (1..).zip(failures) {
        world.host.script([line]);
        world.api.say(ASK).await.execution_failed(reason);
        assert_eq!(world.host.seen().len(), calls, "{reason} was retried");
    }
    assert!(!world.model.has_been_told("MARKER") && !world.node.log().contains("MARKER"));
}

#[tokio::test]
async fn each_retry_is_signed_anew_and_there_are_no_more_than_declared() {
    let world = World::start().await;
    world
        .publish(json!({"retry_count": 1, "timeout_ms": 1_500}))
        .await;
    world.host.script([Line::raw(503, ""), Line::raw(503, "")]);
    world.api.say(ASK).await.execution_failed("endpoint_error");
    let [first, second] = <[Seen; 2]>::try_from(world.host.seen()).unwrap();
    assert_ne!(first.context().1["jti"], second.context().1["jti"]);

    world.host.script([Line::raw(429, "")]);
    world.api.say(ASK).await.answered();
    world.host.script([Line::never(), Line::never()]);
    world.api.say(ASK).await.execution_failed("timeout");
    assert_eq!(world.host.seen().len(), 6);
}

#[tokio::test]
async fn neither_a_redirect_nor_a_proxy_sends_the_call_elsewhere() {
    let elsewhere = Stage::start().await;
    let (world, _) = World::with_lookup(&[]).await;
    world
        .host
        .script([Line::raw(307, "").header("location", &elsewhere.url)]);
    world
        .api
        .say(ASK)
        .await
        .execution_failed("endpoint_rejected");

    let proxied = [
        ("HTTP_PROXY", elsewhere.url.as_str()),
        ("ALL_PROXY", &elsewhere.url),
    ];
    let behind_proxy = world.env.with(&proxied).serve("command").await;
    world.api.at(&behind_proxy.url).say(ASK).await.answered();
    world.env.with(&proxied).pipe(ASK, &["chat"]).await.exits(0);
    assert!(elsewhere.seen().is_empty());
}

#[tokio::test]
async fn without_the_allow_list_a_private_endpoint_is_refused_when_published_and_when_called() {
    let (world, view) = World::with_lookup(&[]).await;
    let strict_node = world
        .env
        .with(&[("FORGIUM_ALLOW_ENDPOINTS", "")])
        .serve("command")
        .await;
    let strict = world.api.at(&strict_node.url);

    let refused = strict
        .post(
            "/v1/capabilities",
            &world.creation(json!({"name": "second"})),
        )
        .await;
    let tested = strict
        .act(&view, "test", 1, json!({"arguments": {"name": "Ana"}}))
        .await;
    for problem in [
        refused.problem(422, "manifest_invalid"),
        tested.problem(422, "contract_test_failed"),
    ] {
        assert!(
            problem["detail"]
                .as_str()
                .unwrap()
                .contains("FORGIUM_ALLOW_ENDPOINTS")
        );
    }
    let reply = strict
        .say(ASK)
        .await
        .execution_failed("destination_blocked");
    assert_eq!(reply["benchmark_observation"]["endpoint_called"], false);
    assert!(world.host.seen().is_empty());
}

#[tokio::test]
async fn slow_endpoints_do_not_hold_up_another_account() {
    let (world, _) = World::with_lookup(&[]).await;
    let other = world.other_account().await;
    other
        .post("/v1/capabilities", &world.creation(json!({})))
        .await
        .expect(201);
    let (slow, cue) = Line::json(json!({"name": "Ana"})).on_cue();
    world.host.script(vec![slow; 100]);
    let stuck: Vec<_> = (0..100)
        .map(|n| tokio::spawn(Reply::to(world.api.message(&format!("c{n}"), "u1", ASK))))
        .collect();
    world.host.has_seen(100).await;

    other.say(ASK).await.answered();

    cue.cancel();
    for turn in stuck {
        turn.await.unwrap().answered();
    }
}

/// Serves `stage` as `https://localhost:PORT`, and gives that URL and the CA's certificate.
async fn serve_over_tls(stage: &Stage) -> (String, String) {
    let mut authority = rcgen::CertificateParams::default();
    authority.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    authority
        .distinguished_name
        .push(rcgen::DnType::CommonName, "Test CA");
    let authority =
        rcgen::CertifiedIssuer::self_signed(authority, rcgen::KeyPair::generate().unwrap())
            .unwrap();
    let key = rcgen::KeyPair::generate().unwrap();
    let leaf = rcgen::CertificateParams::new(["localhost".into()])
        .unwrap()
        .signed_by(&key, &authority)
        .unwrap();
    let provider = Arc::clone(rustls::crypto::CryptoProvider::get_default().unwrap());
    let config =
        rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = config.unwrap().with_no_client_auth();
    let config = config.with_single_cert(
        vec![leaf.der().clone()],
        key.serialize_der().try_into().unwrap(),
    );

    let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config.unwrap()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!(
        "https://localhost:{}",
        listener.local_addr().unwrap().port()
    );
    let service = TowerToHyperService::new(stage.router());
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            if let Ok(tls) = acceptor.accept(socket).await {
                tokio::spawn(
                    hyper::server::conn::http1::Builder::new()
                        .serve_connection(TokioIo::new(tls), service.clone()),
                );
            }
        }
    });
    (url, authority.pem())
}

#[tokio::test]
async fn a_call_over_tls_needs_a_certificate_that_the_system_trusts() {
    let world = World::start().await;
    let (url, authority) = serve_over_tls(&world.host).await;
    world
        .publish(json!({"url": format!("{url}/people/lookup")}))
        .await;
    world
        .api
        .say(ASK)
        .await
        .execution_failed("connection_failed");
    assert!(world.host.seen().is_empty());

    let bundle = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&bundle, authority).unwrap();
    let trusting = world
        .env
        .with(&[("SSL_CERT_FILE", bundle.path().to_str().unwrap())])
        .serve("command")
        .await;
    world.api.at(&trusting.url).say(ASK).await.answered();
}
