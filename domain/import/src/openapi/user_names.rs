//! Parameters and headers that seem to name a user. This only prompts a warning, so a wrong guess
//! opens nothing.

use forgium_text::Lexicon;

use super::naming::words;

static PEOPLE: Lexicon = Lexicon::new(
    "account client cliente customer email employee login member patient student subscriber uid user \
     userid username usuario",
);
/// These may stand beside one of [`PEOPLE`] in a name that still means a person.
static QUALIFIERS: Lexicon = Lexicon::new("address filter guid id ids name number pk slug uuid");

/// Whether it is such as `Sudo`, `X-User-Id` or `On-Behalf-Of`.
pub fn is_user_header(name: &str) -> bool {
    let words = words(name);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let acts_for =
        |word: &&str| matches!(*word, "sudo" | "behalf") || word.starts_with("impersonat");
    matches!(
        words[..],
        [.., "user" | "username"] | [.., "user", "id" | "name" | "email"]
    ) || words.iter().any(acts_for)
}

/// What to write after `--bind`, if the input seems to name a user.
pub fn user_target(path: &str, input: &str) -> Option<String> {
    if names_a_person(input) {
        return Some(input.to_owned());
    }
    let (before, _) = path.split_once(&format!("/{{{input}}}"))?;
    let collection = before.rsplit('/').next()?;
    names_a_person(&format!("{collection}_{input}")).then(|| format!("{collection}/{{{input}}}"))
}

fn names_a_person(name: &str) -> bool {
    let words = words(name);
    words.iter().any(|word| PEOPLE.has(word))
        && words
            .iter()
            .all(|word| PEOPLE.has(word) || QUALIFIERS.has(word))
}
