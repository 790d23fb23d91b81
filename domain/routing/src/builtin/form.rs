//! The message that follows a question, read as its answer.

use forgium_conversation::{Choice, Pending};
use forgium_text::{currency, fold};
use serde_json::{Map, Value};

use super::field::{Field, Takes};
use super::interpretation::Interpretation;
use super::mention::Mention;
use super::phrasebook::Phrasebook;
use super::proposal::Proposal;
use super::remark::Remark;
use super::sentence::{Kind, Sentence, Token};
use super::small_words::{is_definite_article, is_first_person, is_name_link};
use super::speech;
use super::utterance::{Offer, Utterance};

/// A longer message is a request of its own, unless the question was for free text.
const MAX_ANSWER_TOKENS: usize = 8;

/// The question that the last turn asked.
struct Form<'s, 'a> {
    said: &'s Utterance<'a>,
    offer: Offer<'a>,
    pending: &'a Pending,
    /// The fields that the question was about. Several are alternatives.
    asked: Vec<&'a Field>,
}

/// The next step of the form that is open, unless the message leaves it.
pub fn continued(said: &Utterance) -> Option<Choice> {
    let (name, pending) = said.turn.conversation.pending()?;
    let offer = said.offer(name)?;
    let asked = asked_fields(offer.book, pending);
    let form = Form {
        said,
        offer,
        pending,
        asked,
    };
    let proposal = match form.remark() {
        Some(Remark::Refusal) => return Some(Choice::Recite(speech::agreed(said.turn))),
        Some(Remark::Wait | Remark::DontKnow | Remark::Assent) => form.unanswered(),
        Some(Remark::Greeting | Remark::Parting) => return None,
        _ if form.is_left_for_another_request() => return None,
        _ => form
            .answered()
            .or_else(|| form.is_failed_answer().then(|| form.unanswered()))?,
    };
    Some(proposal.into_choice(said.turn))
}

impl<'a> Form<'_, 'a> {
    /// The remark that the message makes instead of answering.
    fn remark(&self) -> Option<Remark> {
        let Utterance {
            sentence,
            resemblance,
            ..
        } = self.said;
        // "No" answers a question of yes or no, and "cancel" may be one of the options.
        let is_closed = |it: &&&Field| matches!(it.takes, Takes::Boolean | Takes::OneOf(_));
        let whole = value_part(sentence, self.offer.book);
        let takes_it = |field: &&Field| whole.iter().any(|it| self.value(field, it).is_some());
        if self.asked.iter().filter(is_closed).any(takes_it) {
            return None;
        }
        let first_clause = sentence
            .text
            .split([',', '.', ';'])
            .next()
            .unwrap_or_default();
        if Remark::spelled_in(&Sentence::new(first_clause)).contains(&Remark::DontKnow) {
            return Some(Remark::DontKnow);
        }
        // Many a name is close to "ok" or "hello" in meaning, but hardly any to these.
        let is_distinct = |it: &Remark| *it <= Remark::Parting && !is_bare_name(sentence);
        self.said
            .spelled_remark()
            .or(resemblance.whole.filter(is_distinct))
    }

    fn is_left_for_another_request(&self) -> bool {
        let Utterance {
            sentence, routes, ..
        } = self.said;
        let is_request = sentence.tokens.len() > 1 && !is_bare_name(sentence);
        let known_here = self.interpretation().known_words;
        let best = routes.plausible.first().filter(|_| routes.settled);
        is_request && best.is_some_and(|it| it.interpretation.known_words > known_here)
    }

    /// Asking again suits a failed answer, and not a change of subject.
    fn is_failed_answer(&self) -> bool {
        let sentence = &self.said.sentence;
        let is_brief = sentence.content_keys().count() <= 1;
        !sentence.text.contains('?') && (is_brief || self.is_about_the_user())
    }

    /// Asks again. If only optional fields are open, it offers to go on without them.
    fn unanswered(&self) -> Proposal<'a> {
        let arguments = self.pending.arguments.clone();
        let would_call = self
            .offer
            .capability
            .check(&arguments.clone().into())
            .is_ok();
        self.propose(arguments, !would_call)
    }

    fn answered(&self) -> Option<Proposal<'a>> {
        let sentence = &self.said.sentence;
        let mut arguments = self.pending.arguments.clone();
        let read = self.interpretation();
        let gives = |field: &&Field| field.get(&read.arguments).is_some();
        let is_clean = read.certain && read.unknown_words == 0 && !self.said.is_negated();
        if is_clean && self.asked.iter().any(gives) && !is_bare_name(sentence) {
            merge(&mut arguments, read.arguments);
            return Some(self.propose(arguments, true));
        }
        let whole = value_part(sentence, self.offer.book)?;
        let answer = |field: &&'a Field| match field.takes {
            Takes::Text => Some((*field, self.text_answer(field, &whole)?)),
            _ => Some((*field, self.typed_answer(field, &whole)?)),
        };
        let answers = self.asked.iter().filter_map(answer);
        let (field, (value, is_certain)) = answers.min_by_key(|(it, _)| -it.evidence(&whole))?;
        field.set(&mut arguments, value);
        Some(self.propose(arguments, is_certain))
    }

    /// Any words could be a text's value, so those that read as a sentence are not taken for one.
    fn text_answer(&self, field: &Field, whole: &Mention) -> Option<(Value, bool)> {
        let sentence = &self.said.sentence;
        let is_name = is_bare_name(sentence);
        let is_brief = whole.range.len() <= MAX_ANSWER_TOKENS || field.takes_plain_words();
        if !is_brief || (sentence.text.contains('?') && !is_name) {
            return None;
        }
        let (value, is_exact) = self.value(field, whole)?;
        let has_plain_words = !is_name && whole.tokens().iter().any(|it| it.kind == Kind::Word);
        if self.is_about_the_user() && has_plain_words {
            return field.takes_plain_words().then_some((value, false));
        }
        let is_chatter = has_plain_words
            && sentence.tokens.len() > 1
            && matches!(
                self.said.resemblance.whole,
                Some(Remark::Assent | Remark::Greeting)
            );
        let is_doubtful = is_chatter || whole.tokens().iter().all(is_shorthand);
        Some((
            value,
            is_exact && !is_doubtful && (is_name || !self.said.is_negated()),
        ))
    }

    /// A number, a date or an option is certain only if the message says little besides it.
    fn typed_answer(&self, field: &Field, whole: &Mention) -> Option<(Value, bool)> {
        if self.said.is_negated() && field.takes != Takes::Boolean {
            return None;
        }
        if let Some((value, _)) = self.value(field, whole) {
            return Some((value, !self.is_date_in_doubt(whole)));
        }
        let parts = self.offer.book.mentions(&self.said.sentence);
        let (fitting, others): (Vec<_>, Vec<_>) =
            parts.iter().partition(|it| self.value(field, it).is_some());
        let [only] = fitting[..] else {
            return None;
        };
        let is_certain = others.iter().all(|it| names_a_currency(it));
        Some((
            self.value(field, only)?.0,
            is_certain && !self.is_date_in_doubt(only),
        ))
    }

    fn is_date_in_doubt(&self, mention: &Mention) -> bool {
        let has_no_order = self.said.turn.locale.date_order().is_none();
        has_no_order && matches!(mention.only_kind(), Some(Kind::Date(it)) if it.is_ambiguous())
    }

    /// Whether the message is a sentence about its writer, such as "I'll ask my boss".
    fn is_about_the_user(&self) -> bool {
        let mut tokens = self.said.sentence.tokens.iter();
        tokens.any(|it| it.kind == Kind::Filler && is_first_person(&it.folded))
    }

    fn interpretation(&self) -> Interpretation {
        Interpretation::of(
            &self.said.sentence,
            self.offer.book,
            self.said.turn.reader(),
        )
    }

    fn value(&self, field: &Field, mention: &Mention) -> Option<(Value, bool)> {
        field.value(mention, self.said.turn.reader())
    }

    fn propose(&self, arguments: Map<String, Value>, is_certain: bool) -> Proposal<'a> {
        Proposal {
            capability: self.offer.capability,
            arguments,
            is_certain,
        }
    }
}

