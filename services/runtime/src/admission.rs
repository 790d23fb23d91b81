//! Whether a message may become a turn. Nothing is recorded about one that may not.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use forgium_domain::id::{AccountId, ConversationId};
use forgium_domain::image::Image;
use forgium_domain::text::Language;
use forgium_domain::turn::MAX_TURNS_PER_MINUTE;
use forgium_log::Grant;
use forgium_store::{Recall, Snapshot, Thread, fresh_id};

use crate::Runtime;
use crate::image::Attachment;

const MAX_TURNS_OF_AN_ACCOUNT: usize = 2_048;
/// Keeps a node's memory and file descriptors bounded however many accounts it serves.
const MAX_TURNS_OF_A_NODE: usize = 8_192;

pub struct Message {
    pub conversation_id: Option<String>,
    pub user_id: String,
    /// Empty only beside an image.
    pub text: String,
    pub image: Option<Image>,
    pub language: Option<Language>,
}

#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    #[error("The API key is unknown or revoked.")]
    KeyRevoked,
    #[error("A conversation takes at most {MAX_TURNS_PER_MINUTE} messages a minute.")]
    ConversationTooFast,
    #[error("An account has at most {MAX_TURNS_OF_AN_ACCOUNT} turns in flight on one node.")]
    AccountBusy,
    #[error("This node has too many turns in flight.")]
    NodeBusy,
    #[error("This node has too many images waiting to be read.")]
    ImagesBusy,
    #[error(transparent)]
    Store(#[from] forgium_log::Error),
}

/// A turn that is about to run, with all that it needs from the database.
pub struct Admitted {
    pub(crate) grant: Grant,
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) thread: Thread,
    pub(crate) recall: Recall,
    pub(crate) conversation_id: String,
    pub(crate) message: Message,
    pub(crate) attachment: Option<Attachment>,
    pub(crate) started: Instant,
    _seat: Seat,
}

impl Runtime {
    pub async fn admit(&self, grant: Grant, mut message: Message) -> Result<Admitted, Rejection> {
        let (store, started) = (&self.0.store, Instant::now());
        let new_conversation = || fresh_id::<ConversationId>().to_string();
        let conversation_id = message
            .conversation_id
            .take()
            .unwrap_or_else(new_conversation);
        // Any version will do here: an account's pseudonyms never change.
        let known = store.account_at(grant.account_id, None).await?;
        let thread = known.thread(&message.user_id, &conversation_id);

        let seat = self.0.in_flight.take_seat(thread)?;
        let recall = store.recall(thread).await?;
        let snapshot = store
            .account_at(grant.account_id, Some(recall.account_version))
            .await?;
        if !snapshot.account.keys.contains_key(&grant.key_id) {
            return Err(Rejection::KeyRevoked);
        }
        if seat.number_in_minute(recall.turns_in_last_minute) > MAX_TURNS_PER_MINUTE {
            return Err(Rejection::ConversationTooFast);
        }
        let attachment = match message.image.take() {
            Some(image) if snapshot.catalog.reads_images() => Some(Attachment::Queued(
                self.0
                    .ocr
                    .enqueue(grant.account_id, image)
                    .map_err(|_| Rejection::ImagesBusy)?,
            )),
            Some(_) => Some(Attachment::Unwanted),
            None => None,
        };
        Ok(Admitted {
            grant,
            snapshot,
            thread,
            recall,
            conversation_id,
            message,
            attachment,
            started,
            _seat: seat,
        })
    }
}

#[derive(Clone, Default)]
pub(crate) struct InFlight(Arc<Mutex<Counts>>);

#[derive(Default)]
struct Counts {
    total: usize,
    by_account: HashMap<AccountId, usize>,
    by_thread: HashMap<Thread, usize>,
    bursts: HashMap<Thread, Burst>,
}

/// The turns of a conversation since it last had none in flight.
#[derive(Default)]
struct Burst {
    begun: usize,
    /// The turns of the last minute that were committed before any of these.
    committed_before: Option<usize>,
}

