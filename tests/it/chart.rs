//! The Helm chart: what it renders, and the binary run as its Deployment would run it.

mod monitoring;
mod release;

use std::collections::BTreeSet;

use capi_status::domain::providers::ProviderTable;
use release::*;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::{cases, offline::crd, support::*};

/// Read whatever the table says.
const OWN_GROUPS: [&str; 10] = [
    "cluster.x-k8s.io",
    "addons.cluster.x-k8s.io",
    "bootstrap.cluster.x-k8s.io",
    "clusterctl.cluster.x-k8s.io",
    "controlplane.cluster.x-k8s.io",
    "infrastructure.cluster.x-k8s.io",
    "ipam.cluster.x-k8s.io",
    "operator.cluster.x-k8s.io",
    "runtime.cluster.x-k8s.io",
    "turtles-capi.cattle.io",
];

/// Holds the current recordings. Each release has its own account, by which the audit log tells them apart.
async fn audited() -> &'static ApiServer {
    static SERVER: OnceCell<ApiServer> = OnceCell::const_new();
    let start = async || {
        let server = ApiServer::options().audit().start().await;
        server.load_recordings(Flavour::Current).await;
        server
    };
    SERVER.get_or_init(start).await
}

fn rules(objects: &[Value]) -> impl Iterator<Item = &Value> {
    of_kind(objects, "Role").flat_map(|role| items(&role["rules"]))
}

fn wholly_readable_groups(objects: &[Value]) -> BTreeSet<&str> {
    let wide = rules(objects).filter(|rule| rule["resources"] == json!(["*"]));
    wide.flat_map(|rule| strings(&rule["apiGroups"])).collect()
}

fn watching(recordings: &[&Recording]) -> String {
    let namespaces: Vec<_> = recordings.iter().map(|recording| recording.namespace()).collect();
    format!("--set=namespaces={{{}}}", namespaces.join(","))
}

fn path(recording: &Recording) -> String {
    let Target { kind, namespace, name } = &recording.expected.deleted;
    format!("/api/v1/namespaces/{namespace}/objects/{kind}/{name}")
}

/// The recording's deletion, or null.
async fn deletion(caller: &Client, recording: &Recording) -> Value {
    let Target { kind, namespace, name } = &recording.expected.deleted;
    let list = caller.get(&format!("/api/v1/deletions?namespace={namespace}")).await.success();
    let found =
        items(&list["items"]).find(|it| it["target"]["kind"] == **kind && it["target"]["name"] == **name);
    found.cloned().unwrap_or_default()
}

async fn assert_expected_answers(caller: &Client, recordings: &[&Recording]) {
    for recording in recordings {
        let Expected { blockers, upcoming, .. } = recording.expected.clone();
        let listed = |list: &Value| -> Vec<ExpectedBlocker> {
            items(list).map(|blocker| serde_json::from_value(blocker.clone()).unwrap()).collect()
        };
        eventually_eq((&recording.name, blockers, upcoming), async || {
            let deletion = deletion(caller, recording).await;
            (&recording.name, listed(&deletion["blockers"]), listed(&deletion["upcoming"]))
        })
        .await;
    }
}

#[tokio::test]
async fn it_passes_lint_and_has_the_crates_version() {
    helm("lint", &["--strict"]).await.success();
    helm("lint", &["--strict", EVERYTHING]).await.success();
    let objects = render(&[]).await;
    let image =
        text(of_kind(&objects, "Deployment").next().unwrap(), "/spec/template/spec/containers/0/image");
    assert_eq!(image, concat!("capi-status:", env!("CARGO_PKG_VERSION")));
}

