//! What the doctor found out about one part.

use std::fmt::{self, Display};

use serde::Serialize;

use crate::output::describe;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    Skipped,
    /// Forgium runs, but something that it can do will not work.
    Warning,
    Failed,
}

#[derive(Serialize)]
pub struct Check {
    name: &'static str,
    pub status: Status,
    detail: String,
    /// Absent if the detail already says what to change.
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<String>,
}

impl Check {
    pub fn ok(name: &'static str, detail: impl Display) -> Self {
        Self::new(name, Status::Ok, detail)
    }

    pub fn skipped(name: &'static str, reason: impl Display) -> Self {
        Self::new(name, Status::Skipped, reason)
    }

    pub fn warning(name: &'static str, detail: impl Display) -> Self {
        Self::new(name, Status::Warning, detail)
    }

    pub fn failed(name: &'static str, detail: impl Display) -> Self {
        Self::new(name, Status::Failed, detail)
    }

    /// For a setting that `serve` would refuse, in the words that it would use.
    pub fn misconfigured(name: &'static str, error: &anyhow::Error) -> Self {
        Self::failed(name, describe(error))
    }

    #[must_use]
    pub fn advise(mut self, advice: impl Display) -> Self {
        self.advice = Some(advice.to_string());
        self
    }

    fn new(name: &'static str, status: Status, detail: impl Display) -> Self {
        Self {
            name,
            status,
            detail: detail.to_string(),
            advice: None,
        }
    }
}

impl Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = match self.status {
            Status::Ok => "ok",
            Status::Skipped => "skipped",
            Status::Warning => "warning",
            Status::Failed => "FAILED",
        };
        write!(f, "{status:9}{:16}{}", self.name, self.detail)?;
        match &self.advice {
            Some(advice) => write!(f, "\n{:25}→ {advice}", ""),
            None => Ok(()),
        }
    }
}
