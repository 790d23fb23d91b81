//! `forgium backtest`, and the route behind it.

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::gaps::set_mode;
use crate::support::*;

const BACKTESTS: &str = "/v1/backtests";

/// Calls the last tool whose description holds the message's first word.
fn by_first_word(seen: &Seen) -> Line {
    let request = seen.json();
    let last = request["messages"].as_array().unwrap().last().unwrap();
    let word = last["content"].as_str().unwrap().split(' ').next().unwrap();
    let mut tools = request["tools"].as_array().into_iter().flatten();
    let is_about_it = |tool: &&Value| tool.to_string().contains(&format!("#{word}"));
    match tools.rfind(is_about_it) {
        Some(tool) => Line::calls(tool["function"]["name"].as_str().unwrap(), json!({})),
        None => Line::reports_gap(),
    }
}

fn about(name: &str, description: &str) -> Value {
    json!({
        "name": name, "description": description, "input_schema": object(json!({}), &[]),
        "response_template": "Listo.",
    })
}

fn manifest(world: &World, capabilities: &[Value]) -> Value {
    let capabilities = capabilities.iter().map(|it| world.capability(it.clone()));
    json!({"domain": "people", "capabilities": Value::from_iter(capabilities)})
}

/// Five users have each opened a conversation, and the first has gone on with theirs.
async fn world_with_history() -> World {
    let world = World::start().await;
    world.model.otherwise(by_first_word);
    world
        .publish(about("billing", "#facturas #pagos #deudas"))
        .await;
    for (user, message) in [
        ("u1", "facturas de marzo"),
        ("u1", "envíos ya que estamos"),
        ("u2", "pagos de marzo"),
        ("u3", "deudas de marzo"),
        ("u4", "envíos con token=hunter2hunter2"),
        ("u5", "clima de marzo"),
    ] {
        world.api.say_as("c1", user, message).await.expect(200);
    }
    world
}

fn mixed_draft(world: &World) -> Value {
    let capabilities = [
        about("billing", "#facturas"),
        about("others", "#pagos #envíos"),
    ];
    manifest(world, &capabilities)
}

#[tokio::test]
async fn a_backtest_reports_what_closes_moves_and_breaks_and_changes_nothing() {
    let world = world_with_history().await;
    let (events, calls) = (world.api.events().await, world.host.seen().len());
    let body = json!({"manifest": mixed_draft(&world)});
    let reply = world.api.post(BACKTESTS, &body).await;
    assert!(!reply.text.contains("marzo") && !reply.text.contains("envíos"));
    let report = reply.expect(200);

    let summary = json!({
        "replayed": 6, "closed": 2, "moved": 1, "broken": 1, "inconclusive": 0, "unchanged": 2,
        "gaps_left": 1,
    });
    assert_eq!(report["summary"], summary);
    assert_eq!(
        pluck(&report["turns"], "change"),
        json!(["broken", "moved", "closed", "closed"])
    );
    let run = &world.api.events_of("run.completed").await[2];
    let moved = json!({
        "change": "moved",
        "live": {"outcome": "call", "capability": "billing"},
        "draft": {"outcome": "call", "capability": "others"},
        "agent_run_id": run["data"]["run_id"], "created_at": run["time"],
    });
    assert_eq!(report["turns"][1], moved);

    assert_eq!(world.api.events().await, events);
    assert_eq!(world.host.seen().len(), calls);
    let after = world.api.say_as("c2", "u3", "deudas de abril").await;
    after.answered();
}

#[tokio::test]
async fn text_shows_only_in_text_mode_and_disabled_mode_refuses() {
    let world = world_with_history().await;
    let body = json!({"manifest": mixed_draft(&world)});
    set_mode(&world, "text").await;
    let report = world.api.post(BACKTESTS, &body).await.expect(200);
    let messages = [
        "deudas de marzo",
        "pagos de marzo",
        "envíos con token=[REDACTED]",
        "envíos ya que estamos",
    ];
    assert_eq!(pluck(&report["turns"], "message"), json!(messages));

    set_mode(&world, "disabled").await;
    let asked = world.model.seen().len();
    world
        .api
        .post(BACKTESTS, &body)
        .await
        .problem(403, "forbidden");
    assert_eq!(world.model.seen().len(), asked);
}

#[tokio::test]
async fn only_the_newest_retained_messages_of_the_account_are_replayed() {
    let world = world_with_history().await;
    let body = json!({"manifest": mixed_draft(&world)});
    let newest = with(body.clone(), json!({"limit": 2}));
    let report = world.api.post(BACKTESTS, &newest).await.expect(200);
    assert_eq!(pluck(&report["turns"], "change"), json!(["closed"]));

    world.api.delete("/v1/subjects/u3").await.expect(204);
    let age =
        "UPDATE messages SET at = at - interval '31 days' WHERE message ~ '^(pagos|facturas)'";
    world.db.execute(age).await;
    for (api, replayed) in [(&world.api, 3), (&world.other_account().await, 0)] {
        let report = api.post(BACKTESTS, &body).await.expect(200);
        assert_eq!(report["summary"]["replayed"], replayed);
    }
}

