//! Ranking a catalogue that is too large to offer whole, with a tiny embedding model.

#[path = "../../adapters/embedding/src/tests/tiny.rs"]
pub mod tiny;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const SIZE: usize = 20;

/// The capabilities' views, once they have been embedded without any turn asking for it.
async fn with_catalogue() -> (World, TempDir, Value) {
    let model = tiny::tiny_model();
    let folder = model.path().to_str().unwrap();
    let world = World::with(&[("FORGIUM_EMBEDDING_MODEL", folder)]).await;
    let capability = |n| {
        let description = "find people ".repeat(n) + &"list units ".repeat(SIZE - n);
        world.capability(json!({"name": format!("lookup_{n}"), "description": description}))
    };
    let capabilities = Value::from_iter((0..SIZE).map(capability));
    let manifest = json!({"domain": "people", "capabilities": capabilities});
    let imported = world.api.post("/v1/capabilities/import", &manifest).await;
    let views = imported.expect(201)["capabilities"].take();
    has_stored(&world, SIZE).await;
    (world, model, views)
}

async fn has_stored(world: &World, count: usize) {
    eventually("the embeddings", async || {
        (world.db.count("meanings").await == count).then_some(())
    })
    .await;
}

async fn offered_by_a_new_node(world: &World) -> Vec<String> {
    let node = world.env.serve("command").await;
    world.model.script([Line::says("Hola.")]);
    world.api.at(&node.url).say("hola").await.expect(200);
    world.model.last().tools()
}

#[tokio::test]
async fn another_node_ranks_by_the_stored_embeddings() {
    let (world, _model, _) = with_catalogue().await;
    let offered = offered_by_a_new_node(&world).await;
    assert_eq!(offered.len(), 17);

    // Opposite vectors reverse the ranking, but only for a node that reads them.
    let negate = "UPDATE meanings SET vector = ARRAY(SELECT -x FROM unnest(vector) AS x)";
    world.db.execute(negate).await;
    let reversed = offered_by_a_new_node(&world).await;
    assert_ne!(reversed, offered);

    world.db.execute("DELETE FROM meanings").await;
    assert_eq!(offered_by_a_new_node(&world).await, offered);
    assert_eq!(world.db.count("meanings").await, SIZE);
}

#[tokio::test]
async fn only_new_words_or_a_new_model_are_embedded_again() {
    let (world, model, views) = with_catalogue().await;
    let revise = async |at: usize, changes: Value| {
        let body = json!({"capability": with(views[at]["capability"].clone(), changes)});
        let reply = world.api.act(&views[at], "patch", 1, body).await;
        reply.expect(200);
    };
    let stored = async || world.db.column("SELECT digest FROM meanings").await;
    let before = stored().await;
    revise(0, json!({"timeout_ms": 1_000})).await;
    revise(1, json!({"description": "Lists units."})).await;
    eventually("one embedding to be replaced", async || {
        let now = stored().await;
        let kept = now.iter().filter(|digest| before.contains(digest)).count();
        ((kept, now.len()) == (SIZE - 1, SIZE)).then_some(())
    })
    .await;
    offered_by_a_new_node(&world).await;
    assert_eq!(world.db.count("meanings").await, SIZE);

    tiny::write_weights(model.path(), 1);
    offered_by_a_new_node(&world).await;
    assert_eq!(world.db.count("meanings").await, 2 * SIZE);
}

#[tokio::test]
async fn the_download_asks_for_the_pinned_revision_with_the_token() {
    let (hub, home) = (Stage::start().await, tempfile::tempdir().unwrap());
    hub.otherwise(|_| Line::raw(200, "<html>Sign in</html>"));
    let settings = [
        ("FORGIUM_MODEL", "builtin"),
        ("FORGIUM_EMBEDDING_MODEL", forgium_embedding::DEFAULT_MODEL),
        ("HF_ENDPOINT", &hub.url),
        ("HF_TOKEN", "MARKER"),
        ("HOME", home.path().to_str().unwrap()),
    ];
    let (world, _) = World::with_lookup(&settings).await;
    world.node.logged("does not match its checksum").await;
    let request = hub.last();
    assert!(request.uri.path().contains("/resolve/e8f8c211"));
    assert_eq!(request.headers["authorization"], "Bearer MARKER");
    assert!(!world.node.log().contains("MARKER"));
}

#[tokio::test]
async fn a_drafts_embeddings_are_not_stored() {
    let (world, _model, _) = with_catalogue().await;
    world.api.say("list units").await.expect(200);
    let draft = json!({"domain": "people", "capabilities": [world.capability(json!({}))]});
    let body = json!({"manifest": draft});
    let report = world.api.post("/v1/backtests", &body).await.expect(200);
    assert_eq!(report["summary"]["replayed"], 1);
    assert_eq!(world.db.count("meanings").await, SIZE);
}
