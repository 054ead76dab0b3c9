//! Who sees what, with tokens and RBAC from a real API server.

mod browsers;
mod reviews;
mod tenants;

use http::Method;
use serde_json::{Value, json};

use crate::support::{
    ApiServer, Cli, Client, Flavour, GraphqlSocket, Recording, Reply, Service, ServiceAccount, eventually,
    eventually_eq, rule, text,
};

const CORE: &str = "cluster.x-k8s.io";
const AUTH: [&str; 2] = ["--auth", "kubernetes"];

fn may(verb: &str) -> Value {
    rule(&[CORE], &["clusters"], &[verb])
}

fn may_get(cluster: &str) -> Value {
    let mut rule = may("get");
    rule["resourceNames"] = json!([cluster]);
    rule
}

fn object(kind: &str, namespace: &str, name: &str) -> Value {
    let ready = json!({"type": "Ready", "status": "True", "reason": "Ready", "lastTransitionTime": "2020-01-01T00:00:00Z"});
    json!({
        "apiVersion": format!("{CORE}/v1beta2"),
        "kind": kind,
        "metadata": {
            "name": name, "namespace": namespace, "uid": format!("{namespace}-{kind}-{name}"),
            "creationTimestamp": "2020-01-01T00:00:00Z",
        },
        "spec": {},
        "status": {"conditions": [ready]},
    })
}

fn cluster(namespace: &str, name: &str) -> Value {
    object("Cluster", namespace, name)
}

fn machine(namespace: &str, cluster: &str, name: &str) -> Value {
    let mut machine = object("Machine", namespace, name);
    machine["metadata"]["labels"] = json!({"cluster.x-k8s.io/cluster-name": cluster});
    machine["spec"]["clusterName"] = cluster.into();
    machine
}

fn deleting(mut object: Value, finalizer: &str) -> Value {
    object["metadata"]["deletionTimestamp"] = "2020-01-02T00:00:00Z".into();
    object["metadata"]["finalizers"] = json!([finalizer]);
    object
}

/// An account in a new namespace, with these rules in it.
async fn tenant(server: &ApiServer, namespace: &str, rules: &[Value]) -> ServiceAccount {
    server.create_namespace(namespace).await;
    let account = server.service_account(namespace, "tenant").await;
    server.grant(&account, Some(namespace), rules).await;
    account
}

async fn guarded(server: &ApiServer, args: &[&str]) -> Service {
    Service::watching(server, &[&AUTH, args].concat()).await
}

/// The close code, if the socket is refused.
async fn open_socket(client: &Client, payload: Value) -> Result<Value, u16> {
    let mut socket = GraphqlSocket::connect(client).await;
    socket.send(json!({"type": "connection_init", "payload": payload})).await;
    socket.next().await
}

/// The code of the error that ends a subscription.
async fn final_error(socket: &mut GraphqlSocket) -> String {
    loop {
        let message = socket.next().await.unwrap();
        assert_eq!(message["type"], "next");
        if let Some(code) = message["payload"]["errors"][0]["extensions"]["code"].as_str() {
            assert_eq!(socket.next().await.unwrap()["type"], "complete");
            return code.into();
        }
    }
}

