//! A page is not the whole list.

use serde_json::{Value, json};

use crate::support::*;

/// A host with 45 issues, 30 to a page.
async fn with_issues() -> World {
    let world = World::start().await;
    let row = object(json!({"title": text(80)}), &[]);
    let issues = json!({
        "name": "list_issues",
        "method": "GET",
        "url": format!("{}/issues", world.host.url),
        "input_schema": object(json!({"state": {"type": "string", "maxLength": 9, "enum": ["open"]}}), &[]),
        "output_schema": {"type": "array", "maxItems": 100, "items": row},
    });
    world.publish(issues).await;
    world.host.otherwise(|seen| {
        let issues = |numbers: std::ops::Range<u32>| {
            let rows = numbers.map(|n| json!({"title": format!("Crash K{n}x")}));
            Line::json(Value::from_iter(rows)).header("x-total-count", "45")
        };
        match seen.uri.query() {
            Some("state=open&page=2") => issues(30..45),
            _ => issues(0..30).header(
                "link",
                r#"<http://gitea/issues?page=2&state=open>; rel="next""#,
            ),
        }
    });
    world
}

fn lists_issues() -> Line {
    Line::calls("list_issues", json!({"state": "open"}))
}

fn text_of(reply: &Value) -> &str {
    reply["text"].as_str().unwrap()
}

#[tokio::test]
async fn the_count_is_the_lists_and_not_the_pages() {
    let world = with_issues().await;
    let says = ["There are 30 open issues.", "There are 45 open issues."].map(Line::says);
    world.model.script([lists_issues()].into_iter().chain(says));
    let reply = world.api.say("How many open issues are there?").await.turn(
        "answered",
        "selected result_received final_response:answer_repaired",
    );
    assert_eq!(text_of(&reply), "There are 45 open issues.");
    assert!(world.model.has_been_told("30 of 45"));
}

#[tokio::test]
async fn show_more_fetches_the_next_page_with_no_model() {
    let world = with_issues().await;
    world
        .configure(json!({"wording": "plain", "language": "en"}))
        .await;
    world.model.script([lists_issues()]);
    let first = world.api.say("Which issues are open?").await.answered();
    assert!(text_of(&first).contains("K29x") && text_of(&first).contains("30 of 45"));

    let second = world.api.say("show more").await.answered();
    assert!(
        text_of(&second).contains("K44x") && text_of(&second).ends_with("31 to 45 of 45 results.")
    );
    let third = world.api.say("show more").await.expect(200);
    assert!(text_of(&third).starts_with("There are no more"));
    assert_eq!((world.model.seen().len(), world.host.seen().len()), (1, 2));
}

#[tokio::test]
async fn a_model_is_offered_the_next_page_only_while_there_is_one() {
    let world = with_issues().await;
    world.configure(json!({"wording": "plain"})).await;
    world
        .model
        .script([lists_issues(), Line::calls("forgium_show_more", json!({}))]);
    world
        .api
        .say("¿Qué incidencias hay abiertas?")
        .await
        .answered();
    world.api.say("¿y las que faltan?").await.answered();
    assert_eq!(world.host.last().uri, "/issues?state=open&page=2");
    world.api.say("¿y las otras?").await.expect(200);

    let was_offered = |seen: &Seen| seen.tools().contains(&"forgium_show_more".to_owned());
    assert_eq!(
        Vec::from_iter(world.model.seen().iter().map(was_offered)),
        [false, true, false]
    );
}

#[tokio::test]
async fn an_empty_result_names_its_subject_once() {
    let world = World::start().await;
    world.publish(json!({"name": "issue_get_issue"})).await;
    world.configure(json!({"language": "en"})).await;
    world.host.script([Line::raw(204, "")]);
    let call = Line::calls("issue_get_issue", json!({"name": "Ana"}));
    world.model.script([call]);
    let reply = world.api.say("Show the issue of Ana").await.expect(200);
    assert!(text_of(&reply).contains("looking up issue ("), "{reply}");
}
