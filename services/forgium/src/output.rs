//! How commands talk: results on standard output, and everything else on standard error.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::terminal::harmless;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `data` on one line with `--json`, and `text` otherwise.
    pub fn report(self, data: impl Serialize, text: impl Display) -> Result<()> {
        match self.json {
            true => print(serde_json::to_string(&data)?),
            false => print(text),
        }
    }
}

/// Prints a line. A reader that has seen enough, such as `head`, is not an error.
pub fn print(line: impl Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", harmless(&line.to_string())) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Prints a line on standard error. A failure is ignored, since there is nowhere to report it.
pub fn inform(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{}", harmless(&line.to_string()));
}

/// `3 faults`, or `1 fault`.
pub fn count(number: usize, one: &str, several: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { several })
}

/// The beginning of `text` on one line, for a cell of a table.
pub fn excerpt(text: &str) -> String {
    const MAX_CHARACTERS: usize = 60;

    let line = Vec::from_iter(text.split_whitespace()).join(" ");
    match line.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// Columns, padded to line up under their headings.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows: Vec<_> = std::iter::once(headings.map(str::to_owned))
        .chain(rows)
        .collect();
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// The first `most` rows and a blank line, or nothing if there are none.
pub fn short_table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    most: usize,
) -> String {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_none() {
        return String::new();
    }
    let listed = table(headings, rows.by_ref().take(most));
    match rows.count() {
        0 => format!("{listed}\n\n"),
        more => format!("{listed}\nand {more} more, which --json lists\n\n"),
    }
}

/// It is drawn only on a terminal. With no `total`, it counts.
pub fn progress(label: impl Into<String>, total: Option<u64>) -> ProgressBar {
    let template = match total {
        Some(_) => "{msg} {wide_bar} {percent}% {eta}",
        None => "{spinner} {msg} {human_pos}",
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style)
        .with_message(label.into())
        .with_finish(indicatif::ProgressFinish::AndClear)
}

/// For work that cannot be counted. It turns until it is dropped.
pub fn spinner(label: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg}").expect("the template is valid");
    let spinner = progress(label, None).with_style(style);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

/// The error and its causes, without the causes that an outer message has already quoted.
pub fn describe(error: &anyhow::Error) -> String {
    let mut text = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}
