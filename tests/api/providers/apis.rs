//! A turn in each API that Forgium speaks, checked against the types of the providers' own SDKs.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use nix::sys::signal::Signal;
use tokio::process::Command;

use super::dialect::{Dialect, Says};
use super::*;

const ANSWER: &str = "Es contacto@acme.com.";

/// A world, and all that its model was scripted to send.
struct Session {
    world: World,
    dialect: Dialect,
    replies: Vec<Value>,
    events: Vec<Value>,
}

impl Session {
    async fn start(dialect: Dialect, variables: &[(&str, &str)]) -> Self {
        let own = [
            ("FORGIUM_MODEL_API", dialect.name()),
            ("FORGIUM_MODEL_API_KEY", "provider-key"),
            ("FORGIUM_VISION_MODEL", "eyes"),
        ];
        Self {
            world: World::with_lookup(&[&own, variables].concat()).await.0,
            dialect,
            replies: Vec::new(),
            events: Vec::new(),
        }
    }

    fn script(&mut self, says: Says) {
        let reply = self.dialect.reply(says);
        self.world.model.script([Line::json(reply.clone())]);
        self.replies.push(reply);
    }

    fn script_stream(&mut self, says: Says) {
        let events = self.dialect.events(says);
        self.world.model.script([self.dialect.stream(&events)]);
        self.events.extend(events);
    }

    async fn answers_whole_and_streamed(&mut self) {
        self.script(Says::Call);
        self.script(Says::Words(ANSWER));
        assert_eq!(
            self.world.api.say(QUESTION).await.answered()["text"],
            ANSWER
        );
        assert_eq!(self.world.host.last().json(), json!({"name": "Ana"}));

        self.script(Says::Call);
        self.script_stream(Says::Words(ANSWER));
        let streamed = ask_for_stream(&self.world).await;
        assert!(!streamed.text.contains("event: replace"), "{streamed:?}");
        assert_eq!(done(&streamed)["text"], ANSWER);

        let usage = json!({"model_calls": 2, "input_tokens": 200, "output_tokens": 20});
        let runs = self.world.api.events_of("run.completed").await;
        let used: Vec<_> = runs.iter().map(|run| &run["data"]["usage"]).collect();
        assert_eq!(used, [&usage, &usage]);
    }

    async fn uses_nothing_unfinished_or_declined(&mut self) {
        for says in [Says::CutOff(ANSWER), Says::Refusal] {
            self.script(says);
            let reply = self.world.api.say_as("c2", "u1", QUESTION).await;
            reply.turn("failed", NO_SELECTION);

            self.script(Says::Call);
            self.script_stream(says);
            self.script_stream(Says::Words("Su email es contacto@acme.com."));
            let streamed = ask_for_stream(&self.world).await;
            assert_eq!(done(&streamed)["text"], "Su email es contacto@acme.com.");
        }
        self.world.node.logged("declined").await;
    }

    async fn reads_an_image(&mut self) {
        let mut schema = object(json!({"name": text(200)}), &[]);
        schema.as_object_mut().unwrap().remove("required");
        let reading = json!({"document_kinds": ["invoice"], "extraction_schema": schema});
        let reader = json!({
            "name": "read_invoice",
            "image_interpretation": reading,
            "result_handling": "host_interaction",
            "output_schema": forgium_core::interaction::canonical_output_schema(),
        });
        self.world.publish(reader).await;
        let confirmation = crate::interactions::confirmation(600);
        self.world.host.script([Line::json(confirmation)]);
        self.script(Says::CallOf("read_invoice"));

        let png = BASE64.encode(include_bytes!("../../images/letter.png"));
        let data = json!({"user_id": "u1", "image": {"media_type": "image/png", "base64": png}});
        let reply = self.world.api.post(MESSAGES, &json!({"data": data})).await;
        assert_eq!(reply.expect(200)["outcome"], "interaction");
        let request = self.world.model.last();
        assert_eq!(request.json()["model"], "eyes");
        assert!(request.body.contains("/9j/"), "a JPEG begins so in base64");
    }

    fn wire(&self) -> Value {
        let seen = self.world.model.seen();
        for request in &seen {
            assert_eq!(request.uri, self.dialect.route());
            assert_eq!(request.headers["authorization"], "Bearer provider-key");
        }
        let requests: Vec<_> = seen.iter().map(Seen::json).collect();
        json!({"requests": requests, "replies": self.replies, "events": self.events})
    }
}

async fn check_sdk_types(wires: &Value) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, wires.to_string()).unwrap();
    let mut check = Command::new(python());
    check.arg(project_file("tests/providers/check_sdk_types.py"));
    let output = check.arg(file.path()).output().await.unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[tokio::test]
async fn each_api_carries_a_turn_in_the_types_of_its_own_sdk() {
    let (mut wires, mut version) = (json!({}), None);
    for dialect in Dialect::ALL {
        let mut session = Session::start(dialect, &[]).await;
        session.answers_whole_and_streamed().await;
        session.uses_nothing_unfinished_or_declined().await;
        session.reads_an_image().await;
        wires[dialect.name()] = session.wire();
        version = version.or(session
            .world
            .model
            .last()
            .headers
            .remove("anthropic-version"));
    }
    let selection = wires["responses"]["requests"][0].clone();
    assert_eq!(selection["store"], false);
    assert_eq!(selection["tools"][0]["strict"], false);

    // One planted fault shows that the check can fail.
    let requests = wires["responses"]["requests"].as_array_mut().unwrap();
    requests.push(with(selection, json!({"planted": true})));
    let version = version.unwrap();
    assert_eq!(
        check_sdk_types(&wires).await,
        json!({
            "faults": ["responses.planted is unknown"],
            "anthropic_version": version.to_str().unwrap(),
        })
    );
}

