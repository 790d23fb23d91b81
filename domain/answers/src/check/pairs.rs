//! A figure that is one operation on two others: a difference, a price times a quantity, a share.
//!
//! Any small number is some operation on some pair. So the two must belong together: they stand in
//! one record, or the answer has shown both, or one is the user's.

use forgium_text::Lexicon;
use rust_decimal::Decimal;

use super::derive::{Derivation, Derived};
use super::index::Index;
use super::sentence::Basis;
use crate::facts::{Amount, FactId, Kind};

static QUANTITY: Lexicon = Lexicon::new(
    "qty quantity cantidad unit unidad night noche seat installment instalment cuota term plazo",
);
/// The work grows with the square of this.
const MAX_OPERANDS: usize = 48;
const MAX_GIVEN_OPERANDS: usize = 12;
const MONTHS_IN_A_YEAR: i64 = 12;

#[derive(Clone)]
struct Operand {
    amount: Amount,
    origin: Origin,
    /// The answer has shown it.
    is_shown: bool,
}

#[derive(Clone, PartialEq)]
enum Origin {
    Fact(FactId),
    Derived(Vec<FactId>),
    /// The user's, an argument, or an earlier answer's.
    Given,
}

pub(super) fn find(derivation: &Derivation) -> Option<Derived> {
    let operands = operands(derivation);
    let ordered_pairs = operands.iter().enumerate().flat_map(|(at, a)| {
        operands
            .iter()
            .enumerate()
            .filter(move |(other, _)| *other != at)
            .map(move |(_, b)| (a, b))
    });
    let mut from_result =
        ordered_pairs.filter(|(a, b)| a.origin != Origin::Given || b.origin != Origin::Given);
    let pair = from_result.find(|(a, b)| {
        outcomes(derivation, a, b)
            .into_iter()
            .flatten()
            .any(|it| derivation.tells(it))
    });
    let of_pair = pair.map(|(a, b)| Derived {
        sources: [a, b].into_iter().flat_map(Operand::sources).collect(),
        given_operand: [a, b]
            .into_iter()
            .find(|it| it.origin == Origin::Given)
            .map(|it| it.amount.value),
    });
    of_pair
        .or_else(|| yearly_or_monthly(derivation, &operands))
        .or_else(|| sum_of_shown(derivation, &operands))
}

fn outcomes(derivation: &Derivation, a: &Operand, b: &Operand) -> [Option<Amount>; 5] {
    let facts = derivation.knowledge.facts;
    let (x, y, kind) = (a.amount.value.abs(), b.amount.value.abs(), a.amount.kind);
    let (in_one_record, in_one_column) = match (&a.origin, &b.origin) {
        (Origin::Fact(a), Origin::Fact(b)) => (
            facts[*a].row == facts[*b].row || facts[*a].row.is_none() || facts[*b].row.is_none(),
            facts[*a].field == facts[*b].field,
        ),
        _ => (false, false),
    };
    let has_given = a.origin == Origin::Given || b.origin == Origin::Given;
    let belong_together = in_one_record || has_given || (a.is_shown && b.is_shown);
    let are_alike = kind == b.amount.kind
        || (is_money(kind)
            && is_money(b.amount.kind)
            && (has_given || kind == Kind::Unknown || b.amount.kind == Kind::Unknown));
    // The user's own figure, less or plus a small one of the result's, could be made to give anything.
    let is_traceable = !has_given || x.max(y) >= Decimal::ONE_HUNDRED;
    let is_factor = !is_money(b.amount.kind) || b.amount.kind == Kind::Unknown;
    // A fee times some count beside it means nothing, unless that count is a quantity or is shown.
    let is_quantity = match b.origin {
        Origin::Fact(id) if b.amount.kind == Kind::Count => {
            b.is_shown || has_given || facts.field_of(id).is_named_with(&QUANTITY)
        }
        _ => true,
    };
    let scales = belong_together
        && is_quantity
        && is_factor
        && (kind != Kind::Count || (a.is_shown && b.is_shown))
        && y > Decimal::ONE.min(y / Decimal::TWO)
        && y != Decimal::ONE;
    let factor = if b.amount.kind == Kind::Percent {
        y / Decimal::ONE_HUNDRED
    } else {
        y
    };
    let kind = if a.origin == Origin::Given && are_alike {
        b.amount.kind
    } else {
        kind
    };
    let of = |is_allowed: bool, value: Option<Decimal>, kind| {
        value
            .filter(|_| is_allowed)
            .map(|value| Amount { value, kind })
    };
    let share = |part: Decimal| part.checked_div(y)?.checked_mul(Decimal::ONE_HUNDRED);
    let is_share = derivation.figure.is_percent && are_alike && belong_together;
    let difference = (x - y).abs()
        * if derivation.figure.sign == Some(super::figure::Sign::Minus) {
            Decimal::NEGATIVE_ONE
        } else {
            Decimal::ONE
        };
    [
        of(
            are_alike && is_traceable && belong_together,
            x.checked_add(y),
            kind,
        ),
        of(
            are_alike && is_traceable && (belong_together || (in_one_column && is_money(kind))),
            Some(difference),
            kind,
        ),
        of(scales, x.checked_mul(factor), a.amount.kind).or(of(
            is_share,
            share((x - y).abs()),
            Kind::Percent,
        )),
        of(
            scales && b.amount.kind != Kind::Percent && (b.is_shown || b.origin == Origin::Given),
            x.checked_div(y),
            a.amount.kind,
        ),
        of(is_share, share(x), Kind::Percent),
    ]
}

