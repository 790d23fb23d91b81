//! `forgium dev`, as a newcomer meets it.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::process::Stdio;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::{Pid, User, geteuid};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::support::{Api, Database, eventually};

const BINARY: &str = env!("CARGO_BIN_EXE_forgium");

pub struct Dev {
    process: Child,
    pub api: Api,
}

/// Closed to other users, as `/root` is.
pub fn home() -> TempDir {
    let mut home = tempfile::Builder::new();
    home.permissions(Permissions::from_mode(0o700));
    home.tempdir().unwrap()
}

fn command(binary: &str, home: &TempDir) -> Command {
    let mut command = Command::new(binary);
    command.args(["dev", "--listen", "127.0.0.1:0", "--data-dir", "data"]);
    command.current_dir(home).env_clear();
    command.env("PATH", std::env::var_os("PATH").unwrap());
    command.envs([("FORGIUM_EMBEDDING_MODEL", "none"), ("RUST_LOG", "warn")]);
    command.stdin(Stdio::null()).stdout(Stdio::piped());
    command.process_group(0).kill_on_drop(true);
    command
}

async fn first_line(process: &mut Child, containing: &str) -> String {
    let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
    loop {
        let line = lines.next_line().await.unwrap().expect("dev ended early");
        if line.contains(containing) {
            return line;
        }
    }
}

impl Dev {
    pub async fn start(home: &TempDir) -> Self {
        Self::run(command(BINARY, home)).await
    }

    async fn run(mut command: Command) -> Self {
        let mut process = command.arg("--json").spawn().unwrap();
        let ready: Value = first_line(&mut process, "").await.parse().unwrap();
        let text = |field: &str| ready[field].as_str().unwrap();
        let api = Api::new(text("base_url"), text("api_key"));
        Self { process, api }
    }

    /// A terminal sends SIGINT to the whole process group.
    pub async fn press_ctrl_c(mut self) {
        let group = Pid::from_raw(self.process.id().unwrap().cast_signed());
        killpg(group, Signal::SIGINT).unwrap();
        assert!(self.process.wait().await.unwrap().success());
    }

    async fn post(&self, path: &str, body: Value) -> Value {
        self.api.post(path, &body).await.expect(200)
    }

    async fn say(&self, conversation: &str, text: &str) -> Value {
        self.api.say_as(conversation, "u1", text).await.expect(200)
    }

    async fn capability(&self, name: &str) -> Option<Value> {
        let listing = self.api.get("/v1/capabilities").await.expect(200);
        let mut views = listing["capabilities"].as_array().unwrap().iter();
        views.find(|view| view["name"] == name).cloned()
    }

    async fn answers_the_first_question(&self) {
        let reply = self.say("c", "¿Cuál es el email de Juan Pérez?").await;
        check(&reply, "answered", "juan@example.com");
    }
}

#[track_caller]
fn check(reply: &Value, outcome: &str, words: &str) {
    assert_eq!(reply["outcome"], outcome, "{reply}");
    assert!(reply["text"].as_str().unwrap().contains(words), "{reply}");
}

/// Every process of a private server holds a lock on that server's log.
fn servers_are_running(home: &TempDir) -> [bool; 2] {
    let logs = ["data/postgres/postgres.log", "data/nats/nats.log"];
    logs.map(|log| {
        File::open(home.path().join(log))
            .unwrap()
            .try_lock()
            .is_err()
    })
}

#[tokio::test]
async fn the_printed_curl_line_gets_an_answer() {
    let home = home();
    let mut dev = command(BINARY, &home).spawn().unwrap();
    let line = first_line(&mut dev, "curl ").await;
    let mut shell = Command::new("sh");
    let printed = shell.args(["-c", &line]).env("no_proxy", "*").output();
    let reply = serde_json::from_slice(&printed.await.unwrap().stdout).unwrap();
    check(&reply, "answered", "juan@example.com");
}

