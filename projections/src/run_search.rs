//! Finding runs, newest first.
//!
//! The narrowest index that a filter has gives the candidates, and each is then judged by its own
//! event. So a page costs the same however many runs there are.

use forgium_core::capability::Revision;
use forgium_core::id::{AccountId, CapabilityId};
use forgium_core::pseudonym::Pseudonym;
use forgium_core::run::{Outcome, Rating};
use forgium_core::time::Timestamp;
use forgium_log::Pool;
use strum::VariantNames;
use uuid::Uuid;

use crate::Page;
use crate::runs::{Place, StoredRun};
use crate::usage::CHAINED;

const MAX_CANDIDATES_AT_ONCE: i64 = 2_000;

#[derive(Clone, Copy)]
pub struct Filter {
    pub account_id: AccountId,
    /// These two match any call of a run, and not only its last.
    pub capability_id: Option<CapabilityId>,
    pub revision: Option<Revision>,
    /// Only a call that the host answered counts.
    pub has_replied: bool,
    pub outcome: Option<Outcome>,
    pub rating: Option<Rating>,
    /// A user's runs are found through their messages, so `from` must not reach past those.
    pub subject: Option<Pseudonym>,
    pub from: Timestamp,
    pub before: Place,
}

impl Filter {
    pub fn matches(&self, StoredRun { place, run, rating }: &StoredRun) -> bool {
        let is_wanted = |(id, revision)| {
            self.capability_id.is_none_or(|it| it == id)
                && self.revision.is_none_or(|it| it == revision)
        };
        let has_the_call = match self.has_replied {
            true => run.revisions_that_replied().any(is_wanted),
            false => !self.names_a_call() || run.revisions_called().any(is_wanted),
        };
        has_the_call
            && self.outcome.is_none_or(|it| it == run.outcome)
            && self.rating.is_none_or(|it| Some(it) == *rating)
            && place.at >= self.from.utc()
            && *place < self.before
    }

    fn names_a_call(&self) -> bool {
        self.capability_id.is_some() || self.revision.is_some()
    }
}

pub async fn search(db: &Pool, mut filter: Filter, limit: i64) -> sqlx::Result<Page<StoredRun>> {
    let (mut found, mut at_once) = (Vec::new(), limit + 1);
    loop {
        let places = candidates(db, &filter, at_once).await?;
        let runs = load(db, &places).await?;
        found.extend(runs.into_iter().filter(|it| filter.matches(it)));
        match places.last() {
            Some(&last) if places.len() as i64 == at_once && found.len() as i64 <= limit => {
                filter.before = last;
            }
            _ => return Ok(Page::of(found, limit)),
        }
        at_once = MAX_CANDIDATES_AT_ONCE.min(4 * at_once);
    }
}

/// The end of a query for the newest places in the filter's span of time.
macro_rules! newest {
    ($source:expr) => {
        concat!(
            "SELECT at, position FROM ",
            $source,
            " AND at BETWEEN $2 AND $3 AND (at, position) < ($3, $4) ORDER BY at DESC, position DESC LIMIT $5"
        )
    };
}

async fn candidates(db: &Pool, filter: &Filter, count: i64) -> sqlx::Result<Vec<Place>> {
    const OF_CALLS: &str = concat!(
        "SELECT found.* FROM capability_revisions AS called, unnest($6::text[]) AS wanted, LATERAL (",
        newest!(
            "runs WHERE (account_id, capability_id, revision, outcome)
                      = ($1, called.capability_id, called.revision, wanted)"
        ),
        ") AS found
         WHERE called.account_id = $1 AND called.capability_id BETWEEN $7 AND $8
           AND called.revision = coalesce($9, called.revision)
         ORDER BY at DESC, position DESC LIMIT $5",
    );

    let query = |sql: &'static str| {
        sqlx::query_as(sql)
            .bind(Uuid::from(filter.account_id))
            .bind(filter.from.utc())
            .bind(filter.before.at)
            .bind(filter.before.position)
            .bind(count)
    };
    let outcome = filter.outcome.map(<&str>::from);
    let query = if let Some(subject) = filter.subject {
        query(newest!("messages WHERE subject = $6 AND account_id = $1")).bind(subject.0)
    } else if let Some(rating) = filter.rating {
        query(newest!("ratings WHERE account_id = $1 AND rating = $6")).bind(<&str>::from(rating))
    } else if filter.names_a_call() {
        let mut outcomes = outcome.map_or(Outcome::VARIANTS.to_vec(), |only| vec![only]);
        outcomes.push(CHAINED);
        let id = filter.capability_id.map(Uuid::from);
        query(OF_CALLS)
            .bind(outcomes)
            .bind(id.unwrap_or(Uuid::nil()))
            .bind(id.unwrap_or(Uuid::max()))
            .bind(filter.revision.map(|it| it.0))
    } else {
        match filter.outcome {
            None => query(newest!("runs WHERE account_id = $1")),
            Some(Outcome::Answered) => query(newest!(
                "runs WHERE account_id = $1 AND outcome = 'answered'"
            )),
            Some(_) => query(newest!(
                "runs WHERE account_id = $1 AND outcome = $6 AND outcome <> 'answered'"
            ))
            .bind(outcome),
        }
    };
    query.fetch_all(db).await
}

async fn load(db: &Pool, places: &[Place]) -> sqlx::Result<Vec<StoredRun>> {
    let sql = "
        SELECT events.at, position, data, (SELECT rating FROM ratings WHERE position = events.position)
        FROM events WHERE position = ANY ($1) ORDER BY events.at DESC, position DESC";
    let positions = Vec::from_iter(places.iter().map(|it| it.position));
    sqlx::query_as(sql).bind(positions).fetch_all(db).await
}
