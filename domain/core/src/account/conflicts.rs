//! The faults of a definition that only its account can know, each at its pointer.
//!
//! They are read from the document as it was sent, so they can be told along with its other faults.

use std::collections::HashSet;

use serde_json::Value;

use super::Account;
use crate::capability::AuthType;
use crate::document::Fault;
use crate::id::CapabilityId;
use crate::manifest::{MAX_CAPABILITIES, is_label};

/// What one capability of a request needs from its account.
pub struct Claim {
    pointer: String,
    name: Option<String>,
    credential: Option<(String, AuthType)>,
}

impl Claim {
    /// Those of a body that holds a `capability` or a list of `capabilities`.
    pub fn all_in(document: &Value) -> Vec<Self> {
        let single = document.get("capability");
        let single = single.map(|it| Self::of("/capability".into(), it));
        let listed = document["capabilities"].as_array().into_iter().flatten();
        let listed = listed.take(MAX_CAPABILITIES).enumerate();
        let listed = listed.map(|(index, it)| Self::of(format!("/capabilities/{index}"), it));
        single.into_iter().chain(listed).collect()
    }

    fn of(pointer: String, capability: &Value) -> Self {
        let label = |value: &Value| value.as_str().filter(|it| is_label(it)).map(str::to_owned);
        let auth = &capability["auth"];
        let auth_type = auth["type"].as_str().and_then(|it| it.parse().ok());
        Self {
            pointer,
            name: label(&capability["name"]),
            credential: label(&auth["credential_ref"]).zip(auth_type),
        }
    }
}

impl Account {
    pub fn conflicts(&self, claims: &[Claim], replacing: Option<CapabilityId>) -> Vec<Fault> {
        let others = self.capabilities.values();
        let others = others.filter(|it| Some(it.id) != replacing);
        let taken: HashSet<&str> = others.map(|it| it.name()).collect();
        let mut faults = Vec::new();
        for claim in claims {
            let mut add = |field: &str, message: String| {
                faults.push(Fault::new(format!("{}{field}", claim.pointer), message));
            };
            if claim.name.as_deref().is_some_and(|it| taken.contains(it)) {
                let advice = "is taken; revise that capability, or choose another name";
                add("/name", advice.into());
            }
            let Some((name, wanted)) = &claim.credential else {
                continue;
            };
            let objection = match self.credentials.get(name) {
                None => "names no stored credential; store it first".into(),
                Some(stored) if stored == wanted => continue,
                Some(stored) => format!("is stored as \"{stored}\", and not as \"{wanted}\""),
            };
            add("/auth/credential_ref", objection);
        }
        faults
    }
}
