//! Finding runs, newest first.
//!
//! The narrowest index that a filter has gives the candidates, and each is then judged by its own
//! event. So a page costs the same however many runs there are.

use std::time::Duration;

use forgium_core::capability::Revision;
use forgium_core::id::{AccountId, CapabilityId, RunId};
use forgium_core::pseudonym::Pseudonym;
use forgium_core::run::{Outcome, Rating};
use forgium_core::time::Timestamp;
use forgium_log::Pool;
use strum::VariantNames;
use uuid::Uuid;

use crate::Page;
use crate::keys::made_at;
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
    pub begun_by: Option<Timestamp>,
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
        let begun = Timestamp::from(place.at) - Duration::from_millis(run.timing.total_ms);
        has_the_call
            && self.outcome.is_none_or(|it| it == run.outcome)
            && self.rating.is_none_or(|it| Some(it) == *rating)
            && place.at >= self.from.utc()
            && *place < self.before
            && self.begun_by.is_none_or(|latest| begun <= latest)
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

/// A query for the newest places in the filter's span of time. `$source` is read once for each row of
/// `$for_each`.
///
/// It is ordered by time alone, as the indexes are. Given a second key, a cached plan that expects few
/// rows reads the whole span and sorts it.
macro_rules! newest {
    ($source:expr $(, $for_each:expr)*) => {
        concat!(
            "SELECT found.* FROM ",
            $($for_each, ", ",)*
            "LATERAL (SELECT at, position FROM ",
            $source,
            " AND at BETWEEN $2 AND $3 AND (at, position) < ($3, $4)
              ORDER BY at DESC FETCH FIRST $5 ROWS WITH TIES) AS found
            ORDER BY at DESC, position DESC LIMIT $5"
        )
    };
}

/// The same from each of the outcomes in `$6`, where an index has the outcome before the time.
macro_rules! newest_of_outcomes {
    ($source:literal $(, $for_each:literal)*) => {
        newest!(
            concat!($source, " AND account_id = $1 AND outcome = wanted"),
            "unnest($6::text[]) AS wanted"
            $(, $for_each)*
        )
    };
}

const ALL: &str = newest!("runs WHERE account_id = $1");
const ANSWERED: &str = newest!("runs WHERE account_id = $1 AND outcome = 'answered'");
const UNANSWERED: &str = newest_of_outcomes!("runs WHERE outcome <> 'answered'");
/// `OFFSET 0` keeps the planner from walking everyone's messages by age.
const OF_A_USER: &str = newest!(
    "(SELECT account_id, at, position FROM messages WHERE subject = $6 OFFSET 0) AS own WHERE account_id = $1"
);
const OF_CALLS: &str = newest_of_outcomes!(
    "runs WHERE (capability_id, revision) = (called.capability_id, called.revision)",
    "(SELECT capability_id, revision FROM capability_revisions
      WHERE account_id = $1 AND capability_id BETWEEN $7 AND $8 AND revision = coalesce($9, revision)) AS called"
);
const RATED: &str =
    newest_of_outcomes!("ratings WHERE rating = $7 AND revision = coalesce($8, revision)");
const RATED_OF_A_CAPABILITY: &str = newest_of_outcomes!(
    "ratings WHERE rating = $7 AND revision = coalesce($8, revision) AND capability_id = $9"
);

async fn candidates(db: &Pool, filter: &Filter, count: i64) -> sqlx::Result<Vec<Place>> {
    let query = |sql: &'static str| {
        sqlx::query_as(sql)
            .bind(Uuid::from(filter.account_id))
            .bind(filter.from.utc())
            .bind(filter.before.at)
            .bind(filter.before.position)
            .bind(count)
    };
    let outcomes = filter
        .outcome
        .map_or(Outcome::VARIANTS.to_vec(), |only| vec![only.into()]);
    let (id, revision) = (
        filter.capability_id.map(Uuid::from),
        filter.revision.map(|it| it.0),
    );
    let rated = |sql, rating: Rating| {
        query(sql)
            .bind(outcomes.clone())
            .bind(<&str>::from(rating))
            .bind(revision)
    };
    let query = match (filter.subject, filter.rating, filter.outcome) {
        (Some(subject), ..) => query(OF_A_USER).bind(subject.0),
        (_, Some(rating), _) if id.is_some() => rated(RATED_OF_A_CAPABILITY, rating).bind(id),
        (_, Some(rating), _) => rated(RATED, rating),
        _ if filter.names_a_call() => query(OF_CALLS)
            .bind([&outcomes[..], &[CHAINED]].concat())
            .bind(id.unwrap_or(Uuid::nil()))
            .bind(id.unwrap_or(Uuid::max()))
            .bind(revision),
        (.., None) => query(ALL),
        (.., Some(Outcome::Answered)) => query(ANSWERED),
        (.., Some(_)) => query(UNANSWERED).bind(&outcomes),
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

/// The run that a message, an interaction, a gap or an event belongs to, or that began a conversation
/// whose ID Forgium made.
///
/// No index holds those IDs, but each begins with the time at which it was made, which is just before
/// its run was recorded. An interaction's event comes right after its run's.
pub async fn related_to(db: &Pool, account_id: AccountId, id: &str) -> sqlx::Result<Option<RunId>> {
    let uuid = id
        .split_once('_')
        .and_then(|(_, digits)| Uuid::try_parse(digits).ok());
    let Some((uuid, made_at)) = uuid.zip(uuid.and_then(made_at)) else {
        return Ok(None);
    };
    let sql = "
        SELECT data::json ->> 'run_id'
        FROM runs JOIN events ON events.position IN (runs.position, runs.position + 1)
        WHERE runs.account_id = $1 AND events.account_id = $1
          AND runs.at BETWEEN $2 - interval '5 seconds' AND $2 + interval '1 minute'
          AND (events.id = $3 OR strpos(data, $4) > 0 OR EXISTS (
              SELECT FROM messages
              WHERE (messages.at, messages.position, conversation_id) = (runs.at, events.position, $5)))
        ORDER BY runs.at
        LIMIT 1";
    let query = sqlx::query_scalar(sql).bind(Uuid::from(account_id));
    let query = query
        .bind(made_at.utc())
        .bind(uuid)
        .bind(uuid.simple().to_string())
        .bind(id);
    let found: Option<Option<String>> = query.fetch_optional(db).await?;
    Ok(found.flatten().and_then(|it| it.parse().ok()))
}
