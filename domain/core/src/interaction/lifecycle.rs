//! An interaction is opened, then ends exactly once: reported by the host, or expired.

use crate::event::{
    Event, InteractionExpired, InteractionOpened, InteractionReported, TerminalStatus,
};
use crate::pseudonym::Pseudonym;
use crate::time::Timestamp;

/// The host's report of how an operation ended.
#[derive(Clone, Copy)]
pub struct Report {
    pub subject: Pseudonym,
    pub conversation: Pseudonym,
    pub status: TerminalStatus,
}

#[derive(Debug, PartialEq, Eq)]
pub enum NotReportable {
    /// There is none, or it belongs to another user or conversation.
    Unknown,
    NotPending,
    Expired,
}

#[derive(Debug, Default)]
pub enum State {
    #[default]
    Unknown,
    Pending(InteractionOpened),
    Reported(InteractionOpened),
    Expired(InteractionOpened),
}

impl State {
    #[must_use]
    pub fn evolve(self, event: &Event) -> Self {
        match (self, event) {
            (_, Event::InteractionOpened(opened)) => Self::Pending(opened.clone()),
            (Self::Pending(opened), Event::InteractionReported(_)) => Self::Reported(opened),
            (Self::Pending(opened), Event::InteractionExpired(_)) => Self::Expired(opened),
            (state, _) => state,
        }
    }

    pub fn report(&self, report: Report, now: Timestamp) -> Result<Event, NotReportable> {
        let (Self::Pending(opened) | Self::Reported(opened) | Self::Expired(opened)) = self else {
            return Err(NotReportable::Unknown);
        };
        if (opened.subject, opened.conversation) != (report.subject, report.conversation) {
            return Err(NotReportable::Unknown);
        }
        match self {
            Self::Reported(_) => Err(NotReportable::NotPending),
            Self::Pending(_) if now < opened.expires_at => Ok(Event::from(InteractionReported {
                interaction_id: opened.interaction_id,
                operation: opened.operation.clone(),
                status: report.status,
            })),
            _ => Err(NotReportable::Expired),
        }
    }

    pub fn expire(&self, now: Timestamp) -> Option<Event> {
        match self {
            Self::Pending(opened) if opened.expires_at <= now => {
                Some(Event::from(InteractionExpired {
                    interaction_id: opened.interaction_id,
                    operation: opened.operation.clone(),
                }))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;
    use uuid::Uuid;

    use super::*;
    use crate::fixtures::{now, seeded};
    use crate::interaction::Kind;

    const LIFETIME: u64 = 60;
    const OURS: Pseudonym = Pseudonym(Uuid::from_u128(1));
    const THEIRS: Pseudonym = Pseudonym(Uuid::from_u128(2));
    const REPORT: Report = Report {
        subject: OURS,
        conversation: OURS,
        status: TerminalStatus::Completed,
    };

    fn after(seconds: u64) -> Timestamp {
        now() + Duration::from_secs(seconds)
    }

    fn pending() -> State {
        State::Pending(InteractionOpened {
            interaction_id: Uuid::nil().into(),
            run_id: Uuid::nil().into(),
            subject: OURS,
            conversation: OURS,
            kind: Kind::Confirmation,
            operation: "cancel_expense".into(),
            expires_at: after(LIFETIME),
        })
    }

    #[test]
    fn another_user_or_conversation_learns_nothing() {
        for report in [
            Report {
                subject: THEIRS,
                ..REPORT
            },
            Report {
                conversation: THEIRS,
                ..REPORT
            },
        ] {
            assert_eq!(pending().report(report, now()), Err(NotReportable::Unknown));
        }
    }

    #[test]
    fn the_deadline_binds_before_the_expiry_is_recorded() {
        assert_eq!(
            pending().report(REPORT, after(LIFETIME)),
            Err(NotReportable::Expired)
        );
    }

    #[test]
    fn a_second_report_is_refused() {
        let reported = pending().evolve(&pending().report(REPORT, now()).unwrap());
        assert_eq!(
            reported.report(REPORT, now()),
            Err(NotReportable::NotPending)
        );
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn it_ends_at_most_once_and_is_never_reported_late(
            attempts in prop::collection::vec((any::<bool>(), 0..2 * LIFETIME), 0..8),
        ) {
            let (mut state, mut endings) = (pending(), 0);
            for (is_report, seconds) in attempts {
                let event = match is_report {
                    true => state.report(REPORT, after(seconds)).ok(),
                    false => state.expire(after(seconds)),
                };
                if let Some(event) = event {
                    prop_assert_eq!(is_report, seconds < LIFETIME);
                    state = state.evolve(&event);
                    endings += 1;
                }
            }
            prop_assert!(endings <= 1);
        }
    }
}
