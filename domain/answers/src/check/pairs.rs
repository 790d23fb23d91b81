//! A figure that is one operation on two others: a difference, a price times a quantity, a share.
//!
//! Any small number is some operation on some pair. So the two must belong together: they stand in
//! one record, or the answer has shown both, or one is the user's.

use forgium_text::Lexicon;
use rust_decimal::Decimal;

use super::derive::{Derivation, Derived};
use super::figure::{Figure, Sign};
use super::index::Index;
use super::knowledge::Knowledge;
use super::sentence::Basis;
use crate::facts::{Amount, Fact, FactId, Facts, Kind};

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
    /// It comes from the user, from an argument or from an earlier answer.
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
    let (facts, figure) = (derivation.knowledge.facts, derivation.figure);
    let pair = from_result.find(|&(a, b)| {
        let pair = Pair { facts, a, b };
        let outcomes = [pair.additive(figure), pair.scaled(), pair.shares(figure)];
        outcomes
            .into_iter()
            .flatten()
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

/// Two operands, and what makes an operation on them more than a coincidence.
struct Pair<'p> {
    facts: &'p Facts<'p>,
    a: &'p Operand,
    b: &'p Operand,
}

impl Pair<'_> {
    /// Their sum and their difference.
    fn additive(&self, figure: &Figure) -> [Option<Amount>; 2] {
        let (x, y) = self.magnitudes();
        // The user's own figure, less or plus a small one of the result's, could give anything.
        let is_traceable = !self.has_given() || x.max(y) >= Decimal::ONE_HUNDRED;
        if !self.are_alike() || !is_traceable {
            return [None; 2];
        }
        // Rounded, some difference of two unshown values would match most figures.
        let is_exact = |value: &Decimal| figure.readings.iter().any(|it| it.value == value.abs());
        let is_close_enough = |value: &Decimal| {
            (self.a.is_shown && self.b.is_shown) || self.has_given() || is_exact(value)
        };
        let kind = if self.a.origin == Origin::Given {
            self.b
        } else {
            self.a
        }
        .amount
        .kind;
        let is_column = self.in_result().is_some_and(|(a, b)| a.field == b.field) && is_money(kind);
        let gap = (x - y).abs();
        let difference = if figure.sign == Some(Sign::Minus) {
            -gap
        } else {
            gap
        };
        [
            x.checked_add(y).filter(|_| self.belong_together()),
            (self.belong_together() || is_column).then_some(difference),
        ]
        .map(|value| {
            Some(Amount {
                value: value.filter(is_close_enough)?,
                kind,
            })
        })
    }

    /// The first times the second, and divided by it.
    fn scaled(&self) -> [Option<Amount>; 2] {
        let ((x, y), Self { a, b, .. }) = (self.magnitudes(), self);
        let is_scalable = a.amount.kind != Kind::Count || (a.is_shown && b.is_shown);
        if !self.belong_together() || !is_scalable || !self.has_factor() {
            return [None; 2];
        }
        let is_percent = b.amount.kind == Kind::Percent;
        let factor = if is_percent {
            y / Decimal::ONE_HUNDRED
        } else {
            y
        };
        let divides = !is_percent && (b.is_shown || b.origin == Origin::Given);
        [x.checked_mul(factor), x.checked_div(y).filter(|_| divides)].map(|value| {
            Some(Amount {
                value: value?,
                ..a.amount
            })
        })
    }

    /// The first, and the change between them, as percentages of the second.
    fn shares(&self, figure: &Figure) -> [Option<Amount>; 2] {
        let (x, y) = self.magnitudes();
        if !figure.is_percent || !self.are_alike() || !self.belong_together() {
            return [None; 2];
        }
        [x, (x - y).abs()].map(|part| {
            let value = part.checked_div(y)?.checked_mul(Decimal::ONE_HUNDRED)?;
            Some(Amount {
                value,
                kind: Kind::Percent,
            })
        })
    }

    /// A fee times some count beside it means nothing, unless that count is a quantity or is shown.
    fn has_factor(&self) -> bool {
        let Amount { value, kind } = self.b.amount;
        let is_factor = match (kind, &self.b.origin) {
            (Kind::Money(_), _) => false,
            (Kind::Count, &Origin::Fact(id)) => {
                self.b.is_shown
                    || self.has_given()
                    || self.facts.field_of(id).is_named_with(&QUANTITY)
            }
            _ => true,
        };
        is_factor && !value.is_zero() && value.abs() != Decimal::ONE
    }

    fn belong_together(&self) -> bool {
        let in_one_record = self
            .in_result()
            .is_some_and(|(a, b)| a.row == b.row || a.row.is_none() || b.row.is_none());
        in_one_record || self.has_given() || (self.a.is_shown && self.b.is_shown)
    }

    fn are_alike(&self) -> bool {
        let kinds = [self.a.amount.kind, self.b.amount.kind];
        let is_loose = self.has_given() || kinds.contains(&Kind::Unknown);
        kinds[0] == kinds[1] || (is_loose && kinds.into_iter().all(is_money))
    }

    fn has_given(&self) -> bool {
        self.a.origin == Origin::Given || self.b.origin == Origin::Given
    }

    fn in_result(&self) -> Option<(&Fact<'_>, &Fact<'_>)> {
        match (&self.a.origin, &self.b.origin) {
            (&Origin::Fact(a), &Origin::Fact(b)) => Some((&self.facts[a], &self.facts[b])),
            _ => None,
        }
    }

    fn magnitudes(&self) -> (Decimal, Decimal) {
        (self.a.amount.value.abs(), self.b.amount.value.abs())
    }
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
    let total = crate::facts::sum(&amounts).filter(|_| amounts.len() > 2)?;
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
    stated
        .chain(derived)
        .chain(given_operands(knowledge))
        .collect()
}

fn given_operands(knowledge: &Knowledge) -> Vec<Operand> {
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
    [
        given(knowledge.user(), &|source, _| source == 0),
        given(knowledge.arguments(), &|_, _| true),
        given(knowledge.earlier(), &|source, kind| {
            source >= first_answer && matches!(kind, Kind::Money(_))
        }),
    ]
    .concat()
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
