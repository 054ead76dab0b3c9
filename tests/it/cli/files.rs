//! What needs no cluster: files, rendering and the terminal.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{assert_fails, assert_mentions};
use crate::{
    offline::core_crds,
    support::{Cli, Output, Process, Recording, run, tool},
};

fn file_of(recording: &str) -> String {
    Recording::named(recording).file("snapshot.yaml.gz").display().to_string()
}

fn reading(objects: &[Value], arguments: &str) -> Cli {
    Cli::new(arguments.split(' ').chain(["-f", "-"])).stdin(json!(objects).to_string())
}

fn deleting(kind: &str, name: &str, metadata: Value) -> Value {
    let mut object = json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": kind, "metadata": {
        "name": name, "namespace": "ci", "uid": name, "deletionTimestamp": "2026-01-05T10:00:00Z",
        "finalizers": [format!("{}.cluster.x-k8s.io", kind.to_lowercase())],
    }});
    object["metadata"].as_object_mut().unwrap().extend(metadata.as_object().unwrap().clone());
    object
}

/// A deleting Cluster with one hooked Machine for each hook and value.
fn hooked(hooks: impl Iterator<Item = (String, String)>) -> Vec<Value> {
    let machines = hooks.enumerate().map(|(number, (hook, value))| {
        let metadata = json!({
            "labels": {"cluster.x-k8s.io/cluster-name": "prod"},
            "annotations": {format!("pre-terminate.delete.hook.machine.cluster.x-k8s.io/{hook}"): value},
        });
        let mut machine = deleting("Machine", &format!("prod-{number}"), metadata);
        machine["status"] = json!({ "conditions": [
            {"type": "Deleting", "status": "True", "reason": "WaitingForPreTerminateHook", "message": value},
        ]});
        machine
    });
    core_crds().into_iter().chain([deleting("Cluster", "prod", json!({}))]).chain(machines).collect()
}

#[tokio::test]
async fn every_recording_is_explained_down_to_each_blocker() {
    for recording in Recording::all().iter().filter(|recording| !recording.expected.blockers.is_empty()) {
        let expected = &recording.expected;
        let output =
            run(&["why", "--full", "--now", &expected.taken_at, "-f", &file_of(&recording.name)]).await;
        for blocker in &expected.blockers {
            let (kind, name) = (&blocker.kind, &blocker.name);
            let in_tree = output.success().lines().find(|line| line.contains(&format!("{kind} {name}  [")));
            assert!(in_tree.is_some_and(|line| line.contains(&blocker.cause)), "{output:?}");
            let section = format!("capi-status manual {}", blocker.cause);
            assert_mentions(
                &output.stdout,
                &[&format!("] {kind} {name}: "), "Evidence", "Remedies", "kubectl", &section],
            );
        }
        for risk in &expected.upcoming {
            assert_mentions(
                &output.stdout,
                &["Will block next", &format!("* {} {}: ", risk.kind, risk.name)],
            );
        }
    }
}

#[tokio::test]
async fn five_hundred_blockers_fit_a_few_screens() {
    for different_hooks in [1, 500] {
        let objects =
            hooked((0..500).map(|number| (format!("hook-{}", number % different_hooks), String::new())));
        let output = reading(&objects, "why prod").run().await;
        assert!(output.success().lines().count() < 120, "{}", output.stdout);
        assert_mentions(
            &output.stdout,
            &[if different_hooks == 1 { "and 497 more like it" } else { "and 494 more" }],
        );
        assert_eq!(
            reading(&objects, "why prod --full").run().await.success().matches("Remedies").count(),
            500
        );
    }
}

#[tokio::test]
async fn every_page_of_deletions_is_shown() {
    let paused = json!({"annotations": {"cluster.x-k8s.io/paused": ""}});
    let mut objects = core_crds();
    objects.extend((0..1001).map(|number| deleting("Cluster", &format!("pr-{number}"), paused.clone())));
    assert_eq!(reading(&objects, "why").run().await.success().matches(": STUCK, deleting").count(), 1001);
    assert_eq!(reading(&objects, "why -o json").run().await.json()["items"].as_array().unwrap().len(), 1001);
}

#[tokio::test]
async fn a_name_after_the_files_is_not_taken_for_one() {
    let file = file_of("pre-drain-hook");
    assert_mentions(
        run(&["why", "--from-file", &file, "prod"]).await.success(),
        &["Cluster pre-drain-hook/prod", "changing for"],
    );
    assert_fails(&run(&["why", "--from-file", &file, "staging"]).await, 1, &["no Cluster staging"]);
    assert_fails(&run(&["why", "--from-file", &file, "typo.yaml"]).await, 1, &["cannot read typo.yaml"]);
    // Tests run in the crate's folder.
    assert_fails(&run(&["why", "--from-file", &file, "tests"]).await, 2, &["can be a file or a Cluster"]);
}

#[tokio::test]
async fn a_snapshot_of_format_1_still_opens() {
    let output = run(&["why", "prod", "-f", "tests/it/cli/snapshot-format-1.json"]).await;
    assert_mentions(output.success(), &["AWSCluster prod  [1] MISSING_REFERENCE", "team-account is gone"]);
}

