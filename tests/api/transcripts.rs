//! What a user was told, and finding the run that told them.

use serde_json::{Value, json};

use crate::support::*;

const TRANSCRIPT: &str = "/v1/conversations/c1/messages?user_id=u1";

async fn run_ids(api: &Api, query: &str) -> Value {
    pluck(
        &api.get(&format!("/v1/runs?{query}")).await.expect(200)["runs"],
        "run_id",
    )
}

#[tokio::test]
async fn no_text_or_user_is_shown_until_transcripts_are_on() {
    let (world, _) = World::with_lookup(&[]).await;
    let reply = world.api.say("email de Ana").await.answered();
    world.api.get(TRANSCRIPT).await.problem(403, "forbidden");
    let first_run = async |api: &Api| api.get("/v1/runs").await.expect(200)["runs"][0].take();
    assert_eq!(first_run(&world.api).await.get("user_id"), None);

    world.configure(json!({"transcripts": true})).await;
    let message = world.api.get(TRANSCRIPT).await.expect(200)["messages"][0].take();
    let said =
        json!({"text": "email de Ana", "reply": reply["text"], "citations": reply["citations"]});
    assert_eq!(with(message.clone(), said), message);
    assert_eq!(
        (&message["run_id"], &message["outcome"]),
        (&reply["run_id"], &json!("answered"))
    );
    let run = first_run(&world.api).await;
    assert_eq!(
        (&run["user_id"], &run["conversation_id"]),
        (&json!("u1"), &json!("c1"))
    );
    assert_eq!(
        first_run(&world.key("audit").await.0).await.get("user_id"),
        None
    );

    world.api.delete("/v1/subjects/u1").await.expect(204);
    world.api.say_as("c2", "u1", "hola").await.expect(200);
    world.api.get(TRANSCRIPT).await.problem(404, "not_found");
    let path = format!("/v1/runs/{}", reply["run_id"].as_str().unwrap());
    assert_eq!(world.api.get(&path).await.expect(200).get("user_id"), None);
}

#[tokio::test]
async fn a_long_reply_is_kept_whole_and_a_transcript_is_paged() {
    let world = World::start().await;
    world.publish(json!({"response_template": "{% for n in range(900) %}{{ name }} {{ n }} {% endfor %}"})).await;
    world.configure(json!({"transcripts": true})).await;
    let long = world.api.say("email de Ana").await.answered();
    world.api.say("otra cosa").await.expect(200);
    world.api.say_as("c2", "u1", "hola").await.expect(200);

    let first = world
        .api
        .get(&format!("{TRANSCRIPT}&limit=1"))
        .await
        .expect(200);
    assert_eq!(
        (&first["messages"][0]["reply"], &first["has_more"]),
        (&long["text"], &json!(true))
    );
    let after = format!("{TRANSCRIPT}&after={}", long["run_id"].as_str().unwrap());
    assert_eq!(
        pluck(&world.api.get(&after).await.expect(200)["messages"], "text"),
        json!(["otra cosa"])
    );
    let listed = world
        .api
        .get("/v1/conversations?user_id=u1")
        .await
        .expect(200);
    assert_eq!(pluck(&listed["conversations"], "id"), json!(["c2", "c1"]));
}

#[tokio::test]
async fn paging_loses_no_conversation_that_was_used_in_the_same_millisecond() {
    let world = World::start().await;
    world.configure(json!({"transcripts": true})).await;
    for id in ["a", "b", "c"] {
        world.api.say_as(id, "u1", "hola").await.expect(200);
    }
    let at_once = "UPDATE messages SET at = date_trunc('milliseconds', now())";
    world.db.execute(at_once).await;

    let mut cursor = String::new();
    for id in ["c", "b", "a"] {
        let path = format!("/v1/conversations?user_id=u1&limit=1{cursor}");
        let last = world.api.get(&path).await.expect(200)["conversations"][0].take();
        assert_eq!(last["id"], id);
        let at = last["updated_at"].as_str().unwrap();
        cursor = format!("&before={at}&before_id={id}");
    }
}

#[tokio::test]
async fn only_an_administrators_reading_is_an_event_and_the_query_role_writes_none() {
    let (world, _) = World::with_lookup(&[]).await;
    world.configure(json!({"transcripts": true})).await;
    world.api.say("email de Ana").await.answered();
    let read_only = world.db.read_only_url().await;
    let settings = [
        ("FORGIUM_DATABASE_URL", read_only.as_str()),
        ("FORGIUM_MASTER_KEY", ""),
    ];
    let query = world.env.with(&settings).serve("query").await;
    let command = world.env.serve("command").await;

    for reader in [
        world.session(json!({"user_id": "u1"})).await,
        world.key("chat").await.0,
    ] {
        let read = reader.at(&query.url).get(TRANSCRIPT).await.expect(200);
        assert_eq!(pluck(&read["messages"], "text"), json!(["email de Ana"]));
    }
    world
        .api
        .at(&query.url)
        .get(TRANSCRIPT)
        .await
        .problem(405, "method_not_allowed");
    assert!(world.api.events_of("transcript.read").await.is_empty());
    assert_eq!(
        run_ids(&world.api.at(&query.url), "user_id=u1")
            .await
            .as_array()
            .unwrap()
            .len(),
        1
    );

    world.api.at(&command.url).get(TRANSCRIPT).await.expect(200);
    let run = &world.api.events_of("run.completed").await[0];
    let [reading] = &world.api.events_of("transcript.read").await[..] else {
        panic!("one reading is recorded");
    };
    assert_eq!(
        (&reading["actor"], &reading["data"]["subject"]),
        (&run["actor"], &run["data"]["subject"])
    );
}

