//! What kind of value a field holds, judged by its name and format.
//!
//! A value must come from the user's words, unless the field's name or format shows that a model
//! may choose it.

use forgium_text::{FieldLabel, Lexicon};
use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// An identifier, a name or an amount.
    Exact,
    /// How the lookup is run rather than what it is about: paging, time-outs, precision.
    Setting,
    /// A country, currency or language, which has a standard code.
    Standard,
    Temporal,
    /// Search text or a note, which the model may word.
    Wording,
    /// A kind of thing, for which the model may find the word.
    Class,
    Place,
    Other,
}

/// A field takes the first role that has a word of its name.
static ROLES: [(Role, Lexicon); 9] = [
    (
        Role::Exact,
        Lexicon::new(
            "id ids uuid guid identifier identificador sku name nombre surname apellido username \
             email correo phone telefono url token password amount monto importe price precio cost \
             costo total balance saldo salary sueldo fee budget presupuesto credit credito",
        ),
    ),
    (
        Role::Setting,
        Lexicon::new(
            "limit limite page pagina offset skip top results resultados index indice timeout retry \
             retries attempts intentos port puerto precision decimals decimales",
        ),
    ),
    (
        Role::Standard,
        Lexicon::new("country pais currency moneda divisa language lang idioma locale"),
    ),
    (
        Role::Exact,
        Lexicon::new("code codigo ref reference referencia key clave"),
    ),
    (
        Role::Temporal,
        Lexicon::new(
            "date fecha time hora horario datetime timestamp timezone year ano anio month mes week \
             semana day dia hour minute minuto period periodo quarter trimestre since until desde hasta",
        ),
    ),
    (
        Role::Wording,
        Lexicon::new(
            "q query search busqueda consulta keyword term termino text texto question pregunta \
             message mensaje description descripcion note nota comment comentario reason motivo \
             topic tema subject asunto content contenido instruction instruccion prompt summary \
             resumen",
        ),
    ),
    (
        Role::Class,
        Lexicon::new(
            "type tipo kind category categories categoria rubro genre genero format formato sort \
             field campo column columna",
        ),
    ),
    (
        Role::Exact,
        Lexicon::new("user usuario account cuenta customer cliente"),
    ),
    (
        Role::Place,
        Lexicon::new(
            "location loc ubicacion city ciudad localidad place lugar destination destino origin origen",
        ),
    ),
];

pub fn role(name: &str, schema: &Value) -> Role {
    match schema["format"].as_str() {
        Some("date" | "date-time" | "time" | "duration") => return Role::Temporal,
        Some("uuid" | "email" | "uri" | "hostname" | "ipv4" | "ipv6") => return Role::Exact,
        _ => {}
    }
    let label = FieldLabel::of(name, schema);
    label.classify(&ROLES).unwrap_or(Role::Other)
}
