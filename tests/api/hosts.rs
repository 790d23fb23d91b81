//! The sample hosts and the demo host, each held to every check that a host must make.

use std::time::{SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use forgium_core::context::{Jwk, PrivateKey};
use forgium_dev::demo::{Demo, Forgium};
use forgium_dev::{DataDir, Server, free_port, random_secret};
use reqwest::Method;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tokio::net::TcpListener;

use crate::support::{Api, Line, Reply, Stage, TOKEN, World, object, project_file, text};

const PATH: &str = "/v1/people/lookup";
const BODY: &str = r#"{"name":"Juan Pérez"}"#;

const NODE: [&str; 2] = ["node", "tests/hosts/node/host.mjs"];
const PYTHON: [&str; 2] = ["target/venv/bin/python", "tests/hosts/python/host.py"];

pub struct SampleHost {
    pub origin: String,
    _server: Server,
    _logs: TempDir,
}

impl SampleHost {
    pub async fn start([program, script]: [&str; 2], issuer: &str, port: u16) -> Self {
        let mut command = Server::command(program);
        command.current_dir(project_file("."));
        command
            .arg(script)
            .env("PATH", std::env::var_os("PATH").unwrap());
        command
            .env("FORGIUM_PUBLIC_URL", issuer)
            .env("HOST_TOKEN", TOKEN);
        command.env("PORT", port.to_string());
        let logs = tempfile::tempdir().unwrap();
        let server = Server::spawn(command, &logs.path().join("log")).await;
        let ready = server.unwrap().ready("running on").await;
        Self {
            origin: format!("http://127.0.0.1:{port}"),
            _server: ready.expect("`make test` installs the host's packages"),
            _logs: logs,
        }
    }
}

#[derive(Clone)]
struct Call {
    method: Method,
    url: String,
    token: String,
    context: String,
    body: String,
}

impl Call {
    async fn status(&self) -> u16 {
        let request = Api::new(&self.url, &self.token).request(self.method.clone(), "");
        let request = request.header("content-type", "application/json");
        let request = request.header("forgium-context", &self.context);
        Reply::to(request.body(self.body.clone())).await.status
    }

    fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }

    /// The altered copies go first, so that none of them is refused merely as a replay.
    async fn is_accepted_only_unaltered_and_once(&self) {
        let alterations = [
            ("body", self.with(|call| call.body.push(' '))),
            ("URL", self.with(|call| call.url.push_str("?x=1"))),
            ("token", self.with(|call| call.token.push('x'))),
            ("no context", self.with(|call| call.context.clear())),
        ];
        for (what, altered) in alterations {
            assert_eq!(altered.status().await, 401, "{what}");
        }
        assert_eq!(self.status().await, 200);
        assert_eq!(self.status().await, 401, "a replay");
    }
}

/// Stands in for Forgium, to sign the faulty contexts that Forgium never would.
struct Issuer {
    url: String,
    key: PrivateKey,
}

impl Issuer {
    async fn start() -> Self {
        let key = PrivateKey::from_seed(&[1; 32]);
        let jwks = json!({"keys": [Jwk::new(&key.public_bytes())]});
        let stage = Stage::start().await;
        stage.otherwise(move |seen| match seen.uri.path() {
            "/.well-known/forgium/capability-context/v1/jwks.json" => Line::json(jwks.clone()),
            _ => Line::raw(404, ""),
        });
        let url = stage.url;
        Self { url, key }
    }

    /// A good call, but for a merge patch to its context's `header` and `claims`.
    fn call(&self, origin: &str, token: &str, patch: &Value, signer: &PrivateKey) -> Call {
        let url = format!("{origin}{PATH}");
        let mut context = json!({
            "header": {"alg": "EdDSA", "kid": self.key.kid(), "typ": "forgium-context+jwt"},
            "claims": {
                "iss": self.url, "aud": origin, "iat": now(), "exp": now() + 290,
                "jti": random_secret(), "subject_id": "u1", "conversation_id": "c1",
                "method": "POST", "url": url, "body_sha256": hex::encode(Sha256::digest(BODY)),
            },
        });
        json_patch::merge(&mut context, patch);
        let parts = ["header", "claims"].map(|part| BASE64.encode(context[part].to_string()));
        let signed = parts.join(".");
        Call {
            method: Method::POST,
            url,
            token: token.to_owned(),
            context: format!("{signed}.{}", signer.sign(signed.as_bytes())),
            body: BODY.into(),
        }
    }

