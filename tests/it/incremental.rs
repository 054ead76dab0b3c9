//! The engine diagnoses again only what a change touches. These tests fail if a rule reads something that
//! src/fleet/touched.rs does not connect to its tree, provided that one fixture or recording uses the rule.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use capi_status::{
    domain::{
        answer::Provider,
        diagnosis::Report,
        object::{Class, Object, ObjectRef},
        store::{Coverage, Gap, GapReason, Scope, TreeId},
    },
    fleet::{Change, Engine, Settings, Visible},
};
use jiff::Timestamp;
use serde_json::Value;

use crate::{cases, offline::dump, support::Recording};

/// Everything that a source has told the engine.
#[derive(Clone, Default)]
pub struct Input {
    objects: BTreeMap<ObjectRef, Arc<Object>>,
    coverages: BTreeMap<Scope, Coverage>,
}

impl Input {
    pub fn note(&mut self, change: &Change) {
        match change {
            Change::Applied(object) => drop(self.objects.insert(object.id.clone(), object.clone())),
            Change::Deleted(id) => drop(self.objects.remove(id)),
            Change::Recorded(scope, coverage) => drop(self.coverages.insert(scope.clone(), coverage.clone())),
            other => panic!("unexpected {other:?}"),
        }
    }

    /// An engine that gets all of it in one step.
    pub fn fresh_engine(&self, now: Timestamp) -> Engine {
        let coverages = self.coverages.clone().into_iter().map(|(scope, it)| Change::Recorded(scope, it));
        let mut engine = Engine::new(Settings::default());
        engine.step(coverages.chain(self.objects.values().cloned().map(Change::Applied)), now);
        engine
    }

    /// Each way to take one thing away, with the change that puts it back.
    fn removals(&self, now: Timestamp) -> Vec<(Change, Change)> {
        let is_large = self.objects.len() > 40;
        // A recording has dozens of objects that play the same part. One of each keeps this quick.
        let (mut object_parts, mut coverage_parts) = (BTreeSet::new(), BTreeSet::new());
        let objects =
            self.objects.values().filter(|object| !is_large || object_parts.insert(part_of(object)));
        let coverages = self
            .coverages
            .iter()
            .filter(|(scope, _)| !is_large || coverage_parts.insert(Class::of(&scope.kind)));
        let recorded = |scope: &Scope, coverage: &Coverage| Change::Recorded(scope.clone(), coverage.clone());
        objects
            .map(|object| (Change::Deleted(object.id.clone()), Change::Applied(object.clone())))
            .chain(coverages.map(|(scope, it)| (recorded(scope, &forbidden(now)), recorded(scope, it))))
            .collect()
    }
}

fn part_of(object: &Object) -> String {
    let detail = match object.class {
        Class::Crd => format!("{:?}", object.crd().map(|spec| Class::of(&spec.kind()))),
        Class::Event => {
            format!("{} {:?}", object.event_words().0, object.links.first().map(|it| &it.target.kind))
        }
        Class::Secret => object.id.name.to_string(),
        _ => object.is_deleting().to_string(),
    };
    format!("{} {detail}", object.id.kind)
}

/// The coverage of a kind that we could read until `since`.
pub fn forbidden(since: Timestamp) -> Coverage {
    Coverage { listed: true, since, gap: Some(Gap::new(GapReason::Forbidden, "forbidden")) }
}

pub fn reports(engine: &Engine) -> (BTreeMap<TreeId, Report>, Option<Vec<Provider>>) {
    let view = engine.fleet().view();
    let reports = view.reports().map(|(id, published)| (id.clone(), published.report.clone()));
    (reports.collect(), view.providers(&Visible::All).ok())
}

fn assert_follows_every_removal(name: &str, objects: &[Value], now: Timestamp) {
    let mut input = Input::default();
    dump(objects).into_changes(now).for_each(|change| input.note(&change));
    assert_incremental_equals_fresh(name, &input, now);

    // A live source looks Secrets up one by one, and the engine follows those in another way.
    let secrets = input.objects.values().filter(|object| object.class == Class::Secret);
    let lookups: Vec<_> = secrets.map(|secret| (Scope::only(&secret.id), Coverage::current(now))).collect();
    if !lookups.is_empty() {
        input.coverages.extend(lookups);
        assert_incremental_equals_fresh(&format!("{name} with look-ups"), &input, now);
    }
}

fn assert_incremental_equals_fresh(name: &str, input: &Input, now: Timestamp) {
    let mut engine = input.fresh_engine(now);
    let whole = reports(&engine);
    for (take_away, put_back) in input.removals(now) {
        let (mut rest, what) = (input.clone(), format!("{take_away:?}"));
        rest.note(&take_away);
        engine.step([take_away], now);
        assert!(reports(&engine) == reports(&rest.fresh_engine(now)), "{name} is out of date after {what}");
        engine.step([put_back], now);
        assert!(reports(&engine) == whole, "{name} is out of date after undoing {what}");
    }
}

#[test]
fn every_fixture_follows_the_removal_and_return_of_each_object_and_coverage() {
    for name in cases::names() {
        let (expectation, objects) = cases::load(&name);
        assert_follows_every_removal(&name, &objects, expectation.now);
    }
}

#[test]
fn every_recording_follows_the_removal_and_return_of_each_object_and_coverage() {
    for recording in Recording::all() {
        let now = recording.expected.taken_at.parse().unwrap();
        assert_follows_every_removal(&recording.name, recording.objects(), now);
    }
    for recording in Recording::changes() {
        assert_follows_every_removal(
            &recording.name,
            recording.objects(),
            crate::changes::judged_at(recording),
        );
    }
}
