//! `why`, `providers` and `snapshot` on a live cluster.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Mode, assert_fails, assert_mentions, kubeconfig_in, load, load_held_cluster};
use crate::support::{Cli, Client, Flavour, PLANTED_TOKEN, Recording, Service, eventually};

#[tokio::test]
async fn json_is_what_rest_returns() {
    let [direct, service] = Mode::both().await;
    let rest = Client::new(service.url(), None);
    let machine = "prod-md-0-5jv6b-g85vs-66bv8";
    for (target, path) in [
        ("clusters/prod".into(), "clusters/prod".into()),
        (format!("machine/{machine}"), format!("objects/Machine/{machine}")),
    ] {
        let expected = rest.get(&format!("/api/v1/namespaces/several-blockers/{path}")).await.text + "\n";
        for mode in [&direct, &service] {
            let output = mode.run(&format!("why {target} -n several-blockers -o json")).await;
            assert_eq!((output.success(), output.stderr.as_str()), (expected.as_str(), ""), "{mode:?}");
        }
    }
}

#[tokio::test]
async fn a_name_is_a_deletion_a_live_cluster_its_leftovers_or_nothing() {
    for mode in Mode::both().await {
        let why = async |rest: &str| mode.run(&format!("why {rest}")).await;
        assert_mentions(
            why("prod -n paused-machine").await.success(),
            &["prod: STUCK", "└─ Machine prod-md-0-"],
        );
        assert_mentions(
            why("prod -n pre-drain-hook").await.success(),
            &["Scaling MachineDeployment", "LIFECYCLE_HOOK"],
        );
        assert_mentions(
            why("prod -n cluster-force-removed").await.success(),
            &["gone, and has left", "DevMachine prod-bvjqf-kg8pq (not being deleted)"],
        );
        assert_mentions(
            why("machine/prod-pbsl8-6gfs6 -n several-blockers").await.success(),
            &["not being deleted, of Cluster prod", "Ready is True"],
        );
        assert_fails(
            &why("staging -n paused-machine").await,
            1,
            &["no Cluster staging in namespace paused-machine"],
        );
        assert_fails(&why("widget/prod -n paused-machine").await, 1, &["\"widget\" is not a kind"]);
    }
}

#[tokio::test]
async fn the_namespace_is_the_contexts_or_the_only_one_with_the_name() {
    let server = Flavour::Current.server().await;
    let (_, mut lone) = load_held_cluster("cli-lone").await;
    lone["metadata"]["name"] = json!("cli-lone");
    lone["metadata"]["uid"] = json!("cli-lone");
    server.load([&lone]).await;
    for mode in Mode::both().await {
        let in_context = Mode { kubeconfig: kubeconfig_in(server, "paused-cluster"), ..mode.clone() };
        assert_mentions(in_context.run("why prod").await.success(), &["Cluster paused-cluster/prod"]);
        assert_mentions(in_context.run("why").await.success(), &["Cluster paused-cluster/prod"]);
        assert_mentions(
            mode.run("why").await.success(),
            &["No deletion is under way in namespace default, and no cluster needs attention; -A"],
        );
        assert_fails(&mode.run("why prod").await, 1, &["there is a Cluster prod in namespaces", "-n"]);
        let found = eventually("the lone Cluster", async || {
            let output = mode.run("why cli-lone").await;
            if output.code == Some(0) { Ok(output) } else { Err(output.stderr) }
        });
        let found = found.await;
        assert_mentions(&found.stdout, &["Cluster cli-lone/cli-lone"]);
        assert_mentions(&found.stderr, &["showing the one in namespace cli-lone"]);
    }
}

#[tokio::test]
async fn all_namespaces_have_common_causes_and_leftovers() {
    for mode in Mode::both().await {
        assert_mentions(
            mode.run("why -A").await.success(),
            &[
                "Common causes",
                "Cluster paused-cluster/prod: STUCK",
                "Left behind",
                "Cluster cluster-force-removed/prod: ",
            ],
        );
    }
}

#[tokio::test]
async fn a_snapshot_gives_the_live_answer_and_holds_no_token() {
    for name in [
        "several-blockers",
        "credentials-deleted-first",
        "control-plane-without-conditions",
        "cluster-force-removed",
    ] {
        for mode in Mode::both().await {
            let snapshot = mode.run(&format!("snapshot prod -n {name}")).await;
            assert!(!snapshot.success().contains(PLANTED_TOKEN));
            let offline = Cli::new(["why", "-o", "json", "--from-file", "-", "prod"])
                .stdin(snapshot.stdout)
                .run()
                .await;
            let live = mode.run(&format!("why prod -n {name} -o json")).await;
            assert_eq!(offline.success(), live.success(), "{name}, {mode:?}");
        }
    }
    assert!(Recording::named("several-blockers").snapshot_yaml().contains(PLANTED_TOKEN));
}

#[tokio::test]
async fn a_provider_that_is_down_names_the_deletions_that_it_holds() {
    let server = Flavour::ControllerDown.server().await;
    let service = Service::watching(server, &[]).await;
    for mode in [Mode::direct(server.kubeconfig()), Mode::service(service.url())] {
        assert_mentions(
            mode.run("providers").await.success(),
            &["unhealthy   0/1", "* Cluster controller-down/prod"],
        );
        let answer = mode.run("providers -o json").await.json();
        let down: Vec<&Value> =
            answer["items"].as_array().unwrap().iter().filter(|it| it["healthy"] == false).collect();
        assert!(down.iter().map(|it| &it["name"]).eq(["control-plane-kubeadm"]), "{answer}");
    }
}

#[tokio::test]
async fn a_drain_shows_what_is_inside_the_workload_cluster() {
    let demo = Service::start(&["--demo"]).await;
    let mode = Mode::service(demo.url());
    assert_mentions(
        mode.run("why prod -n drain-blocked-by-pdb").await.success(),
        &["PodDisruptionBudget payments/ledger: allows 0", "Pod payments/ledger-4: disruption budget"],
    );
    assert_mentions(
        mode.run("why -n volumes-not-detached").await.success(),
        &["PersistentVolumeClaim db/data-postgres-7", "volume is busy"],
    );
}

#[tokio::test]
async fn a_direct_why_looks_into_the_workload_cluster_if_it_has_the_kubeconfig() {
    let (server, _) = load("drain-blocked-by-pdb", "cli-drain").await;
    let mode = Mode::direct(server.kubeconfig());
    let secret = |kubeconfig: &str| {
        let metadata = json!({"name": "prod-kubeconfig", "namespace": "cli-drain"});
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"value": BASE64_STANDARD.encode(kubeconfig)}})
    };
    server.remove([secret("")]).await;
    let without = mode.run("why prod -n cli-drain").await;
    assert!(without.success().contains("DRAIN") && !without.stdout.contains("Workload "), "{without:?}");

    // The management cluster stands in for a workload cluster that no longer has the Node.
    let authority = BASE64_STANDARD.encode(std::fs::read(server.authority_file()).unwrap());
    let inline = server.kubeconfig_with(|config| {
        config["clusters"][0]["cluster"] =
            json!({"server": server.url(), "certificate-authority-data": authority});
    });
    server.create(&secret(&std::fs::read_to_string(inline).unwrap())).await;
    assert_mentions(
        mode.run("why prod -n cli-drain").await.success(),
        &["Workload  Node ip-eac46dd4 is gone"],
    );
}
