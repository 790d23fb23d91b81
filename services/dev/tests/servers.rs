//! The private servers, run for real. Killing their parent is tested through `forgium dev`.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use forgium_dev::{Nats, Postgres};
use sqlx::{Connection, PgConnection};

async fn run(url: &str, sql: &'static str) -> sqlx::Result<u64> {
    let mut connection = PgConnection::connect(url).await?;
    let done = sqlx::raw_sql(sql).execute(&mut connection).await?;
    Ok(done.rows_affected())
}

#[tokio::test]
async fn postgres_keeps_its_data_through_a_crash_and_a_new_start() {
    let home = tempfile::tempdir().unwrap();
    std::fs::set_permissions(&home, Permissions::from_mode(0o700)).unwrap();
    let dir = home.path().join("año nuevo");
    let mut postgres = Postgres::start(&dir).await.unwrap();
    let url = postgres.url();
    run(&url, "CREATE TABLE kept AS SELECT 1").await.unwrap();

    let mut wrong_password = url::Url::parse(&url).unwrap();
    wrong_password.set_password(Some("wrong")).unwrap();
    assert!(run(wrong_password.as_str(), "SELECT 1").await.is_err());
    let refusal = Postgres::start(&dir).await.err().unwrap();
    assert!(refusal.to_string().contains("in use"), "{refusal}");

    postgres.crash().await;
    assert!(run(&url, "SELECT 1").await.is_err());
    postgres.restart().await.unwrap();
    assert_eq!(run(&url, "SELECT * FROM kept").await.unwrap(), 1);

    drop(postgres);
    assert!(run(&url, "SELECT 1").await.is_err());
    let again = Postgres::start(&dir).await.unwrap();
    assert_eq!(run(&again.url(), "SELECT * FROM kept").await.unwrap(), 1);
}

#[tokio::test]
async fn nats_keeps_its_streams_and_its_port_through_a_restart() {
    let dir = tempfile::tempdir().unwrap();
    let started = Nats::start(dir.path()).await.unwrap();
    let mut nats = started.expect("nats-server is installed");
    let url = nats.url();
    let connect = async || {
        async_nats::connect(&url)
            .await
            .map(async_nats::jetstream::new)
    };
    let jetstream = connect().await.unwrap();
    jetstream.create_stream("KEPT").await.unwrap();

    nats.stop().await;
    assert!(connect().await.is_err());
    nats.restart().await.unwrap();
    assert!(connect().await.unwrap().get_stream("KEPT").await.is_ok());
}
