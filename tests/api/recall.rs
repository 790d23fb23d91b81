//! Who was told something from results that turned out to be wrong.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::*;

const FORMULA: &str = "=HYPERLINK(\"x\");@ñ";

async fn run_id(world: &World, user: &str, text: &str) -> Value {
    world.api.say_as("c1", user, text).await.expect(200)["run_id"].take()
}

#[tokio::test]
async fn a_recall_lists_who_was_told_and_the_turns_that_reused_it() {
    let (world, view) = World::with_lookup(&[]).await;
    world.publish(json!({"name": "find_orders"})).await;
    world.configure(json!({"transcripts": true})).await;
    run_id(&world, "early", "email de Ana").await;
    let from = forgium_log::now().to_string();

    world.host.script([Line::json(
        json!({"name": "Ana", "email": "wrong@acme.com"}),
    )]);
    let told = run_id(&world, "bob", "email de Ana").await;
    run_id(&world, "bob", "otra cosa").await;
    world.host.script([Line::raw(500, "")]);
    run_id(&world, "unlucky", "email de Ana").await;
    let also_told = run_id(&world, FORMULA, "email de Eva").await;
    let to = forgium_log::now().to_string();
    world.model.script([Line::calls(
        "find_orders",
        json!({"name": "wrong@acme.com"}),
    )]);
    let reused = run_id(&world, "bob", "y sus pedidos").await;
    run_id(&world, "late", "email de Ana").await;

    let recall = ["recall", "lookup_person", "--from", &from, "--to", &to];
    let runs = world.env.json(&recall).await["runs"].take();
    assert_eq!(pluck(&runs, "run_id"), json!([also_told, told, reused]));
    assert_eq!(pluck(&runs, "reused_from"), json!([null, null, told]));
    assert_eq!(pluck(&runs, "user_id"), json!([FORMULA, "bob", "bob"]));
    assert!(
        world
            .env
            .run(&recall)
            .await
            .exits(0)
            .stdout
            .contains("2 users in 3 turns")
    );

    let csv = world
        .env
        .run(&[&recall[..], &["--csv"]].concat())
        .await
        .exits(0)
        .stdout;
    assert_eq!(csv.lines().count(), 4);
    assert!(csv.contains(r#","'=HYPERLINK(""x"");'@ñ","c1","#), "{csv}");

    let path = format!(
        "/v1/recall?capability_id={}&from={from}&to={to}&limit=1",
        view["id"].as_str().unwrap()
    );
    let auditor = world.key("audit").await.0;
    let first = auditor.get(&path).await.expect(200);
    let second = auditor
        .get(&format!(
            "{path}&before={}",
            first["next"].as_str().unwrap()
        ))
        .await;
    assert_eq!(pluck(&second.body["runs"], "run_id"), json!([told, reused]));
    assert!(!second.text.contains("bob"));
}

#[tokio::test]
async fn a_turn_that_ends_after_the_span_is_listed_and_a_mistyped_recall_is_refused() {
    let (world, view) = World::with_lookup(&[]).await;
    let (held, cue) = Line::json(json!({"name": "Ana", "email": "wrong@acme.com"})).on_cue();
    world.host.script([held]);
    let (told, to) = tokio::join!(run_id(&world, "bob", "email de Ana"), async {
        world.host.has_seen(1).await;
        let to = forgium_log::now() + Duration::from_millis(500);
        tokio::time::sleep(Duration::from_millis(600)).await;
        cue.cancel();
        to
    });
    let recall = format!("/v1/recall?capability_id={}", view["id"].as_str().unwrap());
    let ask = async |more: &str| world.api.get(&format!("{recall}&{more}")).await;

    let listed = ask(&format!("to={to}")).await.expect(200);
    assert_eq!(pluck(&listed["runs"], "run_id"), json!([told]));
    ask(&format!("from={to}&to=2020-01-01T00:00:00Z"))
        .await
        .problem(400, "invalid_request");
    ask("revision=9").await.problem(404, "not_found");
}
