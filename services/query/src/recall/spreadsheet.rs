//! A recall as CSV in which a user's text stays text.

use csv::{QuoteStyle, WriterBuilder};

use super::RecalledRun;

/// Without it, Excel reads the file in the system's old encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";
const COLUMNS: [&str; 9] = [
    "at",
    "run_id",
    "user_id",
    "conversation_id",
    "subject",
    "capability",
    "revision",
    "outcome",
    "reused_from",
];

pub fn heading() -> String {
    BYTE_ORDER_MARK.to_owned() + &COLUMNS.join(",") + "\n"
}

pub fn rows(runs: &[RecalledRun]) -> String {
    let mut writer = WriterBuilder::new()
        .quote_style(QuoteStyle::Always)
        .from_writer(Vec::new());
    for RecalledRun { run, reused_from } in runs {
        let cells: [Option<String>; COLUMNS.len()] = [
            Some(run.created_at.to_string()),
            Some(run.run_id.to_string()),
            run.user_id.clone(),
            run.conversation_id.clone(),
            Some(run.subject.to_string()),
            run.capability.clone(),
            run.revision.map(|it| it.to_string()),
            Some(<&str>::from(run.outcome).to_owned()),
            reused_from.map(|it| it.to_string()),
        ];
        let cells = cells.map(|cell| inert(&cell.unwrap_or_default()));
        writer
            .write_record(cells)
            .expect("memory can be written to");
    }
    let bytes = writer.into_inner().expect("memory can be written to");
    String::from_utf8(bytes).expect("the cells were text")
}

/// A cell that begins with a sign is run as a formula, and one that begins with an apostrophe never
/// is. Where the separator is not a comma, as in Spanish Excel, our quotes count for nothing and a
/// cell also begins after any other separator.
fn inert(cell: &str) -> String {
    let pieces = cell.split_inclusive([';', '\t', '\r', '\n']);
    let guard = |piece: &str| match piece.starts_with(char::is_alphanumeric) {
        true => piece.to_owned(),
        false => format!("'{piece}"),
    };
    pieces.map(guard).collect()
}
