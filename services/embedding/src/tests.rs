//! On a tiny BERT with made-up weights, served by a hub of the test's own.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::extract::Path as UrlPath;
use axum::http::StatusCode;
use axum::routing::get;
use forgium_domain::account::Settings;
use forgium_domain::capability::Definition;
use forgium_domain::turn::HTTP_CHANNEL;
use futures_util::future::join_all;
use safetensors::tensor::{Dtype, TensorView};
use serde_json::json;
use tempfile::{TempDir, tempdir};
use tokio::net::TcpListener;
use uuid::Uuid;

use super::*;

const WIDTH: usize = 8;
const WIDE: usize = 12;

fn shapes() -> Vec<(String, Vec<usize>)> {
    let tables = [("word", 6), ("position", 128), ("token_type", 2)];
    let table = |(name, rows)| {
        (
            format!("embeddings.{name}_embeddings.weight"),
            vec![rows, WIDTH],
        )
    };
    let mut shapes = tables.map(table).to_vec();
    for (name, shape) in [
        ("embeddings.LayerNorm", &[WIDTH][..]),
        ("encoder.layer.0.attention.self.query", &[WIDTH, WIDTH]),
        ("encoder.layer.0.attention.self.key", &[WIDTH, WIDTH]),
        ("encoder.layer.0.attention.self.value", &[WIDTH, WIDTH]),
        ("encoder.layer.0.attention.output.dense", &[WIDTH, WIDTH]),
        ("encoder.layer.0.attention.output.LayerNorm", &[WIDTH]),
        ("encoder.layer.0.intermediate.dense", &[WIDE, WIDTH]),
        ("encoder.layer.0.output.dense", &[WIDTH, WIDE]),
        ("encoder.layer.0.output.LayerNorm", &[WIDTH]),
    ] {
        shapes.push((format!("{name}.weight"), shape.to_vec()));
        shapes.push((format!("{name}.bias"), vec![shape[0]]));
    }
    shapes
}

fn write_weights(path: &Path) {
    let mut values = (0_u32..).map(|n| (n * n % 101) as f32 / 101.0 - 0.5);
    let mut tensors = Vec::new();
    for (name, shape) in shapes() {
        let floats = values.by_ref().take(shape.iter().product());
        let bytes: Vec<u8> = floats.flat_map(f32::to_le_bytes).collect();
        tensors.push((name, shape, bytes));
    }
    let views = tensors.iter().map(|(name, shape, bytes)| {
        let view = TensorView::new(Dtype::F32, shape.clone(), bytes);
        (name, view.unwrap())
    });
    fs::write(path, safetensors::serialize(views, None).unwrap()).unwrap();
}

fn tiny_model() -> TempDir {
    let folder = tempdir().unwrap();
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": WIDE,
        "num_attention_heads": 2, "num_hidden_layers": 1, "layer_norm_eps": 1e-12,
    });
    let vocabulary = json!({"[UNK]": 0, "list": 1, "units": 2, "find": 3, "people": 4, ".": 5});
    let tokenizer = json!({
        "version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"},
        "model": {
            "type": "WordPiece", "vocab": vocabulary, "unk_token": "[UNK]",
            "continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
        },
    });
    fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
    fs::write(folder.path().join("tokenizer.json"), tokenizer.to_string()).unwrap();
    write_weights(&folder.path().join("model.safetensors"));
    folder
}

fn from_folder(folder: &TempDir) -> Embedder {
    Embedder::new(Source::Folder(folder.path().to_owned()))
}

/// Serves the files of `folder`, and counts the requests.
async fn hub(folder: &TempDir, cache: &TempDir) -> (Source, Arc<AtomicUsize>) {
    let requests = Arc::new(AtomicUsize::new(0));
    let (folder, counter) = (folder.path().to_owned(), Arc::clone(&requests));
    let serve = move |UrlPath(name): UrlPath<String>| async move {
        counter.fetch_add(1, Ordering::Relaxed);
        fs::read(folder.join(name)).map_err(|_| StatusCode::NOT_FOUND)
    };
    let routes = axum::Router::new().route("/acme/tiny/resolve/main/{name}", get(serve));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let repository = Repository {
        url: format!("http://{}/acme/tiny", listener.local_addr().unwrap()),
        cache: Some(cache.path().to_owned()),
    };
    tokio::spawn(axum::serve(listener, routes).into_future());
    (Source::Hub(repository), requests)
}

fn catalog(names: &[&str]) -> Catalog {
    let capability = |(id, name): (u128, &&str)| {
        let document = json!({
            "name": name, "description": "", "when_to_use": "", "method": "GET", "url": "",
            "auth": {"type": "bearer", "credential_ref": ""}, "input_schema": {},
            "output_schema": {}, "timeout_ms": 100, "retry_count": 0,
        });
        let definition = Arc::new(Definition::from_json(&document).unwrap());
        let at = "2026-09-01T12:00:00Z".parse().unwrap();
        let id = Uuid::from_u128(id).into();
        Arc::new(Capability::new(id, String::new(), definition, at))
    };
    let capabilities = (1..).zip(names).map(capability);
    Catalog::new(capabilities, &Settings::default(), HTTP_CHANNEL)
}

