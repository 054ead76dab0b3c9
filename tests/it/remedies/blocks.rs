//! The blocks that act on many objects: leftovers, a copy left by `clusterctl move`, and like blockers.

use capi_status::{domain::answer::Remedy, fleet::Visible};
use serde_json::{Value, json};

use crate::{
    offline::{deletions, diagnose},
    support::*,
};

const GROUP: &str = "cluster.x-k8s.io";

/// A recording's objects in another namespace, with its installation.
fn copy(recording: &str, namespace: &str) -> (Vec<Value>, Vec<Value>) {
    let recording = Recording::named(recording);
    (
        recording.moved_to(namespace).objects().to_vec(),
        recording.installation().into_iter().cloned().collect(),
    )
}

/// The objects that a block names, each once and in its order, as `kind/name`.
fn named_in(block: &str) -> Vec<String> {
    let objects =
        block.split(' ').filter(|word| word.contains(&format!("{GROUP}/")) && !word.contains(['=', '"']));
    let short =
        |word: &str| format!("{}/{}", word.split('.').next().unwrap(), word.split('/').nth(1).unwrap());
    let mut names: Vec<_> = objects.map(short).collect();
    names.dedup();
    names
}

fn short_name(object: &Value) -> String {
    format!("{}/{}", text(object, "/kind").to_lowercase(), text(object, "/name"))
}

fn name_of(object: &Value) -> String {
    short_name(&json!({"kind": object["kind"], "name": object["metadata"]["name"]}))
}

fn assert_children_come_first(order: &[String], objects: &[Value]) {
    let place = |name: String| order.iter().rposition(|it| *it == name);
    for object in objects {
        for owner in object["metadata"]["ownerReferences"].as_array().into_iter().flatten() {
            if let (Some(child), Some(parent)) = (place(name_of(object)), place(short_name(owner))) {
                assert!(child < parent, "{order:?}");
            }
        }
    }
}

async fn existing(server: &ApiServer, objects: &[Value], names: &[String]) -> Vec<String> {
    let mut found = Vec::new();
    for object in objects.iter().filter(|object| names.contains(&name_of(object))) {
        if server.client.get(&server.path_of(object)).await.status == 200 {
            found.push(name_of(object));
        }
    }
    found
}

fn with_new_uid(objects: &[Value], name: &str) -> Value {
    let mut object = objects.iter().find(|object| name_of(object) == name).unwrap().clone();
    object["metadata"]["uid"] = "00000000-0000-0000-0000-000000000001".into();
    object
}

#[tokio::test]
async fn one_block_removes_leftovers_deepest_first_and_spares_a_new_object() {
    let (server, namespace) = (Flavour::Current.server().await, "remedy-leftovers");
    let (objects, installation) = copy("cluster-force-removed", namespace);
    let fleet = diagnose(&[objects.clone(), installation].concat(), None).fleet();
    let leftovers = fleet.view().leftovers(&Default::default(), &Visible::All).unwrap().items.remove(0);
    let Some(Remedy { command: Some(block), risk: Some(_), .. }) = leftovers.remedies.last() else {
        panic!("{leftovers:#?}")
    };
    let order = named_in(block);
    assert!(order.iter().any(|name| name.starts_with("machine/")), "{block}");
    assert_children_come_first(&order, &objects);

    server.load(&objects).await;
    let why = Cli::new(["why", "prod", "-n", namespace]).kubeconfig(server.kubeconfig()).run().await;
    assert!(block.lines().all(|line| why.success().contains(line)), "{why:?}");

    server.load([with_new_uid(&objects, &order[0])]).await;
    assert_eq!(server.shell(block).await.code, Some(1));
    assert_eq!(existing(server, &objects, &order).await.len(), order.len());

    server.load(&objects).await;
    server.shell(block).await.success();
    assert_eq!(existing(server, &objects, &order).await, [""; 0]);
}

