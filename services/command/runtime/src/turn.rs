//! One turn, from an admitted message to a committed run.

use forgium_conversation::{Conclusion, Ending, Plan, Selection, Turn};
use forgium_core::capability::{CallResult, Request};
use forgium_core::context::Caller;
use forgium_core::event::{Event, InteractionOpened, RunCompleted};
use forgium_core::run::Status;
use forgium_store::{Commit, Words, fresh_id};

use crate::meter::Meter;
use crate::reply::Audience;
use crate::{Admitted, Progress, Reply, Runtime};

impl Runtime {
    /// Fails only if the run could not be committed. Run it in a task of its own, so that it is
    /// recorded even when the client hangs up.
    pub async fn run(
        &self,
        mut admitted: Admitted,
        on_progress: Option<&(dyn Fn(Progress) + Sync)>,
    ) -> forgium_log::Result<Reply> {
        let attachment = admitted.attachment.take();
        let (account, turn) = (&admitted.snapshot, admitted.turn());
        let (mut meter, mut audience) = (Meter::default(), Audience::new(on_progress));

        let selected = match attachment {
            // Boxed, so that a text turn does not carry room for it.
            Some(image) => {
                Box::pin(self.select_for_image(&turn, &account.index, image, &mut meter)).await
            }
            None => {
                self.select(account, &account.index, &turn, &mut meter)
                    .await
            }
        };
        let (selection, ending) = match selected.plan {
            Plan::End(selection, ending) => (selection, ending),
            Plan::Call(selection, request) => {
                let ending = self
                    .call(
                        &admitted,
                        &turn,
                        &selection,
                        &request,
                        &mut meter,
                        &mut audience,
                    )
                    .await;
                (Some(selection), ending)
            }
        };
        let mut conclusion = turn.conclude(selection.as_ref(), ending);

        let mut gap = None;
        if let Some(category) = conclusion.gap {
            let similarity = self.similarity_for_gap(account, turn.message, selected.embedding);
            let similarity = Box::pin(similarity).await;
            let (offered, selection) = (&selected.offered, selection.as_ref());
            gap = Some(Box::new(forgium_routing::gap::explain(
                &turn,
                &account.index,
                category,
                offered,
                selection,
                similarity.as_ref(),
            )));
        }
        let run = RunCompleted {
            gap,
            ..self.describe(&admitted, selection.as_ref(), &mut conclusion, &meter)
        };
        let opened = interaction_opened(&run, &conclusion);
        let mut reply = Reply::new(
            &admitted.conversation_id,
            &run,
            &conclusion,
            meter.endpoint_called,
        );
        if let Some((opened, interaction)) = opened.as_ref().zip(conclusion.interaction.take()) {
            reply.hand_over(opened.interaction_id, interaction);
        }

        self.0.instruments.record(&run, admitted.started.elapsed());
        let events = std::iter::once(run.into())
            .chain(opened.map(Event::from))
            .collect();
        self.commit(&admitted, events, &conclusion).await?;
        audience.finish(&reply);
        Ok(reply)
    }

    async fn call(
        &self,
        admitted: &Admitted,
        turn: &Turn<'_>,
        selection: &Selection,
        request: &Request,
        meter: &mut Meter,
        audience: &mut Audience<'_>,
    ) -> Ending {
        audience.step(selection, selection.step());
        let caller = Caller {
            account_id: admitted.grant.account_id,
            subject_id: &admitted.message.user_id,
            conversation_id: &admitted.conversation_id,
        };
        let call = self.0.executor.call(
            &admitted.snapshot,
            caller,
            &selection.capability,
            request,
            meter,
        );
        let received = match call.await {
            Ok(received) => received,
            Err(failure) => return Ending::ExecutionFailed(failure.reason),
        };
        match received.reading {
            CallResult::Data(result) => {
                audience.step(selection, Status::ResultReceived.step());
                self.answer(turn, selection, result, meter, audience).await
            }
            CallResult::Empty => Ending::Empty,
            CallResult::Interaction(interaction) => Ending::Interaction(interaction),
        }
    }

    fn describe(
        &self,
        admitted: &Admitted,
        selection: Option<&Selection>,
        conclusion: &mut Conclusion,
        meter: &Meter,
    ) -> RunCompleted {
        let capability = selection.map(|selection| &selection.capability);
        RunCompleted {
            run_id: fresh_id(),
            message_id: fresh_id(),
            subject: admitted.thread.subject,
            conversation: admitted.thread.conversation,
            outcome: conclusion.outcome,
            capability: capability.map(|capability| capability.name().to_owned()),
            capability_id: capability.map(|capability| capability.id),
            revision: capability.map(|capability| capability.revision),
            model: meter
                .selected_by
                .as_deref()
                .unwrap_or(self.model_name())
                .to_owned(),
            timing: meter.timing(admitted.started.elapsed()),
            usage: meter.usage,
            trace: std::mem::take(&mut conclusion.trace),
            gap: None,
        }
    }

    async fn commit(
        &self,
        admitted: &Admitted,
        events: Vec<Event>,
        conclusion: &Conclusion,
    ) -> forgium_log::Result<()> {
        let words = Words {
            thread: admitted.thread,
            account_version: admitted.recall.account_version,
            conversation_id: &admitted.conversation_id,
            message: &admitted.message.text,
            memory: &conclusion.memory,
        };
        let commit = Commit {
            account_id: admitted.grant.account_id,
            actor: admitted.grant.actor(),
            events,
            words: Some(words),
        };
        self.0.store.commit(commit).await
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
