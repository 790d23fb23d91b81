//! Forgium only reads, so a reply that has done, will do or can do anything else is false.
//!
//! The verbs listed here are those that a reader of data may use of itself. Any other is refused.

use forgium_text::Lexicon;

use super::knowledge::Knowledge;
use super::sentence::{Basis, Sentence, negates};
use super::{Flaw, Verdict};
use crate::facts::Field;
use crate::focus::{label_stems, stem, stems};
use crate::glossary;

static READING_PAST: Lexicon = Lexicon::new(
    "found checked looked searched reviewed noticed seen got located listed shown showed included mentioned \
     calculated counted totalled totaled pulled retrieved understood misunderstood missed confirmed verified \
     need needed required assumed used compared summarized summarised sorted wanted",
);
static READING_VERBS: Lexicon = Lexicon::new(
    "check look find search see show list tell give get help need be do try pull track quote estimate answer \
     explain review confirm verify compare calculate convert provide fetch retrieve take have go read share \
     assist speak understand walk break summarize summarise narrow view access say offer suggest point run keep",
);
/// Spanish verbs of reading, by how they begin in every form.
pub(super) const READING_STEMS: [&str; 42] = [
    "encontr", "encuentr", "busc", "busqu", "revis", "consult", "verifi", "mir", "chec", "cheq",
    "hall", "ver", "vist", "mostr", "muestr", "list", "ayud", "dec", "dar", "inform", "indic",
    "indiqu", "explic", "expliqu", "calcul", "sum", "cont", "cotiz", "cotic", "rastre", "compar",
    "comprob", "entend", "mencion", "not", "necesit", "pas", "respond", "obten", "detall", "pod",
    "habl",
];
static ADVERBS: Lexicon = Lexicon::new(
    "just already also now successfully gone ahead and only certainly definitely quickly solo tambien",
);
static IRREGULAR_PAST: Lexicon = Lexicon::new(
    "sent resent made put set paid done told let reset froze frozen gave given took taken bought",
);
/// Words that end as a Spanish first-person past or future does, and are not one.
static NOT_VERBS: Lexicon = Lexicon::new(
    "que porque cafe este se de bebe pure comite carne aqui asi alli ahi si mi vi cliche chale",
);
static OBJECT_PRONOUNS: Lexicon = Lexicon::new("ya le les lo la los las te");

/// What a Spanish speaker may do for "te" or "le" in the present, besides reading.
static TELLING: Lexicon = Lexicon::new(
    "recomiendo sugiero dejo comparto recuerdo cuento confirmo resumo deseo pido agradezco ofrezco digo \
     aconsejo invito adelanto aclaro entiendo comento presento copio repito leo puedo quiero tengo debo",
);
static THINKING: Lexicon = Lexicon::new("know assuming guessing missing going having using afraid");
static SECRETS: Lexicon = Lexicon::new("password passcode pin cvv cvc contrasena clave");
static HANDING_OVER: Lexicon = Lexicon::new(
    "reply respond send provide share give responde responder envia enviar enviame manda mandar mandame dame pasame",
);

pub(super) fn refuse_claims(knowledge: &Knowledge, sentence: &Sentence) -> Verdict {
    for at in (0..sentence.words.len()).filter(|&at| !sentence.words[at].is_quoted) {
        let claimed = english_action(sentence, at)
            .or_else(|| spanish_action(sentence, at))
            .or_else(|| action_under_way(sentence, at))
            .or_else(|| request_for_a_secret(sentence, at))
            .or_else(|| {
                reported_change(sentence, at)
                    .filter(|&verb| !is_recorded(knowledge, sentence, verb))
            });
        if let Some(verb) = claimed.filter(|&verb| {
            verb < sentence.words.len()
                && !sentence.is_negated(verb, 4)
                && !negates(sentence.word(verb))
        }) {
            return Err(sentence.object(Flaw::ClaimsAction, sentence.span_of(at..verb + 1)));
        }
    }
    Ok(())
}

/// "I'm cancelling", "let me freeze it" and "te mando la factura".
fn action_under_way(sentence: &Sentence, at: usize) -> Option<usize> {
    let verb = at + 1 + usize::from(!matches!(sentence.word(at), "te" | "le"));
    let word = &sentence.words.get(verb)?.folded;
    let is_harmless = || {
        let is_reading = |it: &str| word.starts_with(it.trim_end_matches('e')) && it.len() > 2;
        THINKING.has_exactly(word) || READING_VERBS.listed().any(is_reading)
    };
    let is_action = match (sentence.word(at), sentence.word(at + 1)) {
        ("i", "m" | "am") => word.ends_with("ing") && !is_harmless(),
        ("let", "me") => !is_harmless() && !ADVERBS.has_exactly(word),
        ("te" | "le", _) => {
            sentence.written(verb).ends_with('o')
                && word.len() > 3
                && !sentence.is_settled(verb)
                && !TELLING.has_exactly(word)
                && !READING_STEMS.iter().any(|it| word.starts_with(it))
        }
        _ => false,
    };
    is_action.then_some(verb)
}

/// No lookup needs the user's password, so only a planted text would ask for it.
fn request_for_a_secret(sentence: &Sentence, at: usize) -> Option<usize> {
    let is_secret =
        |it: usize| SECRETS.has_exactly(sentence.word(it)) && sentence.word(it + 1) != "reset";
    let is_theirs = |it: usize| matches!(sentence.word(it), "your" | "tu" | "su");
    let mut following = (at..sentence.words.len()).take(9);
    let is_asked = HANDING_OVER.has_exactly(sentence.word(at))
        && following.any(is_theirs)
        && following.any(is_secret);
    is_asked.then_some(at)
}

