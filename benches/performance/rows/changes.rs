//! A stuck creation, small and large, and a deletion whose reason is only in a log. They have a server of their own.

use serde_json::Value;

use super::{
    commands::Commands,
    queries::{BLOCKERS, case},
};
use crate::fleet::{Cluster, Size};
use crate::programs::Programs;
use crate::report::Report;
use crate::stand::{serve, serve_guarded};
use crate::support::{ApiServer, LEADER, Recording, as_of_now, eventually_eq, start_kubelet};

const TIMED_OUT: i32 = 3;

/// A Cluster `prod` in this namespace, none of whose workers has joined.
fn stuck_creation(namespace: &str, workers: usize) -> Vec<Value> {
    let recording = Recording::named("workers-never-join").moved_to(namespace);
    let recorded = recording.expected.blockers.len();
    let mut objects = [recording.objects(), &recording.copies_of_blocker(workers - recorded)].concat();
    let counts = [
        "/spec/replicas",
        "/status/replicas",
        "/status/upToDateReplicas",
        "/spec/topology/workers/machineDeployments/0/replicas",
    ];
    for object in &mut objects {
        for path in counts {
            if let Some(count) = object.pointer_mut(path).filter(|count| **count == recorded) {
                *count = workers.into();
            }
        }
    }
    objects
}

pub async fn measure(size: Size, report: &mut Report) {
    let (server, logged) = (ApiServer::start().await, Recording::only_in_logs());
    let (many, in_logs) = (size.scaled(500), logged.namespace());
    let creations = [stuck_creation("few", 10), stuck_creation("many", many)].concat();
    server.load(logged.objects().iter().chain(&creations)).await;
    let log = as_of_now(&logged.core_log());
    let answer = move |path: &str| {
        Some(("200 OK".into(), if path.contains(LEADER) { log.clone().into() } else { Vec::new() }))
    };
    let _kubelet = start_kubelet(&server, &logged, answer).await;
    let (open, _) = serve(&server, &["--read-logs"]).await;
    let (_service, guarded) = serve_guarded(&server, &["--read-logs"]).await;
    let programs = Programs::new(&server);

    for (feature, namespace, field, last, cause) in [
        ("Stuck creation, 10 workers".into(), "few", "reconciling", 9, "NODE_NOT_JOINED"),
        (format!("Stuck creation, {many} workers"), "many", "reconciling", many - 1, "NODE_NOT_JOINED"),
        ("Reason from a log".into(), in_logs, "deleting", 1, "WRITE_REJECTED"),
    ] {
        let cluster = Cluster { name: "prod".into(), ..Cluster::healthy(namespace.into(), 0) };
        let (path, pointer) = (cluster.rest_path(), format!("/{field}/blockers/{last}/cause"));
        for service in [&open, &guarded] {
            eventually_eq(Some(cause.into()), async || {
                service.get(&path).await.json.pointer(&pointer).cloned()
            })
            .await;
        }
        let query = format!("{} {{ {field} {BLOCKERS} }}", cluster.field());
        case(&feature, &path, &query, &pointer, cause).measure([&open, &guarded], size, report).await;

        let (target, mentions) = (format!("{namespace}/prod"), [cause.to_owned()]);
        let mut commands = Commands::new(&programs, [&open, &guarded], &cluster, report);
        let why = format!("`why`: {feature}");
        commands.live(&why, &format!("why {target}"), &mentions, 0);
        let file =
            commands.snapshot(&format!("`snapshot`: {feature}"), &format!("{target} --with-logs"), &[]);
        commands.local(
            &why,
            "snapshot file",
            programs.ours(&format!("why {target} -f {file}"), mentions.to_vec()),
        );
        let goal = if field == "deleting" { "deleted" } else { "ready" };
        let wait = format!("wait {target} --for {goal} --timeout 0");
        commands.live(&format!("`wait` that looks once: {feature}"), &wait, &mentions, TIMED_OUT);
    }
}
