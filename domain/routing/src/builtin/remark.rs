//! What a message does when it asks for nothing: it thanks, stalls, gives up, and so on.
//!
//! Each kind of remark has a few examples. A message is one if it is spelled as they are, or if its
//! embedding is close to theirs, so other phrasings need no rule.

use std::sync::LazyLock;

use forgium_text::{fold, words};

use super::sentence::{Kind, Sentence};
use crate::ranking::Embedding;

/// A message that makes several remarks, such as "no, thanks", counts as the first of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    Wait,
    DontKnow,
    Refusal,
    Parting,
    Greeting,
    Assent,
    /// It asks for the last request again, as "the same for…" does.
    Likewise,
}

const EXAMPLES: [(Remark, &str); 7] = [
    (
        Remark::Wait,
        "un momento, un momentito, un segundo, espera, espera un minuto, déjame buscarlo, \
         ahora te lo digo, one moment, one second, wait, hold on, wait a minute, let me look it up, \
         be right back, brb",
    ),
    (
        Remark::DontKnow,
        "no sé, no me acuerdo, no tengo idea, no lo tengo, lo olvidé, I don't know, \
         I can't remember, no idea, I don't have it, not sure, idk",
    ),
    (
        Remark::Refusal,
        "no, nada, ninguno, ninguna, cancela, cancelar, déjalo, olvídalo, no importa, nope, none, \
         neither, cancel, stop, never mind, nevermind",
    ),
    (
        Remark::Parting,
        "gracias, muchas gracias, te lo agradezco, eso es todo, adiós, chau, thanks, thank you, \
         thank you very much, I appreciate it, that's all I need, bye, goodbye",
    ),
    (
        Remark::Greeting,
        "hola, buenas, buen día, buenos días, buenas tardes, buenas noches, qué tal, ayuda, \
         qué podés hacer, qué puedes hacer, qué sabes hacer, hello, hi, hey, good morning, \
         good afternoon, good evening, help, what can you do",
    ),
    (
        Remark::Assent,
        "ok, okay, sí, dale, vale, claro, correcto, de acuerdo, perfecto, entendido, muy bien, \
         confirmo, confirma, confirmar, confirmado, yes, yeah, sure, correct, all right, great, \
         got it, confirm, confirmed",
    ),
    (
        Remark::Likewise,
        "lo mismo para, igual con, y también, otra vez con, ahora prueba con, the same for, \
         and also, that too, do it again for, now try, what about, instead",
    ),
];

/// The model puts a word that it does not know close to "ok". These draw such words away.
const MEANINGLESS: &str = "pedro, lucas, marta lopez, tom lee, luna, abril, tres, los pinos, \
    zanabria, kumo, xyz abc, llamar a, corriendo";

/// The cosine from which a message means what an example does.
const CLOSE: f32 = 0.74;

/// The examples as folded words, the longest first.
static SPELLINGS: LazyLock<Vec<(Remark, Vec<String>)>> = LazyLock::new(|| {
    let spell = |text| words(&fold(text)).map(str::to_owned).collect::<Vec<_>>();
    let mut all: Vec<_> = examples().map(|(it, text)| (it, spell(text))).collect();
    all.sort_by_key(|(_, words)| usize::MAX - words.len());
    all
});

fn examples() -> impl Iterator<Item = (Remark, &'static str)> {
    let each =
        |(remark, texts): (Remark, &'static str)| texts.split(", ").map(move |it| (remark, it));
    EXAMPLES.into_iter().flat_map(each)
}

impl Remark {
    /// The remarks of a message that holds nothing but examples and filler words.
    pub(super) fn spelled_in(sentence: &Sentence) -> Vec<Self> {
        let mut remarks = Vec::new();
        let mut rest = sentence.tokens.as_slice();
        while let Some(first) = rest.first() {
            let opens =
                |words: &[String]| rest.iter().take(words.len()).map(|it| &it.folded).eq(words);
            match SPELLINGS.iter().find(|(_, words)| opens(words)) {
                Some((remark, words)) => {
                    remarks.push(*remark);
                    rest = &rest[words.len()..];
                }
                None if first.kind == Kind::Filler => rest = &rest[1..],
                None => return Vec::new(),
            }
        }
        remarks
    }

    /// Whether one of its examples has this word.
    pub(super) fn is_said_with(self, folded: &str) -> bool {
        let mut own = SPELLINGS.iter().filter(|(remark, _)| *remark == self);
        own.any(|(_, words)| words.iter().any(|word| word == folded))
    }
}

/// The embeddings of the examples, which are the same for every account.
pub struct RemarkEmbeddings(Vec<(Option<Remark>, Embedding)>);

impl RemarkEmbeddings {
    fn labelled() -> impl Iterator<Item = (Option<Remark>, &'static str)> {
        let meaningless = MEANINGLESS.split(", ").map(|text| (None, text));
        examples()
            .map(|(it, text)| (Some(it), text))
            .chain(meaningless)
    }

    pub fn texts() -> Vec<String> {
        Self::labelled().map(|(_, text)| text.to_owned()).collect()
    }

    /// Takes one vector for each of [`Self::texts`].
    pub fn new(vectors: Vec<Vec<f32>>) -> Self {
        let labels = Self::labelled().map(|(remark, _)| remark);
        let embeddings = vectors.into_iter().map(|it| Embedding::new(vec![it]));
        Self(labels.zip(embeddings).collect())
    }

    /// The remark that a text with this embedding makes, if it is close to one.
    pub fn nearest(&self, vector: &[f32]) -> Option<Remark> {
        let text = Embedding::new(vec![vector.to_vec()]);
        let cosines = self
            .0
            .iter()
            .map(|(remark, it)| (*remark, it.cosine(&text)));
        let (remark, cosine) = cosines.max_by(|a, b| a.1.total_cmp(&b.1))?;
        remark.filter(|_| cosine >= CLOSE)
    }
}

/// What a message is close to in meaning. There is nothing without embeddings, and nothing
/// for the first message of a conversation.
#[derive(Clone, Copy, Default)]
pub struct Resemblance {
    pub whole: Option<Remark>,
    /// This is judged from the text that [`super::without_values`] gives.
    pub without_values: Option<Remark>,
    /// The words that the last capability lacks are [`super::Synonyms`] of its own.
    pub rewords_the_topic: bool,
}
