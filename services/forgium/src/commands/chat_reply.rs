//! A turn as `forgium chat` shows it. Opaque references are for the host, and are not shown.

use std::fmt;

use serde::Deserialize;

#[derive(Default, Deserialize)]
pub struct Reply {
    pub conversation_id: String,
    run_id: String,
    text: String,
    outcome: String,
    timing: Timing,
    capability_trace: Trace,
    #[serde(default)]
    suggestions: Vec<Suggestion>,
    interaction: Option<Interaction>,
}

#[derive(Default, Deserialize)]
struct Timing {
    total_ms: f64,
    model_ms: f64,
    endpoint_ms: f64,
}

#[derive(Default, Deserialize)]
struct Trace {
    events: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    status: String,
    capability: Option<String>,
    revision: Option<i32>,
    reason_code: Option<String>,
}

#[derive(Deserialize)]
struct Suggestion {
    text: String,
}

#[derive(Deserialize)]
struct Interaction {
    interaction_id: String,
    #[serde(rename = "type")]
    kind: String,
    #[serde(rename = "confirmation", alias = "selection")]
    offer: Offer,
}

/// A confirmation has a preview, and a selection has options.
#[derive(Deserialize)]
struct Offer {
    operation: String,
    expires_at: String,
    preview: Option<Preview>,
    #[serde(default)]
    options: Vec<Choice>,
}

#[derive(Deserialize)]
struct Preview {
    title: String,
    fields: Vec<PreviewField>,
}

#[derive(Deserialize)]
struct PreviewField {
    label: String,
    value: String,
}

#[derive(Deserialize)]
struct Choice {
    label: String,
}

impl Reply {
    /// The text of the suggestion that was shown under this number.
    pub fn suggestion_numbered(&self, typed: &str) -> Option<&str> {
        let index = typed.parse::<usize>().ok()?.checked_sub(1)?;
        Some(&self.suggestions.get(index)?.text)
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The text lists the suggestions for channels that cannot show them; here they get numbers.
        let is_suggestion = |line: &str| {
            let item = line.strip_prefix("- ");
            self.suggestions.iter().any(|it| item == Some(&it.text))
        };
        for line in self.text.lines().filter(|line| !is_suggestion(line)) {
            writeln!(f, "{line}")?;
        }
        for (number, suggestion) in (1..).zip(&self.suggestions) {
            writeln!(f, "  {number}. {}", suggestion.text)?;
        }
        if let Some(interaction) = &self.interaction {
            write!(f, "{interaction}")?;
        }
        let Timing {
            total_ms,
            model_ms,
            endpoint_ms,
        } = self.timing;
        writeln!(f, "  · {}", self.capability_trace)?;
        write!(
            f,
            "  · {} in {total_ms:.0} ms (model {model_ms:.0}, endpoint {endpoint_ms:.0}), {}",
            self.outcome, self.run_id
        )
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let selected = |step: &Step| Some((step.capability.clone()?, step.revision?));
        if let Some((name, revision)) = self.events.iter().find_map(selected) {
            write!(f, "{name}, revision {revision}: ")?;
        }
        let describe = |step: &Step| match &step.reason_code {
            Some(reason) => format!("{} ({reason})", step.status),
            None => step.status.clone(),
        };
        f.write_str(&Vec::from_iter(self.events.iter().map(describe)).join(" → "))
    }
}

impl fmt::Display for Interaction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let offer = &self.offer;
        writeln!(f, "  ┌ {} of {}", self.kind, offer.operation)?;
        if let Some(preview) = &offer.preview {
            writeln!(f, "  │ {}", preview.title)?;
            for field in &preview.fields {
                writeln!(f, "  │ {}: {}", field.label, field.value)?;
            }
        }
        for option in &offer.options {
            writeln!(f, "  │ - {}", option.label)?;
        }
        writeln!(
            f,
            "  └ {}, open until {}. Only the host application can act on it.",
            self.interaction_id, offer.expires_at
        )
    }
}
