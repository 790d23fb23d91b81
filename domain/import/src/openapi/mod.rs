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
mod secrets;
mod shape;
mod source;
mod survey;
mod tree;
mod user_names;

use forgium_core::capability::Destinations;
use forgium_core::document::nearest;
use forgium_core::manifest::{MAX_CAPABILITIES, MAX_MANIFEST_BYTES};
use serde_json::{Value, json};
use url::Url;

pub use auth::Scheme;
pub use identity::Binding;
pub use note::{Note, NoteKind};
pub use source::{Document, MAX_DOCUMENT_BYTES};
pub use survey::{Candidate, Survey, survey};

use capability::Converter;
pub(crate) use note::Notes;
use operation::{Operation, is_administrative};
pub(crate) use source::prose;
pub(crate) use survey::MAX_SUMMARY_CHARACTERS;

/// How many fields one schema may have. Each budget is tried in turn until the manifest fits its
/// limit.
const FIELD_BUDGETS: [usize; 4] = [1_000, 300, 100, 40];
/// Leaves room for the descriptions and examples that an integrator adds afterwards.
const MAX_PRINTED_BYTES: usize = MAX_MANIFEST_BYTES / 8 * 7;

#[derive(Clone, Debug)]
pub struct Options {
    pub base_url: Url,
    /// Keeps a bare origin from gaining the path of the document's server.
    pub is_base_url_exact: bool,
    /// The variable that stands for `base_url` in the manifest.
    pub url_variable: Option<String>,
    pub credential_ref: String,
    /// By default, the document's title.
    pub domain: Option<String>,
    /// By default, the one that most operations accept.
    pub scheme: Option<Scheme>,
    pub client_id: Option<String>,
    /// By default, the document's.
    pub token_url: Option<Url>,
    /// By default, what the imported operations ask for.
    pub scope: Option<String>,
    pub bindings: Vec<Binding>,
    /// Sent by every capability.
    pub headers: Vec<(String, String)>,
    /// With `operations`, what to take. When both are empty, every GET is taken.
    pub tags: Vec<String>,
    /// Each is an operation ID, a capability name, a path or `METHOD /path`.
    pub operations: Vec<String>,
    /// POST operations that change nothing, named in the same ways.
    pub read_only_posts: Vec<String>,
    /// Takes administrative operations even if they are not named.
    pub takes_admin: bool,
    pub destinations: Destinations,
}

impl Options {
    pub fn new(base_url: Url, credential_ref: impl Into<String>) -> Self {
        Self {
            base_url,
            is_base_url_exact: false,
            url_variable: None,
            credential_ref: credential_ref.into(),
            domain: None,
            scheme: None,
            client_id: None,
            token_url: None,
            scope: None,
            bindings: Vec::new(),
            headers: Vec::new(),
            tags: Vec::new(),
            operations: Vec::new(),
            read_only_posts: Vec::new(),
            takes_admin: false,
            destinations: Destinations::default(),
        }
    }
}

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
    let chosen = choose(&all, options, &mut notes)?;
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

/// The operations that the options ask for and that change nothing.
fn choose<'o, 'a>(
    all: &'o [Operation<'a>],
    options: &Options,
    notes: &mut Notes,
) -> Result<Vec<&'o Operation<'a>>, ImportError> {
    let posts = all.iter().filter(|operation| operation.method == "post");
    check_selectors("tag", &options.tags, all.iter().flat_map(Operation::tags))?;
    let aliases = all.iter().flat_map(Operation::aliases);
    check_selectors("operation", &options.operations, aliases)?;
    let post_aliases = posts.flat_map(Operation::aliases);
    check_selectors("POST operation", &options.read_only_posts, post_aliases)?;

    let takes_all = options.tags.is_empty() && options.operations.is_empty();
    let mut chosen = Vec::new();
    for operation in all {
        let is_wanted = takes_all
            || is_any_of(operation.tags(), &options.tags)
            || is_any_of(operation.aliases(), &options.operations);
        let reason = match operation.method {
            "post" if is_any_of(operation.aliases(), &options.read_only_posts) => None,
            _ if !is_wanted => continue,
            "get" if operation.is_administrative() && !asks_for_admin(operation, options) => {
                Some("it is administrative; name it with --operation, or pass --admin")
            }
            "get" => None,
            "post" => Some("it may change data; if it does not, name it with --read-only-post"),
            _ => Some("only a GET or a read-only POST can be a capability"),
        };
        match reason {
            None => chosen.push(operation),
            Some(reason) => notes.skipped(&operation.label, reason),
        }
    }
    Ok(format::without_twins(chosen, notes))
}

/// A tag such as `pets` does not ask for `/admin/pets`.
fn asks_for_admin(operation: &Operation<'_>, options: &Options) -> bool {
    let admin_tags = operation.tags().filter(|tag| is_administrative(tag));
    options.takes_admin
        || is_any_of(operation.aliases(), &options.operations)
        || is_any_of(admin_tags, &options.tags)
}

fn is_any_of<'a>(mut names: impl Iterator<Item = &'a str>, selectors: &[String]) -> bool {
    names.any(|name| selectors.iter().any(|each| each.eq_ignore_ascii_case(name)))
}

/// A misspelt selector would otherwise give a smaller manifest without a word.
fn check_selectors<'a>(
    what: &str,
    selectors: &[String],
    known: impl Iterator<Item = &'a str>,
) -> Result<(), ImportError> {
    let known: Vec<_> = known.collect();
    let is_known = |selector: &str| known.iter().any(|name| name.eq_ignore_ascii_case(selector));
    let Some(unknown) = selectors.iter().find(|selector| !is_known(selector)) else {
        return Ok(());
    };
    let advice = nearest(unknown, &known).map(|meant| format!("; did you mean \"{meant}\"?"));
    Err(ImportError::Options(format!(
        "the document has no {what} \"{unknown}\"{}",
        advice.unwrap_or_default()
    )))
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
