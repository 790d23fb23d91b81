//! The inputs that are plainly about paging, and say nothing of what is looked up.

use forgium_text::{Lexicon, humanise, words};
use serde_json::Value;

use super::annotations;

/// No page is larger, and no user pages further without saying where to.
const MAX_PAGING_NUMBER: f64 = 1_000.0;

static PAGING: Lexicon = Lexicon::new(
    "limit limite page pagina pagesize perpage offset skip top take result resultado row fila",
);
static BESIDE_PAGING: Lexicon = Lexicon::new(
    "per size number num no n k of max maximum count index start item \
     por de tamano numero nro cantidad maximo",
);
/// A description with one of these makes a `limit` an amount.
static MONEY: Lexicon = Lexicon::new(
    "amount credit price spend spending cents dollars euros pesos monto importe credito precio",
);

/// Whether the whole name is about paging, as `page_size` is and `daily_limit` is not.
pub fn is_paging_field(name: &str, schema: &Value) -> bool {
    let name = humanise(name);
    let is_money = || {
        let description = schema["description"].as_str().unwrap_or_default();
        annotations::quantity(schema).is_some() || words(description).any(|word| MONEY.has(word))
    };
    words(&name).any(|word| PAGING.has(word))
        && words(&name).all(|word| PAGING.has(word) || BESIDE_PAGING.has(word))
        && !is_money()
}

/// Whether `value` is a small whole number in such a field.
pub fn is_paging(name: &str, schema: &Value, value: &Value) -> bool {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
    let is_small = |it: f64| it.fract() == 0.0 && (0.0..=MAX_PAGING_NUMBER).contains(&it);
    number.is_some_and(is_small) && is_paging_field(name, schema)
}
