//! One turn, from an admitted message to a committed run.
//!
//! [`Run::advance`] says what comes next, and the loop here does it.

use std::sync::Arc;

use forgium_conversation::agent::{self, ToolCall, ToolResult};
use forgium_conversation::{
    Conclusion, Ending, Next, Observation, Run, Transcribed, Turn, conclude,
};
use forgium_core::account::MaxCalls;
use forgium_core::capability::{Arguments, Capability, Strictness};
use forgium_core::catalog::MCP_CHANNEL;
use forgium_core::event::{Event, Gap, HandoffRequested, InteractionOpened, RunCompleted};
use forgium_core::id::RunId;
use forgium_core::run::{GapCategory, Outcome, RuntimeFailure};
use forgium_endpoints::{Call, Endpoints, ResultMemory};
use forgium_outbound::{LARGE_BYTES, block_if_large};
use forgium_routing::gap::Offer;
use forgium_store::{Commit, Store, TurnText, fresh_id};
use tokio_util::sync::CancellationToken;

use crate::answering::AnswerWriter;
use crate::chaining::{Chainer, Sequel};
use crate::image::{Attachment, ImageSelector};
use crate::meter::Meter;
use crate::patience::Patience;
use crate::progress::ProgressSink;
use crate::selection::{Question, Selector};
use crate::telemetry::Instruments;
use crate::tools::restore_names;
use crate::{Admitted, Progress, Reply, Topics};

pub struct Turns {
    store: Store,
    selector: Arc<Selector>,
    endpoints: Arc<Endpoints>,
    topics: Arc<Topics>,
    instruments: Instruments,
    last_call: CancellationToken,
}

impl Turns {
    pub(crate) fn new(
        store: Store,
        selector: Arc<Selector>,
        endpoints: Arc<Endpoints>,
        topics: Arc<Topics>,
        last_call: CancellationToken,
    ) -> Self {
        Self {
            store,
            selector,
            endpoints,
            topics,
            instruments: Instruments::new(),
            last_call,
        }
    }

    /// Fails only if the run could not be committed. Run it in a task of its own, so that it is
    /// recorded even when the client hangs up.
    pub async fn run(
        &self,
        mut admitted: Admitted,
        on_progress: Option<&(dyn Fn(Progress) + Sync)>,
    ) -> forgium_log::Result<Reply> {
        let attachment = admitted.attachment.take();
        // The built-in engine makes one call, and no model may see what an image showed.
        let max_calls = match self.selector.models.primary.is_some() && attachment.is_none() {
            true => admitted.snapshot.account.settings.max_calls,
            false => MaxCalls::ONE,
        };
        let mut running = RunningTurn {
            attachment,
            run: Run::new(max_calls),
            progress: ProgressSink::new(on_progress),
            ..RunningTurn::new(self, &admitted)
        };
        let ending = running.run_in_time(Next::Select).await;
        let recorded = running.record(ending).await;
        if let Some(key) = admitted.key.filter(|_| recorded.is_err()) {
            Box::pin(self.store.turn_keys().release(key)).await;
        }
        recorded
    }

    /// Like [`Self::run`], for a call that an agent has chosen. `None` if it has no such tool.
    pub async fn call_tool(
        &self,
        admitted: Admitted,
        call: ToolCall,
    ) -> forgium_log::Result<Option<(RunId, ToolResult)>> {
        let (account, identity) = (&admitted.snapshot.account, &admitted.message.identity);
        let Some((plan, faults)) = call.plan(account, identity, restore_names) else {
            return Ok(None);
        };
        let mut running = RunningTurn {
            run: Run::new(MaxCalls::ONE),
            is_for_an_agent: true,
            ..RunningTurn::new(self, &admitted)
        };
        running.meter.selected_by = Some(MCP_CHANNEL.to_owned());
        let first = running.run.advance(Observation::Planned(plan));
        let ending = running.run_in_time(first).await;
        let describe = || ToolResult::of(&running.run, &ending, &faults);
        let result = block_if_large(running.result_bytes(), describe);
        Ok(Some((running.record(ending).await?.run_id(), result)))
    }

    /// Ends when the turn may go on no longer, and holds its `Idempotency-Key` until then.
    async fn interruption(&self, admitted: &Admitted) -> RuntimeFailure {
        let holding = async {
            match admitted.key {
                Some(key) => Box::pin(self.store.turn_keys().keep(key)).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            () = tokio::time::sleep_until(admitted.deadline.into()) => RuntimeFailure::TurnTimeout,
            () = self.last_call.cancelled() => RuntimeFailure::NodeStopped,
            never = holding => match never {},
        }
    }
}

struct RunningTurn<'a> {
    turns: &'a Turns,
    admitted: &'a Admitted,
    turn: Turn<'a>,
    /// The message's image, until selection takes it.
    attachment: Option<Attachment>,
    run: Run,
    /// The result is handed over as it is, and not put into words.
    is_for_an_agent: bool,
    /// What the model wrote when it was offered another call and made none.
    first_draft: Option<String>,
    meter: Meter,
    progress: ProgressSink<'a>,
    /// The candidates of the last selection, which a gap lists.
    offer: Offer,
    message_vector: Option<Vec<f32>>,
    result_memory: Vec<ResultMemory>,
}

