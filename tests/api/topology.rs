//! The deployment in `deploy/`, as plain processes: one for each role, behind the real proxy
//! configuration, with the real read-only database role.

use std::convert::Infallible;
use std::process::Command;

use axum::Router;
use axum::body::Body;
use axum::routing::post;
use forgium_dev::demo::{Demo, Forgium};
use forgium_dev::{DataDir, Nats, Server, free_port};
use futures_util::{StreamExt, stream};
use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use url::Url;

use crate::support::{Api, Database, Environment, Reply, World, eventually, project_file};

fn free_address() -> String {
    format!("127.0.0.1:{}", free_port().unwrap())
}

/// Does what the nginx image does with the template.
async fn start_proxy(dir: &DataDir, [listen, command, query]: [&str; 3]) -> Server {
    let site = include_str!("../../deploy/nginx.conf.template")
        .replace("${FORGIUM_PROXY_LISTEN}", listen)
        .replace("${FORGIUM_COMMAND_ADDRESS}", command)
        .replace("${FORGIUM_QUERY_ADDRESS}", query);
    let modules = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    let folders = modules
        .map(|module| format!("{module}_temp_path {module};"))
        .concat();
    let main = "daemon off; pid nginx.pid; error_log stderr notice; events {}";
    let config = format!("{main} http {{ access_log off; {folders}\n{site} }}");
    dir.write("nginx.conf", &config).unwrap();

    let mut nginx = Server::command("nginx");
    nginx
        .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
        .arg(dir.join(""));
    nginx.env(
        "PATH",
        format!("{}:/usr/sbin", std::env::var("PATH").unwrap()),
    );
    let server = Server::spawn(nginx, &dir.join("nginx.log")).await.unwrap();
    server.ready("start worker process").await.unwrap()
}

async fn create_query_role(db: &Database) -> Database {
    let mut psql = Command::new(Database::server().await.bin_dir().join("psql"));
    psql.args(["--no-psqlrc", "--quiet", "--dbname", &db.url, "--file"]);
    psql.arg(project_file("deploy/query-role.sql"));
    let status = psql.env("FORGIUM_QUERY_PASSWORD", "it's").status();
    assert!(status.unwrap().success());

    let mut url = Url::parse(&db.url).unwrap();
    url.set_username("forgium_query").unwrap();
    url.set_password(Some("it's")).unwrap();
    Database { url: url.into() }
}

async fn check_only_reads_and_not_the_vault(reader: &Database) {
    let writable = "pg_class WHERE relnamespace = 'public'::regnamespace
                    AND has_table_privilege(oid, 'INSERT, UPDATE, DELETE, TRUNCATE')";
    assert_eq!(reader.count(writable).await, 0);
    let vault = "SELECT has_schema_privilege('vault', 'USAGE')::text";
    assert_eq!(reader.column(vault).await, ["false"]);
}

async fn wait_for_a_relayed_run(nats: &Nats) {
    let jetstream = async_nats::jetstream::new(async_nats::connect(nats.url()).await.unwrap());
    let stream = jetstream.get_stream_no_info("FORGIUM").await.unwrap();
    let last_run = async || {
        stream
            .get_last_raw_message_by_subject("forgium.*.run.completed")
            .await
            .ok()
    };
    eventually("a run in NATS", last_run).await;
}

async fn check_mcp(api: &Api) {
    api.put("/v1/settings", &json!({"mcp": true}))
        .await
        .expect(200);
    let opened = api
        .post("/v1/sessions", &json!({"user_id": "u1"}))
        .await
        .expect(201);
    let session = Api::new(&api.url, opened["token"].as_str().unwrap());
    let listed = crate::mcp_server::ask(&session, "tools/list", json!({})).await;
    assert!(listed.expect(200)["result"]["tools"][0].is_object());
    session.get("/mcp").await.problem(405, "method_not_allowed");
}

