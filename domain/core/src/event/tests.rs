//! Pins the stored format. Add to these samples and codes, and never edit one: logs hold them.

use std::collections::BTreeSet;

use forgium_text::Language;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::*;

/// Each line has an event's type, a space, and its data as it is stored.
const SAMPLES: &str = include_str!("samples.txt");

const REASON_CODES: &str = "
    context_recovered ungrounded_answer_replaced needs_confirmation
    missing_required schema_violation ungrounded_value coverage_gap agent_dead_end
    timeout connection_failed destination_blocked credential_unavailable endpoint_unauthorized
    endpoint_rejected endpoint_error response_too_large response_invalid tool_changed
    selection_inference_failed grounded_inference_failed image_unreadable
    drift handoff_requested identity_invalid endpoint_down turn_timeout node_stopped";

fn samples() -> impl Iterator<Item = (&'static str, &'static str)> {
    SAMPLES.lines().map(|line| line.split_once(' ').unwrap())
}

fn round_trip<T: Serialize + DeserializeOwned>(code: &str) -> T {
    let decoded: T = serde_json::from_value(json!(code)).unwrap();
    assert_eq!(json!(decoded), code);
    decoded
}

fn check_codes<T: Serialize + DeserializeOwned>(codes: &str) {
    for code in codes.split_whitespace() {
        round_trip::<T>(code);
    }
}

#[test]
fn every_event_type_has_a_sample() {
    let sampled: BTreeSet<_> = samples().map(|(type_name, _)| type_name).collect();
    assert_eq!(sampled, Event::TYPES.iter().copied().collect());
}

#[test]
fn a_stored_event_is_written_back_byte_for_byte() {
    for (type_name, data) in samples() {
        let event = Event::decode(type_name, data).unwrap();
        assert_eq!(
            (event.type_name(), event.data().as_str()),
            (type_name, data)
        );
    }
}

#[test]
fn stored_codes_keep_their_spelling() {
    check_codes::<Language>("es en");
    check_codes::<Scope>("admin chat audit");
    check_codes::<AuthType>("bearer api_key basic oauth2");
    check_codes::<DiagnosticMode>("metadata text disabled");
    check_codes::<InteractionKind>("confirmation selection");
    check_codes::<TerminalStatus>("completed cancelled failed");
    check_codes::<Outcome>(
        "answered empty interaction clarification reply unresolved failed handoff",
    );
    check_codes::<Rating>("up down");
    check_codes::<GapCause>(
        "nothing_fits disabled other_channel behind_flag excluded
         ranking_miss ranking_incomplete identity_missing",
    );
    check_codes::<Status>(
        "selected not_selected arguments_invalid result_received empty_result interaction_returned
         execution_failed runtime_failed unresolved final_response safe_fallback",
    );
}

#[test]
fn a_reason_code_is_shown_as_it_is_stored() {
    for code in REASON_CODES.split_whitespace() {
        let reason: ReasonCode = round_trip(code);
        assert!(!matches!(reason, ReasonCode::Unknown(_)), "{code}");
        assert_eq!(reason.as_str(), code);
    }
}

#[test]
fn a_reason_code_from_a_later_version_is_kept() {
    let reason: ReasonCode = round_trip("not_invented_yet");
    assert_eq!(reason, ReasonCode::Unknown("not_invented_yet".into()));
}
