//! `forgium dev`: every role, a private Postgres and NATS, and a demo host, with no set-up.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use forgium_core::account::{Scope, Settings, SettingsChange};
use forgium_core::event::Actor;
use forgium_core::id::AccountId;
use forgium_dev::demo::{Demo, Forgium};
use forgium_dev::{DataDir, Nats, Postgres};
use forgium_runtime::BUILTIN;
use forgium_store::{MasterKey, Store};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::node::{Node, Role, stop_signal};
use crate::output::{Output, describe, inform};
use crate::settings::{MASTER_KEY, NodeSettings, given, master_key, secret};
use crate::telemetry::{LogFormat, Telemetry};

const DEMO_PATH: &str = "/demo";

#[derive(clap::Args)]
pub struct Dev {
    /// Where the database and the keys are kept [default: forgium/dev, in the user's data folder].
    #[arg(long, env = "FORGIUM_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,

    #[command(flatten)]
    settings: NodeSettings,
}

#[derive(Serialize, Deserialize)]
struct Login {
    account_id: AccountId,
    api_key: String,
}

impl Dev {
    pub async fn run(self, output: Output) -> Result<()> {
        let _telemetry = Telemetry::start(LogFormat::Text)?;
        let path = self.data_dir.map_or_else(default_data_dir, Ok)?;
        let dir = DataDir::claim(&path)?;
        let mut settings = with_dev_defaults(self.settings);
        // Dropping them stops them, which happens once the node has drained.
        let _servers = start_private_servers(&dir, &mut settings).await?;

        let mut node = Node::start(&settings, &Role::ALL, || kept_master_key(&dir)).await?;
        let commands = node.commands.as_ref().expect("the command role is running");
        let login = log_in(&dir, &commands.store).await?;
        // The embedding model is loaded now, so that the first question does not wait for its
        // download. Offline, ranking is by words alone.
        commands.runtime.embeddings.embedder().load().await;
        turn_on_transcripts(&commands.store, login.account_id).await?;
        let base_url = node.base_url.clone();
        let issuer = given(settings.public_url.as_ref()).unwrap_or(&base_url);
        let demo = Demo::start(&dir, Forgium::new(&base_url, &login.api_key)?, issuer).await?;
        node.router = node.router.nest(DEMO_PATH, demo.user_routes());
        node.router = node.router.merge(forgium_console::demo_host_at(DEMO_PATH));
        let serving = tokio::spawn(node.serve(stop_signal()?));

        // The user's own capabilities work without the demo's.
        if let Err(error) = demo.publish(&dir, &login.account_id.to_string()).await {
            inform(format!("warning: {}", describe(&error)));
        }
        let ready = json!({"base_url": base_url, "api_key": login.api_key});
        output.report(ready, welcome(&base_url, &login.api_key, &path, &settings))?;
        Ok(serving.await?)
    }
}

fn default_data_dir() -> Result<PathBuf> {
    let user = directories::BaseDirs::new().context("there is no home folder; pass --data-dir")?;
    Ok(user.data_dir().join("forgium/dev"))
}

fn with_dev_defaults(mut settings: NodeSettings) -> NodeSettings {
    let allowed = &mut settings.allow_list.allow_endpoints;
    *allowed = allowed.clone().with_loopback();
    settings.models.default_to_builtin();
    settings
}

/// Starts whichever of the two the settings don't already name, and points the settings at them.
async fn start_private_servers(
    dir: &DataDir,
    settings: &mut NodeSettings,
) -> Result<(Option<Postgres>, Option<Nats>)> {
    let (mut postgres, mut nats) = (None, None);
    if given(settings.storage.database_url.as_ref()).is_none() {
        postgres = Some(Postgres::start(&dir.join("postgres")).await?);
        settings.storage.database_url = postgres.as_ref().map(Postgres::url);
    }
    if given(settings.nats_url.as_ref()).is_none() {
        nats = Nats::start(&dir.join("nats")).await?;
        settings.nats_url = nats.as_ref().map(Nats::url);
    }
    // Operator commands read the URL from this file, since the port changes with each start.
    if let Some(postgres) = &postgres {
        dir.write("database-url", &postgres.url())?;
    }
    Ok((postgres, nats))
}

fn kept_master_key(dir: &DataDir) -> Result<MasterKey> {
    const FILE: &str = "master-key";
    if secret(MASTER_KEY).is_some() {
        return master_key(MASTER_KEY);
    }
    let kept = dir.keep(FILE, || MasterKey::generate().expose_secret().to_owned())?;
    let key = kept.trim().parse();
    key.map_err(|rule| anyhow!("{} {rule}", dir.join(FILE).display()))
}

/// The last run's key. If that was revoked, a new one; in a new database, a new account too.
async fn log_in(dir: &DataDir, store: &Store) -> Result<Login> {
    const FILE: &str = "login.json";
    let mut issued = None;
    if let Some(kept) = dir.read(FILE)? {
        let kept: Login = serde_json::from_str(&kept)
            .with_context(|| format!("{} is damaged", dir.join(FILE).display()))?;
        if store.grants().recognise(&kept.api_key).await?.is_some() {
            return Ok(kept);
        }
        issued = store
            .provisioning()
            .create_key(kept.account_id, Scope::Admin.into())
            .await?;
    }
    let issued = match issued {
        Some(issued) => issued,
        None => {
            store
                .provisioning()
                .create_account("dev", Settings::default())
                .await?
        }
    };
    let login = Login {
        account_id: issued.account_id,
        api_key: issued.api_key.expose_secret().to_owned(),
    };
    dir.write(FILE, &serde_json::to_string(&login)?)?;
    Ok(login)
}

async fn turn_on_transcripts(store: &Store, account_id: AccountId) -> Result<()> {
    let mut change = store.accounts().change(account_id, Actor::Operator).await?;
    change.record(change.account().configure(SettingsChange {
        transcripts: Some(true),
        ..SettingsChange::default()
    }));
    Ok(change.commit().await?)
}

fn welcome(base_url: &str, api_key: &str, data_dir: &Path, settings: &NodeSettings) -> String {
    let console = forgium_console::signed_in_link(base_url, api_key);
    let data_dir = data_dir.display();
    let model = settings.models.name().unwrap_or(BUILTIN);
    // A URL that the user gave may hold a password.
    let nats = given(settings.nats_url.as_ref()).and_then(|urls| urls.rsplit('@').next());
    let nats = nats.unwrap_or("none; install nats-server to relay events");
    format!(
        r#"Forgium is ready. Ctrl-C stops it.

  Console  {console}
  Widget   {base_url}{DEMO_PATH}#key={api_key}
  URL      {base_url}
  API key  {api_key}
  Model    {model}
  NATS     {nats}
  Data     {data_dir}

Ask the demo:

  curl {base_url}/v1/channels/http/messages -H 'Authorization: Bearer {api_key}' -H 'Content-Type: application/json' -d '{{"data":{{"user_id":"u1","text":"¿Cuál es el email de Juan Pérez?"}}}}'
"#
    )
}
