//! The manual's commands and configuration, run as they are written.
//!
//! `make test-upgrade` names the last release's source in `RELEASED_SOURCE`, to run its guides instead.

use std::fs;
use std::path::{Path, PathBuf};

use forgium_dev::{Server, free_port};
use tokio::process::Command;

use crate::dev::{Dev, home};
use crate::support::*;

fn source() -> PathBuf {
    std::env::var_os("RELEASED_SOURCE").map_or(project_file("."), PathBuf::from)
}

async fn follow_guide(name: &str, api: &Api, folder: &Path) -> String {
    let page = source().join("docs").join(name);
    follow_page(page.to_str().unwrap(), api, folder).await
}

#[tokio::test]
async fn the_quickstart_ends_in_a_grounded_answer() {
    let home = home();
    let dev = Dev::start(&home).await;
    let printed = follow_guide("quickstart.md", &dev.api, &source()).await;
    assert!(
        printed.contains(r#""passed":true"#) && printed.contains("en camino"),
        "{printed}"
    );
    dev.press_ctrl_c().await;
}

#[tokio::test]
async fn the_host_guide_shows_each_kind_of_interaction() {
    let home = home();
    let dev = Dev::start(&home).await;
    let printed = follow_guide("hosts.md", &dev.api, home.path()).await;
    for expected in [
        "$120.000",
        r#""status":"cancelled""#,
        "option_ref",
        "No hay una operación disponible",
    ] {
        assert!(printed.contains(expected), "{printed}");
    }
    dev.press_ctrl_c().await;
}

#[tokio::test]
async fn the_audit_commands_verify_an_export() {
    let (world, _) = World::with_lookup(&[]).await;
    let printed = follow_guide("events.md", &world.api, home().path()).await;
    assert_eq!(printed.matches("lookup_person").count(), 2, "{printed}");
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let anchor = |heading: &str| {
        let kept = |it: char| it.is_alphanumeric() || " -_".contains(it);
        let title = heading.trim_start_matches('#').trim().to_lowercase();
        title.replace(|it| !kept(it), "").replace(' ', "-")
    };
    let docs = fs::read_dir(project_file("docs")).unwrap();
    let pages = docs.map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|it| it == "md"));
    for page in pages.chain([project_file("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            assert!(target.exists(), "{page:?}: {link}");
            if !heading.is_empty() {
                let text = fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(headings.any(|it| anchor(it) == heading), "{page:?}: {link}");
            }
        }
    }
}

#[test]
fn every_event_type_is_documented() {
    let page = fs::read_to_string(project_file("docs/events.md")).unwrap();
    for name in forgium_core::event::Event::TYPES {
        let (family, verb) = name.trim_start_matches("forgium.").split_once('.').unwrap();
        let documents_it =
            |row: &str| row.contains(&format!("`{family}.")) && row.contains(&format!(".{verb}`"));
        assert!(page.lines().any(documents_it), "{name}");
    }
}

#[tokio::test]
async fn the_nats_permissions_confine_a_reader_to_its_account() {
    let (folder, port) = (home(), free_port().unwrap());
    let address = |login: &str| format!("nats://{login}@127.0.0.1:{port}");
    let world = World::with(&[("FORGIUM_NATS_URL", &address("forgium:secret"))]).await;
    let other = world
        .other_account()
        .await
        .get("/v1/account")
        .await
        .expect(200);

    let reader = blocks("docs/events.md", "hcl")
        .concat()
        .replace("ACCOUNT_ID", &world.account_id);
    let users = format!("{{user: forgium, password: secret}}\n{reader}");
    let store = folder.path().display();
    let config = format!(
        "listen: \"127.0.0.1:{port}\"\njetstream {{store_dir: \"{store}\"}}\nauthorization {{users: [{users}]}}"
    );
    fs::write(folder.path().join("nats.conf"), config).unwrap();
    let mut command = Server::command("nats-server");
    command
        .env("PATH", std::env::var_os("PATH").unwrap())
        .arg("-c")
        .arg(folder.path().join("nats.conf"));
    let _broker = Server::spawn(command, &folder.path().join("nats.log"))
        .await
        .unwrap();
    crate::relay::has_caught_up(&world).await;

    let consume = async |account_id: &str| {
        let mut consumer = Command::new(python());
        consumer.arg(project_file("tests/hosts/analytics_consumer.py"));
        consumer
            .args([&address("analytics:PASSWORD"), account_id, "--drain"])
            .output()
            .await
            .unwrap()
    };
    let ours = consume(&world.account_id).await;
    assert_eq!(
        String::from_utf8_lossy(&ours.stdout).lines().count(),
        3,
        "{ours:?}"
    );
    let theirs = consume(other["account_id"].as_str().unwrap()).await;
    assert!(
        !theirs.status.success() && theirs.stdout.is_empty(),
        "{theirs:?}"
    );
}