fn yearly_or_monthly(derivation: &Derivation, operands: &[Operand]) -> Option<Derived> {
    let twelve = Decimal::from(MONTHS_IN_A_YEAR);
    let is_it = |operand: &&Operand| {
        let scaled = [
            operand.amount.value.checked_mul(twelve),
            operand.amount.value.checked_div(twelve),
        ];
        scaled.into_iter().flatten().any(|value| {
            derivation.tells(Amount {
                value,
                ..operand.amount
            })
        })
    };
    let mut shown_money = operands
        .iter()
        .filter(|it| it.is_shown && it.origin != Origin::Given && derivation.figure.is_money());
    shown_money.find(is_it).map(|it| it.sources().into())
}

/// A subtotal, a tax and a fee that the answer has just listed.
fn sum_of_shown(derivation: &Derivation, operands: &[Operand]) -> Option<Derived> {
    let shown: Vec<_> = operands
        .iter()
        .filter(|it| it.is_shown && is_money(it.amount.kind))
        .collect();
    let amounts: Vec<_> = shown.iter().map(|it| it.amount).collect();
    let total = crate::plain::sum(&amounts).filter(|_| amounts.len() > 2)?;
    derivation.tells(total).then(|| {
        shown
            .into_iter()
            .flat_map(Operand::sources)
            .collect::<Vec<_>>()
            .into()
    })
}

/// What the answer has shown, then what was given, and then the result's other numbers.
fn operands(derivation: &Derivation) -> Vec<Operand> {
    let (knowledge, facts) = (derivation.knowledge, derivation.knowledge.facts);
    let cites = derivation
        .sentence
        .cites
        .iter()
        .filter(|it| matches!(it.basis, Basis::Value | Basis::Likely));
    let in_sentence: Vec<_> = cites.flat_map(|it| it.facts.first()).copied().collect();
    let shown: Vec<_> = in_sentence
        .iter()
        .chain(derivation.progress.cited.iter().rev())
        .copied()
        .take(MAX_OPERANDS)
        .collect();
    let in_shown_row = |id: FactId| {
        facts[id].row.is_none() || shown.iter().any(|&it| facts[it].row == facts[id].row)
    };

    let numbers = knowledge.result.numbers();
    let usable = numbers
        .iter()
        .filter(|it| it.amount.kind != Kind::Identifier);
    let usable = usable
        .filter(|it| !it.is_in_text || it.amount.kind != Kind::Count || shown.contains(&it.source));
    let near = usable.filter(|it| numbers.len() <= MAX_OPERANDS || in_shown_row(it.source));
    let stated = near.take(MAX_OPERANDS).map(|it| Operand {
        amount: it.amount,
        origin: Origin::Fact(it.source),
        is_shown: shown.contains(&it.source),
    });

    let derived = derivation
        .progress
        .derived
        .iter()
        .rev()
        .take(MAX_GIVEN_OPERANDS)
        .map(|(value, sources)| Operand {
            amount: Amount {
                value: *value,
                kind: Kind::Unknown,
            },
            origin: Origin::Derived(sources.clone()),
            is_shown: true,
        });
    let given = |index: &Index, is_wanted: &dyn Fn(usize, Kind) -> bool| -> Vec<Operand> {
        let wanted = index.numbers().iter().filter(|it| {
            is_wanted(it.source, it.amount.kind) && it.amount.kind != Kind::Identifier
        });
        wanted
            .take(MAX_GIVEN_OPERANDS)
            .map(|it| Operand {
                amount: it.amount,
                origin: Origin::Given,
                is_shown: false,
            })
            .collect()
    };
    let first_answer = knowledge.context.earlier_values.len();
    let given = [
        given(knowledge.user(), &|source, _| source == 0),
        given(knowledge.arguments(), &|_, _| true),
        given(knowledge.earlier(), &|source, kind| {
            source >= first_answer && matches!(kind, Kind::Money(_))
        }),
    ];
    stated
        .chain(derived)
        .chain(given.into_iter().flatten())
        .collect()
}

impl Operand {
    fn sources(&self) -> Vec<FactId> {
        match &self.origin {
            Origin::Fact(id) => vec![*id],
            Origin::Derived(sources) => sources.clone(),
            Origin::Given => Vec::new(),
        }
    }
}

fn is_money(kind: Kind) -> bool {
    matches!(kind, Kind::Money(_) | Kind::Unknown)
}
