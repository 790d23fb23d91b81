//! Forgium's own sentences, in Spanish and English.

use forgium_answers::{describe_arguments, field_label, option_label};
use forgium_core::capability::{Capability, FailureReason, Reader};
use forgium_core::document::plain;
use forgium_core::interaction::Kind;
use forgium_core::run::ArgumentProblem;
use forgium_core::schema;
use forgium_text::{Language, Lexicon, singular};
use serde_json::Value;

use super::Selection;
use super::arguments::Path;

const MAX_LISTED_OPTIONS: usize = 12;

/// Says what was looked up and with which values, so that the user can see a wrong call for what it is.
pub fn nothing_found(selection: Option<&Selection>, reader: Reader) -> String {
    let language = reader.locale.language;
    let opening = language.pick("No se encontraron resultados", "No results were found");
    let Some(selection) = selection else {
        return format!("{opening}.");
    };
    let subject = subject(&selection.capability, language);
    let searching = language.pick("al buscar", "when looking up");
    match describe_arguments(&selection.capability, &selection.arguments, reader).as_str() {
        "" => format!("{opening} {searching} {subject}."),
        values => format!("{opening} {searching} {subject} ({values})."),
    }
}

/// Names the fields that the calls went without. Their refused values are never shown.
pub fn left_out<'a>(
    selections: impl Iterator<Item = &'a Selection>,
    language: Language,
) -> Option<String> {
    let labels = selections.flat_map(|it| {
        let input: &Value = &it.capability.definition.input_schema;
        it.left_out
            .iter()
            .map(move |path| label(input, path, language))
    });
    let labels = Some(labels.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())?;
    Some(match language {
        Language::Es => {
            format!("Esta consulta no tuvo en cuenta: {labels}. Si hace falta, se puede indicar.")
        }
        Language::En => {
            format!("This lookup did not take into account: {labels}. Tell me if it should.")
        }
    })
}

/// What a capability returns: its output's own label, or else its name without the verb.
fn subject(capability: &Capability, language: Language) -> String {
    static VERBS: Lexicon = Lexicon::new(
        "get list search find lookup look up fetch show check ver listar buscar consultar obtener \
         retrieve",
    );

    let name = capability.name().split('_').filter(|word| !VERBS.has(word));
    let mut name = Vec::from_iter(name);
    // A generated name often begins with its group, as `issue_list_issues` does.
    if matches!(name[..], [group, next, ..] if singular(group) == singular(next)) {
        name.remove(0);
    }
    let name = Some(name.join("_")).filter(|it| !it.is_empty());
    let name = name.as_deref().unwrap_or(capability.name());
    field_label(name, &capability.definition.output_schema, language)
}

pub fn end_of_list(language: Language) -> &'static str {
    language.pick(
        "No hay más: ese era el final de la lista.",
        "There are no more: that was the end of the list.",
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

/// It promises nothing, since only the host knows whether anyone is there.
pub fn handoff(language: Language) -> &'static str {
    language.pick(
        "Ya avisé al equipo de tu pedido de hablar con una persona.",
        "I have passed on your request to speak to a person.",
    )
}

pub fn cannot_help(language: Language) -> &'static str {
    language.pick(
        "No puedo resolver esa consulta con la información disponible.",
        "I can't answer that with the information available.",
    )
}

pub fn unwanted_image(language: Language) -> &'static str {
    language.pick(
        "No puedo hacer nada con ese tipo de imagen.",
        "I can't do anything with that kind of image.",
    )
}

pub fn unreadable_image(language: Language) -> &'static str {
    language.pick(
        "No pude leer la imagen. Puede servir una foto más nítida, con el documento entero.",
        "I couldn't read the image. A sharper photo of the whole document may work.",
    )
}

/// Only a fault that passes by itself is worth waiting for.
pub fn call_failed(reason: FailureReason, language: Language) -> &'static str {
    use FailureReason::*;

    match reason {
        Timeout | ConnectionFailed | EndpointError | EndpointDown => failed_for_now(language),
        EndpointRejected => language.pick(
            "La aplicación no aceptó esa consulta.",
            "The application did not accept that request.",
        ),
        ResponseTooLarge => language.pick(
            "El resultado es demasiado grande. Puede servir una consulta más concreta.",
            "The result is too large. A more specific request may work.",
        ),
        DestinationBlocked | CredentialUnavailable | IdentityInvalid | EndpointUnauthorized | ResponseInvalid | ToolChanged => language.pick(
            "No puedo hacer esa consulta por un problema de la aplicación, que debe revisar su equipo de soporte.",
            "I can't look that up because of a problem in the application, which its support team needs to fix.",
        ),
    }
}

pub fn failed_for_now(language: Language) -> &'static str {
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
        either(
            paths.iter().map(|path| field(input, path, language)),
            language,
        )
    };
    let is_wrong = problem == ArgumentProblem::SchemaViolation;
    match needs {
        [] => language
            .pick(
                "No pude armar la consulta con esos datos. ¿Qué hay que buscar exactamente?",
                "I couldn't make a request from those details. What exactly should I look up?",
            )
            .to_owned(),
        [only] => {
            let opening = match is_wrong {
                true => language.pick("Necesito un valor válido para", "I need a valid value for"),
                false => language.pick(
                    "Para continuar necesito un dato:",
                    "To continue I need one detail:",
                ),
            };
            let ask = language.pick("¿Cuál es?", "What is it?");
            format!("{opening} {}. {ask}", need(only))
        }
        several => {
            let opening = match is_wrong {
                true => language.pick("Necesito valores válidos para:", "I need valid values for:"),
                false => language.pick(
                    "Para continuar necesito estos datos:",
                    "To continue I need these details:",
                ),
            };
            let lines: String = several
                .iter()
                .map(|it| format!("\n- {}", need(it)))
                .collect();
            let ask = language.pick("¿Cuáles son?", "What are they?");
            format!("{opening}{lines}\n{ask}")
        }
    }
}

/// "a, b or c".
fn either(options: impl Iterator<Item = String>, language: Language) -> String {
    let mut options: Vec<String> = options.collect();
    let last = options.pop().unwrap_or_default();
    match options.is_empty() {
        true => last,
        false => format!("{} {} {last}", options.join(", "), language.pick("o", "or")),
    }
}

fn field(input: &Value, path: &[String], language: Language) -> String {
    let label = label(input, path, language);
    match hint(property(input, path), language) {
        Some(hint) => format!("{label} ({hint})"),
        None => label,
    }
}

fn label(input: &Value, path: &[String], language: Language) -> String {
    let name = path.last().map_or("", String::as_str);
    field_label(name, property(input, path), language)
}

fn property<'a>(input: &'a Value, path: &[String]) -> &'a Value {
    path.iter()
        .fold(input, |schema, name| &schema["properties"][name])
}

/// What an answer looks like. Descriptions are written for models, so they are not shown.
fn hint(property: &Value, language: Language) -> Option<String> {
    if let Some(options) = property["enum"].as_array() {
        let shown = options.iter().filter(|option| !option.is_null());
        let shown = shown.map(|option| option_label(property, &plain(option), language));
        return (options.len() <= MAX_LISTED_OPTIONS).then(|| either(shown, language));
    }
    let hint = match (schema::type_of(property)?, property["format"].as_str()) {
        ("boolean", _) => language.pick("sí o no", "yes or no"),
        (_, Some("date")) => language.pick("AAAA-MM-DD", "YYYY-MM-DD"),
        _ => return None,
    };
    Some(hint.to_owned())
}
