//! Secrets as people type them into a chat: "my password is …", a card's number, or a bare key.
//!
//! Only reports show these words, so a doubtful one is hidden.

use std::sync::LazyLock;

use forgium_text::{fold, has_digit, is_stop_word, pattern};
use regex::{Captures, Regex};

use super::REDACTED;

/// How many words may part a label from its value, as in "the password for my old account is".
const REACH: usize = 8;
const SHORTEST_CODE: usize = 3;
const SHORTEST_KEY: usize = 24;

/// A folded word that names a secret.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:pass(?:w(?:or)?d|phrase|code)|pwd?|(?:api|secret)[_-]?key|key|token|secret[oa]?|",
        r"credential|credenciale?|pin|otp|cv[vc]2?|2fa|contrase(?:n|ni)a|clave)s?$",
    ))
});
/// These are other words too, so they name a secret only as someone's own, or before its value.
const SLANG: &str = "pass login contra llave";
/// A code is a secret only next to one of these, since orders and products have codes too.
const GUARDED: &str = "verification security access recovery auth authentication sms sent \
    texted verificacion seguridad acceso recuperacion autenticacion enviaron mandaron";
/// What follows one of these is the value, whatever it looks like.
const LINKS: &str = "is was es era sea seria sera fue = : -> -";
/// What people say about a secret without giving it.
const REMARKS: &str = "wrong incorrect invalid expired locked blocked required missing broken lost \
    reset change working correct right too still now being my mal incorrecta incorrecto invalida \
    invalido correcta correcto vencida vencido bloqueada bloqueado obligatoria nueva demasiado";

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r#""[^"\n]+"|“[^”\n]+”|\S+"#));
static CARD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u:\b)[2-6](?:[ -]?[0-9]){12,18}(?-u:\b)"));

pub(super) fn hide(text: &str) -> String {
    let text = CARD.replace_all(text, |found: &Captures| match passes_luhn(&found[0]) {
        true => REDACTED.to_owned(),
        false => found[0].to_owned(),
    });
    let words = Vec::from_iter(WORD.find_iter(&text).map(|it| Word::new(it.as_str())));
    let labels = Vec::from_iter((0..words.len()).map(|at| is_label(&words, at)));
    let mut places = 0..;
    let hidden = WORD.replace_all(&text, |found: &Captures| {
        match places.next().filter(|&at| is_secret(&words, &labels, at)) {
            Some(at) => found[0].replacen(words[at].bare, REDACTED, 1),
            None => found[0].to_owned(),
        }
    });
    hidden.into_owned()
}

struct Word<'a> {
    /// Without the punctuation of its sentence.
    bare: &'a str,
    folded: String,
    ends_in_a_colon: bool,
}

impl<'a> Word<'a> {
    fn new(written: &'a str) -> Self {
        let bare = written
            .trim_start_matches(['¿', '¡', '('])
            .trim_end_matches([',', '.', ';', ':', '?', ')']);
        Self {
            bare,
            folded: fold(bare.trim_end_matches("'s")),
            ends_in_a_colon: written.ends_with(':'),
        }
    }

    fn is_among(&self, list: &str) -> bool {
        list.split(' ').any(|it| it == self.folded)
    }

    fn is_link(&self) -> bool {
        self.ends_in_a_colon || self.is_among(LINKS)
    }

    /// No language spells a word like this.
    fn is_code(&self) -> bool {
        let inner = self.bare.trim_end_matches('!');
        let has_symbol = inner.contains(|it| "!@#$%^&*+=_~\"“".contains(it));
        let is_camel =
            inner.chars().skip(1).any(char::is_uppercase) && inner.contains(char::is_lowercase);
        inner.chars().count() >= SHORTEST_CODE && (has_digit(inner) || has_symbol || is_camel)
    }

    /// Too long and too mixed to be anything but a key.
    fn is_key(&self) -> bool {
        let mut runs = self.bare.split(|it: char| !it.is_ascii_alphanumeric());
        runs.any(|it| it.len() >= SHORTEST_KEY && has_digit(it) && it.contains(char::is_alphabetic))
    }
}

