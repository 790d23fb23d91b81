//! Checks an export a line at a time, and replays it.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Chain, Purpose, Seal};
use crate::account::Account;
use crate::context::Jwks;
use crate::event::Event;
use crate::time::Timestamp;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} {problem}")]
pub struct Broken {
    pub line: usize,
    pub problem: String,
}

#[derive(Debug)]
pub struct Verified {
    pub checkpoint: Seal,
    /// The state that the events lead to.
    pub account: Account,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line<'a> {
    #[serde(borrow)]
    event: Option<&'a RawValue>,
    seal: Option<Seal>,
    checkpoint: Option<Seal>,
}

#[derive(Deserialize)]
struct CloudEvent<'a> {
    r#type: String,
    time: Timestamp,
    #[serde(borrow)]
    data: &'a RawValue,
}

pub struct Verifier<'a> {
    jwks: &'a Jwks,
    /// The checkpoint of an earlier export, which this one must pass through.
    earlier: Option<&'a Seal>,
    line: usize,
    chain: Option<Chain>,
    checkpoint: Option<Seal>,
    account: Account,
}

impl<'a> Verifier<'a> {
    pub fn new(jwks: &'a Jwks, earlier: Option<&'a Seal>) -> Self {
        Self {
            jwks,
            earlier,
            line: 0,
            chain: None,
            checkpoint: None,
            account: Account::default(),
        }
    }

    pub fn read_line(&mut self, text: &str) -> Result<(), Broken> {
        self.line += 1;
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.is_empty() {
            return Ok(());
        }
        self.check(text).map_err(|problem| self.broken(problem))
    }

    pub fn finish(mut self) -> Result<Verified, Broken> {
        let Some(checkpoint) = self.checkpoint.take() else {
            return Err(
                self.broken("ends the file without a checkpoint: lines were removed".into())
            );
        };
        let is_further = |earlier: &Seal| earlier.sequence > checkpoint.sequence;
        if self.earlier.is_some_and(is_further) {
            let problem = "ends before the earlier export does: the history was rolled back";
            return Err(self.broken(problem.into()));
        }
        Ok(Verified {
            checkpoint,
            account: self.account,
        })
    }

    fn check(&mut self, text: &str) -> Result<(), String> {
        if self.checkpoint.is_some() {
            return Err("comes after the checkpoint: it was added or moved".into());
        }
        let line: Line<'_> =
            serde_json::from_str(text).map_err(|_| "is not a line of an export")?;
        match (line.event, line.seal, line.checkpoint) {
            (Some(event), Some(seal), None) => self.check_entry(event.get(), &seal),
            (None, None, Some(checkpoint)) => self.check_checkpoint(checkpoint),
            _ => Err("is neither a signed event nor a checkpoint".into()),
        }
    }

