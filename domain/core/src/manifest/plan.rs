//! What it takes to make an account match a manifest. Capabilities are matched by name, and nothing
//! is ever deleted or enabled.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Manifest;
use crate::capability::{Definition, Lifecycle, Revision};
use crate::document::member_pointer;
use crate::id::CapabilityId;

/// A published capability, as the API shows it.
#[derive(Clone, Debug, Deserialize)]
pub struct Live {
    pub id: CapabilityId,
    pub revision: Revision,
    pub lifecycle_status: Lifecycle,
    pub domain: String,
    pub capability: Arc<Definition>,
}

#[derive(Debug)]
pub struct Plan {
    /// In the manifest's order.
    pub steps: Vec<Step>,
    /// Published, and not in the manifest.
    pub left_alone: Vec<Live>,
    /// What is to be disabled. Only [`Plan::prune`] puts anything here.
    pub pruned: Vec<Live>,
}

#[derive(Debug)]
pub struct Step {
    pub action: Action,
    pub definition: Arc<Definition>,
    /// What is published under the same name.
    pub live: Option<Live>,
    pub changes: Vec<Difference>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Create,
    Revise,
    Unchanged,
}

/// One difference. What was added has no `from`, and what was removed has no `to`.
#[derive(Debug, PartialEq, Serialize)]
pub struct Difference {
    pub pointer: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Value>,
}

impl Plan {
    pub fn new(manifest: &Manifest, published: &[Live]) -> Self {
        let by_name: HashMap<_, _> = published
            .iter()
            .map(|live| (&live.capability.name, live))
            .collect();
        let step = |definition: &Arc<Definition>| {
            let live = by_name.get(&definition.name).copied();
            let mut changes = Vec::new();
            if let Some(live) = live {
                let from = normalised(&live.domain, &live.capability);
                let to = normalised(&manifest.domain, definition);
                compare("", Some(&from), Some(&to), &mut changes);
            }
            let action = match live {
                None => Action::Create,
                Some(_) if changes.is_empty() => Action::Unchanged,
                Some(_) => Action::Revise,
            };
            Step {
                action,
                definition: Arc::clone(definition),
                live: live.cloned(),
                changes,
            }
        };
        let wanted: HashSet<_> = manifest.capabilities.iter().map(|it| &it.name).collect();
        let others = published
            .iter()
            .filter(|live| !wanted.contains(&live.capability.name));
        Self {
            steps: manifest.capabilities.iter().map(step).collect(),
            left_alone: others.cloned().collect(),
            pruned: Vec::new(),
        }
    }

    /// Retires what is active in `domain` and no longer listed. Other domains have other manifests.
    pub fn prune(&mut self, domain: &str) {
        let is_retired =
            |live: &mut Live| live.domain == domain && live.lifecycle_status == Lifecycle::Active;
        self.pruned
            .extend(self.left_alone.extract_if(.., is_retired));
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.pointer)?;
        for (sign, side) in [('-', &self.from), ('+', &self.to)] {
            if let Some(value) = side {
                write!(f, "\n  {sign} {value}")?;
            }
        }
        Ok(())
    }
}

/// A definition and its domain, without the fields that only repeat their defaults.
fn normalised(domain: &str, definition: &Definition) -> Value {
    let mut document = json!(definition);
    let defaults = json!({
        "safe_headers": {},
        "mcp_headers": {},
        "mcp_assume_read_only": false,
        "bound_headers": {},
        "bound_inputs": {},
        "business_rules": [],
        "examples": [],
        "result_handling": "grounded",
        "result_visibility": "model",
        "allowed_channels": ["*"],
        "context_bindings": [],
    });
    drop_defaults(&mut document["auth"], &Value::Null);
    let examples = document.get_mut("examples").and_then(Value::as_array_mut);
    for example in examples.into_iter().flatten() {
        drop_defaults(example, &json!({"arguments": {}}));
    }
    drop_defaults(&mut document, &defaults);
    document["domain"] = domain.into();
    document
}

fn drop_defaults(object: &mut Value, defaults: &Value) {
    if let Some(members) = object.as_object_mut() {
        members.retain(|name, member| !member.is_null() && *member != defaults[name]);
    }
}

