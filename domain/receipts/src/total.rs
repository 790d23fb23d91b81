//! Which amount is the total. A label is one witness; what was paid and what the other amounts add
//! up to are more, and they can outvote a misread digit.

use std::collections::BTreeSet;

use super::amounts::{Amount, Role};
use super::ballot::Ballot;
use super::grouping::Cents;

type Vote = (Cents, f32);

/// Met by two readings of a labelled total, or by one and the arithmetic.
const FLOOR: f32 = 1.3;
const LEAD: f32 = 0.7;

const LAST_TOTAL: f32 = 1.0;
const EARLIER_TOTAL: f32 = 0.4;
const PAID_EXACTLY: f32 = 0.6;
const ECHOED: f32 = 0.5;
const MENTIONED: f32 = 0.2;
const PAID_LESS_CHANGE: f32 = 1.6;
const NET_PLUS_TAX: f32 = 0.9;
const SUM_OF_LINES_ABOVE: f32 = 1.0;
/// What the payment implies, though no reading shows it. It never wins, but it casts doubt.
const IMPLIED: f32 = 0.75;

/// Cash is rounded to the nearest 5 or 10 cents.
const COIN: Cents = 5;
const MAX_ADDENDS: usize = 8;
/// OCR takes the digits of each set for one another.
const LOOK_ALIKE_DIGITS: [&str; 5] = ["568", "068", "38", "089", "17"];

/// `hints` are amounts too doubtful to do more than confirm a labelled total.
pub fn total(readings: &[Vec<Amount>], hints: &[Amount]) -> Option<Cents> {
    let readings: Vec<Vec<Amount>> = readings.iter().map(|it| above_zero(it)).collect();
    let all = readings.concat();
    let labelled = |amounts: &Vec<Amount>| Some(amounts[last_total(amounts)?].cents);
    let labelled: BTreeSet<Cents> = readings.iter().filter_map(labelled).collect();
    let rounding = Rounding::of(&all);
    let settled = settled(&all, &rounding);

    let mut votes: Vec<Vote> = readings.iter().flat_map(|it| by_label(it)).collect();
    votes.extend(readings.iter().flat_map(|it| echoes(it, &labelled)));
    votes.extend(by_arithmetic(&all, &settled, &rounding));
    votes.extend(by_hints(&all, hints, &labelled));
    if settled.is_empty() {
        votes.extend(readings.iter().filter_map(|it| implied(it)));
    }
    let rounded = |(cents, weight)| (rounding.apply(cents), weight);
    let ballot: Ballot<_> = votes.into_iter().map(rounded).collect();
    let is_borne_out =
        |cents: &Cents| settled.contains(cents) || all.iter().any(|it| it.cents == *cents);
    let winner = ballot.winner(FLOOR, LEAD).filter(is_borne_out);
    winner.filter(|cents| settled.contains(cents) || !may_be_misread(*cents, &readings))
}

/// Whether the lines above the total add up to a figure that only looks like it, as 54.50 does
/// like 64.60. Every reading may make the same slip, so their agreement proves nothing here.
fn may_be_misread(total: Cents, readings: &[Vec<Amount>]) -> bool {
    let mut sums = BTreeSet::new();
    for amounts in readings {
        let above = amounts[..last_total(amounts).unwrap_or(0)].iter().rev();
        let running = above.take(MAX_ADDENDS).scan(0, |sum, amount| {
            *sum += amount.cents;
            Some(*sum)
        });
        sums.extend(running);
    }
    let paid = values(&readings.concat(), |role| role == Role::Paid);
    let is_confirmed = paid.contains(&total) || sums.range(total - COIN..=total + COIN).count() > 0;
    !is_confirmed && sums.iter().any(|sum| look_alike(*sum, total))
}

fn look_alike(one: Cents, other: Cents) -> bool {
    let (one, other) = (one.to_string(), other.to_string());
    let is_slip = |(a, b): (char, char)| {
        a == b
            || LOOK_ALIKE_DIGITS
                .iter()
                .any(|it| it.contains(a) && it.contains(b))
    };
    one.len() == other.len() && one.chars().zip(other.chars()).all(is_slip)
}

fn above_zero(amounts: &[Amount]) -> Vec<Amount> {
    amounts.iter().filter(|it| it.cents > 0).copied().collect()
}

/// The amounts that cash rounding may have led to, and the steps that it says it took.
struct Rounding {
    payable: BTreeSet<Cents>,
    steps: BTreeSet<Cents>,
}

impl Rounding {
    fn of(all: &[Amount]) -> Self {
        let stated = values(all, |role| is_total(role) || role == Role::Paid);
        Self {
            payable: &stated | &paid_less_change(all),
            steps: values(all, |role| role == Role::Rounding),
        }
    }

    fn apply(&self, cents: Cents) -> Cents {
        let is_rounding = |to: &Cents| {
            let step = (to - cents).abs();
            to % COIN == 0 && (step <= COIN / 2 || self.steps.contains(&step))
        };
        let near = self.payable.range(cents - 2 * COIN + 1..cents + 2 * COIN);
        let rounded = near.copied().find(is_rounding);
        rounded.filter(|_| cents % COIN != 0).unwrap_or(cents)
    }
}

