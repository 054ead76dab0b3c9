//! `--from-file` on what people really have.

use capi_status::{
    domain::object::decode::Decoder,
    source::files::{self, Dump},
};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{offline::*, support::*};

const WARNING: &str =
    "Warning: cluster.x-k8s.io/v1beta1 Cluster is deprecated; use cluster.x-k8s.io/v1beta2 Cluster\n";

fn recording() -> &'static Recording {
    Recording::named("infra-cluster-error")
}

fn read(parts: &[&[u8]]) -> anyhow::Result<Value> {
    let mut dump = Dump::default();
    parts.iter().try_for_each(|part| dump.add(part, &Decoder::default()))?;
    Ok(answers(&dump.diagnose(files::Options::default())?.fleet()))
}

#[test]
fn every_way_of_saving_a_dump_gives_the_same_answer() {
    let (objects, yaml) = (recording().objects(), recording().snapshot_yaml());
    let expected = read(&[yaml.as_bytes()]).unwrap();
    let each = |separator: &str| {
        objects
            .iter()
            .map(|object| serde_saphyr::to_string(object).unwrap())
            .collect::<Vec<_>>()
            .join(separator)
    };
    let list = |objects: &[Value]| json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
    let utf16: Vec<u8> =
        format!("\u{feff}{}", yaml.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        ("a JSON list", list(objects).into_bytes()),
        ("a JSON array", json!(objects).to_string().into_bytes()),
        ("JSON lines", objects.iter().map(|object| format!("{object}\n")).collect::<String>().into_bytes()),
        ("YAML documents", format!("---\n# a comment\n---\n{}---\n", each("---\n")).into_bytes()),
        ("a byte order mark", format!("\u{feff}{}", list(objects)).into_bytes()),
        ("PowerShell's UTF-16", utf16),
        ("kubectl's warnings", format!("$ kubectl get -o yaml\n{WARNING}{WARNING}{yaml}").into_bytes()),
        (
            "kubectl's log above JSON",
            format!("W0304 10:00:00.1 7 gcp.go:1] old\n{}", list(objects)).into_bytes(),
        ),
        ("a Markdown fence", format!("```yaml\n{yaml}```\n").into_bytes()),
        ("numbers as text", yaml.replace("eneration: 3\n", "eneration: '3'\n").into_bytes()),
        ("numbers with a point", yaml.replace("eplicas: 1\n", "eplicas: 1.0\n").into_bytes()),
    ];
    for (form, bytes) in forms {
        assert_eq!(read(&[&bytes]).unwrap(), expected, "{form}");
    }
    let (first, second) = (list(&objects[..20]), list(&objects[10..]));
    assert_eq!(
        read(&[first.as_bytes(), second.as_bytes(), list(&[]).as_bytes()]).unwrap(),
        expected,
        "overlapping files"
    );

    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("more")).unwrap();
    for (name, text) in
        [("a.json", &*first), ("more/b.YAML", &second), ("notes.txt", "x"), ("values.yaml", "replicas: 2")]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let source =
        files::open(&[folder.path().into()], &Decoder::default(), files::Options::default()).unwrap();
    assert_eq!(answers(&source.fleet), expected, "a folder");
}

