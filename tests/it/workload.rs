//! `--inspect-workloads`, with a second API server as the workload cluster.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::sync::{Mutex, MutexGuard, OnceCell};

use crate::support::*;

const DRAIN: &str = "drain-blocked-by-pdb";
const VOLUMES: &str = "volumes-not-detached";

pub struct WorkloadCluster {
    pub server: ApiServer,
    /// A client certificate that it accepts, as Cluster API's kubeconfigs have.
    admin: Certificate,
    /// The recordings reuse names, so one test at a time has the server.
    turn: Mutex<()>,
    _authority: tempfile::NamedTempFile,
}

impl WorkloadCluster {
    pub async fn shared() -> &'static Self {
        static SHARED: OnceCell<WorkloadCluster> = OnceCell::const_new();
        let start = async || {
            let (admin, authority) = (Certificate::generate(), tempfile::NamedTempFile::new().unwrap());
            std::fs::write(&authority, &admin.authority).unwrap();
            let flag = format!("--client-ca-file={}", authority.path().display());
            let server = ApiServer::options().arg(&flag).start().await;
            let binding = json!({
                "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": "certificate"},
                "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
                "subjects": [{"kind": "User", "name": "rcgen self signed cert"}],
            });
            server.create(&binding).await;
            Self { server, admin, turn: Mutex::default(), _authority: authority }
        };
        SHARED.get_or_init(start).await
    }

    pub async fn holding(&self, recording: &str) -> MutexGuard<'_, ()> {
        let turn = self.turn.lock().await;
        self.server.load(Recording::named(recording).workload().unwrap()).await;
        turn
    }

    pub fn kubeconfig(&self) -> Value {
        let authority = std::fs::read_to_string(self.server.authority_file()).unwrap();
        let user = json!({
            "client-certificate-data": BASE64_STANDARD.encode(&self.admin.certificate),
            "client-key-data": BASE64_STANDARD.encode(&self.admin.key),
        });
        kubeconfig(self.server.url(), &authority, user)
    }
}

fn kubeconfig(server: &str, authority: &str, user: Value) -> Value {
    let cluster = json!({"server": server, "certificate-authority-data": BASE64_STANDARD.encode(authority)});
    json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "admin@prod",
        "contexts": [{"name": "admin@prod", "context": {"cluster": "prod", "user": "admin"}}],
        "clusters": [{"name": "prod", "cluster": cluster}],
        "users": [{"name": "admin", "user": user}],
    })
}

pub fn secret(namespace: &str, kubeconfig: &Value) -> Value {
    let value = BASE64_STANDARD.encode(serde_saphyr::to_string(kubeconfig).unwrap());
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": namespace, "name": "prod-kubeconfig"}, "data": {"value": value}})
}

/// A copy of a recording on a shared management cluster.
struct Scene {
    management: &'static ApiServer,
    recording: Recording,
}

impl Scene {
    async fn new(recording: &str, namespace: &str, kubeconfig: &Value) -> Self {
        let recording = Recording::named(recording).moved_to(namespace);
        let management = recording.shared_server().await;
        management.load(recording.objects()).await;
        management.load([secret(namespace, kubeconfig)]).await;
        Self { management, recording }
    }

    async fn service(&self, more: &[&str]) -> Service {
        Service::watching(
            self.management,
            &[&["--inspect-workloads", "-n", self.recording.namespace()], more].concat(),
        )
        .await
    }

    fn machine(&self) -> &Value {
        self.recording.object("Machine", &self.recording.expected.deleted.name)
    }

    fn machine_path(&self) -> String {
        format!(
            "/api/v1/namespaces/{}/objects/machine/{}",
            self.recording.namespace(),
            self.recording.expected.deleted.name
        )
    }

    fn path(&self) -> String {
        format!("{}/workload", self.machine_path())
    }

    async fn finding(&self, client: &Client) -> Value {
        eventually("the first finding", async || {
            let Reply { status, json, .. } = client.get(&self.path()).await;
            if status == 200 && json["state"] != "PENDING" { Ok(json) } else { Err(json) }
        })
        .await
    }
}

pub fn reasons(workload: &Value) -> Vec<String> {
    let pods = workload["pods"].as_array().unwrap().iter();
    pods.map(|pod| format!("{} {}", text(pod, "/name"), text(pod, "/reason"))).collect()
}