/// `labels` says of each word whether it names a secret.
fn is_secret(words: &[Word<'_>], labels: &[bool], at: usize) -> bool {
    let word = &words[at];
    if word.bare.is_empty() || word.bare.contains(REDACTED) || labels[at] {
        return false;
    }
    let previous = at.checked_sub(1).map(|it| &words[it]);
    let follows_a_label = labels[at.saturating_sub(REACH)..at].contains(&true);
    if word.is_code() {
        let precedes_a_label = words.get(at + 1).is_some_and(Word::is_link)
            && labels.iter().skip(at + 2).take(3).any(|&it| it);
        let follows_a_scheme = previous.is_some_and(|it| it.folded == "basic");
        return follows_a_label || precedes_a_label || follows_a_scheme || word.is_key();
    }
    let is_ordinary = || is_stop_word(&word.folded) || word.is_among(REMARKS) || word.is_link();
    let is_changed_to = at >= 2 && words[at - 1].folded == "to" && labels[at - 2];
    (follows_a_label && previous.is_some_and(Word::is_link) || is_changed_to) && !is_ordinary()
}

fn is_label(words: &[Word<'_>], at: usize) -> bool {
    let word = &words[at];
    let mut neighbours = words.iter().skip(at.saturating_sub(1)).take(5);
    let is_owned = word.ends_in_a_colon || at > 0 && words[at - 1].is_among("my mi");
    let gives_a_value = |next: &Word| next.is_among(LINKS) || next.is_among("with con");
    LABEL.is_match(&word.folded)
        || word.is_among(SLANG) && (is_owned || words.get(at + 1).is_some_and(gives_a_value))
        || word.is_among("code codigo") && neighbours.any(|it| it.is_among(GUARDED))
}

fn passes_luhn(number: &str) -> bool {
    let digits = number.chars().rev().filter_map(|it| it.to_digit(10));
    let weighed = digits
        .zip([1, 2].into_iter().cycle())
        .map(|(digit, weight)| digit * weight);
    weighed.map(|it| it / 10 + it % 10).sum::<u32>() % 10 == 0
}

#[cfg(test)]
mod tests {
    use crate::redaction::redact;

    #[test]
    fn a_secret_in_a_sentence_is_hidden() {
        for (before, secret, after) in [
            ("my password is ", "Hunter2Secret", ""),
            ("my password is ", "sunshine", ", can you log in?"),
            ("The password for my old account was ", "tr0ub4dor&3", "."),
            ("I changed my password to ", "\"open sesame\"", " today"),
            ("", "Hunter2Secret", " is my password"),
            ("mi token es ", "9f8e7d6c5b4a9f8e7d6c5b4a9f8e7d6c", ""),
            ("probé con ", "9f8e7d6c5b4a9f8e7d6c5b4a9f8e7d6c", " y nada"),
            ("Mi contraseña es ", "ñandú", ""),
            ("entro con la clave ", "4471", " y no anda"),
            ("el código de verificación es ", "884213", ""),
            ("mi contra es ", "gato77", ""),
            ("la contra es ", "pepe2024", ""),
            ("the code they sent me is ", "482913", ""),
            ("el código que me mandaron es ", "482913", ""),
            ("login with bob / ", "S3cr3t!x", ""),
            ("PIN: ", "0420", ""),
            ("I sent Basic ", "dXNlcjpwYXNz", " and got a 401"),
            ("my card ", "4242 4242 4242 4242", " was declined"),
        ] {
            let hidden = redact(&format!("{before}{secret}{after}"));
            assert_eq!(hidden, format!("{before}[REDACTED]{after}"));
        }
    }

    #[test]
    fn talk_about_a_secret_and_other_codes_stay() {
        for text in [
            "I forgot my password",
            "my password is not working",
            "mi clave es incorrecta",
            "¿Cómo cambio la contraseña?",
            "Where is order 1042? Its tracking code is 1Z999AA10123456784",
            "un reclamo contra el pedido 1042",
            "pass invoice 77 to accounting",
            "What does the basic plan cost?",
            "invoice 4242 4242 4242 4241",
            "order 0b9f3c1e-7a52-4c1d-9e11-52f0a6c7d8e9",
        ] {
            assert_eq!(redact(text), text);
        }
    }
}