impl<'a> RunningTurn<'a> {
    fn new(turns: &'a Turns, admitted: &'a Admitted) -> Self {
        Self {
            turns,
            admitted,
            turn: admitted.turn(),
            attachment: None,
            run: Run::default(),
            is_for_an_agent: false,
            first_draft: None,
            meter: Meter {
                patience: Patience::of_a_turn(),
                ..Meter::default()
            },
            progress: ProgressSink::new(None),
            offer: Offer::default(),
            message_vector: None,
            result_memory: Vec::new(),
        }
    }

    async fn run_in_time(&mut self, first: Next) -> Ending {
        let (turns, admitted) = (self.turns, self.admitted);
        let ending = tokio::select! {
            biased;
            ending = self.run_to_end(first) => Ok(ending),
            failure = turns.interruption(admitted) => Err(failure),
        };
        ending.unwrap_or_else(|failure| self.run.interrupt(failure))
    }

    async fn run_to_end(&mut self, mut next: Next) -> Ending {
        loop {
            let observed = match next {
                Next::Select => self.select().await,
                Next::Call(capability, arguments) => self.call(&capability, &arguments).await,
                // Boxed, so that a turn of one call does not carry room for it.
                Next::Chain => Box::pin(self.chain()).await,
                Next::Answer if self.is_for_an_agent => {
                    let answered = || agent::answered(&self.run);
                    Observation::Worded(block_if_large(self.result_bytes(), answered))
                }
                Next::Answer => self.answer().await,
                Next::End(ending) => return ending,
            };
            next = block_if_large(self.result_bytes(), || self.run.advance(observed));
        }
    }

    async fn select(&mut self) -> Observation {
        let (selector, account) = (&*self.turns.selector, &self.admitted.snapshot);
        let (turn, index, meter) = (&self.turn, &*self.admitted.index, &mut self.meter);
        let selected = match self.attachment.take() {
            Some(image) => {
                let for_image = ImageSelector {
                    selector,
                    turn,
                    index,
                    settings: &account.account.settings,
                };
                // Boxed, so that the futures of text turns stay small.
                Box::pin(for_image.select(image, meter)).await
            }
            None => {
                selector
                    .select(
                        Question {
                            account,
                            index,
                            turn,
                        },
                        meter,
                    )
                    .await
            }
        };
        (self.offer, self.message_vector) = (selected.offer, selected.message_vector);
        Observation::Planned(selected.plan)
    }

    async fn call(&mut self, capability: &Capability, arguments: &Arguments) -> Observation {
        self.progress.trace(&self.run);
        let call = Call {
            account: &self.admitted.snapshot,
            identity: &self.admitted.message.identity,
            conversation_id: &self.admitted.conversation_id,
            capability,
            arguments,
            strictness: Strictness::Lenient,
            language: Some(self.turn.locale.language),
        };
        match self
            .turns
            .endpoints
            .call(call, &mut self.meter.endpoints)
            .await
        {
            Ok(received) => {
                self.result_memory.extend(received.memory);
                Observation::Replied(received.result)
            }
            Err(failure) => Observation::CallFailed(failure.reason),
        }
    }

    async fn chain(&mut self) -> Observation {
        self.progress.trace(&self.run);
        let (selector, account) = (&*self.turns.selector, &self.admitted.snapshot);
        let Some(model) = selector.models.in_order(&self.meter.models).next() else {
            return Observation::Satisfied;
        };
        let chainer = Chainer {
            selector,
            model,
            question: Question {
                account,
                index: &self.admitted.index,
                turn: &self.turn,
            },
            result_bytes: self.result_bytes(),
        };
        let sequel = chainer.ask(&self.run, &mut self.message_vector, &mut self.meter);
        match sequel.await {
            Sequel::Call(plan) => Observation::Planned(plan),
            Sequel::Answer(draft) => {
                self.first_draft = draft;
                Observation::Satisfied
            }
        }
    }

    async fn answer(&mut self) -> Observation {
        self.progress.trace(&self.run);
        let writer = AnswerWriter {
            models: &self.turns.selector.models,
            settings: &self.admitted.snapshot.account.settings,
            turn: &self.turn,
            result_bytes: self.result_bytes(),
            first_draft: self.first_draft.take(),
            usage: &mut self.meter.models,
            progress: &mut self.progress,
        };
        Observation::Worded(writer.write(&self.run).await)
    }

