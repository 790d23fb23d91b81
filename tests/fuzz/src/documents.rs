//! Whole files and replies.

use std::sync::LazyLock;

use forgium_conversation::{Message, Sender};
use forgium_core::account::{NewCredential, SettingsChange};
use forgium_core::audit::{Chain, Verifier, checkpoint_line, entry_line};
use forgium_core::capability::{Definition, Destinations};
use forgium_core::context::{Jwk, Jwks, PrivateKey};
use forgium_core::document;
use forgium_core::interaction;
use forgium_core::manifest::{Manifest, read_file};
use forgium_import::openapi::{self, Options};
use forgium_routing::rehearsal::Case;
use serde_json::json;

use crate::fixtures::{now, published};

/// Every fault has a place in the file, and what is accepted can be stored and read again.
pub fn manifest(input: &[u8]) {
    if let Ok(value) = document::parse(input) {
        assert_eq!(
            document::parse(value.to_string().as_bytes()).unwrap(),
            value
        );
    }
    match read_file(input, None, &|_| None) {
        Ok(manifest) => manifest.capabilities.into_iter().for_each(|definition| {
            let stored = document::parse(definition.source().as_bytes()).unwrap();
            assert_eq!(
                Definition::from_json(&stored).unwrap().source(),
                definition.source()
            );
            let has_template = definition.response_template.is_some();
            assert_eq!(published(definition).template().is_some(), has_template);
        }),
        Err(faults) => {
            let lines = input.split(|&byte| byte == b'\n').count();
            assert!(!faults.is_empty());
            assert!(faults.iter().all(|fault| (1..=lines).contains(&fault.line)));
        }
    }
}

/// A chat message, a suite's case, a credential or settings. Each is read, or has a fault to show.
pub fn body(input: &[u8]) {
    let Ok(body) = document::parse(input) else {
        return;
    };
    if let Ok(message) = Message::read(&body, Sender::Host) {
        assert!(!message.text.contains('\0') && !message.identity.user_id.contains('\0'));
        assert!(message.image.is_some() || !message.text.trim().is_empty());
    }
    let refusals = [
        Message::read(&body, Sender::Host)
            .err()
            .map(|refusal| refusal.invalid),
        document::read(&body, Case::read).err(),
        document::read(&body, NewCredential::read).err(),
        document::read(&body, SettingsChange::read).err(),
    ];
    assert!(refusals.iter().flatten().all(|it| !it.faults.is_empty()));
}

/// Whatever is converted is a valid manifest.
pub fn openapi(input: &[u8]) {
    let options = Options::new("https://api.acme.com".parse().unwrap(), "cred_shop");
    let import = openapi::Document::parse(input).and_then(|it| openapi::convert(&it, &options));
    if let Some(manifest) = import.ok().and_then(|import| import.manifest) {
        Manifest::read(&manifest, &Destinations::default()).unwrap();
    }
}

/// An accepted interaction is still open, is plain text, and is all that the host sent.
pub fn interaction(input: &[u8]) {
    let Ok(reply) = document::parse(input) else {
        return;
    };
    match interaction::parse(&reply, now()) {
        Ok(Some(prepared)) => {
            assert!(prepared.expires_at > now());
            assert_eq!(reply.as_object().unwrap().len(), 2);
            assert_eq!(reply[<&str>::from(prepared.kind)], prepared.host_object);
            assert!(!document::any_scalar(&reply, &mut |scalar| {
                scalar
                    .as_str()
                    .is_some_and(|text| text.contains(char::is_control))
            }));
        }
        Ok(None) => assert_eq!(reply, json!({"status": "not_found"})),
        Err(faults) => assert!(!faults.is_empty()),
    }
}

static KEY: LazyLock<PrivateKey> = LazyLock::new(|| PrivateKey::from_seed(&[7; 32]));

/// The input is tried as an export, which nobody signed, and as the events of a signed one.
pub fn audit(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    assert!(!verifies(text.lines()));

    let mut chain = Chain::start(uuid::Uuid::nil().into());
    let mut export = Vec::new();
    for event in text.lines().take(3) {
        chain.extend(event);
        export.push(entry_line(event, &chain.seal_entry(&KEY).to_json()));
    }
    export.push(checkpoint_line(&chain.seal_checkpoint(&KEY).to_json()));
    if verifies(export.iter().map(String::as_str)) {
        export.remove(input.len() % export.len());
        assert!(!verifies(export.iter().map(String::as_str)));
    }
}

fn verifies<'a>(mut lines: impl Iterator<Item = &'a str>) -> bool {
    let jwks = Jwks {
        keys: vec![Jwk::new(&KEY.public_bytes())],
    };
    let mut verifier = Verifier::new(&jwks, None);
    lines.all(|line| verifier.read_line(line).is_ok()) && verifier.finish().is_ok()
}
