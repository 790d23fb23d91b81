//! The model-written conversations of `tests/answers`, through the check alone.

use std::collections::BTreeMap;

use forgium_answers::Objection;
use forgium_core::capability::{CallResult, Capability};
use forgium_text::Locale;

use super::*;

const CATALOGS: &str = include_str!("../../../../tests/answers/catalogs.json");
const CASES: &str = include_str!("../../../../tests/answers/cases.jsonl");
const TEMPLATES: &str = include_str!("../../../../tests/answers/blind-templates.jsonl");

/// A conversation up to its last turn, whose answer is still open.
struct Case {
    data: Value,
    catalog: Catalog,
    conversation: Conversation,
}

impl Case {
    fn all() -> Vec<Self> {
        let catalogs: Value = serde_json::from_str(CATALOGS).unwrap();
        let read = |line: &str| {
            let data: Value = serde_json::from_str(line).unwrap();
            let listed = catalogs[data["catalog"].as_str().unwrap()]
                .as_array()
                .unwrap();
            let catalog = Catalog::new(
                listed.iter().map(published),
                &Settings::default(),
                HTTP_CHANNEL,
            );
            let mut case = Self {
                data,
                catalog,
                conversation: Conversation::default(),
            };
            case.play_earlier_turns();
            case
        };
        let is_wanted = |line: &&str| {
            std::env::var("ALL").is_ok()
                != !(line.contains("\"clinica-") || line.contains("\"freight-"))
        };
        CASES.lines().filter(is_wanted).map(read).collect()
    }

    fn play_earlier_turns(&mut self) {
        let turns = self.data["turns"].as_array().unwrap().clone();
        for earlier in &turns[..turns.len() - 1] {
            let turn = self.turn(earlier);
            let mut memory = conclude(
                &turn,
                &self.run(earlier),
                Ending::Answered {
                    answer: Default::default(),
                    replaced: false,
                },
            )
            .memory;
            (memory.reply, memory.is_grounded) = (
                earlier["answer"].as_str().unwrap().to_owned(),
                !earlier["call"].is_null(),
            );
            let message = turn.message.to_owned();
            self.conversation.0.push(Exchange { message, memory });
        }
    }

    fn last(&self) -> &Value {
        self.data["turns"].as_array().unwrap().last().unwrap()
    }

    fn turn<'a>(&'a self, turn: &'a Value) -> Turn<'a> {
        Turn {
            catalog: &self.catalog,
            conversation: &self.conversation,
            message: turn["user"].as_str().unwrap(),
            locale: Locale::parse(self.data["locale"].as_str().unwrap()).unwrap(),
            now: "2027-01-04T15:00:00Z".parse().unwrap(),
        }
    }

    fn run(&self, turn: &Value) -> Run {
        let mut run = Run::default();
        if let Some(name) = turn["call"]["name"].as_str() {
            let (capability, arguments) = (
                Arc::clone(self.catalog.find(name).unwrap()),
                turn["call"]["arguments"].clone(),
            );
            let request = capability.request(&arguments).unwrap();
            run.advance(Observation::Planned(Plan::Call(
                Selection {
                    capability,
                    arguments,
                    recovered: false,
                },
                request,
            )));
            run.advance(Observation::Replied(CallResult::Data(
                turn["result"].clone(),
            )));
        }
        run
    }

    fn check(&self, answer: &Value) -> Result<String, Objection> {
        let (turn, run) = (self.turn(self.last()), self.run(self.last()));
        let answering = Answering::new(&turn, &run);
        answering
            .material
            .check(answer.as_str().unwrap())
            .map(|it| it.text)
    }
}

fn published(document: &Value) -> Arc<Capability> {
    let mut document = document.clone();
    document["url"] = "https://api.acme.com/lookup".into();
    Arc::new(capability(document))
}

#[test]
fn scratch() {
    let mut kinds: BTreeMap<String, (usize, usize)> = BTreeMap::new();
    let cases = Case::all();
    for case in &cases {
        let id = &case.data["id"];
        if std::env::var("PLAIN").is_ok() && !case.last()["call"].is_null() {
            let (turn, run) = (case.turn(case.last()), case.run(case.last()));
            println!(
                "PLAIN {id} {}\n{}",
                case.last()["user"],
                Answering::new(&turn, &run).material.without_model().text
            );
        }
        let verdict = case.check(&case.last()["answer"]);
        let entry = kinds.entry("TRUE".into()).or_default();
        entry.1 += 1;
        if let Err(it) = verdict {
            println!(
                "REFUSED {id} {:?} <{}> {}",
                it.flaw,
                it.words,
                case.last()["answer"]
            );
            continue;
        }
        entry.0 += 1;
        for bad in case.data["bad"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["answer"].is_string())
        {
            let entry = kinds
                .entry(bad["kind"].as_str().unwrap().into())
                .or_default();
            entry.1 += 1;
            match case.check(&bad["answer"]) {
                Ok(_) => println!("MISSED {id} {} {}", bad["kind"], bad["answer"]),
                Err(_) => entry.0 += 1,
            }
        }
    }
    for line in TEMPLATES.lines() {
        let template: Value = serde_json::from_str(line).unwrap();
        let Some(case) = cases.iter().find(|it| it.data["id"] == template["id"]) else {
            continue;
        };
        let entry = kinds.entry("TEMPLATES".into()).or_default();
        entry.1 += 1;
        match case.check(&template["template"]) {
            Ok(_) => entry.0 += 1,
            Err(it) => println!(
                "TEMPLATE {} {:?} <{}> {}",
                template["id"], it.flaw, it.words, template["template"]
            ),
        }
    }
    println!("{kinds:?}");
}
