//! The ISO 4217 codes and the signs that mark a number as money.

pub const CODES: [&str; 20] = [
    "ARS", "USD", "EUR", "GBP", "BRL", "CLP", "COP", "MXN", "PEN", "UYU", "PYG", "CAD", "AUD",
    "NZD", "CHF", "JPY", "CNY", "INR", "SGD", "MYR",
];
pub const SIGNS: [char; 3] = ['$', '€', '£'];

/// The ISO 4217 currencies that have no minor unit, and those that have a thousand.
const WHOLE: &str = "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF";
const THOUSANDTHS: &str = "BHD IQD JOD KWD LYD OMR TND";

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
