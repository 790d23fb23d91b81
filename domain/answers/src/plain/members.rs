//! Which members of a record are worth showing, and which one names it.

use forgium_text::humanise;

use crate::facts::{FactId, Facts, Kind, Role, Typed};
use crate::focus::{Focus, Weight};

pub struct Members<'a> {
    pub facts: &'a Facts<'a>,
    pub focus: &'a Focus<'a>,
}

impl Members<'_> {
    /// The value that a record is known by: its name, else its code, else its first text.
    pub fn identity(&self, id: FactId) -> Option<FactId> {
        if self.facts[id].is_scalar() {
            return Some(id);
        }
        let ranked = |member| Some((self.rank_as_identity(member)?, member));
        let (_, best) = self.facts.children(id).filter_map(ranked).min()?;
        Some(best)
    }

    /// The members that say something.
    pub fn telling(&self, record: FactId) -> Vec<FactId> {
        let facts = self.facts;
        let has_money = facts.subtree(record).any(|id| is_money(facts, id));
        let is_telling = |&id: &FactId| match self.focus.weight(id) {
            Weight::Redundant => !has_money,
            Weight::Asked if facts[id].value == Typed::List => true,
            Weight::Asked => has_content(facts, id),
            _ => has_content(facts, id) && !is_unset(facts, id),
        };
        facts.children(record).filter(is_telling).collect()
    }

    /// At most `most` of `members`: the identity, and then the others in the host's order.
    pub fn most_telling(
        &self,
        members: &[FactId],
        identity: Option<FactId>,
        most: usize,
    ) -> Vec<FactId> {
        let mut shown = members.to_vec();
        shown.sort_by_cached_key(|&id| (Some(id) != identity, self.focus.weight(id)));
        shown.truncate(most);
        shown.sort_by_key(|&id| (Some(id) != identity, id));
        shown
    }

    /// The lowest is the best.
    fn rank_as_identity(&self, member: FactId) -> Option<u8> {
        let (field, weight) = (self.facts.field_of(member), self.focus.weight(member));
        let is_text = matches!(self.facts[member].value, Typed::Text(_));
        if !self.facts[member].is_scalar() || weight == Weight::Redundant {
            None
        } else if field.role == Role::Key || (is_text && field.holds_name()) {
            Some(0)
        } else if field.holds_identifier() && weight != Weight::Technical {
            Some(1)
        } else if is_text && weight < Weight::FreeText && !field.holds_free_text() {
            Some(2)
        } else {
            field.holds_identifier().then_some(3)
        }
    }
}

/// Whether it is money in a known currency.
pub fn is_money(facts: &Facts, id: FactId) -> bool {
    let amount = facts[id].amount();
    amount.is_some_and(|it| matches!(it.kind, Kind::Money(Some(_))))
}

pub fn has_content(facts: &Facts, id: FactId) -> bool {
    let is_value = |inner| facts.field_of(inner).role != Role::Key;
    let mut inside = facts.subtree(id);
    inside.any(|inner| facts[inner].is_scalar() && (inner == id || is_value(inner)))
}

/// Some languages cannot leave a field out, and send a reference to 0 or the start of time instead.
fn is_unset(facts: &Facts, id: FactId) -> bool {
    const STARTS_OF_TIME: [&str; 2] = ["0001-01-01T00:00:00Z", "1970-01-01T00:00:00Z"];

    let raw = facts[id].raw;
    let is_reference = || humanise(facts.field_of(id).name).ends_with(" id");
    STARTS_OF_TIME.iter().any(|it| raw == it) || (*raw == 0 && is_reference())
}
