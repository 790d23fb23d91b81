//! An API description as it was written: JSON or YAML, with its local references.

use forgium_core::document;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::ImportError;

pub const MAX_DOCUMENT_BYTES: usize = 64 << 20;
const MAX_REFERENCE_HOPS: usize = 32;

const EXTERNAL_REFERENCE: &str =
    "refers to another file, which is never fetched; bundle the document first";
const BROKEN_REFERENCE: &str = "has a $ref that leads nowhere";

#[derive(Debug)]
pub struct Document {
    pub(super) root: Value,
    pub(super) is_swagger: bool,
}

impl Document {
    pub fn parse(bytes: &[u8]) -> Result<Self, ImportError> {
        let text = str::from_utf8(bytes)
            .map_err(|_| ImportError::Document("is not UTF-8 text; save it as UTF-8".into()))?;
        let text = text.trim_start_matches('\u{feff}');
        let root = match text.trim_start() {
            "" => Err("is empty".into()),
            fenced if fenced.starts_with("```") => {
                Err("is inside a Markdown fence; remove the fences".into())
            }
            json if json.starts_with(['{', '/']) => parse_json(text),
            _ => parse_yaml(text).or_else(|error| match is_commented_json(text) {
                true => parse_json(text),
                false if text.contains(":\u{a0}") => Err(format!(
                    "is not valid YAML: {error}; retype the no-break space that follows a colon"
                )),
                false => Err(format!("is not valid YAML: {error}")),
            }),
        };
        Self::new(root.map_err(ImportError::Document)?)
    }

    pub fn new(root: Value) -> Result<Self, ImportError> {
        // YAML reads an unquoted 2.0 as a number.
        let version = |field: &str| root[field].to_string().replace('"', "");
        let is_swagger = version("swagger").starts_with('2');
        let objection = if !is_swagger && !version("openapi").starts_with('3') {
            "is neither OpenAPI 3 nor Swagger 2.0: it needs \"openapi\": \"3.x\" or \
             \"swagger\": \"2.0\" at its top"
        } else if !root["paths"].is_object() {
            "has no \"paths\" object, so it describes no operation"
        } else {
            return Ok(Self { root, is_swagger });
        };
        Err(ImportError::Document(objection.into()))
    }

    /// What one `$ref` points to. The error completes the sentence "it …".
    pub(super) fn target(&self, reference: &str) -> Result<&Value, &'static str> {
        let fragment = reference.strip_prefix('#').ok_or(EXTERNAL_REFERENCE)?;
        let decoded = || percent_decode_str(fragment).decode_utf8_lossy();
        let found = self.root.pointer(fragment);
        found
            .or_else(|| self.root.pointer(&decoded()))
            .ok_or(BROKEN_REFERENCE)
    }

    /// `value`, or what its chain of references ends in.
    pub(super) fn resolve<'a>(&'a self, mut value: &'a Value) -> Result<&'a Value, &'static str> {
        for _ in 0..MAX_REFERENCE_HOPS {
            match value["$ref"].as_str() {
                Some(reference) => value = self.target(reference)?,
                None => return Ok(value),
            }
        }
        Err(BROKEN_REFERENCE)
    }
}

fn parse_json(text: &str) -> Result<Value, String> {
    document::parse(text.as_bytes()).map_err(|error| error.to_string())
}

fn is_commented_json(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    first.is_some_and(|line| line.starts_with('{'))
}

fn parse_yaml(text: &str) -> Result<Value, serde_saphyr::Error> {
    // Aliases may add to a document, but may not multiply it.
    let most = text.len().max(1_000_000);
    let options = serde_saphyr::options! {
        // OpenAPI is YAML 1.2, in which `no` and `on` are words, and codes keep their zeros.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        non_finite_float_policy: serde_saphyr::options::NonFiniteFloatPolicy::AsString,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_events: most,
            max_nodes: most,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(text, options)
}

/// The items of what should be an array.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The members of what should be an object.
pub fn members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let members = object.as_object().into_iter().flatten();
    members.map(|(name, member)| (name.as_str(), member))
}

/// The whole words of a text that fit in `max_characters`, on one line. `None` if there are none.
pub fn prose(text: &Value, max_characters: usize) -> Option<String> {
    let is_gap = |character: char| character.is_whitespace() || character.is_control();
    let mut room = max_characters;
    let fits = |word: &&str| {
        room = room.saturating_sub(word.chars().count() + 1);
        room > 0
    };
    let text = text.as_str()?;
    let words = text.split(is_gap).filter(|word| !word.is_empty());
    let mut line = Vec::from_iter(words.take_while(fits)).join(" ");
    if line.is_empty() {
        // Not every language puts spaces between words.
        line.extend(text.chars().take(max_characters).filter(|c| !is_gap(*c)));
    }
    (!line.is_empty()).then_some(line)
}