#[tokio::test]
async fn a_stream_that_stops_short_or_reports_an_error_gives_no_answer() {
    for dialect in Dialect::ALL {
        let mut session = Session::start(dialect, &[]).await;
        let mut events = dialect.events(Says::Words(ANSWER));
        let last_words = events.iter().position(|it| it.to_string().contains("acme"));
        events.truncate(last_words.unwrap() + 1);
        let error = json!({"type": "error", "error": {"type": "overloaded_error"}});
        let with_error = [events.as_slice(), &[error]].concat();
        for events in [events, with_error] {
            session.script(Says::Call);
            session.world.model.script([event_stream(&events)]);
            let streamed = ask_for_stream(&session.world).await;
            assert_eq!(done(&streamed)["outcome"], "failed", "{}", dialect.name());
        }
        assert_eq!(session.world.model.seen().len(), 4);
    }
}

#[tokio::test]
async fn a_response_that_used_all_of_its_tokens_is_cut_off_whatever_it_says() {
    let limit = [("FORGIUM_MODEL_EXTRA_BODY", r#"{"max_output_tokens": 10}"#)];
    let mut session = Session::start(Dialect::Responses, &limit).await;
    session.script(Says::Call);
    let reply = session.world.api.say(QUESTION).await;
    reply.turn("failed", NO_SELECTION);
}

#[tokio::test]
async fn metrics_name_the_provider_whose_api_is_spoken() {
    for (dialect, provider, other) in [
        (Dialect::Responses, "openai", "anthropic"),
        (Dialect::Anthropic, "anthropic", "openai"),
    ] {
        let collector = Stage::start().await;
        collector.otherwise(|_| Line::raw(200, ""));
        let settings = [("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url.as_str())];
        let mut session = Session::start(dialect, &settings).await;
        session.script(Says::Words("Hola."));
        session.world.api.say("hola").await.expect(200);
        session.world.node.signal(Signal::SIGTERM);
        session.world.node.exit().await;
        let is_named = |seen: &Seen| seen.uri == "/v1/metrics" && seen.body.contains(provider);
        assert!(collector.seen().iter().any(is_named) && !collector.has_been_told(other));
    }
}

#[tokio::test]
async fn headers_go_to_their_own_provider_and_nowhere_else() {
    let second = Stage::start().await;
    second.script(
        [Says::Call, Says::Words(ANSWER)].map(|it| Line::json(Dialect::Anthropic.reply(it))),
    );
    let (world, _) = World::with_lookup(&[
        ("FORGIUM_MODEL_API_KEY", "replaced"),
        (
            "FORGIUM_MODEL_HEADERS",
            r#"{"api-key": "FIRST", "Authorization": "Basic FIRST"}"#,
        ),
        ("FORGIUM_REVIEW_MODEL", "reviewer"),
        ("FORGIUM_FALLBACK_MODEL", "second"),
        ("FORGIUM_FALLBACK_MODEL_URL", &second.url),
        ("FORGIUM_FALLBACK_MODEL_API", "anthropic"),
        (
            "FORGIUM_FALLBACK_MODEL_HEADERS",
            r#"{"anthropic-version": "2023-06-01"}"#,
        ),
    ])
    .await;
    world
        .model
        .script([Line::raw(401, ""), Line::says("ACCEPT")]);

    assert_eq!(world.api.say(QUESTION).await.answered()["text"], ANSWER);

    assert_eq!(world.model.last().json()["model"], "reviewer");
    for request in world.model.seen() {
        assert_eq!(request.headers["api-key"], "FIRST");
        assert_eq!(request.headers["authorization"], "Basic FIRST");
    }
    assert_eq!(second.last().headers["anthropic-version"], "2023-06-01");
    assert!(!second.has_been_told("FIRST") && !world.node.log().contains("FIRST"));
}

#[tokio::test]
async fn the_vision_model_has_the_first_ones_extra_body_unless_it_has_its_own() {
    let first = ("FORGIUM_MODEL_EXTRA_BODY", r#"{"seed": 1}"#);
    for (own, seed) in [("", 1), (r#"{"seed": 2}"#, 2)] {
        let settings = [first, ("FORGIUM_VISION_MODEL_EXTRA_BODY", own)];
        let mut session = Session::start(Dialect::Chat, &settings).await;
        session.reads_an_image().await;
        assert_eq!(session.world.model.last().json()["seed"], seed);
    }
}

#[tokio::test]
async fn a_models_own_key_wins_over_the_headers_that_it_inherits() {
    let headers = r#"{"Authorization": "Basic FIRST", "x-team": "support"}"#;
    let (world, _) = World::with_lookup(&[
        ("FORGIUM_MODEL_HEADERS", headers),
        ("FORGIUM_FALLBACK_MODEL", "second"),
        ("FORGIUM_FALLBACK_MODEL_API_KEY", "OWN"),
    ])
    .await;
    world.model.script([Line::raw(401, "")]);
    world.api.say(QUESTION).await.answered();
    let sent = world.model.last().headers;
    assert_eq!(sent["authorization"], "Bearer OWN");
    assert_eq!(sent["x-team"], "support");
}
