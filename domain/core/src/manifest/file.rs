//! A manifest as its author sees it: a file, whose faults have lines and columns.

use std::collections::BTreeSet;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::Serialize;
use serde_json::Value;
use url::Url;

use super::Manifest;
use super::variables::{self, URL_FIELDS, Variables};
use crate::capability::Destinations;
use crate::document::{self, Fault};

/// Lines and columns start at 1, and columns count characters.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct PlacedFault {
    pub line: usize,
    pub column: usize,
    #[serde(flatten)]
    pub fault: Fault,
}

/// The faults come in the order of the file. Without `destinations`, the question of where a URL
/// may point is left to a service, which knows its operator's allow-list.
pub fn read_file(
    bytes: &[u8],
    destinations: Option<&Destinations>,
    variables: Variables,
) -> Result<Manifest, Vec<PlacedFault>> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let whole = |offset, message: &str| place(bytes, vec![(offset, Fault::new("", message))]);
    let text = str::from_utf8(bytes)
        .map_err(|error| whole(error.valid_up_to(), "is not UTF-8 text; save it as UTF-8"))?;
    let mut document = document::parse(bytes).map_err(|error| {
        let message = format!("is not valid JSON: {}", error.cause);
        whole(text.floor_char_boundary(error.offset), &message)
    })?;
    let mut faults = variables::replace_all(&mut document, variables);
    let destinations = destinations.map_or_else(|| own_origins(&document), Clone::clone);
    match Manifest::read(&document, &destinations) {
        Ok(manifest) if faults.is_empty() => return Ok(manifest),
        Ok(_) => {}
        Err(mut invalid) => {
            // Nothing more can be said of a URL whose variable is missing.
            let unreplaced: BTreeSet<_> = faults.iter().map(|it| &it.pointer).collect();
            invalid
                .faults
                .retain(|it| !unreplaced.contains(&it.pointer));
            faults.append(&mut invalid.faults);
        }
    }
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
    let root = parsed.ok().and_then(|parsed| parsed.value);
    let locate = |fault: Fault| {
        let offset = root.as_ref().map(|root| offset_of(root, &fault.pointer));
        (offset.unwrap_or_default(), fault)
    };
    Err(place(bytes, faults.into_iter().map(locate).collect()))
}

fn own_origins(document: &Value) -> Destinations {
    let capabilities = document["capabilities"].as_array().into_iter().flatten();
    let written = capabilities.flat_map(|it| URL_FIELDS.map(|field| it.pointer(field)));
    let urls = written.filter_map(|url| Url::parse(url?.as_str()?).ok());
    let origins: BTreeSet<_> = urls
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .map(|url| url.origin().ascii_serialization())
        .collect();
    Vec::from_iter(origins)
        .join(",")
        .parse()
        .unwrap_or_default()
}

/// Where the member or item starts. One that is missing is placed at the nearest that is there.
fn offset_of(root: &ast::Value<'_>, pointer: &str) -> usize {
    let (mut value, mut offset) = (root, root.start());
    for name in document::pointer_steps(pointer) {
        let inner = match value {
            ast::Value::Object(object) => object.get(&name).map(|it| (&it.value, it.start())),
            ast::Value::Array(array) => {
                let item = name
                    .parse()
                    .ok()
                    .and_then(|at: usize| array.elements.get(at));
                item.map(|item| (item, item.start()))
            }
            _ => None,
        };
        let Some(inner) = inner else { break };
        (value, offset) = inner;
    }
    offset
}

/// One pass over the file, however many faults it has.
fn place(bytes: &[u8], mut faults: Vec<(usize, Fault)>) -> Vec<PlacedFault> {
    faults.sort_by_key(|(offset, _)| *offset);
    let (mut line, mut column, mut passed) = (1, 1, 0);
    let placed = |(offset, fault)| {
        for character in String::from_utf8_lossy(&bytes[passed..offset]).chars() {
            (line, column) = match character {
                '\n' => (line + 1, 1),
                _ => (line, column + 1),
            };
        }
        passed = offset;
        PlacedFault {
            line,
            column,
            fault,
        }
    };
    faults.into_iter().map(placed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(bytes: &[u8]) -> Vec<(usize, usize, String)> {
        let faults = read_file(bytes, Some(&Destinations::default()), &|_| None).unwrap_err();
        let place = |it: PlacedFault| (it.line, it.column, it.fault.pointer);
        faults.into_iter().map(place).collect()
    }

    #[test]
    fn faults_are_placed_in_characters_whatever_the_line_endings() {
        let text = "{\"domain\": \"ñandú\", \"a/b\": 1,\n  \"capabilities\": [\n    7]}";
        let expected = [(1, 21, "/a~1b".into()), (3, 5, "/capabilities/0".into())];
        assert_eq!(places(text.as_bytes()), expected);
        let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(places(from_windows.as_bytes()), expected);
    }

    #[test]
    fn a_missing_field_is_placed_at_its_object() {
        let faults = places(b"{\"domain\": \"d\", \"capabilities\": [\n {}]}");
        assert_eq!(faults[0], (2, 2, "/capabilities/0/name".into()));
    }

    #[test]
    fn a_file_that_is_not_json_has_one_fault_where_it_stops_being_so() {
        assert_eq!(places("{\n\"ñ\": ?}".as_bytes()), [(2, 6, String::new())]);
        assert_eq!(places(b"{\n\"a\xf1o\": 1}"), [(2, 3, String::new())]);
        assert_eq!(places(b""), [(1, 1, String::new())]);
    }
}
