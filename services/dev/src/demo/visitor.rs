//! Who is calling the demo's own interface: a program with the API key, or a browser that has signed in.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header::COOKIE;
use axum::http::request::Parts;
use axum::response::Response;
use sha2::{Digest, Sha256};

use super::Demo;
use super::refusals::{bears, unauthorized};

/// The users that the sample page can sign in as.
pub const USERS: [&str; 2] = ["u1", "manager"];

pub enum Visitor {
    /// It may act as any user, which a real application would not allow.
    Program,
    Browser {
        user_id: &'static str,
    },
}

impl Visitor {
    /// The user that a request acts as. A browser is its own user, whichever one it names.
    pub fn user_id(&self, named: Option<String>) -> String {
        match self {
            Self::Program => named.unwrap_or_else(|| USERS[0].to_owned()),
            Self::Browser { user_id } => (*user_id).to_owned(),
        }
    }
}

impl FromRequestParts<Arc<Demo>> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(request: &mut Parts, demo: &Arc<Demo>) -> Result<Self, Response> {
        if bears(&request.headers, &demo.forgium.api_key) {
            return Ok(Self::Program);
        }
        // A request with a wrong key is refused, whatever cookies the browser added to it.
        let has_key = request.headers.contains_key("authorization");
        let lines = request.headers.get_all(COOKIE).into_iter();
        let lines = lines.filter_map(|line| line.to_str().ok());
        let given = Vec::from_iter(lines.flat_map(|line| line.split("; ")).map(Sha256::digest));
        let is_signed_in = |user_id: &&str| given.contains(&Sha256::digest(cookie(demo, user_id)));
        match USERS.into_iter().find(is_signed_in) {
            Some(user_id) if !has_key => Ok(Self::Browser { user_id }),
            _ => Err(unauthorized(
                "send the API key that `forgium dev` printed, or open its link to the sample page",
            )),
        }
    }
}

/// The name and value that sign a browser in as this user. A new API key ends it.
pub fn cookie(demo: &Demo, user_id: &str) -> String {
    let proof = Sha256::digest(format!("{user_id} {}", demo.forgium.api_key));
    format!("forgium_demo={}", hex::encode(proof))
}
