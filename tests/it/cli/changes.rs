//! Creations, scalings, upgrades and repairs on a real API server, over every interface.

use std::collections::BTreeSet;

use futures::future::join_all;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::{
    Mode, assert_fails, assert_mentions,
    manual::{PIPELINES, blocks, shell},
    members, until_it_says,
};
use crate::{changes::judged_at, live::cluster_path, support::*};

/// With this, a trace's old times make nothing overdue.
const PATIENT: &str = "100000h";

fn is_legacy(recording: &Recording) -> bool {
    recording.name.starts_with("v1.10-")
}

fn shift_times(value: &mut Value, by: SignedDuration) {
    match value {
        Value::String(text) => {
            if let Ok(time) = text.parse::<Timestamp>() {
                // Kubernetes wants exactly six digits in the times that have a fraction.
                let digits = if text.contains('.') { 6 } else { 0 };
                *text = format!("{:.digits$}", time + by);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| shift_times(item, by)),
        Value::Object(fields) => fields.values_mut().for_each(|field| shift_times(field, by)),
        _ => {}
    }
}

/// A server with the recorded changes of one API version, each as old as when it is judged.
async fn start_server(legacy: bool) -> ApiServer {
    let server = ApiServer::start().await;
    let (mut seen, mut objects) = (BTreeSet::new(), Vec::new());
    for recording in Recording::changes().iter().filter(|it| is_legacy(it) == legacy) {
        for object in recording.objects() {
            if seen
                .insert(["/kind", "/metadata/namespace", "/metadata/name"].map(|field| text(object, field)))
            {
                objects.push((judged_at(recording), object.clone()));
            }
        }
    }
    objects
        .iter_mut()
        .for_each(|(judged, object)| shift_times(object, Timestamp::now().duration_since(*judged)));
    server.load(objects.iter().map(|(_, object)| object)).await;
    server
}

async fn server() -> &'static ApiServer {
    static SERVER: OnceCell<ApiServer> = OnceCell::const_new();
    SERVER.get_or_init(|| start_server(false)).await
}

/// A copy of the cluster as it was before its upgrade, and the rows from the patch on.
async fn before_upgrade(namespace: &str) -> (&'static ApiServer, Recording, Vec<Row>) {
    let (server, copy) = (server().await, Recording::named("clean-upgrade").moved_to(namespace));
    let (initial, mut rest): (Vec<_>, Vec<_>) = copy.trace().iter().cloned().partition(Row::is_initial);
    server.replay(&initial).await;
    let patch = rest.iter().position(|row| row.object().is_some_and(|it| it["kind"] == "Cluster")).unwrap();
    server.replay(&rest[..patch]).await;
    (server, copy, rest.split_off(patch))
}

fn initial<'a>(copy: &'a Recording, kind: &str) -> &'a Value {
    copy.trace().iter().filter_map(Row::object).find(|object| object["kind"] == kind).unwrap()
}

async fn service_behind(proxy: &Proxy, namespace: &str) -> Service {
    Service::options()
        .kubeconfig(&proxy.kubeconfig)
        .args(&["-n", namespace, "--stuck-after", PATIENT])
        .start()
        .await
}

#[tokio::test]
async fn every_recording_gives_exactly_its_blockers_live_directly_and_from_its_snapshot() {
    for server in [server().await, &start_server(true).await] {
        let service = Service::watching(server, &[]).await;
        let legacy = !std::ptr::eq(server, self::server().await);
        for recording in Recording::changes().iter().filter(|it| is_legacy(it) == legacy) {
            let (name, namespace) = (&recording.name, recording.namespace());
            let snapshot =
                service.get(&format!("/api/v1/snapshot?namespace={namespace}&cluster=prod")).await.text;
            let answers = [
                ("service", service.get(&cluster_path(recording)).await.success()),
                (
                    "direct",
                    Mode::direct(server.kubeconfig())
                        .run(&format!("why prod -n {namespace} -o json"))
                        .await
                        .json(),
                ),
                (
                    "snapshot",
                    Cli::new(["why", "prod", "-o", "json", "-f", "-"]).stdin(snapshot).run().await.json(),
                ),
            ];
            for (way, cluster) in answers {
                let change = &cluster["reconciling"];
                let blockers: Option<Vec<ExpectedBlocker>> =
                    serde_json::from_value(change["blockers"].clone()).unwrap();
                assert_eq!(
                    blockers.unwrap_or_default(),
                    recording.expected.blockers,
                    "{name}, {way}: {}",
                    cluster["health"]
                );
                assert_eq!(
                    cluster["ready"],
                    name.starts_with("clean-"),
                    "{name}, {way}: {}",
                    cluster["health"]
                );
                for word in &recording.expected.mentions {
                    assert!(
                        text(change, "/message").contains(word),
                        "{name}, {way}: {word} is not in {change}"
                    );
                }
            }
        }
    }
}