    fn check_entry(&mut self, cloud_event: &str, seal: &Seal) -> Result<(), String> {
        seal.check_signature(Purpose::Entry, self.jwks)?;
        let chain = self
            .chain
            .get_or_insert_with(|| Chain::start(seal.account_id));
        chain.extend(cloud_event);
        if seal.sequence != chain.sequence {
            let (found, expected) = (seal.sequence.0, chain.sequence.0);
            return Err(format!(
                "holds event {found} where event {expected} belongs: a line was removed, added or moved"
            ));
        }
        if *chain != seal.chain() {
            return Err(format!(
                "does not match its hash: event {} was changed",
                seal.sequence.0
            ));
        }
        let earlier_here = self.earlier.filter(|it| it.sequence == seal.sequence);
        if earlier_here.is_some_and(|earlier| earlier.chain() != *chain) {
            return Err("differs from the earlier export: the history was rewritten".into());
        }
        let undecodable = |error: &dyn std::fmt::Display| format!("cannot be replayed: {error}");
        let read: CloudEvent<'_> =
            serde_json::from_str(cloud_event).map_err(|e| undecodable(&e))?;
        let event = Event::decode(&read.r#type, read.data.get()).map_err(|e| undecodable(&e))?;
        let applied = self.account.apply(seal.sequence, read.time, event);
        applied.map_err(|e| undecodable(&e))
    }

    fn check_checkpoint(&mut self, checkpoint: Seal) -> Result<(), String> {
        checkpoint.check_signature(Purpose::Checkpoint, self.jwks)?;
        if self.chain != Some(checkpoint.chain()) {
            let reached = self.chain.as_ref().map_or(0, |chain| chain.sequence.0);
            return Err(format!(
                "is the checkpoint of event {}, but follows event {reached}: lines were removed or moved",
                checkpoint.sequence.0
            ));
        }
        self.checkpoint = Some(checkpoint);
        Ok(())
    }

    fn broken(&self, problem: String) -> Broken {
        Broken {
            line: self.line.max(1),
            problem,
        }
    }
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;
    use crate::audit::{checkpoint_line, entry_line};
    use crate::capability::AuthType;
    use crate::context::{Jwk, PrivateKey};
    use crate::event::{Actor, CredentialStored, Envelope};
    use crate::fixtures::now;

    fn key() -> PrivateKey {
        PrivateKey::from_seed(&[7; 32])
    }

    fn export(credentials: &[&str]) -> Vec<String> {
        let account_id = Uuid::nil().into();
        let mut chain = Chain::start(account_id);
        let mut lines = Vec::new();
        for &name in credentials {
            let event = Event::from(CredentialStored {
                credential_ref: name.into(),
                auth_type: AuthType::Bearer,
            });
            let envelope = Envelope::new(
                Uuid::nil().into(),
                account_id,
                Actor::Operator,
                now(),
                &event,
            );
            chain.extend(&envelope.cloud_event());
            lines.push(entry_line(
                &envelope.cloud_event(),
                &chain.seal_entry(&key()).to_json(),
            ));
        }
        lines.push(checkpoint_line(&chain.seal_checkpoint(&key()).to_json()));
        lines
    }

    fn verify(lines: &[String], earlier: Option<&Seal>) -> Result<Verified, usize> {
        let jwks = Jwks {
            keys: vec![Jwk::new(&key().public_bytes())],
        };
        let mut verifier = Verifier::new(&jwks, earlier);
        let read = lines.iter().try_for_each(|line| verifier.read_line(line));
        read.and_then(|()| verifier.finish())
            .map_err(|broken| broken.line)
    }

    fn broken_line(tamper: impl FnOnce(&mut Vec<String>)) -> Option<usize> {
        let mut lines = export(&["one", "two", "three"]);
        tamper(&mut lines);
        verify(&lines, None).err()
    }

    #[test]
    fn an_export_verifies_and_replays_however_it_was_saved() {
        let mut lines = export(&["one", "two"]);
        lines[0] = format!("\u{feff}{}\r\n", lines[0].trim());
        lines.push("\r\n".into());
        assert_eq!(verify(&lines, None).unwrap().account.credentials.len(), 2);
    }

    #[test]
    fn every_kind_of_tampering_is_placed() {
        assert_eq!(
            broken_line(|lines| lines[1] = lines[1].replace("two", "2")),
            Some(2)
        );
        assert_eq!(broken_line(|lines| _ = lines.remove(0)), Some(1));
        assert_eq!(broken_line(|lines| _ = lines.remove(2)), Some(3));
        assert_eq!(broken_line(|lines| _ = lines.pop()), Some(3));
        assert_eq!(
            broken_line(|lines| lines.insert(1, lines[0].clone())),
            Some(2)
        );
        assert_eq!(broken_line(|lines| lines.swap(1, 2)), Some(2));
        assert_eq!(broken_line(|lines| lines.push(lines[0].clone())), Some(5));
        assert_eq!(broken_line(Vec::clear), Some(1));
    }

    #[test]
    fn an_entry_cannot_be_passed_off_as_the_checkpoint() {
        let cut = |lines: &mut Vec<String>| {
            let second: Line<'_> = serde_json::from_str(&lines[1]).unwrap();
            let forged = checkpoint_line(&second.seal.unwrap().to_json());
            lines.splice(2.., [forged]);
        };
        assert_eq!(broken_line(cut), Some(3));
    }

    #[test]
    fn only_an_earlier_export_shows_a_rollback() {
        let earlier = verify(&export(&["one", "two"]), None).unwrap().checkpoint;
        let against_earlier = |names: &[&str]| verify(&export(names), Some(&earlier)).err();
        assert_eq!(against_earlier(&["one", "two", "three"]), None);
        assert_eq!(against_earlier(&["one"]), Some(2));
        assert_eq!(against_earlier(&["one", "other", "three"]), Some(2));
    }
}