#[tokio::test]
async fn get_on_one_cluster_shows_it_and_its_members_but_not_its_leftovers() {
    let (server, namespace) = (Flavour::Current.server().await, "access-get");
    let account = tenant(server, namespace, &[may_get("mine")]).await;
    let mine = cluster(namespace, "mine");
    let others = [cluster(namespace, "other"), machine(namespace, "other", "other-1")];
    server.load([&mine, &machine(namespace, "mine", "mine-1")].into_iter().chain(&others)).await;
    let service = guarded(server, &["-n", namespace]).await;
    let (client, admin) = (service.with_token(&account.token), service.with_token(server.admin_token()));
    let path = |rest: &str| format!("/api/v1/namespaces/{namespace}/{rest}");

    assert_eq!(client.get(&path("clusters/mine/machines")).await.success()["items"][0]["name"], "mine-1");
    assert_eq!(client.get(&path("objects/Machine/mine-1")).await.success()["cluster"], "mine");
    assert_eq!(client.get(&path("objects/Machine/mine-1/wait?for=condition=Ready")).await.status, 200);
    let absent = client.get(&path("objects/Machine/absent")).await;
    assert_eq!(absent.status, 403);
    for rest in [
        "objects/Machine/other-1",
        "objects/Machine/other-1/wait",
        "objects/clusters/other",
        "clusters/other/wait",
    ] {
        assert_eq!(client.get(&path(rest)).await.text, absent.text, "{rest}");
    }
    let list = format!("/api/v1/clusters?namespace={namespace}");
    for refused in [list, path("clusters/other"), path("clusters/mine/wait?leftovers=true")] {
        assert_eq!(client.get(&refused).await.status, 403, "{refused}");
    }

    let mut members = client.graphql_socket().await;
    let query = format!(
        r#"subscription {{ conditionChanges(namespace: "{namespace}", cluster: "mine") {{ cluster }} }}"#
    );
    members.subscribe("1", &query).await;
    assert_eq!(members.next_data().await["conditionChanges"]["cluster"], "mine");
    server.remove([&mine]).await;
    eventually_eq(1, async || {
        admin.get(&path("clusters/mine/wait")).await.json["leftovers"].as_array().map_or(0, Vec::len)
    })
    .await;
    let gone = client.get(&path("clusters/mine/wait?uid=access-get-Cluster-mine")).await.success();
    assert_eq!((&gone["message"], &gone["leftovers"]), (&json!("Cluster mine is gone"), &json!([])));
    assert_eq!(client.get(&path("objects/Machine/mine-1")).await.text, absent.text);
    let explained = client.get(&format!("/api/v1/explain?namespace={namespace}&name=mine")).await;
    assert_eq!(explained.status, 404);
    assert!(explained.text.contains("cannot tell whether one left") && !explained.text.contains("mine-1"));
    assert_eq!(
        client.get(&format!("/api/v1/leftovers?namespace={namespace}&cluster=mine")).await.status,
        403
    );
    assert_eq!(final_error(&mut members).await, "FORBIDDEN");
}

#[tokio::test]
async fn a_name_cannot_be_empty_or_lead_out_of_its_namespace() {
    let service = Service::start(&["--demo"]).await;
    let long = "n".repeat(254);
    for (namespace, name) in [
        ("", "prod"),
        ("a", ""),
        ("a", "../../b/clusters/prod"),
        ("a", "b?c"),
        ("..", "b"),
        ("a", "prod "),
        ("a", "$NAME"),
        ("a", &long),
    ] {
        let query =
            format!(r#"subscription {{ wait(namespace: "{namespace}", name: "{name}") {{ outcome }} }}"#);
        let answer = service.graphql_sse(&query).await.next_json().await;
        assert_eq!(answer["errors"][0]["extensions"]["code"], "BAD_REQUEST", "{query}: {answer}");
    }
}

#[tokio::test]
async fn providers_need_their_own_permission_but_a_blocker_names_its_controller() {
    let (server, namespace) = (Flavour::ControllerDown.server().await, "controller-down");
    let (lister, operator) = (
        server.service_account(namespace, "lister").await,
        server.service_account(namespace, "operator").await,
    );
    server.grant(&lister, None, &[may("list")]).await;
    server.grant(&operator, None, &[rule(&["apps"], &["deployments"], &["list"])]).await;
    let service = guarded(server, &["-n", namespace]).await;
    let (lister, operator) = (service.with_token(&lister.token), service.with_token(&operator.token));

    let answer = lister
        .graphql("{ providers { name } deletions { nodes { blockers { provider } } } }", json!({}))
        .await
        .json;
    assert_eq!(answer["data"]["providers"], Value::Null);
    assert_eq!(answer["errors"][0]["extensions"]["code"], "FORBIDDEN");
    let provider = text(&answer, "/data/deletions/nodes/0/blockers/0/provider");

    let held_by_provider = async |client: &Client| {
        let providers = client.get("/api/v1/providers").await.success();
        let found = providers["items"].as_array().unwrap().iter().find(|it| it["name"] == provider).unwrap();
        found["blockedDeletions"].as_array().unwrap().len()
    };
    assert_eq!(held_by_provider(&service.with_token(server.admin_token())).await, 1);
    assert_eq!(held_by_provider(&operator).await, 0);
    for client in [lister, operator] {
        assert_eq!(client.get("/api/v1/snapshot").await.status, 403);
    }
}

#[tokio::test]
async fn a_reference_into_another_namespace_shows_only_its_name_and_whether_it_resolves() {
    let (server, namespace) = (Flavour::Current.server().await, "access-reference");
    let account = tenant(server, namespace, &[may("list")]).await;
    let of_azure = |mut object: Value, spec: Value| {
        object["apiVersion"] = "infrastructure.cluster.x-k8s.io/v1beta1".into();
        object["spec"] = spec;
        object
    };
    let mut prod = deleting(cluster(namespace, "prod"), "cluster.cluster.x-k8s.io");
    prod["spec"]["infrastructureRef"] =
        json!({"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "AzureCluster", "name": "prod"});
    let infrastructure = of_azure(
        deleting(object("AzureCluster", namespace, "prod"), "azurecluster.infrastructure.cluster.x-k8s.io"),
        json!({"identityRef": {"kind": "AzureClusterIdentity", "namespace": "platform", "name": "shared"}}),
    );
    let mut identity = of_azure(
        object("AzureClusterIdentity", "platform", "shared"),
        json!({"type": "ServicePrincipal", "clientSecret": {"namespace": "private-vault", "name": "private-key"}}),
    );
    identity["status"]["conditions"][0]["message"] = "private words".into();
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "private-vault", "name": "another"}});
    let dump = [crate::offline::core_crds(), vec![prod, infrastructure, identity, secret]].concat();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!(dump).to_string()).unwrap();
    let service = guarded(server, &["--from-file", file.path().to_str().unwrap()]).await;
    let client = service.with_token(&account.token);

    for path in
        ["deletions", "common-causes", "clusters", "namespaces/access-reference/objects/AzureCluster/prod"]
    {
        let answer = client.get(&format!("/api/v1/{path}")).await.text;
        assert!(
            answer.contains("platform/shared does not resolve") && !answer.contains("private"),
            "{path}: {answer}"
        );
    }
    let snapshot = client.get("/api/v1/snapshot?namespace=access-reference").await.text;
    assert!(snapshot.contains("AzureClusterIdentity") && !snapshot.contains("private"), "{snapshot}");
    assert_eq!(
        client.get("/api/v1/namespaces/platform/objects/AzureClusterIdentity/shared").await.status,
        403
    );
}

