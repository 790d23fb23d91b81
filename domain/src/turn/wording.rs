//! Forgium's own sentences, in Spanish and English.

use serde_json::Value;

use super::arguments::Path;
use super::{ArgumentProblem, render};
use crate::interaction::Kind;
use crate::text::Language;

const MAX_LISTED_OPTIONS: usize = 12;

pub fn nothing_found(language: Language) -> &'static str {
    language.pick(
        "No se encontraron resultados para esa consulta.",
        "No results were found for that request.",
    )
}

/// Neutral on purpose: the host does not say whether the resource is absent or just not eligible.
pub fn no_operation(language: Language) -> &'static str {
    language.pick(
        "No hay una operación disponible para esta consulta.",
        "There is no operation available for this request.",
    )
}

pub fn interaction(kind: Kind, language: Language) -> &'static str {
    match kind {
        Kind::Confirmation => language.pick(
            "La operación está preparada. Para realizarla hay que confirmarla en la aplicación.",
            "The operation is prepared. To carry it out, confirm it in the application.",
        ),
        Kind::Selection => language.pick(
            "Hay varias opciones. Para continuar hay que elegir una en la aplicación.",
            "There are several options. To continue, choose one in the application.",
        ),
    }
}

pub fn did_you_mean(language: Language) -> &'static str {
    language.pick(
        "¿Es alguna de estas consultas?",
        "Did you mean one of these?",
    )
}

pub fn cannot_help(language: Language) -> &'static str {
    language.pick(
        "No puedo resolver esa consulta con la información disponible.",
        "I can't answer that with the information available.",
    )
}

pub fn failed(language: Language) -> &'static str {
    language.pick(
        "No pude completar la consulta. Puede que funcione en unos minutos.",
        "I couldn't complete that request. It may work in a few minutes.",
    )
}

/// Names each thing that is needed, with its alternatives.
pub fn question(
    input: &Value,
    problem: ArgumentProblem,
    needs: &[Vec<Path>],
    language: Language,
) -> String {
    let need = |paths: &Vec<Path>| {
        let fields: Vec<_> = paths
            .iter()
            .map(|path| field(input, path, language))
            .collect();
        fields.join(language.pick(" o ", " or "))
    };
    let needed = needs.iter().map(need).collect::<Vec<_>>().join("; ");
    let opening = match (problem, needs.len()) {
        (_, 0) => {
            let (spanish, english) = (
                "No pude armar la consulta con esos datos. ¿Qué hay que buscar exactamente?",
                "I couldn't make a request from those details. What exactly should I look up?",
            );
            return language.pick(spanish, english).to_owned();
        }
        (ArgumentProblem::SchemaViolation, _) => {
            language.pick("Necesito un valor válido para", "I need a valid value for")
        }
        _ => language.pick("Para continuar necesito", "To continue I need"),
    };
    let ask = match needs.len() {
        1 => language.pick("¿Cuál es?", "What is it?"),
        _ => language.pick("¿Cuáles son?", "What are they?"),
    };
    format!("{opening}: {needed}. {ask}")
}

fn field(input: &Value, path: &[String], language: Language) -> String {
    let Some((name, parents)) = path.split_last() else {
        return String::new();
    };
    let parent = parents
        .iter()
        .fold(input, |schema, name| &schema["properties"][name]);
    let label = render::label(parent, name);
    let options = &parent["properties"][name]["enum"];
    match options.as_array().map(Vec::len) {
        Some(..=MAX_LISTED_OPTIONS) => format!(
            "{label} ({})",
            render::inline(&Value::Null, options, language)
        ),
        _ => label,
    }
}