fn claims(count: usize) -> Value {
    (0..count).map(|number| format!("db/data-postgres-{number}")).collect()
}

#[tokio::test]
async fn lists_every_volume_and_drops_them_when_the_wait_ends() {
    let workload = WorkloadCluster::shared().await;
    let scene = Scene::new(VOLUMES, "workload-volumes", &workload.kubeconfig()).await;
    let turn = workload.holding(VOLUMES).await;
    let service = scene.service(&[]).await;
    let finding = scene.finding(&service).await;
    drop(turn);
    let volumes = &finding["volumes"];
    assert_eq!(volumes["claims"], claims(8), "{finding}");
    assert_eq!(volumes["unclaimedVolumes"], json!(["pv-8"]));
    assert_eq!(volumes["unmatchedNodeVolumes"], json!(["kubernetes.io/csi/ebs.csi.aws.com^vol-0ff"]));
    assert_eq!(volumes["unmatchedAttachments"], json!(["pv-deleted"]));
    assert!(text(volumes, "/detachErrors/0/message").ends_with("volume is busy"));
    assert_eq!(volumes["detachErrors"][0]["claim"], "db/data-postgres-4");

    let without = Service::watching(scene.management, &["-n", "workload-volumes"]).await;
    let refused = without.get(&scene.path()).await;
    assert!(refused.status == 404 && refused.text.contains("--inspect-workloads"), "{refused:?}");
    let machine = scene.machine_path();
    assert_eq!(service.get(&machine).await.success(), without.get(&machine).await.success());

    // Not seeing a Machine is no proof that it is in neither phase.
    assert_eq!(service.get(&scene.path().replace("workload-volumes", "unwatched")).await.status, 503);

    let skip = json!({"metadata": {"annotations": {"machine.cluster.x-k8s.io/exclude-wait-for-node-volume-detach": ""}}});
    scene.management.patch(&scene.management.path_of(scene.machine()), &skip).await;
    eventually_eq(404, async || service.get(&scene.path()).await.status).await;
}

#[tokio::test]
async fn lists_the_volumes_that_v1_8_never_names() {
    let (workload, recording) = (WorkloadCluster::shared().await, "v1.8-volumes-not-detached");
    let mut kubeconfig = workload.kubeconfig();
    kubeconfig["users"][0]["user"] = json!({"token": workload.server.admin_token()});
    let scene = Scene::new(recording, "workload-legacy", &kubeconfig).await;
    let _turn = workload.holding(recording).await;
    let finding = scene.finding(&*scene.service(&[]).await).await;
    let expected = json!({
        "claims": claims(5),
        "unclaimedVolumes": ["pv-5"],
        "unmatchedNodeVolumes": ["kubernetes.io/csi/ebs.csi.aws.com^vol-0ff"],
        // v1.8 does not look at attachments.
        "unmatchedAttachments": [],
    });
    for (list, names) in expected.as_object().unwrap() {
        assert_eq!(&finding["volumes"][list], names, "{finding}");
    }
}

#[tokio::test]
async fn lists_every_pod_and_streams_the_effect_of_a_drain_rule() {
    let workload = WorkloadCluster::shared().await;
    let scene = Scene::new(DRAIN, "workload-drain", &workload.kubeconfig()).await;
    let _turn = workload.holding(DRAIN).await;
    let service = scene.service(&[]).await;
    let finding = scene.finding(&service).await;
    let ledgers = |reason: &str| (0..5).map(|number| format!("ledger-{number} {reason}")).collect::<Vec<_>>();
    let report = vec!["report-7d9f TERMINATING".to_string()];
    assert_eq!(reasons(&finding), [ledgers("DISRUPTION_BUDGET"), report.clone()].concat(), "{finding}");
    assert_eq!(finding["pods"][5]["finalizers"], json!(["example.com/upload-results"]));
    let budget = json!({
        "namespace": "payments", "name": "ledger", "disruptionsAllowed": 0,
        "currentHealthy": 5, "desiredHealthy": 5, "expectedPods": 5, "processed": true,
    });
    assert_eq!(finding["disruptionBudgets"], json!([budget]));

    let mut socket = service.graphql_socket().await;
    let query = r#"subscription { cluster(name: "prod", namespace: "workload-drain") { cluster {
        memberDeletions { blockers { workload { pods { name reason rule } } } } } } }"#;
    socket.subscribe("1", query).await;
    let at = "/cluster/cluster/memberDeletions/0/blockers/0/workload";
    assert_eq!(reasons(socket.next_data().await.pointer(at).unwrap()), reasons(&finding));

    workload.server.create_namespace("payments").await;
    let in_payments =
        json!({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "payments"}}});
    let rule = json!({
        "apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "MachineDrainRule",
        "metadata": {"namespace": "workload-drain", "name": "payments-last"},
        "spec": {"drain": {"behavior": "Drain", "order": 10}, "pods": [in_payments]},
    });
    scene.management.create(&rule).await;
    let update = socket.next_data().await;
    assert_eq!(reasons(update.pointer(at).unwrap()), [report, ledgers("QUEUED")].concat());
    assert_eq!(text(&update, &format!("{at}/pods/1/rule")), "MachineDrainRule payments-last");

    // This one learns of the rules' kind from discovery instead of the CRDs.
    let confined = scene.service(&["--namespaced-only"]).await;
    assert_eq!(reasons(&scene.finding(&confined).await), reasons(update.pointer(at).unwrap()));
}

