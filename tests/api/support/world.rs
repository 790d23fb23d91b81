//! A node with every role, a database of its own, an account with a credential, a model and a host.

use serde_json::{Value, json};

use super::{Api, Database, Environment, Line, Node, Seen, Stage, object, text, with};

pub const CREDENTIAL: &str = "cred_people_api";
pub const TOKEN: &str = "endpoint-token-7Qm2";
const MASTER_KEY: &str = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=";

pub struct World {
    /// With the account's admin key.
    pub api: Api,
    pub account_id: String,
    pub node: Node,
    pub db: Database,
    pub model: Stage,
    pub host: Stage,
    /// For operator commands, client commands and more nodes.
    pub env: Environment,
}

impl World {
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    /// With more settings, or other ones.
    pub async fn with(variables: &[(&str, &str)]) -> Self {
        Self::on(
            Database::create().await,
            "command,query,projector,relay",
            variables,
        )
        .await
    }

    pub async fn on(db: Database, roles: &str, variables: &[(&str, &str)]) -> Self {
        Self::from(Environment::default(), db, roles, variables).await
    }

    pub async fn from(
        base: Environment,
        db: Database,
        roles: &str,
        variables: &[(&str, &str)],
    ) -> Self {
        let (model, host) = (Stage::start().await, Stage::start().await);
        model.otherwise(usual_model);
        host.otherwise(usual_host);
        let env = base.with(&[
            ("FORGIUM_DATABASE_URL", &db.url),
            ("FORGIUM_MASTER_KEY", MASTER_KEY),
            ("FORGIUM_LISTEN", "127.0.0.1:0"),
            ("FORGIUM_MODEL", "scripted"),
            ("FORGIUM_MODEL_URL", &format!("{}/v1", model.url)),
            ("FORGIUM_EMBEDDING_MODEL", "none"),
            ("FORGIUM_ALLOW_ENDPOINTS", "loopback"),
        ]);
        let env = env.with(variables);
        let node = env.serve(roles).await;
        let (account_id, api) = create_account(&env, &node).await;
        Self {
            env: env.with(&[
                ("FORGIUM_AGENT_BASE_URL", &node.url),
                ("FORGIUM_AGENT_API_KEY", &api.key),
            ]),
            api,
            account_id,
            node,
            db,
            model,
            host,
        }
    }

    /// A world whose account has `lookup_person`, and that capability's view.
    pub async fn with_lookup(variables: &[(&str, &str)]) -> (Self, Value) {
        let world = Self::with(variables).await;
        let view = world.publish(json!({})).await;
        (world, view)
    }

    pub async fn other_account(&self) -> Api {
        create_account(&self.env, &self.node).await.1
    }

    /// A new key of the account, and its id.
    pub async fn key(&self, scope: &str) -> (Api, String) {
        let key = self
            .env
            .json(&["key", "create", &self.account_id, "--scope", scope])
            .await;
        let text = |field: &str| key[field].as_str().unwrap().to_owned();
        (Api::new(&self.node.url, &text("api_key")), text("key_id"))
    }

    /// A person lookup on the scripted host, with the top-level fields of `changes` replaced.
    pub fn capability(&self, changes: Value) -> Value {
        let lookup = json!({
            "name": "lookup_person",
            "description": "Looks up a person's contact details by name.",
            "when_to_use": "Use when the user asks for a person's email.",
            "method": "POST",
            "url": format!("{}/people/lookup", self.host.url),
            "auth": {"type": "bearer", "credential_ref": CREDENTIAL},
            "input_schema": object(json!({"name": text(200), "dni": text(20)}), &["name"]),
            "output_schema": object(json!({"name": text(200), "email": text(254)}), &["name"]),
            "side_effect": "read",
            "requires_approval": false,
            "timeout_ms": 30_000,
            "retry_count": 0,
        });
        with(lookup, changes)
    }

    /// The body that creates that capability.
    pub fn creation(&self, changes: Value) -> Value {
        json!({"domain": "people", "capability": self.capability(changes)})
    }

    pub async fn publish(&self, changes: Value) -> Value {
        self.api
            .post("/v1/capabilities", &self.creation(changes))
            .await
            .expect(201)
    }

    /// A client with a new session's token.
    pub async fn session(&self, user: Value) -> Api {
        let opened = self.api.post("/v1/sessions", &user).await.expect(201);
        Api::new(&self.node.url, opened["token"].as_str().unwrap())
    }

    pub async fn configure(&self, settings: Value) {
        self.api.put("/v1/settings", &settings).await.expect(200);
    }

    pub async fn show_text_in_gaps(&self) {
        let mode = json!({"diagnostic_message_mode": "text"});
        self.api
            .put("/v1/diagnostics/settings", &mode)
            .await
            .expect(200);
    }
}

async fn create_account(env: &Environment, node: &Node) -> (String, Api) {
    let account = env.json(&["account", "create", "Acme"]).await;
    let api = Api::new(&node.url, account["api_key"].as_str().unwrap());
    let credential = json!({"auth_type": "bearer", "secret": TOKEN});
    api.put(
        &format!("/v1/capability-credentials/{CREDENTIAL}"),
        &credential,
    )
    .await
    .expect(200);
    (account["account_id"].as_str().unwrap().to_owned(), api)
}

/// Looks up whoever follows "email de", reports a gap for anything else, and answers with the e-mail
/// or else with the result's first text.
fn usual_model(seen: &Seen) -> Line {
    let request = seen.json();
    let last = request["messages"].as_array().unwrap().last().unwrap()["content"]
        .as_str()
        .unwrap_or_default();
    if request["tools"].is_null() {
        let result: Value = serde_json::from_str(last.lines().last().unwrap()).unwrap_or_default();
        let told = result["email"].as_str().or_else(|| first_text(&result));
        return Line::says(&format!("Es {}.", told.unwrap_or("todo")));
    }
    match last.split_once("email de ") {
        Some((_, name)) => Line::calls("lookup_person", json!({"name": name})),
        None => Line::reports_gap(),
    }
}

fn first_text(value: &Value) -> Option<&str> {
    match value {
        Value::Object(members) => members.values().find_map(first_text),
        Value::Array(items) => items.iter().find_map(first_text),
        scalar => scalar.as_str(),
    }
}

fn usual_host(seen: &Seen) -> Line {
    let arguments: Value = serde_json::from_str(&seen.body).unwrap_or_default();
    Line::json(
        json!({"name": arguments["name"].as_str().unwrap_or("Ana"), "email": "contacto@acme.com"}),
    )
}
