//! Other people's text on a terminal, where a control character could rewrite the screen, the
//! window's title or the clipboard.

/// Control characters, and those that reverse the order of the text around them.
fn is_hazard(character: char) -> bool {
    let is_reordering = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    is_reordering || character.is_control() && !matches!(character, '\n' | '\t')
}

/// Each hazard is spelt as its JSON escape, so JSON stays JSON and means the same.
pub fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        match is_hazard(character) {
            true => shown.push_str(&format!("\\u{:04x}", u32::from(character))),
            false => shown.push(character),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_spelt_out_and_ordinary_text_is_kept() {
        let text = "a\u{1b}[2J\u{9b}\r\u{202e}\tñ 🚚\r\nb";
        assert_eq!(harmless(text), "a\\u001b[2J\\u009b\\u000d\\u202e\tñ 🚚\nb");
    }
}
