//! The chart's alerts and dashboard, evaluated by Prometheus itself.

use std::{collections::BTreeSet, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::release::*;
use crate::support::*;

/// A folder that holds the chart's alerts as `rules.json`, and the chart's objects.
async fn rules_folder(args: &[&str]) -> (TempDir, Vec<Value>) {
    let release = ["--name-template=capi-status", "--namespace=platform", "--set=alerts.enabled=true"];
    let (folder, objects) = (TempDir::new().unwrap(), render(&[&release, args].concat()).await);
    let rules = &of_kind(&objects, "PrometheusRule").next().unwrap()["spec"];
    fs::write(folder.path().join("rules.json"), rules.to_string()).unwrap();
    (folder, objects)
}

#[tokio::test]
async fn the_alerts_pass_promtools_tests() {
    for (args, tests) in
        [(&[][..], include_str!("fleet-alerts.yaml")), (&[EVERYTHING], include_str!("cluster-alerts.yaml"))]
    {
        let (folder, _) = rules_folder(args).await;
        fs::write(folder.path().join("tests.yaml"), tests).unwrap();
        let mut promtool = isolated(tool("promtool"));
        promtool.args(["test", "rules", "tests.yaml"]).current_dir(&folder);
        Process::spawn(&mut promtool).finish().await.success();
    }
}

/// Scrapes each second, with the labels that the Prometheus Operator gives the ServiceMonitor's targets.
fn scrape_config(monitor: &Value, replicas: &[Service]) -> Value {
    let endpoint = &monitor["spec"]["endpoints"][0];
    let mut labels =
        json!({"namespace": monitor["metadata"]["namespace"], "service": monitor["metadata"]["name"]});
    for rule in items(&endpoint["relabelings"]) {
        labels[text(rule, "/targetLabel")] = rule["replacement"].clone();
    }
    let targets: Vec<_> = replicas.iter().map(|it| it.admin().url().replace("http://", "")).collect();
    json!({
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": ["rules.json"],
        "scrape_configs": [{
            "job_name": "capi-status",
            "metrics_path": endpoint["path"],
            "honor_labels": endpoint["honorLabels"],
            "static_configs": [{"targets": targets, "labels": labels}],
        }],
    })
}

async fn assert_has_result(prometheus: &Client, query: &str) {
    let path = format!("/api/v1/query?{}", serde_urlencoded::to_string([("query", query)]).unwrap());
    eventually(query, async || {
        let answer = prometheus.get(&path).await.success();
        if items(&answer["data"]["result"]).count() > 0 { Ok(()) } else { Err(answer) }
    })
    .await;
}

#[tokio::test]
async fn two_teams_stuck_clusters_raise_two_alerts_and_fill_the_dashboard() {
    let server = super::audited().await;
    for (recording, team) in [("paused-cluster", "red"), ("machine-that-nobody-deletes", "blue")] {
        let namespace = format!("team-{team}");
        server.load(Recording::named(recording).moved_to(&namespace).objects()).await;
        server
            .kubectl(&["label", "cluster", "prod", "-n", &namespace, &format!("team={team}")])
            .await
            .success();
    }
    let values = "--set=metricsLabels={team},namespaces={team-red,team-blue}";
    let release = Release::install(server, "platform", &[values]).await;
    let replicas = [release.replica().await.start().await, release.replica().await.start().await];

    let monitoring = "--set=serviceMonitor.enabled=true,dashboard.enabled=true,alerts.rules.ClusterAPIDeletionStuck.for=0s";
    let (folder, objects) = rules_folder(&[values, monitoring]).await;
    let config = scrape_config(of_kind(&objects, "ServiceMonitor").next().unwrap(), &replicas);
    fs::write(folder.path().join("prometheus.yml"), config.to_string()).unwrap();
    let port = Port::reserve();
    let address = format!("--web.listen-address=127.0.0.1:{}", port.number);
    let flags = [&address, "--config.file=prometheus.yml", "--storage.tsdb.path=data"];
    let _process = Process::spawn(isolated(tool("prometheus")).args(flags).current_dir(&folder));
    let prometheus = Client::new(&port.url("http"), None);
    eventually_eq(true, async || prometheus.answers("/-/ready").await).await;

    assert_has_result(&prometheus, "count(capi_status_cluster_state) == 4").await;
    let expected = [("blue", "ORPHANED"), ("red", "PAUSED")].map(|(team, cause)| {
        let namespace = format!("team-{team}");
        json!({
            "labels": {
                "alertname": "ClusterAPIDeletionStuck", "severity": "warning", "service": "capi-status",
                "namespace": namespace, "name": "prod", "label_team": team,
            },
            "annotations": {
                "summary": format!("A deletion is stuck in cluster {namespace}/prod: {cause}"),
                "description": format!("For the blockers and the way out, run: capi-status why prod -n {namespace}"),
            },
        })
    });
    eventually_eq(expected, async || {
        let answer = prometheus.get("/api/v1/alerts").await.success();
        let firing = items(&answer["data"]["alerts"]).filter(|alert| alert["state"] == "firing");
        let mut alerts: Vec<_> =
            firing.map(|it| json!({"labels": it["labels"], "annotations": it["annotations"]})).collect();
        alerts.sort_by_key(|alert| text(alert, "/labels/namespace").to_owned());
        alerts
    })
    .await;

    // Without its comparison or `absent`, each of the other alerts must find series in a real scrape.
    let (_, for_the_fleet) = rules_folder(&[]).await;
    let rules = of_kind(&objects, "PrometheusRule").chain(of_kind(&for_the_fleet, "PrometheusRule"));
    let expressions =
        rules.flat_map(|it| items(&it["spec"]["groups"][0]["rules"])).map(|it| text(it, "/expr"));
    let selectors = expressions.map(|it| it.rsplit('(').next().unwrap().split(')').next().unwrap());
    for selector in selectors.filter(|it| !it.contains("cluster_state")).collect::<BTreeSet<_>>() {
        assert_has_result(&prometheus, selector).await;
    }

    let config_map = of_kind(&objects, "ConfigMap").next().unwrap();
    assert_eq!(config_map["metadata"]["labels"]["grafana_dashboard"], "1");
    let dashboard: Value = serde_json::from_str(text(config_map, "/data/capi-status.json")).unwrap();
    let targets: Vec<_> = items(&dashboard["panels"]).flat_map(|panel| items(&panel["targets"])).collect();
    assert!(targets.len() > 10);
    for target in targets {
        let query = text(target, "/expr").replace("$job", "capi-status").replace("$__rate_interval", "1m");
        assert_has_result(&prometheus, &query).await;
    }
}
