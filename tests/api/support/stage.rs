//! The two things that tests script: the model and the host.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use axum::serve::ListenerExt;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::eventually;

/// One scripted HTTP reply.
#[derive(Clone)]
pub struct Line {
    status: u16,
    headers: Vec<(&'static str, String)>,
    chunks: Vec<Bytes>,
    cue: Option<CancellationToken>,
}

impl Line {
    pub fn raw(status: u16, body: impl Into<Bytes>) -> Self {
        Self {
            status,
            headers: Vec::new(),
            chunks: vec![body.into()],
            cue: None,
        }
    }

    pub fn json(body: Value) -> Self {
        Self::raw(200, body.to_string()).header("content-type", "application/json")
    }

    /// A model's reply.
    pub fn completion(message: Value, finish_reason: &str) -> Self {
        let usage = json!({"prompt_tokens": 100, "completion_tokens": 10});
        Self::json(
            json!({"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}),
        )
    }

    pub fn says(text: &str) -> Self {
        Self::completion(json!({"role": "assistant", "content": text}), "stop")
    }

    pub fn calls(name: &str, arguments: Value) -> Self {
        let call =
            json!({"id": "c1", "function": {"name": name, "arguments": arguments.to_string()}});
        Self::completion(json!({"content": null, "tool_calls": [call]}), "tool_calls")
    }

    pub fn reports_gap() -> Self {
        Self::calls("forgium_report_gap", json!({}))
    }

    /// A model's streamed reply, sent one byte at a time. Unless `finished`, it just stops.
    pub fn streams(fragments: &[&str], finished: bool) -> Self {
        let delta =
            |content: Value| json!({"choices": [{"delta": {"content": content}}]}).to_string();
        let mut events = vec![delta(Value::Null)];
        events.extend(fragments.iter().map(|fragment| delta(json!(fragment))));
        if finished {
            let usage =
                json!({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}});
            events.extend([usage.to_string(), "[DONE]".into()]);
        }
        let body: String = events
            .iter()
            .map(|data| format!("data: {data}\r\n\r\n"))
            .collect();
        Self {
            chunks: body.bytes().map(|byte| Bytes::from(vec![byte])).collect(),
            ..Self::raw(200, "").header("content-type", "text/event-stream")
        }
    }

    #[must_use]
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    /// Holds the reply back until the returned cue is cancelled.
    pub fn on_cue(mut self) -> (Self, CancellationToken) {
        let cue = self.cue.insert(CancellationToken::new()).clone();
        (self, cue)
    }

    pub fn never() -> Self {
        Self::raw(200, "").on_cue().0
    }
}

/// A request that the stage received.
#[derive(Clone, Debug)]
pub struct Seen {
    pub method: Method,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: String,
}

impl Seen {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    /// The header and the claims of `Forgium-Context`, unverified.
    pub fn context(&self) -> (Value, Value) {
        let parts: Vec<_> = self.headers["forgium-context"]
            .to_str()
            .unwrap()
            .split('.')
            .collect();
        let decode = |part: &str| serde_json::from_slice(&BASE64.decode(part).unwrap()).unwrap();
        (decode(parts[0]), decode(parts[1]))
    }

    /// The names of the tools that a model was offered.
    pub fn tools(&self) -> Vec<String> {
        let name = |tool: &Value| tool["function"]["name"].as_str().unwrap().to_owned();
        self.json()["tools"]
            .as_array()
            .into_iter()
            .flatten()
            .map(name)
            .collect()
    }
}

type Improviser = Box<dyn Fn(&Seen) -> Line + Send>;

#[derive(Default)]
struct Script {
    lines: VecDeque<Line>,
    otherwise: Option<Improviser>,
    seen: Vec<Seen>,
}

/// An HTTP server that answers any request with the next line of its script.
#[derive(Clone)]
pub struct Stage {
    pub url: String,
    script: Arc<Mutex<Script>>,
}

impl Stage {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let stage = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            script: Arc::default(),
        };
        // Or each reply's last chunk would wait 40 ms for an acknowledgement.
        let listener = listener.tap_io(|socket| _ = socket.set_nodelay(true));
        tokio::spawn(axum::serve(listener, stage.router()).into_future());
        stage
    }

    pub fn router(&self) -> Router {
        let router = Router::new().fallback(perform).with_state(self.clone());
        router.layer(axum::extract::DefaultBodyLimit::disable())
    }

    pub fn script(&self, lines: impl IntoIterator<Item = Line>) {
        self.script.lock().unwrap().lines.extend(lines);
    }

    /// What to answer when the script has run out. Without it, that is a 500.
    pub fn otherwise(&self, improviser: impl Fn(&Seen) -> Line + Send + 'static) {
        self.script.lock().unwrap().otherwise = Some(Box::new(improviser));
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.script.lock().unwrap().seen.clone()
    }

    pub fn last(&self) -> Seen {
        self.seen().pop().expect("a request was made")
    }

    pub async fn has_seen(&self, count: usize) {
        eventually("a request", async || {
            (self.script.lock().unwrap().seen.len() >= count).then_some(())
        })
        .await;
    }

    /// Whether `marker` was in any request.
    pub fn has_been_told(&self, marker: &str) -> bool {
        self.seen()
            .iter()
            .any(|seen| format!("{seen:?}").contains(marker))
    }
}

async fn perform(
    State(stage): State<Stage>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let body = String::from_utf8_lossy(&body).into_owned();
    let seen = Seen {
        method,
        uri,
        headers,
        body,
    };
    let line = {
        let mut script = stage.script.lock().unwrap();
        let line = script
            .lines
            .pop_front()
            .or_else(|| script.otherwise.as_ref().map(|improvise| improvise(&seen)));
        script.seen.push(seen);
        line.unwrap_or_else(|| Line::raw(500, "the script has run out"))
    };
    if let Some(cue) = line.cue {
        cue.cancelled().await;
    }
    let mut response = Response::builder().status(line.status);
    for (name, value) in line.headers {
        response = response.header(name, value);
    }
    let chunks = futures_util::stream::iter(line.chunks).then(async |chunk| {
        tokio::task::yield_now().await;
        Ok::<_, std::convert::Infallible>(chunk)
    });
    response.body(Body::from_stream(chunks)).unwrap()
}
