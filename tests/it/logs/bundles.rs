//! Logs as files, and the folders that people are sent.

use std::{fs, path::Path};

use serde_json::{Value, json};

use super::*;
use crate::support::{Output, run, text};

async fn why(path: &Path, more: &[&str]) -> Output {
    run(&[&["why", "prod", "-n", NAMESPACE, "-o", "json", "-f", path.to_str().unwrap()], more].concat()).await
}

fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

#[tokio::test]
async fn the_recordings_folder_names_the_policy_and_its_objects_alone_do_not() {
    let recording = Recording::only_in_logs();
    let answer = why(&recording.file(""), &[]).await.json();
    assert!(names_the_policy(&answer), "{answer}");
    assert_eq!(answer["deleting"]["blockers"][0]["evidence"][0]["source"], "LOG");
    assert!(!why(&recording.file("snapshot.yaml.gz"), &[]).await.success().contains(POLICY_MESSAGE));
    let later = why(&recording.file(""), &["--now", "2027-01-02T16:00:00Z"]).await;
    assert!(!later.success().contains(POLICY_MESSAGE), "an error that has stopped is no cause");
}

#[tokio::test]
async fn a_log_may_be_saved_by_powershell_and_a_misnamed_one_gets_a_hint() {
    let (recording, folder) = (Recording::only_in_logs(), tempfile::tempdir().unwrap());
    let objects = recording.file("snapshot.yaml.gz");
    let text = format!("\u{feff}{}", recording.core_log().replace('\n', "\r\n"));
    let [log, misnamed] = ["manager.log", "manager.txt"].map(|name| folder.path().join(name));
    for path in [&log, &misnamed] {
        write(path, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    }
    assert!(names_the_policy(&why(&objects, &["-f", log.to_str().unwrap()]).await.json()));
    assert!(why(&objects, &["-f", misnamed.to_str().unwrap()]).await.stderr.contains("ends in .log"));
}

#[tokio::test]
async fn their_logs_change_no_other_recordings_blockers() {
    for recording in Recording::changes() {
        let (objects, logs) = (recording.file("snapshot.yaml.gz"), recording.file("logs"));
        let command =
            ["why", "prod", "-n", recording.namespace(), "-o", "json", "--now", &recording.expected.taken_at];
        let without = [&command[..], &["-f", objects.to_str().unwrap()]].concat();
        let with = [&without[..], &["-f", logs.to_str().unwrap()]].concat();
        let (without, with) = tokio::join!(run(&without), run(&with));
        assert_eq!(blockers(&with.json()), blockers(&without.json()), "{}", recording.name);
    }
}

#[tokio::test]
async fn each_kind_of_bundle_opens() {
    let recording = Recording::only_in_logs();
    let pod = "capi-controller-manager-5d9-x";
    for (objects, log) in [
        (
            "clusters/a/resources/NS/KIND/NAME.yaml",
            format!("clusters/a/logs/capi-system/capi-controller-manager/{pod}/manager.log"),
        ),
        (
            "namespaces/NS/v1/KIND/NAME.yaml",
            format!("namespaces/capi-system/v1/pod/{pod}/manager/current.log"),
        ),
        (
            "image/namespaces/NS/group/KIND.yaml",
            format!("image/namespaces/capi-system/pods/{pod}/manager/manager/logs/current.log"),
        ),
        (
            "cluster-resources/custom-resources/KIND/NS.json",
            format!("cluster-resources/pods/logs/capi-system/{pod}/manager.log"),
        ),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let mut files = std::collections::BTreeMap::<_, Vec<&Value>>::new();
        for object in recording.objects() {
            let path = objects
                .replace("NS", object["metadata"]["namespace"].as_str().unwrap_or("cluster"))
                .replace("KIND", text(object, "/kind"))
                .replace("NAME", text(object, "/metadata/name"));
            files.entry(path).or_default().push(object);
        }
        for (path, items) in files {
            let content = match &items[..] {
                [one] if objects.contains("NAME") => json!(one),
                _ if path.ends_with(".json") => json!(items),
                _ => json!({"apiVersion": "v1", "kind": "List", "items": items}),
            };
            write(&folder.path().join(path), content.to_string());
        }
        write(&folder.path().join(log), recording.core_log());
        let template = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: prod, namespace: policy-denies-deletion}";
        for (name, content) in [
            ("repository/cluster-template.yaml", template),
            ("repository/components.yaml", "image: ${IMAGE}\n\t: {"),
            ("version.json", "{\"major\": \"1\"}"),
            ("junit.xml", "<testsuites/>"),
            ("machines/a/kubelet.log", "Jan 02 15:00:00 a kubelet[1]: started"),
        ] {
            write(&folder.path().join(name), content);
        }
        let answer = why(folder.path(), &[]).await;
        assert!(names_the_policy(&answer.json()), "{objects}: {answer:?}");
    }
}

#[tokio::test]
async fn nothing_leaks_and_a_snapshot_has_logs_only_on_request() {
    let (recording, folder) = (Recording::only_in_logs(), tempfile::tempdir().unwrap());
    write(&folder.path().join("objects.yaml"), recording.snapshot_yaml());
    write(
        &folder.path().join("manager.log"),
        log_with_secrets(&recording).replace("denied request", "denied \\u001b[2J"),
    );
    let path = folder.path().to_str().unwrap();
    for (command, has_log) in [
        (&["why", "-A", "--full"][..], true),
        (&["why", "-A", "-o", "json"], true),
        (&["snapshot", "-A", "--with-logs"], true),
        (&["snapshot", "-A"], false),
    ] {
        let output = run(&[command, &["-f", path]].concat()).await;
        assert_eq!(output.success().contains(POLICY_MESSAGE), has_log, "{command:?}");
        assert!(!output.stdout.contains('\u{1b}'));
        assert_no_leak(&format!("{output:?}"));
    }
    let snapshot = tempfile::NamedTempFile::new().unwrap();
    write(snapshot.path(), run(&["snapshot", "-n", NAMESPACE, "--with-logs", "-f", path]).await.success());
    assert!(names_the_policy(&why(snapshot.path(), &[]).await.json()));
}
