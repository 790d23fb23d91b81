//! A user's rating of one of their own turns.

use forgium_core::event::{Envelope, FeedbackGiven, Rating, RunCompleted};
use forgium_core::id::RunId;
use forgium_core::pseudonym::Pseudonym;
use forgium_log::{Database, Error, Grant, Result};

use crate::append::NewEvent;
use crate::fresh_id;

pub struct Feedback {
    db: Database,
}

impl Feedback {
    pub(crate) fn new(db: Database) -> Self {
        Self { db }
    }

    /// Says whether the run is the subject's. It is looked for among their messages, so that it can be
    /// rated at once, and no longer once they are erased.
    pub async fn give(
        &self,
        grant: Grant,
        (subject, run_id): (Pseudonym, RunId),
        rating: Rating,
        comment: Option<&str>,
    ) -> Result<bool> {
        let Some((position, run)) = self.find(subject, run_id).await? else {
            return Ok(false);
        };
        let given = FeedbackGiven {
            run_id,
            subject,
            rating,
            has_comment: comment.is_some(),
            capability_id: run.capability_id,
            revision: run.revision,
        };
        let now = forgium_log::now();
        let envelope = Envelope::new(
            fresh_id(),
            grant.account_id,
            grant.actor(),
            now,
            &given.into(),
        );
        sqlx::query("SELECT record_feedback($1, $2, $3, $4, $5)")
            .bind(vec![NewEvent::new(envelope, None, None)])
            .bind(subject.0)
            .bind(run.conversation.0)
            .bind(position)
            .bind(comment)
            .execute(self.db.pool())
            .await?;
        Ok(true)
    }

    async fn find(&self, subject: Pseudonym, run_id: RunId) -> Result<Option<(i64, RunCompleted)>> {
        // `OFFSET 0` keeps the planner from walking everyone's messages by age.
        let sql = "
            SELECT position, run.data FROM (
                SELECT position FROM (SELECT position, at FROM messages WHERE subject = $1 OFFSET 0) AS sent
                WHERE at >= $3 ORDER BY at DESC
            ) AS own, LATERAL (
                SELECT data FROM events WHERE position = own.position AND data::json ->> 'run_id' = $2 LIMIT 1
            ) AS run LIMIT 1";
        let query = sqlx::query_as(sql)
            .bind(subject.0)
            .bind(run_id.to_string())
            .bind(self.db.cutoffs().messages.utc());
        let found: Option<(i64, String)> = query.fetch_optional(self.db.pool()).await?;
        let decode = |(position, data): (i64, String)| {
            let run =
                serde_json::from_str(&data).map_err(|_| Error::Unusable("a run cannot be read"));
            Ok((position, run?))
        };
        found.map(decode).transpose()
    }
}