    /// Only a large result holds a share of the node's memory, and only a large one takes time.
    fn result_bytes(&self) -> usize {
        if self.result_memory.is_empty() {
            0
        } else {
            LARGE_BYTES
        }
    }

    /// Commits the run, and only then tells a streaming caller how it ended.
    async fn record(mut self, ending: Ending) -> forgium_log::Result<Reply> {
        let mut conclusion = conclude(&self.turn, &self.run, ending);
        let gap = match conclusion.gap {
            Some(category) => Some(Box::pin(self.explain_gap(category)).await),
            None => None,
        };
        let completed = self.describe(&conclusion, gap);
        let opened = interaction_opened(&completed, &conclusion);
        let handoff = handoff_requested(&completed);
        let mut reply = Reply::new(
            &self.admitted.conversation_id,
            &completed,
            &conclusion,
            self.meter.endpoints.was_called,
        );
        if let Some((opened, interaction)) = opened.as_ref().zip(conclusion.interaction.take()) {
            reply.hand_over(opened.interaction_id, interaction);
        }

        let elapsed = self.admitted.started.elapsed();
        self.turns.instruments.record(&completed, elapsed);
        let events = std::iter::once(completed.into())
            .chain(opened.map(Event::from))
            .chain(handoff.map(Event::from))
            .collect();
        self.commit(events, &conclusion, &reply).await?;
        if conclusion.gap.is_some() {
            self.turns.topics.gap_recorded(self.admitted.snapshot.id);
        }
        self.progress.finish(&conclusion.memory.reply, &self.run);
        Ok(reply)
    }

    async fn explain_gap(&mut self, category: GapCategory) -> Box<Gap> {
        self.offer.is_hurried = self.meter.patience.has_run_out();
        let everything = Question {
            account: &self.admitted.snapshot,
            index: self.admitted.index.with_withheld(),
            turn: &self.turn,
        };
        let (vector, patience) = (&mut self.message_vector, &mut self.meter.patience);
        let similarity = self
            .turns
            .selector
            .rank_if_loaded(everything, vector, patience)
            .await;
        Box::new(forgium_routing::gap::explain(
            &self.turn,
            &self.admitted.index,
            category,
            &self.offer,
            self.run.last_selection(),
            similarity.as_ref(),
        ))
    }

    fn describe(&self, conclusion: &Conclusion, gap: Option<Box<Gap>>) -> RunCompleted {
        let capability = self.run.last_selection().map(|it| &it.capability);
        let primary_model = self.turns.selector.models.primary_name();
        RunCompleted {
            run_id: fresh_id(),
            message_id: fresh_id(),
            subject: self.admitted.thread.subject,
            conversation: self.admitted.thread.conversation,
            outcome: conclusion.outcome,
            capability: capability.map(|capability| capability.name().to_owned()),
            capability_id: capability.map(|capability| capability.id),
            revision: capability.map(|capability| capability.revision),
            model: self
                .meter
                .selected_by
                .as_deref()
                .unwrap_or(primary_model)
                .to_owned(),
            timing: self.meter.timing(self.admitted.started.elapsed()),
            usage: self.meter.usage(),
            calls: self.run.selected_calls(),
            trace: self.run.trace().to_vec(),
            gap,
        }
    }

    async fn commit(
        &self,
        events: Vec<Event>,
        conclusion: &Conclusion,
        reply: &Reply,
    ) -> forgium_log::Result<()> {
        let admitted = self.admitted;
        let text = TurnText {
            thread: admitted.thread,
            account_version: admitted.recall.account_version,
            user_id: &admitted.message.identity.user_id,
            conversation_id: &admitted.conversation_id,
            message: &admitted.message.text,
            memory: &conclusion.memory,
            transcribed: Transcribed::of(conclusion),
            key: admitted.key,
            reply: admitted.key.and_then(|_| reply.for_a_retry()),
        };
        let commit = Commit {
            account_id: admitted.grant.account_id,
            actor: admitted.grant.actor(),
            events,
            text: Some(text),
        };
        self.turns.store.appender().commit(commit).await
    }
}

fn interaction_opened(run: &RunCompleted, conclusion: &Conclusion) -> Option<InteractionOpened> {
    let interaction = conclusion.interaction.as_ref()?;
    Some(InteractionOpened {
        interaction_id: fresh_id(),
        run_id: run.run_id,
        subject: run.subject,
        conversation: run.conversation,
        kind: interaction.kind,
        operation: interaction.operation.clone(),
        expires_at: interaction.expires_at,
    })
}

fn handoff_requested(run: &RunCompleted) -> Option<HandoffRequested> {
    (run.outcome == Outcome::Handoff).then_some(HandoffRequested {
        run_id: run.run_id,
        subject: run.subject,
        conversation: run.conversation,
    })
}
