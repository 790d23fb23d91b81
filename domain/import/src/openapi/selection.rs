//! Which of a document's operations are imported.

use forgium_core::document::nearest;

use super::note::Notes;
use super::operation::{Operation, is_administrative};
use super::{ImportError, Options, format};

/// The operations that the options ask for and that change nothing.
pub fn choose<'o, 'a>(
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
