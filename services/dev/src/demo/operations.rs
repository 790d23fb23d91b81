//! The host's half of an interaction: it offers changes under opaque references, and performs one
//! only when its owner confirms it and the ledger still allows it.

use std::collections::HashMap;
use std::time::Duration;

use chrono::Utc;
use forgium_core::time::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::expenses::{Ledger, LedgerEdit};
use super::expiring::Expiring;
use super::verify::Caller;
use crate::random_secret;

const OFFER_LIFETIME: Duration = Duration::from_secs(10 * 60);
const MAX_OPTIONS: usize = 8;

/// The terminal statuses that Forgium's `operation-results` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Completed,
    Cancelled,
    Failed,
}

pub struct Settled {
    pub status: Status,
    pub conversation_id: String,
}

/// What one preparation offered. A selection and the confirmation that follows share one offer, so
/// they expire together and settle once.
struct Offer {
    caller: Caller,
    expires_at: Timestamp,
    /// Each change under its option reference.
    options: Vec<(String, LedgerEdit)>,
    outcome: Option<Status>,
}

pub struct Operations {
    ledgers: HashMap<String, Ledger>,
    offers: Expiring<Offer>,
}

impl Default for Operations {
    fn default() -> Self {
        Self {
            ledgers: HashMap::new(),
            offers: Expiring::new(OFFER_LIFETIME),
        }
    }
}

impl Operations {
    pub fn ledger(&mut self, user_id: &str) -> &mut Ledger {
        self.ledgers.entry(user_id.to_owned()).or_default()
    }

    /// The reply to a preparation call. It changes no expense.
    pub fn prepare(&mut self, caller: &Caller, candidates: Vec<LedgerEdit>) -> Value {
        let ledger = self.ledger(&caller.subject_id);
        let eligible = candidates
            .into_iter()
            .filter(|change| ledger.allows(change));
        // Too many matches are still a selection, never `not_found`.
        let options = eligible.take(MAX_OPTIONS);
        let offer = Offer {
            caller: caller.clone(),
            expires_at: Timestamp::from(Utc::now()) + OFFER_LIFETIME,
            options: options.map(|change| (random_secret(), change)).collect(),
            outcome: None,
        };
        let offer_ref = random_secret();
        let reply = match offer.options.as_slice() {
            [] => return json!({"status": "not_found"}),
            [only] => offer.confirmation(&offer_ref, only, ledger),
            _ => offer.selection(&offer_ref, ledger),
        };
        self.offers.add(&offer_ref, offer);
        reply
    }

    /// The confirmation for the option that the user picked.
    pub fn select(&mut self, user_id: &str, offer_ref: &str, option_ref: &str) -> Option<Value> {
        let (offer, ledger) = self.offer(user_id, offer_ref)?;
        let option = offer.option(option_ref)?;
        let is_open = offer.outcome.is_none();
        is_open.then(|| offer.confirmation(offer_ref, option, ledger))
    }

    /// Performs the change if it is still allowed. Asking again gives the first outcome again.
    pub fn confirm(&mut self, user_id: &str, operation_ref: &str) -> Option<Settled> {
        let (offer_ref, option_ref) = operation_ref.split_once('.')?;
        let (offer, ledger) = self.offer(user_id, offer_ref)?;
        let (_, change) = offer.option(option_ref)?.clone();
        Some(offer.settle(|| {
            if !ledger.allows(&change) {
                return Status::Failed;
            }
            ledger.apply(&change);
            Status::Completed
        }))
    }

    /// Withdraws the offer behind an operation reference or a selection reference.
    pub fn cancel(&mut self, user_id: &str, reference: &str) -> Option<Settled> {
        let (offer, _) = self.offer(user_id, reference.split('.').next()?)?;
        Some(offer.settle(|| Status::Cancelled))
    }

    /// Another user's offer looks the same as an expired or an invented one.
    fn offer(&mut self, user_id: &str, offer_ref: &str) -> Option<(&mut Offer, &mut Ledger)> {
        let offer = self.offers.get(offer_ref)?;
        let ledger = self.ledgers.get_mut(user_id)?;
        (offer.caller.subject_id == user_id).then_some((offer, ledger))
    }
}

impl Offer {
    fn option(&self, option_ref: &str) -> Option<&(String, LedgerEdit)> {
        self.options.iter().find(|(known, _)| known == option_ref)
    }

    fn settle(&mut self, decide: impl FnOnce() -> Status) -> Settled {
        Settled {
            status: *self.outcome.get_or_insert_with(decide),
            conversation_id: self.caller.conversation_id.clone(),
        }
    }

    fn confirmation(
        &self,
        offer_ref: &str,
        option: &(String, LedgerEdit),
        ledger: &Ledger,
    ) -> Value {
        let (option_ref, change) = option;
        json!({
            "status": "confirmation_required",
            "confirmation": {
                "operation": change.operation(),
                "operation_ref": format!("{offer_ref}.{option_ref}"),
                "expires_at": self.expires_at,
                "preview": ledger.preview(change, self.caller.language),
            },
        })
    }

    fn selection(&self, offer_ref: &str, ledger: &Ledger) -> Value {
        let options = self.options.iter().map(|(option_ref, change)| {
            let label = ledger.preview(change, self.caller.language).label();
            json!({"option_ref": option_ref, "label": label})
        });
        json!({
            "status": "selection_required",
            "selection": {
                "operation": self.options[0].1.operation(),
                "selection_ref": offer_ref,
                "expires_at": self.expires_at,
                "options": Value::from_iter(options),
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prepare(operations: &mut Operations, query: &str) -> Value {
        let caller = Caller {
            subject_id: "ana".into(),
            conversation_id: "conversation".into(),
            language: Default::default(),
        };
        let candidates = operations.ledger("ana").cancellations(query);
        operations.prepare(&caller, candidates)
    }

    fn confirm(operations: &mut Operations, user_id: &str, reply: &Value) -> Option<Status> {
        let reference = reply["confirmation"]["operation_ref"].as_str().unwrap();
        Some(operations.confirm(user_id, reference)?.status)
    }

    #[test]
    fn the_eligible_matches_decide_the_branch() {
        for (query, status) in [
            ("el gasto del ascensor", "confirmation_required"),
            ("internet de julio", "confirmation_required"),
            ("the August internet bill", "confirmation_required"),
            ("cancelar el gasto de internet", "selection_required"),
            ("limpieza", "not_found"),
            ("la pileta", "not_found"),
        ] {
            let reply = prepare(&mut Operations::default(), query);
            assert_eq!(reply["status"], status, "{query}");
        }
    }

    #[test]
    fn a_confirmation_is_checked_again_and_performed_once() {
        let operations = &mut Operations::default();
        let [first, second] = [(); 2].map(|()| prepare(operations, "ascensor"));
        operations.ledger("someone else");

        assert_eq!(confirm(operations, "someone else", &first), None);
        assert_eq!(confirm(operations, "ana", &first), Some(Status::Completed));
        assert_eq!(confirm(operations, "ana", &first), Some(Status::Completed));
        assert_eq!(confirm(operations, "ana", &second), Some(Status::Failed));
    }
}
