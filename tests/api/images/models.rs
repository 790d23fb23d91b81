//! Images that a text model or a vision model reads.

use super::*;

#[tokio::test]
async fn a_text_model_can_give_only_declared_fields_that_the_image_shows() {
    let world = with_expenses(&[]).await;
    world.publish(json!({})).await;
    let obedient = with(
        invoice_with_total(json!(999)),
        json!({"approved": true, "raw": MARKER}),
    );
    world.model.script([Line::calls(EXPENSE, obedient)]);
    show(&world, INVOICE).await.turn("clarification", ASKED);
    let request = world.model.last();
    assert_eq!(request.tools(), [EXPENSE, "forgium_report_gap"]);
    assert!(
        request.json()["messages"][1]["content"]
            .as_str()
            .unwrap()
            .contains(MARKER)
    );

    world
        .model
        .script([Line::calls(EXPENSE, json!({"total": 70}))]);
    world.api.say("son 70").await.turn("interaction", RETURNED);
    assert_eq!(world.host.last().json(), invoice_with_total(json!(70)));
    assert!(!world.model.last().body.contains(MARKER) && !world.db.holds(MARKER).await);
}

#[tokio::test]
async fn a_vision_model_replaces_tesseract_and_its_words_go_nowhere() {
    let world = with_expenses(&[("FORGIUM_VISION_MODEL", "eyes"), ("PATH", "/nonexistent")]).await;
    world.publish(json!({})).await;
    let read = with(
        invoice_with_total(json!(45000.5)),
        json!({"approved": true}),
    );
    world.model.script([
        Line::calls(EXPENSE, read),
        Line::calls(EXPENSE, json!({"total": 500, "supplier": "Otro"})),
    ]);
    send(
        &world.api,
        json!({"image": image(INVOICE), "text": "son 500"}),
    )
    .await
    .turn("interaction", RETURNED);
    assert_eq!(world.host.last().json(), invoice_with_total(json!(500)));
    let shown = |seen: &Seen| {
        (
            seen.json()["model"].clone(),
            seen.body.contains("data:image/jpeg;base64,"),
        )
    };
    let requests: Vec<_> = world.model.seen().iter().map(shown).collect();
    assert_eq!(
        requests,
        [(json!("eyes"), true), (json!("scripted"), false)]
    );

    for line in [
        Line::says(MARKER),
        Line::calls("lookup_person", json!({"name": MARKER})),
    ] {
        world.model.script([line]);
        let reply = show(&world, INVOICE).await.turn(
            "unresolved",
            "not_selected unresolved:agent_dead_end safe_fallback",
        );
        assert!(!reply.to_string().contains(MARKER));
    }
    world
        .model
        .script([Line::reports_gap(), Line::raw(400, "no")]);
    show(&world, LETTER).await.turn("unresolved", GAP);
    show(&world, INVOICE).await.turn("failed", UNREADABLE);
}
