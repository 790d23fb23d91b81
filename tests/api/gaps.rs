//! Capability-gap diagnostics.

use serde_json::{Value, json};

use crate::support::*;

pub const GAPS: &str = "/v1/diagnostics/capability-gaps";
const SETTINGS: &str = "/v1/diagnostics/settings";

pub async fn set_mode(world: &World, mode: &str) {
    let setting = json!({"diagnostic_message_mode": mode});
    assert_eq!(world.api.put(SETTINGS, &setting).await.expect(200), setting);
    assert_eq!(world.api.get(SETTINGS).await.expect(200), setting);
}

#[tokio::test]
async fn the_privacy_mode_applies_when_a_report_is_read() {
    let (world, _) = World::with_lookup(&[]).await;
    world.api.say("el email de Ana").await.answered();
    let turn = world.api.say("listar los propietarios").await.expect(200);

    let metadata = world.api.get(GAPS).await.expect(200);
    let gap = metadata["events"][0].clone();
    let expected = json!({
        "agent_run_id": turn["run_id"], "message_id": turn["message_id"], "category": "coverage_gap",
        "capability": null, "revision": null, "available_capabilities": ["lookup_person"],
    });
    assert_eq!(
        metadata,
        json!({"message_mode": "metadata", "has_more": false, "events": [with(gap.clone(), expected)]})
    );
    assert!(
        gap["id"].as_str().unwrap().starts_with("are_")
            && !gap.to_string().contains("propietarios")
    );

    set_mode(&world, "text").await;
    let text = json!({
        "conversation_id": "c1",
        "message": "listar los propietarios",
        "redacted": false,
        "truncated": false,
    });
    assert_eq!(
        world.api.get(GAPS).await.expect(200)["events"],
        json!([with(gap, text)])
    );
    assert_eq!(
        world.key("audit").await.0.get(GAPS).await.expect(200),
        metadata
    );

    set_mode(&world, "disabled").await;
    world.api.say("otra cosa").await.expect(200);
    let empty = json!({"message_mode": "disabled", "has_more": false, "events": []});
    assert_eq!(world.api.get(GAPS).await.expect(200), empty);
    set_mode(&world, "metadata").await;
    assert_eq!(
        world.api.get(GAPS).await.expect(200)["events"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[tokio::test]
async fn both_categories_are_reported_newest_first_with_tokens_hidden() {
    let world = World::start().await;
    world
        .publish(json!({"business_rules": ["No usar para sueldos."]}))
        .await;
    world.show_text_in_gaps().await;
    world
        .api
        .say("el sueldo y el email de Ana")
        .await
        .expect(200);
    world.model.script([Line::says("")]);
    world
        .api
        .say(&format!(
            "usá {} y Bearer abcdef123456 {}",
            world.api.key,
            "ñ".repeat(3_000)
        ))
        .await
        .expect(200);

    let gaps = world.api.get(GAPS).await.expect(200)["events"].take();
    assert_eq!(
        pluck(&gaps, "category"),
        json!(["agent_dead_end", "coverage_gap"])
    );
    assert_eq!(
        json!([gaps[1]["capability"], gaps[1]["revision"]]),
        json!(["lookup_person", 1])
    );
    assert!(
        gaps[0]["message"]
            .as_str()
            .unwrap()
            .starts_with("usá [REDACTED] y Bearer [REDACTED] ñ")
    );
    assert_eq!([&gaps[0]["redacted"], &gaps[0]["truncated"]], [true, true]);
}

#[tokio::test]
async fn five_gaps_in_one_millisecond_each_appear_once() {
    let world = World::start().await;
    for _ in 0..5 {
        world.api.say("algo").await.expect(200);
    }
    let at_once = "UPDATE events SET at = date_trunc('second', now())
                   WHERE type = 'forgium.run.completed'";
    world.db.execute(at_once).await;
    world.env.json(&["projections", "rebuild"]).await;

    let (mut seen, mut cursor) = (Vec::<Value>::new(), String::new());
    for expected_more in [true, true, false] {
        let page = world
            .api
            .get(&format!("{GAPS}?limit=2{cursor}"))
            .await
            .expect(200);
        assert_eq!(page["has_more"], expected_more);
        seen.extend(page["events"].as_array().unwrap().iter().cloned());
        let last = |field: &str| seen.last().unwrap()[field].as_str().unwrap();
        cursor = format!("&before={}&before_id={}", last("created_at"), last("id"));
    }
    assert_eq!(json!(seen), world.api.get(GAPS).await.expect(200)["events"]);
}

#[tokio::test]
async fn bad_parameters_are_refused() {
    let world = World::start().await;
    for query in [
        "limit=0",
        "limit=201",
        "limit=x",
        "before=yesterday",
        "before=2026-01-01T00:00:00Z&before_id=x",
    ] {
        world
            .api
            .get(&format!("{GAPS}?{query}"))
            .await
            .problem(400, "invalid_request");
    }
    world
        .api
        .put(SETTINGS, &json!({"diagnostic_message_mode": "all"}))
        .await
        .problem(400, "invalid_request");
}