#[tokio::test]
async fn the_four_roles_work_as_one_service_behind_the_proxy() {
    let folder = tempfile::tempdir().unwrap();
    let dir = DataDir::claim(folder.path()).unwrap();
    let nats = Nats::start(&dir.join("nats")).await.unwrap().unwrap();
    let db = Database::create().await;
    // Before any table exists, as in Compose.
    let reader = create_query_role(&db).await;
    let proxy = free_address();
    let base_url = format!("http://{proxy}");

    let settings = [
        ("FORGIUM_MODEL", "builtin"),
        ("FORGIUM_PUBLIC_URL", &base_url),
    ];
    let mut command = World::on(db.clone(), "command", &settings).await;
    let keyless = |db: &Database| {
        let settings = [
            ("FORGIUM_DATABASE_URL", db.url.as_str()),
            ("FORGIUM_LISTEN", "127.0.0.1:0"),
        ];
        Environment::default().with(&settings)
    };
    let mut query = keyless(&reader).serve("query").await;
    let projector = keyless(&db).serve("projector").await;
    let relay = keyless(&db)
        .with(&[("FORGIUM_NATS_URL", &nats.url())])
        .serve("relay")
        .await;
    let [to_command, to_query] =
        [&command.node, &query].map(|node| node.url.replace("http://", ""));
    let _proxy = start_proxy(&dir, [&proxy, &to_command, &to_query]).await;
    for node in [&command.node, &query, &projector, &relay] {
        let probe = command.api.at(&node.url);
        probe.get("/healthz").await.expect(200);
        eventually("/readyz", async || {
            (probe.get("/readyz").await.status == 200).then_some(())
        })
        .await;
    }
    check_only_reads_and_not_the_vault(&reader).await;

    let api = command.api.at(&base_url);
    let client = Forgium::new(&api.url, &api.key).unwrap();
    let demo = Demo::start(&dir, client, &base_url).await.unwrap();
    demo.publish(&dir, &command.account_id).await.unwrap();
    let listing = api.get("/v1/capabilities").await.expect(200);
    assert_eq!(listing["capabilities"].as_array().unwrap().len(), 5);
    api.say("¿Qué consorcios tengo?").await.answered();
    wait_for_a_relayed_run(&nats).await;
    check_mcp(&api).await;

    query.kill().await;
    api.get("/v1/capabilities")
        .await
        .problem(503, "unavailable");
    api.get("/.well-known/forgium/capability-context/v1/jwks.json")
        .await
        .expect(200);
    api.say("¿Qué consorcios tengo?").await.answered();

    command.node.kill().await;
    let erasure = api.delete("/v1/subjects/MARKER@example.com").await;
    erasure.problem(503, "unavailable");
    let log = eventually("both failures", async || {
        let log = std::fs::read_to_string(dir.join("nginx.log")).unwrap();
        (log.matches("status=503").count() >= 2).then_some(log)
    })
    .await;
    assert!(!log.contains("MARKER"), "{log}");
}

#[tokio::test]
async fn compose_passes_on_every_setting() {
    let help = Environment::default()
        .run(&["serve", "--help"])
        .await
        .stdout;
    let words = help.split(|it: char| !it.is_ascii_uppercase() && it != '_');
    let set_by_the_image = ["FORGIUM_LISTEN", "FORGIUM_ROLES"];
    let compose = include_str!("../../deploy/compose.yaml");
    for name in words.filter(|word| word.starts_with("FORGIUM_")) {
        let is_passed = compose.contains(&format!(" {name}:")) || set_by_the_image.contains(&name);
        assert!(is_passed, "add {name} to deploy/compose.yaml");
    }
}

#[tokio::test]
async fn the_proxy_streams_both_ways_and_refuses_with_problem_documents() {
    let endless = async || {
        let first = stream::iter([Ok::<_, Infallible>("data: first\n\n")]);
        Body::from_stream(first.chain(stream::pending()))
    };
    let measure = async |body: Body| {
        let bytes = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        bytes.len().to_string()
    };
    let routes = Router::new()
        .route("/endless", post(endless))
        .route("/measure", post(measure));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let upstream = listener.local_addr().unwrap().to_string();
    tokio::spawn(axum::serve(listener, routes).into_future());
    let folder = tempfile::tempdir().unwrap();
    let dir = DataDir::claim(folder.path()).unwrap();
    let proxy = free_address();
    let _proxy = start_proxy(&dir, [&proxy, &upstream, &upstream]).await;
    let api = Api::new(&format!("http://{proxy}"), "any key");
    let request = |path| api.request(Method::POST, path);

    let mut events = request("/endless").send().await.unwrap();
    assert_eq!(events.chunk().await.unwrap().unwrap(), "data: first\n\n");

    let largest_message = vec![b'A'; 15 << 20];
    let measured = request("/measure").body(largest_message).send().await;
    assert_eq!(measured.unwrap().text().await.unwrap(), "15728640");

    let padded = request("/measure").header("padding", "x".repeat(20_000));
    Reply::to(padded).await.problem(400, "invalid_request");

    let mut socket = TcpStream::connect(&proxy).await.unwrap();
    let oversized = "POST /measure HTTP/1.0\r\nContent-Length: 20000000\r\n\r\n";
    socket.write_all(oversized.as_bytes()).await.unwrap();
    socket.shutdown().await.unwrap();
    let mut reply = String::new();
    socket.read_to_string(&mut reply).await.unwrap();
    for expected in [
        "HTTP/1.1 413",
        "application/problem+json",
        r#""code":"too_large""#,
    ] {
        assert!(reply.contains(expected), "{reply}");
    }
}