#[tokio::test]
async fn waits_that_start_just_after_the_patch_end_only_with_the_upgrade() {
    const NAMESPACE: &str = "waits-upgrade";
    let (server, copy, rows) = before_upgrade(NAMESPACE).await;
    let proxy = Proxy::before(server).await;
    let (service, path) = (service_behind(&proxy, NAMESPACE).await, format!("{}/wait", cluster_path(&copy)));
    service.get(&format!("{path}?for=ready&timeout=0s")).await.success();

    proxy.hold("clusters");
    server.replay(&rows[..1]).await;
    let goals =
        ["ready", "condition=Available", "condition=RollingOut=False", "condition=WorkerMachinesUpToDate"];
    let wait = |goal| format!("wait prod -n {NAMESPACE} --for {goal} --fail-when-stuck");
    let mut commands = Vec::from(goals.map(|goal| Mode::service(service.url()).command(&wait(goal)).spawn()));
    for command in &mut commands {
        until_it_says(command, "Cluster prod has a change that has not reached our cache yet").await;
    }
    let mut direct = Mode::direct(server.kubeconfig())
        .command(&format!("{} --stuck-after {PATIENT}", wait("ready")))
        .spawn();
    until_it_says(&mut direct, "PROGRESSING").await;
    commands.push(direct);
    let client = Client::clone(&service);
    let long_poll = tokio::spawn(async move {
        client
            .request(http::Method::GET, &format!("{path}?for=ready&timeout=5m"))
            .send()
            .await
            .unwrap()
            .status()
    });
    let query = format!(
        r#"subscription {{ wait(name: "prod", namespace: "{NAMESPACE}", for: "ready") {{ outcome reconciling {{ done total }} }} }}"#
    );
    let mut subscription = service.graphql_sse(&query).await;
    assert_eq!(subscription.next_json().await["data"]["wait"]["outcome"], "WAITING");
    proxy.release();

    let is_machine_going =
        |row: &Row| matches!(&row.change, Change::Deleted { object } if object["kind"] == "Machine");
    let (during, end) = rows[1..].split_at(rows[1..].iter().rposition(is_machine_going).unwrap());
    server.replay_paced(during, 20.0).await;
    for command in &mut commands {
        until_it_says(command, "5/5 Machines").await;
    }
    assert!(!long_poll.is_finished());
    server.replay(end).await;

    for output in join_all(commands.iter_mut().map(Process::finish)).await {
        assert_mentions(output.success(), &["Done: "]);
        assert_mentions(&output.stderr, &["PROGRESSING, upgrade, 3/5 Machines: "]);
    }
    assert_eq!(long_poll.await.unwrap(), 200);
    let mut counts = BTreeSet::new();
    let last = loop {
        let update = subscription.next_json().await["data"]["wait"].take();
        counts.extend(update["reconciling"]["done"].as_u64());
        if update["outcome"] != "WAITING" {
            break update;
        }
    };
    assert!(last["outcome"] == "MET" && counts.contains(&3), "{last} after {counts:?}");
}

#[tokio::test]
async fn a_change_in_any_one_delayed_watch_keeps_a_wait_from_being_met() {
    let (server, copy, _) = before_upgrade("waits-lag").await;
    let proxy = Proxy::before(server).await;
    let service = service_behind(&proxy, "waits-lag").await;
    let look = async || {
        let reply = service.get(&format!("{}/wait?for=ready&timeout=0s", cluster_path(&copy))).await;
        (reply.status, text(&reply.json, "/message").to_owned())
    };
    let lags = |object: &Value| {
        let (kind, name) = (text(object, "/kind"), text(object, "/metadata/name"));
        (503, format!("{kind} {name} has a change that has not reached our cache yet"))
    };
    let settles =
        async || eventually_eq((200, "Cluster prod is ready".to_owned()), async || look().await).await;
    for (kind, plural) in [
        ("ClusterClass", "clusterclasses"),
        ("KubeadmControlPlane", "kubeadmcontrolplanes"),
        ("MachineDeployment", "machinedeployments"),
        ("MachineSet", "machinesets"),
        ("Machine", "machines"),
    ] {
        settles().await;
        proxy.hold(plural);
        let (original, mut newer) = (initial(&copy, kind), initial(&copy, kind).clone());
        newer["metadata"]["generation"] = json!(99);
        server.load([&newer]).await;
        assert_eq!(look().await, lags(original));
        server.load([original]).await;
        proxy.release();
    }

    settles().await;
    proxy.hold("machinedeployments");
    let mut added = initial(&copy, "MachineDeployment").clone();
    added["metadata"]["name"] = json!("added");
    server.load([&added]).await;
    assert_eq!(look().await, lags(&added));
    server.remove([&added, initial(&copy, "MachineDeployment")]).await;
    assert_eq!(look().await, lags(initial(&copy, "MachineDeployment")));
}

