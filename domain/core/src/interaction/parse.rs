//! The closed parser for a preparation endpoint's reply. Nothing is sanitised: anything extra,
//! missing or out of bounds makes the whole reply invalid.

use std::collections::HashSet;
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::Value;

use super::{Interaction, Kind, canonical_output_schema, is_machine_name};
use crate::document::{self, Fault, Fields, Node};
use crate::schema::Validator;
use crate::time::Timestamp;

const MAX_BYTES: usize = 8 << 10;
const MAX_LIFETIME: Duration = Duration::from_secs(30 * 60);

/// Checks shapes and upper bounds; this module adds what a schema without composition cannot say.
static SHAPE: LazyLock<Validator> = LazyLock::new(|| {
    Validator::for_output(canonical_output_schema()).expect("the canonical schema compiles")
});

/// `None` is the host's `not_found`.
pub fn parse(reply: &Value, now: Timestamp) -> Result<Option<Interaction>, Vec<Fault>> {
    if reply.to_string().len() > MAX_BYTES {
        return Err(vec![Fault::new("", "is larger than 8 KiB")]);
    }
    SHAPE.validate(reply)?;
    let read = document::read(reply, |root| {
        check_plain_text(&root);
        let kind = match reply["status"].as_str() {
            Some("confirmation_required") => Some(Kind::Confirmation),
            Some("selection_required") => Some(Kind::Selection),
            _ => None,
        };
        let fields = root.object()?;
        for (name, member) in fields.members() {
            if name != "status" && Some(name) != kind.map(<&str>::from) {
                member.fault("does not belong with this status");
            }
        }
        match kind {
            Some(kind) => {
                read_branch(kind, &fields.required(kind.into())?.object()?, now).map(Some)
            }
            None => Some(None),
        }
    });
    read.map_err(|invalid| invalid.faults)
}

fn read_branch(kind: Kind, branch: &Fields<'_>, now: Timestamp) -> Option<Interaction> {
    match kind {
        Kind::Confirmation => {
            _ = branch
                .required("preview")?
                .object()?
                .required("fields")?
                .list(1..=8)
        }
        Kind::Selection => check_options(&branch.required("options")?),
    }
    let expires_at = read_expiry(&branch.required("expires_at")?, now);
    let operation = branch.required("operation")?;
    let name = operation.string().filter(|name| is_machine_name(name));
    let name = operation.or_fault(name, "must be 2 to 64 lower-case letters, digits or \"_\"")?;
    Some(Interaction {
        kind,
        operation: name.to_owned(),
        expires_at: expires_at?,
        host_object: branch.node.value.clone(),
    })
}

fn check_options(options: &Node<'_>) {
    let mut seen = HashSet::new();
    for option in options.list(2..=8).unwrap_or_default() {
        if !seen.insert(option.value["option_ref"].as_str()) {
            option.fault_below("/option_ref", "is the same as an earlier option's");
        }
    }
}

fn read_expiry(node: &Node<'_>, now: Timestamp) -> Option<Timestamp> {
    let expiry: Timestamp = node.parsed()?;
    let is_near = now < expiry && expiry <= now + MAX_LIFETIME;
    node.or_fault(
        is_near.then_some(expiry),
        "must be in the future, by at most 30 minutes",
    )
}