/// A word with no vowel, such as "np" or "hmm", is more often a remark than a value.
fn is_shorthand(token: &Token) -> bool {
    let is_consonant = |it: char| it.is_ascii_alphabetic() && !"aeiouy".contains(it);
    token.kind == Kind::Word && token.folded.len() > 1 && token.folded.chars().all(is_consonant)
}

fn names_a_currency(mention: &Mention) -> bool {
    let written = mention.written();
    currency::named_by(&fold(written)).is_some()
        || currency::CODES.contains(&&*written.to_uppercase())
}

/// Whether the message is only a name, such as "Torres del Agua", and so asks for nothing.
fn is_bare_name(sentence: &Sentence) -> bool {
    let in_name = |it: &Token| it.capitalised || !it.is_prose() || is_name_link(&it.folded);
    let opens_name = |first: &Token| first.capitalised;
    sentence.tokens.len() > 1
        && opens_name(&sentence.tokens[0])
        && sentence.tokens.iter().all(in_name)
        && (sentence.tokens[0].kind != Kind::Filler
            || is_definite_article(&sentence.tokens[0].folded))
}

fn asked_fields<'a>(book: &'a Phrasebook, pending: &Pending) -> Vec<&'a Field> {
    let first_blank_under = |name: &String| {
        let under = book.fields.iter().filter(|field| field.path[0] == *name);
        let blank = under.filter(|field| field.get(&pending.arguments).is_none());
        blank.min_by_key(|field| !field.required)
    };
    pending.asked.iter().filter_map(first_blank_under).collect()
}

/// `sentence` without an opening like "es el consorcio" or a closing like "por favor".
fn value_part<'a>(sentence: &'a Sentence, book: &Phrasebook) -> Option<Mention<'a>> {
    let tokens = &sentence.tokens;
    let range = if tokens.len() == 1 || is_bare_name(sentence) {
        0..tokens.len()
    } else {
        let is_preamble = |it: &Token| match it.kind {
            Kind::Filler => true,
            Kind::Word => book
                .fields
                .iter()
                .any(|field| field.is_introduced_by(&it.key) || field.label.contains(&it.key)),
            _ => false,
        };
        let start = tokens.iter().position(|it| !is_preamble(it))?;
        start..tokens.iter().rposition(|it| it.kind != Kind::Filler)? + 1
    };
    Some(Mention { sentence, range })
}

fn merge(arguments: &mut Map<String, Value>, added: Map<String, Value>) {
    for (name, value) in added {
        match (arguments.get_mut(&name), value) {
            (Some(Value::Object(inner)), Value::Object(added)) => merge(inner, added),
            (_, value) => _ = arguments.insert(name, value),
        }
    }
}
