//! Whether a message may become a turn. Nothing is recorded about one that may not.

use std::sync::Arc;
use std::time::{Duration, Instant};

use forgium_conversation::{MAX_TURNS_PER_MINUTE, Message, Turn};
use forgium_core::account::Limits;
use forgium_core::id::ConversationId;
use forgium_log::Grant;
use forgium_ocr::Ocr;
use forgium_receipts::Image;
use forgium_routing::CatalogIndex;
use forgium_store::{Bearer, Recall, Snapshot, Store, Thread, TurnKey, fresh_id};

use crate::image::Attachment;
use crate::in_flight::{InFlight, MAX_TURNS_OF_AN_ACCOUNT, Seat};
use crate::retries::Retries;

#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    #[error("The key or session token is unknown, expired or revoked.")]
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
    #[error("This user has sent another message with this Idempotency-Key.")]
    KeyReused,
    #[error(
        "This message has been answered, and its reply is not kept, either because it prepared an \
         operation or because it has expired. Send it with a new Idempotency-Key to run it again."
    )]
    ReplyNotKept,
    #[error("An earlier sending of this message is still being answered.")]
    StillRunning,
    #[error(transparent)]
    Store(#[from] forgium_log::Error),
}

#[expect(clippy::large_enum_variant, reason = "the large one is the usual one")]
pub enum Entry {
    Admitted(Admitted),
    /// The message has run already, and this is its reply, as JSON.
    Repeated(String),
}

/// A turn that is about to run, with all that it needs from the database.
pub struct Admitted {
    pub(crate) grant: Grant,
    pub(crate) snapshot: Arc<Snapshot>,
    /// The capabilities that this user can call.
    pub(crate) index: Arc<CatalogIndex>,
    pub(crate) thread: Thread,
    pub(crate) recall: Recall,
    pub(crate) conversation_id: String,
    pub(crate) message: Message,
    pub(crate) attachment: Option<Attachment>,
    pub(crate) key: Option<TurnKey>,
    pub(crate) started: Instant,
    pub(crate) deadline: Instant,
    seat: Seat,
}

impl Admitted {
    pub(crate) fn turn(&self) -> Turn<'_> {
        let settings = &self.snapshot.account.settings;
        Turn {
            catalog: self.index.catalog(),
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
    retries: Retries,
    ocr: Ocr,
    turn_timeout: Duration,
}

impl Admission {
    pub(crate) fn new(store: Store, turn_timeout: Duration) -> Self {
        Self {
            retries: Retries::new(store.clone(), turn_timeout),
            store,
            in_flight: InFlight::new(),
            ocr: Ocr::new(forgium_ocr::Limits::default()),
            turn_timeout,
        }
    }

    pub async fn admit(
        &self,
        bearer: &Bearer,
        message: Message,
        idempotency_key: Option<&str>,
    ) -> Result<Entry, Rejection> {
        let mut admitted = self.load(bearer, message).await?;
        if let Some(key) = idempotency_key {
            let digest = admitted.message.digest();
            let key = TurnKey::new(&admitted.snapshot, admitted.thread, key, &digest);
            // Boxed, so that a message with no key does not carry room for the wait.
            if let Some(reply) = Box::pin(self.retries.earlier_reply(key)).await? {
                return Ok(Entry::Repeated(reply));
            }
            admitted.key = Some(key);
            admitted.deadline = Instant::now() + self.turn_timeout;
        }
        let limited = self.apply_limits(&mut admitted).await;
        if let Some(key) = admitted.key.filter(|_| limited.is_err()) {
            Box::pin(self.store.turn_keys().release(key)).await;
        }
        limited.map(|()| Entry::Admitted(admitted))
    }

    async fn load(&self, bearer: &Bearer, message: Message) -> Result<Admitted, Rejection> {
        let (store, grant, started) = (&self.store, bearer.grant, Instant::now());
        let new_conversation = || fresh_id::<ConversationId>().to_string();
        let conversation_id = message
            .conversation_id
            .clone()
            .unwrap_or_else(new_conversation);
        // Any version will do here: an account's pseudonyms never change.
        let known = store.accounts().at_version(grant.account_id, None).await?;
        let thread = known.thread(&message.identity.user_id, &conversation_id);

        let seat = self.in_flight.take_seat(thread)?;
        let recall = store.conversations().recall(thread).await?;
        // A turn that could not be committed is refused before it pays for a model.
        store.database().writes().check_after_failure().await?;
        let snapshot = store
            .accounts()
            .at_version(grant.account_id, Some(recall.account_version))
            .await?;
        if !store.grants().is_current(bearer, &snapshot).await? {
            return Err(Rejection::KeyRevoked);
        }
        Ok(Admitted {
            grant,
            index: snapshot.index.for_user(&message.identity),
            snapshot,
            thread,
            recall,
            conversation_id,
            message,
            attachment: None,
            key: None,
            started,
            deadline: started + self.turn_timeout,
            seat,
        })
    }

    /// A retry that gets its first reply again counts against none of these.
    async fn apply_limits(&self, admitted: &mut Admitted) -> Result<(), Rejection> {
        let committed = admitted.recall.turns_in_last_minute;
        if admitted.seat.number_in_minute(committed) > MAX_TURNS_PER_MINUTE {
            return Err(Rejection::ConversationTooFast);
        }
        let limits = match admitted.snapshot.account.settings.limits {
            limits if admitted.grant.is_session => limits.for_a_session(),
            limits => limits,
        };
        self.enforce(limits, admitted.thread).await?;
        let attach = |image| self.attach(admitted.thread, &admitted.index, image);
        admitted.attachment = admitted.message.image.take().map(attach).transpose()?;
        Ok(())
    }

    /// A key of an account that sets no limit pays no round trip for them.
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

    fn attach(
        &self,
        thread: Thread,
        index: &CatalogIndex,
        image: Image,
    ) -> Result<Attachment, Rejection> {
        if !index.catalog().reads_images() {
            return Ok(Attachment::Unwanted);
        }
        let job = self.ocr.enqueue(thread.account_id, image);
        job.map(Attachment::Queued)
            .map_err(|_| Rejection::ImagesBusy)
    }
}