/// Counts as a turn in flight until it is dropped.
struct Seat {
    in_flight: InFlight,
    thread: Thread,
    /// The turns in flight in its conversation when it was taken, itself included.
    in_conversation: usize,
    number_in_burst: usize,
}

impl Seat {
    /// Which turn of the minute this is. A turn that was in flight may be among the `committed` by
    /// now, so adding the two can count it twice; counting from the start of the burst cannot.
    fn number_in_minute(&self, committed: usize) -> usize {
        let mut counts = self.in_flight.0.lock().expect("no holder can panic");
        let burst = counts.bursts.entry(self.thread).or_default();
        let from_burst = *burst.committed_before.get_or_insert(committed) + self.number_in_burst;
        from_burst.clamp(committed + 1, committed + self.in_conversation)
    }
}

impl InFlight {
    fn take_seat(&self, thread: Thread) -> Result<Seat, Rejection> {
        let mut counts = self.0.lock().expect("no holder can panic");
        if counts.by_account.get(&thread.account_id) >= Some(&MAX_TURNS_OF_AN_ACCOUNT) {
            return Err(Rejection::AccountBusy);
        }
        if counts.total >= MAX_TURNS_OF_A_NODE {
            return Err(Rejection::NodeBusy);
        }
        counts.total += 1;
        increment(&mut counts.by_account, thread.account_id);
        let burst = counts.bursts.entry(thread).or_default();
        burst.begun += 1;
        Ok(Seat {
            number_in_burst: burst.begun,
            in_conversation: increment(&mut counts.by_thread, thread),
            in_flight: self.clone(),
            thread,
        })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut counts = self.in_flight.0.lock().expect("no holder can panic");
        counts.total -= 1;
        decrement(&mut counts.by_account, self.thread.account_id);
        decrement(&mut counts.by_thread, self.thread);
        if !counts.by_thread.contains_key(&self.thread) {
            counts.bursts.remove(&self.thread);
        }
    }
}

fn increment<Key: Hash + Eq>(counts: &mut HashMap<Key, usize>, key: Key) -> usize {
    let count = counts.entry(key).or_default();
    *count += 1;
    *count
}

fn decrement<Key: Hash + Eq>(counts: &mut HashMap<Key, usize>, key: Key) {
    match counts.entry(key) {
        Entry::Occupied(count) if *count.get() == 1 => _ = count.remove(),
        count => _ = count.and_modify(|count| *count -= 1),
    }
}

#[cfg(test)]
mod tests {
    use forgium_domain::pseudonym::Pseudonym;

    use super::*;

    fn thread_of_a_new_account() -> Thread {
        Thread {
            account_id: fresh_id(),
            subject: Pseudonym(fresh_id()),
            conversation: Pseudonym(fresh_id()),
        }
    }

    #[test]
    fn a_turn_that_commits_while_another_is_admitted_counts_once() {
        let (in_flight, thread) = (InFlight::default(), thread_of_a_new_account());
        let [first, second] = [(); 2].map(|()| in_flight.take_seat(thread).unwrap());
        assert_eq!(first.number_in_minute(118), 119);
        assert_eq!(second.number_in_minute(119), 120);
        drop((first, second));
        assert!(in_flight.0.lock().unwrap().bursts.is_empty());
    }

    #[test]
    fn a_busy_account_is_refused_and_leaves_room_for_others() {
        let (in_flight, busy) = (InFlight::default(), thread_of_a_new_account());
        let mut seats: Vec<_> = (0..2_048)
            .map(|_| in_flight.take_seat(busy).unwrap())
            .collect();
        assert!(matches!(
            in_flight.take_seat(busy),
            Err(Rejection::AccountBusy)
        ));
        assert!(in_flight.take_seat(thread_of_a_new_account()).is_ok());

        seats.pop();
        assert!(in_flight.take_seat(busy).is_ok());
        seats.clear();
        assert!(in_flight.0.lock().unwrap().by_thread.is_empty());
    }
}
