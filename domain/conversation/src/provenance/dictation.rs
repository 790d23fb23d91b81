//! An e-mail address that is spelled out: "ana punto paz arroba correo punto com".

use std::sync::LazyLock;

use forgium_text::{fold, pattern};
use regex::Regex;

static PIECE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"guion bajo|[a-z0-9]+|[@_+-]|\.(?-u:\b)"));

/// Whether `text` says the whole of the folded `address`, with words for its marks.
pub fn spells_out(text: &str, address: &str) -> bool {
    let wanted: Vec<&str> = pieces(address).collect();
    let text = fold(text);
    let said: Vec<&str> = pieces(&text).collect();
    let joins = |at: Option<usize>| {
        let neighbour = at.and_then(|at| said.get(at));
        neighbour.is_some_and(|it| matches!(mark(it), "." | "_" | "-" | "+"))
    };
    let is_it = |(at, window): (usize, &[&str])| {
        window
            .iter()
            .zip(&wanted)
            .all(|(said, wanted)| said == wanted || mark(said) == *wanted)
            && window != wanted
            && !joins(at.checked_sub(1))
            && !joins(Some(at + wanted.len()))
    };
    wanted.contains(&"@") && said.windows(wanted.len()).enumerate().any(is_it)
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    PIECE.find_iter(text).map(|it| it.as_str())
}

fn mark(piece: &str) -> &str {
    match piece {
        "at" | "arroba" => "@",
        "dot" | "punto" => ".",
        "underscore" | "guion bajo" => "_",
        "dash" | "hyphen" | "guion" => "-",
        other => other,
    }
}
