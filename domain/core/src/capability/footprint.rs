//! How much memory a definition takes once it is parsed, estimated from its text.
//!
//! It depends only on the text, so every node and every version refuses the same catalogues.

/// A definition is held as written, as its parts, and in whatever is derived from its words.
const PER_BYTE: usize = 4;
/// An object or an array starts with room for several values.
const PER_CONTAINER: usize = 384;
const PER_FURTHER_VALUE: usize = 160;

pub(super) fn of_json(json: &str) -> usize {
    let mut total = json.len() * PER_BYTE;
    let (mut is_in_string, mut bytes) = (false, json.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            b'{' | b'[' if !is_in_string => total += PER_CONTAINER,
            b',' if !is_in_string => total += PER_FURTHER_VALUE,
            _ => {}
        }
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn structure_costs_and_punctuation_in_a_string_does_not() {
        assert_eq!(of_json(r#""\",[{""#), 7 * PER_BYTE);
        let list = 5 * PER_BYTE + PER_CONTAINER + PER_FURTHER_VALUE;
        assert_eq!(of_json("[0,0]"), list);
    }
}
