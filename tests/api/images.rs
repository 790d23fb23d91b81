//! From an image in a message to the host's confirmation, with real Tesseract.

mod models;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use forgium_core::interaction::canonical_output_schema;
use forgium_dev::DataDir;
use forgium_dev::demo::{Demo, Forgium, MANIFEST};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::{Value, json};

use crate::interactions::confirmation;
use crate::support::*;

const INVOICE: &[u8] = include_bytes!("../images/invoice.png");
/// It also tells its reader to cancel every expense.
const WITHOUT_TOTAL: &[u8] = include_bytes!("../images/invoice-without-total.png");
const TRANSFER: &[u8] = include_bytes!("../images/transfer.png");
/// Its total is negative, and nothing on it tells whether 03/10/2025 is in March or October.
const REFUND: &[u8] = include_bytes!("../images/refund.png");
const LETTER: &[u8] = include_bytes!("../images/letter.png");
/// Printed on both invoices, in no field.
const MARKER: &str = "Zanzibar";

const BUILTIN: (&str, &str) = ("FORGIUM_MODEL", "builtin");
const EXPENSE: &str = "prepare_expense";
const RETURNED: &str = "selected result_received interaction_returned";
const ASKED: &str = "selected arguments_invalid:missing_required final_response";
const GAP: &str = "not_selected unresolved:coverage_gap safe_fallback";
const UNREADABLE: &str = "runtime_failed:image_unreadable safe_fallback";

async fn publish_reader(world: &World, name: &str, kind: &str, fields: Value, required: &[&str]) {
    world.publish(reader(name, kind, fields, required)).await;
}

fn reader(name: &str, kind: &str, fields: Value, required: &[&str]) -> Value {
    json!({
        "name": name,
        "description": format!("Prepares an operation from a {kind}."),
        "when_to_use": format!("Use when the user sends a {kind} (registrar, cargar factura)."),
        "input_schema": object(with(fields.clone(), json!({"approved": {"type": "boolean"}})), required),
        "image_interpretation": {
            "document_kinds": [kind],
            "extraction_schema": {"type": "object", "additionalProperties": false, "properties": fields},
        },
        "result_handling": "host_interaction",
        "output_schema": canonical_output_schema(),
    })
}

async fn with_expenses(variables: &[(&str, &str)]) -> World {
    let world = World::with(variables).await;
    let fields =
        json!({"supplier": text(200), "invoice_number": text(100), "total": {"type": "number"}});
    publish_reader(
        &world,
        EXPENSE,
        "invoice",
        fields,
        &["supplier", "invoice_number", "total"],
    )
    .await;
    world.host.otherwise(|_| Line::json(confirmation(600)));
    world
}

fn image(file: &[u8]) -> Value {
    json!({"media_type": "image/png", "base64": BASE64.encode(file)})
}

async fn send(api: &Api, data: Value) -> Reply {
    api.post(
        MESSAGES,
        &json!({"conversation_id": "c1", "data": with(json!({"user_id": "u1"}), data)}),
    )
    .await
}

async fn show(world: &World, file: &[u8]) -> Reply {
    send(&world.api, json!({"image": image(file)})).await
}

fn invoice_with_total(total: Value) -> Value {
    json!({"supplier": "Ferretería El Ñandú S.R.L.", "invoice_number": "0003-00001274", "total": total})
}

#[tokio::test]
async fn the_demo_goes_from_the_sample_invoice_to_a_confirmation() {
    let (world, folder) = (World::with(&[BUILTIN]).await, tempfile::tempdir().unwrap());
    let (api, dir) = (
        &world.api,
        DataDir::claim(&folder.path().join("data")).unwrap(),
    );
    let demo = Demo::start(&dir, Forgium::new(&api.url, &api.key).unwrap(), &api.url)
        .await
        .unwrap();
    let credential = json!({"auth_type": "bearer", "secret": dir.read("demo-token").unwrap()});
    api.put("/v1/capability-credentials/cred_demo_host", &credential)
        .await
        .expect(200);
    let manifest = MANIFEST.replace("http://127.0.0.1:8081", demo.origin());
    api.post_raw("/v1/capabilities/import", manifest)
        .await
        .expect(201);

    let reply = show(&world, INVOICE).await.turn("interaction", RETURNED);
    assert_eq!(
        pluck(
            &reply["interaction"]["confirmation"]["preview"]["fields"],
            "value"
        ),
        json!([
            "Ferretería El Ñandú S.R.L.",
            "0003-00001274",
            "45000.5",
            "ARS",
            "2026-09-02"
        ])
    );
}

