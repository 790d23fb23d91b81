//! The accounts that a background job has yet to look at. Each is listed once, which bounds the list.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};

use forgium_core::id::AccountId;
use tokio::sync::Notify;

#[derive(Default)]
pub(crate) struct Agenda {
    accounts: Mutex<BTreeSet<AccountId>>,
    has_news: Notify,
}

impl Agenda {
    pub fn add(&self, account_id: AccountId) {
        self.accounts().insert(account_id);
        self.has_news.notify_one();
    }

    /// Waits until one has been added, and empties the list.
    pub async fn take(&self) -> BTreeSet<AccountId> {
        self.has_news.notified().await;
        std::mem::take(&mut *self.accounts())
    }

    fn accounts(&self) -> MutexGuard<'_, BTreeSet<AccountId>> {
        self.accounts.lock().expect("no holder can panic")
    }
}
