//! `forgium recall`

use std::collections::HashSet;
use std::io::Write;

use anyhow::{Context, Result};
use forgium_core::id::CapabilityId;
use forgium_core::time::Timestamp;
use reqwest::Method;
use reqwest::header::ACCEPT;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::client::{Client, ClientSettings};
use crate::output::{Output, count, excerpt, inform, short_table};

const MAX_ROWS_PRINTED: usize = 50;

/// List who was told something from a capability's results in a span of time.
///
/// Later turns that reused a value from those results are included. Users are named if the account
/// has transcripts on and the key is an admin's.
#[derive(clap::Args)]
pub struct Recall {
    /// The capability's name, or its ID.
    capability: String,

    /// When its results began to be wrong, as in 2027-01-04T10:00:00-03:00.
    #[arg(long, value_name = "TIME")]
    from: Option<Timestamp>,

    /// When they were last wrong.
    #[arg(long, value_name = "TIME")]
    to: Option<Timestamp>,

    /// Only this revision of the capability.
    #[arg(long)]
    revision: Option<u32>,

    /// Print all of it as CSV that is safe to open in a spreadsheet.
    #[arg(long)]
    csv: bool,

    #[command(flatten)]
    api: ClientSettings,
}

#[derive(Deserialize)]
struct Page {
    runs: Vec<Value>,
    next: Option<String>,
}

impl Recall {
    pub async fn run(self, output: Output) -> Result<()> {
        let client = self.api.client()?;
        let path = self.path(&client).await?;
        if self.csv {
            let request = client
                .request(Method::GET, &path)
                .header(ACCEPT, "text/csv");
            let mut response = client.send(request).await?;
            while let Some(chunk) = response.chunk().await.context("the export is incomplete")? {
                std::io::stdout().write_all(&chunk)?;
            }
            return Ok(());
        }
        let (mut runs, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(before) = cursor {
            let request = client.request(Method::GET, &format!("{path}&limit=200{before}"));
            let page: Page = client.json(request).await?;
            runs.extend(page.runs);
            cursor = page.next.map(|next| format!("&before={next}"));
        }
        if runs.iter().any(|run| run["user_id"].is_null()) {
            inform(
                "Some users are shown by pseudonym. A name needs an admin key, transcripts on, and a \
                 message that is still kept.",
            );
        }
        output.report(json!({"runs": runs}), describe(&runs))
    }

    async fn path(&self, client: &Client) -> Result<String> {
        let id = match self.capability.parse::<CapabilityId>() {
            Ok(id) => id,
            Err(_) => {
                let published = client.published().await?;
                let named = published
                    .iter()
                    .find(|it| it.capability.name == self.capability);
                named
                    .context("no capability has that name; for a deleted one, give its ID")?
                    .id
            }
        };
        let mut path = format!("/v1/recall?capability_id={id}");
        path.extend(self.from.map(|it| format!("&from={it}")));
        path.extend(self.to.map(|it| format!("&to={it}")));
        path.extend(self.revision.map(|it| format!("&revision={it}")));
        Ok(path)
    }
}

fn describe(runs: &[Value]) -> String {
    let row = |run: &Value| {
        let text = |field: &str| run[field].as_str().map(excerpt);
        [
            text("created_at"),
            text("user_id").or_else(|| text("subject")),
            text("conversation_id"),
            text("run_id"),
            text("reused_from"),
        ]
        .map(Option::unwrap_or_default)
    };
    let headings = ["TIME", "USER", "CONVERSATION", "RUN", "REUSED FROM"];
    let users: HashSet<_> = runs.iter().map(|run| run["subject"].as_str()).collect();
    let reuses = runs.iter().filter(|run| run["reused_from"].is_string());
    format!(
        "{}{} in {}, of which {} reused a value.",
        short_table(headings, runs.iter().map(row), MAX_ROWS_PRINTED),
        count(users.len(), "user", "users"),
        count(runs.len(), "turn", "turns"),
        reuses.count(),
    )
}