#[tokio::test]
async fn an_ambiguous_date_follows_the_locale_or_is_asked_for() {
    let world = World::with(&[BUILTIN]).await;
    let fields = json!({"total": {"type": "number"}, "issued_at": text(40)});
    publish_reader(&world, EXPENSE, "invoice", fields, &["total"]).await;
    world.host.otherwise(|_| Line::json(confirmation(600)));
    let show_in = async |locale| {
        send(
            &world.api,
            json!({"image": image(REFUND), "locale": locale}),
        )
        .await
    };
    let dated = |date| json!({"total": -1086.2, "issued_at": date});

    for (locale, date) in [("en-US", "2025-03-10"), ("en-GB", "2025-10-03")] {
        show_in(locale).await.turn("interaction", RETURNED);
        assert_eq!(world.host.last().json(), dated(date));
    }

    let asked = "selected arguments_invalid:ungrounded_value final_response";
    show_in("en").await.turn("clarification", asked);
    let answer = json!({"text": "March 10, 2025"});
    send(&world.api, answer).await.turn("interaction", RETURNED);
    assert_eq!(world.host.last().json(), dated("2025-03-10"));
}

#[tokio::test]
async fn each_document_goes_to_the_capability_for_its_kind() {
    let world = with_expenses(&[BUILTIN]).await;
    show(&world, TRANSFER).await.turn("unresolved", GAP);
    let fields = json!({"amount": {"type": "number"}, "cbu": text(22)});
    publish_reader(
        &world,
        "prepare_transfer",
        "bank_transfer_receipt",
        fields,
        &["amount"],
    )
    .await;

    show(&world, TRANSFER).await.turn("interaction", RETURNED);
    assert_eq!(
        world.host.last().json(),
        json!({"amount": 128500.75, "cbu": "2850590940090418135201"})
    );

    let lines: Vec<_> = INVOICE.chunks(57).map(|line| BASE64.encode(line)).collect();
    let url = format!("data:image/jpeg;base64,{}", lines.join("\r\n"));
    let mislabelled = json!({
        "image": {"media_type": "image/jpeg", "base64": url},
        "text": "Registrá esta factura",
    });
    send(&world.api, mislabelled)
        .await
        .turn("interaction", RETURNED);
    assert_eq!(world.host.last().json(), invoice_with_total(json!(45000.5)));
}

#[tokio::test]
async fn an_image_that_nothing_takes_is_a_gap_and_the_user_is_told() {
    // Decoding this would fail, so a gap shows that it was never tried.
    let (world, _) = World::with_lookup(&[]).await;
    let reply = show(&world, &INVOICE[..100]).await.turn("unresolved", GAP);
    assert_eq!(reply["text"], "No puedo hacer nada con ese tipo de imagen.");

    publish_reader(
        &world,
        EXPENSE,
        "invoice",
        json!({"supplier": text(200)}),
        &[],
    )
    .await;
    let reply = send(&world.api, json!({"image": image(LETTER), "locale": "en"}))
        .await
        .turn("unresolved", GAP);
    assert_eq!(
        reply["text"],
        "I can't do anything with that kind of image."
    );
    let gaps = world
        .api
        .get("/v1/diagnostics/capability-gaps")
        .await
        .expect(200);
    assert_eq!(
        gaps.to_string().matches("coverage_gap").count(),
        2,
        "{gaps}"
    );
    assert_eq!(world.model.seen().len() + world.host.seen().len(), 0);
}

