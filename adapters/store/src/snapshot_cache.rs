//! The latest snapshot of each account that this node has used, within a budget of memory.

use std::sync::Arc;

use forgium_core::account::MAX_CATALOG_BYTES;
use forgium_core::id::AccountId;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};

use crate::Snapshot;

/// Two of the largest catalogues fit, with room to spare for many small ones.
const BUDGET_BYTES: usize = MAX_CATALOG_BYTES * 5 / 2;
const EXPECTED_ACCOUNTS: usize = 10_000;
/// What an account takes beside its catalogue: its settings, keys and secrets.
const BASE_BYTES: usize = 8 << 10;

pub(crate) struct SnapshotCache(Cache<AccountId, Arc<Snapshot>, ByFootprint>);

#[derive(Clone)]
struct ByFootprint;

impl Weighter<AccountId, Arc<Snapshot>> for ByFootprint {
    fn weight(&self, _: &AccountId, snapshot: &Arc<Snapshot>) -> u64 {
        (BASE_BYTES + snapshot.footprint.min(MAX_CATALOG_BYTES)) as u64
    }
}

impl SnapshotCache {
    pub fn new() -> Self {
        // Shards would divide the budget between them, and no shard could hold a large catalogue.
        let options = OptionsBuilder::new()
            .shards(1)
            .estimated_items_capacity(EXPECTED_ACCOUNTS)
            .weight_capacity(BUDGET_BYTES as u64)
            .build()
            .expect("the options are constants");
        let (hasher, lifecycle) = (DefaultHashBuilder::default(), DefaultLifecycle::default());
        Self(Cache::with_options(options, ByFootprint, hasher, lifecycle))
    }

    pub fn get(&self, id: AccountId) -> Option<Arc<Snapshot>> {
        self.0.get(&id).filter(|it| !has_outgrown_its_share(it))
    }

    pub fn put(&self, snapshot: Arc<Snapshot>) {
        self.0.insert(snapshot.id, snapshot);
    }
}

/// An earlier version took catalogues of any size. Their schemas are parsed as turns need them, and
/// once that comes to the limit, the account is loaded afresh with none parsed.
fn has_outgrown_its_share(snapshot: &Snapshot) -> bool {
    snapshot.footprint > MAX_CATALOG_BYTES
        && snapshot.account.footprint_in_use() > MAX_CATALOG_BYTES
}
