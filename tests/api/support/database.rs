//! A database for each test. Advisory locks belong to a database, so a schema would not do.

use std::sync::atomic::{AtomicUsize, Ordering};

use forgium_dev::Postgres;
use sqlx::{AssertSqlSafe, Connection, PgConnection, Row};
use tokio::sync::OnceCell;

/// It ends with the test binary, and the next run clears its folder.
static SHARED: OnceCell<Postgres> = OnceCell::const_new();
static CREATED: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone)]
pub struct Database {
    pub url: String,
}

impl Database {
    pub async fn create() -> Self {
        Self::create_in(Self::server().await).await
    }

    pub async fn server() -> &'static Postgres {
        SHARED.get_or_init(start_shared).await
    }

    /// For a test that crashes its server, or needs a second one.
    pub async fn create_in(server: &Postgres) -> Self {
        let name = format!("test_{}", CREATED.fetch_add(1, Ordering::Relaxed));
        let admin = Self { url: server.url() };
        admin.execute(&format!("CREATE DATABASE {name}")).await;
        let (origin, _) = admin.url.rsplit_once('/').unwrap();
        Self {
            url: format!("{origin}/{name}"),
        }
    }

    pub async fn connect(&self) -> PgConnection {
        PgConnection::connect(&self.url).await.unwrap()
    }

    pub async fn execute(&self, sql: &str) {
        sqlx::raw_sql(AssertSqlSafe(sql))
            .execute(&mut self.connect().await)
            .await
            .unwrap();
    }

    /// The first column of each row, as text.
    pub async fn column(&self, sql: &str) -> Vec<String> {
        let rows = sqlx::raw_sql(AssertSqlSafe(sql))
            .fetch_all(&mut self.connect().await)
            .await
            .unwrap();
        rows.iter()
            .map(|row| row.try_get_unchecked(0).unwrap())
            .collect()
    }

    /// `rows` is what follows FROM.
    pub async fn count(&self, rows: &str) -> usize {
        self.column(&format!("SELECT count(*) FROM {rows}")).await[0]
            .parse()
            .unwrap()
    }

    /// Every row of the tables, sorted.
    pub async fn contents(&self, tables: &[impl AsRef<str>]) -> Vec<String> {
        let select = |table| format!("SELECT '{table} ' || t::text FROM {table} AS t");
        let selects: Vec<_> = tables.iter().map(|table| select(table.as_ref())).collect();
        self.column(&format!("{} ORDER BY 1", selects.join(" UNION ALL ")))
            .await
    }

    /// Whether `marker` is in any row of any table, as text or as bytes.
    pub async fn holds(&self, marker: &str) -> bool {
        let tables = "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname IN ('public', 'vault')";
        let as_bytes: String = marker.bytes().map(|byte| format!("{byte:02x}")).collect();
        let rows = self.contents(&self.column(tables).await).await;
        rows.iter()
            .any(|row| row.contains(marker) || row.contains(&as_bytes))
    }

    /// The URL of a new role that can only read the public schema, as the query service's does.
    pub async fn read_only_url(&self) -> String {
        let mut url = url::Url::parse(&self.url).unwrap();
        let role = format!("reader_of_{}", url.path().trim_start_matches('/'));
        let grant = format!("GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}");
        let read_only = format!("ALTER ROLE {role} SET default_transaction_read_only = on");
        self.execute(&format!(
            "CREATE ROLE {role} LOGIN PASSWORD 'reader'; {grant}; {read_only}"
        ))
        .await;
        url.set_username(&role).unwrap();
        url.set_password(Some("reader")).unwrap();
        url.into()
    }
}

async fn start_shared() -> Postgres {
    let parent = std::env::temp_dir().join(format!("forgium-tests-{}", nix::unistd::geteuid()));
    for earlier in std::fs::read_dir(&parent).into_iter().flatten().flatten() {
        let pid = earlier
            .file_name()
            .to_string_lossy()
            .parse()
            .map(nix::unistd::Pid::from_raw);
        if pid.is_ok_and(|pid| nix::sys::signal::kill(pid, None).is_err()) {
            let _ = std::fs::remove_dir_all(earlier.path());
        }
    }
    Postgres::start(&parent.join(std::process::id().to_string()))
        .await
        .unwrap()
}