#[tokio::test]
async fn the_schema_refuses_typos_and_values_that_would_widen_access() {
    for (setting, named) in [
        ("replicaCount=3", "replicaCount"),
        ("ingress.enable=true", "enable"),
        ("resources.limits.memroy=1Gi", "memroy"),
        ("auth.mode=off", "mode"),
        ("auth.mode=none,auth.audiences={portal}", "audiences"),
        ("stuckAfter=15", "stuckAfter"),
        ("namespacedOnly=true", "namespaces"),
        ("namespaces[0]=", "namespaces"),
        ("ingress.enabled=true", "host"),
        ("httpRoute.enabled=true", "parentRefs"),
        ("networkPolicy.from=null", "from"),
        ("metricsLabels[0]=team=a", "metricsLabels"),
        ("alerts.rules.DeletionStuck.enabled=false", "DeletionStuck"),
        ("alerts.rules.ClusterAPIDeletionStuck.for=soon", "for"),
        ("extraApiGroups[0]=*", "extraApiGroups"),
        ("extraApiGroups[0]=", "extraApiGroups"),
        ("extraApiGroups[0]=rbac.authorization.k8s.io", "extraApiGroups"),
        ("providers[0].name=a,providers[0].kinds[0].names[0]=A,providers[0].kinds[0].group=", "group"),
    ] {
        let Output { code, stderr, .. } = helm("template", &["--set", setting]).await;
        assert!(
            code == Some(1) && stderr.contains("schema") && stderr.contains(named),
            "{setting}: {stderr}"
        );
    }
}

#[tokio::test]
async fn an_ingress_needs_tls_or_word_that_it_ends_elsewhere() {
    let ingress = "--set=ingress.enabled=true,ingress.host=status.example.com";
    let Output { code, stderr, .. } = helm("template", &[ingress]).await;
    assert!(code == Some(1) && stderr.contains("ingress.tlsEndsElsewhere"), "{stderr}");
    for (setting, has_tls) in
        [("--set=ingress.tlsSecretName=public", true), ("--set=ingress.tlsEndsElsewhere=true", false)]
    {
        let objects = render(&[ingress, setting]).await;
        assert_eq!(of_kind(&objects, "Ingress").next().unwrap()["spec"]["tls"].is_array(), has_tls);
    }
}

#[tokio::test]
async fn rbac_only_reads_and_its_groups_are_the_tables() {
    let table = ProviderTable::built_in();
    let mut groups: BTreeSet<_> = table.groups().chain(OWN_GROUPS).collect();
    let (plain, everything) = (render(&[]).await, render(&[EVERYTHING]).await);
    assert_eq!(wholly_readable_groups(&plain), groups, "helm/api-groups.yaml is out of date");
    groups.extend(["metal.acme.example", "dns.acme.example"]);
    assert_eq!(wholly_readable_groups(&everything), groups);

    let verbs = rules(&plain).chain(rules(&everything)).flat_map(|rule| strings(&rule["verbs"]));
    assert_eq!(verbs.collect::<BTreeSet<_>>(), ["get", "list", "watch"].into());
}

#[tokio::test]
async fn logs_are_readable_only_in_the_named_namespaces() {
    for (settings, namespaces) in [("replicas=2", &[][..]), ("readLogsIn={a,b}", &["a", "b"])] {
        let objects = render(&["--set", settings]).await;
        let granting = of_kind(&objects, "Role").filter(|role| role["rules"].to_string().contains("pods"));
        let granted: Vec<_> = granting.map(|role| text(role, "/metadata/namespace")).collect();
        assert_eq!(granted, namespaces, "{settings}");
        let has_flag = of_kind(&objects, "Deployment").any(|it| it.to_string().contains("--read-logs"));
        assert_eq!(has_flag, !namespaces.is_empty());
    }
}

#[tokio::test]
async fn secrets_are_readable_only_where_an_option_needs_them() {
    // The empty namespace stands for all.
    for (settings, namespaces) in [
        ("replicas=2", &[][..]),
        ("credentialChecks=true", &[""]),
        ("inspectWorkloads=true", &[""]),
        ("namespaces={a,b},credentialChecks=true", &[""]),
        ("namespaces={a,b},inspectWorkloads=true", &["a", "b"]),
        ("namespaces={a,b},credentialChecks=true,namespacedOnly=true", &["a", "b"]),
    ] {
        let objects = render(&["--set", settings]).await;
        let granting = of_kind(&objects, "Role").filter(|role| role["rules"].to_string().contains("secrets"));
        let granted: Vec<_> = granting.map(|role| text(role, "/metadata/namespace")).collect();
        assert_eq!(granted, namespaces, "{settings}");
    }
}

