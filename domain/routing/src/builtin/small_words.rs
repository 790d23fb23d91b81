//! Everyday Spanish and English words that belong to no subject, folded.

use forgium_text::asking::is_asking;

const POLITE: &str = "adios ayuda buen buenas buenos chau gracias hola \
    bye goodbye hello help hey hi thank thanks";
const NAME_LINKS: &str = "da de del der di la las los of the van von";
const YES: &str = "claro correcto dale si correct ok okay sure true yeah yes";
const NO: &str = "no false nope";

const ARTICLES: &str = "al del el la las los the";
const INDEFINITE: &str = "un una a one";
const THIRD_PERSON: &str = "ella ellas ellos le les lo su sus \
    he her hers him his it its she their theirs them they";
const UNNAMED: &str = "alguien cualquiera nadie anybody anyone nobody somebody someone something";
const FIRST_PERSON: &str = "estoy me mi mis soy tengo yo i my";

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether the word only says that something is wanted, and not what.
pub fn is_courtesy(word: &str) -> bool {
    is_asking(word) || is_polite(word)
}

/// Whether the word greets or thanks, which a request may do without changing its meaning.
pub fn is_polite(word: &str) -> bool {
    has(POLITE, word)
}

/// Whether the word may stand in lower case inside a name.
pub fn is_name_link(word: &str) -> bool {
    has(NAME_LINKS, word)
}

pub fn yes_or_no(word: &str) -> Option<bool> {
    (has(YES, word) || has(NO, word)).then(|| has(YES, word))
}

pub fn is_definite_article(word: &str) -> bool {
    has(ARTICLES, word)
}

pub fn is_indefinite_article(word: &str) -> bool {
    has(INDEFINITE, word)
}

/// Whether the word stands for someone or something that was spoken of before.
pub fn is_third_person(word: &str) -> bool {
    has(THIRD_PERSON, word)
}

/// Whether the word stands for a value that the user has not given, as "someone" does.
pub fn is_unnamed(word: &str) -> bool {
    has(UNNAMED, word)
}

/// Whether the word shows that users are speaking of themselves.
pub fn is_first_person(word: &str) -> bool {
    has(FIRST_PERSON, word)
}
