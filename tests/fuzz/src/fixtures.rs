//! What the checks hold fixed while the input varies.

use std::sync::{Arc, LazyLock};

use forgium_conversation::{Conversation, Turn};
use forgium_core::account::Settings;
use forgium_core::capability::{Capability, Definition, Destinations};
use forgium_core::catalog::{Catalog, HTTP_CHANNEL};
use forgium_core::manifest::Manifest;
use forgium_core::time::Timestamp;
use forgium_routing::CatalogIndex;
use forgium_text::Language;
use serde_json::Value;

static MANIFEST: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../seeds/manifest/shop.json")).unwrap());

pub static CATALOG: LazyLock<&Catalog> = LazyLock::new(|| INDEX.catalog());

pub static INDEX: LazyLock<CatalogIndex> = LazyLock::new(|| {
    let manifest = Manifest::read(&MANIFEST, &Destinations::default()).unwrap();
    let capabilities = manifest.capabilities.into_iter().map(published);
    CatalogIndex::new(Catalog::new(
        capabilities,
        &Settings::default(),
        HTTP_CHANNEL,
    ))
});

pub fn now() -> Timestamp {
    "2026-09-01T12:00:00Z".parse().unwrap()
}

pub fn published(definition: Arc<Definition>) -> Arc<Capability> {
    let id = uuid::Uuid::nil().into();
    Arc::new(Capability::new(id, "shop".into(), definition, now()))
}

/// The order lookup with some fields replaced, if it is still valid.
pub fn capability_with(changes: &Value) -> Option<Arc<Capability>> {
    let mut capability = MANIFEST["capabilities"][0].as_object()?.clone();
    capability.shift_remove("examples");
    capability.extend(changes.as_object()?.clone());
    let document = serde_json::json!({"domain": "shop", "capabilities": [capability]});
    let mut manifest = Manifest::read(&document, &Destinations::default()).ok()?;
    manifest.capabilities.pop().map(published)
}

pub fn turn<'a>(conversation: &'a Conversation, message: &'a str) -> Turn<'a> {
    Turn {
        catalog: &CATALOG,
        conversation,
        message,
        locale: Language::Es.into(),
        now: now(),
    }
}
