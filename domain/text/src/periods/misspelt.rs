//! The names of days and months with a slip in them: "savado", "febuary", "tommorow".

/// Shorter names have too many neighbours that are words.
const NAMES: [&str; 31] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "martes",
    "miercoles",
    "jueves",
    "viernes",
    "sabado",
    "domingo",
    "tomorrow",
    "yesterday",
    "manana",
    "january",
    "february",
    "august",
    "september",
    "october",
    "november",
    "december",
    "febrero",
    "agosto",
    "septiembre",
    "octubre",
    "noviembre",
    "diciembre",
    "anteayer",
    "tonight",
];
const MIN_LETTERS: usize = 5;
const MIN_LETTERS_FOR_TWO_SLIPS: usize = 8;

/// The name that a folded word is closest to, if it is nearly that name or the beginning of it.
pub(super) fn meant_by(word: &str) -> Option<&'static str> {
    if word.len() < MIN_LETTERS || NAMES.contains(&word) {
        return None;
    }
    let slips = |name: &'static str| {
        let allowed = 1 + usize::from(name.len().min(word.len()) >= MIN_LETTERS_FOR_TWO_SLIPS);
        let slips = match name.starts_with(word) {
            true => 0,
            false if name.len().abs_diff(word.len()) > allowed => return None,
            false => strsim::osa_distance(word, name),
        };
        (slips <= allowed).then_some((slips, name))
    };
    let alike = NAMES.into_iter().filter(|it| word.starts_with(&it[..1]));
    alike.filter_map(slips).min().map(|(_, name)| name)
}
