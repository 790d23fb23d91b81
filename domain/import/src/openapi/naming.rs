//! Capability names, which a model reads to choose among tools.

use std::collections::{HashMap, HashSet};

use forgium_core::capability::path_fields;
use forgium_core::interaction::is_machine_name;
use forgium_core::manifest::RESERVED_PREFIX;
use forgium_text::unaccented;
use heck::ToSnakeCase;

/// Leaves room, within 64, for a number that tells twins apart.
const MAX_CHARACTERS: usize = 58;

#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
    twins: HashMap<String, usize>,
}

impl Names {
    /// The operation ID if it is readable and free, else words from the path.
    pub fn assign(&mut self, id: Option<&str>, method: &str, path: &str) -> String {
        let of_id = id.and_then(|id| from_id(id, method, path));
        let of_id = of_id.filter(|name| !self.taken.contains(name));
        let stem = of_id.unwrap_or_else(|| from_path(method, path));
        let mut name = stem.clone();
        while !self.taken.insert(name.clone()) {
            let count = self.twins.entry(stem.clone()).or_insert(1);
            *count += 1;
            name = format!("{stem}_{count}");
        }
        name
    }
}

/// The lower-case ASCII words of an identifier or a title.
pub fn words(text: &str) -> Vec<String> {
    let folded = String::from_iter(unaccented(text)).to_snake_case();
    let words = folded.split(|character: char| !character.is_ascii_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

fn from_id(id: &str, method: &str, path: &str) -> Option<String> {
    const MIN_HASH_CHARACTERS: usize = 16;

    let is_hash =
        id.len() >= MIN_HASH_CHARACTERS && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    // FastAPI appends the path and the method to the function's name.
    let route = format!("{path}_{method}").replace(|c: char| !c.is_alphanumeric(), "_");
    let mut words = words(id.strip_suffix(&route).unwrap_or(id));
    // NestJS puts the name of the class in front.
    if id.contains("Controller_") {
        words.retain(|word| word != "controller");
    }
    let name = ending_of(&words, MAX_CHARACTERS);
    let is_usable = is_machine_name(&name) && !name.starts_with(RESERVED_PREFIX);
    (is_usable && !is_hash).then_some(name)
}

/// `GET /api/v1/pets/{id}` is `get_pets_by_id`.
fn from_path(method: &str, path: &str) -> String {
    let is_version = |segment: &str| {
        let digits = segment.strip_prefix('v');
        digits.is_some_and(|digits| digits.parse::<f32>().is_ok())
    };
    let path = path.trim_end_matches(".{format}").trim_end_matches(".json");
    let segments = path.split('/').filter(|segment| !segment.is_empty());
    let mut all: Vec<String> = segments
        .clone()
        .filter(|segment| *segment != "api" && !is_version(segment) && !segment.contains('{'))
        .flat_map(words)
        .collect();
    if let Some(field) = segments
        .clone()
        .next_back()
        .and_then(|last| path_fields(last).next())
    {
        all.push("by".into());
        all.extend(words(field));
    }
    match ending_of(&all, MAX_CHARACTERS - method.len() - 1).as_str() {
        "" => format!("{method}_root"),
        ending => format!("{method}_{ending}"),
    }
}

/// The last words that fit, since a name grows more specific towards its end.
fn ending_of(words: &[String], max_characters: usize) -> String {
    let mut length = 0;
    let fits = |word: &&String| {
        length += word.len() + 1;
        length <= max_characters + 1
    };
    let kept = words.iter().rev().take_while(fits).count();
    words[words.len() - kept..].join("_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_generators_add_to_an_id_is_removed() {
        for (id, expected) in [
            (Some("getPetByID"), "get_pet_by_id"),
            (Some("read_pet_api_v1_pets__pet_id__get"), "read_pet"),
            (Some("PetsController_findOne"), "pets_find_one"),
            (Some("obtenerAño"), "obtener_ano"),
            (Some("obtenerAn\u{303}o"), "obtener_ano"),
            (
                Some("d41d8cd98f00b204e9800998ecf8427e"),
                "get_pets_by_pet_id",
            ),
            (Some("forgiumPet"), "get_pets_by_pet_id"),
            (Some("ペット"), "get_pets_by_pet_id"),
            (None, "get_pets_by_pet_id"),
        ] {
            let name = Names::default().assign(id, "get", "/api/v1/pets/{pet_id}");
            assert_eq!(name, expected);
        }
    }

    #[test]
    fn names_are_unique_and_valid_however_long_the_path() {
        let mut names = Names::default();
        let path = "/segment".repeat(30);
        let given: HashSet<_> = (0..20)
            .map(|_| names.assign(Some("list"), "get", &path))
            .collect();
        assert_eq!(given.len(), 20);
        assert!(given.iter().all(|name| is_machine_name(name)));
    }
}
