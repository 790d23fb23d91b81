//! The Spanish and English words that turn a request into its opposite.

/// The "t" is what remains of "don't" once it is cut into words.
const NEGATIONS: [&str; 14] = [
    "excepto", "menos", "ni", "no", "nunca", "salvo", "sin", "cannot", "except", "never", "nor",
    "not", "t", "without",
];

pub fn is_negation(folded_word: &str) -> bool {
    NEGATIONS.contains(&folded_word)
}
