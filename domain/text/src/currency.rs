//! The ISO 4217 codes and the signs that mark a number as money.

pub const CODES: [&str; 20] = [
    "ARS", "USD", "EUR", "GBP", "BRL", "CLP", "COP", "MXN", "PEN", "UYU", "PYG", "CAD", "AUD",
    "NZD", "CHF", "JPY", "CNY", "INR", "SGD", "MYR",
];
pub const SIGNS: [char; 3] = ['$', '€', '£'];
