//! Asking a model, after a result, whether to answer or to read again.

use forgium_conversation::chain::review_next;
use forgium_conversation::{Choice, Plan, Ruling, Run};
use forgium_models::Model;
use forgium_outbound::block_if_large;
use forgium_routing::ranking::chain_candidates;

use crate::meter::Meter;
use crate::prompts;
use crate::selection::{Question, Selector, ask, second_try};

pub(crate) enum Sequel {
    Call(Plan),
    /// The results so far are enough. A model that says so has usually written the answer.
    Answer(Option<String>),
}

pub(crate) struct Chainer<'a> {
    pub selector: &'a Selector,
    pub model: &'a Model,
    pub question: Question<'a>,
    /// The size of the results, which the work on them grows with.
    pub result_bytes: usize,
}

impl Chainer<'_> {
    pub async fn ask(
        &self,
        run: &Run,
        message_vector: &mut Option<Vec<f32>>,
        meter: &mut Meter,
    ) -> Sequel {
        let Question {
            account,
            index,
            turn,
        } = self.question;
        let offered = match turn.catalog.needs_ranking() {
            true => {
                let ranking = self.selector.rank(
                    self.question,
                    turn.message,
                    message_vector,
                    &mut meter.patience,
                );
                chain_candidates(turn, index, ranking.await.as_ref())
            }
            false => turn.catalog.eligible().to_vec(),
        };
        let (settings, bytes) = (&account.account.settings, self.result_bytes);
        let mut prompt = block_if_large(bytes, || prompts::chained(turn, settings, run));
        prompt.tools = self.selector.tools.for_selection(&offered);

        let review = |choice| block_if_large(bytes, || review_next(turn, run, &offered, choice));
        let proposal = ask(self.model, &prompt, meter).await;
        let reviewed = match proposal.map(|it| it.choice) {
            Some(Choice::Say(words)) => return Sequel::Answer(Some(words)),
            choice => choice.and_then(review),
        };
        let Some(Ruling { plan, objection }) = reviewed else {
            return Sequel::Answer(None);
        };
        let corrected = match objection {
            Some(objection) => {
                let prompt = prompts::objecting(prompt, &objection);
                second_try(self.model, &prompt, review, meter).await
            }
            None => None,
        };
        Sequel::Call(corrected.unwrap_or(plan))
    }
}
