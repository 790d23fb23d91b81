//! Bytes to a JSON value. A byte-order mark is skipped. A repeated key is refused, because nobody
//! can tell which of the two was meant.

use std::collections::HashSet;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::member_pointer;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// serde_json parses the string under this key as JSON, counting depth afresh. Such a document could
/// be stored, and then be too deep to read back.
const RESERVED_KEY: &str = "$serde_json::private::RawValue";

/// What people and chat assistants put in JSON, by how it begins.
const INTRUDERS: [(&[&str], &str); 5] = [
    (&["//", "/*", "#"], "JSON has no comments; remove this one"),
    (
        &["```"],
        "a Markdown fence is no part of it; remove the fences",
    ),
    (
        &["'", "“", "”", "‘", "’"],
        "text goes in straight double quotes",
    ),
    (&["NaN", "Infinity"], "a number must be written in digits"),
    (&["\u{a0}"], "a no-break space is not a space; retype it"),
];

/// Names the cause and its line and column, and never quotes a value.
#[derive(Debug, thiserror::Error)]
#[error("is not valid JSON: {cause} at line {line} column {column}")]
pub struct SyntaxError {
    pub cause: String,
    /// In bytes, from after any byte-order mark.
    pub offset: usize,
    /// To the key that is repeated. It is empty for any other cause.
    pub pointer: String,
    line: usize,
    column: usize,
}

impl SyntaxError {
    fn new(bytes: &[u8], error: &serde_json::Error, pointer: String) -> Self {
        let (line, column) = (error.line(), error.column());
        let lines = bytes.split_inclusive(|&byte| byte == b'\n');
        let line_start: usize = lines.take(line.saturating_sub(1)).map(<[u8]>::len).sum();
        let offset = (line_start + column.saturating_sub(1)).min(bytes.len());
        let begins_here = |start: &&str| bytes[offset..].starts_with(start.as_bytes());
        let intruder = INTRUDERS
            .iter()
            .find(|(starts, _)| error.is_syntax() && starts.iter().any(begins_here));
        let message = error.to_string();
        let own_cause = message.split(" at line ").next().unwrap_or_default();
        Self {
            cause: intruder.map_or(own_cause, |(_, cause)| cause).to_owned(),
            offset,
            pointer,
            line,
            column,
        }
    }
}

pub fn parse(bytes: &[u8]) -> Result<Value, SyntaxError> {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let mut pointer = String::new();
    UniqueKeys(&mut pointer)
        .deserialize(&mut serde_json::Deserializer::from_slice(bytes))
        .and_then(|()| serde_json::from_slice(bytes))
        .map_err(|error| SyntaxError::new(bytes, &error, pointer))
}

/// Takes any JSON in which no object repeats a key, and otherwise leaves the pointer to that key.
struct UniqueKeys<'a>(&'a mut String);

impl UniqueKeys<'_> {
    /// The pointer grows towards the root as the error is passed up.
    fn came_through(&mut self, step: &str) {
        if !self.0.is_empty() {
            self.0.insert_str(0, &member_pointer("", step));
        }
    }
}

impl<'de> DeserializeSeed<'de> for UniqueKeys<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for UniqueKeys<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let mut seen = HashSet::new();
        while let Some(key) = members.next_key::<String>()? {
            if key == RESERVED_KEY {
                return Err(A::Error::custom("an object has a reserved key"));
            }
            if seen.contains(&key) {
                *self.0 = member_pointer("", &key);
                return Err(A::Error::custom("an object repeats a key"));
            }
            let value = members.next_value_seed(UniqueKeys(self.0));
            value.inspect_err(|_| self.came_through(&key))?;
            seen.insert(key);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        for index in 0_usize.. {
            let item = items.next_element_seed(UniqueKeys(self.0));
            let item = item.inspect_err(|_| self.came_through(&index.to_string()))?;
            if item.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_and_crlf_change_nothing() {
        let saved_on_windows = parse(b"\xef\xbb\xbf{\r\n\"a\": [1, null, true]\r\n}\r\n");
        assert_eq!(
            saved_on_windows.unwrap(),
            parse(br#"{"a":[1,null,true]}"#).unwrap()
        );
    }

    #[test]
    fn numbers_keep_their_digits() {
        let text = "[1.10,8123456789012345679,123456789012345678901234567890,-7]";
        assert_eq!(parse(text.as_bytes()).unwrap().to_string(), text);
    }

    #[test]
    fn json_cannot_be_hidden_in_a_string() {
        let error = parse(br#"{"\u0024serde_json::private::RawValue": "[[]]"}"#).unwrap_err();
        assert!(error.to_string().contains("reserved key"));
    }

    #[test]
    fn a_repeated_key_is_refused_at_its_place() {
        let error = parse(b"{\"a\": {\"b\": 1,\n\"b\": 2}}").unwrap_err();
        assert!(error.to_string().contains("repeats a key"));
        assert_eq!((error.line, error.pointer.as_str()), (2, "/a/b"));
    }

    #[test]
    fn what_does_not_belong_in_json_is_named() {
        for (text, words) in [
            ("// mine\n{}", "no comments; remove this one at line 1"),
            ("{\"a\": 1 /* one */}", "no comments"),
            ("{\n  # a\n}", "no comments; remove this one at line 2"),
            ("```json\n{}\n```", "Markdown fence"),
            ("[NaN]", "in digits"),
            ("{}\n```", "Markdown fence"),
            ("{“a”: 1}", "straight double quotes"),
            ("{\"a\": \"#", "EOF"),
        ] {
            let error = parse(text.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }
}
