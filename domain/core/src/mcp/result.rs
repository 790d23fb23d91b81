//! A tool's result as the one value that its output schema describes.

use serde_json::Value;

use super::refusal;
use crate::capability::{Failure, FailureReason};
use crate::document;
use crate::schema::{property, type_of};

const FAILED: &str = "The tool reported an error. Its text is not read; see the server's log.";
const NO_TEXT: &str = "The tool's result holds no text or data. Images and audio are not read.";

/// `None` if the tool gave nothing.
pub(crate) fn value_of(schema: &Value, result: &[u8]) -> Result<Option<Value>, Failure> {
    let parsed = document::parse(result).ok().filter(Value::is_object);
    let mut result = parsed.ok_or_else(refusal::unreadable)?;
    if result["isError"] == true {
        return Err(Failure::new(FailureReason::EndpointRejected, FAILED));
    }
    let structured = result["structuredContent"].take();
    if let Some(text) = wrapped_text(schema, &structured) {
        return Ok(Some(read_text(schema, text)));
    }
    if !structured.is_null() {
        return Ok(Some(structured));
    }
    let unreadable = || Failure::new(FailureReason::ResponseInvalid, NO_TEXT);
    let blocks = result["content"].as_array().ok_or_else(unreadable)?;
    let texts = blocks.iter().filter_map(text_of);
    let values = Vec::from_iter(texts.map(|text| read_text(schema, text)));
    match (&blocks[..], &values[..]) {
        ([], _) => Ok(None),
        (_, []) => Err(unreadable()),
        _ => Ok(Some(combine(schema, values))),
    }
}

/// The Python SDK sends a function's string as `{"result": …}`, even one that holds JSON.
fn wrapped_text<'a>(schema: &Value, structured: &'a Value) -> Option<&'a str> {
    let is_wrapper = structured.as_object()?.len() == 1 && property(schema, "result").is_none();
    structured["result"].as_str().filter(|_| is_wrapper)
}

fn text_of(block: &Value) -> Option<&str> {
    block["text"]
        .as_str()
        .or(block["resource"]["text"].as_str())
}

/// JSON in a text is read as such, so that its fields are checked and its secrets dropped.
fn read_text(schema: &Value, text: &str) -> Value {
    let may_be_json = match type_of(schema) {
        Some("string") => false,
        Some(_) => true,
        None => text.trim_start().starts_with(['{', '[']),
    };
    let parsed = may_be_json.then(|| document::parse(text.as_bytes()).ok());
    parsed.flatten().unwrap_or_else(|| text.into())
}

/// Servers send a list as a block for each item, and often put a sentence beside an object.
fn combine(schema: &Value, mut values: Vec<Value>) -> Value {
    let is_data = |value: &Value| value.is_object() || value.is_array();
    if type_of(schema).is_some() && values.iter().any(is_data) {
        values.retain(is_data);
    }
    let wants_a_list = type_of(schema) == Some("array");
    let texts: Option<Vec<_>> = values.iter().map(Value::as_str).collect();
    match (&values[..], texts) {
        ([only], _) if only.is_array() || !wants_a_list => values.remove(0),
        (_, Some(texts)) if !wants_a_list => texts.join("\n").into(),
        _ => values.into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(kind: Option<&str>, result: Value) -> Result<Option<Value>, FailureReason> {
        value_of(&json!({"type": kind}), result.to_string().as_bytes()).map_err(|failure| {
            assert!(!format!("{failure:?}").contains("MARKER"));
            failure.reason
        })
    }

    #[test]
    fn text_blocks_become_what_the_schema_describes() {
        let row = r#"{"a": 1}"#;
        for (kind, texts, expected) in [
            (None, vec!["42"], json!("42")),
            (None, vec!["[draft] a", "b"], json!("[draft] a\nb")),
            (None, vec![row], json!({"a": 1})),
            (None, vec!["One:", row], json!(["One:", {"a": 1}])),
            (Some("integer"), vec!["42"], json!(42)),
            (Some("string"), vec![row], json!(row)),
            (Some("object"), vec!["One:", row], json!({"a": 1})),
            (Some("array"), vec![row], json!([{"a": 1}])),
            (Some("array"), vec!["[1]"], json!([1])),
            (Some("array"), vec!["a", "b"], json!(["a", "b"])),
        ] {
            let blocks = texts.iter().map(|it| json!({"type": "text", "text": it}));
            let result = json!({"content": Vec::from_iter(blocks)});
            assert_eq!(read(kind, result), Ok(Some(expected)), "{texts:?}");
        }
    }

    #[test]
    fn structured_content_wins_and_a_wrapped_text_is_opened() {
        for structured in [json!({"a": 1}), json!({"result": r#"{"a": 1}"#})] {
            let result = json!({"content": [{"text": "x"}], "structuredContent": structured});
            assert_eq!(read(None, result), Ok(Some(json!({"a": 1}))));
        }
    }

    #[test]
    fn what_is_no_answer_is_never_taken_for_an_empty_one() {
        use FailureReason::*;

        assert_eq!(read(None, json!({"content": []})), Ok(None));
        for (result, reason) in [
            (
                json!({"isError": true, "content": [{"text": "MARKER"}]}),
                EndpointRejected,
            ),
            (
                json!({"content": [{"type": "image", "data": "MARKER"}]}),
                ResponseInvalid,
            ),
            (json!({}), ResponseInvalid),
            (json!("MARKER"), ResponseInvalid),
        ] {
            assert_eq!(read(None, result), Err(reason));
        }
    }
}
