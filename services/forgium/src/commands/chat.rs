//! `forgium chat`

use std::io::{IsTerminal, stdin};

use anyhow::{Context, Result};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::chat_reply::Reply;
use super::user::User;
use crate::client::{Client, ClientSettings};
use crate::output::{Output, describe, inform, spinner};

/// Talk to the account's assistant, and see the trace of each turn.
///
/// Each line of standard input is a message. After suggestions, a number picks one. With --json,
/// each reply is printed whole, on one line. Exits with 1 if the service refuses a message.
#[derive(clap::Args)]
pub struct Chat {
    /// Send only this message.
    message: Option<String>,

    #[command(flatten)]
    user: User,

    /// Continue this conversation [default: a new one].
    #[arg(long, value_name = "ID")]
    conversation_id: Option<String>,

    /// The replies' language and region, such as en-US [default: each message's, or the account's].
    #[arg(long)]
    locale: Option<String>,

    #[command(flatten)]
    api: ClientSettings,
}

impl Chat {
    pub async fn run(mut self, output: Output) -> Result<()> {
        let client = self.api.client()?;
        if let Some(message) = self.message.take() {
            return self.say(&client, &message, output).await.map(drop);
        }
        let is_typed = stdin().is_terminal();
        if is_typed {
            inform("Write a message. Ctrl-D ends the conversation.");
        }
        let mut lines = BufReader::new(tokio::io::stdin()).lines();
        let mut latest = Reply::default();
        loop {
            if is_typed {
                eprint!("\n> ");
            }
            let Some(line) = lines.next_line().await.context("cannot read the message")? else {
                return Ok(());
            };
            let line = line.trim_start_matches('\u{feff}').trim();
            if line.is_empty() {
                continue;
            }
            let message = latest.suggestion_numbered(line).unwrap_or(line);
            match self.say(&client, message, output).await {
                Ok(reply) => latest = reply,
                // A person can try again; a script should stop.
                Err(error) if is_typed => inform(format!("error: {}", describe(&error))),
                Err(error) => return Err(error),
            }
        }
    }

    async fn say(&mut self, client: &Client, text: &str, output: Output) -> Result<Reply> {
        let mut message = json!({"data": self.user.identity(Some("terminal"))});
        message["data"]["text"] = json!(text);
        if let Some(id) = &self.conversation_id {
            message["conversation_id"] = json!(id);
        }
        if let Some(locale) = &self.locale {
            message["data"]["locale"] = json!(locale);
        }
        let spinner = spinner("waiting");
        let request = client.request(Method::POST, "/v1/channels/http/messages");
        let body: Value = client.json(request.json(&message)).await?;
        drop(spinner);
        let reply = Reply::deserialize(&body).context("the reply is not a chat reply")?;
        output.report(&body, &reply)?;
        self.conversation_id = Some(reply.conversation_id.clone());
        Ok(reply)
    }
}
