//! An account as it was at one version. A snapshot never changes, so turns share it without a lock.

use std::collections::HashMap;
use std::sync::Arc;

use forgium_core::account::{Account, Refusal};
use forgium_core::audit::Chain;
use forgium_core::capability::{Definition, Revision};
use forgium_core::catalog::{Catalog, HTTP_CHANNEL};
use forgium_core::event::{Event, Version};
use forgium_core::id::{AccountId, CapabilityId};
use forgium_core::manifest::Replacement;
use forgium_core::pseudonym::Pseudonyms;
use forgium_core::time::Timestamp;
use forgium_log::{Connection, Error, Result};
use forgium_routing::CatalogIndex;
use secrecy::SecretString;

use crate::Thread;
use crate::vault::{CREDENTIAL_PREFIX, PSEUDONYM_KEY, Vault};

/// An account at one version, with its secrets.
pub struct Snapshot {
    pub id: AccountId,
    pub account: Account,
    pub index: Arc<CatalogIndex>,
    pub pseudonyms: Pseudonyms,
    /// When a capability or a feature flag last changed.
    pub catalog_changed_at: Timestamp,
    credentials: HashMap<String, SecretString>,
    pub(crate) chain: Chain,
    pub(crate) changed_at: Timestamp,
    /// [`Account::footprint`], added up once.
    pub(crate) footprint: usize,
}

impl Snapshot {
    pub fn catalog(&self) -> &Catalog {
        self.index.catalog()
    }

    pub fn credential(&self, credential_ref: &str) -> Option<&SecretString> {
        self.credentials.get(credential_ref)
    }

    pub fn thread(&self, user_id: &str, conversation_id: &str) -> Thread {
        Thread {
            account_id: self.id,
            subject: self.pseudonyms.subject(user_id),
            conversation: self.pseudonyms.conversation(conversation_id),
        }
    }

    /// Folds the events between `base` and the end of `chain`, and opens the account's secrets.
    pub(crate) async fn load(
        connection: &mut Connection,
        vault: &Vault,
        id: AccountId,
        base: Option<&Self>,
        chain: Chain,
    ) -> Result<Self> {
        let mut account = base.map(|base| base.account.clone()).unwrap_or_default();
        let mut index = base.map(|base| Arc::clone(&base.index));
        let mut version = base.map(|base| base.chain.version()).unwrap_or_default();
        let mut changed_at = Timestamp::default();
        let mut catalog_changed_at = base.map(|it| it.catalog_changed_at).unwrap_or_default();
        while version < chain.version() {
            let page = forgium_log::stream_page(&mut *connection, id, id, version).await?;
            if page.is_empty() {
                break;
            }
            for recorded in page {
                let event = recorded.decode()?;
                // These events are frequent and leave the catalogue alone, so its index is kept.
                if !matches!(event, Event::SubjectErased(_) | Event::RetentionSwept(_)) {
                    index = None;
                }
                (version, changed_at) = (recorded.version, recorded.envelope.at);
                if changes_catalog(&event, &account) {
                    catalog_changed_at = changed_at;
                }
                let applied = account.apply(version, changed_at, event);
                applied.map_err(|cause| recorded.undecodable(cause))?;
                // Other accounts' turns share this thread, and a large catalogue is long to decode.
                tokio::task::yield_now().await;
            }
        }

        let secrets = vault.all(connection, id.into()).await?;
        let pseudonym_key = secrets.iter().find(|(name, _)| name == PSEUDONYM_KEY);
        let (_, pseudonym_key) =
            pseudonym_key.ok_or(Error::Unusable("an account has no pseudonym key"))?;
        let credentials = secrets.iter().filter_map(|(name, secret)| {
            let credential_ref = name.strip_prefix(CREDENTIAL_PREFIX)?.to_owned();
            Some((credential_ref, str::from_utf8(secret).ok()?.into()))
        });
        let new_index = || Arc::new(CatalogIndex::new(Catalog::of(&account, HTTP_CHANNEL)));
        Ok(Self {
            id,
            index: index.unwrap_or_else(new_index),
            footprint: account.footprint(),
            account,
            pseudonyms: Pseudonyms::new(pseudonym_key),
            credentials: credentials.collect(),
            chain,
            changed_at,
            catalog_changed_at,
        })
    }

    /// The definition and domain that a capability had at `revision`.
    pub(crate) async fn definition_at(
        &self,
        connection: &mut Connection,
        id: CapabilityId,
        revision: Revision,
    ) -> Result<Result<Replacement, Refusal>> {
        let Some(version) = self.account.definition_version(id, revision) else {
            return Ok(Err(Refusal::NotFound("revision")));
        };
        let page =
            forgium_log::stream_page(connection, self.id, self.id, Version(version.0 - 1)).await?;
        let missing = || Error::Unusable("a revision is missing from the log");
        let recorded = page.first().ok_or_else(missing)?;
        let (domain, stored) = match recorded.decode()? {
            Event::CapabilityPublished(published) => (published.domain, published.capability),
            Event::CapabilityRevised(revised) => (revised.domain, revised.capability),
            _ => return Err(missing()),
        };
        let definition =
            Definition::from_stored(&stored).map_err(|cause| recorded.undecodable(cause))?;
        Ok(Ok(Replacement {
            domain: Some(domain),
            definition: Arc::new(definition),
        }))
    }
}

fn changes_catalog(event: &Event, account: &Account) -> bool {
    match event {
        Event::CapabilityPublished(_)
        | Event::CapabilityRevised(_)
        | Event::CapabilityDisabled(_)
        | Event::CapabilityEnabled(_)
        | Event::CapabilityDeleted(_) => true,
        Event::SettingsChanged(it) => it.settings.feature_flags != account.settings.feature_flags,
        _ => false,
    }
}
