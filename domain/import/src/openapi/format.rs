//! Parameters that choose between JSON and other formats. Only JSON can be read, so they are fixed.

use std::collections::HashSet;

use serde_json::Value;

use super::note::Notes;
use super::operation::{Operation, Parameter};
use super::shape::Shape;
use super::source::Document;

const NAMES: [&str; 8] = [
    "$format",
    "_format",
    "alt",
    "ext",
    "extension",
    "f",
    "format",
    "output",
];

/// The path with `json` for each such parameter, which is taken out of `parameters`.
pub fn fix_as_json(document: &Document, path: &str, parameters: &mut Vec<Parameter<'_>>) -> String {
    let (mut path, mut query) = (path.to_owned(), Vec::new());
    parameters.retain(|parameter| {
        let name = parameter.name;
        let shape = Shape::of(document, &[parameter.source()]);
        let mut choices = shape.choices().filter_map(Value::as_str);
        let json = choices.find(|it| it.trim_start_matches('.').eq_ignore_ascii_case("json"));
        match (parameter.location, json) {
            ("path", Some(json)) if is_format(name) || is_extension(&path, name, json) => {
                path = path.replace(&format!("{{{name}}}"), json);
            }
            ("query", Some(json)) if is_format(name) => query.push(format!("{name}={json}")),
            _ => return true,
        }
        false
    });
    // An extension often lists no choices, or is not declared at all.
    if let Some(stem) = path.strip_suffix(".{format}") {
        path = format!("{stem}.json");
    }
    for pair in query {
        path.push(if path.contains('?') { '&' } else { '?' });
        path.push_str(&pair);
    }
    path
}

/// Some frameworks describe `/pets/` a second time as `/pets{format}`. An engine could not choose
/// between the two.
pub fn without_twins<'o, 'a>(
    mut operations: Vec<&'o Operation<'a>>,
    notes: &mut Notes,
) -> Vec<&'o Operation<'a>> {
    let place = |it: &&Operation<'a>| (it.method, it.path.trim_end_matches('/'));
    let places = HashSet::<_>::from_iter(operations.iter().map(place));
    operations.retain(|operation| {
        let stem = operation.path.strip_suffix("{format}");
        let stem = stem
            .filter(|it| !it.ends_with('/'))
            .map(|it| it.trim_end_matches('.'));
        let is_twin = stem.is_some_and(|it| places.contains(&(operation.method, it)));
        if is_twin {
            notes.skipped(
                &operation.label,
                "it repeats another operation with a format suffix",
            );
        }
        !is_twin
    });
    operations
}

fn is_format(name: &str) -> bool {
    NAMES.iter().any(|it| it.eq_ignore_ascii_case(name))
}

fn is_extension(path: &str, name: &str, json: &str) -> bool {
    json.starts_with('.') || path.ends_with(&format!(".{{{name}}}"))
}
