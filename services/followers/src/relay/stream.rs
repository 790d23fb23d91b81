//! The JetStream stream. Its age limit is Forgium's, and every other setting is the operator's.
//!
//! Its configuration is handled as plain JSON. An update replaces the whole of it, so a typed one
//! would erase every setting that the client library does not know.

use std::time::Duration;

use async_nats::jetstream::Context;
use forgium_log::Result;
use serde_json::{Value, json};

use super::failed;

const NAME: &str = "FORGIUM";
const DUPLICATE_WINDOW: Duration = Duration::from_secs(2 * 60);
/// NATS refuses anything shorter.
const SHORTEST_AGE: Duration = Duration::from_millis(100);
/// For an account that demands a size limit and sets no storage limit of its own.
const FALLBACK_MAX_BYTES: i64 = 1 << 30;

const STREAM_NOT_FOUND: i64 = 10_059;
const MAX_BYTES_REQUIRED: i64 = 10_113;

/// With no `max_age`, because the retention is not known, an existing stream is left as it is.
pub(super) async fn ensure(jetstream: &Context, max_age: Option<Duration>) -> Result<()> {
    let Some(existing) = config(jetstream).await? else {
        return create(jetstream, max_age).await;
    };
    let wanted = with_max_age(existing.clone(), max_age);
    if wanted["max_age"] != existing["max_age"] {
        accepted(ask(jetstream, "UPDATE", &wanted).await?)?;
    }
    Ok(())
}

/// `None` if there is no stream yet.
pub(super) async fn config(jetstream: &Context) -> Result<Option<Value>> {
    let info = ask(jetstream, "INFO", &json!({})).await?;
    if info["error"]["err_code"] == STREAM_NOT_FOUND {
        return Ok(None);
    }
    Ok(Some(accepted(info)?["config"].take()))
}

async fn create(jetstream: &Context, max_age: Option<Duration>) -> Result<()> {
    let config = json!({"name": NAME, "subjects": ["forgium.>"], "storage": "file"});
    let mut config = with_max_age(config, max_age);
    let mut reply = ask(jetstream, "CREATE", &config).await?;
    if reply["error"]["err_code"] == MAX_BYTES_REQUIRED {
        let account = jetstream.request("INFO", &json!({})).await;
        config["max_bytes"] = room_in(&accepted(account.map_err(failed)?)?).into();
        // When the stream is full, events wait in Postgres and no unread one is dropped.
        config["discard"] = "new".into();
        reply = ask(jetstream, "CREATE", &config).await?;
    }
    accepted(reply).map(drop)
}

fn with_max_age(mut config: Value, max_age: Option<Duration>) -> Value {
    let nanoseconds = |span: Duration| i64::try_from(span.as_nanos()).unwrap_or(i64::MAX);
    if let Some(max_age) = max_age.map(|age| nanoseconds(age.max(SHORTEST_AGE))) {
        let window = config["duplicate_window"].as_i64().unwrap_or_default();
        let window = window.max(nanoseconds(DUPLICATE_WINDOW)).min(max_age);
        config["duplicate_window"] = window.into();
        config["max_age"] = max_age.into();
    }
    config
}

/// Half of the account's storage, which leaves room for its other streams, within its limit for one.
fn room_in(account: &Value) -> i64 {
    let limits = &account.pointer("/tiers/R1").unwrap_or(account)["limits"];
    let limit = |name: &str| limits[name].as_i64().filter(|bytes| *bytes > 0);
    let share = limit("max_storage").map(|bytes| bytes / 2);
    let bounds = share.into_iter().chain(limit("storage_max_stream_bytes"));
    bounds.min().unwrap_or(FALLBACK_MAX_BYTES)
}

async fn ask(jetstream: &Context, verb: &str, body: &Value) -> Result<Value> {
    let reply = jetstream.request(format!("STREAM.{verb}.{NAME}"), body);
    reply.await.map_err(failed)
}

fn accepted(reply: Value) -> Result<Value> {
    match reply.get("error") {
        Some(error) => Err(failed(&error["description"])),
        None => Ok(reply),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_age_keeps_the_settings_of_any_server_version() {
        let config = |max_age: i64| {
            json!({
                "max_age": max_age, "duplicate_window": 600_000_000_000_i64, "compression": "s2",
                "metadata": {"owner": "data"}, "subject_transform": {"src": "a", "dest": "b"},
            })
        };
        let hour = Duration::from_secs(3_600);
        assert_eq!(
            with_max_age(config(0), Some(hour)),
            config(3_600_000_000_000)
        );
        assert_eq!(with_max_age(config(7), None), config(7));
    }
}