const HOSTILE: &str = "a\u{1b}[2Jb\u{9b}31mc\u{202e}d\u{2066}e\u{7}f\rg\u{7f}h";

#[track_caller]
fn assert_harmless(output: &Output) {
    let text = format!("{}{}", output.stdout, output.stderr);
    assert!(text.contains("[2Jb"), "the text was not shown at all: {output:?}");
    assert!(
        !text.contains(|character: char| HOSTILE.contains(character) && !character.is_ascii_graphic()),
        "{output:?}"
    );
}

#[tokio::test]
async fn control_characters_never_reach_the_terminal() {
    let objects = hooked([(HOSTILE.into(), HOSTILE.into())].into_iter());
    for arguments in ["why prod", "why", "why prod -o json", "snapshot"] {
        assert_harmless(&reading(&objects, arguments).run().await);
    }
    let answer = reading(&objects, "why prod -o json").run().await.json();
    assert!(answer.to_string().contains("\u{9b}31mc\u{202e}"), "JSON keeps its value: {answer}");
    assert_harmless(&run(&["why", "-f", HOSTILE]).await);
    assert_fails(&run(&["why", HOSTILE]).await, 2, &["\u{fffd}"]);

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(format!("{HOSTILE}.json")), "{\"no\": \"objects\"}").unwrap();
    assert_harmless(&run(&["why", "-f", &folder.path().to_string_lossy()]).await);
}

#[tokio::test]
async fn a_pipe_gets_no_colour_and_may_close_early() {
    let why = || {
        Cli::new(["why", "--now", "2027-01-01T00:00:00Z", "-f", &file_of("paused-cluster")])
            .env("TERM", "xterm")
    };
    assert!(!why().run().await.success().contains('\u{1b}'));
    assert!(why().env("CLICOLOR_FORCE", "1").run().await.success().contains('\u{1b}'));
    for mut cli in [why(), Cli::new(["completions", "bash"]), Cli::new(["--help"])] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = cli.command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[tokio::test]
async fn it_works_as_a_kubectl_plugin() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_capi-status"), folder.path().join("kubectl-capi_status"))
        .unwrap();
    let kubectl = async |arguments: &[&str]| {
        let mut command = Command::new(tool("kubectl"));
        command.env_clear().env("PATH", folder.path()).arg("capi-status").args(arguments);
        Process::spawn(&mut command).finish().await
    };
    assert_mentions(kubectl(&["wait", "--help"]).await.success(), &["Usage: kubectl capi-status wait"]);
    let why = kubectl(&["why", "-f", &file_of("foreground-deletion")]).await;
    assert_mentions(why.success(), &["kubectl capi-status why devmachine/"]);
}

#[tokio::test]
async fn a_deleting_namespace_or_provider_is_named_with_what_holds_it() {
    let since = "2026-03-04T10:00:00Z";
    let held = json!({"type": "NamespaceFinalizersRemaining", "status": "True", "message": "finalizers remaining: example.com/a in 1 resource instances"});
    let mut objects = crate::offline::core_crds();
    objects.extend([
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "team-a", "deletionTimestamp": since}, "status": {"conditions": [held]}}),
        json!({"apiVersion": "operator.cluster.x-k8s.io/v1alpha2", "kind": "CoreProvider", "metadata": {
            "name": "cluster-api", "namespace": "capi-system", "deletionTimestamp": since, "finalizers": ["provider.cluster.x-k8s.io"],
        }}),
    ]);
    let dump = json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
    let snapshot = Cli::new(["snapshot", "-f", "-"]).stdin(dump.clone()).run().await.stdout;
    for input in [dump, snapshot] {
        let output = Cli::new(["why", "-f", "-"]).stdin(input).run().await;
        let said = [
            "Namespace team-a: deleting for",
            "example.com/a",
            "CoreProvider capi-system/cluster-api",
            "finalizer provider.cluster.x-k8s.io",
        ];
        assert_mentions(output.success(), &said);
        assert!(!output.stdout.contains("No deletion"), "{}", output.stdout);
    }
}

#[tokio::test]
async fn pauses_and_drains_are_common_causes() {
    for (name, cause) in [("paused-cluster", "PAUSED holds 2"), ("drain-blocked-by-pdb", "DRAIN holds 2")] {
        let recording = Recording::named(name);
        let objects = [recording.objects(), recording.moved_to("second").objects()].concat();
        let dump = json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
        assert_mentions(Cli::new(["why", "-f", "-"]).stdin(dump).run().await.success(), &[cause]);
    }
}

#[tokio::test]
async fn every_command_gets_the_context_unless_it_goes_to_a_workload_cluster() {
    for name in ["cluster-force-removed", "drain-blocked-by-pdb", "foreground-deletion", "controller-down"] {
        for format in ["text", "json"] {
            let output =
                run(&["why", "prod", "--full", "--context", "b", "-o", format, "-f", &file_of(name)]).await;
            let calls: Vec<_> = output.success().split("kubectl -").skip(1).collect();
            let is_aimed = |call: &&str| call.starts_with("-context b ") || call.starts_with("-kubeconfig ");
            assert!(!calls.is_empty() && calls.iter().all(is_aimed), "{name}: {}", output.stdout);
            assert!(!output.stdout.contains("--context b --kubeconfig"), "{name}: {}", output.stdout);
        }
    }
}
