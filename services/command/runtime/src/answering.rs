//! Puts a turn's results into words: a model's answer, one repair, and then a plain answer.

use forgium_answers::{Answer, Flaw, Objection, SentenceGate};
use forgium_conversation::{Answering, Ending, MAX_REPAIRS, Run, Turn};
use forgium_core::account::Settings;
use forgium_core::run::RuntimeFailure;
use forgium_models::{Completion, Fragment, Model, ModelUsage, Prompt, Unanswered};
use forgium_outbound::block_if_large;

use crate::models::Models;
use crate::progress::ProgressSink;
use crate::prompts;

pub(crate) struct AnswerWriter<'a, 'p> {
    pub models: &'a Models,
    pub settings: &'a Settings,
    pub turn: &'a Turn<'a>,
    /// The size of the results, which the work on them grows with.
    pub result_bytes: usize,
    /// What the model wrote when it was offered another call and made none.
    pub first_draft: Option<String>,
    pub usage: &'a mut ModelUsage,
    pub progress: &'a mut ProgressSink<'p>,
}

impl<'a> AnswerWriter<'a, '_> {
    pub async fn write(mut self, run: &Run) -> Ending {
        let bytes = self.result_bytes;
        let answering = block_if_large(bytes, || Answering::new(self.turn, run));
        if self.models.primary.is_none() || !answering.wants_model(self.settings.wording) {
            return block_if_large(bytes, || answering.worded_by_code());
        }
        let mut objection = None;
        for _ in 0..=MAX_REPAIRS {
            let written = match self.first_draft.take() {
                Some(draft) => Ok(draft),
                None => self.draft(&answering, objection.as_ref()).await,
            };
            let draft = match written {
                Ok(draft) => draft,
                Err(Unanswered::Failed) if objection.is_none() => {
                    return Ending::RuntimeFailed(RuntimeFailure::GroundedInferenceFailed);
                }
                Err(_) => break,
            };
            match self.judge(&answering, &draft).await {
                Ok(Some(answer)) => return answering.worded_by_model(answer, objection.is_some()),
                Ok(None) => break,
                Err(found) => objection = Some(found),
            }
            self.progress.withdraw();
        }
        block_if_large(bytes, || answering.replaced())
    }

    /// Asks the fallback model too if the first fails. The prompt counts as too long if either
    /// found it so, since a plain answer is then the most that can be had.
    async fn draft(
        &mut self,
        answering: &Answering<'_>,
        objection: Option<&Objection>,
    ) -> Result<String, Unanswered> {
        let prompt = block_if_large(self.result_bytes, || {
            prompts::answer(self.turn, self.settings, answering, objection)
        });
        let mut unanswered = Unanswered::Failed;
        for model in self.models.in_order(self.usage) {
            match self.ask(model, &prompt, answering).await {
                Ok(completion) => return Ok(completion.into_answer()),
                Err(Unanswered::PromptTooLong) => unanswered = Unanswered::PromptTooLong,
                Err(Unanswered::Failed) => {}
            }
            self.progress.withdraw();
        }
        Err(unanswered)
    }

    /// Streams to a caller that is listening, unless a review must come before anything is shown.
    async fn ask(
        &mut self,
        model: &Model,
        prompt: &Prompt<'_>,
        answering: &Answering<'_>,
    ) -> Result<Completion, Unanswered> {
        if !self.progress.is_listening() || self.reviewer(answering).is_some() {
            return model.complete(prompt, self.usage).await;
        }
        let mut gate = SentenceGate::new(&answering.material);
        let on_fragment = |fragment: Fragment<'_>| match fragment {
            Fragment::Text(text) => {
                let sentences = block_if_large(self.result_bytes, || gate.push(text));
                self.progress.say(sentences.unwrap_or_default());
            }
            Fragment::Restart => {
                gate = SentenceGate::new(&answering.material);
                self.progress.withdraw();
            }
        };
        // Boxed, so that the futures of turns that do not stream stay small.
        Box::pin(model.stream(prompt, self.usage, on_fragment)).await
    }

    /// `None` if the review model gave no verdict, which a repair cannot mend.
    async fn judge(
        &mut self,
        answering: &Answering<'_>,
        draft: &str,
    ) -> Result<Option<Answer>, Objection> {
        let checked = block_if_large(self.result_bytes, || answering.material.check(draft));
        let answer =
            checked.inspect_err(|it| tracing::debug!(flaw = ?it.flaw, "an answer was refused"))?;
        let Some(reviewer) = self.reviewer(answering) else {
            return Ok(Some(answer));
        };
        let prompt = prompts::review(self.turn, answering, &answer.text);
        let Ok(verdict) = Box::pin(reviewer.complete(&prompt, self.usage)).await else {
            return Ok(None);
        };
        let verdict = verdict.into_answer();
        match prompts::accepts(&verdict) {
            true => Ok(Some(answer)),
            false => Err(Objection::new(Flaw::Reviewed, &verdict)),
        }
    }

    /// A finished answer holds the result's values, so one from a hidden result cannot be reviewed.
    fn reviewer(&self, answering: &Answering) -> Option<&'a Model> {
        self.models.review.as_ref().filter(|_| !answering.is_hidden)
    }
}