#[tokio::test]
async fn a_topic_is_replayed_alone_and_in_its_conversations() {
    let world = World::start().await;
    world.model.script([Line::says("Buenas.")]);
    world.model.otherwise(by_first_word);
    for message in ["Hola", "envíos de marzo", "clima"] {
        world.api.say(message).await.expect(200);
    }
    let topic = crate::topics::sorted(&world).await[1].take();
    let body = json!({"manifest": mixed_draft(&world), "topic_id": topic["id"]});
    let summary = world.api.post(BACKTESTS, &body).await.expect(200)["summary"].take();
    assert_eq!([&summary["replayed"], &summary["closed"]], [1, 1]);
    let prompt = world.model.last().body;
    assert!(prompt.contains("Buenas.") && !prompt.contains("clima"));

    let theirs = world.other_account().await.post(BACKTESTS, &body).await;
    theirs.problem(404, "not_found");
    let malformed = with(body, json!({"topic_id": "envíos"}));
    let refused = world.api.post(BACKTESTS, &malformed).await;
    refused.problem(400, "invalid_request");
}

/// Zoe's message is a gap, and a backtest of it waits at the model until the cue is cancelled.
async fn with_a_held_replay() -> (World, CancellationToken) {
    let world = World::start().await;
    world.show_text_in_gaps().await;
    world.api.say("envíos de Zoe").await.expect(200);
    let (held, cue) = Line::reports_gap().on_cue();
    world.model.script([held]);
    world.model.otherwise(by_first_word);
    (world, cue)
}

#[tokio::test]
async fn what_is_erased_or_hidden_during_a_backtest_is_not_in_its_report() {
    for erases in [true, false] {
        let (world, cue) = with_a_held_replay().await;
        let body = json!({"manifest": mixed_draft(&world)});
        let meanwhile = async {
            world.model.has_seen(2).await;
            match erases {
                true => drop(world.api.delete("/v1/subjects/u1").await.expect(204)),
                false => set_mode(&world, "metadata").await,
            }
            cue.cancel();
        };
        let (reply, ()) = tokio::join!(world.api.post(BACKTESTS, &body), meanwhile);
        assert!(!reply.text.contains("Zoe"));
        assert_eq!(reply.expect(200)["summary"]["closed"], u8::from(!erases));
    }
}

#[tokio::test]
async fn a_key_that_is_revoked_during_a_backtest_gets_no_report() {
    let (world, cue) = with_a_held_replay().await;
    let (leaked, key_id) = world.key("admin").await;
    let request = leaked
        .request(reqwest::Method::POST, BACKTESTS)
        .header("accept", "text/event-stream");
    let meanwhile = async {
        world.model.has_seen(2).await;
        world.env.json(&["key", "revoke", &key_id]).await;
        cue.cancel();
    };
    let (reply, ()) = tokio::join!(
        Reply::to(request.json(&json!({"manifest": mixed_draft(&world)}))),
        meanwhile
    );
    assert!(!reply.text.contains("Zoe"));
    assert_eq!(
        reply.server_sent_events().pop().unwrap().1["code"],
        "unauthorized"
    );
}

#[tokio::test]
async fn a_draft_leaves_other_capabilities_alone_and_enables_nothing() {
    let world = world_with_history().await;
    let parcels = world.publish(about("parcels", "#nada")).await;
    world
        .api
        .act(&parcels, "disable", 1, Value::Null)
        .await
        .expect(200);
    let unstored = json!({"auth": {"type": "bearer", "credential_ref": "cred_later"}});
    let draft = [
        about("parcels", "#envíos"),
        with(about("weather", "#clima"), unstored),
    ];
    let body = json!({"manifest": manifest(&world, &draft)});
    let report = world.api.post(BACKTESTS, &body).await.expect(200);
    let closed = json!([{"outcome": "call", "capability": "weather"}]);
    assert_eq!(pluck(&report["turns"], "draft"), closed);
}

#[tokio::test]
async fn the_command_fails_on_a_regression() {
    let world = world_with_history().await;
    world.show_text_in_gaps().await;
    let backtest = async |draft: &Value, options: &[&str]| {
        let arguments = [&["backtest", "-"], options].concat();
        world.env.pipe(draft.to_string(), &arguments).await
    };
    let mixed = mixed_draft(&world);
    let table = backtest(&mixed, &[]).await.exits(1).stdout;
    let table = Vec::from_iter(table.split_whitespace()).join(" ");
    assert!(
        table.contains("broken call billing gap deudas de marzo"),
        "{table}"
    );
    assert!(table.contains("Replayed 6 messages: 2 gaps closed, 1 moved, 1 broken"));
    backtest(&mixed, &["--max-broken", "1"]).await.exits(0);
    backtest(&mixed, &["--max-broken", "1", "--max-moved", "0"])
        .await
        .exits(1);

    let harmless = manifest(&world, &[about("parcels", "#envíos")]);
    let report = backtest(&harmless, &["--json"]).await.exits(0).report();
    assert_eq!(
        [&report["passed"], &report["summary"]["closed"]],
        [&json!(true), &json!(2)]
    );
    world.model.script([Line::raw(400, "no")]);
    let unproven = backtest(&harmless, &["--json"]).await.exits(1).report();
    assert_eq!(unproven["summary"]["inconclusive"], 1);

    let faulty = backtest(&json!({"domain": "people"}), &[]).await.exits(1);
    assert!(
        faulty
            .stdout
            .contains("<stdin>:1:1: /capabilities is required")
    );
}

#[tokio::test]
async fn a_bad_body_is_refused_with_its_place() {
    let world = World::start().await;
    let draft = mixed_draft(&world);
    for body in [json!({}), json!({"manifest": draft, "limit": 5_001})] {
        let reply = world.api.post(BACKTESTS, &body).await;
        reply.problem(400, "invalid_request");
    }
    let body = json!({"manifest": manifest(&world, &[json!({"name": "No Good"})])});
    let reply = world.api.post(BACKTESTS, &body).await;
    let problem = reply.problem(422, "manifest_invalid");
    assert_eq!(
        pluck(&problem["errors"], "pointer"),
        json!(["/manifest/capabilities/0/name"])
    );
}