#[test]
fn input_that_is_not_a_dump_names_the_cause() {
    let cluster =
        "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: prod, namespace: a}\n";
    let refusals = [
        (String::new(), "no Kubernetes objects"),
        ("NAME   PHASE\nprod   Deleting\n".into(), "no Kubernetes objects"),
        ("apiVersion: v1\nkind: List\nitems: []\n".into(), "no Cluster API objects"),
        ("apiVersion: v1\nkind: Pod\nmetadata: {name: p}\n".into(), "no Cluster API objects"),
        (r#"{"apiVersion": "v1", "kind": "List", "items": [{"#.into(), "cut off"),
        ("Name:  prod\nStatus:\n  Message:  * Deleting: x\n* NodeHealthy: y\n".into(), "kubectl describe"),
        (
            format!("{WARNING}Error from server (Forbidden): machines is forbidden\n{cluster}"),
            "line 2 is an error from kubectl",
        ),
        (cluster.replace("kind: ", "kind:\u{a0}"), "no-break spaces"),
        (format!("{cluster}{cluster}"), "put a line with ---"),
        (format!("{cluster}---\nkind: Machine\n"), "the entry after Cluster a/prod"),
        (cluster.replace(", namespace: a", ""), "no metadata.namespace"),
        (format!("{cluster}spec: {{token: {PLANTED_TOKEN}\n  x: ["), "not valid YAML"),
        (r#"{"kind": "List", "items": [], "capiStatus": {"format": 99}}"#.into(), "upgrade capi-status"),
    ];
    for (text, cause) in refusals {
        let error = format!("{:#}", read(&[text.as_bytes()]).unwrap_err());
        assert!(error.contains(cause) && !error.contains(PLANTED_TOKEN), "{text:?} gives {error}");
    }
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(files::MAX_FILE_BYTES + 1).unwrap();
    let error =
        files::open(&[file.path().into()], &Decoder::default(), files::Options::default()).err().unwrap();
    assert!(format!("{error:#}").contains("larger than the limit of 256 MiB"));
}

#[test]
fn aliases_past_the_limit_are_refused_and_a_fault_has_one_place() {
    let error = |yaml: &str| {
        files::Dump::default().add(yaml.as_bytes(), &Decoder::default()).unwrap_err().to_string()
    };
    let bomb =
        format!("a: &a {}\nb: &b [{}]\nc: [{}]", "x".repeat(500_000), "*a,".repeat(9), "*b,".repeat(9));
    assert_eq!(error(&bomb), "its aliases add more than the limit of 16 MiB of text");
    assert!(error("a:\n  b:\n    c: 1\n    c: 2\n").ends_with("acceptable at line 4, column 5"));
}

#[test]
fn a_kind_that_the_dump_leaves_out_is_not_taken_as_gone() {
    let recording = Recording::named("control-plane-infra-finalizer");
    let is_kept =
        |object: &&Value| !["CustomResourceDefinition", "DevMachine"].contains(&text(object, "/kind"));
    let objects: Vec<_> = recording.objects().iter().filter(is_kept).cloned().collect();
    let deletion = deletions(&diagnose(&objects, None).fleet()).remove(0);
    let blockers: Vec<_> =
        deletion.blockers.iter().map(|it| format!("{} {}", it.kind, spelled(it.cause))).collect();
    assert_eq!(
        (spelled(deletion.state), blockers),
        ("UNKNOWN".into(), vec!["DevMachine NOT_VISIBLE".into()])
    );
}

#[tokio::test]
async fn a_dump_is_judged_when_it_was_saved_and_a_snapshot_keeps_its_time_and_threshold() {
    let recording = Recording::named("cluster-finalizer");
    let deleted: Timestamp =
        text(recording.object("Cluster", "prod"), "/metadata/deletionTimestamp").parse().unwrap();
    let after = |minutes| deleted + SignedDuration::from_mins(minutes);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, recording.snapshot_yaml()).unwrap();
    let path = file.path().to_str().unwrap();
    let why = async |arguments: &[&str], input: &str| {
        let output = Cli::new(["why", "prod", "-o", "json"].iter().chain(arguments))
            .stdin(input.to_string())
            .run()
            .await;
        (text(&output.json(), "/deleting/state").to_string(), output.stderr)
    };

    for (minutes, expected) in [(10, "WAITING"), (20, "STUCK")] {
        file.as_file().set_modified(after(minutes).into()).unwrap();
        let (state, note) = why(&["-f", path], "").await;
        assert_eq!(state, expected);
        assert!(
            note.contains(&format!("{}, when it was last modified; give another with --now", after(minutes))),
            "{note}"
        );
    }
    let (state, note) = why(&["-f", "-"], &recording.snapshot_yaml()).await;
    assert!(state == "STUCK" && note.contains("the present"), "{state} {note}");
    assert_eq!(
        why(&["--now", &after(10).to_string(), "-f", path], "").await,
        ("WAITING".into(), String::new())
    );

    let snapshot = run(&["snapshot", "--stuck-after", "1h", "-f", path]).await.stdout;
    assert_eq!(why(&["-f", "-"], &snapshot).await, ("WAITING".into(), String::new()));
    assert_eq!(why(&["--stuck-after", "15m", "-f", "-"], &snapshot).await.0, "STUCK");
}