#[tokio::test]
async fn a_direct_why_shows_what_the_machine_leaves_out() {
    let workload = WorkloadCluster::shared().await;
    let scene = Scene::new(VOLUMES, "workload-why", &workload.kubeconfig()).await;
    let _turn = workload.holding(VOLUMES).await;
    // It gives up on the workload cluster after a few seconds, which a loaded machine can take.
    eventually("the eighth claim and the detach error", async || {
        let why = Cli::new(["why", "prod", "-n", "workload-why", "--full"])
            .kubeconfig(scene.management.kubeconfig());
        let shown = why.run().await.success().to_owned();
        if shown.contains("data-postgres-7") && shown.contains("is busy") { Ok(()) } else { Err(shown) }
    })
    .await;
}

#[tokio::test]
async fn tells_a_node_that_never_came_from_one_without_its_provider_id() {
    let (workload, management) = tokio::join!(WorkloadCluster::shared(), ApiServer::start());
    let (of_machine, of_pool) =
        (Recording::named("node-without-provider-id"), Recording::named("pool-nodes-never-join"));
    let installation = of_pool.installation();
    management.load(installation.iter().copied()).await;
    for recording in [of_machine, of_pool] {
        management.load(recording.moved_to(recording.namespace()).objects()).await;
        management.load([secret(recording.namespace(), &workload.kubeconfig())]).await;
    }
    let _turn = workload.turn.lock().await;
    workload.server.load(of_machine.workload().unwrap()).await;

    let service = Service::watching(&management, &["--inspect-workloads"]).await;
    let query = "{ clusters { nodes { reconciling { blockers { kind workload { state nodes { name reason basis } } } } } } }";
    let blocker = |kind, nodes| json!({"reconciling": {"blockers": [{"kind": kind, "workload": {"state": "INSPECTED", "nodes": nodes}}]}});
    let node = json!({"name": "ip-cc47912e", "reason": "NO_PROVIDER_ID", "basis": "OBSERVED"});
    // That Node is older than the pool, and the others have providerIDs.
    let expected = json!({"clusters": {"nodes": [blocker("Machine", json!([node])), blocker("MachinePool", json!([]))]}});
    eventually_eq(expected, async || service.query(query).await).await;

    // It gives up on the workload cluster after a few seconds, which a loaded machine can take.
    let why = eventually("the finding in why's JSON", async || {
        let why = Cli::new(["why", "prod", "-n", of_machine.namespace(), "-o", "json"])
            .kubeconfig(management.kubeconfig());
        let answer: Value = serde_json::from_str(why.run().await.success()).unwrap();
        if answer["workloads"][0]["workload"]["state"] == "INSPECTED" { Ok(answer) } else { Err(answer) }
    })
    .await;
    assert_eq!(why["workloads"][0]["object"]["name"], why["reconciling"]["blockers"][0]["name"]);
    assert!(
        text(&why, "/workloads/0/workload/message").contains("cloud controller manager is missing"),
        "{why}"
    );
}

