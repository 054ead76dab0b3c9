//! What we cost the API server: connections, requests, bytes and CPU. Each row has a server of its own.

use std::time::Duration;

use super::why::{alternate, why};
use crate::fleet::{Cluster, Fault, Size, installation, namespace_objects};
use crate::measure::cpu_time;
use crate::programs::{Program, Programs};
use crate::report::{Figure, Report, Target};
use crate::stand::LONG_PATIENCE;
use crate::support::{ApiServer, Service, Traffic, Tunnel, eventually_within};

const NAMESPACE: &str = "team";
/// The API server's CPU time comes in steps of 10 ms.
const CPU_RUNS: u32 = 30;

/// With three Machines, as every cluster here has.
fn small(namespace: &str, number: usize, fault: Option<Fault>) -> Cluster {
    Cluster { workers: 0, fault, ..Cluster::healthy(namespace.into(), number) }
}

fn through(tunnel: &Tunnel, server: &ApiServer) -> String {
    server.kubeconfig_with(|config| {
        config["clusters"][0]["cluster"]["server"] = format!("https://{}", tunnel.address).into()
    })
}

pub async fn connections(size: Size, report: &mut Report) {
    let (server, count) = (ApiServer::start().await, size.scaled(300));
    let objects = (0..count).flat_map(|number| {
        let namespace = format!("team-{number:03}");
        [namespace_objects(&namespace), small(&namespace, number, Some(Fault::PausedCluster)).objects()]
            .concat()
    });
    server.load(installation::objects().chain(objects)).await;
    let tunnel = Tunnel::to(server.url(), None).await;
    let service = Service::options().kubeconfig(&through(&tunnel, &server)).start().await;

    // Long enough for a watch that cannot open to be reported.
    tokio::time::sleep(Duration::from_secs(size.scaled(12) as u64)).await;
    let data = service.query("{ coverage { current } deletions { totalCount } }").await;
    let watches = data["coverage"].as_array().expect("a list");
    assert!(
        data["deletions"]["totalCount"] == count && watches.iter().all(|it| it["current"] == true),
        "{data}"
    );
    report.row(
        &format!("Connections opened, {count} namespaces with a stuck deletion"),
        Figure::Count(tunnel.take_traffic().connections),
        ("watches", Figure::Count(watches.len())),
        Target::AtMost(Figure::Count(10)),
    );
}

/// `why` for one stuck cluster, as its namespace fills up.
pub async fn of_why(size: Size, report: &mut Report) {
    let (server, cluster) =
        (ApiServer::options().audit().start().await, small(NAMESPACE, 0, Some(Fault::PausedCluster)));
    server.load(installation::objects().chain(namespace_objects(NAMESPACE)).chain(cluster.objects())).await;
    let programs = Programs::new(&server);
    let mut loaded = 1;
    let mut grow_to = async |count: usize| {
        server.load((loaded..count).flat_map(|number| small(NAMESPACE, number, None).objects())).await;
        loaded = loaded.max(count);
        until_idle(&server).await;
    };

    grow_to(20).await;
    against_clusterctl(&server, &programs, &cluster, size, report).await;

    let (few, many) = (size.scaled(200).max(20), size.scaled(2000));
    let mut times = Vec::new();
    for count in [few, many] {
        grow_to(count).await;
        let mut program = why(&programs, &cluster, "");
        let before = cpu_time(server.process());
        (0..CPU_RUNS).for_each(|_| drop(program.run()));
        times.push(Figure::Time((cpu_time(server.process()) - before) / CPU_RUNS));
    }
    let what = format!("The API server's CPU for `why` among {many} clusters in one namespace");
    report.row(&what, times[1], (&format!("among {few}"), times[0]), Target::RatioAtMost(2.0));
}

/// Until it has taken the new objects into its caches, and collected its garbage.
async fn until_idle(server: &ApiServer) {
    eventually_within(LONG_PATIENCE, "the API server to be idle", async || {
        let before = cpu_time(server.process());
        tokio::time::sleep(Duration::from_secs(1)).await;
        let used = cpu_time(server.process()) - before;
        if used < Duration::from_millis(50) { Ok(()) } else { Err(format!("{used:?} a second")) }
    })
    .await;
}

async fn against_clusterctl(
    server: &ApiServer,
    programs: &Programs,
    cluster: &Cluster,
    size: Size,
    report: &mut Report,
) {
    let clusterctl = || programs.clusterctl_describe(cluster, "", vec![cluster.name.clone()]);
    let mut row = |what: &str, ours, theirs: Option<Figure>, target| {
        let what = format!("`why` from a kubeconfig, 3 Machines among 20 clusters{what}");
        report.row(
            &what,
            ours,
            ("`clusterctl describe`", theirs.unwrap_or(Figure::Missing("not on PATH"))),
            target,
        );
    };
    let (ours, theirs) = alternate(&mut why(programs, cluster, ""), clusterctl(), size.scaled(11));
    row("", Figure::Time(ours), theirs.map(Figure::Time), Target::TimesFaster(2.0));

    let ours = traffic_of(why(programs, cluster, ""), server).await;
    let theirs = match clusterctl() {
        Some(program) => Some(traffic_of(program, server).await),
        None => None,
    };
    let theirs = theirs.as_ref();
    row(
        ": bytes",
        Figure::Bytes(ours.0.bytes),
        theirs.map(|it| Figure::Bytes(it.0.bytes)),
        Target::RatioAtMost(1.0),
    );
    row(": requests", Figure::Count(ours.1), theirs.map(|it| Figure::Count(it.1)), Target::None);
    row(
        ": connections",
        Figure::Count(ours.0.connections),
        theirs.map(|it| Figure::Count(it.0.connections)),
        Target::None,
    );
}

/// Of one run, with the number of its requests.
async fn traffic_of(mut program: Program, server: &ApiServer) -> (Traffic, usize) {
    let tunnel = Tunnel::to(server.url(), None).await;
    program.command.env("KUBECONFIG", through(&tunnel, server));
    until_idle(server).await;
    let before = server.requests().len();
    program.run();
    until_idle(server).await;
    (tunnel.take_traffic(), server.requests().len() - before)
}