#[tokio::test]
async fn runs_are_found_by_any_filter_newest_first() {
    let (world, view) = World::with_lookup(&[]).await;
    let run =
        async |user, text| world.api.say_as("c1", user, text).await.expect(200)["run_id"].take();
    let first = run("ana", "email de Eva").await;
    let revised = json!({"capability": world.capability(json!({"timeout_ms": 9_000}))});
    world.api.act(&view, "patch", 1, revised).await.expect(200);
    let (second, gap) = (
        run("bob", "email de Eva").await,
        run("ana", "otra cosa").await,
    );
    world.host.script([Line::raw(500, "")]);
    let failed = run("ana", "email de Ivo").await;
    let rating = json!({"rating": "down", "user_id": "bob"});
    let id = |run: &Value| run.as_str().unwrap().to_owned();
    world
        .api
        .post(&format!("/v1/runs/{}/feedback", id(&second)), &rating)
        .await
        .expect(200);
    let time = world
        .api
        .get(&format!("/v1/runs/{}", id(&second)))
        .await
        .expect(200)["created_at"]
        .take();
    let (capability, time) = (id(&view["id"]), id(&time));

    for (query, expected) in [
        (String::new(), json!([failed, gap, second, first])),
        (
            format!("limit=2&before={}", id(&failed)),
            json!([gap, second]),
        ),
        (
            format!("capability_id={capability}"),
            json!([failed, second, first]),
        ),
        (
            format!("capability_id={capability}&revision=2&outcome=answered"),
            json!([second]),
        ),
        ("revision=1".into(), json!([first])),
        ("outcome=unresolved".into(), json!([gap])),
        ("outcome=answered&limit=1".into(), json!([second])),
        ("rating=down".into(), json!([second])),
        (
            format!("rating=down&capability_id={capability}&revision=2"),
            json!([second]),
        ),
        ("rating=up".into(), json!([])),
        (
            "user_id=ana&outcome=answered&limit=1".into(),
            json!([first]),
        ),
        ("user_id=nobody".into(), json!([])),
        (format!("from={time}&to={time}"), json!([second])),
    ] {
        assert_eq!(run_ids(&world.api, &query).await, expected, "{query}");
    }
}

#[tokio::test]
async fn pages_lose_no_run_among_those_of_one_millisecond() {
    let (world, _) = World::with_lookup(&[]).await;
    let mut runs = Vec::new();
    for _ in 0..5 {
        runs.push(world.api.say("email de Eva").await.expect(200)["run_id"].take());
    }
    runs.reverse();
    assert_eq!(run_ids(&world.api, "").await, json!(runs));
    for table in ["events", "messages", "runs"] {
        let at_once = format!(
            "UPDATE {table} SET at = (SELECT max(at) FROM runs)
             WHERE position IN (SELECT position FROM runs)"
        );
        world.db.execute(&at_once).await;
    }

    for filter in ["outcome=answered", "revision=1", "user_id=u1"] {
        let mut cursor = String::new();
        for run in &runs {
            let query = format!("{filter}&limit=1{cursor}");
            assert_eq!(run_ids(&world.api, &query).await, json!([run]), "{query}");
            cursor = format!("&before={}", run.as_str().unwrap());
        }
    }
}

#[tokio::test]
async fn a_run_is_found_by_the_id_of_its_message_gap_or_conversation() {
    let (world, _) = World::with_lookup(&[]).await;
    let body = json!({"data": {"user_id": "u1", "text": "¿Lloverá mañana?"}});
    world.model.script([Line::reports_gap()]);
    let reply = world
        .api
        .post("/v1/channels/http/messages", &body)
        .await
        .expect(200);
    world.api.say("email de Ana").await.answered();
    let gaps = world
        .api
        .get("/v1/diagnostics/capability-gaps")
        .await
        .expect(200);
    let (gap, stranger) = (&gaps["events"][0], world.other_account().await);

    for id in [&gap["id"], &gap["message_id"], &reply["conversation_id"]] {
        let route = format!("/v1/runs?related_id={}", id.as_str().unwrap());
        let found = world.api.get(&route).await.expect(200);
        assert_eq!(
            pluck(&found["runs"], "run_id"),
            json!([reply["run_id"]]),
            "{id}"
        );
        assert_eq!(stranger.get(&route).await.expect(200)["runs"], json!([]));
    }
}
