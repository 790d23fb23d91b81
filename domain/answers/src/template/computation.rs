//! Tells the tags that only compute from the result from those that could print anything.
//!
//! `{{ rows|sum(attribute='n') }}` is right by construction. `{{ 740 }}` and `{{ n|replace(1, 9) }}`
//! are not, so what they print must pass as prose.

use std::collections::HashMap;

use minijinja::machinery::ast::{BinOp, BinOpKind, CallArg, Expr, Filter, Stmt, UnaryOpKind};
use rust_decimal::Decimal;

/// The filters that pick or order values, and change none.
const PICKING: [&str; 9] = [
    "first", "last", "list", "max", "min", "reverse", "sort", "unique", "items",
];
const SELECTING: [&str; 4] = ["select", "reject", "selectattr", "rejectattr"];
/// The filters whose number follows from their input alone.
const COMPUTING: [&str; 7] = ["abs", "float", "int", "money", "number", "round", "sum"];
const COUNTING: [&str; 3] = ["count", "length", "days_from_today"];

#[derive(Clone, Default)]
pub(crate) struct Computation {
    /// The names that it reads, outermost first.
    pub fields: Vec<String>,
    /// The constants that it multiplies or divides by.
    pub factors: Vec<Decimal>,
    /// The constants that it adds or subtracts.
    pub terms: Vec<Decimal>,
    /// It gives a number of rows or of days, whatever the unit of its fields.
    pub counts: bool,
    /// It divides one value of the result by another.
    pub is_ratio: bool,
    /// It turns minor units into whole ones.
    pub converts_minor_units: bool,
    /// It keeps only some of the rows.
    pub selects: bool,
    pub may_be_empty: bool,
}

/// One entry for each `{{ … }}`, in order. `None` if the template captures its own output.
pub(super) fn of_tags(template: &Stmt) -> Option<Vec<Option<Computation>>> {
    let mut walk = Walk::default();
    walk.statement(template)?;
    Some(walk.tags)
}

#[derive(Default)]
struct Walk<'s> {
    variables: HashMap<&'s str, Option<Computation>>,
    tags: Vec<Option<Computation>>,
}