fn check_plain_text(node: &Node<'_>) {
    // These reorder or break the text around them, so a preview could show another amount.
    let is_layout = |c: char| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    match node.value.as_str() {
        Some(text) if text.trim().is_empty() => node.fault("must not be empty"),
        Some(text) if text.contains(|c: char| c.is_control() || is_layout(c)) => {
            node.fault("must be plain text, without control characters");
        }
        Some(_) => {}
        None => node.children().iter().for_each(check_plain_text),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::fixtures::{any_json, now, seeded};

    fn in_seconds(seconds: u64) -> Value {
        json!(now() + Duration::from_secs(seconds))
    }

    fn confirmation() -> Value {
        json!({"status": "confirmation_required", "confirmation": {
            "operation": "cancel_expense",
            "operation_ref": "opaque",
            "expires_at": in_seconds(60),
            "preview": {"title": "Cancelar", "fields": [{"label": "Concepto", "value": "Luz"}]},
        }})
    }

    fn options(count: usize) -> Value {
        (0..count)
            .map(|n| json!({"option_ref": format!("o{n}"), "label": "Luz"}))
            .collect()
    }

    fn selection() -> Value {
        json!({"status": "selection_required", "selection": {
            "operation": "cancel_expense",
            "selection_ref": "opaque",
            "expires_at": in_seconds(60),
            "options": options(2),
        }})
    }

    fn accepts(mut reply: Value, pointer: &str, value: Value) -> bool {
        *reply.pointer_mut(pointer).unwrap() = value;
        parse(&reply, now()).is_ok()
    }

    #[test]
    fn the_three_shapes_parse() {
        let kind = |reply: Value| parse(&reply, now()).unwrap().map(|prepared| prepared.kind);
        assert_eq!(kind(confirmation()), Some(Kind::Confirmation));
        assert_eq!(kind(selection()), Some(Kind::Selection));
        assert_eq!(kind(json!({"status": "not_found"})), None);
    }

    #[test]
    fn a_status_takes_its_own_branch_and_nothing_else() {
        assert!(parse(&json!({"status": "not_found", "reason": "paid"}), now()).is_err());
        assert!(parse(&json!({"status": "confirmation_required"}), now()).is_err());
        assert!(!accepts(confirmation(), "/status", json!("not_found")));
        assert!(!accepts(
            confirmation(),
            "/status",
            json!("selection_required")
        ));
    }

    #[test]
    fn text_bounds_count_characters() {
        for (reply, pointer, most) in [
            (confirmation(), "/confirmation/operation_ref", 512),
            (confirmation(), "/confirmation/preview/title", 120),
            (confirmation(), "/confirmation/preview/fields/0/label", 80),
            (confirmation(), "/confirmation/preview/fields/0/value", 500),
            (selection(), "/selection/selection_ref", 512),
            (selection(), "/selection/options/0/option_ref", 512),
            (selection(), "/selection/options/0/label", 200),
        ] {
            assert!(
                accepts(reply.clone(), pointer, json!("ñ".repeat(most))),
                "{pointer}"
            );
            for text in [
                "ñ".repeat(most + 1),
                String::new(),
                "a\nb".into(),
                "a\0".into(),
            ] {
                assert!(!accepts(reply.clone(), pointer, json!(text)), "{pointer}");
            }
        }
    }

    #[test]
    fn there_are_two_to_eight_distinct_options() {
        let accepted = |count| accepts(selection(), "/selection/options", options(count));
        assert_eq!([1, 2, 8, 9].map(accepted), [false, true, true, false]);
        assert!(!accepts(
            selection(),
            "/selection/options/1/option_ref",
            json!("o0")
        ));
    }

    #[test]
    fn the_expiry_is_within_the_next_half_hour() {
        let accepted = |seconds| {
            accepts(
                confirmation(),
                "/confirmation/expires_at",
                in_seconds(seconds),
            )
        };
        assert_eq!([0, 1, 1800, 1801].map(accepted), [false, true, true, false]);
        assert!(!accepts(
            confirmation(),
            "/confirmation/expires_at",
            json!("2026-09-01")
        ));
    }

    #[test]
    fn the_operation_is_a_machine_name() {
        for name in ["x", "Cancel", "cancel expense", "1st"] {
            assert!(
                !accepts(confirmation(), "/confirmation/operation", json!(name)),
                "{name}"
            );
        }
    }

    #[test]
    fn a_preview_has_fields_and_the_whole_fits_in_8_kib() {
        const FIELDS: &str = "/confirmation/preview/fields";
        let wide = json!({"label": "a", "value": "€".repeat(500)});
        assert!(!accepts(confirmation(), FIELDS, json!([])));
        assert!(accepts(confirmation(), FIELDS, json!(vec![&wide; 5])));
        assert!(!accepts(confirmation(), FIELDS, json!(vec![&wide; 6])));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_object_of_the_reply_takes_an_extra_member(
            place in prop::sample::select(vec!["", "/confirmation", "/confirmation/preview", "/confirmation/preview/fields/0"]),
            extra in any_json(),
        ) {
            let mut reply = confirmation();
            reply.pointer_mut(place).unwrap()["extra"] = extra;
            prop_assert!(parse(&reply, now()).is_err());
        }

        #[test]
        fn an_accepted_reply_is_handed_on_unchanged(title in any_json()) {
            let mut reply = confirmation();
            reply["confirmation"]["preview"]["title"] = title;
            if let Ok(prepared) = parse(&reply, now()) {
                prop_assert!(reply["confirmation"]["preview"]["title"].is_string());
                prop_assert_eq!(&prepared.unwrap().host_object, &reply["confirmation"]);
            }
        }
    }
}
