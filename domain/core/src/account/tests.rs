use std::collections::HashSet;

use proptest::prelude::*;
use serde_json::json;
use uuid::Uuid;

use super::*;
use crate::fixtures::{definition, now, seeded};
use crate::manifest::{MAX_CAPABILITIES, Manifest, Replacement};

const CREDENTIAL: &str = "cred_people";

/// An account that takes its own decisions through their stored form.
#[derive(Default)]
struct Given {
    account: Account,
    version: Version,
}

impl Given {
    fn with(names: &[&str]) -> Self {
        let mut given = Self::default();
        given
            .when(|account| account.store_credential(CREDENTIAL, AuthType::Bearer))
            .unwrap();
        given.publish(names).unwrap();
        given
    }

    fn when(
        &mut self,
        decide: impl FnOnce(&Account) -> Result<Vec<Event>, Refusal>,
    ) -> Result<usize, Refusal> {
        let events = decide(&self.account)?;
        for event in &events {
            let stored = Event::decode(event.type_name(), &event.data()).unwrap();
            assert_eq!(&stored, event);
            self.version = self.version.next();
            self.account.apply(self.version, now(), stored).unwrap();
        }
        Ok(events.len())
    }

    fn publish(&mut self, names: &[&str]) -> Result<usize, Refusal> {
        let manifest = Manifest {
            domain: "people".into(),
            capabilities: names
                .iter()
                .map(|name| definition(json!({"name": name})))
                .collect(),
        };
        let ids: Vec<_> = (self.version.0..).take(names.len()).map(id).collect();
        self.when(|account| account.publish(&manifest, &ids))
    }

    fn rename(&mut self, target: Target, name: &str) -> Result<usize, Refusal> {
        let replacement = Replacement {
            domain: None,
            definition: definition(json!({"name": name})),
        };
        self.when(|account| account.revise(target, replacement, None))
    }

    fn state(&self, number: i64) -> (i32, Lifecycle) {
        let capability = &self.account.capabilities[&id(number)];
        (capability.revision.0, capability.lifecycle)
    }
}

fn id(number: i64) -> CapabilityId {
    Uuid::from_u64_pair(0, number.unsigned_abs()).into()
}

fn at(number: i64, revision: i32) -> Target {
    Target {
        id: id(number),
        if_match: Revision(revision),
    }
}

#[test]
fn revisions_are_independent_and_a_patch_keeps_the_lifecycle() {
    let mut given = Given::with(&["people", "orders"]);
    given.when(|account| account.disable(at(1, 1))).unwrap();
    given.rename(at(1, 2), "persons").unwrap();
    assert_eq!(given.state(1), (3, Lifecycle::Disabled));
    assert_eq!(given.state(2), (1, Lifecycle::Active));
}

#[test]
fn a_stale_revision_changes_nothing() {
    let mut given = Given::with(&["people"]);
    given.rename(at(1, 1), "persons").unwrap();
    let stale = Err(Refusal::StaleRevision {
        current: Revision(2),
    });
    assert_eq!(given.when(|account| account.disable(at(1, 1))), stale);
    assert_eq!(given.when(|account| account.delete(at(1, 3))), stale);
}

#[test]
fn asking_for_the_current_lifecycle_is_no_event() {
    assert_eq!(
        Given::with(&["people"]).when(|account| account.enable(at(1, 1))),
        Ok(0)
    );
}

#[test]
fn a_name_is_taken_until_its_capability_is_deleted() {
    let mut given = Given::with(&["people", "orders"]);
    let taken = Err(Refusal::NamesTaken(vec!["people".into()]));
    assert_eq!(given.publish(&["units", "people"]), taken);
    assert_eq!(given.rename(at(2, 1), "people"), taken);
    given.when(|account| account.delete(at(1, 1))).unwrap();
    assert_eq!(given.publish(&["units", "people"]), Ok(2));
}

#[test]
fn enabling_checks_the_credential_again() {
    let mut given = Given::with(&["people"]);
    let in_use = Err(Refusal::CredentialInUse(vec!["people".into()]));
    assert_eq!(
        given.when(|account| account.delete_credential(CREDENTIAL)),
        in_use
    );
    assert_eq!(
        given.when(|account| account.store_credential(CREDENTIAL, AuthType::ApiKey)),
        in_use
    );

    given.when(|account| account.disable(at(1, 1))).unwrap();
    given
        .when(|account| account.delete_credential(CREDENTIAL))
        .unwrap();
    let enabled = given.when(|account| account.enable(at(1, 2)));
    assert!(matches!(enabled, Err(Refusal::CredentialMissing { .. })));
}

#[test]
fn a_revision_without_a_new_definition_has_the_one_before() {
    let mut given = Given::with(&["people", "orders"]);
    given.when(|account| account.disable(at(2, 1))).unwrap();
    given.rename(at(2, 2), "sales").unwrap();
    let version = |revision| {
        given
            .account
            .definition_version(id(2), Revision(revision))
            .map(|v| v.0)
    };
    assert_eq!(
        [0, 1, 2, 3, 4].map(version),
        [None, Some(3), Some(3), Some(5), None]
    );
}

#[test]
fn an_account_holds_a_thousand_capabilities() {
    let names: Vec<_> = (0..MAX_CAPABILITIES).map(|n| format!("c{n}")).collect();
    let mut given = Given::with(&names.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(
        given.publish(&["one_more"]),
        Err(Refusal::TooManyCapabilities)
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_commands_keep_names_unique_revisions_in_step_and_credentials_present(
        commands in prop::collection::vec((0..8u8, 1..4i64, 1..4i32, "[ab]{2}"), 0..30),
    ) {
        let mut given = Given::with(&["aa", "bb"]);
        for (verb, number, revision, name) in commands {
            let target = at(number, revision);
            let before = given.account.capabilities.clone();
            let _ = match verb {
                0 => given.publish(&[&name]),
                1 => given.rename(target, &name),
                2 | 3 => given.when(|account| account.disable(target)),
                4 => given.when(|account| account.enable(target)),
                5 => given.when(|account| account.delete(target)),
                6 => given.when(|account| account.delete_credential(CREDENTIAL)),
                _ => given.when(|account| account.store_credential(CREDENTIAL, AuthType::Bearer)),
            };
            let mut names = HashSet::new();
            for after in given.account.capabilities.values() {
                prop_assert!(names.insert(after.name()));
                prop_assert!(!after.is_active() || given.account.check_credential(&after.definition).is_ok());
                if let Some(before) = before.get(&after.id).filter(|before| before.revision != after.revision) {
                    prop_assert_eq!((after.id, before.revision), (target.id, target.if_match));
                    prop_assert_eq!(after.revision, before.revision.next());
                }
            }
        }
    }
}
