//! Large answers take turns, and are the same as small ones would be.

use std::sync::Arc;

use capi_status::{
    api::{Api, BrowserPolicy, limits},
    fleet::Code,
    service::{self, Patience, Reviewer},
};
use http::{Request, header};
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tower::ServiceExt;

use crate::{offline::diagnose, support::*};

const TREE: &str = "/api/v1/namespaces/large/clusters/prod/tree";
const CLUSTER: &str = r#"cluster(namespace: "large", name: "prod")"#;
/// Enough of a member that 100 Machines make a large answer.
const FIELDS: &str = "kind name namespace apiGroup uid cluster role depth createdAt deletingSince finalizers paused phase \
    parent { kind name namespace apiGroup } conditions { type status reason message stale verdict deprecated } \
    legacyConditions { type status reason message stale verdict deprecated } malformed nodeName";

/// A deleting Cluster `large/prod` with this many Machines that a hook holds.
pub fn blocked_machines(count: usize) -> Vec<Value> {
    let recording = Recording::named("pre-terminate-hook");
    let large = recording.moved_to("large");
    let recorded = recording.installation().into_iter().chain(large.objects()).cloned();
    recorded.chain(large.copies_of_blocker(count - 1)).collect()
}

#[tokio::test(start_paused = true)]
async fn a_caller_who_does_not_read_is_refused_large_answers_until_they_do() {
    let service = service::Service::new(diagnose(&blocked_machines(100), None).fleet(), None, None);
    let router = Api::new(service.clone(), BrowserPolicy::default()).router();
    let get = async |path: &str| {
        let request = Request::get(path).header(header::HOST, "localhost").body(axum::body::Body::empty());
        router.clone().oneshot(request.unwrap()).await.unwrap()
    };
    let graphql = |fields: &str| {
        let query = [("query", format!("{{ {CLUSTER} {{ {fields} }} }}"))];
        format!("/graphql?{}", serde_urlencoded::to_string(query).unwrap())
    };
    let large = [TREE.into(), graphql(&format!("tree {{ {FIELDS} }}")), "/api/v1/snapshot".into()];

    for path in &large[..2] {
        let turn = service.session(None).await.unwrap().turn(Patience::Brief).await.unwrap();
        let (_, nearly_all) = turn.build(|| ((), limits::UNSENT_BYTES_PER_CALLER - 1)).await;
        let unread = get(path).await;
        assert_eq!(unread.status(), 200);
        for path in &large {
            let refused = get(path).await;
            assert_eq!(
                (refused.status().as_u16(), &refused.headers()[header::RETRY_AFTER]),
                (429, &1.into())
            );
            let body = refused.into_body().collect().await.unwrap().to_bytes();
            assert!(String::from_utf8_lossy(&body).contains(r#""code":"BUSY""#), "{path}");
        }
        for small in ["/api/v1/summary".into(), graphql("machineCount deleting { state }")] {
            assert_eq!(get(&small).await.status(), 200);
        }
        drop(unread);
        assert_eq!(get(path).await.status(), 200);
        drop(nearly_all);
    }
}

#[tokio::test]
async fn the_greedy_caller_waits_and_nobody_else() {
    let server = Flavour::Current.server().await;
    let kubeconfig = kube::config::Kubeconfig::read_from(server.kubeconfig()).unwrap();
    let config = kube::Config::from_custom_kubeconfig(kubeconfig, &Default::default()).await.unwrap();
    let reviewer = Reviewer::new(config.try_into().unwrap(), Vec::new());
    let service: Arc<_> =
        service::Service::new(diagnose(&healthy_cluster(), None).fleet(), Some(reviewer), None);
    let other = server.service_account("default", "load-modest").await;
    let greedy = service.session(Some(server.admin_token())).await.unwrap();
    let modest = service.session(Some(&other.token)).await.unwrap();

    tokio::time::pause();
    let turn = greedy.turn(Patience::Brief).await.unwrap();
    let _unsent = turn.build(|| ((), limits::UNSENT_BYTES_PER_CALLER)).await;
    let (refused, served) = tokio::join!(greedy.turn(Patience::Brief), modest.turn(Patience::Brief));
    assert_eq!(refused.err().map(|error| error.code), Some(Code::Busy));
    let _unsent = served.unwrap().build(|| ((), limits::UNSENT_BYTES)).await;
    assert!(modest.turn(Patience::Brief).await.is_err());
}

#[tokio::test]
async fn subscribers_to_a_large_cluster_each_get_what_they_asked_for_until_it_is_gone() {
    let server = Flavour::Current.server().await;
    let objects = blocked_machines(100);
    let objects: Vec<_> = objects.iter().filter(|it| it["metadata"]["namespace"] == "large").collect();
    server.load(objects.iter().copied()).await;
    let service = Service::watching(server, &["-n", "large"]).await;
    let selections =
        ["a", "a", "a", "b"].map(|alias| format!("{{ {alias}: machineCount tree {{ {FIELDS} }} }}"));
    let mut sockets = Vec::new();
    for selection in &selections {
        let mut socket = service.graphql_socket().await;
        socket.subscribe("1", &format!("subscription {{ {CLUSTER} {{ gone cluster {selection} }} }}")).await;
        sockets.push(socket);
    }
    let members = service.get(TREE).await.success()["items"].as_array().unwrap().len();
    let machines = objects.iter().copied().filter(|object| object["kind"] == "Machine");
    for (removed, machine) in machines.rev().take(3).enumerate() {
        for (socket, selection) in sockets.iter_mut().zip(&selections) {
            let mut shown = Value::Null;
            while shown["tree"].as_array().map(Vec::len) != Some(members - removed) {
                shown = socket.next_data().await["cluster"]["cluster"].take();
            }
            let asked = service.query(&format!("{{ {CLUSTER} {selection} }}")).await["cluster"].take();
            assert_eq!((&shown["a"], &shown["b"]), (&asked["a"], &asked["b"]));
        }
        server.remove([machine]).await;
    }
    server.remove(objects.iter().copied().filter(|object| object["kind"] == "Cluster")).await;
    for socket in &mut sockets {
        while socket.next_data().await["cluster"]["gone"] != true {}
        assert_eq!(socket.next().await.unwrap()["type"], "complete");
    }
    server.remove(objects).await;
}

#[tokio::test]
async fn a_shortened_tree_has_the_blockers_and_every_members_parent() {
    let file = Recording::named("several-blockers").file("snapshot.yaml.gz");
    let service = Service::start(&["-f", file.to_str().unwrap()]).await;
    let query = "{ cluster { memberCount deleting { blockers { kind name } } tree(first: 12) { kind name parent { kind name } } } }";
    let cluster = service.query(query).await["cluster"].take();
    let tree = cluster["tree"].as_array().unwrap();
    let ids: Vec<_> = tree.iter().map(|it| json!({"kind": it["kind"], "name": it["name"]})).collect();
    assert!(ids.len() == 12 && cluster["memberCount"].as_u64() > Some(12), "{cluster}");
    assert!(
        cluster["deleting"]["blockers"].as_array().unwrap().iter().all(|it| ids.contains(it)),
        "{cluster}"
    );
    assert!(tree.iter().enumerate().skip(1).all(|(at, it)| ids[..at].contains(&it["parent"])), "{cluster}");
}
