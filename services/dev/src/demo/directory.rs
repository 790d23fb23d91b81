//! The demo's people and buildings, all invented.

use forgium_text::content_words;
use serde_json::{Value, json};

/// The one user who has every building. Anyone else has only the first.
const MANAGER: &str = "manager";

/// Name, DNI, email and phone.
#[rustfmt::skip]
const PEOPLE: [[&str; 4]; 8] = [
    ["Juan Pérez",       "30111222", "juan@example.com",    "+54 11 5555-0101"],
    ["María González",   "28444555", "maria@example.com",   "+54 11 5555-0102"],
    ["Carlos Ruiz",      "25777888", "carlos@example.com",  "+54 11 5555-0103"],
    ["Lucía Fernández",  "35123456", "lucia@example.com",   "+54 11 5555-0104"],
    ["Ana Gómez",        "32654987", "ana@example.com",     "+54 11 5555-0105"],
    ["Iñaki Muñoz",      "40321654", "inaki@example.com",   "+54 11 5555-0106"],
    ["Sofía de la Vega", "27987321", "sofia@example.com",   "+54 11 5555-0107"],
    ["Emily O'Connor",   "94555666", "emily@example.com",   "+54 11 5555-0108"],
];

/// Each name, with the floor and door of each unit.
const BUILDINGS: [(&str, &[(u8, &str)]); 3] = [
    ("Torres del Agua", &[(1, "A"), (1, "B")]),
    ("Torres del Parque", &[(1, "A"), (2, "A"), (2, "B")]),
    ("Mirador del Río", &[(3, "C"), (4, "C")]),
];

pub fn person(asked: &str, asked_dni: Option<&str>) -> Option<Value> {
    let asked_dni = asked_dni.map(|dni| dni.replace('.', ""));
    let [name, _, email, phone] = only(PEOPLE.iter().filter(|[name, dni, ..]| {
        is_called(name, asked) && asked_dni.as_ref().is_none_or(|asked| asked == dni)
    }))?;
    Some(json!({"name": name, "email": email, "phone": phone}))
}

pub fn buildings(user_id: &str) -> Value {
    let count = match user_id {
        MANAGER => BUILDINGS.len(),
        _ => 1,
    };
    let names = BUILDINGS[..count].iter();
    json!({"consorcios": Value::from_iter(names.map(|(name, _)| json!({"nombre": name})))})
}

pub fn units(asked: &str) -> Option<Value> {
    let (name, units) = only(BUILDINGS.iter().filter(|(name, _)| is_called(name, asked)))?;
    let units = (1..).zip(*units).map(|(number, (floor, door))| {
        json!({"codigo": format!("UF-{number:02}"), "piso": floor, "depto": door})
    });
    Some(json!({"consorcio_nombre": name, "unidades": Value::from_iter(units)}))
}

/// Part of a name will do, in any case, with or without its accents.
fn is_called(name: &str, asked: &str) -> bool {
    let (name, asked) = (content_words(name), content_words(asked));
    !asked.is_empty() && asked.iter().all(|word| name.contains(word))
}

fn only<T>(mut matches: impl Iterator<Item = T>) -> Option<T> {
    matches.next().filter(|_| matches.next().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_must_point_to_exactly_one_entry() {
        assert_eq!(person("juan perez", None).unwrap()["name"], "Juan Pérez");
        assert!(person("Juan", Some("30.111.222")).is_some());
        assert_eq!(person("Juan", Some("1")), None);
        assert_eq!(person("Juan González", None), None);
        assert_eq!(units("Torres"), None);
    }
}
