//! `why` as a whole process, against kubectl and clusterctl.

use std::time::Duration;

use crate::fleet::Cluster;
use crate::measure::median;
use crate::programs::{Program, Programs};
use crate::report::{Figure, Report, Target::TimesFaster};
use crate::stand::Stand;

/// With these, clusterctl shows the objects that a diagnosis examines.
const SHOW_ALL: &str = "--show-conditions=all --echo --grouping=false --show-machinesets";
const OUR_RUNS_A_ROUND: usize = 3;

pub fn measure(stand: &Stand, report: &mut Report) {
    let (programs, fleet) = (Programs::new(&stand.server), &stand.fleet);
    let mut compare =
        |what: &str, ours: &mut Program, (name, peer): (&str, Option<Program>), rounds, times| {
            let (ours, peer) = alternate(ours, peer, fleet.size.scaled(rounds));
            let peer = peer.map_or(Figure::Missing("not on PATH"), Figure::Time);
            report.row(what, Figure::Time(ours), (name, peer), TimesFaster(times));
        };

    let cluster = fleet.stuck_whole();
    let mut remote = why(&programs, cluster, &format!("--url {}", stand.service.url()));
    let clusterctl = programs.clusterctl_describe(cluster, "", vec![cluster.name.clone()]);
    compare("`why --url`", &mut remote, ("`clusterctl describe`", clusterctl), 7, 30.0);
    compare("`why --url`", &mut remote, ("`kubectl get`", Some(programs.kubectl_get(cluster))), 11, 8.0);

    for (cluster, rounds, times) in [(cluster, 5, 2.0), (fleet.big(), 1, 10.0)] {
        let blockers = cluster.blockers().into_iter().map(|blocker| blocker.name).collect();
        let clusterctl =
            ("`clusterctl describe`, all objects", programs.clusterctl_describe(cluster, SHOW_ALL, blockers));
        let what = format!("`why` from a kubeconfig, {} Machines", cluster.machines());
        compare(&what, &mut why(&programs, cluster, ""), clusterctl, rounds, times);
    }
}

/// The command that prints text. Its JSON twin is checked first, since text may sum blockers up.
pub fn why(programs: &Programs, cluster: &Cluster, source: &str) -> Program {
    let line = format!("why {} -n {} {source}", cluster.name, cluster.namespace);
    let (_, json) = programs.ours(&format!("{line} -o json"), Vec::new()).run();
    cluster.check_deletion(&serde_json::from_str::<serde_json::Value>(&json).expect("JSON")["deleting"]);
    programs.ours(&line, vec![cluster.blockers().remove(0).name])
}

/// The medians of both.
pub fn alternate(
    ours: &mut Program,
    mut peer: Option<Program>,
    rounds: usize,
) -> (Duration, Option<Duration>) {
    let (mut our_times, mut peer_times) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        our_times.extend((0..OUR_RUNS_A_ROUND).map(|_| ours.time()));
        peer_times.extend(peer.as_mut().map(Program::time));
    }
    (median(&our_times), peer.map(|_| median(&peer_times)))
}
