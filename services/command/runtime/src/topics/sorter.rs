//! Giving topics to the gaps that have none, or whose profile another model made.

use forgium_core::id::{AccountId, TopicId};
use forgium_core::redaction::Excerpt;
use forgium_core::time::Timestamp;
use forgium_embedding::{Embedder, Encoder};
use forgium_log::{Error, Result};
use forgium_projections::gap_topics::Member;
use forgium_routing::gap::{self, Candidate, CourtesyEmbeddings, Profile, Request};
use forgium_store::{Store, fresh_id};
use tokio::sync::OnceCell;
use tokio::task::block_in_place;

use super::{Work, members, turn_of};

/// After this many, another account has its turn.
const GAPS_AT_ONCE: usize = 64;

pub(super) struct Sorter {
    store: Store,
    embedder: Embedder,
    courtesies: OnceCell<CourtesyEmbeddings>,
}

pub(super) struct Batch {
    /// The time of the oldest gap that was sorted.
    pub oldest: Option<Timestamp>,
    pub work: Work,
}

impl Sorter {
    pub fn new(store: Store, embedder: Embedder) -> Self {
        Self {
            store,
            embedder,
            courtesies: OnceCell::new(),
        }
    }

    pub async fn encoder(&self) -> Option<&Encoder> {
        self.embedder.load_for_background().await
    }

    /// Sorts the oldest of the gaps that wait. With no `encoder` it goes by words.
    pub async fn sort_some(
        &self,
        account_id: AccountId,
        encoder: Option<&Encoder>,
    ) -> Result<Batch> {
        let model = encoder.map(Encoder::fingerprint);
        // A model that could not be loaded may be back, so its profiles are not replaced by words.
        let is_standing_in = encoder.is_none() && self.embedder.has_source();
        let members = members(&self.store, account_id).await?;
        let (mut sorted, mut waiting) = (Vec::new(), Vec::new());
        for member in members.iter().rev() {
            match &member.placement {
                Some(it) if it.model.as_deref() == model => {
                    let (model, bytes) = (it.model.clone(), it.profile.clone());
                    sorted.push((member, Profile { model, bytes }));
                }
                Some(_) if is_standing_in => {}
                _ => waiting.push(member),
            }
        }

        let mut new = Vec::new();
        for &member in waiting.iter().take(GAPS_AT_ONCE) {
            if let Some(message) = self.store.past_turns().message(&turn_of(member)).await? {
                new.push((member, self.profile(&message, encoder).await?));
            }
        }
        let oldest = new.first().map(|(member, _)| member.gap.created_at);
        if !new.is_empty() {
            let sort = || gap::sort(&candidates(&sorted), &candidates(&new), fresh_id);
            let sorting = block_in_place(sort);
            let gaps = Vec::from_iter(new.into_iter().map(|(it, profile)| (turn_of(it), profile)));
            self.store.topics().place(account_id, gaps, sorting).await?;
        }
        let work = match waiting.len() > GAPS_AT_ONCE {
            true => Work::Left,
            false => Work::Done,
        };
        Ok(Batch { oldest, work })
    }

    async fn profile(&self, message: &str, encoder: Option<&Encoder>) -> Result<Profile> {
        let mut request = Request::of(&Excerpt::of(message).message);
        let Some(encoder) = encoder else {
            return Ok(Profile::of_words(&request));
        };
        let clauses = request.clauses();
        if clauses.len() > 1 {
            let examples = async || {
                let vectors = embed_each(encoder, &CourtesyEmbeddings::texts()).await;
                vectors.map(CourtesyEmbeddings::new)
            };
            let courtesies = self.courtesies.get_or_try_init(examples).await?;
            let vectors = embed_each(encoder, &clauses).await?;
            request.drop_courtesies(vectors, courtesies);
        }
        let vector = embed_each(encoder, &[request.text()]).await?.concat();
        Ok(Profile::of_embedding(encoder.fingerprint(), &vector))
    }
}

/// One at a time, so that a turn never queues behind more than one.
async fn embed_each(encoder: &Encoder, texts: &[String]) -> Result<Vec<Vec<f32>>> {
    let failed = || Error::Unavailable("the embedding model failed".into());
    let mut vectors = Vec::with_capacity(texts.len());
    for text in texts {
        vectors.extend(encoder.embed(vec![text.clone()]).await.ok_or_else(failed)?);
    }
    Ok(vectors)
}

fn candidates<'a>(gaps: &'a [(&Member, Profile)]) -> Vec<Candidate<'a>> {
    let candidate = |(Member { gap, placement, .. }, profile): &'a (&Member, Profile)| Candidate {
        profile,
        cause: gap.cause,
        nearest_capability: gap.nearest_capability.as_deref(),
        topic: placement
            .as_ref()
            .map_or(TopicId::begun_by(gap.id), |it| it.topic),
        is_dismissed: placement.as_ref().is_some_and(|it| it.is_dismissed),
    };
    gaps.iter().map(candidate).collect()
}