    async fn examine(&self, origin: &str, token: &str) {
        let call = |patch: &Value| self.call(origin, token, patch, &self.key);
        let issued = |ago: i64| json!({"claims": {"iat": now() - ago, "exp": now() - ago + 300}});
        call(&json!({})).is_accepted_only_unaltered_and_once().await;
        for within_skew in [issued(-50), issued(310)] {
            assert_eq!(call(&within_skew).status().await, 200, "{within_skew}");
        }

        let stranger = PrivateKey::from_seed(&[2; 32]);
        let forged = self.call(origin, token, &json!({}), &stranger);
        assert_eq!(forged.status().await, 401, "another key's signature");
        for fault in [
            issued(-120),
            issued(362),
            json!({"header": {"alg": "none"}}),
            json!({"header": {"alg": "HS256"}}),
            json!({"header": {"typ": "JWT"}}),
            json!({"header": {"kid": "unknown"}}),
            json!({"header": {"kid": null}}),
            json!({"claims": {"iss": "http://127.0.0.1:1"}}),
            json!({"claims": {"aud": "http://127.0.0.1:1"}}),
            json!({"claims": {"method": "GET"}}),
            json!({"claims": {"exp": now() + 3_600}}),
            json!({"claims": {"exp": null}}),
            json!({"claims": {"iat": null}}),
            json!({"claims": {"jti": null}}),
        ] {
            assert_eq!(call(&fault).status().await, 401, "{fault}");
        }
    }
}

fn now() -> i64 {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
    since_epoch.as_secs().cast_signed()
}

#[tokio::test]
async fn the_sample_hosts_refuse_each_faulty_context() {
    let issuer = Issuer::start().await;
    for sample in [NODE, PYTHON] {
        let host = SampleHost::start(sample, &issuer.url, free_port().unwrap()).await;
        issuer.examine(&host.origin, TOKEN).await;
    }
}

#[tokio::test]
async fn the_demo_host_refuses_each_faulty_context() {
    let issuer = Issuer::start().await;
    let folder = tempfile::tempdir().unwrap();
    let dir = DataDir::claim(folder.path()).unwrap();
    dir.write("demo-token", TOKEN).unwrap();
    let api = Api::new(&issuer.url, "unused");
    let forgium = Forgium::new(&api.url, &api.key).unwrap();
    let demo = Demo::start(&dir, forgium, &issuer.url).await.unwrap();
    issuer.examine(demo.origin(), TOKEN).await;
}

/// Lets the scripted host answer on `port` for one call, to see what Forgium sends.
async fn intercept(host: &Stage, port: u16, cause: impl Future<Output = Reply>) -> Call {
    host.script([Line::json(json!({"greeting": "Hola"})).header("connection", "close")]);
    let listener = TcpListener::bind(("127.0.0.1", port)).await.unwrap();
    tokio::select! {
        _ = axum::serve(listener, host.router()).into_future() => unreachable!(),
        reply = cause => reply.expect(200),
    };
    let seen = host.last();
    Call {
        url: format!("http://127.0.0.1:{port}{}", seen.uri),
        token: TOKEN.into(),
        context: seen.headers["forgium-context"].to_str().unwrap().into(),
        method: seen.method,
        body: seen.body,
    }
}

#[tokio::test]
async fn the_sample_hosts_accept_a_real_call_only_unaltered_and_once() {
    let world = World::start().await;
    for sample in [NODE, PYTHON] {
        for (method, path) in [("POST", "/greet"), ("GET", "/greet/{name}")] {
            let port = free_port().unwrap();
            let capability = json!({
                "name": format!("greet_{port}"),
                "method": method,
                "url": format!("http://127.0.0.1:{port}{path}"),
                "output_schema": object(json!({"greeting": text(200)}), &["greeting"]),
            });
            let view = world.publish(capability).await;
            let arguments = json!({"arguments": {"name": "Iñaki Muñoz", "dni": "1 + 1 & más"}});
            let contract_test = || world.api.act(&view, "test", 1, arguments.clone());

            let call = intercept(&world.host, port, contract_test()).await;
            let _host = SampleHost::start(sample, &world.node.url, port).await;
            call.is_accepted_only_unaltered_and_once().await;
            assert_eq!(contract_test().await.expect(200)["passed"], true);
        }
    }
}
