//! `forgium apply`

use serde_json::{Value, json};

use crate::support::*;

const APPLY: &[&str] = &["apply", "-"];

fn manifest(world: &World, changes: &[Value]) -> String {
    let capabilities = changes.iter().map(|each| world.capability(each.clone()));
    json!({"domain": "people", "capabilities": Value::from_iter(capabilities)}).to_string()
}

#[tokio::test]
async fn only_what_differs_is_written_and_a_second_run_writes_nothing() {
    let (world, slower) = World::with_lookup(&[]).await;
    world
        .api
        .act(&slower, "disable", 1, Value::Null)
        .await
        .expect(200);
    world.publish(json!({"name": "same"})).await;
    world.publish(json!({"name": "other"})).await;
    let wanted = [
        json!({"retry_count": 2}),
        json!({"name": "same", "examples": [], "allowed_channels": ["*"]}),
        json!({"name": "fresh"}),
    ];
    let file = manifest(&world, &wanted);
    // The service's allow-list decides, not this process's.
    let env = world.env.with(&[("FORGIUM_ALLOW_ENDPOINTS", "")]);
    let before = world.api.events().await.len();

    let dry = env.pipe(&file, &["apply", "-", "--dry-run"]).await.exits(0);
    let expected = [
        "~ revise lookup_person (revision 2, stays disabled)",
        "    /retry_count",
        "      - 0",
        "      + 2",
        "= unchanged same (revision 1)",
        &format!("+ create fresh ({}/people/lookup)", world.host.url),
        "  left alone other (not in the file)",
        "Dry run: 1 to create, 1 to revise, 1 unchanged, 1 left alone.",
    ];
    assert_eq!(Vec::from_iter(dry.stdout.lines()), expected);
    assert_eq!(world.api.events().await.len(), before);

    for actions in [["revise", "unchanged", "create"], ["unchanged"; 3]] {
        let report = env
            .pipe(&file, &["apply", "-", "--json"])
            .await
            .exits(0)
            .report();
        assert_eq!(pluck(&report["capabilities"], "action"), json!(actions));
        assert_eq!(pluck(&report["capabilities"], "revision"), json!([3, 1, 1]));
        assert_eq!(world.api.events().await.len(), before + 2);
    }
}

#[tokio::test]
async fn env_prints_only_the_lines_that_a_host_pins() {
    let (world, view) = World::with_lookup(&[]).await;
    let file = manifest(&world, &[json!({"retry_count": 1})]);
    let run = world
        .env
        .pipe(file, &["apply", "-", "--env"])
        .await
        .exits(0);
    let (prefix, id) = (
        "FORGIUM_LOOKUP_PERSON_CAPABILITY",
        view["id"].as_str().unwrap(),
    );
    assert_eq!(
        run.stdout,
        format!("{prefix}_ID={id}\n{prefix}_REVISION=2\n")
    );
    assert!(run.stderr.contains("~ revise lookup_person"));
}

#[tokio::test]
async fn a_refused_manifest_changes_nothing() {
    let (world, _) = World::with_lookup(&[]).await;
    let before = world.api.events().await.len();
    let unstored = json!({"type": "bearer", "credential_ref": "cred_absent"});
    for (changes, words) in [
        (json!({"name": "fresh", "timeout_ms": 1}), "<stdin>:1:"),
        (
            json!({"name": "fresh", "url": "http://people:8000/p"}),
            "FORGIUM_ALLOW_ENDPOINTS",
        ),
        (
            json!({"name": "fresh", "auth": unstored}),
            "credential_missing",
        ),
    ] {
        let file = manifest(&world, &[json!({"retry_count": 1}), changes]);
        let run = world.env.pipe(file, APPLY).await.exits(1);
        assert!(
            run.stdout.contains(words) || run.stderr.contains(words),
            "{run:?}"
        );
    }
    assert_eq!(world.api.events().await.len(), before);
}

#[tokio::test]
async fn a_change_made_since_the_diff_is_not_overwritten() {
    let (world, view) = World::with_lookup(&[]).await;
    let theirs = json!({"capability": world.capability(json!({"retry_count": 3}))});
    world
        .api
        .act(&view, "patch", 1, theirs.clone())
        .await
        .expect(200);
    let refusal = world.api.act(&view, "patch", 1, theirs).await;
    // Stands where the service does, and replays it as it would answer if it were revised mid-run.
    let replay = Stage::start().await;
    replay.script([
        Line::json(json!({"valid": true})),
        Line::json(json!({"capabilities": [view]})),
        Line::raw(refusal.status, refusal.text),
    ]);
    let env = world.env.with(&[("FORGIUM_AGENT_BASE_URL", &replay.url)]);
    let file = manifest(&world, &[json!({"retry_count": 1})]);
    let run = env.pipe(file, APPLY).await.exits(1);
    assert!(
        run.stderr.contains("stopped at lookup_person") && run.stderr.contains("revision_mismatch")
    );
    assert_eq!(replay.seen().len(), 3);
    assert_eq!(replay.last().headers["if-match"], "1");
}

#[tokio::test]
async fn prune_disables_what_the_files_domain_no_longer_lists() {
    let (world, _) = World::with_lookup(&[]).await;
    world.publish(json!({"name": "retired"})).await;
    let elsewhere = with(
        world.creation(json!({"name": "billing"})),
        json!({"domain": "money"}),
    );
    world
        .api
        .post("/v1/capabilities", &elsewhere)
        .await
        .expect(201);
    let file = manifest(&world, &[json!({})]);
    let states = async || {
        let listed = world.api.get("/v1/capabilities").await.expect(200);
        let all = listed["capabilities"].as_array().unwrap().iter();
        let disabled = all.filter(|it| it["lifecycle_status"] == "disabled");
        Value::from_iter(disabled.map(|it| it["capability"]["name"].clone()))
    };

    let dry = world
        .env
        .pipe(&file, &["apply", "-", "--prune", "--dry-run"])
        .await
        .exits(0);
    assert!(
        dry.stdout.contains("- disable retired (not in the file)\n"),
        "{dry:?}"
    );
    assert_eq!(states().await, json!([]));
    for expected in [json!(["retired"]), json!([])] {
        let run = world
            .env
            .pipe(&file, &["apply", "-", "--prune", "--json"])
            .await;
        assert_eq!(run.exits(0).report()["disabled"], expected);
        assert_eq!(states().await, json!(["retired"]));
    }
}

#[tokio::test]
async fn a_variable_in_a_url_comes_from_the_environment_of_each_command() {
    let world = World::start().await;
    let file = manifest(&world, &[json!({"url": "${PEOPLE_URL}/people/lookup"})]);
    let staging = world
        .env
        .with(&[("PEOPLE_URL", &format!("{}/", world.host.url))]);
    for command in ["validate", "backtest", "apply"] {
        let unset = world.env.pipe(&file, &[command, "-"]).await.exits(1);
        let ending = "/capabilities/0/url uses ${PEOPLE_URL}; set it in the environment\n\
            Not valid: 1 fault.\n";
        assert!(unset.stdout.ends_with(ending), "{unset:?}");
        staging.pipe(&file, &[command, "-"]).await.exits(0);
    }
    world.api.say("email de Ana").await.answered();
    assert_eq!(world.host.last().uri, "/people/lookup");
}
