//! The turns that this node is running, counted against their limits.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, MutexGuard};

use forgium_core::id::AccountId;
use forgium_limiter::{Exhausted, Limiter, Limits, Permit};
use forgium_store::Thread;

use crate::Rejection;

pub(crate) const MAX_TURNS_OF_AN_ACCOUNT: usize = 2_048;
/// Keeps a node's memory and file descriptors bounded however many accounts it serves.
const MAX_TURNS_OF_A_NODE: usize = 8_192;

pub(crate) struct InFlight {
    turns: Limiter<AccountId>,
    bursts: Bursts,
}

#[derive(Clone, Default)]
struct Bursts(Arc<Mutex<HashMap<Thread, Burst>>>);

impl Bursts {
    fn lock(&self) -> MutexGuard<'_, HashMap<Thread, Burst>> {
        self.0.lock().expect("no holder can panic")
    }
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
    _permit: Permit<AccountId>,
    bursts: Bursts,
    thread: Thread,
    /// The turns in flight in its conversation when it was taken, itself included.
    in_conversation: usize,
    number_in_burst: usize,
}

impl InFlight {
    pub fn new() -> Self {
        let limits = Limits {
            per_key: MAX_TURNS_OF_AN_ACCOUNT,
            total: MAX_TURNS_OF_A_NODE,
        };
        Self {
            turns: Limiter::new(limits),
            bursts: Bursts::default(),
        }
    }

    pub fn take_seat(&self, thread: Thread) -> Result<Seat, Rejection> {
        let permit = match self.turns.try_acquire(&thread.account_id, 1) {
            Ok(permit) => permit,
            Err(Exhausted::Key) => return Err(Rejection::AccountBusy),
            Err(Exhausted::Total) => return Err(Rejection::NodeBusy),
        };
        let mut bursts = self.bursts.lock();
        let burst = bursts.entry(thread).or_default();
        burst.begun += 1;
        burst.in_flight += 1;
        Ok(Seat {
            _permit: permit,
            bursts: self.bursts.clone(),
            thread,
            in_conversation: burst.in_flight,
            number_in_burst: burst.begun,
        })
    }
}

impl Seat {
    /// Which turn of the minute this is. A turn that was in flight may be among the `committed` by
    /// now, so adding the two can count it twice; counting from the start of the burst cannot.
    pub fn number_in_minute(&self, committed: usize) -> usize {
        let mut bursts = self.bursts.lock();
        let burst = bursts.entry(self.thread).or_default();
        let from_burst = *burst.committed_before.get_or_insert(committed) + self.number_in_burst;
        from_burst.clamp(committed + 1, committed + self.in_conversation)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        match self.bursts.lock().entry(self.thread) {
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
        let (in_flight, thread) = (InFlight::new(), thread_of_a_new_account());
        let [first, second] = [(); 2].map(|()| in_flight.take_seat(thread).unwrap());
        assert_eq!(first.number_in_minute(118), 119);
        assert_eq!(second.number_in_minute(119), 120);
        drop((first, second));
        assert!(in_flight.bursts.lock().is_empty());
    }

    #[test]
    fn a_full_node_refuses_every_account() {
        let in_flight = InFlight::new();
        let take_seat = || in_flight.take_seat(thread_of_a_new_account());
        let seats: Vec<_> = std::iter::from_fn(|| take_seat().ok()).collect();
        assert_eq!(seats.len(), 8_192);
        assert!(matches!(take_seat(), Err(Rejection::NodeBusy)));
    }

    #[test]
    fn a_busy_account_is_refused_and_leaves_room_for_others() {
        let (in_flight, busy) = (InFlight::new(), thread_of_a_new_account());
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
        assert_eq!(in_flight.turns.active_keys(), 0);
    }
}
