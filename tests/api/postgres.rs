//! Postgres as operators run it: behind PgBouncer, with TLS, in another schema, and after a restore.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;

use forgium_dev::{Postgres, Server, free_port};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use url::Url;

use crate::support::*;
use crate::views::views;

/// The server, and the URL of `db` through it.
async fn pgbouncer(db: &Database, folder: &Path, pool_mode: &str) -> (Server, String) {
    let mut url = Url::parse(&db.url).unwrap();
    let (postgres_port, port) = (url.port().unwrap(), free_port().unwrap());
    let (user, password) = (url.username(), url.password().unwrap());
    let config = format!(
        "[databases]\n* = host=127.0.0.1 port={postgres_port} user={user} password={password}\n\
         [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
         auth_type = any\npool_mode = {pool_mode}\n"
    );
    fs::write(folder.join("pgbouncer.ini"), config).unwrap();

    let mut command = Server::command("pgbouncer");
    let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap());
    command.env("PATH", path).arg(folder.join("pgbouncer.ini"));
    if nix::unistd::geteuid().is_root() {
        command.args(["--user", "nobody"]);
    }
    let server = Server::spawn(command, &folder.join("pgbouncer.log")).await;
    url.set_port(Some(port)).unwrap();
    (
        server.unwrap().ready("process up").await.unwrap(),
        url.into(),
    )
}

/// A turn, a change and a rebuild all work.
async fn check_it_works(world: &World) {
    world.publish(serde_json::json!({})).await;
    world.api.say("el email de Ana").await.answered();
    let live = views(world).await;
    world.env.json(&["projections", "rebuild"]).await;
    assert_eq!(views(world).await, live);
    world.env.json(&["retention", "sweep"]).await;
}

#[tokio::test]
async fn pgbouncer_works_in_session_mode_and_is_refused_plainly_in_transaction_mode() {
    let (db, folders) = (
        Database::create().await,
        [(); 2].map(|()| crate::dev::home()),
    );
    let (_pooler, url) = pgbouncer(&db, folders[0].path(), "session").await;
    let settings = [("FORGIUM_DATABASE_URL", url.as_str())];
    let world = World::on(db.clone(), "command,query,projector", &settings).await;
    check_it_works(&world).await;

    let (_pooler, url) = pgbouncer(&db, folders[1].path(), "transaction").await;
    let env = world.env.with(&[("FORGIUM_DATABASE_URL", &url)]);
    let run = env.run(&["serve"]).await.exits(1);
    assert!(run.stderr.contains("pool_mode = session"), "{run:?}");
}

#[tokio::test]
async fn everything_works_in_a_schema_other_than_public() {
    let db = Database::create().await;
    let name = db.url.rsplit_once('/').unwrap().1;
    let sql = format!(
        r#"CREATE SCHEMA "Chat App"; ALTER DATABASE {name} SET search_path = "Chat App";
           DROP SCHEMA public"#
    );
    db.execute(&sql).await;
    check_it_works(&World::on(db, "command,query,projector", &[]).await).await;
}

fn authority() -> CertifiedIssuer<'static, KeyPair> {
    let mut parameters = CertificateParams::default();
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap()
}

async fn turn_on_tls(db: &Database, data: &Path, issuer: &CertifiedIssuer<'_, KeyPair>) {
    let key = KeyPair::generate().unwrap();
    let parameters = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    let certificate = parameters.signed_by(&key, issuer).unwrap().pem();
    for (name, pem) in [
        ("server.crt", certificate),
        ("server.key", key.serialize_pem()),
    ] {
        let file = data.join(name);
        fs::write(&file, pem).unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
        chown(&file, Some(data.metadata().unwrap().uid()), None).unwrap();
    }
    db.execute("ALTER SYSTEM SET ssl = on").await;
}

#[tokio::test]
async fn the_urls_parameters_are_honoured_or_refused_and_never_logged() {
    let folder = tempfile::tempdir().unwrap();
    let mut postgres = Postgres::start(&folder.path().join("postgres"))
        .await
        .unwrap();
    let (db, ours) = (Database::create_in(&postgres).await, authority());
    turn_on_tls(&db, &folder.path().join("postgres/cluster/data"), &ours).await;
    postgres.restart().await.unwrap();
    let world = World::on(db.clone(), "command", &[]).await;

    let [right, wrong] = [("right", ours), ("wrong", authority())].map(|(name, issuer)| {
        let file = folder.path().join(name);
        fs::write(&file, issuer.pem()).unwrap();
        file.display().to_string()
    });
    for (parameters, refusal) in [
        ("sslmode=require".to_owned(), None),
        (format!("sslmode=require&sslrootcert={right}"), None),
        (format!("sslmode=verify-full&sslrootcert={right}"), None),
        (
            format!("sslmode=require&sslrootcert={wrong}"),
            Some("certificate"),
        ),
        ("sslrootcert=system".to_owned(), Some("certificate")),
        ("sslpassword=MARKER".to_owned(), Some("sslpassword")),
        ("target_session_attrs=read-write".to_owned(), None),
        (
            "target_session_attrs=standby".to_owned(),
            Some("target_session_attrs"),
        ),
    ] {
        let url = format!("{}?{parameters}", db.url);
        let env = world.env.with(&[("FORGIUM_DATABASE_URL", &url)]);
        let run = env.run(&["account", "list"]).await;
        assert_eq!(run.code, Some(refusal.map_or(0, |_| 1)), "{run:?}");
        let says_why = run.stderr.contains(refusal.unwrap_or_default());
        assert!(says_why && !run.stderr.contains("MARKER"), "{run:?}");
    }
}

#[tokio::test]
async fn the_planners_statistics_hold_no_text() {
    let db = Database::create().await;
    let fixture = project_file("tests/fixtures/0.1/database.sql");
    db.execute(&fs::read_to_string(fixture).unwrap()).await;
    let sampled = "pg_stats WHERE tablename = 'messages'
                   AND attname IN ('message', 'memory', 'conversation_id')";
    db.execute("ANALYZE").await;
    assert_eq!(db.count(sampled).await, 3);

    let world = World::on(db, "command", &[]).await;
    assert_eq!(world.db.count(sampled).await, 0);
    world.api.say("hola").await.expect(200);
    world.db.execute("ANALYZE").await;
    assert_eq!(world.db.count(sampled).await, 0);
}

#[tokio::test]
async fn a_cursor_from_a_lost_end_of_the_log_is_refused() {
    let world = World::on(Database::create().await, "command,query", &[]).await;
    world.api.say("hola").await.expect(200);
    let page = world.api.get("/v1/events").await.expect(200);
    let resume = format!("/v1/events?after={}", page["next"].as_str().unwrap());
    world.api.get(&resume).await.expect(200);

    let lose = "DELETE FROM events WHERE seal IS NULL; DELETE FROM messages";
    world.db.execute(lose).await;
    world.api.get(&resume).await.problem(410, "cursor_lost");
    world.api.say("otra").await.expect(200);
    world.api.get(&resume).await.problem(410, "cursor_lost");
}
