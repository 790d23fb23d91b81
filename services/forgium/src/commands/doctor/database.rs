//! The database, and the two things that are judged against it: the master key and the clock.

use forgium_log::{Database, Error, Result};

use super::{Check, Status};
use crate::installation::NEWER_SCHEMA;
use crate::node::Role;
use crate::settings::{MASTER_KEY, StorageSettings, master_key};

const DATABASE: &str = "database";
const KEY: &str = "master key";
const CLOCK: &str = "clock";
const OLDEST_POSTGRES: i32 = 15;

#[derive(sqlx::FromRow)]
struct Server {
    version: i32,
    is_read_only: bool,
    may_create: bool,
}

pub async fn check(storage: &StorageSettings, roles: &[Role]) -> Vec<Check> {
    let (reached, database) = match reach(storage).await {
        Ok(db) => {
            let examined = examine(&db, roles).await;
            (Some(db), examined.unwrap_or_else(|error| failed(&error)))
        }
        Err(unreached) => (None, unreached),
    };
    let usable = reached.as_ref().filter(|_| database.status == Status::Ok);
    let mut checks = vec![database];
    if roles.contains(&Role::Command) {
        checks.push(check_master_key(usable).await);
    }
    checks.push(match (reached, forgium_log::check_clock()) {
        (None, _) => Check::skipped(CLOCK, "it is compared with the database's"),
        (_, Ok(())) => Check::ok(CLOCK, "it agrees with the database's"),
        (_, Err(skew)) => Check::failed(CLOCK, skew).advise("run NTP on both machines"),
    });
    checks
}

async fn reach(storage: &StorageSettings) -> Result<Database, Check> {
    let db = storage.database();
    let db = db.map_err(|error| Check::misconfigured(DATABASE, &error))?;
    let reading = forgium_log::read_clock(&db).await;
    reading.map_err(|error| failed(&error.into()))?;
    Ok(db)
}

async fn examine(db: &Database, roles: &[Role]) -> Result<Check> {
    let sql = "
        SELECT current_setting('server_version_num')::int / 10000 AS version,
               current_setting('transaction_read_only')::boolean AS is_read_only,
               has_database_privilege(current_database(), 'CREATE')
                   AND coalesce(has_schema_privilege(current_schema(), 'CREATE'), false) AS may_create";
    let server: Server = sqlx::query_as(sql).fetch_one(db.pool()).await?;
    let postgres = format!("Postgres {}", server.version);
    if server.version < OLDEST_POSTGRES {
        let too_old = Check::failed(DATABASE, format!("{postgres} is too old"));
        return Ok(too_old.advise(format!("use Postgres {OLDEST_POSTGRES} or later")));
    }
    forgium_store::require_utf8(db).await?;
    let is_writer = roles.iter().any(|role| *role != Role::Query);
    if is_writer && server.is_read_only {
        let advice = "point FORGIUM_DATABASE_URL at the primary, as a user that may write";
        return Ok(Check::failed(DATABASE, "the database is read-only").advise(advice));
    }
    let status = match db.refresh().await {
        Err(Error::NotMigrated) if roles.contains(&Role::Command) => {
            return Ok(unmigrated(&postgres, server.may_create));
        }
        status => status?,
    };
    if status.has_newer_schema {
        return Ok(Check::failed(DATABASE, NEWER_SCHEMA));
    }
    if is_writer {
        db.writes().check().await?;
    }
    Ok(Check::ok(DATABASE, format!("{postgres}, migrated")))
}

fn unmigrated(postgres: &str, may_create: bool) -> Check {
    if may_create {
        let detail = format!("{postgres}; `forgium serve` or `forgium migrate` will migrate it");
        return Check::ok(DATABASE, detail);
    }
    let detail = "the database is not migrated, and this user may not create tables and schemas";
    Check::failed(DATABASE, detail).advise("make this user the database's owner")
}

async fn check_master_key(db: Option<&Database>) -> Check {
    let key = match master_key(MASTER_KEY) {
        Ok(key) => key,
        Err(error) => return Check::misconfigured(KEY, &error),
    };
    let Some(db) = db else {
        return Check::skipped(KEY, "it is well formed; trying it needs the database");
    };
    match key.check(db).await {
        Ok(()) => Check::ok(KEY, "it opens the vault"),
        Err(error) if is_vault_missing(&error) => {
            Check::ok(KEY, "it is well formed, and will encrypt the new vault")
        }
        Err(error) => Check::failed(KEY, error),
    }
}

fn is_vault_missing(error: &Error) -> bool {
    const UNDEFINED_TABLE: &str = "42P01";

    match error {
        Error::Database(sqlx::Error::RowNotFound) => true,
        Error::Database(sqlx::Error::Database(it)) => it.code().as_deref() == Some(UNDEFINED_TABLE),
        _ => false,
    }
}

fn failed(error: &Error) -> Check {
    let Error::Database(error) = error else {
        return Check::failed(DATABASE, error);
    };
    let (detail, advice) = match error {
        sqlx::Error::Database(refusal) => (
            refusal.message().to_owned(),
            advice_for(&refusal.code().unwrap_or_default()),
        ),
        sqlx::Error::Io(cause) => (
            format!("cannot connect: {cause}"),
            "check the host, port and TLS options in FORGIUM_DATABASE_URL, and that Postgres is running",
        ),
        sqlx::Error::Protocol(cause) => (
            format!("the server does not answer as Postgres does: {cause}"),
            "check the host and port in FORGIUM_DATABASE_URL",
        ),
        sqlx::Error::Tls(cause) => (
            format!("TLS failed: {cause}"),
            "check sslmode and sslrootcert in FORGIUM_DATABASE_URL",
        ),
        other => return Check::failed(DATABASE, other),
    };
    Check::failed(DATABASE, detail).advise(advice)
}

fn advice_for(sql_state: &str) -> &'static str {
    match sql_state {
        "28P01" => "check the user and password in FORGIUM_DATABASE_URL, and percent-encode them",
        "28000" => "check the user in FORGIUM_DATABASE_URL, and the server's pg_hba.conf",
        "3D000" => "create the database, or correct its name in FORGIUM_DATABASE_URL",
        "42501" => "connect as the database's owner, or grant this user what it lacks",
        "53100" => "free some of the database's disk",
        "53300" => "raise the server's max_connections",
        _ => "check FORGIUM_DATABASE_URL; the server's log says more",
    }
}
