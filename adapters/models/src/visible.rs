//! The part of a streamed completion that is meant for the user.

use crate::completion::{holds_tool_markup, reasoning_end, reasoning_start};

/// How far back to look for a tag that was split between chunks.
const LONGEST_TAG: usize = 16;

pub enum Fragment<'a> {
    Text(&'a str),
    /// What came so far was reasoning.
    Restart,
}

/// Passes on the part of the growing content that is meant for the user.
#[derive(Default)]
pub(crate) struct Visible {
    seen: usize,
    is_muted: bool,
}

impl Visible {
    pub fn advance(&mut self, content: &str, on_fragment: &mut impl FnMut(Fragment<'_>)) {
        let mut start = std::mem::replace(&mut self.seen, content.len());
        let mut window = content.floor_char_boundary(start.saturating_sub(LONGEST_TAG));
        if let Some(end) = reasoning_end(&content[window..]) {
            window += end;
            if window > start {
                (start, self.is_muted) = (window, false);
                on_fragment(Fragment::Restart);
            }
        }
        let recent = &content[window..];
        self.is_muted |= reasoning_start(recent).is_some() || holds_tool_markup(recent);
        if !self.is_muted {
            on_fragment(Fragment::Text(&content[start..]));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::completion::{Completion, End};

    fn shown(content: &str) -> Vec<String> {
        let (mut filter, mut attempts) = (Visible::default(), vec![String::new()]);
        for (index, character) in content.char_indices() {
            filter.advance(
                &content[..index + character.len_utf8()],
                &mut |fragment| match fragment {
                    Fragment::Text(text) => attempts.last_mut().unwrap().push_str(text),
                    Fragment::Restart => attempts.push(String::new()),
                },
            );
        }
        attempts
    }

    #[test]
    fn reasoning_is_held_back_or_withdrawn() {
        assert_eq!(shown("Añatuya 🚚"), ["Añatuya 🚚"]);
        assert_eq!(shown("<think>Son 740.</think>Hola"), ["<think", "Hola"]);
        assert_eq!(shown("Pienso.</think>Hola"), ["Pienso.</think", "Hola"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2_000, ..ProptestConfig::default() })]

        #[test]
        fn whatever_a_model_writes_the_stream_ends_by_showing_its_answer(
            fragments in prop::collection::vec(r#"</?think>|</?reasoning>|</?tool_call>|[</>]|think|ñ🚚|Hola|\{"name":"f","arguments":|\{?\}"#, 0..12),
        ) {
            let (mut filter, mut content, mut shown) = (Visible::default(), String::new(), String::new());
            for fragment in &fragments {
                content.push_str(fragment);
                filter.advance(&content, &mut |fragment| match fragment {
                    Fragment::Text(text) => shown.push_str(text),
                    Fragment::Restart => shown.clear(),
                });
            }
            let completion = || Completion { content: content.clone(), end: Some(End::Natural), ..Completion::default() };
            completion().into_choice();
            prop_assert!(reasoning_start(&shown).or(reasoning_end(&shown)).is_none());
            prop_assert!(!holds_tool_markup(&shown));
            prop_assert!(shown.starts_with(&completion().into_answer()));
        }
    }
}
