//! Folds the log into the views. A view and its checkpoint always commit together.

use forgium_core::event::Position;
use forgium_log::{Claim, Connection, Database, Follower, Recorded, Result, Wakeups};
use forgium_projections::{Fact, Group};
use sqlx::AssertSqlSafe;

use crate::Health;
use crate::supervise::{Handler, follow};

pub fn follower_of(group: Group) -> Follower {
    match group {
        Group::Catalog => Follower::CATALOG,
        Group::Activity => Follower::ACTIVITY,
    }
}

/// Runs until it is dropped.
pub async fn run_projector(db: Database, group: Group, wakeups: Wakeups, health: Health) {
    follow(
        &db,
        follower_of(group),
        wakeups,
        &health,
        Projector { db: &db, group },
    )
    .await;
}

struct Projector<'a> {
    db: &'a Database,
    group: Group,
}

impl Handler for Projector<'_> {
    async fn prepare(&mut self) -> Result<()> {
        install_views(self.db, self.group).await
    }

    async fn handle(&mut self, claim: &mut Claim) -> Result<()> {
        fold(self.group, &mut claim.transaction, &claim.events).await
    }
}

pub(crate) async fn fold(
    group: Group,
    transaction: &mut Connection,
    events: &[Recorded],
) -> Result<()> {
    let mut facts = Vec::with_capacity(events.len());
    for recorded in events {
        facts.push(Fact {
            position: recorded.position,
            envelope: &recorded.envelope,
            event: recorded.decode()?,
        });
        // Decoding a backlog would otherwise keep turns off this thread for milliseconds. A permanent
        // event can be hundreds of times larger than a run.
        if recorded.is_permanent() {
            tokio::task::yield_now().await;
        } else {
            tokio::task::coop::consume_budget().await;
        }
    }
    Ok(group.fold(transaction, &facts).await?)
}

/// If any of the group's tables is missing, starts the whole group afresh from the first event. So
/// dropping a table, by hand or in a migration, is all that it takes to have it rebuilt.
pub async fn install_views(db: &Database, group: Group) -> Result<()> {
    if is_installed(&mut *db.pool().acquire().await?, group).await? {
        return Ok(());
    }
    let mut transaction = follower_of(group).pause(db).await?;
    if !is_installed(&mut transaction, group).await? {
        for table in group.tables() {
            let sql = format!("DROP TABLE IF EXISTS {}; {}", table.name, table.definition);
            sqlx::raw_sql(AssertSqlSafe(sql))
                .execute(&mut *transaction)
                .await?;
        }
        follower_of(group)
            .save(&mut transaction, Position::default())
            .await?;
    }
    Ok(transaction.commit().await?)
}

async fn is_installed(connection: &mut Connection, group: Group) -> Result<bool> {
    let names: Vec<&str> = group.tables().iter().map(|table| table.name).collect();
    let sql = "SELECT count(*) = cardinality($1) FROM pg_tables
               WHERE schemaname = current_schema() AND tablename = ANY ($1)";
    Ok(sqlx::query_scalar(sql)
        .bind(names)
        .fetch_one(connection)
        .await?)
}