#[tokio::test]
async fn the_demo_follows_the_examples_of_the_specification() {
    let home = home();
    let dev = Dev::start(&home).await;
    #[rustfmt::skip]
    let turns = [
        ("unseen", "¿Cuál es el email de Lucía Fernández?", "answered", "lucia@example.com"),
        ("english", "What is Emily O'Connor's email?", "answered", "emily@example.com"),
        ("greeting", "hello", "reply", "I can help with"),
        ("1", "Obtener las unidades funcionales del consorcio Torres del Agua.", "answered", "UF-02"),
        ("2", "Obtener las unidades funcionales.", "clarification", "onsorcio"),
        ("4", "¿Qué consorcios tengo?", "answered", "Torres del Agua"),
        ("4", "¿Me das las unidades?", "answered", "UF-02"),
        ("5", "Listá las unidades de Edificio Inexistente.", "empty", ""),
    ];
    for (conversation, text, outcome, words) in turns {
        check(&dev.say(conversation, text).await, outcome, words);
    }
}

/// What the host's interface sends for the offer in a chat reply.
fn decision(reply: &Value, offer: &Value) -> Value {
    json!({
        "user_id": "u1",
        "interaction_id": reply["interaction"]["interaction_id"],
        "operation_ref": offer["confirmation"]["operation_ref"],
    })
}

#[tokio::test]
async fn an_expense_is_cancelled_once_and_only_by_the_host() {
    let home = home();
    let dev = Dev::start(&home).await;
    let mut decisions = Vec::new();
    for conversation in ["a/b ñ", "second", "third"] {
        let reply = dev
            .say(conversation, "Cancelar el gasto del ascensor")
            .await;
        decisions.push(decision(&reply, &reply["interaction"]));
    }
    let in_chat = dev.say("second", "Sí, confirmo").await;
    check(&in_chat, "reply", "en la aplicación");
    for (route, decision, status, reported) in [
        ("/demo/cancel", &decisions[2], "cancelled", true),
        ("/demo/confirm", &decisions[2], "cancelled", false),
        ("/demo/confirm", &decisions[0], "completed", true),
        ("/demo/confirm", &decisions[0], "completed", false),
        ("/demo/confirm", &decisions[1], "failed", true),
    ] {
        let expected = json!({"status": status, "reported": reported});
        assert_eq!(dev.post(route, decision.clone()).await, expected);
    }
    let again = dev.say("fourth", "Cancelar el gasto del ascensor").await;
    check(&again, "empty", "No hay una operación disponible");

    let stranger = Api::new(&dev.api.url, "another key");
    stranger
        .post("/demo/confirm", &decisions[0])
        .await
        .problem(401, "unauthorized");
}

#[tokio::test]
async fn of_several_expenses_only_the_chosen_one_is_cancelled() {
    let home = home();
    let dev = Dev::start(&home).await;
    let reply = dev.say("c", "Cancelar el gasto de internet").await;
    let selection = &reply["interaction"]["selection"];
    let choice = json!({
        "user_id": "u1",
        "selection_ref": selection["selection_ref"],
        "option_ref": selection["options"][1]["option_ref"],
    });
    let offer = dev.post("/demo/select", choice).await;
    let outcome = dev.post("/demo/confirm", decision(&reply, &offer)).await;
    assert_eq!(outcome, json!({"status": "completed", "reported": true}));

    let expenses = &dev.api.get("/demo/expenses?user_id=u1").await.body["expenses"];
    assert_eq!([0, 1].map(|n| &expenses[n]["cancelled"]), [false, true]);
}

#[tokio::test]
async fn an_invoice_is_previewed_and_registered_once() {
    let home = home();
    let dev = Dev::start(&home).await;
    let text = "Registrá la factura 0002-00000077 de Pinturas Sur por 9100";
    let reply = dev.say("c", text).await;
    let fields = &reply["interaction"]["confirmation"]["preview"]["fields"];
    let values = [0, 1, 2].map(|n| &fields[n]["value"]);
    assert_eq!(values, ["Pinturas Sur", "0002-00000077", "9100"], "{reply}");

    let decision = decision(&reply, &reply["interaction"]);
    let outcome = dev.post("/demo/confirm", decision).await;
    assert_eq!(outcome["status"], "completed");
    check(&dev.say("other", text).await, "empty", "");
}