#[tokio::test]
async fn a_wait_can_start_before_its_cluster_exists_or_while_the_cache_has_an_earlier_one() {
    let (server, copy, _) = before_upgrade("waits-early").await;
    let (cluster, mut earlier) = (initial(&copy, "Cluster"), initial(&copy, "Cluster").clone());
    earlier["metadata"]["uid"] = json!("00000000-0000-4000-8000-000000000001");
    earlier["metadata"]["deletionTimestamp"] = json!("2026-01-01T00:00:00Z");
    server.load([&earlier]).await;
    let proxy = Proxy::before(server).await;
    let service = service_behind(&proxy, "waits-early").await;
    let wait = || Mode::service(service.url()).command("wait prod -n waits-early --for ready");
    let refused = wait().run().await;
    assert_eq!(refused.code, Some(1));
    assert_mentions(&refused.stdout, &["Cluster prod is being deleted, so it will never be ready"]);

    proxy.hold("clusters");
    server.remove([&earlier]).await;
    let mut waiting = wait().spawn();
    until_it_says(&mut waiting, "has not reached our cache yet").await;
    proxy.release();
    until_it_says(&mut waiting, "does not exist yet").await;
    server.load([cluster]).await;
    assert_mentions(waiting.finish().await.success(), &["Done: Cluster prod is ready"]);
}

#[tokio::test]
async fn a_stuck_change_is_explained_and_ends_a_wait_with_its_blockers() {
    let server = server().await;
    let (namespace, blocker) =
        ("workers-never-join", &Recording::named("workers-never-join").expected.blockers[0]);
    let service = Service::watching(server, &["-n", namespace, "-n", "upgrade-deferred"]).await;
    for mode in [Mode::direct(server.kubeconfig()), Mode::service(service.url())] {
        for goal in ["ready", "condition=WorkerMachinesReady"] {
            let output = mode.run(&format!("wait prod -n {namespace} --for {goal} --fail-when-stuck")).await;
            assert_eq!(output.code, Some(4), "{output:?}");
            assert_mentions(&output.stdout, &["Stuck: ", &blocker.name, "NODE_NOT_JOINED", "Remedies"]);
        }
        for target in ["prod".into(), format!("machine/{}", blocker.name), "-o text".into()] {
            let output = mode.run(&format!("why {target} -n {namespace}")).await;
            assert_mentions(output.success(), &["[1] NODE_NOT_JOINED", "Evidence", "Remedies"]);
        }
        let held = mode.run("wait prod -n upgrade-deferred --for ready --fail-when-stuck --timeout 0").await;
        assert_eq!(held.code, Some(3), "{held:?}");
        assert_mentions(&held.stdout, &["HELD"]);
        let misspelt =
            mode.run(&format!("wait prod -n {namespace} --for condition=Availble --timeout 0")).await;
        assert_mentions(&misspelt.stdout, &["has no condition Availble; it has Available, "]);
        assert_fails(&mode.run("wait machine/m -n a --for ready").await, 2, &["only to a Cluster"]);
    }
    let wait = format!("/api/v1/namespaces/{namespace}/clusters/prod/wait?for=ready&failWhenStuck=true");
    let stuck = service.get(&wait).await;
    assert_eq!((stuck.status, text(&stuck.json, "/blockers/0/cause")), (409, "NODE_NOT_JOINED"));
}

