//! The images that wait to be read, shared fairly between accounts.
//!
//! Invariant: an account gets another place only while more are free than it holds. Alone it can
//! fill half of the queue, and it never takes the last place unless that is its first.

use std::sync::{Arc, Mutex};

use forgium_core::id::AccountId;
use forgium_limiter::{Limiter, Permit};
use tokio::sync::Semaphore;

use crate::background::Worker;
use crate::{Busy, Limits};

pub struct Queue {
    capacity: usize,
    /// The lock makes counting the places and taking one a single step.
    places: Mutex<Limiter<AccountId>>,
    workers: Arc<Workers>,
}

struct Workers {
    /// Lets no more of an account's images ask for a worker than there are workers. The rest wait
    /// here, so another account's image passes them.
    asking: Limiter<AccountId>,
    idle: Arc<Semaphore>,
}

impl Queue {
    pub fn new(limits: Limits) -> Self {
        Self {
            capacity: limits.places,
            places: Mutex::new(Limiter::per_key(limits.places)),
            workers: Arc::new(Workers {
                asking: Limiter::per_key(limits.workers),
                idle: Arc::new(Semaphore::new(limits.workers)),
            }),
        }
    }

    pub fn join(&self, account: AccountId) -> Result<Place, Busy> {
        let places = self.places.lock().expect("no holder can panic");
        let taken = places.held();
        if self.capacity - taken <= places.held_by(&account) {
            return Err(Busy);
        }
        Ok(Place {
            permit: places.try_acquire(&account, 1).map_err(|_| Busy)?,
            workers: Arc::clone(&self.workers),
            found_queue_empty: taken == 0,
        })
    }
}

/// One image's place in the queue, which counts as taken until it is dropped.
pub struct Place {
    permit: Permit<AccountId>,
    workers: Arc<Workers>,
    pub found_queue_empty: bool,
}

impl Place {
    /// Waits for a worker, and then runs `task` with it.
    pub async fn in_turn<F: Future>(&self, task: impl FnOnce(Worker) -> F) -> F::Output {
        let _at_the_front = self.workers.asking.acquire(self.permit.key(), 1).await;
        let worker = Worker::wait_for(Arc::clone(&self.workers.idle)).await;
        task(worker).await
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
        let refilled = fill(&queue, 5);
        assert_eq!(refilled.len(), 4);
        assert_eq!(queue.places.lock().unwrap().active_keys(), 1);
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
