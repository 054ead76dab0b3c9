//! What a scrape says, and what it does not.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    offline::{core_crds, crd},
    support::{Client, Flavour, Recording, Service, eventually_eq, text},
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

    let documented = include_str!("../../docs/metrics.md");
    for line in service.get("/metrics").await.text.lines().filter_map(|line| line.strip_prefix("# TYPE ")) {
        assert!(
            documented.contains(&format!("`{}`", line.split(' ').next().unwrap())),
            "{line} is not documented"
        );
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