#[tokio::test]
async fn a_moved_copy_is_removed_only_while_it_is_paused_and_is_never_unpaused() {
    let server = Flavour::Current.server().await;
    let (mut objects, installation) = copy("paused-cluster", "remedy-moved");
    // As clusterctl leaves them when it is stopped at the first object that it deletes.
    let deleted =
        objects.iter_mut().find(|it| it["kind"] == "Cluster").unwrap()["metadata"].as_object_mut().unwrap();
    let deleted = deleted.remove("deletionTimestamp").unwrap();
    let marked = objects.iter_mut().find(|it| it["kind"] == "DevMachine").unwrap();
    marked["metadata"]["annotations"] = json!({"clusterctl.cluster.x-k8s.io/delete-for-move": ""});
    marked["metadata"]["deletionTimestamp"] = deleted;

    let fleet = diagnose(&[objects.clone(), installation].concat(), None).fleet();
    let remedies = &deletions(&fleet)[0].blockers[0].remedies;
    let [block] = &remedies.iter().filter_map(|it| it.command.as_deref()).collect::<Vec<_>>()[..] else {
        panic!("{remedies:#?}")
    };
    let order = named_in(block);
    assert_children_come_first(&order, &objects);
    assert_eq!(order.last().unwrap(), "cluster/prod");

    server.load(&objects).await;
    let cluster = server.path_of(objects.iter().find(|it| it["kind"] == "Cluster").unwrap());
    server.patch(&cluster, &json!({"spec": {"paused": false}})).await;
    assert_eq!(server.shell(block).await.code, Some(1));
    assert_eq!(existing(server, &objects, &order).await.len(), order.len() - 1);

    server.load(&objects).await;
    server.shell(block).await.success();
    assert_eq!(existing(server, &objects, &order).await, [""; 0]);
}

/// The paused Machine of a recording, so many times.
fn paused_machines(namespace: &str, count: usize) -> (Vec<Value>, Vec<Value>) {
    let (mut others, installation) = copy("paused-machine", namespace);
    let is_paused = |it: &Value| it["metadata"]["annotations"].get("cluster.x-k8s.io/paused").is_some();
    let paused =
        others.remove(others.iter().position(|it| it["kind"] == "Machine" && is_paused(it)).unwrap());
    let numbered = |number| {
        let mut machine = paused.clone();
        machine["metadata"]["name"] = format!("alike-{number:03}").into();
        machine["metadata"]["uid"] = format!("{namespace}-{number}").into();
        machine
    };
    let machines: Vec<_> = (0..count).map(numbered).collect();
    (machines.clone(), [machines, others, installation].concat())
}

#[tokio::test]
async fn one_block_serves_like_blockers_and_spares_a_new_object() {
    let server = Flavour::Current.server().await;
    let (machines, dump) = paused_machines("remedy-alike", 3);
    let fleet = diagnose(&dump, None).fleet();
    let blockers = &deletions(&fleet)[0].blockers;
    let blocks: Vec<_> =
        blockers.iter().flat_map(|it| &it.remedies).map(|it| it.command_for_all.as_ref()).collect();
    assert_eq!(blocks.iter().flatten().count(), 1, "{blockers:#?}");

    server.create_namespace("remedy-alike").await;
    server.load(&machines).await;
    server.load([with_new_uid(&machines, "machine/alike-001")]).await;
    server.shell(blocks[0].unwrap()).await;
    for (machine, stays_paused) in machines.iter().zip([false, true, false]) {
        let annotations = server.get(&server.path_of(machine)).await["metadata"]["annotations"].to_string();
        assert_eq!(annotations.contains("paused"), stays_paused, "{annotations}");
    }
}

#[tokio::test]
async fn why_shows_a_long_block_whole_or_not_at_all() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!(paused_machines("many", 200).1).to_string()).unwrap();
    let why = ["why", "prod", "-f", file.path().to_str().unwrap()];
    let guarded_lines = |output: &Output| output.success().matches("/metadata/uid").count();
    let brief = Cli::new(why).run().await;
    assert!(brief.success().contains("a block of 200 lines") && guarded_lines(&brief) == 0, "{brief:?}");
    assert_eq!(guarded_lines(&Cli::new(why.into_iter().chain(["--full"])).run().await), 200);
}
