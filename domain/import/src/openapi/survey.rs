//! What a document offers, for someone who has yet to choose what to import.

use serde::Serialize;
use utoipa::ToSchema;

use super::auth::Scheme;
use super::input::input_names;
use super::note::Notes;
use super::operation::{self, Operation};
use super::source::{Document, prose};

pub(crate) const MAX_SUMMARY_CHARACTERS: usize = 200;

/// An operation or a tool that could become a capability.
#[derive(Debug, Serialize, ToSchema)]
pub struct Candidate {
    /// What selects it: `GET /pets`, or a tool's name.
    pub id: String,
    pub summary: Option<String>,
    /// The names that can be bound to the user.
    pub inputs: Vec<String>,
    /// It is taken only if someone vouches that it changes nothing.
    pub may_write: bool,
    pub is_administrative: bool,
}

pub struct Survey {
    pub candidates: Vec<Candidate>,
    /// The one that most of the candidates accept.
    pub scheme: Scheme,
}

pub fn survey(document: &Document) -> Survey {
    let notes = &mut Notes::default();
    let all = operation::list(document, notes);
    let usable = Vec::from_iter(all.iter().filter(|it| matches!(it.method, "get" | "post")));
    let describe = |operation: &&Operation<'_>| {
        let text = |field| prose(&operation.fields[field], MAX_SUMMARY_CHARACTERS);
        Candidate {
            id: operation.label.clone(),
            summary: text("summary").or_else(|| text("description")),
            inputs: input_names(document, operation),
            may_write: operation.method == "post",
            is_administrative: operation.is_administrative(),
        }
    };
    Survey {
        candidates: usable.iter().map(describe).collect(),
        scheme: Scheme::choose(document, &usable, notes),
    }
}