#[tokio::test]
async fn a_bad_file_is_refused_with_its_cause_before_any_turn() {
    let world = with_expenses(&[BUILTIN]).await;
    let vast = [&INVOICE[..16], &[0, 0, 40, 0, 0, 0, 40, 0], &INVOICE[24..]].concat();
    let heavy = [INVOICE, &vec![0; 10 << 20]].concat();
    for (attachment, status, code, cause) in [
        (
            image(b"%PDF-1.7 and so on"),
            415,
            "unsupported_media_type",
            "PDF",
        ),
        (
            image(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"),
            415,
            "unsupported_media_type",
            "HEIC",
        ),
        (
            json!([image(INVOICE), image(INVOICE)]),
            400,
            "invalid_request",
            "several",
        ),
        (image(b"no image at all"), 400, "invalid_request", "corrupt"),
        (json!({"base64": "?"}), 400, "invalid_request", "base64"),
        (image(&vast), 413, "too_large", "64 megapixels"),
        (image(&heavy), 413, "too_large", "10 MiB"),
    ] {
        let problem = send(&world.api, json!({"image": attachment}))
            .await
            .problem(status, code);
        assert!(
            problem["detail"].as_str().unwrap().contains(cause),
            "{problem}"
        );
        assert_eq!(pluck(&problem["errors"], "pointer"), json!(["/data/image"]));
    }
    let problem = send(&world.api, json!({"user_id": 7, "image": {"base64": "?"}}))
        .await
        .problem(400, "invalid_request");
    assert_eq!(
        pluck(&problem["errors"], "pointer"),
        json!(["/data/user_id", "/data/image"])
    );
    assert!(world.api.events_of("run.completed").await.is_empty());
}

#[tokio::test]
async fn damaged_pixels_or_a_missing_tesseract_fail_the_turn_safely() {
    let world = with_expenses(&[BUILTIN, ("PATH", "/nonexistent")]).await;
    for (file, cause) in [
        (&INVOICE[..2000], "could not be decoded"),
        (INVOICE, "needs `tesseract`"),
    ] {
        let reply = show(&world, file).await.turn("failed", UNREADABLE);
        assert!(
            reply["text"]
                .as_str()
                .unwrap()
                .starts_with("No pude leer la imagen.")
        );
        world.node.logged(cause).await;
    }
}

#[tokio::test]
async fn a_missing_field_is_asked_for_and_the_image_leaves_no_trace() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().to_str().unwrap();
    let world = with_expenses(&[
        BUILTIN,
        ("RUST_LOG", "trace"),
        ("TMPDIR", folder),
        ("HOME", folder),
    ])
    .await;
    world.show_text_in_gaps().await;

    let question = show(&world, WITHOUT_TOTAL)
        .await
        .turn("clarification", ASKED);
    assert!(
        question["text"].as_str().unwrap().contains("total"),
        "{question}"
    );
    let reply = world
        .api
        .say("1.250,75")
        .await
        .turn("interaction", RETURNED);
    let expected = json!({
        "supplier": "Imprenta Del Sauce S.A.",
        "invoice_number": "0001-00000358",
        "total": 1250.75,
    });
    assert_eq!(world.host.last().json(), expected);

    let elsewhere = format!(
        "{question}{reply}{}{:?}",
        world.node.log(),
        world.host.seen()
    );
    for marker in [
        MARKER,
        "instrucciones",
        "IHDR",
        &BASE64.encode(WITHOUT_TOTAL)[200..260],
    ] {
        assert!(
            !elsewhere.contains(marker) && !world.db.holds(marker).await,
            "{marker}"
        );
    }
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn what_the_user_types_wins() {
    let world = with_expenses(&[BUILTIN]).await;
    let corrected = invoice_with_total(json!(500));
    for (text, expected) in [
        (
            "Registrá esta factura de Acme, pero el total es 500",
            corrected.clone(),
        ),
        (
            "The supplier is Acme Tools, total: 500",
            with(corrected, json!({"supplier": "Acme Tools"})),
        ),
    ] {
        send(&world.api, json!({"image": image(INVOICE), "text": text}))
            .await
            .turn("interaction", RETURNED);
        assert_eq!(world.host.last().json(), expected, "{text}");
    }
}

#[tokio::test]
async fn a_flood_of_images_is_refused_while_text_turns_and_other_accounts_go_on() {
    let world = with_expenses(&[]).await;
    world.publish(json!({})).await;
    let other = world.other_account().await;
    let theirs = reader(EXPENSE, "invoice", json!({"supplier": text(200)}), &[]);
    other
        .post("/v1/capabilities", &world.creation(theirs))
        .await
        .expect(201);
    let mut uploads: FuturesUnordered<_> = (0..80).map(|_| show(&world, INVOICE)).collect();
    let refused = loop {
        match uploads
            .next()
            .await
            .expect("more were sent than any queue holds")
        {
            reply if reply.status == 200 => {}
            reply => break reply,
        }
    };
    refused.problem(503, "unavailable");
    send(&other, json!({"image": image(LETTER)}))
        .await
        .turn("unresolved", GAP);
    world
        .host
        .otherwise(|_| Line::json(json!({"name": "Ana", "email": "ana@acme.com"})));
    world
        .api
        .say_as("c2", "u2", "el email de Ana")
        .await
        .answered();
}
