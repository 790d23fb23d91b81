//! Whether a message may become a turn. Nothing is recorded about one that may not.

use std::sync::Arc;
use std::time::{Duration, Instant};

use forgium_conversation::{MAX_TURNS_PER_MINUTE, Message, Turn};
use forgium_core::account::Limits;
use forgium_core::id::ConversationId;
use forgium_log::Grant;
use forgium_ocr::Ocr;
use forgium_receipts::Image;
use forgium_store::{Recall, Snapshot, Store, Thread, fresh_id};

use crate::image::Attachment;
use crate::in_flight::{InFlight, MAX_TURNS_OF_AN_ACCOUNT, Seat};

#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    #[error("The API key is unknown or revoked.")]
    KeyRevoked,
    #[error("A conversation takes at most {MAX_TURNS_PER_MINUTE} messages a minute.")]
    ConversationTooFast,
    #[error("This user has reached the account's limit of turns a minute.")]
    UserTooFast { wait: Duration },
    #[error("The account has reached its limit of tokens for this UTC day.")]
    TokensSpent { wait: Duration },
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

impl Admitted {
    pub(crate) fn turn(&self) -> Turn<'_> {
        let settings = &self.snapshot.account.settings;
        Turn {
            catalog: self.snapshot.catalog(),
            conversation: &self.recall.conversation,
            message: &self.message.text,
            locale: self.message.locale(settings),
            now: forgium_log::now(),
        }
    }
}

pub struct Admission {
    store: Store,
    in_flight: InFlight,
    ocr: Ocr,
}

impl Admission {
    pub(crate) fn new(store: Store) -> Self {
        Self {
            store,
            in_flight: InFlight::new(),
            ocr: Ocr::new(forgium_ocr::Limits::default()),
        }
    }

    pub async fn admit(&self, grant: Grant, mut message: Message) -> Result<Admitted, Rejection> {
        let (store, started) = (&self.store, Instant::now());
        let new_conversation = || fresh_id::<ConversationId>().to_string();
        let conversation_id = message
            .conversation_id
            .take()
            .unwrap_or_else(new_conversation);
        // Any version will do here: an account's pseudonyms never change.
        let known = store.accounts().at_version(grant.account_id, None).await?;
        let thread = known.thread(&message.user_id, &conversation_id);

        let seat = self.in_flight.take_seat(thread)?;
        let recall = store.conversations().recall(thread).await?;
        // A turn that could not be committed is refused before it pays for a model.
        store.database().writes().check_after_failure().await?;
        let snapshot = store
            .accounts()
            .at_version(grant.account_id, Some(recall.account_version))
            .await?;
        if !snapshot.account.keys.contains_key(&grant.key_id) {
            return Err(Rejection::KeyRevoked);
        }
        if seat.number_in_minute(recall.turns_in_last_minute) > MAX_TURNS_PER_MINUTE {
            return Err(Rejection::ConversationTooFast);
        }
        self.enforce(snapshot.account.settings.limits, thread)
            .await?;
        let attach = |image| self.attach(&snapshot, image);
        let attachment = message.image.take().map(attach).transpose()?;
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

    /// An account that sets no limit pays no round trip for them.
    async fn enforce(&self, limits: Limits, thread: Thread) -> Result<(), Rejection> {
        let allowances = self.store.allowances();
        if limits.tokens_per_day.is_some() {
            let spent = allowances.tokens_spent_today(thread.account_id).await?;
            if let Some(wait) = limits.wait_for_tokens(spent, forgium_log::now()) {
                return Err(Rejection::TokensSpent { wait });
            }
        }
        if let Some(most) = limits.turns_per_user_minute
            && let Some(wait) = allowances.count_turn(thread.subject, most).await?
        {
            return Err(Rejection::UserTooFast { wait });
        }
        Ok(())
    }

    fn attach(&self, account: &Snapshot, image: Image) -> Result<Attachment, Rejection> {
        if !account.catalog().reads_images() {
            return Ok(Attachment::Unwanted);
        }
        let job = self.ocr.enqueue(account.id, image);
        job.map(Attachment::Queued)
            .map_err(|_| Rejection::ImagesBusy)
    }
}