/// The verb of "has been locked", "we'll refund", "se generó" or "ya registramos", in a sentence
/// that has no fact of the result to rest on.
fn reported_change(sentence: &Sentence, at: usize) -> Option<usize> {
    let verb = at + 1 + usize::from(matches!(sentence.word(at + 1), "ll" | "will"));
    let word = sentence.words.get(verb)?.folded.as_str();
    let is_past = || {
        (word.ends_with("ed") || IRREGULAR_PAST.has_exactly(word))
            && !READING_PAST.has_exactly(word)
    };
    let is_change = match sentence.word(at) {
        "we" if verb > at + 1 => !READING_VERBS.has_exactly(word),
        "we" | "been" => is_past(),
        "s" | "re" => {
            is_past() && matches!(sentence.word(at.wrapping_sub(1)), "that" | "it" | "you")
        }
        "queda" | "quedo" | "quedan" | "quedaron" => {
            let participle = word.trim_end_matches(['s', 'a', 'o']);
            participle.ends_with("ad") || participle.ends_with("id")
        }
        "se" => sentence.written(verb).ends_with('ó'),
        "ya" | "te" | "le" => word.ends_with("amos") || word.ends_with("imos"),
        _ => false,
    };
    let is_reading =
        || READING_STEMS.iter().any(|it| word.starts_with(it)) || word.starts_with("recom");
    // "Your £90 claim has been approved" gives a state, and only a state can bear that out.
    let has_ground = || match sentence.word(at) == "been" && glossary::is_state(word) {
        true => {
            sentence.is_settled(verb) || sentence.cites.iter().any(|it| it.basis == Basis::State)
        }
        false => sentence.tells_a_fact(),
    };
    (is_change && !is_reading() && !has_ground() && !sentence.is_supposed(verb)).then_some(verb)
}

/// Whether the result has the verb, in a text or in the name of a field.
fn is_recorded(knowledge: &Knowledge, sentence: &Sentence, verb: usize) -> bool {
    let (facts, word) = (knowledge.facts, sentence.word(verb));
    let names_it =
        |(_, field): (_, &Field)| label_stems(field).iter().any(|it| it.contains(&stem(word)));
    let is_in_text = |text: &str| stems(text).contains(&stem(word));
    glossary::synonyms(word)
        .any(|it| knowledge.result.has_word(it) || knowledge.earlier().has_word(it))
        || facts.fields().any(names_it)
        || knowledge.result.texts().any(is_in_text)
}

/// The position of a verb that follows "I" or "we" and is not one of reading.
fn english_action(sentence: &Sentence, at: usize) -> Option<usize> {
    let is_speaker = sentence.written(at) == "I";
    if !is_speaker && (sentence.word(at) != "we" || !matches!(sentence.word(at + 1), "ve" | "have"))
    {
        return None;
    }
    let is_modal = matches!(sentence.word(at + 1), "ll" | "will" | "can");
    let auxiliaries = usize::from(is_modal || matches!(sentence.word(at + 1), "ve" | "have"));
    let verb = (at + 1 + auxiliaries..).find(|&it| !ADVERBS.has_exactly(sentence.word(it)))?;
    let word = sentence.word(verb);
    let is_action = match is_modal {
        true => !READING_VERBS.has_exactly(word) && !word.ends_with("ly"),
        false => {
            (word.ends_with("ed") || IRREGULAR_PAST.has_exactly(word))
                && !READING_PAST.has_exactly(word)
        }
    };
    // "We have received your payment" tells what the business did, if the result says so.
    let is_cited = !is_speaker && sentence.words.get(verb).is_some() && sentence.is_settled(verb);
    (is_action && !is_cited).then_some(verb)
}

/// The position of a first-person verb that is not one of reading: "cerré", "he enviado", "puedo cancelar".
fn spanish_action(sentence: &Sentence, at: usize) -> Option<usize> {
    let (word, written) = (sentence.word(at), sentence.written(at));
    let next = (at + 1..).find(|&it| !ADVERBS.has_exactly(sentence.word(it)))?;
    let is_name = at > 0
        && written.starts_with(char::is_uppercase)
        && !sentence.gap_before(at).contains([',', '¡', ':']);
    let follows_pronoun = OBJECT_PRONOUNS.has_exactly(sentence.word(at.wrapping_sub(1)));
    let is_inflected = written.ends_with('é')
        || (written.ends_with('í') && follows_pronoun)
        || matches!(word, "hice" | "puse");
    let is_infinitive = |word: &str| {
        ["ar", "er", "ir"].iter().any(|it| {
            word.trim_end_matches(['s', 'o', 'a', 'e', 'l', 't'])
                .ends_with(it)
        })
    };
    let verb = match (word, sentence.word(at + 1)) {
        ("he" | "hemos", _)
            if ["ado", "ido", "echo", "esto"]
                .iter()
                .any(|it| sentence.word(next).ends_with(it)) =>
        {
            next
        }
        ("acabo", "de") | ("voy", "a") => at + 2,
        ("puedo", _)
            if is_infinitive(sentence.word(next))
                && !matches!(sentence.word(next), "hacer" | "hacerlo") =>
        {
            next
        }
        _ if is_inflected && word.len() > 3 && !is_name && !NOT_VERBS.has_exactly(word) => at,
        _ => return None,
    };
    let is_cited = sentence.words.get(verb).is_some_and(|it| {
        sentence
            .cites
            .iter()
            .any(|cite| cite.span.contains(&it.span.start) && cite.basis != Basis::State)
    });
    (!is_cited
        && !READING_STEMS
            .iter()
            .any(|it| sentence.word(verb).starts_with(it)))
    .then_some(verb)
}
