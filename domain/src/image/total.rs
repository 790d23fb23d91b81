//! Which amount is the total. A label is one witness; what was paid and what the other amounts add
//! up to are more, and they can outvote a misread digit.

use std::collections::BTreeSet;

use super::amounts::{Amount, Cents, Role};
use super::ballot::Ballot;

/// Met by two readings of a labelled total, or by one and the arithmetic.
const FLOOR: f32 = 1.3;
const LEAD: f32 = 0.7;

const LAST_TOTAL: f32 = 1.0;
const EARLIER_TOTAL: f32 = 0.4;
const PAID_EXACTLY: f32 = 0.6;
const MENTIONED: f32 = 0.2;
const PAID_LESS_CHANGE: f32 = 1.6;
const NET_PLUS_TAX: f32 = 0.9;
const SUM_OF_LINES_ABOVE: f32 = 1.0;
/// What the payment implies, though no reading shows it. It never wins, but it casts doubt.
const IMPLIED: f32 = 0.75;

/// Cash is rounded to the nearest 5 or 10 cents.
const COIN: Cents = 5;
const MAX_ADDENDS: usize = 8;

pub fn total(readings: &[Vec<Amount>]) -> Option<Cents> {
    let all = readings.concat();
    let seen = values(&all, |_| true);
    let mut votes: Vec<_> = readings
        .iter()
        .flat_map(|amounts| by_label(amounts))
        .collect();
    let settled = paid_less_change(&all);
    if settled.is_disjoint(&seen) {
        votes.extend(readings.iter().filter_map(|amounts| implied(amounts)));
    }
    votes.extend(
        settled
            .intersection(&seen)
            .map(|&cents| (cents, PAID_LESS_CHANGE)),
    );
    votes.extend(
        net_plus_tax(&all)
            .intersection(&seen)
            .map(|&cents| (cents, NET_PLUS_TAX)),
    );

    let payable = &values(&all, |role| {
        matches!(role, Role::Due | Role::Total | Role::Paid)
    }) | &(&settled & &seen);
    let adjustments = values(&all, |role| role == Role::Rounding);
    let rounded = |cents: Cents| {
        let is_rounding = |to: &Cents| {
            let step = (to - cents).abs();
            to % COIN == 0 && (step <= COIN / 2 || step < 2 * COIN && adjustments.contains(&step))
        };
        payable
            .iter()
            .copied()
            .find(is_rounding)
            .filter(|_| cents % COIN != 0)
            .unwrap_or(cents)
    };
    let ballot: Ballot<_> = votes
        .into_iter()
        .map(|(cents, weight)| (rounded(cents), weight))
        .collect();
    ballot.winner(FLOOR, LEAD)
}

/// The one amount that has this role, such as the tax.
pub fn only(readings: &[Vec<Amount>], role: Role) -> Option<Cents> {
    let with_role = readings
        .iter()
        .flatten()
        .filter(|it| it.role == role && it.cents > 0);
    let ballot: Ballot<_> = with_role.map(|it| (it.cents, it.confidence)).collect();
    ballot.winner(FLOOR, LEAD)
}

fn by_label(amounts: &[Amount]) -> Vec<(Cents, f32)> {
    let amounts: Vec<&Amount> = amounts.iter().filter(|amount| amount.cents > 0).collect();
    let last_total = last_total(&amounts);
    let gave_change = amounts.iter().any(|amount| amount.role == Role::Change);
    let weigh = |(at, amount): (usize, &&Amount)| {
        let weight = match amount.role {
            _ if Some(at) == last_total && sums_up(&amounts[..at], amount.cents) => {
                LAST_TOTAL + SUM_OF_LINES_ABOVE
            }
            _ if Some(at) == last_total => LAST_TOTAL,
            Role::Due | Role::Total => EARLIER_TOTAL,
            Role::Paid if !gave_change => PAID_EXACTLY,
            Role::Subtotal | Role::Rounding => MENTIONED,
            _ => return None,
        };
        // Tesseract doubts many a figure that it has read well, so its doubt only halves a vote.
        Some((amount.cents, weight * (1.0 + amount.confidence) / 2.0))
    };
    amounts.iter().enumerate().filter_map(weigh).collect()
}

