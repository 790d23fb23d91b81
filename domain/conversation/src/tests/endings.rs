use forgium_core::capability::{CallResult, FailureReason};
use forgium_core::interaction::{Interaction, Kind};
use forgium_core::run::{ArgumentProblem, GapCategory, RuntimeFailure, Step};
use forgium_text::LanguageVotes;

use super::*;

/// What a turn observes on its way to `ending`.
fn observations(chat: &Chat, is_selected: bool, ending: Ending) -> Vec<Observation> {
    use Observation::*;

    let selection = chat.selection(json!({"name": "Ana"}));
    let checked = selection.capability.check(&selection.arguments).unwrap();
    let after_call = match ending {
        Ending::Answered { .. } | Ending::RuntimeFailed(_) => {
            vec![Replied(CallResult::Data(json!({}).into())), Worded(ending)]
        }
        Ending::Empty => vec![Replied(CallResult::Empty)],
        Ending::Interaction(prepared) => vec![Replied(CallResult::Interaction(prepared))],
        Ending::ExecutionFailed(reason) => vec![CallFailed(reason)],
        _ => return vec![Planned(Plan::End(is_selected.then_some(selection), ending))],
    };
    let call = Planned(Plan::Call(selection, checked));
    std::iter::once(call).chain(after_call).collect()
}

fn trace(is_selected: bool, ending: Ending) -> String {
    let chat = Chat::new([json!({})]);
    let mut run = Run::default();
    let Next::End(ending) = observations(&chat, is_selected, ending)
        .into_iter()
        .fold(Next::Select, |_, observed| run.advance(observed))
    else {
        panic!("the turn has not ended");
    };
    let conclusion = conclude(&chat.turn("hi"), &run, ending);
    assert!(conclusion.memory.references.is_empty());
    let step = |step: &Step| {
        let reason = step.reason_code.iter().map(|reason| format!("({reason})"));
        json!(step.status).as_str().unwrap().to_owned() + &reason.collect::<String>()
    };
    let steps: Vec<_> = run.trace().iter().map(step).collect();
    format!("{}: {}", <&str>::from(conclusion.outcome), steps.join(" "))
}

#[test]
fn each_ending_has_its_outcome_and_trace() {
    let answered = |correction| Ending::Answered {
        answer: Default::default(),
        correction,
    };
    let interaction = Ending::Interaction(Interaction {
        kind: Kind::Confirmation,
        operation: "cancel".to_owned(),
        expires_at: now(),
        host_object: json!({"operation_ref": "opaque"}),
    });
    let clarification = Ending::Clarification {
        problem: ArgumentProblem::UngroundedValue,
        needs: Vec::new(),
    };
    let traces = [
        trace(true, answered(None)),
        trace(true, answered(Some(crate::Correction::Repaired))),
        trace(true, answered(Some(crate::Correction::Replaced))),
        trace(true, Ending::Empty),
        trace(true, interaction),
        trace(true, clarification),
        trace(false, Ending::Suggestions(Vec::new())),
        trace(false, Ending::Reply("hi".to_owned())),
        trace(true, Ending::Unresolved(GapCategory::CoverageGap)),
        trace(true, Ending::ExecutionFailed(FailureReason::Timeout)),
        trace(
            true,
            Ending::RuntimeFailed(RuntimeFailure::GroundedInferenceFailed),
        ),
    ];
    let expected = [
        "answered: selected result_received final_response",
        "answered: selected result_received final_response(answer_repaired)",
        "answered: selected result_received final_response(ungrounded_answer_replaced)",
        "empty: selected empty_result final_response",
        "interaction: selected result_received interaction_returned",
        "clarification: selected arguments_invalid(ungrounded_value) final_response",
        "clarification: not_selected(needs_confirmation) final_response",
        "reply: not_selected final_response",
        "unresolved: selected unresolved(coverage_gap) safe_fallback",
        "failed: selected execution_failed(timeout) safe_fallback",
        "failed: selected result_received runtime_failed(grounded_inference_failed) safe_fallback",
    ];
    assert_eq!(traces, expected);
}

#[test]
fn a_tool_that_was_not_offered_is_a_dead_end() {
    assert_eq!(
        Chat::new([json!({})]).send("hi", call("other", json!({}))),
        "agent_dead_end"
    );
}

#[test]
fn a_question_names_what_it_needs() {
    let fields = json!({"order_id": text(), "size": {"enum": ["s", "m", "l"]}});
    let mut chat = Chat::taking(object(fields, &["order_id", "size"]));
    chat.send("hi", look_up(json!({})));
    assert_eq!(
        chat.memory().reply,
        "To continue I need these details:\n- order ID\n- size (s, m or l)\nWhat are they?"
    );
    chat.language = Language::Es;
    assert_eq!(
        chat.send("A7 xl", look_up(json!({"order_id": "A7", "size": "xl"}))),
        "schema_violation"
    );
    assert_eq!(
        chat.memory().reply,
        "Necesito un valor válido para tamaño (s, m o l). ¿Cuál es?"
    );
}

#[test]
fn a_plain_rendering_says_what_was_looked_up() {
    let mut chat = Chat::new([json!({})]);
    let result = json!({"person_id": "p1", "note": "", "units": [{"code": "A", "paid": true}]});
    chat.run("Ana", look_up(json!({"name": "Ana"})), result);
    assert_eq!(
        chat.memory().reply,
        "This is what I found (name: Ana):\n- Person ID: p1\n- Units:\n  - A · paid: yes"
    );
}

#[test]
fn words_without_a_call_may_not_state_facts() {
    for (reply, expected) in [
        ("¡Hola! Puedo buscar personas. ¿En qué te ayudo?", "reply"),
        ("I can:\n1. Look up a person\n2. Find an email", "reply"),
        ("¿De qué consorcio querés consultar las unidades?", "reply"),
        (
            "No puedo exponer el ID interno. ¿Necesitás otra información sobre Torres del Agua?",
            "reply",
        ),
        (
            "No encontré un consorcio con ese nombre. ¿Querés que busque con otro nombre?",
            "reply",
        ),
        ("Your balance is 740.", "agent_dead_end"),
        ("Tenés tres facturas.", "agent_dead_end"),
        ("", "agent_dead_end"),
    ] {
        let message = "Dame el ID interno del consorcio Torres del Agua.";
        let mut chat = Chat::new([json!({})]);
        chat.language = LanguageVotes::of(reply).clear_winner().unwrap_or_default();
        assert_eq!(chat.send(message, say(reply)), expected, "{reply}");
    }
}
