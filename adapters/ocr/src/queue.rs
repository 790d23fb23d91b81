//! The images that wait to be read, shared fairly between accounts.
//!
//! Invariant: an account gets another place only while more are free than it holds. Alone it can
//! fill half of the queue, and it never takes the last place unless that is its first.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use forgium_core::id::AccountId;
use tokio::sync::Semaphore;

use crate::background::Worker;
use crate::{Busy, Limits};

pub struct Queue {
    limits: Limits,
    workers: Arc<Semaphore>,
    /// Each [`Place`] holds its account's lane, so the holders are the account's images.
    lanes: Mutex<HashMap<AccountId, Weak<Semaphore>>>,
}

impl Queue {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            workers: Arc::new(Semaphore::new(limits.workers)),
            lanes: Mutex::default(),
        }
    }

    pub fn join(&self, account: AccountId) -> Result<Place, Busy> {
        let mut lanes = self.lanes.lock().expect("no holder can panic");
        lanes.retain(|_, lane| lane.strong_count() > 0);
        let taken: usize = lanes.values().map(Weak::strong_count).sum();
        let lane = lanes.entry(account).or_default();
        if taken + lane.strong_count() >= self.limits.places {
            return Err(Busy);
        }
        let new_lane = || Arc::new(Semaphore::new(self.limits.workers));
        let place = Place {
            lane: lane.upgrade().unwrap_or_else(new_lane),
            workers: Arc::clone(&self.workers),
            found_queue_empty: taken == 0,
        };
        *lane = Arc::downgrade(&place.lane);
        Ok(place)
    }
}

/// Counts as taken until it is dropped.
pub struct Place {
    /// Lets no more of an account's images ask for a worker than there are workers. The rest wait
    /// here, so another account's image passes them.
    lane: Arc<Semaphore>,
    workers: Arc<Semaphore>,
    pub found_queue_empty: bool,
}

impl Place {
    pub async fn in_turn<F: Future>(&self, task: impl FnOnce(Worker) -> F) -> F::Output {
        let _at_the_front = self.lane.acquire().await;
        task(Worker::wait_for(Arc::clone(&self.workers)).await).await
    }
}

#[cfg(test)]
mod tests {
    use std::iter;
    use std::time::Duration;

    use futures_util::future::join_all;

    use super::*;

    fn queue() -> Queue {
        Queue::new(Limits {
            workers: 1,
            places: 8,
            deadline: Duration::MAX,
        })
    }

    fn account(number: u8) -> AccountId {
        format!("acc_{number:032}").parse().unwrap()
    }

    fn fill(queue: &Queue, number: u8) -> Vec<Place> {
        iter::from_fn(|| queue.join(account(number)).ok()).collect()
    }

    #[test]
    fn each_account_leaves_room_for_the_next_until_the_queue_is_full() {
        let queue = queue();
        let held = [1, 2, 3, 4, 5].map(|number| fill(&queue, number));
        assert_eq!(held.each_ref().map(Vec::len), [4, 2, 1, 1, 0]);

        drop(held);
        assert_eq!(fill(&queue, 5).len(), 4);
        assert_eq!(queue.lanes.lock().unwrap().len(), 1);
    }

    #[tokio::test]
    async fn an_image_does_not_wait_for_the_backlog_of_another_account() {
        let (queue, served) = (queue(), &Mutex::new(Vec::new()));
        let places = [1, 1, 1, 2].map(|number| (number, queue.join(account(number)).unwrap()));
        let turns = places.iter().map(|(number, place)| {
            place.in_turn(async move |_worker| {
                tokio::task::yield_now().await;
                served.lock().unwrap().push(*number);
            })
        });
        join_all(turns).await;
        assert_eq!(*served.lock().unwrap(), [1, 2, 1, 1]);
    }
}
