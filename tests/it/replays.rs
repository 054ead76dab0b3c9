//! The recordings, through the engine alone: their snapshots, and every moment of their traces.

use capi_status::fleet::Audience;
use std::sync::Arc;

use capi_status::{
    domain::{
        answer::Cause,
        object::{DEPLOYMENT, EVENT, decode::Decoder, encode::encode},
        store::{Coverage, Scope},
    },
    fleet::{Change, Engine, Fleet, Settings},
    source::files::Dump,
};
use jiff::{SignedDuration, Timestamp};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    cases,
    offline::*,
    support::{self, Mark, Recording, Row},
};

/// The same cases on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(0x5eed),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

#[test]
fn every_snapshot_gives_exactly_its_blockers_and_upcoming() {
    for recording in Recording::all() {
        let (name, expected) = (&recording.name, &recording.expected);
        let deletions = deletions(&diagnose(recording.objects(), None).fleet());
        let deletion = deletions.iter().find(|it| {
            it.target.kind == &*expected.deleted.kind && it.target.name == &*expected.deleted.name
        });
        let Some(deletion) = deletion else {
            assert_eq!(name, "clean-teardown");
            continue;
        };
        let listed = |list: &[support::ExpectedBlocker]| {
            list.iter().map(|it| (it.kind.clone(), it.name.clone(), it.cause.clone())).collect::<Vec<_>>()
        };
        let blockers: Vec<_> = deletion
            .blockers
            .iter()
            .map(|it| (it.kind.clone(), it.name.clone(), spelled(it.cause)))
            .collect();
        let upcoming: Vec<_> = deletion
            .upcoming
            .iter()
            .map(|it| (it.kind.clone(), it.name.clone(), spelled(it.cause)))
            .collect();
        assert_eq!((blockers, upcoming), (listed(&expected.blockers), listed(&expected.upcoming)), "{name}");
        for word in &expected.mentions {
            assert!(deletion.message.contains(word), "{name}: {word} is not in {}", deletion.message);
        }
        for blocker in deletion.blockers.iter() {
            assert_eq!(
                (&blocker.path[0], &*blocker.path.last().unwrap().name),
                (&deletion.target, &*blocker.name),
                "{name}"
            );
            assert!(!blocker.remedies.is_empty() && !blocker.evidence.is_empty(), "{name}");
        }
    }
}

#[test]
fn a_record_survives_being_written_and_read() {
    let decoder = Decoder::default();
    let recorded = Recording::all()
        .iter()
        .chain(Recording::changes())
        .flat_map(|recording| recording.objects().to_vec());
    for manifest in recorded.chain(cases::names().iter().flat_map(|name| cases::load(name).1)) {
        let object = decoder.decode(&manifest).unwrap();
        assert_eq!(decoder.decode(&encode(&object)).unwrap(), object);
    }
}

#[test]
fn a_snapshot_gives_the_same_answers_and_holds_no_token() {
    let recorded = Recording::all()
        .iter()
        .chain(Recording::changes())
        .map(|recording| (recording.name.clone(), recording.objects().to_vec(), None));
    let written = cases::names()
        .into_iter()
        .map(|name| (cases::load(&name), name))
        .map(|((it, objects), name)| (name, objects, Some(it.now)));
    for (name, objects, now) in recorded.chain(written) {
        let fleet = diagnose(&objects, now).fleet();
        let opened = |namespace: Option<&str>, audience| {
            let snapshot = snapshot(&fleet, namespace, audience);
            assert!(!snapshot.contains(support::PLANTED_TOKEN), "{name}");
            let mut dump = Dump::default();
            dump.add(snapshot.as_bytes(), &Decoder::default()).unwrap();
            dump.diagnose(Default::default()).unwrap().fleet()
        };
        assert_eq!(answers(&opened(None, Audience::Operator)), answers(&fleet), "{name}");
        for namespace in fleet.view().namespaces() {
            let blocked = |fleet: &capi_status::fleet::Fleet| {
                let view = fleet.view();
                let here = view.reports().filter(|(id, _)| id.namespace == *namespace);
                let all = here.flat_map(|(_, published)| published.report.blocked());
                all.map(|it| (it.blocker.name.clone(), it.blocker.message.clone())).collect::<Vec<_>>()
            };
            assert_eq!(
                blocked(&opened(Some(namespace), Audience::Tenant)),
                blocked(&fleet),
                "a tenant's {name}"
            );
        }
    }
}

#[test]
fn a_teardowns_phase_never_steps_back() {
    let recording = Recording::named("clean-teardown");
    let mut replay = Replay::new(recording, recording.trace_until(Mark::Deleted));
    let rows = recording.trace_from(Mark::Deleted).iter();
    let seen = rows.flat_map(|row| replay.around(row.at_ms, row, deletions).concat());
    let mut steps: Vec<_> = seen
        .filter(|deletion| deletion.target.kind == "Cluster")
        .map(|deletion| deletion.phases.iter().position(|&phase| phase == deletion.phase))
        .collect();
    steps.dedup();
    assert!(steps.len() > 3 && steps.is_sorted(), "{steps:?}");
}