fn compare(pointer: &str, from: Option<&Value>, to: Option<&Value>, changes: &mut Vec<Difference>) {
    match (from, to) {
        _ if from == to => {}
        (Some(Value::Object(from)), Some(Value::Object(to))) => {
            let added = to.keys().filter(|name| !from.contains_key(*name));
            for name in from.keys().chain(added) {
                let pointer = member_pointer(pointer, name);
                compare(&pointer, from.get(name), to.get(name), changes);
            }
        }
        (Some(Value::Array(from)), Some(Value::Array(to))) => {
            compare_lists(pointer, from, to, changes);
        }
        _ => changes.push(Difference {
            pointer: pointer.to_owned(),
            from: from.cloned(),
            to: to.cloned(),
        }),
    }
}

/// Equal items at both ends are set aside, so that an insertion shows as one change.
fn compare_lists(pointer: &str, from: &[Value], to: &[Value], changes: &mut Vec<Difference>) {
    let is_same = |(a, b): &(&Value, &Value)| a == b;
    let start = from.iter().zip(to).take_while(is_same).count();
    let (from, to) = (&from[start..], &to[start..]);
    let backwards = from.iter().rev().zip(to.iter().rev());
    let tail = backwards.take_while(is_same).count();
    let (from, to) = (&from[..from.len() - tail], &to[..to.len() - tail]);
    for offset in 0..from.len().max(to.len()) {
        let pointer = format!("{pointer}/{}", start + offset);
        compare(&pointer, from.get(offset), to.get(offset), changes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{capability, definition};

    fn live(changes: Value) -> Live {
        let capability = capability(changes);
        Live {
            id: capability.id,
            revision: capability.revision,
            lifecycle_status: capability.lifecycle,
            domain: capability.domain,
            capability: capability.definition,
        }
    }

    fn plan(domain: &str, wanted: &[Value], published: &[Live]) -> Plan {
        let manifest = Manifest {
            domain: domain.into(),
            capabilities: wanted.iter().cloned().map(definition).collect(),
        };
        Plan::new(&manifest, published)
    }

    fn diff(published: Value, wanted: Value) -> Vec<String> {
        let plan = plan("people", &[wanted], &[live(published)]);
        plan.steps[0]
            .changes
            .iter()
            .map(Difference::to_string)
            .collect()
    }

    #[test]
    fn each_capability_is_created_revised_unchanged_or_left_alone() {
        let named = |name: &str| json!({"name": name});
        let published = ["same", "slower", "other"].map(|name| live(named(name)));
        let slower = json!({"name": "slower", "timeout_ms": 9000});
        let plan = plan("people", &[named("new"), slower, named("same")], &published);
        let actions: Vec<_> = plan.steps.iter().map(|step| step.action).collect();
        assert_eq!(actions, [Action::Create, Action::Revise, Action::Unchanged]);
        assert_eq!(plan.left_alone.len(), 1);
        assert_eq!(plan.left_alone[0].capability.name, "other");
    }

    #[test]
    fn key_order_and_spelt_out_defaults_are_no_difference() {
        let spelt_out = json!({
            "auth": {"header": null, "credential_ref": "cred_people", "type": "bearer"},
            "examples": [{"arguments": {}, "message": "hola"}],
            "safe_headers": {},
        "mcp_headers": {},
        "mcp_assume_read_only": false,
        "bound_headers": {},
        "bound_inputs": {},
            "business_rules": [],
            "result_handling": "grounded",
            "allowed_channels": ["*"],
            "feature_flag": null,
        });
        assert!(diff(json!({"examples": [{"message": "hola"}]}), spelt_out).is_empty());
    }

    #[test]
    fn no_channel_is_not_the_default_of_every_channel() {
        let changes = diff(json!({}), json!({"allowed_channels": []}));
        assert_eq!(changes, ["/allowed_channels\n  + []"]);
    }

    #[test]
    fn a_change_shows_its_place_and_both_sides() {
        let changes = diff(
            json!({"business_rules": ["b", "c"], "feature_flag": "beta"}),
            json!({"business_rules": ["a", "b", "c"], "retry_count": 2}),
        );
        let expected = [
            "/retry_count\n  - 1\n  + 2",
            "/business_rules/0\n  + \"a\"",
            "/feature_flag\n  - \"beta\"",
        ];
        assert_eq!(changes, expected);
    }

    #[test]
    fn another_domain_is_a_revision() {
        let plan = plan("staff", &[json!({})], &[live(json!({}))]);
        assert_eq!(plan.steps[0].changes[0].pointer, "/domain");
    }
}
