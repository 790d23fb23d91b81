//! `forgium validate` and `forgium manifest-schema`, which need no server.

use serde_json::json;

use crate::support::*;

const VALIDATE: &[&str] = &["validate", "-"];

/// The example at the top of the manifest reference.
fn documented() -> String {
    let page = std::fs::read_to_string(project_file("docs/manifest.md")).unwrap();
    let block = page.split("```json\n").nth(1).unwrap();
    block.split("```").next().unwrap().to_owned()
}

#[tokio::test]
async fn the_documented_manifest_is_valid_however_it_is_saved() {
    let from_windows = format!("\u{feff}{}", documented().replace('\n', "\r\n"));
    for manifest in [documented(), from_windows] {
        let run = Environment::default()
            .pipe(manifest, VALIDATE)
            .await
            .exits(0);
        let terms = "lookup_person, never used for: \"salaries\", \"home addresses\"";
        assert!(run.stdout.contains(terms), "{run:?}");
    }
}

#[tokio::test]
async fn every_fault_has_its_file_line_and_column() {
    let manifest = documented()
        .replace("\"GET\"", "\"PUT\"")
        .replace("when_to_use", "whenToUse");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, manifest).unwrap();
    let (env, path) = (Environment::default(), file.path().to_str().unwrap());

    let run = env.run(&["validate", path]).await.exits(1);
    let line = format!("{path}:8:7: /capabilities/0/method must be \"POST\" or \"GET\"\n");
    assert!(
        run.stdout
            .ends_with(&format!("{line}Not valid: 3 faults.\n")),
        "{run:?}"
    );

    let report = env
        .run(&["validate", path, "--json"])
        .await
        .exits(1)
        .report();
    assert_eq!(pluck(&report["errors"], "line"), json!([4, 7, 8]));
    assert_eq!(report["errors"][1]["pointer"], "/capabilities/0/whenToUse");
}

#[tokio::test]
async fn the_allow_list_is_honoured() {
    let manifest = documented().replace("https://api.acme.com", "http://people:8000");
    let env = Environment::default();
    let refused = env.pipe(&manifest, VALIDATE).await.exits(1);
    assert!(refused.stdout.contains("FORGIUM_ALLOW_ENDPOINTS"));
    let allowing = env.with(&[("FORGIUM_ALLOW_ENDPOINTS", "http://people:8000")]);
    allowing.pipe(&manifest, VALIDATE).await.exits(0);
}

#[tokio::test]
async fn what_cannot_be_read_is_refused_with_the_cause() {
    let env = Environment::default();
    let huge = env.pipe(" ".repeat(5 << 20), VALIDATE).await.exits(1);
    assert!(huge.stderr.contains("larger than 4 MiB"));
    let broken = env.pipe("{\n\"domain\": 1,\n}", VALIDATE).await.exits(1);
    assert!(broken.stdout.starts_with("<stdin>:3:1: ") && broken.stdout.contains("trailing comma"));
    let absent = env.run(&["validate", "absent.json"]).await.exits(1);
    assert!(absent.stderr.contains("cannot read absent.json"));
    env.run(&["validate"]).await.exits(2);
}

#[tokio::test]
async fn editors_can_be_given_a_schema() {
    let schema = Environment::default()
        .run(&["manifest-schema"])
        .await
        .exits(0)
        .report();
    assert_eq!(schema["required"], json!(["domain", "capabilities"]));
}
