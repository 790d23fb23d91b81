//! A request whose reply takes minutes, and reports its progress meanwhile.

use anyhow::{Context, Result, bail};
use eventsource_stream::Eventsource;
use futures_util::TryStreamExt;
use reqwest::Method;
use reqwest::header::ACCEPT;
use serde_json::Value;

use crate::client::Client;
use crate::output::progress;

impl Client {
    /// Posts `body`, shows a bar under `label`, and gives the report.
    pub async fn follow(&self, path: &str, body: &Value, label: &str) -> Result<Value> {
        const CUT_SHORT: &str = "the connection ended before the report was ready";

        let request = self.request(Method::POST, path).json(body);
        let response = self.send(request.header(ACCEPT, "text/event-stream"));
        let mut events = response.await?.bytes_stream().eventsource();
        let bar = progress(label, Some(1));
        while let Some(event) = events.try_next().await.context(CUT_SHORT)? {
            let data: Value = serde_json::from_str(&event.data)?;
            let number = |name| data[name].as_u64().unwrap_or_default();
            match event.event.as_str() {
                "done" => return Ok(data),
                "error" => bail!("{}", data["detail"].as_str().unwrap_or(CUT_SHORT)),
                _ => {
                    bar.set_length(number("total"));
                    bar.set_position(number("done"));
                }
            }
        }
        bail!(CUT_SHORT)
    }
}
