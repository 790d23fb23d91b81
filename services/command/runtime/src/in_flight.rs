//! The turns that this node is running, counted against their limits.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, MutexGuard};

use forgium_core::id::AccountId;
use forgium_store::Thread;

use crate::Rejection;

pub(crate) const MAX_TURNS_OF_AN_ACCOUNT: usize = 2_048;
/// Keeps a node's memory and file descriptors bounded however many accounts it serves.
const MAX_TURNS_OF_A_NODE: usize = 8_192;

#[derive(Clone, Default)]
pub(crate) struct InFlight(Arc<Mutex<Counts>>);

#[derive(Default)]
struct Counts {
    total: usize,
    by_account: HashMap<AccountId, usize>,
    bursts: HashMap<Thread, Burst>,
}

/// The turns of a conversation since it last had none in flight.
#[derive(Default)]
struct Burst {
    begun: usize,
    in_flight: usize,
    /// The turns of the last minute that were committed before any of these.
    committed_before: Option<usize>,
}

/// Counts as a turn in flight until it is dropped.
pub(crate) struct Seat {
    in_flight: InFlight,
    thread: Thread,
    /// The turns in flight in its conversation when it was taken, itself included.
    in_conversation: usize,
    number_in_burst: usize,
}

impl InFlight {
    pub fn take_seat(&self, thread: Thread) -> Result<Seat, Rejection> {
        let mut counts = self.counts();
        if counts.by_account.get(&thread.account_id) >= Some(&MAX_TURNS_OF_AN_ACCOUNT) {
            return Err(Rejection::AccountBusy);
        }
        if counts.total >= MAX_TURNS_OF_A_NODE {
            return Err(Rejection::NodeBusy);
        }
        counts.total += 1;
        *counts.by_account.entry(thread.account_id).or_default() += 1;
        let burst = counts.bursts.entry(thread).or_default();
        burst.begun += 1;
        burst.in_flight += 1;
        Ok(Seat {
            in_flight: self.clone(),
            thread,
            in_conversation: burst.in_flight,
            number_in_burst: burst.begun,
        })
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().expect("no holder can panic")
    }
}

impl Seat {
    /// Which turn of the minute this is. A turn that was in flight may be among the `committed` by
    /// now, so adding the two can count it twice; counting from the start of the burst cannot.
    pub fn number_in_minute(&self, committed: usize) -> usize {
        let mut counts = self.in_flight.counts();
        let burst = counts.bursts.entry(self.thread).or_default();
        let from_burst = *burst.committed_before.get_or_insert(committed) + self.number_in_burst;
        from_burst.clamp(committed + 1, committed + self.in_conversation)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut counts = self.in_flight.counts();
        counts.total -= 1;
        match counts.by_account.entry(self.thread.account_id) {
            Entry::Occupied(turns) if *turns.get() == 1 => _ = turns.remove(),
            turns => _ = turns.and_modify(|turns| *turns -= 1),
        }
        match counts.bursts.entry(self.thread) {
            Entry::Occupied(burst) if burst.get().in_flight == 1 => _ = burst.remove(),
            burst => _ = burst.and_modify(|burst| burst.in_flight -= 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use forgium_core::pseudonym::Pseudonym;
    use forgium_store::fresh_id;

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
        assert!(in_flight.counts().bursts.is_empty());
    }

    #[test]
    fn a_full_node_refuses_every_account() {
        let in_flight = InFlight::default();
        let take_seat = || in_flight.take_seat(thread_of_a_new_account());
        let seats: Vec<_> = std::iter::from_fn(|| take_seat().ok()).collect();
        assert_eq!(seats.len(), 8_192);
        assert!(matches!(take_seat(), Err(Rejection::NodeBusy)));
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
        assert!(in_flight.counts().by_account.is_empty());
    }
}
