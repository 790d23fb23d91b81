//! A sample page with the widget, and the two routes that any such page needs behind it: one that
//! signs a user in, and one that gives that user a session token.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::forgium::send;
use super::refusals::{problem, unauthorized};
use super::visitor::{USERS, Visitor, cookie};
use super::{Demo, Host};

/// The widget needs no more than its script and the API.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

pub fn router(demo: &Arc<Demo>) -> Router {
    Router::new()
        .route("/", file("text/html", include_str!("index.html")))
        .route("/page.css", file("text/css", include_str!("page.css")))
        .route("/page.js", file("text/javascript", include_str!("page.js")))
        .route("/user", get(signed_in_user).put(sign_in))
        .route("/session", post(create_session))
        .with_state(demo.clone())
}

fn file(media_type: &str, content: &'static str) -> MethodRouter<Arc<Demo>> {
    let headers = [
        (header::CONTENT_TYPE, format!("{media_type}; charset=utf-8")),
        (
            header::CONTENT_SECURITY_POLICY,
            CONTENT_SECURITY_POLICY.to_owned(),
        ),
    ];
    get(async move || (headers, content))
}

async fn signed_in_user(visitor: Visitor) -> Json<Value> {
    Json(json!({"user_id": visitor.user_id(None)}))
}

#[derive(Deserialize)]
struct SignIn {
    user_id: String,
}

/// The API key, or being signed in already, stands in for a password.
async fn sign_in(
    State(demo): Host,
    visitor: Visitor,
    Json(SignIn { user_id }): Json<SignIn>,
) -> Response {
    // The cookie lasts as long as the demo's own key, so no other key may be traded for it.
    if visitor.forgium.api_key != demo.forgium.api_key {
        return unauthorized("sign in with the API key that `forgium dev` printed");
    }
    if !USERS.contains(&user_id.as_str()) {
        let detail = format!("user_id must be {}", USERS.join(" or "));
        return problem(StatusCode::BAD_REQUEST, "invalid_request", &detail);
    }
    let cookie = format!("{}; HttpOnly; SameSite=Strict", cookie(&demo, &user_id));
    let user = Json(json!({"user_id": user_id}));
    ([(header::SET_COOKIE, cookie)], user).into_response()
}

#[derive(Deserialize)]
struct Preferences {
    locale: Option<String>,
}

/// The widget's `session-url`.
async fn create_session(visitor: Visitor, Query(page): Query<Preferences>) -> Response {
    let request = visitor.forgium.request(Method::POST, &["v1", "sessions"]);
    let user = json!({"user_id": visitor.user_id(None), "locale": page.locale});
    match send::<Value>(request.json(&user)).await {
        Ok(session) => Json(session).into_response(),
        Err(error) => problem(StatusCode::BAD_GATEWAY, "unavailable", &error.to_string()),
    }
}