#[tokio::test]
async fn ctrl_c_leaves_no_process_and_a_restart_changes_nothing() {
    let home = home();
    let dev = Dev::start(&home).await;
    let (key, events) = (dev.api.key.clone(), dev.api.events().await);
    assert_eq!(servers_are_running(&home), [true, true]);
    for secret in ["login.json", "master-key", "demo-token", "database-url"] {
        let file = fs::metadata(home.path().join("data").join(secret));
        assert_eq!(file.unwrap().mode() & 0o777, 0o600, "{secret}");
    }

    let second = command(BINARY, &home).output().await.unwrap();
    let refusal = String::from_utf8_lossy(&second.stderr);
    assert_eq!(second.status.code(), Some(1));
    assert!(refusal.contains("in use by another"), "{refusal}");

    dev.press_ctrl_c().await;
    assert_eq!(servers_are_running(&home), [false, false]);

    let dev = Dev::start(&home).await;
    assert_eq!(dev.api.key, key);
    assert_eq!(dev.api.events().await, events);
    dev.answers_the_first_question().await;
}

#[tokio::test]
async fn after_kill_9_it_starts_again_at_once_and_leaves_no_process() {
    let home = home();
    let mut killed = Dev::start(&home).await;
    killed.process.kill().await.unwrap();

    let mut dev = Dev::start(&home).await;
    assert_eq!(dev.api.key, killed.api.key);
    dev.answers_the_first_question().await;

    dev.process.kill().await.unwrap();
    let all_gone = async || (servers_are_running(&home) == [false, false]).then_some(());
    eventually("the servers to stop", all_gone).await;
}

#[tokio::test]
async fn a_demo_that_moves_revises_only_what_the_user_left_alone() {
    let home = home();
    let dev = Dev::start(&home).await;
    let buildings = dev.capability("list_consorcios").await.unwrap();
    let mut edit = json!({"capability": buildings["capability"]});
    edit["capability"]["description"] = "My own words.".into();
    let edited = dev.api.act(&buildings, "patch", 1, edit).await.expect(200);
    let units = dev.capability("list_unidades").await.unwrap();
    dev.api
        .act(&units, "delete", 1, Value::Null)
        .await
        .expect(204);
    dev.press_ctrl_c().await;

    let port = fs::read_to_string(home.path().join("data/demo-port")).unwrap();
    let _taken = std::net::TcpListener::bind(format!("127.0.0.1:{port}")).unwrap();
    let dev = Dev::start(&home).await;
    assert_eq!(dev.capability("list_consorcios").await, Some(edited));
    assert_eq!(dev.capability("list_unidades").await, None);
    assert_eq!(dev.capability("find_person").await.unwrap()["revision"], 2);
    dev.answers_the_first_question().await;
}

#[tokio::test]
async fn a_given_database_replaces_the_private_one() {
    let home = home();
    let mut command = command(BINARY, &home);
    command.env("FORGIUM_DATABASE_URL", Database::create().await.url);
    let dev = Dev::run(command).await;
    dev.answers_the_first_question().await;
    assert!(!home.path().join("data/postgres").exists());
    dev.press_ctrl_c().await;
}

/// The other tests run as whoever runs the suite, which in CI is root.
#[tokio::test]
async fn it_runs_as_an_ordinary_user() {
    let home = home();
    let binary = home.path().join("forgium");
    // In another process: a file that this one has open for writing cannot be executed.
    let copied = Command::new("cp").arg(BINARY).arg(&binary).status().await;
    assert!(copied.unwrap().success());
    let mut command = command(binary.to_str().unwrap(), &home);
    if geteuid().is_root() {
        let user = User::from_name("nobody").unwrap().unwrap();
        chown(home.path(), Some(user.uid.as_raw()), None).unwrap();
        command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
    }
    let dev = Dev::run(command).await;
    dev.answers_the_first_question().await;
    dev.press_ctrl_c().await;
    assert_eq!(servers_are_running(&home), [false, false]);
}
