//! How commands talk: results on standard output, and everything else on standard error.

use std::fmt::Display;
use std::io::Write;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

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
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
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