#[tokio::test]
async fn the_admin_port_is_probed_and_scraped_but_not_exposed() {
    let objects = render(&[EVERYTHING]).await;
    let spec = |kind| &of_kind(&objects, kind).next().unwrap()["spec"];
    let container = &spec("Deployment")["template"]["spec"]["containers"][0];
    assert!(strings(&container["args"]).any(|arg| arg == "--admin-listen=[::]:8081"));
    assert_eq!(container["ports"][1], json!({"name": "admin", "containerPort": 8081}));
    for probe in ["livenessProbe", "readinessProbe"] {
        assert_eq!(container[probe]["httpGet"]["port"], "admin");
    }
    assert_eq!(spec("ServiceMonitor")["endpoints"][0]["targetPort"], "admin");
    let exposed = of_kind(&objects, "Service").flat_map(|service| items(&service["spec"]["ports"]));
    assert_eq!(exposed.map(|port| text(port, "/targetPort")).collect::<Vec<_>>(), ["https"]);

    let admin_rule = &spec("NetworkPolicy")["ingress"][1];
    assert!(
        admin_rule["ports"] == json!([{"port": 8081}])
            && admin_rule["from"].to_string().contains("monitoring")
    );
    let objects = render(&["--set=networkPolicy.enabled=true"]).await;
    let rules = &of_kind(&objects, "NetworkPolicy").next().unwrap()["spec"]["ingress"];
    assert_eq!(rules[1]["from"], rules[0]["from"]);
}

/// `helm upgrade --reuse-values` gives the chart none of its newer defaults.
#[tokio::test]
async fn it_renders_without_the_values_that_an_older_release_lacks() {
    let enabled = "--set=alerts.enabled=true,serviceMonitor.enabled=true,networkPolicy.enabled=true";
    let newer = "--set=clusterMetrics=null,metricsLabels=null,dashboard=null,alerts.rules=null,\
                 alerts.runbookUrl=null,networkPolicy.metricsFrom=null";
    assert_eq!(render(&[enabled, newer]).await, render(&[enabled]).await);
}

#[tokio::test]
async fn the_default_release_answers_every_recording_without_secrets() {
    let server = audited().await;
    let release = Release::install(server, "chart-default", &[]).await;
    let mut unrestricted = release.pod.clone();
    unrestricted["spec"]["securityContext"].take();
    assert_eq!(release.create_pod(&unrestricted).await.status, 403, "the profile is not enforced");

    let service = release.replica().await.start().await;
    assert_eq!(service.get("/api/v1/clusters").await.status, 401);
    for probe in ["livenessProbe", "readinessProbe"] {
        let path = text(&release.pod["spec"]["containers"][0][probe], "/httpGet/path");
        assert!(service.admin().answers(path).await);
    }
    assert!(!service.admin().get("/metrics").await.text.contains("paused-cluster"));
    let caller = service.with_token(server.admin_token());
    assert_expected_answers(&caller, &Flavour::Current.recordings()).await;
    assert!(items(&caller.get("/api/v1/providers").await.success()["items"]).any(|it| it["healthy"] == true));
    release.assert_never_forbidden();

    let secrets = "/api/v1/namespaces/paused-cluster/secrets";
    let as_service =
        server.client.with_token(&server.service_account("chart-default", "capi-status").await.token);
    for path in [secrets.into(), format!("{secrets}/prod-kubeconfig")] {
        assert_eq!(as_service.get(&path).await.status, 403);
    }
}

#[tokio::test]
async fn it_answers_for_old_versions_and_a_controller_that_is_down() {
    for flavour in [Flavour::Legacy, Flavour::ControllerDown] {
        let server = flavour.server().await;
        let release = Release::install(server, "chart", &[&watching(&flavour.recordings())]).await;
        let service = release.replica().await.start().await;
        let caller = service.with_token(server.admin_token());
        assert_expected_answers(&caller, &flavour.recordings()).await;
        let coverage = caller.query("{ coverage { kind reason } }").await;
        assert!(items(&coverage["coverage"]).all(|kind| kind["reason"] != "FORBIDDEN"), "{coverage}");
    }
}

#[tokio::test]
async fn a_shard_gives_whole_answers_and_cannot_tell_of_other_namespaces() {
    let (server, mut recordings) = (audited().await, Flavour::Current.recordings());
    let elsewhere = recordings.pop().unwrap();
    let release =
        Release::install(server, "chart-shard", &[&watching(&recordings), "--set=credentialChecks=true"])
            .await;
    let service = release.replica().await.start().await;
    let caller = service.with_token(server.admin_token());
    assert_expected_answers(&caller, &recordings).await;
    assert_eq!(caller.get(&format!("{}/wait", path(elsewhere))).await.status, 503);
    release.assert_never_forbidden();
}

