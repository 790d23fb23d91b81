//! On a tiny model, served by a hub of the test's own.

mod tiny;

use std::collections::HashMap;
use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::extract::Path as UrlPath;
use axum::http::{Method, StatusCode};
use axum::routing::get;
use futures_util::future::join_all;
use sha2::{Digest, Sha256};
use tempfile::{TempDir, tempdir};
use tiny::{tiny_model, write_weights};
use tokio::net::TcpListener;

use super::*;

fn from_folder(folder: &TempDir) -> Embedder {
    Embedder::new(Source::Folder(folder.path().to_owned()))
}

/// Serves the files of `folder`, each tagged with the checksum that it has now, and counts the downloads.
async fn hub(folder: &TempDir, cache: &TempDir) -> (Source, Arc<AtomicUsize>) {
    #[expect(deprecated, reason = "ring is the provider of the whole workspace")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let requests = Arc::new(AtomicUsize::new(0));
    let (folder, counter) = (folder.path().to_owned(), Arc::clone(&requests));
    let checksum = |name| {
        Some(hex::encode(Sha256::digest(
            fs::read(folder.join(name)).ok()?,
        )))
    };
    let tags = HashMap::from(model::FILES.map(|name| (name, checksum(name))));
    let serve = move |method: Method, UrlPath(name): UrlPath<String>| async move {
        counter.fetch_add(usize::from(method == Method::GET), Ordering::Relaxed);
        let tag = [("x-linked-etag", tags[&*name].clone().unwrap_or_default())];
        let bytes = fs::read(folder.join(name)).map_err(|_| StatusCode::NOT_FOUND);
        (tag, bytes)
    };
    let routes = axum::Router::new().route("/acme/tiny/resolve/main/{name}", get(serve));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let repository = Repository {
        url: format!("http://{}/acme/tiny", listener.local_addr().unwrap()),
        revision: "main".into(),
        checksums: None,
        cache: Some(cache.path().to_owned()),
    };
    tokio::spawn(axum::serve(listener, routes).into_future());
    (Source::Hub(repository), requests)
}

async fn embed(embedder: &Embedder, texts: &[&str]) -> Vec<Vec<f32>> {
    let texts = texts.iter().map(|&text| text.to_owned()).collect();
    embedder.load().await.unwrap().embed(texts).await.unwrap()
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
async fn the_fingerprint_follows_the_weights() {
    let folder = tiny_model();
    let fingerprint = async || {
        let embedder = from_folder(&folder);
        embedder.load().await.unwrap().fingerprint().to_vec()
    };
    let first = fingerprint().await;
    assert_eq!(fingerprint().await, first);
    write_weights(folder.path(), 1);
    assert_ne!(fingerprint().await, first);
}

#[tokio::test]
async fn a_model_is_downloaded_once_and_kept() {
    let (folder, cache) = (tiny_model(), tempdir().unwrap());
    let (source, requests) = hub(&folder, &cache).await;
    let embedder = Embedder::new(source.clone());
    assert!(embedder.if_loaded().is_none());
    let together = join_all([embedder.load(), embedder.load()]).await;
    assert!(together.iter().all(Option::is_some));
    assert!(Embedder::new(source).load().await.is_some());
    assert_eq!(requests.load(Ordering::Relaxed), 3);
    assert_eq!(fs::read_dir(&cache).unwrap().count(), 3);
}

#[tokio::test]
async fn a_failed_download_is_tried_again_later_and_not_on_each_turn() {
    let (folder, cache) = (tiny_model(), tempdir().unwrap());
    fs::remove_file(folder.path().join("model.safetensors")).unwrap();
    let (source, requests) = hub(&folder, &cache).await;
    let embedder = Embedder::new(source);
    assert!(embedder.load().await.is_none());

    write_weights(folder.path(), 0);
    assert!(embedder.load().await.is_none());
    assert_eq!(requests.load(Ordering::Relaxed), 3);

    tokio::time::pause();
    tokio::time::advance(RETRY_AFTER).await;
    tokio::time::resume();
    assert!(embedder.load().await.is_some());
}

#[tokio::test]
async fn nothing_is_cached_that_fails_its_checksum_or_is_no_model() {
    let (folder, cache) = (tiny_model(), tempdir().unwrap());
    let (Source::Hub(repository), _) = hub(&folder, &cache).await else {
        unreachable!()
    };
    let pinned = Repository {
        checksums: Some(["another"; 3]),
        ..repository.clone()
    };
    assert!(pinned.open().await.is_err());

    write_weights(folder.path(), 1);
    assert!(repository.open().await.is_err());

    fs::write(folder.path().join("config.json"), "<html>Sign in</html>").unwrap();
    let (behind_a_proxy, _) = hub(&folder, &cache).await;
    assert!(behind_a_proxy.open().await.is_err());
    assert_eq!(fs::read_dir(&cache).unwrap().count(), 0);
}

#[tokio::test]
async fn a_damaged_cache_is_replaced() {
    let (folder, cache) = (tiny_model(), tiny_model());
    fs::write(cache.path().join("config.json"), "<html>Sign in</html>").unwrap();
    let (source, _) = hub(&folder, &cache).await;
    assert!(source.open().await.is_ok());
    assert!(from_folder(&cache).load().await.is_some());
}

#[tokio::test]
async fn a_damaged_file_means_no_model() {
    for name in model::FILES {
        let folder = tiny_model();
        let path = folder.path().join(name);
        let bytes = fs::read(&path).unwrap();
        fs::write(&path, &bytes[..bytes.len() - 9]).unwrap();
        assert!(from_folder(&folder).load().await.is_none(), "{name}");
    }
}

#[test]
fn the_setting_is_a_name_a_folder_or_none() {
    let parse = |setting: &str| setting.parse::<Source>().ok();
    assert_eq!(parse("none"), Some(Source::None));
    assert_eq!(parse("./models"), Some(Source::Folder("./models".into())));
    assert!(matches!(parse(DEFAULT_MODEL), Some(Source::Hub(_))));
    assert!(matches!(parse("acme/tiny@v1.2"), Some(Source::Hub(_))));
    for wrong in ["", "acme/a@..", "minilm", "acme/..", "acme/a/b", "acme/a?b"] {
        assert_eq!(parse(wrong), None, "{wrong}");
    }
}
