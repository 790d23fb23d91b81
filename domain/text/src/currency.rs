//! The ISO 4217 codes and the signs that mark a number as money.

use crate::Lexicon;

pub const CODES: [&str; 20] = [
    "ARS", "USD", "EUR", "GBP", "BRL", "CLP", "COP", "MXN", "PEN", "UYU", "PYG", "CAD", "AUD",
    "NZD", "CHF", "JPY", "CNY", "INR", "SGD", "MYR",
];
pub const SIGNS: [char; 3] = ['$', '€', '£'];

/// The ISO 4217 currencies that have no minor unit, and those that have a thousand.
const WHOLE: &str = "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF";
const THOUSANDTHS: &str = "BHD IQD JOD KWD LYD OMR TND";

/// The folded words for each currency. Some, such as "pesos", are the word for several.
const NAMES: [(&str, &[&str]); 12] = [
    (
        "dollar dolar buck usd",
        &["USD", "CAD", "AUD", "NZD", "SGD", "HKD"],
    ),
    (
        "peso",
        &["ARS", "MXN", "CLP", "COP", "UYU", "DOP", "PHP", "CUP"],
    ),
    ("euro eur", &["EUR"]),
    ("pound libra sterling quid gbp", &["GBP"]),
    ("yen jpy", &["JPY"]),
    ("yuan renminbi rmb cny", &["CNY"]),
    ("reais reales brl", &["BRL"]),
    ("soles", &["PEN"]),
    ("franc chf", &["CHF"]),
    ("rupee rupia inr", &["INR", "IDR", "PKR"]),
    ("ars", &["ARS"]),
    ("mxn", &["MXN"]),
];

/// The words for a hundredth of a currency.
pub static CENTS: Lexicon = Lexicon::new("cent centavo centimo pence");

/// The currencies that a folded word may mean.
pub fn named_by(word: &str) -> Option<&'static [&'static str]> {
    let is_it = |name| matches!(word.strip_prefix(name), Some("" | "s" | "es"));
    let found = NAMES.iter().find(|(names, _)| names.split(' ').any(is_it));
    found.map(|(_, codes)| *codes)
}

/// A code of three capital letters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Currency([u8; 3]);

impl Currency {
    pub fn parse(code: &str) -> Option<Self> {
        let letters = <[u8; 3]>::try_from(code.as_bytes()).ok()?;
        let is_code = letters.iter().all(u8::is_ascii_alphabetic);
        is_code.then(|| Self(letters.map(|letter| letter.to_ascii_uppercase())))
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("a code is ASCII")
    }

    /// How many decimals a minor unit stands for. An unknown currency is taken to have cents.
    pub fn minor_digits(currency: Option<Self>) -> u32 {
        match currency {
            Some(code) if WHOLE.contains(code.as_str()) => 0,
            Some(code) if THOUSANDTHS.contains(code.as_str()) => 3,
            _ => 2,
        }
    }
}

impl std::fmt::Display for Currency {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.as_str())
    }
}