#[tokio::test]
async fn a_tenants_release_answers_with_roles_alone() {
    let (server, mut recordings) = (audited().await, Flavour::Current.recordings());
    let args = [&watching(&recordings), "--set=namespacedOnly=true,credentialChecks=true"];
    let objects = render(&args).await;
    assert_eq!(of_kind(&objects, "ClusterRole").count(), 0);
    let bound: Vec<_> = of_kind(&objects, "ClusterRoleBinding").map(|it| text(it, "/roleRef/name")).collect();
    assert_eq!(bound, ["system:auth-delegator"]);

    let release = Release::install(server, "chart-tenant", &args).await;
    let service = release.replica().await.start().await;
    let caller = service.with_token(server.admin_token());
    let with_identity = Recording::named("credentials-deleted-first");
    recordings.retain(|recording| recording.name != with_identity.name);
    assert_expected_answers(&caller, &recordings).await;
    // That identity is cluster-scoped, and the answer owns up to not seeing it.
    let unsure = deletion(&caller, with_identity).await.to_string();
    assert!(unsure.contains("cannot see whether this credential resolves"), "{unsure}");
    assert!(!unsure.contains("MISSING_REFERENCE"), "{unsure}");
    release.assert_never_forbidden();
}

/// No recording needs a Secret or a webhook's endpoints looked up.
#[tokio::test]
async fn it_may_make_the_look_ups_of_a_stalled_deletion() {
    let server = audited().await;
    let stalls =
        [("machine-pool-kubeconfig-gone", "prod-kubeconfig"), ("kind-12-webhook-down", "policy-guard")];
    for (case, _) in stalls {
        let (_, mut objects) = cases::load(case);
        relocate(&mut objects, "team", case);
        server.load(objects).await;
    }
    let release = Release::install(server, "chart-look-ups", &["--set=credentialChecks=true"]).await;
    let service = release.replica().await.start().await;
    let caller = service.with_token(server.admin_token());
    for (case, culprit) in stalls {
        eventually(culprit, async || {
            let deletions = caller.get(&format!("/api/v1/deletions?namespace={case}")).await.success();
            let blockers = deletions["items"][0]["blockers"].to_string();
            if blockers.contains(culprit) { Ok(()) } else { Err(blockers) }
        })
        .await;
    }
    release.assert_never_forbidden();
}

#[tokio::test]
async fn with_every_option_it_installs_and_serves_tls() {
    let server = audited().await;
    let mut route = crd("gateway.networking.k8s.io", "HTTPRoute", "");
    route["metadata"]["annotations"] = json!({"api-approved.kubernetes.io": "unapproved, a stand-in"});
    let monitoring = ["ServiceMonitor", "PrometheusRule"].map(|kind| crd("monitoring.coreos.com", kind, ""));
    for mut stand_in in monitoring.into_iter().chain([route]) {
        stand_in["metadata"]["labels"].take();
        stand_in["spec"]["versions"][0]["name"] = "v1".into();
        server.load([stand_in]).await;
    }
    let release = Release::install(server, "chart-everything", &[EVERYTHING]).await;
    let tls = Certificate::generate();
    let secret = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "serving", "namespace": "chart-everything"},
        "stringData": {"tls.crt": tls.certificate, "tls.key": tls.key},
    });
    server.create(&secret).await;

    let service = release.replica().await.trusting(&tls.authority).start().await;
    assert!(service.url().starts_with("https:"));
    let create = ["create", "token", "capi-status", "-n=chart-everything", "--audience=capi-status"];
    let caller = service.with_token(server.kubectl(&create).await.success().trim());
    assert_expected_answers(&caller, &[Recording::named("paused-cluster")]).await;
    release.assert_never_forbidden();
}

#[tokio::test]
async fn without_access_control_it_answers_to_its_services_names() {
    let server = audited().await;
    let release =
        Release::install(server, "chart-open", &["--set=auth.mode=none,namespaces={paused-cluster}"]).await;
    let service = release.replica().await.start().await;
    for (host, status) in
        [("capi-status:8080", 200), ("capi-status.chart-open.svc", 200), ("other.example", 403)]
    {
        let request = service.request(http::Method::GET, "/api/v1/clusters").header("host", host);
        assert_eq!(Reply::to(request).await.status, status, "{host}");
    }
}

