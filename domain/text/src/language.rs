//! Which language a text is in, told by its small words.

use crate::{Language, Lexicon, words};

/// Each list leaves out what is also a word of the other language, such as "a", "no" and "me".
static SPANISH: Lexicon = Lexicon::new(
    "el la lo los las un una unos unas de del al y en con sin por para que q cual cuales quien \
     quienes cuando cuanto cuanta donde como es esta estan este esto estos ese esa eso fue fueron \
     hay tiene tienen tengo tenes tenemos mi mis tu tus su sus se te le nos pero si ya aun todavia \
     muy mas tambien porque desde hasta entre sobre hola gracias buenas buenos quiero necesito \
     dame puedo puede podes mostrame muestrame decime dime porfa favor ahora hoy ayer todo toda \
     ayuda",
);
static ENGLISH: Lexicon = Lexicon::new(
    "the an of and or to in on at for with from by about is are was were be been it its this that \
     these those there what whats which who whose when where why how do does did have had can could \
     would will should i my you your we our they their his her not any some all much many hello hi \
     hey thanks thank please show give tell list find need want get yes today yesterday \
     good morning afternoon evening bye goodbye help",
);

/// How many of a text's words belong to each language.
#[derive(Clone, Copy, Default)]
pub struct LanguageVotes {
    spanish: usize,
    english: usize,
}

impl LanguageVotes {
    pub fn of(text: &str) -> Self {
        let mut votes = Self::default();
        votes.spanish += usize::from(text.contains(['¿', '¡']));
        let all: Vec<&str> = words(text).collect();
        let is_capitalised = |at: usize| {
            all.get(at)
                .is_some_and(|it| it.starts_with(char::is_uppercase))
        };
        for (at, word) in all.iter().enumerate() {
            // The "del" of "Torres del Agua" belongs to the name.
            let links_names = at > 1 && is_capitalised(at - 1) && is_capitalised(at + 1);
            if !links_names {
                votes.add(word);
            }
        }
        votes
    }

    pub fn add(&mut self, word: &str) {
        self.spanish += usize::from(SPANISH.has_exactly(word));
        self.english += usize::from(ENGLISH.has_exactly(word));
    }

    pub fn for_language(self, language: Language) -> usize {
        language.pick(self.spanish, self.english)
    }

    /// The language with more than twice the other's votes.
    pub fn clear_winner(self) -> Option<Language> {
        if self.spanish > 2 * self.english {
            Some(Language::Es)
        } else {
            (self.english > 2 * self.spanish).then_some(Language::En)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clear_message_has_a_language() {
        for (text, expected) in [
            ("What is Juan Pérez's email?", Some(Language::En)),
            ("units of Torres del Agua", Some(Language::En)),
            ("email de Emily O'Connor", Some(Language::Es)),
            ("¿Stock?", Some(Language::Es)),
            ("good morning", Some(Language::En)),
            ("help", Some(Language::En)),
            ("MX-58213", None),
            ("ok", None),
        ] {
            assert_eq!(LanguageVotes::of(text).clear_winner(), expected, "{text}");
        }
    }
}
