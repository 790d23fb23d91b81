//! What a capability says that it is for.

use forgium_core::capability::Capability;
use forgium_text::humanise;

/// Its name and descriptions. Exclusion clauses are left out, or they would attract the very messages
/// that they forbid.
pub fn purpose(capability: &Capability) -> String {
    let definition = &capability.definition;
    let mut purpose = format!("{}.", humanise(&definition.name));
    let sentences = [&definition.description, &definition.when_to_use]
        .into_iter()
        .flat_map(|text| text.split_inclusive(". "))
        .map(str::trim);
    for sentence in sentences {
        if !purpose.contains(sentence) && !capability.exclusions().exclude(sentence) {
            purpose.push(' ');
            purpose.push_str(sentence);
        }
    }
    purpose
}