fn last_total(amounts: &[&Amount]) -> Option<usize> {
    let is_total = |amount: &&Amount| matches!(amount.role, Role::Due | Role::Total);
    let Some(first) = amounts.iter().position(is_total) else {
        return unnamed_total(amounts);
    };
    // Totals that follow the payment are of something else.
    let is_payment = |amount: &&&Amount| matches!(amount.role, Role::Paid | Role::Change);
    let unpaid = amounts[first..]
        .iter()
        .take_while(|it| !is_payment(it))
        .count();
    let totals = &amounts[..first + unpaid];
    let due = totals.iter().rposition(|amount| amount.role == Role::Due);
    due.or_else(|| totals.iter().rposition(is_total))
}

/// A banking app shows its one amount with no label, and some tills go from subtotal to payment.
fn unnamed_total(amounts: &[&Amount]) -> Option<usize> {
    let mut main = amounts
        .iter()
        .enumerate()
        .filter(|(_, it)| it.role != Role::Aside);
    if let (Some((at, lone)), None) = (main.next(), main.next()) {
        let is_total = lone.has_currency_sign && matches!(lone.role, Role::Other | Role::Paid);
        return is_total.then_some(at);
    }
    amounts
        .windows(2)
        .position(|pair| (pair[0].role, pair[1].role) == (Role::Subtotal, Role::Paid))
}

/// Whether the last two or more of `above` make `total`, with discounts and rounding either way.
fn sums_up(above: &[&Amount], total: Cents) -> bool {
    let mut sums = BTreeSet::from([0]);
    above
        .iter()
        .rev()
        .take(MAX_ADDENDS)
        .enumerate()
        .any(|(count, amount)| {
            let signs: &[Cents] = if matches!(amount.role, Role::Rounding | Role::Aside) {
                &[1, -1]
            } else {
                &[1]
            };
            sums = signs
                .iter()
                .flat_map(|sign| sums.iter().map(move |sum| sum + sign * amount.cents))
                .collect();
            count > 0 && sums.contains(&total)
        })
}

fn implied(amounts: &[Amount]) -> Option<(Cents, f32)> {
    let change = amounts
        .iter()
        .position(|it| it.role == Role::Change && it.cents > 0)?;
    let paid = amounts[..change].iter().rfind(|it| it.role == Role::Paid)?;
    let change = amounts[change];
    let weight = IMPLIED * paid.confidence.min(change.confidence);
    (paid.cents > change.cents).then_some((paid.cents - change.cents, weight))
}

fn values(amounts: &[Amount], has_role: impl Fn(Role) -> bool) -> BTreeSet<Cents> {
    let chosen = amounts
        .iter()
        .filter(|amount| has_role(amount.role) && amount.cents > 0);
    chosen.map(|amount| amount.cents).collect()
}

fn paid_less_change(amounts: &[Amount]) -> BTreeSet<Cents> {
    let changes = values(amounts, |role| role == Role::Change);
    let payments = values(amounts, |role| role == Role::Paid);
    let differences = payments
        .iter()
        .flat_map(|paid| changes.iter().map(move |change| paid - change));
    differences.filter(|&cents| cents > 0).collect()
}

fn net_plus_tax(amounts: &[Amount]) -> BTreeSet<Cents> {
    let taxes = values(amounts, |role| matches!(role, Role::Tax | Role::Breakdown));
    let nets = values(amounts, |role| {
        matches!(
            role,
            Role::Subtotal | Role::Total | Role::Tax | Role::Breakdown
        )
    });
    let sums = nets
        .iter()
        .flat_map(|&net| taxes.range(..net / 3).map(move |tax| net + tax));
    sums.collect()
}