impl<'s> Walk<'s> {
    fn statements(&mut self, statements: &[Stmt<'s>]) -> Option<()> {
        statements.iter().try_for_each(|it| self.statement(it))
    }

    fn statement(&mut self, statement: &Stmt<'s>) -> Option<()> {
        match statement {
            Stmt::Template(template) => self.statements(&template.children)?,
            Stmt::EmitRaw(_) => {}
            Stmt::EmitExpr(emit) => self.tags.push(self.expression(&emit.expr)),
            Stmt::Set(set) => self.assign(&set.target, &set.expr),
            Stmt::IfCond(condition) => {
                self.statements(&condition.true_body)?;
                self.statements(&condition.false_body)?;
            }
            Stmt::ForLoop(each) => {
                self.assign(&each.target, &each.iter);
                self.statements(&each.body)?;
                self.statements(&each.else_body)?;
            }
            Stmt::WithBlock(with) => {
                with.assignments
                    .iter()
                    .for_each(|(target, value)| self.assign(target, value));
                self.statements(&with.body)?;
            }
            _ => return None,
        }
        Some(())
    }

    /// A name that is assigned twice computes only if both of its values do.
    fn assign(&mut self, target: &Expr<'s>, value: &Expr<'s>) {
        let computation = self.expression(value);
        match target {
            Expr::Var(variable) => {
                let earlier = self
                    .variables
                    .remove(variable.id)
                    .unwrap_or_else(|| Some(Computation::default()));
                self.variables
                    .insert(variable.id, earlier.zip(computation).map(|(a, b)| a.and(b)));
            }
            Expr::List(targets) => targets.items.iter().for_each(|it| self.assign(it, value)),
            Expr::Tuple(targets) => targets.items.iter().for_each(|it| self.assign(it, value)),
            _ => {}
        }
    }

    fn expression(&self, expression: &Expr<'s>) -> Option<Computation> {
        match expression {
            Expr::Var(variable) if variable.id == "loop" => None,
            Expr::Var(variable) => match self.variables.get(variable.id) {
                Some(assigned) => assigned.clone(),
                None => Some(Computation::default().reading(variable.id)),
            },
            Expr::GetAttr(member) => Some(self.expression(&member.expr)?.reading(member.name)),
            Expr::GetItem(item) => {
                let whole = self.expression(&item.expr)?;
                Some(
                    text(&item.subscript_expr)
                        .into_iter()
                        .fold(whole, Computation::reading),
                )
            }
            Expr::Slice(slice) => Some(Computation {
                selects: true,
                ..self.expression(&slice.expr)?
            }),
            Expr::UnaryOp(unary) if matches!(unary.op, UnaryOpKind::Neg) => {
                self.expression(&unary.expr)
            }
            Expr::BinOp(binary) => self.binary(binary),
            Expr::IfExpr(choice) => {
                let otherwise = choice
                    .false_expr
                    .as_ref()
                    .map_or(Some(Computation::default()), |it| self.expression(it));
                Some(Computation {
                    may_be_empty: true,
                    ..self.expression(&choice.true_expr)?.and(otherwise?)
                })
            }
            Expr::Filter(filter) => self.filter(filter),
            _ => None,
        }
    }

    fn binary(&self, binary: &BinOp<'s>) -> Option<Computation> {
        use BinOpKind::{Add, Div, FloorDiv, Mul, ScOr, Sub};

        let constants = (number(&binary.left), number(&binary.right));
        let (mut both_count, mut divisor_counts) = (true, false);
        let (mut computation, constant) = match constants {
            (None, None) => {
                let (left, right) = (
                    self.expression(&binary.left)?,
                    self.expression(&binary.right)?,
                );
                (both_count, divisor_counts) = (left.counts && right.counts, right.counts);
                (left.and(right), None)
            }
            (None, constant) => (self.expression(&binary.left)?, constant),
            (constant, None) => (self.expression(&binary.right)?, constant),
            _ => return None,
        };
        match (&binary.op, constant) {
            (Add | Sub | ScOr, _) => computation.terms.extend(constant),
            (Div, _) if constants.1 == Some(Decimal::ONE_HUNDRED) && !computation.is_ratio => {
                computation.converts_minor_units = true;
            }
            (Div | FloorDiv, None) => computation.is_ratio = both_count || !divisor_counts,
            (Mul | Div | FloorDiv, _) => computation.factors.extend(constant),
            _ => return None,
        }
        // An amount divided by a number of rows is still an amount.
        computation.counts &= both_count;
        Some(computation)
    }

    fn filter(&self, filter: &Filter<'s>) -> Option<Computation> {
        let mut computation = self.expression(filter.expr.as_ref()?)?;
        for argument in &filter.args {
            match (filter.name, argument) {
                ("sum" | "map", CallArg::Kwarg("attribute", name)) => {
                    computation = text(name)?
                        .rsplit('.')
                        .take(1)
                        .fold(computation, Computation::reading);
                }
                ("default" | "d", CallArg::Pos(fallback)) => {
                    computation.terms.push(number(fallback)?)
                }
                // `sum(start=740)` and `map('replace', 1, 9)` bring in values of their own.
                ("sum" | "map" | "int" | "float", _) => return None,
                _ => {}
            }
        }
        match filter.name {
            "cents" => computation.converts_minor_units = true,
            "default" | "d" | "map" => {}
            name if COUNTING.contains(&name) => computation.counts = true,
            name if SELECTING.contains(&name) => computation.selects = true,
            name if PICKING.contains(&name) || COMPUTING.contains(&name) => {}
            _ => return None,
        }
        Some(computation)
    }
}

impl Computation {
    /// Bounds what a template can make this walk copy, by assigning a name from itself.
    const MAX_PARTS: usize = 64;

    fn reading(mut self, field: &str) -> Self {
        self.fields.push(field.to_owned());
        self
    }

    fn and(mut self, other: Self) -> Self {
        for field in other.fields {
            self.fields.retain(|it| *it != field);
            self.fields.push(field);
        }
        self.fields.truncate(Self::MAX_PARTS);
        for (own, others) in [
            (&mut self.factors, other.factors),
            (&mut self.terms, other.terms),
        ] {
            own.extend(others);
            own.sort();
            own.dedup();
        }
        self.counts |= other.counts;
        self.is_ratio |= other.is_ratio;
        self.converts_minor_units |= other.converts_minor_units;
        self.selects |= other.selects;
        self.may_be_empty |= other.may_be_empty;
        self
    }
}

fn number(expression: &Expr) -> Option<Decimal> {
    match expression {
        Expr::Const(constant) if constant.value.is_number() => {
            constant.value.to_string().parse().ok()
        }
        _ => None,
    }
}

fn text<'e>(expression: &'e Expr) -> Option<&'e str> {
    match expression {
        Expr::Const(constant) => constant.value.as_str(),
        _ => None,
    }
}
