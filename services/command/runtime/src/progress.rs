//! What a streaming caller is told while its turn runs.

use forgium_conversation::Run;
use forgium_core::run::TraceEvent;

pub enum Progress {
    Trace(TraceEvent),
    /// More text, already checked.
    Text(String),
    /// The text so far is withdrawn.
    Replace,
}

/// Tells a streaming caller what has happened, so that the pieces always add up to the reply.
pub(crate) struct ProgressSink<'a> {
    listener: Option<&'a (dyn Fn(Progress) + Sync)>,
    steps_sent: usize,
    text: String,
}

impl<'a> ProgressSink<'a> {
    pub fn new(listener: Option<&'a (dyn Fn(Progress) + Sync)>) -> Self {
        Self {
            listener,
            steps_sent: 0,
            text: String::new(),
        }
    }

    pub fn is_listening(&self) -> bool {
        self.listener.is_some()
    }

    /// Sends the steps that the run has recorded since the last time.
    pub fn trace(&mut self, run: &Run) {
        if let Some(listener) = self.listener {
            for event in run.trace_events().into_iter().skip(self.steps_sent) {
                self.steps_sent += 1;
                listener(Progress::Trace(event));
            }
        }
    }

    pub fn say(&mut self, text: String) {
        if let Some(listener) = self.listener.filter(|_| !text.is_empty()) {
            self.text.push_str(&text);
            listener(Progress::Text(text));
        }
    }

    pub fn withdraw(&mut self) {
        if let Some(listener) = self.listener.filter(|_| !self.text.is_empty()) {
            self.text.clear();
            listener(Progress::Replace);
        }
    }

    /// Sends whatever is still missing from the reply's `text` and from the trace.
    pub fn finish(mut self, text: &str, run: &Run) {
        if !self.is_listening() {
            return;
        }
        if !text.starts_with(&self.text) {
            self.withdraw();
        }
        self.say(text[self.text.len()..].to_owned());
        self.trace(run);
    }
}
