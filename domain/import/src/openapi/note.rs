//! The record of everything in which a manifest differs from its document.

use serde::Serialize;
use utoipa::ToSchema;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Note {
    pub kind: NoteKind,
    /// Such as `GET /pets`. `None` concerns the whole document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    pub message: String,
    /// The fields or parameters concerned, such as `reply.pets[].owner`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    /// The operation has no capability.
    #[strum(serialize = "skipped")]
    Skipped,
    /// The capability lacks part of its operation.
    #[strum(serialize = "left out")]
    LeftOut,
    #[strum(serialize = "assumed")]
    Assumed,
    /// The manifest may be unsafe or unusable until someone decides this.
    #[strum(serialize = "warning")]
    Warning,
}

#[derive(Default)]
pub struct Notes {
    operation: Option<String>,
    notes: Vec<Note>,
}

impl Notes {
    pub fn about(operation: &str) -> Self {
        Self {
            operation: Some(operation.to_owned()),
            notes: Vec::new(),
        }
    }

    pub fn skipped(&mut self, operation: &str, reason: impl Into<String>) {
        self.push(NoteKind::Skipped, reason.into()).operation = Some(operation.to_owned());
    }

    pub fn assumed(&mut self, message: impl Into<String>) {
        self.push(NoteKind::Assumed, message.into());
    }

    pub fn assumed_of(&mut self, field: &str, message: &str) {
        self.group(NoteKind::Assumed, field, message);
    }

    pub fn warn(&mut self, message: impl Into<String>) {
        self.push(NoteKind::Warning, message.into());
    }

    pub fn warn_of(&mut self, field: &str, message: &str) {
        self.group(NoteKind::Warning, field, message);
    }

    pub fn left_out(&mut self, field: &str, reason: &str) {
        self.group(NoteKind::LeftOut, field, reason);
    }

    pub fn append(&mut self, other: Self) {
        self.notes.extend(other.notes);
    }

    /// Fields that are changed or left out for the same reason share one note.
    fn group(&mut self, kind: NoteKind, field: &str, message: &str) {
        let is_same = |note: &&mut Note| note.kind == kind && note.message == message;
        match self.notes.iter_mut().find(is_same) {
            Some(note) => note.fields.push(field.to_owned()),
            None => self.push(kind, message.into()).fields.push(field.into()),
        }
    }

    fn push(&mut self, kind: NoteKind, message: String) -> &mut Note {
        self.notes.push_mut(Note {
            kind,
            operation: self.operation.clone(),
            message,
            fields: Vec::new(),
        })
    }
}

impl From<Notes> for Vec<Note> {
    fn from(notes: Notes) -> Self {
        notes.notes
    }
}