#[tokio::test]
async fn streams_and_waits_end_when_access_is_withdrawn_or_the_token_dies() {
    let (server, namespace) = (Flavour::Current.server().await, "access-ending");
    let deleted = tenant(server, namespace, &[may("list")]).await;
    let revoked = server.service_account(namespace, "revoked").await;
    let grant = server.grant(&revoked, Some(namespace), &[may("list")]).await;
    server.load([cluster(namespace, "prod")]).await;
    let service = guarded(server, &["-n", namespace]).await;

    let follow = async |account: &ServiceAccount, code: &str, status: u16| {
        let client = service.with_token(&account.token);
        let (mut socket, mut events) =
            (client.graphql_socket().await, client.sse("/api/v1/watch?feed=clusters").await);
        socket.subscribe("1", r#"subscription { cluster(name: "prod") { gone } }"#).await;
        assert_eq!(events.next_json().await["initial"], true);
        let wait = client.get(&format!("/api/v1/namespaces/{namespace}/clusters/prod/wait")).await;
        assert_eq!((wait.status, text(&wait.json, "/code")), (status, code));
        assert_eq!(final_error(&mut socket).await, code);
        while events.next_json().await["code"] != code {}
        assert!(events.next().await.is_none());
        // The socket is still open, and no longer good for anything.
        socket.subscribe("2", "{ summary { leftovers } }").await;
        assert_eq!(final_error(&mut socket).await, code);
    };
    let withdraw = async {
        eventually_eq(true, async || {
            service.get("/metrics").await.text.contains("\ncapi_status_streams 6\n")
        })
        .await;
        server.revoke(grant).await;
        server.delete(&format!("/api/v1/namespaces/{namespace}/serviceaccounts/tenant")).await;
    };
    tokio::join!(follow(&revoked, "FORBIDDEN", 403), follow(&deleted, "UNAUTHENTICATED", 401), withdraw);
}

#[tokio::test]
async fn a_fleet_stream_says_to_resubscribe_when_its_namespaces_change() {
    let (server, kept, changing) = (Flavour::Current.server().await, "access-kept", "access-changing");
    let (gaining, losing) =
        (tenant(server, kept, &[may("list")]).await, tenant(server, changing, &[may("list")]).await);
    let lost = server.grant(&losing, Some(kept), &[may("list")]).await;
    server.load([cluster(kept, "prod"), cluster(changing, "prod")]).await;
    let service = guarded(server, &["-n", kept, "-n", changing]).await;

    let follow = async |account: &ServiceAccount, clusters: usize| {
        let mut socket = service.with_token(&account.token).graphql_socket().await;
        socket.subscribe("1", "subscription { clusters { summary { clusters { total } } } }").await;
        assert_eq!(socket.next_data().await["clusters"]["summary"]["clusters"]["total"], clusters);
        socket
    };
    let sockets = [follow(&gaining, 1).await, follow(&losing, 2).await];
    server.grant(&gaining, Some(changing), &[may("list")]).await;
    server.revoke(lost).await;
    for mut socket in sockets {
        assert_eq!(final_error(&mut socket).await, "RESUBSCRIBE");
    }
    tokio::join!(follow(&gaining, 2), follow(&losing, 1));
}

#[tokio::test]
async fn nothing_is_shown_when_access_cannot_be_checked() {
    let mut server = ApiServer::start().await;
    let powerless = server.service_account("default", "powerless").await;
    let options = Service::options().args(&AUTH).args(&["--demo"]);
    let (service, undelegated) = tokio::join!(
        options.clone().kubeconfig(server.kubeconfig()).start(),
        options.kubeconfig(&powerless.kubeconfig).start()
    );
    let refused = undelegated.with_token(server.admin_token()).get("/api/v1/summary").await;
    assert!(refused.status == 503 && refused.text.contains("system:auth-delegator"), "{refused:?}");

    let admin = service.with_token(server.admin_token());
    let mut socket = admin.graphql_socket().await;
    socket.subscribe("1", "subscription { deletions { initial } }").await;
    socket.next_data().await;
    server.kill();
    assert_eq!(service.with_token(&powerless.token).get("/api/v1/summary").await.status, 503);
    assert_eq!(final_error(&mut socket).await, "CANNOT_TELL");
    eventually_eq(503, async || admin.get("/api/v1/summary").await.status).await;
    assert_eq!(open_socket(&service, json!({"Authorization": "Bearer any"})).await, Err(1013));
    assert!(service.answers("/healthz").await && service.answers("/readyz").await);
}

#[tokio::test]
async fn with_an_audience_only_tokens_for_it_are_accepted() {
    let (server, namespace) = (Flavour::Current.server().await, "access-audience");
    let account = tenant(server, namespace, &[may("list")]).await;
    let token_for = async |audience: &str| {
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/tenant/token");
        let issued = server.client.post(&path, &json!({"spec": {"audiences": [audience]}})).await.success();
        text(&issued, "/status/token").to_owned()
    };
    let (ours, another) = (token_for("capi-status").await, token_for("vault").await);
    let (strict, plain) =
        tokio::join!(guarded(server, &["--demo", "--audience", "capi-status"]), guarded(server, &["--demo"]));
    let path = format!("/api/v1/clusters?namespace={namespace}");
    for (token, by_strict, by_plain) in [
        (&*ours, 200, 401),
        (&another, 401, 401),
        (&account.token, 401, 200),
        (server.admin_token(), 401, 200),
    ] {
        assert_eq!(strict.with_token(token).get(&path).await.status, by_strict);
        assert_eq!(plain.with_token(token).get(&path).await.status, by_plain);
    }
}

#[tokio::test]
async fn a_token_is_never_taken_from_a_url_and_never_logged() {
    let (server, namespace) = (Flavour::Current.server().await, "access-logs");
    let account = tenant(server, namespace, &[may("list")]).await;
    let options = Service::options().kubeconfig(server.kubeconfig()).args(&AUTH).args(&["-n", namespace]);
    let mut service =
        options.env("RUST_LOG", "trace,kube_client=trace,tungstenite::protocol=trace").start().await;
    let (good, bad) = (account.token.as_str(), "a-token-that-nobody-issued");

    let path = format!("/api/v1/clusters?namespace={namespace}");
    for (token, status, socket) in [(good, 200, None), (bad, 401, Some(4403))] {
        let reply = service.with_token(token).get(&path).await;
        assert!(reply.status == status && !reply.text.contains(token), "{reply:?}");
        assert_eq!(
            open_socket(&service, json!({"Authorization": format!("Bearer {token}")})).await.err(),
            socket
        );
    }
    for path in [&path, "/graphql?query={__typename}"] {
        let reply = service.get(&format!("{path}&access_token={good}&token={good}")).await;
        assert_eq!((reply.status, reply.header("www-authenticate")), (401, "Bearer"));
    }
    assert_eq!(open_socket(&service, json!({})).await, Err(4403));
    let basic = service.request(Method::GET, &path).header("authorization", format!("Basic {good}"));
    assert_eq!(Reply::to(basic).await.status, 401);

    let output = service.terminate().await;
    assert!(output.stderr.contains("TRACE"), "the log is not at its most verbose");
    for token in [good, bad, server.admin_token()] {
        assert!(!output.stderr.contains(token) && !output.stdout.contains(token));
    }
}

#[tokio::test]
async fn settings_that_only_look_guarded_are_refused_at_the_start() {
    for args in
        [["--listen", "0.0.0.0:0"], ["--listen", ":0"], ["--listen", "[::]:0"], ["--audience", "capi-status"]]
    {
        let output = Cli::new([&["serve", "--demo"][..], &args].concat()).run().await;
        assert!(output.code == Some(1) && output.stderr.contains("--auth kubernetes"), "{output:?}");
    }
}

#[tokio::test]
async fn tls_picks_up_a_renewed_certificate_and_keeps_the_old_one_meanwhile() {
    let (old, new) = (crate::support::Certificate::generate(), crate::support::Certificate::generate());
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, pem: &str| {
        std::fs::write(folder.path().join(name), pem).unwrap();
        folder.path().join(name).display().to_string()
    };
    let args =
        ["--demo", "--tls-cert", &write("crt", &old.certificate), "--tls-key", &write("key", &old.key)];
    let service = Service::options().args(&args).trusting(&old.authority).start().await;
    let mut stream = service.sse("/api/v1/watch?feed=deletions").await;
    assert_eq!(stream.next_json().await["initial"], true);

    write("crt", &new.certificate);
    let warned =
        async || service.logs().contains("keeping the previous certificate").then_some(()).ok_or("none");
    eventually("a warning", warned).await;
    assert!(service.answers("/healthz").await);

    write("key", &new.key);
    let renewed = Client::new(service.url(), Some(&new.authority));
    eventually_eq(true, async || renewed.answers("/healthz").await).await;
    assert!(!service.answers("/healthz").await);
    assert!(stream.next_block().await.is_some(), "an open stream goes on");
}

#[tokio::test]
async fn a_tenant_may_snapshot_their_own_cluster_and_gets_nothing_else() {
    let (server, namespace) = (Flavour::Current.server().await, "access-snapshot");
    let account = tenant(server, namespace, &[may_get("prod")]).await;
    let recording = Recording::named("controller-down").moved_to(namespace);
    let installation: Vec<_> =
        Recording::named("controller-down").installation().into_iter().cloned().collect();
    let mut unused = installation.iter().find(|it| it["kind"] == "Deployment").unwrap().clone();
    unused["metadata"] = json!({"namespace": "private-system", "name": "manager", "labels": {"cluster.x-k8s.io/provider": "private"}});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": namespace, "name": "private"}});
    let others = [cluster(namespace, "private"), machine(namespace, "private", "private"), unused, secret];
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!([recording.objects(), &installation, &others].concat()).to_string()).unwrap();
    let service = guarded(server, &["--from-file", file.path().to_str().unwrap()]).await;
    let run = async |arguments: &[&str]| {
        let mut cli = Cli::new([arguments, &["-n", namespace, "--url", service.url()]].concat());
        cli.command.env("CAPI_STATUS_TOKEN", &account.token);
        cli.run().await
    };

    let snapshot = run(&["snapshot", "prod"]).await.success().to_owned();
    assert!(!snapshot.contains("private"), "{snapshot}");
    let replayed = Cli::new(["why", "prod", "-o", "json", "-f", "-"]).stdin(snapshot).run().await.json();
    let live = run(&["why", "prod", "-o", "json"]).await.json();
    assert_eq!(live["deleting"]["blockers"][0]["cause"], "CONTROLLER_UNAVAILABLE");
    assert_eq!(replayed["deleting"], live["deleting"]);
    for refused in [&["snapshot", "private"][..], &["snapshot"]] {
        assert!(run(refused).await.stderr.contains("this needs the permission"), "{refused:?}");
    }
}