pub struct Replay {
    pub engine: Engine,
    start: Timestamp,
    decoder: Decoder,
}

impl Replay {
    /// An engine with the hold of a live source, and the state after the rows `before`.
    pub fn new(recording: &Recording, before: &[Row]) -> Self {
        let decoder = Decoder::default();
        let objects =
            recording.trace().iter().filter_map(|row| Some((row.at_ms, decoder.decode(row.object()?).ok()?)));
        // No time in a row is later than the row, so the closest gives the start of the recording.
        let starts = objects.clone().filter_map(|(at_ms, object)| {
            Some(object.newest_time()? - SignedDuration::from_millis(at_ms as i64))
        });
        let start = starts.max().unwrap();
        let kinds = objects
            .filter_map(|(_, object)| Some(object.crd()?.kind()))
            .chain([DEPLOYMENT.clone(), EVENT.clone()]);
        let coverages: Vec<_> =
            kinds.map(|kind| Change::Recorded(Scope::all(&kind), Coverage::current(start))).collect();
        let mut replay = Self {
            engine: Engine::new(Settings { hold: Settings::HOLD, ..Settings::default() }),
            start,
            decoder,
        };
        let before: Vec<_> = before.iter().filter_map(|row| replay.change(row)).collect();
        replay.engine.step(coverages.into_iter().chain(before), start);
        replay
    }

    fn change(&self, row: &Row) -> Option<Change> {
        let object = self.decoder.decode(row.object()?).unwrap();
        Some(if matches!(row.change, support::Change::Deleted { .. }) {
            Change::Deleted(object.id)
        } else {
            Change::Applied(Arc::new(object))
        })
    }

    /// What `read` gives just before the row arrives and just after.
    pub fn around<T>(&mut self, at_ms: u64, row: &Row, read: impl Fn(&Fleet) -> T) -> [T; 2] {
        let now = self.start + SignedDuration::from_millis(at_ms as i64);
        [None, self.change(row)].map(|change| {
            self.engine.step(change, now);
            read(&self.engine.fleet())
        })
    }

    fn blockers_around(&mut self, at_ms: u64, row: &Row) -> Vec<(Cause, String)> {
        let deletions = self.around(at_ms, row, deletions).concat();
        let blockers = deletions.iter().flat_map(|deletion| deletion.blockers.iter());
        blockers.map(|it| (it.cause, format!("{} {}: {}", it.kind, it.name, it.message))).collect()
    }
}

#[test]
fn a_trace_shows_no_cause_but_its_own_and_ends_with_its_target_gone() {
    for recording in Recording::all() {
        let mut replay = Replay::new(recording, recording.trace_until(Mark::Deleted));
        let expected = recording.expected.blockers.iter().chain(&recording.expected.upcoming);
        let mut allowed: Vec<_> = expected.map(|blocker| blocker.cause.clone()).collect();
        // That Cluster was paused before its finalizer was removed.
        allowed.extend((recording.name == "cluster-force-removed").then(|| "PAUSED".into()));
        // Any Machine of a live cluster passes through its drain and its volume wait.
        if recording.expected.deleted.kind == "Machine" {
            allowed.extend(["DRAIN".into(), "VOLUME_DETACH".into()]);
        }
        for row in recording.trace_from(Mark::Deleted) {
            for (cause, text) in replay.blockers_around(row.at_ms, row) {
                assert!(
                    allowed.contains(&spelled(cause)),
                    "{} at {} ms: {cause:?} {text}",
                    recording.name,
                    row.at_ms
                );
            }
        }
        let target = &recording.expected.deleted;
        assert!(
            deletions(&replay.engine.fleet()).iter().all(|it| it.target.name != &*target.name),
            "{}",
            recording.name
        );
    }
}

pub fn delays_of_kinds() -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(prop_oneof![Just(0), Just(2000), 0..2000_u64], 32)
}

/// The rows as they arrive if each kind's watch has its own delay, with their times.
pub fn with_kinds_apart<'a>(rows: &'a [Row], delays: &[u64]) -> Vec<(u64, &'a Row)> {
    let mut kinds = Vec::new();
    let delayed = |row: &'a Row| {
        let kind = &row.object()?["kind"];
        if !kinds.contains(kind) {
            kinds.push(kind.clone());
        }
        Some((row.at_ms + delays[kinds.iter().position(|known| known == kind)?], row))
    };
    let mut rows: Vec<_> = rows.iter().filter_map(delayed).collect();
    rows.sort_by_key(|(at_ms, _)| *at_ms);
    rows
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_clean_teardown_has_no_blocker_with_the_kinds_up_to_two_seconds_apart(delays in delays_of_kinds()) {
        let recording = Recording::named("clean-teardown");
        let mut replay = Replay::new(recording, recording.trace_until(Mark::Deleted));
        for (at_ms, row) in with_kinds_apart(recording.trace_from(Mark::Deleted), &delays) {
            prop_assert_eq!(replay.blockers_around(at_ms, row), vec![], "at {} ms", at_ms);
        }
        prop_assert!(deletions(&replay.engine.fleet()).is_empty());
    }
}
