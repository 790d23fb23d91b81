//! Running the service: settings, telemetry, logs and shutdown.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::interactions::{confirmation, with_preparation};
use crate::support::*;

#[tokio::test]
async fn serve_names_the_setting_that_it_lacks() {
    let world = World::start().await;
    for (variable, value) in [
        ("FORGIUM_DATABASE_URL", ""),
        ("FORGIUM_MASTER_KEY", ""),
        ("FORGIUM_MASTER_KEY", "MARKER"),
        ("FORGIUM_MODEL", ""),
        ("FORGIUM_MODEL_URL", "localhost:11434"),
    ] {
        let run = world.env.with(&[(variable, value)]).run(&["serve"]).await;
        assert!(
            run.code == Some(1) && run.stderr.contains(variable) && !run.stderr.contains("MARKER"),
            "{run:?}"
        );
    }
}

#[tokio::test]
async fn a_database_that_cannot_hold_every_character_is_refused() {
    let world = World::start().await;
    world
        .db
        .execute("CREATE DATABASE latin ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
        .await;
    let url = format!("{}/latin", world.db.url.rsplit_once('/').unwrap().0);
    let run = world
        .env
        .with(&[("FORGIUM_DATABASE_URL", &url)])
        .run(&["serve"])
        .await;
    assert!(run.exits(1).stderr.contains("UTF8"));
}

#[tokio::test]
async fn sigterm_lets_turns_finish_and_accepts_no_more() {
    let (mut world, _) = World::with_lookup(&[]).await;
    let (slow, cue) = Line::json(json!({"name": "Ana"})).on_cue();
    world.host.script([slow.clone(), slow]);
    let patient = tokio::spawn(Reply::to(world.api.message("c1", "u1", "el email de Ana")));
    let gone = tokio::spawn(world.api.message("c2", "u1", "el email de Eva").send());
    world.host.has_seen(2).await;
    gone.abort();

    world.node.signal(Signal::SIGTERM);
    let address = world.node.url.trim_start_matches("http://").to_owned();
    eventually("the port to close", async || {
        tokio::net::TcpStream::connect(&address).await.err()
    })
    .await;
    cue.cancel();

    patient.await.unwrap().answered();
    assert!(world.node.exit().await.success());
    assert_eq!(world.db.count("messages").await, 2);
    assert!(
        world
            .node
            .log()
            .lines()
            .all(|line| serde_json::from_str::<Value>(line).is_ok())
    );
}

#[tokio::test]
async fn traces_and_metrics_reach_a_collector_with_no_text_or_secret() {
    const TRACE_ID: &str = "41424344454647484950515253545556";
    let collector = Stage::start().await;
    collector.otherwise(|_| Line::raw(200, ""));
    let settings = [
        ("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url.as_str()),
        ("FORGIUM_MODEL_API_KEY", "MARKER-key"),
        ("RUST_LOG", "trace"),
    ];
    let (mut world, view) = with_preparation(&settings).await;
    let in_the_url = with(
        view["capability"].clone(),
        json!({"method": "GET", "retry_count": 1}),
    );
    world
        .api
        .act(&view, "patch", 1, json!({"capability": in_the_url}))
        .await
        .expect(200);
    world
        .host
        .script([Line::raw(503, "MARKER"), Line::json(confirmation(600))]);

    let request = world
        .api
        .message("MARKER-conversation", "MARKER-user", "el email de MARKER");
    let reply =
        Reply::to(request.header("traceparent", format!("00-{TRACE_ID}-00f067aa0ba902b7-01")))
            .await;
    assert_eq!(reply.expect(200)["outcome"], "interaction");
    world.node.signal(Signal::SIGTERM);
    world.node.exit().await;

    for call in world.host.seen().iter().chain(&world.model.seen()) {
        assert!(
            call.headers["traceparent"]
                .to_str()
                .unwrap()
                .contains(TRACE_ID)
        );
    }
    let exported = |path: &str| {
        collector
            .seen()
            .into_iter()
            .filter(|seen| seen.uri == path)
            .map(|seen| seen.body)
            .collect::<String>()
    };
    let (traces, metrics) = (exported("/v1/traces"), exported("/v1/metrics"));
    // Protobuf keeps strings as they are, and this trace id's bytes are letters.
    assert_eq!(
        traces.matches("ABCDEFGHIPQRSTUV").count(),
        5,
        "a turn, a model call, two attempts and an append"
    );
    for expected in [
        "invoke_agent",
        "chat scripted",
        "execute_tool lookup_person",
        "append",
        "gen_ai.usage.input_tokens",
    ] {
        assert!(traces.contains(expected), "{expected}");
    }
    for expected in [
        "forgium.turn.duration",
        "gen_ai.client.token.usage",
        "gen_ai.client.operation.duration",
        "forgium.follower.lag",
    ] {
        assert!(metrics.contains(expected), "{expected}");
    }
    for marker in ["MARKER", "OPAQUE", TOKEN, &world.api.key] {
        assert!(
            !collector.has_been_told(marker) && !world.node.log().contains(marker),
            "{marker}"
        );
    }
}

#[tokio::test]
async fn metrics_name_the_operators_service_the_provider_and_a_failures_type() {
    let collector = Stage::start().await;
    collector.otherwise(|_| Line::raw(200, ""));
    let settings = [
        ("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url.as_str()),
        ("OTEL_TRACES_EXPORTER", "none"),
        ("OTEL_RESOURCE_ATTRIBUTES", "service.name=acme-chat"),
    ];
    let mut world = World::with(&settings).await;
    world.model.script([Line::raw(401, "")]);
    world.api.say("hola").await.expect(200);
    world.node.signal(Signal::SIGTERM);
    world.node.exit().await;
    for expected in ["acme-chat", "gen_ai.provider.name", "error.type"] {
        assert!(collector.has_been_told(expected), "{expected}");
    }
}
