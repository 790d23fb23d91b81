//! What a message asks for, without the greetings and thanks around it.
//!
//! A courtesy is known by the spelling of an example, or by an embedding close to an example's, so
//! other phrasings need no rule.

use std::sync::LazyLock;

use forgium_core::redaction::REDACTED;
use forgium_text::{fold, words};

use crate::ranking::Embedding;

const COURTESIES: &str = "hola, buenas, buen día, buenos días, buenas tardes, buenas noches, qué tal, \
    cómo estás, espero que estés bien, disculpa, disculpa la molestia, perdón, tengo una pregunta, \
    una consulta, me puedes ayudar, por favor, gracias, muchas gracias, gracias de antemano, \
    te lo agradezco, saludos, un saludo, que tengas un buen día, adiós, \
    hello, hi, hey, hi there, good morning, good afternoon, good evening, how are you, \
    I hope you are well, sorry, sorry to bother you, excuse me, I have a question, quick question, \
    can you help me, please, thanks, thank you, thank you very much, thanks in advance, \
    I appreciate it, best regards, have a nice day, bye, goodbye";

/// The cosine from which a clause means what an example does.
const CLOSE: f32 = 0.65;
/// Each clause costs an embedding, and by this many a message has said what it is about.
const MAX_CLAUSES: usize = 8;

/// The examples as folded words, the longest first.
static SPELLINGS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let spell = |text| text_words(text).into_iter().map(spelling).collect();
    let mut all: Vec<Vec<_>> = COURTESIES.split(", ").map(spell).collect();
    all.sort_by_key(|words| usize::MAX - words.len());
    all
});

/// The clauses of a message that are not spelled as courtesies. There is always one.
pub struct Request(Vec<Clause>);

#[derive(Clone)]
struct Clause {
    /// Its meaning is judged whole, since trimming leaves only "many" of "many thanks".
    whole: String,
    trimmed: String,
}

impl Request {
    /// A message that is nothing but courtesy is kept whole, since then that is what it is about.
    pub fn of(redacted_message: &str) -> Self {
        let message = redacted_message.replace(REDACTED, " ");
        let mut clauses = Vec::new();
        for line in message.lines() {
            let words = text_words(line);
            let each = words.split_inclusive(|word| word.ends_with(ends_a_clause));
            clauses.extend(each.filter_map(without_courtesies));
        }
        clauses.truncate(MAX_CLAUSES);
        if clauses.is_empty() {
            let whole = message.trim().to_owned();
            let trimmed = whole.clone();
            clauses.push(Clause { whole, trimmed });
        }
        Self(clauses)
    }

    pub fn clauses(&self) -> Vec<String> {
        self.0.iter().map(|it| it.whole.clone()).collect()
    }

    /// Drops the clauses that mean a courtesy, unless all do. Takes one vector for each clause.
    pub fn drop_courtesies(&mut self, vectors: Vec<Vec<f32>>, courtesies: &CourtesyEmbeddings) {
        let asks = vectors.into_iter().map(|it| !courtesies.include(it));
        let asking = self.0.iter().zip(asks).filter(|(_, asks)| *asks);
        let asking = Vec::from_iter(asking.map(|(clause, _)| clause.clone()));
        if !asking.is_empty() {
            self.0 = asking;
        }
    }

    pub fn text(&self) -> String {
        Vec::from_iter(self.0.iter().map(|it| it.trimmed.as_str())).join(", ")
    }
}

fn text_words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

fn spelling(word: &str) -> String {
    words(&fold(word)).collect()
}

fn ends_a_clause(mark: char) -> bool {
    ".,;:!?…".contains(mark)
}

fn without_courtesies(clause: &[&str]) -> Option<Clause> {
    let spelled = Vec::from_iter(clause.iter().copied().map(spelling));
    let (mut start, mut end) = (0, clause.len());
    while let Some(it) = SPELLINGS.iter().find(|it| spelled[start..].starts_with(it)) {
        start += it.len();
    }
    while let Some(it) = SPELLINGS
        .iter()
        .find(|it| spelled[start..end].ends_with(it))
    {
        end -= it.len();
    }
    let has_words = spelled[start..end].iter().any(|word| !word.is_empty());
    let is_a_mark = |it| ends_a_clause(it) || "¿¡".contains(it);
    let text = |words: &[&str]| words.join(" ").trim_matches(is_a_mark).to_owned();
    has_words.then(|| Clause {
        whole: text(clause),
        trimmed: text(&clause[start..end]),
    })
}

/// The embeddings of the examples, which are the same for every account.
pub struct CourtesyEmbeddings(Vec<Embedding>);

impl CourtesyEmbeddings {
    pub fn texts() -> Vec<String> {
        COURTESIES.split(", ").map(str::to_owned).collect()
    }

    /// Takes one vector of length 1 for each of [`Self::texts`].
    pub fn new(vectors: Vec<Vec<f32>>) -> Self {
        Self(vectors.into_iter().map(Embedding).collect())
    }

    fn include(&self, vector: Vec<f32>) -> bool {
        let clause = Embedding(vector);
        self.0.iter().any(|it| it.cosine(&clause) >= CLOSE)
    }
}
