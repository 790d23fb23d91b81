//! One body of trusted text. Each index over it is built when it is first needed.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::LazyLock;

use forgium_text::plain::{in_any_script, plain};
use forgium_text::spoken_times::as_on_a_clock;
use forgium_text::tokens::{address_key, host, tokens};
use forgium_text::{currency, pattern, words};
use regex::{Captures, Regex};

use super::dictation;
use super::figures::{self, Figure};
use super::phrases::{Phrase, Phrases};
use super::{series, spoken};

/// A word that is a number sign or a currency and then a number, or a number and then a currency.
static TOUCHING: LazyLock<Regex> = LazyLock::new(|| {
    let codes = currency::CODES.join("|");
    let opening = r#"(?<opening>^|[\s(\[*"“«|])"#;
    let number_sign = r"(?i:n\.?[º°]|nro\.?|n[úu]m\.?|no\.)";
    let before =
        format!(r"(?<label>{number_sign}|U\$S|{codes})(?<number>[0-9](?:[[:word:].@+-]|,[0-9])*)");
    let after = format!(r"(?<amount>[0-9][0-9.,]*)(?<code>{codes})(?-u:\b)");
    pattern(&format!("{opening}(?:{before}|{after})"))
});

/// The sides of a box, as in `40x30x20cm`.
static SIDES: LazyLock<Regex> = LazyLock::new(|| {
    let side = "[1-9][0-9]{0,3}(?:[.,][0-9]+)?";
    pattern(&format!(
        r"(?:^|\s){side}(?:[x×]{side}){{1,2}}[a-z]{{0,6}}(?-u:\b)"
    ))
});

#[derive(Default)]
pub struct Source {
    text: String,
    plain: OnceCell<String>,
    on_a_clock: OnceCell<String>,
    phrases: OnceCell<Phrases>,
    plain_phrases: OnceCell<Phrases>,
    figures: OnceCell<Vec<Figure>>,
}

impl Source {
    /// Each text goes on a line of its own.
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut source = Self::default();
        for text in texts {
            let text = in_any_script(text);
            source.text.push_str(&spread_out(&set_apart(&text)));
            source.text.push('\n');
        }
        source
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text folded, with its numbers in digits.
    pub fn plain(&self) -> &str {
        self.plain.get_or_init(|| plain(&self.text))
    }

    /// The plain text, with its times of day as a clock shows them.
    pub fn on_a_clock(&self) -> &str {
        self.on_a_clock.get_or_init(|| as_on_a_clock(self.plain()))
    }

    pub fn figures(&self) -> &[Figure] {
        self.figures.get_or_init(|| {
            let mut all = figures::stated_in(&self.text);
            let mut implied = figures::implied_in(&self.text, &all);
            series::read_together(&self.text, &mut all);
            all.append(&mut implied);
            spoken::read_together(&self.text, &mut all);
            all
        })
    }

    pub fn has_word(&self, is_it: impl FnMut(&str) -> bool) -> bool {
        words(self.plain()).any(is_it)
    }

    /// Whether these words stand together, whatever their case, accents and punctuation.
    pub fn has_phrase(&self, text: &str) -> bool {
        let phrases = self.phrases.get_or_init(|| Phrases::of(&self.text));
        phrases.contain(&Phrase::new(text))
    }

    /// The same, where the source may spell its numbers out or write its digits in groups.
    pub fn has_digits(&self, text: &str) -> bool {
        let phrases = self.plain_phrases.get_or_init(|| Phrases::of(self.plain()));
        // Phrases are compared without punctuation, which would let 1234 pass for 1.234.
        !text.contains('.') && phrases.contain(&Phrase::new(text))
    }

    /// A bare domain may be that of a known e-mail address or URL.
    pub fn has_address(&self, address: &str) -> bool {
        let (wanted, is_bare) = (address_key(address), !address.contains(['@', '/']));
        let found = tokens(&self.text).filter(|token| token.is_address);
        let mut keys = found.map(|token| address_key(token.text));
        keys.any(|key| key == wanted || (is_bare && host(&key) == wanted))
            || dictation::spells_out(&self.text, &wanted)
    }
}

/// Puts a space into `Nº5` and `ARS45.000`, which would otherwise be read as identifiers.
fn set_apart(text: &str) -> Cow<'_, str> {
    TOUCHING.replace_all(text, |parts: &Captures| {
        let is_address = tokens(&parts[0]).any(|token| token.is_address);
        // `COP28` is as likely a name as an amount. Only a separator settles it.
        let is_code = parts
            .name("label")
            .is_some_and(|it| currency::CODES.contains(&it.as_str()))
            && !parts["number"].trim_end_matches('.').contains(['.', ',']);
        let form = match is_address || is_code {
            true => "$0",
            false => "${opening}${label}${amount} ${number}${code}",
        };
        let mut replacement = String::new();
        parts.expand(form, &mut replacement);
        replacement
    })
}

fn spread_out(text: &str) -> Cow<'_, str> {
    SIDES.replace_all(text, |sides: &Captures| sides[0].replace(['x', '×'], " x "))
}
