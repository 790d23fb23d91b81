//! What a transcript shows of a reply beyond its [`Memory`](crate::Memory), which every later turn
//! reads and so is kept small.

use forgium_answers::Citation;
use serde::{Deserialize, Serialize};

use crate::Conclusion;
use crate::conversation::MAX_STORED_REPLY_BYTES;

/// It is stored with its message, so a new field needs a default.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Transcribed {
    /// Only for a reply that its memory cuts short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole_reply: Option<String>,
    /// Each is a start, an end, a call and a pointer.
    cited: Vec<(usize, usize, usize, String)>,
}

impl Transcribed {
    /// `None` if the memory has all there is.
    pub fn of(conclusion: &Conclusion) -> Option<Self> {
        let reply = &conclusion.memory.reply;
        let whole_reply = (reply.len() > MAX_STORED_REPLY_BYTES).then(|| reply.clone());
        let cited = conclusion.citations.iter();
        let cited = Vec::from_iter(cited.map(|it| (it.start, it.end, it.call, it.pointer.clone())));
        (whole_reply.is_some() || !cited.is_empty()).then_some(Self { whole_reply, cited })
    }

    pub fn citations(&self) -> Vec<Citation> {
        let citation = |(start, end, call, pointer)| Citation {
            start,
            end,
            call,
            pointer,
        };
        self.cited.iter().cloned().map(citation).collect()
    }
}
