//! Each model, with real requests of the kinds that it will get.

use std::time::Instant;

use forgium_conversation::Choice;
use forgium_models::{Completion, Message, Model, Prompt, Role, Tool};
use forgium_runtime::Models;
use serde_json::{Value, json};

use super::{Check, ORDER_NUMBER, Status, ocr};

const TOOL: &str = "find_order";
const ABOUT_TOOLS: &str = "choose a model that can call tools. llama.cpp needs a chat template that \
    renders them, and vLLM a tool-call parser";

/// One at a time, since they may share a server that would make each look slow.
pub async fn check(models: &Models) -> Vec<Check> {
    let mut checks = vec![match &models.primary {
        Some(model) => check_turn("model", model).await,
        None => Check::ok("model", "the built-in engine, which needs no provider"),
    }];
    if let Some(model) = &models.fallback {
        checks.push(check_turn("fallback model", model).await);
    }
    if let Some(model) = &models.review {
        checks.push(ask("review model", model, &word_prompt(), judge_words).await);
    }
    if let Some(model) = &models.vision {
        checks.push(check_vision(model).await);
    }
    checks
}

/// A provider may take a call and refuse a stream, which the widget and AG-UI always ask for.
async fn check_turn(name: &'static str, model: &Model) -> Check {
    let prompt = order_prompt(format!("Where is order {ORDER_NUMBER}?"), None);
    let called = ask(name, model, &prompt, judge_call).await;
    if called.status == Status::Ok
        && let Err(fault) = model.examine_stream(&word_prompt()).await
    {
        let detail = format!("{} cannot stream an answer: {}", who(model), fault.finding);
        return Check::failed(name, detail).advise(fault.advice);
    }
    called
}

async fn check_vision(model: &Model) -> Check {
    const NAME: &str = "vision model";

    match ocr::sample().for_vision_model().await {
        Ok(jpeg) => {
            let prompt = order_prompt("Find the order in this image.".into(), Some(&jpeg));
            ask(NAME, model, &prompt, judge_call).await
        }
        Err(error) => Check::failed(NAME, error),
    }
}

fn word_prompt() -> Prompt<'static> {
    let mut prompt = Prompt::new("Reply in one word.");
    prompt.push(Role::User, "Is snow white?");
    prompt
}

fn order_prompt(text: String, image: Option<&[u8]>) -> Prompt<'_> {
    let number = json!({"type": "string", "description": "The order's number."});
    let input = json!({"type": "object", "properties": {"number": number}, "required": ["number"]});
    Prompt {
        system: "Call the tool that answers the user's message.".into(),
        messages: vec![Message {
            role: Role::User,
            text: text.into(),
            image,
        }],
        tools: vec![Tool::new(TOOL, "Finds an order by its number.", &input)],
    }
}

/// What a model did, and what to change if that was not what it was asked for.
type Verdict = (&'static str, Option<&'static str>);

async fn ask(
    name: &'static str,
    model: &Model,
    prompt: &Prompt<'_>,
    judge: fn(Completion) -> Verdict,
) -> Check {
    let (who, started) = (who(model), Instant::now());
    let outcome = model.examine(prompt).await.map(judge);
    let seconds = started.elapsed().as_secs_f64();
    match outcome {
        Ok((deed, None)) => Check::ok(name, format!("{who} {deed} in {seconds:.1} s")),
        Ok((deed, Some(advice))) => Check::failed(name, format!("{who} {deed}")).advise(advice),
        Err(fault) => Check::failed(name, format!("{who}: {}", fault.finding)).advise(fault.advice),
    }
}

fn who(model: &Model) -> String {
    let settings = model.settings();
    // The rest of the URL may hold a credential.
    let origin = settings.url.origin().ascii_serialization();
    format!("{} ({} API at {origin})", settings.name, settings.api)
}

fn judge_call(completion: Completion) -> Verdict {
    let Some(Choice::Call { name, arguments }) = completion.into_choice() else {
        return ("replied, but called no tool", Some(ABOUT_TOOLS));
    };
    let number = arguments.get("number").map(Value::to_string);
    match name == TOOL && number.is_some_and(|it| it.contains(ORDER_NUMBER)) {
        true => ("called a tool", None),
        false => ("made a wrong call", Some("choose a more capable model")),
    }
}

fn judge_words(completion: Completion) -> Verdict {
    match completion.into_answer().is_empty() {
        true => ("replied with no text", Some("choose a chat model")),
        false => ("replied", None),
    }
}