/// An HTTPS server that gives one answer to everything, and a kubeconfig for it.
async fn answering(head: String, body: Vec<u8>) -> (Value, HttpsServer) {
    let server = HttpsServer::start(move |_| Some((head.clone(), body.clone()))).await;
    let url = format!("https://127.0.0.1:{}", server.port);
    (kubeconfig(&url, &server.authority, json!({"token": PLANTED_TOKEN})), server)
}

#[tokio::test]
async fn says_why_it_cannot_look_and_obeys_nothing_else_in_a_kubeconfig() {
    let folder = tempfile::tempdir().unwrap();
    let canary = folder.path().join("plugin-ran");
    // Stands for a proxy and for a redirect's target, neither of which may be contacted.
    let bystander = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    bystander.set_nonblocking(true).unwrap();
    let aside = bystander.local_addr().unwrap();
    let closed = Port::reserve();
    let authority = Certificate::generate().authority;
    let base = kubeconfig(&closed.url("https"), &authority, json!({"token": PLANTED_TOKEN}));
    let edited = |config: &Value, part: &str, key: &str, value: Value| {
        let mut config = config.clone();
        config[format!("{part}s")][0][part][key] = value;
        config
    };
    let with = |part, key, value| edited(&base, part, key, value);
    let plugin = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "touch", "args": [canary], "interactiveMode": "Never"});
    let (redirects, _a) = answering(format!("302 Found\r\nlocation: https://{aside}/"), Vec::new()).await;
    let (garbles, _b) =
        answering("200 OK".into(), format!(r#"{{"metadata": "{PLANTED_TOKEN}"}}"#).into()).await;
    let (fails, _c) = answering("500 Oops".into(), PLANTED_TOKEN.into()).await;
    let (floods, _d) = answering("200 OK".into(), vec![b' '; 65 << 20]).await;
    let real = WorkloadCluster::shared().await.kubeconfig();
    let mut wrong_token = real.clone();
    wrong_token["users"] = base["users"].clone();

    let unusable = "KUBECONFIG_UNUSABLE";
    let cases = [
        (with("user", "exec", plugin), unusable, "it sets exec"),
        (with("user", "auth-provider", json!({"name": "gcp"})), unusable, "it sets auth-provider"),
        (with("user", "tokenFile", json!(canary)), unusable, "it sets tokenFile"),
        (with("user", "client-key", json!(canary)), unusable, "it sets client-key"),
        (with("user", "token", Value::Null), unusable, "no inline certificate or token"),
        (with("cluster", "certificate-authority", json!(canary)), unusable, "it sets certificate-authority"),
        (
            with("cluster", "certificate-authority-data", Value::Null),
            unusable,
            "no valid certificate-authority-data",
        ),
        (with("cluster", "proxy-url", json!(format!("http://{aside}"))), unusable, "it sets proxy-url"),
        (
            with("cluster", "insecure-skip-tls-verify", json!(true)),
            unusable,
            "it sets insecure-skip-tls-verify",
        ),
        (with("cluster", "server", json!(format!("http://{aside}"))), unusable, "not a plain https address"),
        (
            with("cluster", "server", json!(format!("https://a:{PLANTED_TOKEN}@{aside}"))),
            unusable,
            "not a plain https address",
        ),
        (json!(PLANTED_TOKEN), unusable, "no current context"),
        (base.clone(), "UNREACHABLE", "refused"),
        (
            edited(&real, "cluster", "certificate-authority-data", json!(BASE64_STANDARD.encode(&authority))),
            "UNREACHABLE",
            "certificate",
        ),
        (wrong_token, "READ_FAILED", "(401)"),
        (redirects, "READ_FAILED", "it redirects (302)"),
        (garbles, "READ_FAILED", "not a list"),
        (fails, "READ_FAILED", "it answers 500"),
        (floods, "READ_FAILED", "64 MiB"),
        (Value::Null, "SECRET_UNREADABLE", "does not exist"),
    ];
    let scene = Scene::new(VOLUMES, "workload-refused", &base).await;
    let management = scene.management;
    // The client of the management cluster ignores ALL_PROXY, so only an inspection could use it.
    let service = Service::options()
        .kubeconfig(management.kubeconfig())
        .args(&["-n", "workload-refused"])
        .env("CAPI_STATUS_INSPECT_WORKLOADS", "true")
        .env("ALL_PROXY", &format!("http://{aside}"))
        .env("RUST_LOG", "debug")
        .start()
        .await;
    for (number, (kubeconfig, state, words)) in cases.iter().enumerate() {
        // A new Machine is inspected at once.
        let mut machine = scene.machine().clone();
        machine["metadata"]["uid"] = format!("uid-{number}").into();
        management.remove([&machine, &secret("workload-refused", kubeconfig)]).await;
        eventually_eq(404, async || service.get(&scene.path()).await.status).await;
        management.load((!kubeconfig.is_null()).then(|| secret("workload-refused", kubeconfig))).await;
        management.load([machine]).await;
        let finding = scene.finding(&service).await;
        assert!(
            finding["state"] == *state && text(&finding, "/message").contains(words),
            "{words}: {finding}"
        );
        assert!(finding["volumes"].is_null() && !finding.to_string().contains(PLANTED_TOKEN), "{finding}");
    }
    assert!(!canary.exists() && bystander.accept().is_err());
    assert!(!service.logs().contains(PLANTED_TOKEN));
}

#[tokio::test]
async fn a_silent_cluster_delays_no_answer() {
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("https://{}", silent.local_addr().unwrap());
    let kubeconfig = kubeconfig(&url, &Certificate::generate().authority, json!({"token": "t"}));
    let scene = Scene::new(DRAIN, "workload-silent", &kubeconfig).await;
    let service = scene.service(&[]).await;
    let _held = silent.accept().await.unwrap();
    assert_eq!(service.get(&scene.path()).await.success()["state"], "PENDING");
    let finding = scene.finding(&service).await;
    assert_eq!(finding["message"], format!("Cannot reach the workload cluster at {url}: it does not answer"));
}

#[tokio::test]
async fn findings_go_only_to_callers_who_may_get_the_cluster_and_its_kubeconfig() {
    let (namespace, closed) = ("workload-access", Port::reserve());
    let kubeconfig =
        kubeconfig(&closed.url("https"), &Certificate::generate().authority, json!({"token": "t"}));
    let scene = Scene::new(DRAIN, namespace, &kubeconfig).await;
    let service = scene.service(&["--auth", "kubernetes"]).await;
    let clusters = || rule(&["cluster.x-k8s.io"], &["clusters"], &["get"]);
    let secret = |name| json!({"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"], "resourceNames": [name]});
    let caller = async |name, rules: &[Value]| {
        let account = scene.management.service_account(namespace, name).await;
        scene.management.grant(&account, Some(namespace), rules).await;
        service.with_token(&account.token)
    };
    let owner = caller("owner", &[clusters(), secret("prod-kubeconfig")]).await;
    let viewer = caller("viewer", &[clusters(), secret("other-kubeconfig")]).await;
    let stranger = caller("stranger", &[secret("prod-kubeconfig")]).await;

    assert_eq!(scene.finding(&owner).await["state"], "UNREACHABLE");
    assert_eq!(viewer.get(&scene.path()).await.status, 403);
    assert_eq!(stranger.get(&scene.path()).await.status, 403);

    let machine = &scene.recording.expected.deleted.name;
    let query = format!(
        r#"{{ object(kind: "Machine", name: "{machine}", namespace: "{namespace}") {{
            workload {{ state }} deleting {{ blockers {{ cause workload {{ state }} }} }} }} }}"#
    );
    let answer = |workload: Value| json!({"object": {"workload": workload, "deleting": {"blockers": [{"cause": "DRAIN", "workload": workload}]}}});
    assert_eq!(owner.query(&query).await, answer(json!({"state": "UNREACHABLE"})));
    let partial = viewer.graphql(&query, json!({})).await.json;
    assert_eq!(partial["data"], answer(Value::Null), "{partial}");
    let codes: Vec<_> =
        partial["errors"].as_array().unwrap().iter().map(|error| text(error, "/extensions/code")).collect();
    assert_eq!(codes, ["FORBIDDEN"; 2]);
    assert!(text(&partial, "/errors/0/message").contains("secrets prod-kubeconfig"), "{partial}");
}

#[tokio::test]
async fn the_demo_has_findings() {
    let service = Service::start(&["--demo"]).await;
    let answer =
        service.query("{ clusters { nodes { machines { workload { message } } } } }").await.to_string();
    assert!(
        answer.contains("6 Pods left to drain") && answer.contains("11 volumes still attached"),
        "{answer}"
    );
}
