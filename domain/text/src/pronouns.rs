//! The words by which a message speaks of its writer or its reader, folded.

const SPEAKERS: [&str; 12] = [
    "mi", "mis", "mio", "mia", "mios", "mias", "nuestro", "nuestra", "my", "mine", "our", "ours",
];
const LISTENERS: [&str; 6] = ["tu", "tus", "tuyo", "tuya", "your", "yours"];

/// Whether the word says that something is the writer's own, as "my" does.
pub fn is_speakers(folded_word: &str) -> bool {
    SPEAKERS.contains(&folded_word)
}

/// Whether the word says that something is the reader's, as "your" does.
pub fn is_listeners(folded_word: &str) -> bool {
    LISTENERS.contains(&folded_word)
}
