//! Lends the write side to the queries of a node that has it.

use forgium_core::event::TranscriptRead;
use forgium_core::id::AccountId;
use forgium_core::pseudonym::Pseudonyms;
use forgium_log::{Grant, Result};
use forgium_query::Witness;
use forgium_store::{Commit, Store};
use futures_util::future::BoxFuture;

pub struct StoreWitness(pub Store);

impl Witness for StoreWitness {
    fn pseudonyms(&self, account_id: AccountId) -> BoxFuture<'_, Result<Pseudonyms>> {
        Box::pin(async move {
            let account = self.0.accounts().at_version(account_id, None).await?;
            Ok(account.pseudonyms.clone())
        })
    }

    fn record(&self, reader: Grant, reading: TranscriptRead) -> BoxFuture<'_, Result<()>> {
        Box::pin(self.0.appender().commit(Commit {
            account_id: reader.account_id,
            actor: reader.actor(),
            events: vec![reading.into()],
            text: None,
        }))
    }
}
