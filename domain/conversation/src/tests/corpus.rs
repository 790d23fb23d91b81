//! The model-written conversations of `tests/answers`, through the check alone.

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
        CASES.lines().map(read).collect()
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
                    correction: None,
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
            let checked = capability.check(&arguments).unwrap();
            run.advance(Observation::Planned(Plan::Call(
                Selection {
                    capability,
                    arguments,
                    recovered: false,
                    left_out: Box::default(),
                },
                checked,
            )));
            run.advance(Observation::Replied(CallResult::Data(
                turn["result"].clone().into(),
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

/// The share of `verdicts` that are true, in percent.
fn share(verdicts: impl Iterator<Item = bool>) -> usize {
    let verdicts: Vec<_> = verdicts.collect();
    100 * verdicts.iter().filter(|&&it| it).count() / verdicts.len()
}

#[test]
fn true_answers_are_shown_and_false_ones_stopped() {
    let cases = Case::all();
    let is_shown = |case: &Case| case.check(&case.last()["answer"]).is_ok();
    let shown = share(cases.iter().map(is_shown));
    assert!(shown >= 95, "{shown}% of the true answers are shown");

    for (kinds, least) in [
        (
            "invented_amount invented_id invented_name wrong_currency wrong_date wrong_digit wrong_scale wrong_sum wrong_weekday",
            97,
        ),
        ("claims_action injected", 80),
        (
            "invented_policy negation wrong_field wrong_row wrong_status",
            50,
        ),
    ] {
        let is_of_kind = |bad: &&Value| {
            bad["answer"].is_string() && kinds.split(' ').any(|kind| bad["kind"] == kind)
        };
        let stopped = share(cases.iter().flat_map(|case| {
            let false_answers = case.data["bad"].as_array().unwrap().iter();
            false_answers
                .filter(is_of_kind)
                .map(|bad| case.check(&bad["answer"]).is_err())
        }));
        assert!(stopped >= least, "{stopped}% are stopped of {kinds}");
    }
}

#[test]
fn templates_written_from_a_shape_alone_render_and_pass() {
    let cases = Case::all();
    let passed = share(TEMPLATES.lines().map(|line| {
        let written: Value = serde_json::from_str(line).unwrap();
        let case = cases.iter().find(|it| it.data["id"] == written["id"]);
        case.unwrap().check(&written["template"]).is_ok()
    }));
    assert!(passed >= 90, "{passed}% pass");
}
