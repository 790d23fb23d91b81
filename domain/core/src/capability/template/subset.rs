//! The part of Jinja that a template may use.
//!
//! The engine's fuel bounds the steps and the bytes of a rendering, but not nesting: a deep
//! expression or value overflows the stack, which aborts the process. So a tag is short, and a
//! template cannot put one value inside another.

use std::sync::LazyLock;

use forgium_text::pattern;
use minijinja::machinery::{Instruction, Token, get_compiled_template, tokenize};
use minijinja::value::{Rest, ValueOrKwargs};
use minijinja::{Error, ErrorKind, State, Template, Value, filters};
use regex::Regex;

const MAX_TAG_TOKENS: usize = 100;
/// A slice wraps the list that it is taken from, so slices of slices nest too.
const MAX_SLICES: usize = 32;
const FILTERS: [&str; 33] = [
    "abs",
    "capitalize",
    "count",
    "d",
    "default",
    "first",
    "float",
    "format",
    "indent",
    "int",
    "items",
    "join",
    "last",
    "length",
    "list",
    "lower",
    "map",
    "max",
    "min",
    "reject",
    "rejectattr",
    "replace",
    "reverse",
    "round",
    "select",
    "selectattr",
    "sort",
    "string",
    "sum",
    "title",
    "trim",
    "unique",
    "upper",
];
/// These filters put one value inside another. They are removed from the engine, because `map` takes
/// a filter's name as text and could otherwise still reach them.
pub const NESTING_FILTERS: [&str; 5] = ["batch", "chain", "groupby", "slice", "zip"];

static CONVERSION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"%(?:\([ -(*-~]*\))?[-+ #0]*[0-9]{0,3}(?:\.[0-9]{0,2})?[a-zA-Z%]"));

/// Takes only ordinary conversions. The engine's own filter panics at `%(año)s` and `%.70000e`.
pub fn format(
    state: &mut State,
    text: &Value,
    values: Rest<ValueOrKwargs>,
) -> Result<Value, Error> {
    let mut between = CONVERSION.split(text.as_str().unwrap_or_default());
    if between.any(|literal| literal.contains('%')) {
        return Err(ErrorKind::InvalidOperation.into());
    }
    filters::format(state, text, values)
}

/// This check runs before compiling, because the compiler recurses once for each operator.
pub fn check_tags(source: &str) -> Result<(), String> {
    let mut length = 0;
    for (token, span) in tokenize(source, false, Default::default()).map_while(Result::ok) {
        length = match token {
            Token::VariableStart | Token::BlockStart | Token::TemplateData(_) => 0,
            _ => length + 1,
        };
        if length > MAX_TAG_TOKENS {
            let line = span.start_line;
            return Err(format!(
                "a tag has more than {MAX_TAG_TOKENS} names, values and signs (line {line})"
            ));
        }
    }
    Ok(())
}

pub fn check_instructions<'a>(template: &Template<'a, 'a>) -> Result<(), String> {
    let instructions = &get_compiled_template(template).instructions;
    let all = (0..).map_while(|at| Some((at, instructions.get(at)?)));
    let slices = all
        .clone()
        .filter(|(_, it)| matches!(it, Instruction::Slice));
    if slices.count() > MAX_SLICES {
        return Err(format!("it has more than {MAX_SLICES} slices"));
    }
    for (at, instruction) in all {
        if let Some(what) = refused(instruction) {
            let line = instructions.get_line(at).unwrap_or(1);
            return Err(format!("{what} is not supported (line {line})"));
        }
    }
    Ok(())
}

fn refused(instruction: &Instruction<'_>) -> Option<String> {
    use Instruction::*;

    match instruction {
        ApplyFilter(name, ..)
            if !FILTERS.contains(name) && !super::filters::NAMES.contains(name) =>
        {
            Some(format!("the filter \"{name}\""))
        }
        CallFunction("range", _) | CallMethod("cycle", _) => None,
        CallFunction(name, _) | CallMethod(name, _) => Some(format!("calling \"{name}\"")),
        CallObject(_) | FastRecurse => Some("this call".into()),
        // The compiler has already folded a list or a map of constants into one constant.
        BuildList(Some(_)) | BuildTuple(_) | BuildMap(_) => {
            Some("a list or a map of anything but constants".into())
        }
        _ => None,
    }
}
