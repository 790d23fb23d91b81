//! Turns an OpenAPI 3.0, 3.1 or Swagger 2.0 document into a manifest.
//!
//! Invariants: the manifest passes [`read_file`](forgium_core::manifest::read_file), nothing is
//! fetched, and whatever was skipped, left out or assumed has a [`Note`].

mod auth;
mod base_url;
mod capability;
mod format;
mod headers;
mod identity;
mod input;
mod keywords;
mod leeway;
mod naming;
mod note;
mod operation;
mod options;
mod secrets;
mod selection;
mod shape;
mod source;
mod survey;
mod tree;
mod user_names;

use forgium_core::manifest::{MAX_CAPABILITIES, MAX_MANIFEST_BYTES};
use serde_json::{Value, json};

pub use auth::Scheme;
pub use identity::Binding;
pub use note::{Note, NoteKind};
pub use options::Options;
pub use source::{Document, MAX_DOCUMENT_BYTES};
pub use survey::{Candidate, Survey, survey};

use capability::Converter;
pub(crate) use note::Notes;
use operation::Operation;
pub(crate) use source::prose;
pub(crate) use survey::MAX_SUMMARY_CHARACTERS;

/// How many fields one schema may have. Each budget is tried in turn until the manifest fits its
/// limit.
const FIELD_BUDGETS: [usize; 4] = [1_000, 300, 100, 40];
/// Leaves room for the descriptions and examples that an integrator adds afterwards.
const MAX_PRINTED_BYTES: usize = MAX_MANIFEST_BYTES / 8 * 7;

#[derive(Debug)]
pub struct Import {
    /// `None` when no operation could be converted.
    pub manifest: Option<Value>,
    pub notes: Vec<Note>,
}

/// Why nothing could be converted.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImportError {
    #[error("the document {0}")]
    Document(String),
    #[error("{0}")]
    Options(String),
}

pub fn convert(document: &Document, options: &Options) -> Result<Import, ImportError> {
    let mut notes = Notes::default();
    let all = operation::list(document, &mut notes);
    let chosen = selection::choose(&all, options, &mut notes)?;
    let mut converter = Converter::new(document, options, &chosen, &mut notes)?;
    let mut batch = Batch::default();
    for budget in FIELD_BUDGETS {
        converter.field_budget = budget;
        batch = Batch::of(&converter, &chosen);
        if !batch.is_overweight {
            break;
        }
    }
    let has_any = !batch.capabilities.is_empty();
    if has_any {
        notes.assumed(keywords::assumed_bounds());
    }
    if let Some(variable) = &options.url_variable {
        base_url::use_variable(
            &mut batch.capabilities,
            &options.base_url,
            variable,
            &mut notes,
        );
    }
    notes.append(batch.notes);
    let manifest = json!({"domain": converter.domain, "capabilities": batch.capabilities});
    Ok(Import {
        manifest: has_any.then_some(manifest),
        notes: notes.into(),
    })
}

/// As many capabilities as one manifest holds.
#[derive(Default)]
struct Batch {
    capabilities: Vec<Value>,
    notes: Notes,
    printed_bytes: usize,
    is_overweight: bool,
}

impl Batch {
    fn of(converter: &Converter<'_>, operations: &[&Operation<'_>]) -> Self {
        let mut batch = Self::default();
        for operation in operations {
            if let Err(reason) = batch.add(converter, operation) {
                batch.notes.skipped(&operation.label, reason);
            }
        }
        batch
    }

    fn add(&mut self, converter: &Converter<'_>, operation: &Operation<'_>) -> Result<(), String> {
        const FULL: &str = "the manifest is full; import it separately with --tag or --operation";

        if self.is_overweight || self.capabilities.len() == MAX_CAPABILITIES {
            return Err(FULL.into());
        }
        let mut notes = Notes::about(&operation.label);
        let capability = converter.convert(operation, &mut notes)?;
        // Two arrays around it give the indentation that it will have in the manifest.
        self.printed_bytes += format!("{:#}", json!([[&capability]])).len();
        self.is_overweight = self.printed_bytes > MAX_PRINTED_BYTES;
        if self.is_overweight {
            return Err(FULL.into());
        }
        self.capabilities.push(capability);
        self.notes.append(notes);
        Ok(())
    }
}

#[cfg(test)]
mod tests;