/// What was paid less the change, where an amount or another sum comes to the same.
fn settled(all: &[Amount], rounding: &Rounding) -> BTreeSet<Cents> {
    let before_rounding = &values(all, is_total) | &net_plus_tax(all);
    let mut known = values(all, |_| true);
    known.extend(before_rounding.into_iter().map(|it| rounding.apply(it)));
    &paid_less_change(all) & &known
}

fn by_arithmetic(all: &[Amount], settled: &BTreeSet<Cents>, rounding: &Rounding) -> Vec<Vote> {
    let seen = values(all, |_| true);
    let is_known =
        |cents: &Cents| seen.contains(cents) || settled.contains(&rounding.apply(*cents));
    let sums = net_plus_tax(all).into_iter().filter(is_known);
    let sums: BTreeSet<Cents> = sums.map(|cents| rounding.apply(cents)).collect();
    let payments = settled.iter().map(|&cents| (cents, PAID_LESS_CHANGE));
    payments
        .chain(sums.into_iter().map(|cents| (cents, NET_PLUS_TAX)))
        .collect()
}

/// The labelled totals that only the hints bear out.
fn by_hints(all: &[Amount], hints: &[Amount], labelled: &BTreeSet<Cents>) -> Vec<Vote> {
    let results = |amounts: &[Amount]| &paid_less_change(amounts) | &net_plus_tax(amounts);
    let computed = &results(&[all, hints].concat()) - &results(all);
    let repeated = values(hints, is_total);
    let sums = computed
        .intersection(labelled)
        .map(|&it| (it, NET_PLUS_TAX));
    sums.chain(repeated.intersection(labelled).map(|&it| (it, ECHOED)))
        .collect()
}

/// A reading that has lost the total's label may still confirm its digits.
fn echoes(amounts: &[Amount], labelled: &BTreeSet<Cents>) -> Vec<Vote> {
    if last_total(amounts).is_some() {
        return Vec::new();
    }
    let unlabelled = values(amounts, |role| role == Role::Other);
    unlabelled
        .intersection(labelled)
        .map(|&cents| (cents, ECHOED))
        .collect()
}

pub fn is_total(role: Role) -> bool {
    matches!(role, Role::Due | Role::Total)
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

fn by_label(amounts: &[Amount]) -> Vec<Vote> {
    let last_total = last_total(amounts);
    let gave_change = amounts.iter().any(|amount| amount.role == Role::Change);
    let weigh = |(at, amount): (usize, &Amount)| {
        let weight = match amount.role {
            _ if Some(at) == last_total && addends(&amounts[..at], amount.cents) > Some(1) => {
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

fn last_total(amounts: &[Amount]) -> Option<usize> {
    let is_total = |amount: &Amount| is_total(amount.role);
    let Some(first) = amounts.iter().position(is_total) else {
        return unnamed_total(amounts);
    };
    // Totals that follow the payment are of something else.
    let is_payment = |amount: &&Amount| matches!(amount.role, Role::Paid | Role::Change);
    let unpaid = amounts[first..]
        .iter()
        .take_while(|it| !is_payment(it))
        .count();
    let totals = &amounts[..first + unpaid];
    let due = totals.iter().rposition(|amount| amount.role == Role::Due);
    due.or_else(|| totals.iter().rposition(is_total))
}

/// A banking app shows its one amount with no label, and some tills go straight to the payment,
/// from the subtotal or from the items that it covers exactly.
fn unnamed_total(amounts: &[Amount]) -> Option<usize> {
    let mut main = amounts
        .iter()
        .enumerate()
        .filter(|(_, it)| it.role != Role::Aside);
    if let (Some((at, lone)), None) = (main.next(), main.next()) {
        let is_total = lone.has_currency_sign && matches!(lone.role, Role::Other | Role::Paid);
        return is_total.then_some(at);
    }
    let paid = amounts.iter().position(|it| it.role == Role::Paid)?;
    if amounts[..paid].last()?.role == Role::Subtotal {
        return Some(paid - 1);
    }
    let gave_change = amounts.iter().any(|it| it.role == Role::Change);
    (!gave_change && addends(&amounts[..paid], amounts[paid].cents).is_some()).then_some(paid)
}

/// The most of the last of `above` that make `total`, with discounts and rounding either way.
fn addends(above: &[Amount], total: Cents) -> Option<usize> {
    let mut sums = BTreeSet::from([0]);
    above
        .iter()
        .rev()
        .take(MAX_ADDENDS)
        .zip(1..)
        .filter_map(|(amount, count)| {
            let signs: &[Cents] = if matches!(amount.role, Role::Rounding | Role::Aside) {
                &[1, -1]
            } else {
                &[1]
            };
            sums = signs
                .iter()
                .flat_map(|sign| sums.iter().map(move |sum| sum + sign * amount.cents))
                .collect();
            sums.contains(&total).then_some(count)
        })
        .max()
}

fn implied(amounts: &[Amount]) -> Option<Vote> {
    let change = amounts.iter().position(|it| it.role == Role::Change)?;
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

pub fn paid_less_change(amounts: &[Amount]) -> BTreeSet<Cents> {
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
