//! What a scrape says, and what it does not.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    offline::{core_crds, crd},
    support::{Client, Flavour, Recording, Reply, Service, eventually_eq, run, text},
};

/// By name and labels, without the prefix.
pub async fn scrape(client: &Client) -> BTreeMap<String, f64> {
    let text = client.get("/metrics").await.text;
    assert!(text.ends_with("# EOF\n"), "{text}");
    let samples =
        text.lines().filter(|line| !line.starts_with('#')).map(|line| line.rsplit_once(' ').unwrap());
    samples
        .map(|(series, value)| (series.strip_prefix("capi_status_").unwrap().into(), value.parse().unwrap()))
        .collect()
}

#[tokio::test]
async fn a_scrape_without_a_token_has_every_figure_and_no_tenants_name() {
    let recording = Recording::named("controller-down");
    let server = Flavour::ControllerDown.server().await;
    let service = Service::watching(
        server,
        &["--auth", "kubernetes", "--stuck-after", "0s", "-n", recording.namespace()],
    )
    .await;
    let admin = service.with_token(server.admin_token());
    let cluster = admin.get("/api/v1/namespaces/controller-down/clusters/prod").await.success();
    let mut stream = admin.sse("/api/v1/watch?feed=deletions").await;
    stream.next_json().await;

    let series = scrape(&service).await;
    let deletion = &cluster["deleting"];
    let (state, provider) = (text(deletion, "/state"), text(deletion, "/blockers/0/provider"));
    for (name, expected) in [
        (
            r#"http_request_duration_seconds_count{route="/api/v1/namespaces/{namespace}/clusters/{name}",status="200"}"#,
            1,
        ),
        ("streams", 1),
        (r#"watch_current{group="cluster.x-k8s.io",kind="Machine"}"#, 1),
        (r#"watch_stale_seconds{group="cluster.x-k8s.io",kind="Machine"}"#, 0),
        (&format!(r#"deletions{{state="{state}"}}"#), 1),
        (r#"deletions{state="PROGRESSING"}"#, 0),
        (r#"blockers{cause="CONTROLLER_UNAVAILABLE"}"#, deletion["blockers"].as_array().unwrap().len()),
        (r#"blockers{cause="DRAIN"}"#, 0),
        (&format!(r#"provider_healthy{{provider="{provider}"}}"#), 0),
        (r#"provider_healthy{provider="cluster-api"}"#, 1),
    ] {
        assert_eq!(series.get(name), Some(&(expected as f64)), "{name} in {series:#?}");
    }
    let age = jiff::Timestamp::now().duration_since(text(deletion, "/since").parse().unwrap()).as_secs_f64();
    assert!(
        (series[&format!(r#"oldest_deletion_age_seconds{{state="{state}"}}"#)] - age.max(0.0)).abs() < 60.0
    );
    for name in series.keys() {
        assert!(!name.contains("controller-down") && !name.contains("prod"), "{name}");
    }

    drop(stream);
    eventually_eq(0.0, async || scrape(&service).await["streams"]).await;
}

#[tokio::test]
async fn callers_cannot_add_series() {
    let service = Service::start(&["--demo"]).await;
    let ask = async |word: usize| {
        service.get(&format!("/{word}")).await;
        service.get(&format!("/api/v1/namespaces/{word}/objects/Kind{word}/{word}?{word}")).await;
        service.graphql(&format!("query Q{word} {{ a{word}: __typename }}"), json!({})).await;
        scrape(&service).await.into_keys().collect::<Vec<_>>()
    };
    ask(0).await;
    assert_eq!(ask(1).await, ask(2).await);
}

#[tokio::test]
async fn provider_names_are_escaped_and_bounded() {
    let hostile = "a\"} 1\ninjected{b=\"\\";
    let names = (0..150).map(|number| format!("provider-{number}")).chain([hostile.into()]);
    let deployments = names.enumerate().map(|(number, name)| {
        let metadata = json!({"name": format!("d{number}"), "namespace": "a", "labels": {"cluster.x-k8s.io/provider": name}});
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata})
    });
    let odd_kind = crd("infrastructure.cluster.x-k8s.io", "Odd\"Kind", hostile);
    let dump: Value = core_crds().into_iter().chain(deployments).chain([odd_kind]).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, dump.to_string()).unwrap();
    let series = scrape(&*Service::start(&["--from-file", file.path().to_str().unwrap()]).await).await;

    assert!(series.contains_key(r#"provider_healthy{provider="a\"} 1\ninjected{b=\"\\"}"#), "{series:#?}");
    assert!(series.keys().any(|name| name.contains(r#"kind="Odd\"Kind""#)), "{series:#?}");
    assert_eq!(series.keys().filter(|name| name.starts_with("provider_healthy")).count(), 100);
}

const ADMIN: &str = "--admin-listen=127.0.0.1:0";

async fn cluster_series(client: &Client) -> Vec<String> {
    scrape(client).await.into_keys().filter(|name| name.starts_with("cluster_state")).collect()
}

#[tokio::test]
async fn every_metric_is_documented() {
    let service = Service::start(&["--demo", ADMIN, "--cluster-metrics"]).await;
    let documented = include_str!("../../docs/metrics.md");
    for line in
        service.admin().get("/metrics").await.text.lines().filter_map(|line| line.strip_prefix("# TYPE "))
    {
        assert!(
            documented.contains(&format!("`{}`", line.split(' ').next().unwrap())),
            "{line} is not documented"
        );
    }
}

#[tokio::test]
async fn clusters_are_named_only_on_the_admin_port_and_only_on_request() {
    for (flag, is_on) in
        [("--metrics-label=", false), ("--cluster-metrics", true), ("--metrics-label=team", true)]
    {
        let service = Service::start(&["--demo", ADMIN, flag]).await;
        assert_eq!(!cluster_series(&service.admin()).await.is_empty(), is_on, "{flag}");
        assert_eq!(cluster_series(&service).await, [""; 0], "{flag}");
        let by_other_name =
            service.admin().request(http::Method::GET, "/metrics").header("host", "other.example");
        assert_eq!(Reply::to(by_other_name).await.status, if is_on { 403 } else { 200 }, "{flag}");
    }
}

#[tokio::test]
async fn a_cluster_that_needs_attention_has_one_series() {
    for (name, stuck_after, expected) in [
        ("paused-machine", "15m", Some(("STUCK", "DELETION", "PAUSED"))),
        ("drain-blocked-by-pdb", "15m", Some(("WAITING", "DELETION", "DRAIN"))),
        ("drain-blocked-by-pdb", "0s", Some(("STUCK", "DELETION", "DRAIN"))),
        ("workers-never-join", "0s", Some(("STUCK", "CHANGE", "NODE_NOT_JOINED"))),
        ("upgrade-deferred", "0s", Some(("WAITING", "CHANGE", "HELD"))),
        ("cluster-force-removed", "0s", Some(("STUCK", "DELETION", "MISSING_REFERENCE"))),
        ("clean-teardown", "15m", None),
        ("clean-upgrade", "15m", None),
    ] {
        let recording =
            Recording::all().iter().chain(Recording::changes()).find(|it| it.name == name).unwrap();
        let file = recording.file("snapshot.yaml.gz");
        let (file, now) = (file.to_str().unwrap(), &recording.expected.taken_at);
        let flags = ["-f", file, "--now", now, "--stuck-after", stuck_after, ADMIN, "--cluster-metrics"];
        let expected = expected.map(|(state, activity, cause)| {
            let namespace = recording.namespace();
            format!(
                r#"cluster_state{{namespace="{namespace}",name="prod",state="{state}",activity="{activity}",cause="{cause}"}}"#
            )
        });
        assert_eq!(
            cluster_series(&Service::start(&flags).await.admin()).await,
            expected.as_slice(),
            "{name}"
        );
    }
}

#[tokio::test]
async fn leftovers_an_unseen_kind_and_an_object_of_no_cluster_have_series() {
    let object = |kind: &str, name: &str, labels: Value, spec: Value| {
        let metadata = json!({"name": name, "namespace": "a", "labels": labels});
        json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": kind, "metadata": metadata, "spec": spec})
    };
    let unseen = json!({"infrastructureRef": {"apiGroup": "acme.example", "kind": "Rack", "name": "r"}});
    let mut stray = object("Machine", "stray", json!({}), json!({}));
    stray["metadata"]["deletionTimestamp"] = "2020-01-01T00:00:00Z".into();
    stray["metadata"]["finalizers"] = json!(["backup.example.com/snapshot"]);
    let mut blind = object("Cluster", "blind", json!({"example.com/team": "x\"y", "other": "z"}), unseen);
    blind["metadata"]["deletionTimestamp"] = "2020-01-01T00:00:00Z".into();
    blind["metadata"]["finalizers"] = json!(["cluster.cluster.x-k8s.io"]);
    let left = object("Machine", "left", json!({}), json!({"clusterName": "gone"}));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!([blind, left, stray]).to_string()).unwrap();
    let service =
        Service::start(&["-f", file.path().to_str().unwrap(), ADMIN, "--metrics-label=example.com/team"])
            .await;
    assert_eq!(
        cluster_series(&service.admin()).await,
        [
            r#"name="",state="STUCK",activity="DELETION",cause="FOREIGN_FINALIZER",label_example_com_team="""#,
            r#"name="blind",state="UNKNOWN",activity="DELETION",cause="NOT_VISIBLE",label_example_com_team="x\"y""#,
            r#"name="gone",state="LEFTOVERS",activity="",cause="",label_example_com_team="""#,
        ]
        .map(|labels| format!(r#"cluster_state{{namespace="a",{labels}}}"#))
    );
}

#[tokio::test]
async fn the_admin_port_has_only_probes_and_metrics_and_answers_when_the_main_one_is_full() {
    let service = Service::options().args(&["--demo", ADMIN, "--max-connections=0"]).start_unready().await;
    let admin = service.admin();
    eventually_eq(true, async || admin.answers("/readyz").await).await;
    assert!(!service.answers("/healthz").await);
    for (path, status) in
        [("/healthz", 200), ("/metrics", 200), ("/", 404), ("/api/v1/clusters", 404), ("/graphql", 404)]
    {
        assert_eq!(admin.get(path).await.status, status, "{path}");
    }
}

#[tokio::test]
async fn flags_that_cannot_work_are_refused() {
    for (flags, complaint) in [
        (&["--cluster-metrics"][..], "add --admin-listen"),
        (&["--metrics-label=team"], "add --admin-listen"),
        (&[ADMIN, "--metrics-label=team=a"], "is not the key of a label"),
        (&[ADMIN, "--metrics-label=a.b,a-b"], "would both be label_a_b"),
    ] {
        let output = run(&[&["serve", "--demo", "--listen=127.0.0.1:0"], flags].concat()).await;
        assert!(output.code == Some(2) && output.stderr.contains(complaint), "{output:?}");
    }
}
