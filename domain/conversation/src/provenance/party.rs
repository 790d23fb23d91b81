//! How many people a message counts without a number: "me and my wife", "me plus 3".

use forgium_text::{Lexicon, words};

use super::source::Source;
use super::subject::RELATIVES;

static COMPANIONS: Lexicon = Lexicon::new(
    "friend girlfriend boyfriend colleague boss child baby amigo amiga novio novia pareja socio jefe bebe",
);

/// Whether `size` is the writer and those who go with them. Children may be counted or not.
pub fn has_size(source: &Source, size: &str) -> bool {
    let said: Vec<&str> = words(source.plain()).collect();
    let is_someone = |word: &str| RELATIVES.has(word) || COMPANIONS.has(word);
    let (mut named, mut counted) = (0, 0);
    for pair in said.windows(2) {
        match *pair {
            ["my" | "mi" | "our" | "a" | "un" | "una", noun] if !noun.ends_with('s') => {
                named += u32::from(is_someone(noun));
            }
            ["plus" | "mas", count] => counted += count.parse::<u8>().map_or(0, u32::from),
            [count, noun] if is_someone(noun) || matches!(noun, "children" | "ninos") => {
                counted += count.parse::<u8>().map_or(0, u32::from);
            }
            _ => {}
        }
    }
    let includes_writer = said.windows(2).any(|pair| {
        matches!(
            pair,
            [
                "me" | "myself" | "yo",
                "and" | "plus" | "y" | "con" | "mas" | "my" | "mi"
            ] | ["and" | "y", "i" | "me" | "myself" | "yo"]
                | ["with" | "con", "my" | "mi" | "mis"]
        )
    });
    let mut sizes = [named, named + counted].into_iter().filter(|it| *it > 0);
    includes_writer && sizes.any(|it| (it + 1).to_string() == size)
}
