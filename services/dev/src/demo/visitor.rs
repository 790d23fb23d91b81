//! Who is calling the demo's own interface: a program with an API key, or a browser that has signed in.
//!
//! Forgium is asked about the key each time, so one that is revoked is refused here too.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header::{AUTHORIZATION, COOKIE};
use axum::http::request::Parts;
use axum::response::Response;
use sha2::{Digest, Sha256};

use super::refusals::unauthorized;
use super::{Demo, Forgium};

/// The users that the sample page can sign in as.
pub const USERS: [&str; 2] = ["u1", "manager"];

pub struct Visitor {
    /// A client with the key that vouches for this visitor. A browser's is the demo's own.
    pub forgium: Forgium,
    /// A program has none, and may act as any user, which a real application would not allow.
    signed_in_as: Option<&'static str>,
}

impl Visitor {
    /// The user that a request acts as. A browser is its own user, whichever one it names.
    pub fn user_id(&self, named: Option<String>) -> String {
        let own = self.signed_in_as.map(str::to_owned);
        own.or(named).unwrap_or_else(|| USERS[0].to_owned())
    }

    /// A request with a key is judged by that, whatever cookies the browser added to it.
    fn claimed(request: &Parts, demo: &Demo) -> Option<Self> {
        if let Some(header) = request.headers.get(AUTHORIZATION) {
            let api_key = header.to_str().ok()?.strip_prefix("Bearer ")?;
            return Some(Self {
                forgium: demo.forgium.with_key(api_key),
                signed_in_as: None,
            });
        }
        let lines = request.headers.get_all(COOKIE).into_iter();
        let lines = lines.filter_map(|line| line.to_str().ok());
        let given = Vec::from_iter(lines.flat_map(|line| line.split("; ")).map(Sha256::digest));
        let is_signed_in = |user_id: &&str| given.contains(&Sha256::digest(cookie(demo, user_id)));
        Some(Self {
            forgium: demo.forgium.clone(),
            signed_in_as: Some(USERS.into_iter().find(is_signed_in)?),
        })
    }
}

impl FromRequestParts<Arc<Demo>> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(request: &mut Parts, demo: &Arc<Demo>) -> Result<Self, Response> {
        if let Some(visitor) = Self::claimed(request, demo)
            && let Ok(mark) = visitor.forgium.account_mark().await
            && demo.account_mark.get() == Some(&mark)
        {
            return Ok(visitor);
        }
        Err(unauthorized(
            "send an admin or chat key of the demo's account, or open the link to the sample page \
             that `forgium dev` printed",
        ))
    }
}

/// The name and value that sign a browser in as this user. A new API key ends it.
pub fn cookie(demo: &Demo, user_id: &str) -> String {
    let proof = Sha256::digest(format!("{user_id} {}", demo.forgium.api_key));
    format!("forgium_demo={}", hex::encode(proof))
}
