//! A client of one node, with one key.

use std::fmt;

use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

pub const MESSAGES: &str = "/v1/channels/http/messages";

#[derive(Clone)]
pub struct Api {
    pub url: String,
    pub key: String,
    http: reqwest::Client,
}

impl Api {
    pub fn new(url: &str, key: &str) -> Self {
        #[expect(deprecated, reason = "ring is the provider of the whole workspace")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // No roots: loading the system's takes longer than most tests.
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]);
        Self {
            url: url.to_owned(),
            key: key.to_owned(),
            http: http.build().unwrap(),
        }
    }

    pub fn at(&self, url: &str) -> Self {
        Self::new(url, &self.key)
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http
            .request(method, format!("{}{path}", self.url))
            .bearer_auth(&self.key)
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: &Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(body)).await
    }

    pub async fn put(&self, path: &str, body: &Value) -> Reply {
        Reply::to(self.request(Method::PUT, path).json(body)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path)).await
    }

    /// Posts bytes that need not be valid JSON.
    pub async fn post_raw(&self, path: &str, body: impl Into<reqwest::Body>) -> Reply {
        Reply::to(
            self.request(Method::POST, path)
                .header("content-type", "application/json")
                .body(body),
        )
        .await
    }

    /// `action` is `patch`, `delete`, or the last segment of a POST such as `disable`.
    pub async fn act(
        &self,
        capability: &Value,
        action: &str,
        if_match: impl fmt::Display,
        body: Value,
    ) -> Reply {
        let path = format!("/v1/capabilities/{}", capability["id"].as_str().unwrap());
        let request = match action {
            "patch" => self.request(Method::PATCH, &path),
            "delete" => self.request(Method::DELETE, &path),
            _ => self.request(Method::POST, &format!("{path}/{action}")),
        };
        let request = request.header("if-match", if_match.to_string());
        Reply::to(if body.is_null() {
            request
        } else {
            request.json(&body)
        })
        .await
    }

    pub fn message(&self, conversation: &str, user: &str, text: &str) -> RequestBuilder {
        let body =
            json!({"conversation_id": conversation, "data": {"user_id": user, "text": text}});
        self.request(Method::POST, MESSAGES).json(&body)
    }

    pub async fn say_as(&self, conversation: &str, user: &str, text: &str) -> Reply {
        Reply::to(self.message(conversation, user, text)).await
    }

    /// In conversation `c1`, with all of `data` given.
    pub async fn send(&self, data: Value) -> Reply {
        self.post(MESSAGES, &json!({"conversation_id": "c1", "data": data}))
            .await
    }

    /// As user `u1` in conversation `c1`.
    pub async fn say(&self, text: &str) -> Reply {
        self.say_as("c1", "u1", text).await
    }

    /// The account's whole feed.
    pub async fn events(&self) -> Vec<Value> {
        let (mut events, mut after) = (Vec::new(), String::new());
        loop {
            let page = self
                .get(&format!("/v1/events?limit=1000&after={after}"))
                .await
                .expect(200);
            events.extend(page["events"].as_array().unwrap().iter().cloned());
            page["next"].as_str().unwrap().clone_into(&mut after);
            if page["has_more"] == false {
                return events;
            }
        }
    }

    /// `kind` is the type without `forgium.`.
    pub async fn events_of(&self, kind: &str) -> Vec<Value> {
        let mut events = self.events().await;
        events.retain(|event| event["type"] == format!("forgium.{kind}"));
        events
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null unless the body is JSON.
    pub body: Value,
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = response.text().await.unwrap();
        Self {
            body: serde_json::from_str(&text).unwrap_or_default(),
            status,
            headers,
            text,
        }
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.body
    }

    /// Asserts a well-formed problem document.
    #[track_caller]
    pub fn problem(self, status: u16, code: &str) -> Value {
        assert_eq!(
            (self.status, self.body["code"].as_str()),
            (status, Some(code)),
            "{}",
            self.text
        );
        assert_eq!(self.headers["content-type"], "application/problem+json");
        assert_eq!(self.body["status"], status);
        assert!(self.body["title"].is_string() && self.body["detail"].is_string());
        assert_eq!(
            self.headers.contains_key("retry-after"),
            matches!(status, 429 | 503)
        );
        self.body
    }

    /// Asserts a turn's outcome and its trace, written as `status` or `status:reason`.
    #[track_caller]
    pub fn turn(self, outcome: &str, trace: &str) -> Value {
        let body = self.expect(200);
        let step = |event: &Value| {
            let parts = [&event["status"], &event["reason_code"]];
            parts
                .iter()
                .filter_map(|part| part.as_str())
                .collect::<Vec<_>>()
                .join(":")
        };
        let steps: Vec<_> = body["capability_trace"]["events"]
            .as_array()
            .unwrap()
            .iter()
            .map(step)
            .collect();
        assert_eq!(
            (body["outcome"].as_str().unwrap(), steps.join(" ").as_str()),
            (outcome, trace),
            "{body}"
        );
        body
    }

    #[track_caller]
    pub fn answered(self) -> Value {
        self.turn("answered", "selected result_received final_response")
    }

    #[track_caller]
    pub fn execution_failed(self, reason: &str) -> Value {
        self.turn(
            "failed",
            &format!("selected execution_failed:{reason} safe_fallback"),
        )
    }

    /// The name and data of each server-sent event.
    pub fn server_sent_events(&self) -> Vec<(String, Value)> {
        let event = |block: &str| {
            let (name, data) = block.strip_prefix("event: ")?.split_once("\ndata: ")?;
            Some((name.to_owned(), serde_json::from_str(data).unwrap()))
        };
        self.text.split("\n\n").filter_map(event).collect()
    }
}