async fn embed(embedder: &Embedder, texts: &[&str]) -> Vec<Vec<f32>> {
    let texts = texts.iter().map(|&text| text.to_owned()).collect();
    embedder.embed(texts).await.unwrap()
}

fn assert_close(actual: &[f32], expected: &[f32]) {
    assert_eq!(actual.len(), expected.len());
    let agree = actual
        .iter()
        .zip(expected)
        .all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(agree, "{actual:?} is not {expected:?}");
}

#[tokio::test]
async fn the_encoder_agrees_with_a_reference_wherever_a_text_is_in_its_batch() {
    // The same weights through BERT's equations in NumPy.
    let expected = [
        0.09333, 0.21682, 0.55924, -0.39014, 0.45873, -0.04690, -0.51157, -0.07068,
    ];
    let folder = tiny_model();
    let texts = ["list units .", "find people", "", "list units ."];
    let vectors = embed(&from_folder(&folder), &texts).await;
    assert_close(&vectors[0], &expected);
    assert_close(&vectors[3], &expected);
}

#[tokio::test]
async fn only_the_opening_of_a_long_text_is_read() {
    let folder = tiny_model();
    let (opening, long) = ("ñ ".repeat(128), "ñ ".repeat(8_000));
    let vectors = embed(&from_folder(&folder), &[&opening, &long]).await;
    assert_close(&vectors[1], &vectors[0]);
}

#[tokio::test]
async fn turns_that_arrive_together_embed_a_revision_once() {
    let folder = tiny_model();
    let embedder = from_folder(&folder);
    assert!(embedder.if_loaded().is_none());
    let catalog = catalog(&["find_people", "list_units"]);

    let turns = (0..20).map(|_| embedder.similarity(&catalog, "list units."));
    for similarity in join_all(turns).await.into_iter().map(Option::unwrap) {
        assert_close(&[similarity.to(1)], &[1.0]);
        assert!(similarity.to(0) < similarity.to(1));
    }
    let loaded = embedder.loaded().await.unwrap();
    let indexers = (0..2).map(|_| loaded.index(catalog.eligible().to_vec()));
    let first = loaded.cached(&catalog.eligible()[0]).unwrap();
    for meanings in join_all(indexers).await {
        assert!(Arc::ptr_eq(&meanings.unwrap()[0], &first));
    }
}

#[tokio::test]
async fn a_model_is_downloaded_once_and_kept() {
    let (folder, cache) = (tiny_model(), tempdir().unwrap());
    let (source, requests) = hub(&folder, &cache).await;
    let embedder = Embedder::new(source.clone());
    assert_eq!(
        join_all([embedder.prepare(), embedder.prepare()]).await,
        [true; 2]
    );
    assert!(Embedder::new(source).prepare().await);
    assert_eq!(requests.load(Ordering::Relaxed), 3);
    assert_eq!(fs::read_dir(&cache).unwrap().count(), 3);
}

#[tokio::test]
async fn a_failed_download_is_tried_again_later_and_not_on_each_turn() {
    let (folder, cache) = (tiny_model(), tempdir().unwrap());
    let weights = folder.path().join("model.safetensors");
    fs::remove_file(&weights).unwrap();
    let (source, requests) = hub(&folder, &cache).await;
    let embedder = Embedder::new(source);
    assert!(!embedder.prepare().await);

    write_weights(&weights);
    assert!(embedder.similarity(&catalog(&[]), "list").await.is_none());
    assert_eq!(requests.load(Ordering::Relaxed), 3);

    tokio::time::pause();
    tokio::time::advance(RETRY_AFTER).await;
    tokio::time::resume();
    assert!(embedder.prepare().await);
}

#[tokio::test]
async fn a_damaged_file_means_no_model() {
    for name in model::FILES {
        let folder = tiny_model();
        let path = folder.path().join(name);
        let bytes = fs::read(&path).unwrap();
        fs::write(&path, &bytes[..bytes.len() - 9]).unwrap();
        assert!(!from_folder(&folder).prepare().await, "{name}");
    }
}

#[test]
fn the_setting_is_a_name_a_folder_or_none() {
    let parse = |setting: &str| setting.parse::<Source>().ok();
    assert_eq!(parse("none"), Some(Source::None));
    assert_eq!(parse("./models"), Some(Source::Folder("./models".into())));
    assert!(matches!(parse(DEFAULT_MODEL), Some(Source::Hub(_))));
    for wrong in ["", "minilm", "acme/..", "acme/a/b", "acme/a?b"] {
        assert_eq!(parse(wrong), None, "{wrong}");
    }
}
