//! A command about one Cluster leaves its neighbours unread, and still answers as the service does.

use serde_json::{Value, json};

use crate::{live::cluster_path, support::*};

const LABEL: &str = "cluster.x-k8s.io/cluster-name";

/// A held DevMachine's cluster among this many others, each with a DevCluster and a Machine. The first one's are large.
async fn load(namespace: &str, neighbours: usize) -> (&'static ApiServer, Recording) {
    let recording = Recording::named("control-plane-infra-finalizer").moved_to(namespace);
    let server = recording.shared_server().await;
    let neighbour = |number: usize| {
        ["Cluster", "DevCluster", "Machine"].map(|kind| {
            let recorded = recording.objects().iter().find(|object| object["kind"] == kind).unwrap();
            let name = format!("other-{number}");
            let metadata = json!({"name": name, "namespace": namespace, "uid": format!("{namespace}-{kind}-{number}"),
                "labels": {LABEL: name}});
            let padding = if number == 0 { "x".repeat(500_000) } else { String::new() };
            json!({"apiVersion": recorded["apiVersion"], "kind": kind, "metadata": metadata, "spec": {"padding": padding}})
        })
    };
    server.load((0..neighbours).flat_map(neighbour)).await;
    server.load(recording.objects()).await;
    (server, recording)
}

async fn why(kubeconfig: &str, namespace: &str) -> Value {
    Cli::new(["why", "prod", "-n", namespace, "-o", "json"]).kubeconfig(kubeconfig).run().await.json()
}

#[tokio::test]
async fn a_member_is_found_without_its_label_and_with_a_wrong_one() {
    for (namespace, neighbours) in [("one-of-few", 2), ("one-of-many", 110)] {
        let (server, recording) = load(namespace, neighbours).await;
        let service = Service::watching(server, &["-n", namespace]).await;
        let held = server.path_of(recording.object("DevMachine", "prod-qnqsv-f5l56"));
        for label in [json!("prod"), Value::Null, json!("other-1"), json!("nobody")] {
            server.patch(&held, &json!({"metadata": {"labels": {LABEL: label}}})).await;
            eventually_eq(true, async || {
                let direct = why(server.kubeconfig(), namespace).await;
                assert_eq!(
                    direct["deleting"]["blockers"][0]["cause"], "FOREIGN_FINALIZER",
                    "{label}: {direct}"
                );
                direct == service.get(&cluster_path(&recording)).await.json
            })
            .await;
        }
    }
}

#[tokio::test]
async fn the_first_answer_reads_no_neighbour() {
    for (namespace, neighbours) in [("unread-few", 2), ("unread-many", 110)] {
        let (server, _) = load(namespace, neighbours).await;
        let tunnel = Tunnel::to(server.url(), None).await;
        let kubeconfig = server.kubeconfig_with(|config| {
            config["clusters"][0]["cluster"]["server"] = format!("https://{}", tunnel.address).into();
            config["clusters"][0]["cluster"]["disable-compression"] = true.into();
        });
        // On a busy machine, the command can last until its watches start, and those do list the neighbours.
        eventually("a run that reads less than one large object", async || {
            assert_eq!(why(&kubeconfig, namespace).await["name"], "prod");
            let bytes = tunnel.take_traffic().bytes;
            if bytes < 500_000 { Ok(()) } else { Err(bytes) }
        })
        .await;
    }
}
