//! Which topic each gap is in, whether its message is now served, and which topics are dismissed.

use std::time::Duration;

use forgium_core::event::{Envelope, Event, TopicDismissed, TopicRestored};
use forgium_core::id::{AccountId, TopicId};
use forgium_core::time::Timestamp;
use forgium_log::{Database, Grant, Result};
use forgium_routing::gap::{Profile, Sorting};
use uuid::Uuid;

use crate::append::NewEvent;
use crate::{PastTurn, fresh_id};

const LEASE_TERM: Duration = Duration::from_secs(60);

pub struct TopicTables {
    db: Database,
    /// This process, as the holder of leases.
    holder: Uuid,
}

#[derive(sqlx::Type)]
#[sqlx(type_name = "placed_gap")]
struct PlacedGap {
    subject: Uuid,
    conversation: Uuid,
    position: i64,
    topic_id: Uuid,
    model: Option<Vec<u8>>,
    profile: Vec<u8>,
}

impl TopicTables {
    pub(crate) fn new(db: Database) -> Self {
        let holder = fresh_id();
        Self { db, holder }
    }

    /// Takes or renews the right to do `job`, and says whether this process has it.
    pub async fn lease(&self, account_id: AccountId, job: &str) -> Result<bool> {
        let sql = "
            INSERT INTO topic_leases AS lease VALUES ($1, $2, $3, now() + $4)
            ON CONFLICT (account_id, job) DO UPDATE SET holder = $3, held_until = now() + $4
            WHERE lease.holder = $3 OR lease.held_until < now()";
        let query = sqlx::query(sql).bind(Uuid::from(account_id)).bind(job);
        let query = query.bind(self.holder).bind(LEASE_TERM);
        Ok(query.execute(self.db.pool()).await?.rows_affected() > 0)
    }

    pub async fn release(&self, account_id: AccountId, job: &str) -> Result<()> {
        let sql = "DELETE FROM topic_leases WHERE (account_id, job, holder) = ($1, $2, $3)";
        let query = sqlx::query(sql).bind(Uuid::from(account_id)).bind(job);
        query.bind(self.holder).execute(self.db.pool()).await?;
        Ok(())
    }

    /// Nothing is kept of a gap whose message has gone meanwhile.
    pub async fn place(
        &self,
        account_id: AccountId,
        gaps: Vec<(PastTurn, Profile)>,
        Sorting { topics, merges }: Sorting,
    ) -> Result<()> {
        let placed = |((turn, profile), topic): ((PastTurn, Profile), TopicId)| PlacedGap {
            subject: turn.subject,
            conversation: turn.conversation,
            position: turn.position,
            topic_id: topic.into(),
            model: profile.model,
            profile: profile.bytes,
        };
        sqlx::query("SELECT place_gaps($1, $2, $3, $4)")
            .bind(Uuid::from(account_id))
            .bind(Vec::from_iter(gaps.into_iter().zip(topics).map(placed)))
            .bind(Vec::from_iter(merges.iter().map(|it| Uuid::from(it.from))))
            .bind(Vec::from_iter(merges.iter().map(|it| Uuid::from(it.into))))
            .execute(self.db.pool())
            .await?;
        Ok(())
    }

    pub async fn record_replay(
        &self,
        turn: &PastTurn,
        catalog_changed_at: Timestamp,
        served_by: Option<&str>,
    ) -> Result<()> {
        let sql = "UPDATE gap_profiles SET replayed_for = $4, served_by = $5
                   WHERE (subject, conversation, position) = ($1, $2, $3)";
        sqlx::query(sql)
            .bind(turn.subject)
            .bind(turn.conversation)
            .bind(turn.position)
            .bind(catalog_changed_at.utc())
            .bind(served_by)
            .execute(self.db.pool())
            .await?;
        Ok(())
    }

    /// `topic_id` must be a current topic of the grant's account. Repeating this appends no event.
    pub async fn set_dismissed(&self, grant: Grant, topic_id: TopicId, wanted: bool) -> Result<()> {
        let event: Event = match wanted {
            true => TopicDismissed { topic_id }.into(),
            false => TopicRestored { topic_id }.into(),
        };
        let now = forgium_log::now();
        let envelope = Envelope::new(fresh_id(), grant.account_id, grant.actor(), now, &event);
        sqlx::query("SELECT set_topic_dismissed($1, $2, $3)")
            .bind(vec![NewEvent::new(envelope, None, None)])
            .bind(Uuid::from(topic_id))
            .bind(wanted)
            .execute(self.db.pool())
            .await?;
        Ok(())
    }
}
