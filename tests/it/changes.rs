//! The recorded creations, scalings, upgrades and repairs: their snapshots, and every moment of their traces.

use std::sync::Arc;

use capi_status::domain::answer::{Cause, Cluster, ClusterStatus, OperationType, Verdict};
use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;

use crate::{
    offline::*,
    replays::{Replay, delays_of_kinds, seeded, with_kinds_apart},
    support::Recording,
};

/// When a recording's blockers are as it expects.
pub fn judged_at(recording: &Recording) -> Timestamp {
    let later = if recording.name == "replacement-loop" { 0 } else { 1 };
    recording.expected.taken_at.parse::<Timestamp>().unwrap() + SignedDuration::from_hours(later)
}

#[test]
fn every_snapshot_gives_exactly_its_blockers() {
    assert_eq!(Recording::changes().len(), 22);
    for recording in Recording::changes() {
        let (name, expected) = (&recording.name, &recording.expected);
        let cluster = cluster(&diagnose(recording.objects(), Some(judged_at(recording))).fleet()).unwrap();
        let Some(change) = &cluster.reconciling else {
            assert!(name.starts_with("clean-"), "{name}");
            assert_eq!((cluster.ready, cluster.status), (Some(true), ClusterStatus::Fine), "{name}");
            continue;
        };
        let blockers: Vec<_> =
            change.blockers.iter().map(|it| (&it.kind, &it.name, spelled(it.cause))).collect();
        let wanted: Vec<_> =
            expected.blockers.iter().map(|it| (&it.kind, &it.name, it.cause.clone())).collect();
        assert_eq!(blockers, wanted, "{name}: {}", change.message);
        for word in &expected.mentions {
            assert!(change.message.contains(word), "{name}: {word} is not in {}", change.message);
        }
        assert!(
            change.operations.iter().any(|it| Some(spelled(it.r#type)) == expected.operation),
            "{name}: {:?}",
            change.operations
        );
        for blocker in change.blockers.iter() {
            assert_eq!(
                (&*blocker.path[0].kind, &*blocker.path.last().unwrap().name),
                ("Cluster", &*blocker.name),
                "{name}"
            );
            assert!(!blocker.remedies.is_empty() && !blocker.evidence.is_empty(), "{name}");
        }
        let status = if name == "upgrade-deferred" { ClusterStatus::Waiting } else { ClusterStatus::Stuck };
        assert_eq!((cluster.ready, cluster.status), (Some(false), status), "{name}");
    }
}

/// The Cluster just before and after each row, from when it first changes.
fn replay(recording: &Recording, delays: &[u64]) -> Vec<(u64, Arc<Cluster>)> {
    let (before, rows) =
        recording.trace().split_at(recording.trace().iter().take_while(|row| row.is_initial()).count());
    let mut replay = Replay::new(recording, before);
    let moments = with_kinds_apart(rows, delays)
        .into_iter()
        .flat_map(|(at_ms, row)| replay.around(at_ms, row, cluster).map(|cluster| Some((at_ms, cluster?))));
    moments.flatten().skip_while(|(_, cluster)| cluster.status == ClusterStatus::Fine).collect()
}

fn causes(cluster: &Cluster) -> impl Iterator<Item = Cause> {
    cluster.reconciling.iter().flat_map(|change| change.blockers.iter()).map(|blocker| blocker.cause)
}

#[test]
fn a_trace_shows_no_cause_but_its_own_and_ends_ready() {
    for recording in Recording::changes() {
        let moments = replay(recording, &[0; 32]);
        let is_own = |cause| recording.expected.blockers.iter().any(|it| it.cause == spelled(cause));
        for (at_ms, cluster) in &moments {
            let place = format!("{} at {at_ms} ms: {}", recording.name, cluster.health.message);
            assert!(causes(cluster).all(|cause| is_own(cause) || cause == Cause::Drain), "{place}");
            assert!(
                cluster.health.verdict != Verdict::Problem || causes(cluster).next().is_some(),
                "{place}"
            );
        }
        let (_, last) = moments.last().unwrap();
        assert_eq!(last.ready, Some(true), "{}: {}", recording.name, last.health.message);
    }
}

#[test]
fn an_upgrade_counts_its_machines_by_group_and_never_backwards() {
    let counts = |cluster: &Cluster| {
        let operations = &cluster.reconciling.as_ref()?.operations;
        assert!(operations.iter().all(|it| it.r#type == OperationType::Upgrade), "{operations:?}");
        let counts: Vec<_> =
            operations.iter().map(|it| format!("{}/{}", it.done.unwrap(), it.total.unwrap())).collect();
        (!counts.is_empty()).then(|| counts.join(" "))
    };
    let mut seen: Vec<_> = replay(Recording::named("clean-upgrade"), &[0; 32])
        .iter()
        .filter_map(|(_, cluster)| counts(cluster))
        .collect();
    seen.dedup();
    assert_eq!(
        seen,
        ["0/5 0/3 0/2", "1/5 1/3 0/2", "2/5 2/3 0/2", "3/5 3/3 0/2", "4/5 3/3 1/2", "5/5 3/3 2/2"]
    );
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn a_clean_change_is_busy_until_its_end_with_the_kinds_up_to_two_seconds_apart(delays in delays_of_kinds()) {
        for name in ["clean-provisioning", "clean-upgrade"] {
            let recording = Recording::named(name);
            let moments = replay(recording, &delays);
            let (during, after) = moments.split_at(moments.iter().position(|(_, it)| it.ready == Some(true)).unwrap());
            for (at_ms, cluster) in during {
                prop_assert_eq!(cluster.health.verdict, Verdict::Busy, "{} at {} ms: {}", name, at_ms, cluster.health.message);
                prop_assert!(causes(cluster).all(|cause| cause == Cause::Drain), "{name} at {at_ms} ms: {}", cluster.health.message);
            }
            for (at_ms, cluster) in after {
                prop_assert!(cluster.ready == Some(true) && cluster.health.verdict <= Verdict::Busy, "{name} at {at_ms} ms: {}", cluster.health.message);
            }
            let machines_at_the_end = recording.objects().iter().filter(|it| it["kind"] == "Machine").count();
            let (ready_at_ms, first_ready) = &after[0];
            prop_assert_eq!(first_ready.machine_count, machines_at_the_end);
            prop_assert!(ready_at_ms + 15_000 > recording.trace().last().unwrap().at_ms, "{name} is ready at {ready_at_ms} ms");
        }
    }
}
