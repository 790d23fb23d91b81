//! A reader's place in the event feed.
//!
//! A restore or a failover can lose the end of the log, and its positions are then given out again. So
//! a cursor also holds a check of the event that it follows, or it would skip the new events silently.

use std::fmt;
use std::str::FromStr;

use uuid::Uuid;

use super::Position;
use crate::id::EventId;

// Clients may hold a cursor as 18 digits or as an integer. One with a check is a 1, twelve digits of
// position and five of check. A smaller number is a bare position, as earlier versions gave out.
const HAS_CHECK: i64 = 10_i64.pow(17);
const CHECKS: i64 = 10_i64.pow(5);

/// The default is the beginning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    pub position: Position,
    check: Option<i64>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected the \"next\" of an earlier page")]
pub struct MalformedCursor;

impl Cursor {
    pub fn after(position: Position, id: EventId) -> Self {
        let fits = position.0 < HAS_CHECK / CHECKS;
        let check = fits.then(|| check_of(id));
        Self { position, check }
    }

    /// Whether it is from a part of the log that no longer exists. `found` is the event that is now at
    /// its position. None there, before the `head`, means only that the event has been swept.
    pub fn is_lost(self, head: Position, found: Option<EventId>) -> bool {
        match (self.check, found) {
            (Some(check), Some(found)) => check != check_of(found),
            _ => self.position > head,
        }
    }
}

/// The end of an id is random.
fn check_of(id: EventId) -> i64 {
    let (_, end) = Uuid::from(id).as_u64_pair();
    end.cast_signed().rem_euclid(CHECKS)
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.check {
            Some(check) => (HAS_CHECK + self.position.0 * CHECKS + check).fmt(f),
            None => self.position.0.fmt(f),
        }
    }
}

impl FromStr for Cursor {
    type Err = MalformedCursor;

    fn from_str(text: &str) -> Result<Self, MalformedCursor> {
        let (position, check) = match text.parse() {
            Ok(number @ HAS_CHECK..) => ((number - HAS_CHECK) / CHECKS, Some(number % CHECKS)),
            Ok(number @ 0..) => (number, None),
            _ if text.is_empty() => (0, None),
            _ => return Err(MalformedCursor),
        };
        let position = Position(position);
        Ok(Self { position, check })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(number: u128) -> EventId {
        Uuid::from_u128(number).into()
    }

    #[test]
    fn a_cursor_is_lost_with_its_event_but_not_when_that_is_swept() {
        let cursor = Cursor::after(Position(7), id(42));
        assert_eq!(cursor.to_string().parse(), Ok(cursor));
        assert!(!cursor.is_lost(Position(9), Some(id(42))));
        assert!(!cursor.is_lost(Position(9), None));
        assert!(cursor.is_lost(Position(9), Some(id(43))));
        assert!(cursor.is_lost(Position(6), None));
    }

    #[test]
    fn a_bare_position_still_works() {
        let cursor: Cursor = "7".parse().unwrap();
        assert_eq!(cursor.position, Position(7));
        assert!(!cursor.is_lost(Position(9), Some(id(43))));
    }
}