#[tokio::test]
async fn the_lists_the_summary_and_the_metrics_cover_changes() {
    let namespaces = ["clean-upgrade", "upgrade-deferred", "workers-never-join", "node-without-provider-id"];
    let service = Service::watching(server().await, &namespaces.map(|it| ["-n", it]).concat()).await;
    let listed = async |filter: &str| {
        let page = service.get(&format!("/api/v1/clusters?{filter}")).await.success();
        page["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| text(it, "/namespace"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(listed("ready=true").await, "clean-upgrade");
    assert_eq!(listed("reconciling=false").await, "clean-upgrade");
    assert_eq!(listed("status=FINE,WAITING").await, "clean-upgrade upgrade-deferred");
    assert_eq!(service.get("/api/v1/clusters?status=STUK").await.status, 400);

    let query = "{ clusters(status: STUCK, ready: false) { totalCount } commonCauses { cause clusters { namespace } deletions { name } }
        summary { statuses { stuck waiting fine } reconciliations { total stuck } } }";
    let answer = service.query(query).await;
    assert_eq!(answer["clusters"]["totalCount"], 2);
    let counts = json!({"statuses": {"stuck": 2, "waiting": 1, "fine": 1}, "reconciliations": {"total": 3, "stuck": 2}});
    assert_eq!(answer["summary"], counts);
    let clusters = json!([{"namespace": "node-without-provider-id"}, {"namespace": "workers-never-join"}]);
    assert_eq!(
        answer["commonCauses"][0],
        json!({"cause": "NODE_NOT_JOINED", "clusters": clusters, "deletions": []})
    );

    let series = [
        r#"reconciliations{state="STUCK"} 2"#,
        r#"clusters_by_status{status="WAITING"} 1"#,
        r#"blockers{cause="HELD"} 1"#,
    ];
    assert_mentions(&service.get("/metrics").await.text, &series);
    let overview = Mode::service(service.url()).run("why -A").await;
    assert_mentions(
        overview.success(),
        &["2 stuck, 1 waiting", "NODE_NOT_JOINED holds 2 clusters", "upgrade-deferred/prod: WAITING"],
    );
    assert!(!overview.stdout.contains("clean-upgrade"), "{}", overview.stdout);
}

#[tokio::test]
async fn printed_commands_go_to_the_cluster_that_was_asked() {
    let server = server().await;
    let kubeconfig = server.kubeconfig_with(|config| {
        config["contexts"][0]["name"] = json!("b");
        config["current-context"] = json!("elsewhere");
    });
    let why = async |format| {
        run(&[
            "why",
            "prod",
            "-n",
            "workers-never-join",
            "--kubeconfig",
            &kubeconfig,
            "--context",
            "b",
            "-o",
            format,
        ])
        .await
    };
    let (answer, printed) = (why("json").await.json(), why("text").await);
    let remedies = answer["reconciling"]["blockers"][0]["remedies"].as_array().unwrap();
    let commands: Vec<_> = remedies.iter().filter_map(|remedy| remedy["command"].as_str()).collect();
    let flags = format!("kubectl --kubeconfig {kubeconfig} --context b ");
    assert!(!commands.is_empty() && commands.iter().all(|command| command.contains(&flags)), "{commands:?}");
    assert_mentions(printed.success(), &commands);
}

#[tokio::test]
async fn the_recipe_creates_upgrades_and_deletes_a_cluster() {
    const NAMESPACE: &str = "waits-recipe";
    let (server, copy, rows) = before_upgrade(NAMESPACE).await;
    let (folder, cluster) = (tempfile::tempdir().unwrap(), initial(&copy, "Cluster"));
    let manifest = json!({"apiVersion": cluster["apiVersion"], "kind": "Cluster", "metadata": {"name": "prod"}, "spec": cluster["spec"]});
    std::fs::write(folder.path().join("cluster.yaml"), manifest.to_string()).unwrap();
    let upgraded = copy.object("Cluster", "prod");
    let mut command = shell(blocks(PIPELINES, "sh")[1], folder.path(), server.kubeconfig());
    command.args(["lifecycle.sh", "prod", NAMESPACE, text(upgraded, "/spec/topology/version")]);
    let mut job = Process::spawn(command.env("CAPI_STATUS_STUCK_AFTER", PATIENT));

    // The test stands in for the controllers. The Cluster's status comes last, or it could undo the delete.
    until_it_says(&mut job, ", upgrade, ").await;
    let of_members: Vec<_> =
        rows.into_iter().filter(|row| row.object().is_some_and(|it| it["kind"] != "Cluster")).collect();
    server.replay(&of_members).await;
    server.load([upgraded]).await;
    until_it_says(&mut job, "objects left").await;
    server.remove(members(&copy)).await;
    assert_eq!(job.finish().await.success().matches("Done: ").count(), 3);
}