#[tokio::test]
async fn the_pipeline_role_can_wait_and_nothing_more() {
    let (server, ours) = (audited().await, Recording::named("paused-machine"));
    let (namespace, theirs) = (ours.namespace(), Recording::named("paused-cluster"));
    let release = Release::install(server, "chart-pipeline", &[&watching(&[ours, theirs])]).await;
    let pipeline = server.service_account(namespace, "pipeline").await;
    let (role, user) = ("--clusterrole=chart-pipeline:capi-status:wait", format!("--user={}", pipeline.user));
    server.kubectl(&["create", "rolebinding", "wait", "-n", namespace, role, &user]).await.success();

    let service = release.replica().await.start().await;
    let caller = service.with_token(&pipeline.token);
    let objects = format!("/api/v1/namespaces/{namespace}/objects");
    for (path, status) in [
        (format!("{}/wait?timeout=0s&leftovers=true", path(ours)), 412),
        (format!("{objects}/machine/already-gone/wait"), 200),
        (format!("{}/wait?timeout=0s", path(theirs)), 403),
        ("/api/v1/providers".into(), 403),
    ] {
        assert_eq!(caller.get(&path).await.status, status, "{path}");
    }

    let review = json!({"spec": {"namespace": namespace}});
    let as_pipeline = server.client.with_token(&pipeline.token);
    let review =
        as_pipeline.post("/apis/authorization.k8s.io/v1/selfsubjectrulesreviews", &review).await.success();
    let granted = items(&review["status"]["resourceRules"]);
    let granted: Vec<_> =
        granted.filter(|rule| !text(rule, "/resources/0").starts_with("selfsubject")).collect();
    assert_eq!(granted, [&rule(&["cluster.x-k8s.io"], &["clusters"], &["get", "list"])]);
}

#[tokio::test]
async fn replicas_agree_and_one_finishes_the_others_wait() {
    let (server, recording) =
        (audited().await, Recording::named("cluster-finalizer").moved_to("chart-failover"));
    server.load(recording.objects()).await;
    let release = Release::install(server, "chart-replicas", &[]).await;
    let mut first = release.replica().await.start().await;
    let second = release.replica().await.start().await;
    let [one, other] = [&first, &second].map(|replica| replica.with_token(server.admin_token()));
    for list in ["clusters", "deletions", "providers"].map(|list| format!("/api/v1/{list}")) {
        eventually(&list, async || {
            let (one, other) = (one.get(&list).await.success(), other.get(&list).await.success());
            let agree = one == other && items(&one["items"]).count() > 1;
            if agree { Ok(()) } else { Err(format!("{one}\n{other}")) }
        })
        .await;
    }

    let waiting = async |replica: &Client| {
        eventually_eq(true, async || replica.get("/metrics").await.text.contains("capi_status_streams 1"))
            .await
    };
    let wait = format!("{}/wait?timeout=2m", path(&recording));
    let (interrupted, _) = tokio::join!(one.get(&wait), async {
        waiting(&one).await;
        first.terminate().await.success();
    });
    let mut cluster = recording.object("Cluster", &recording.expected.deleted.name).clone();
    assert_eq!((interrupted.status, &interrupted.json["uid"]), (503, &cluster["metadata"]["uid"]));

    let resumed = format!("{wait}&uid={}", text(&interrupted.json, "/uid"));
    let (finished, ()) = tokio::join!(other.get(&resumed), async {
        waiting(&other).await;
        server.replay(recording.trace_from(Mark::Snapshot)).await;
    });
    assert_eq!(finished.success()["outcome"], "MET");

    // A pipeline that comes back late does not wait for a new Cluster of the same name.
    cluster["metadata"] = json!({"name": cluster["metadata"]["name"], "namespace": recording.namespace()});
    server.create(&cluster).await;
    eventually_eq(200, async || other.get(&path(&recording)).await.status).await;
    assert_eq!(other.get(&resumed).await.success()["outcome"], "MET");
    release.assert_never_forbidden();
}
