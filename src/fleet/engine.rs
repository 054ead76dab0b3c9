//! The one writer: applies changes to the index, diagnoses what they touch, and publishes.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, RwLock},
};

use arc_swap::ArcSwap;
use foldhash::{HashMap, HashSet};
use jiff::{SignedDuration, Timestamp};
use tokio::sync::{mpsc, watch};

use super::{
    Change, Fleet, PlannedRead, Published, ReadPlan, Settings, View,
    pacing::Pacing,
    stuck_times::{StuckTimes, idle_too_long_at},
    touched::Touched,
};
use crate::domain::{
    answer::OtherDeletion,
    diagnosis::{Absence, Clock, Report},
    object::{CRD, DEPLOYMENT, Object, ObjectRef, keys},
    providers::providers,
    store::{Coverage, Gap, GapReason, Index, Scope, TreeId},
};

/// What the engine remembers of one tree between diagnoses.
#[derive(Default)]
struct TreeState {
    /// When each absence will have held long enough.
    absences: BTreeMap<Absence, Timestamp>,
    wants: BTreeSet<Scope>,
    due: Option<Timestamp>,
}

pub struct Engine {
    fleet: Arc<Fleet>,
    settings: Settings,
    view: View,
    touched: Touched,
    tree_states: HashMap<TreeId, TreeState>,
    timers: BTreeSet<(Timestamp, TreeId)>,
    pacing: Pacing,
    confirmed: HashSet<Absence>,
    plan: ReadPlan,
    plan_tx: watch::Sender<ReadPlan>,
    plan_outdated: bool,
    reads_planned: u64,
}

impl Engine {
    pub fn new(settings: Settings) -> Self {
        let unread = match &settings.limits {
            Some(_) => {
                "it is outside what this capi-status was told to read; see its --namespace and related flags"
            }
            None => {
                "the input has no such object and no CRD for it; add the kind to the dump, or use capi-status snapshot"
            }
        };
        let index = Index::new(Gap::new(GapReason::NotRead, unread));
        let view = View::new(index.catalog().clone());
        let fleet = Arc::new(Fleet {
            view: ArcSwap::from_pointee(view.clone()),
            index: RwLock::new(index),
            signals: Default::default(),
            feed: Default::default(),
            confirmations: Default::default(),
            comparisons: Default::default(),
            stuck_after: settings.stuck_after,
            time: settings.time,
        });
        Self {
            fleet,
            settings,
            view,
            touched: Touched::default(),
            tree_states: HashMap::default(),
            timers: BTreeSet::new(),
            pacing: Pacing::default(),
            confirmed: HashSet::default(),
            plan: ReadPlan::default(),
            plan_tx: watch::Sender::default(),
            plan_outdated: true,
            reads_planned: 0,
        }
    }

    pub fn fleet(&self) -> Arc<Fleet> {
        self.fleet.clone()
    }

    pub fn plan(&self) -> watch::Receiver<ReadPlan> {
        self.plan_tx.subscribe()
    }

    /// Works until every sender is gone. Changes that queue up meanwhile are taken together, so the
    /// engine cannot fall behind by more than one diagnosis.
    pub async fn run(mut self, mut changes_rx: mpsc::Receiver<Change>) {
        let mut changes = Vec::new();
        loop {
            self.step(changes.drain(..), self.fleet.now());
            let pause = self
                .timers
                .first()
                .map_or(SignedDuration::MAX, |(due, _)| due.duration_since(self.fleet.now()));
            let pause =
                pause.clamp(SignedDuration::from_millis(1), SignedDuration::from_mins(1)).unsigned_abs();
            if tokio::time::timeout(pause, changes_rx.recv_many(&mut changes, 4096)).await == Ok(0) {
                return;
            }
        }
    }

    /// Applies the changes, and publishes the answers as they are at `now`.
    pub fn step(&mut self, changes: impl IntoIterator<Item = Change>, now: Timestamp) {
        let fleet = self.fleet();
        let write = || fleet.index.write().expect("only this thread writes");
        let mut changed = Changed::default();
        for change in changes {
            self.apply(&mut write(), change, now, &mut changed);
        }
        while let Some((_, id)) = self.timers.first().filter(|(due, _)| *due <= now).cloned() {
            self.timers.pop_first();
            self.touched.tree(id);
        }
        // A diagnosis can ask for more reads. That changes the coverage, which calls for another diagnosis.
        loop {
            self.update_plan(&mut write(), now);
            changed.catalog |= self.touched.catalog;
            let index = fleet.index();
            if !self.view.ready && self.is_listing(&index) {
                break;
            }
            self.diagnose(&index, now, &mut changed);
            if !self.plan_outdated {
                changed.catalog |= self.become_ready(now);
                break;
            }
        }
        self.publish(changed);
    }

    fn apply(&mut self, index: &mut Index, change: Change, now: Timestamp, changed: &mut Changed) {
        // A read that is no longer needed may still have changes under way.
        let is_live = self.settings.limits.is_some();
        let expected = |index: &Index, scope: &Scope| !is_live || index.coverage(scope).is_some();
        match change {
            Change::Applied(object) if expected(index, &Scope::only(&object.id)) => {
                self.replace(index, &object.id.clone(), Some(object))
            }
            Change::Deleted(id) => self.replace(index, &id, None),
            Change::Listed(scope, objects) if expected(index, &scope) => {
                self.replace_all(index, &scope, objects);
                self.set_coverage(index, &scope, Coverage::current(now));
            }
            Change::Resumed(scope)
                if index.coverages().get(&scope).is_some_and(|coverage| coverage.listed) =>
            {
                self.set_coverage(index, &scope, Coverage::current(now));
            }
            Change::Lost(scope, gap, since) if expected(index, &scope) => {
                self.set_gap(index, &scope, gap, since)
            }
            Change::Recorded(scope, coverage) => self.set_coverage(index, &scope, coverage),
            Change::Confirmed(absence) if !self.view.ready => {
                if let Some(subject) = index.get(&absence.subject) {
                    self.touched.object(index, subject);
                }
                self.confirmed.insert(absence);
            }
            Change::LiveReadEnabled(read) => self.view.live_read = Some(read),
            Change::InspectionEnabled => self.view.inspects_workloads = true,
            Change::Inspected(target, workload) => {
                let is_news = self.view.put_workload(&target, workload);
                if is_news {
                    changed.workloads.push(target.cluster);
                }
            }
            _ => {}
        }
    }

    fn replace_all(&mut self, index: &mut Index, scope: &Scope, objects: Vec<Arc<Object>>) {
        let listed: HashSet<_> = objects.iter().map(|object| &object.id).collect();
        let has_own_look_up = |object: &Object| {
            scope.kind == *DEPLOYMENT
                && scope.name.is_none()
                && index.coverages().contains_key(&Scope::only(&object.id))
        };
        let held =
            index.of_kind(&scope.kind).filter(|object| scope.contains(object) && !has_own_look_up(object));
        let vanished: Vec<_> =
            held.filter(|object| !listed.contains(&object.id)).map(|object| object.id.clone()).collect();
        for id in vanished {
            self.replace(index, &id, None);
        }
        for object in objects {
            self.replace(index, &object.id.clone(), Some(object));
        }
    }

    fn replace(&mut self, index: &mut Index, id: &ObjectRef, next: Option<Arc<Object>>) {
        let previous = index.get(id).filter(|previous| previous.id == *id).cloned();
        let same_record = previous.as_ref().zip(next.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
        if same_record || previous == next {
            return;
        }
        let before = previous.as_ref().and_then(|previous| {
            self.touched.object(index, previous);
            self.fleet.feed.observe(index, previous)
        });
        match &next {
            Some(next) => index.insert(next.clone()),
            None => index.remove(id),
        };
        let after = next.as_ref().and_then(|next| {
            self.touched.object(index, next);
            self.fleet.feed.observe(index, next)
        });
        self.fleet.feed.publish(index, before, after);

        if let Some(limits) = &self.settings.limits {
            self.touched.catalog |=
                self.view.kind_users.replace(limits, previous.as_deref(), next.as_deref());
        }
        match next.as_deref().and_then(OtherDeletion::of) {
            Some(deletion) => drop(self.view.other_deletions.insert(id.clone(), Arc::new(deletion))),
            None if self.view.other_deletions.contains_key(id) => drop(self.view.other_deletions.remove(id)),
            None => {}
        }
        let flaw = next.and_then(|next| next.malformed.clone());
        if self.view.malformed.get(id) != flaw.as_ref() {
            self.view.malformed.remove(id);
            if let Some(flaw) = flaw {
                tracing::warn!(object = %id.qualified(), %flaw, "cannot decode all of an object");
                self.view.malformed.insert(id.clone(), flaw);
            }
        }
    }

    fn set_gap(&mut self, index: &mut Index, scope: &Scope, gap: Gap, since: Timestamp) {
        let known = index.coverages().get(scope);
        let since = known.filter(|coverage| coverage.gap.is_some()).map_or(since, |coverage| coverage.since);
        let listed = known.is_some_and(|coverage| coverage.listed);
        self.set_coverage(index, scope, Coverage { listed, since, gap: Some(gap) });
    }

    fn set_coverage(&mut self, index: &mut Index, scope: &Scope, coverage: Coverage) {
        let is_same = |known: &Coverage| known.listed == coverage.listed && known.gap == coverage.gap;
        if !index.coverages().get(scope).is_some_and(is_same) {
            index.set_coverage(scope, Some(coverage));
            self.touched.scope(scope);
        }
    }

    /// Tells the source what to read, and drops the objects of scopes that are no longer read.
    fn update_plan(&mut self, index: &mut Index, now: Timestamp) {
        let outdated = std::mem::take(&mut self.plan_outdated) || self.touched.catalog;
        let Some(limits) = self.settings.limits.as_ref().filter(|_| outdated) else { return };
        let wanted = limits.reads(
            index,
            &self.view.kind_users,
            self.tree_states.values().flat_map(|state| &state.wants),
        );
        let mut reads = std::mem::take(&mut self.plan.reads);
        for (scope, _) in reads.extract_if(.., |scope, _| !wanted.contains_key(scope)) {
            index.set_coverage(&scope, None);
            if index.coverage(&scope).is_none() {
                self.replace_all(index, &scope, Vec::new());
            } else if scope.kind == *DEPLOYMENT {
                // The watch goes on only for those with a provider label.
                let watched = index
                    .of_kind(&DEPLOYMENT)
                    .filter(|it| scope.contains(it) && it.labels.has(keys::PROVIDER));
                let watched = watched.cloned().collect();
                self.replace_all(index, &scope, watched);
            }
            self.touched.scope(&scope);
        }
        for (scope, resource) in wanted {
            let gap = match reads.get(&scope) {
                Some(read) if read.resource == resource => continue,
                Some(_) => Gap::new(
                    GapReason::Interrupted,
                    "its stored version has changed, and it is being listed again",
                ),
                None => Gap::new(GapReason::Listing, "the first list has not finished"),
            };
            self.set_gap(index, &scope, gap, now);
            self.reads_planned += 1;
            reads.insert(scope, PlannedRead { resource, serial: self.reads_planned });
        }
        self.plan.reads = reads;
    }

    fn is_listing(&self, index: &Index) -> bool {
        let has_no_kinds = self.settings.limits.is_some()
            && index.coverage(&Scope::all(&CRD)).is_none_or(|coverage| !coverage.listed);
        has_no_kinds || index.gaps().values().any(Coverage::is_pending)
    }

    fn diagnose(&mut self, index: &Index, now: Timestamp, changed: &mut Changed) {
        let mut touched = std::mem::take(&mut self.touched);
        if !touched.lookups.is_empty() {
            for (id, state) in &self.tree_states {
                if !state.wants.is_disjoint(&touched.lookups) {
                    touched.tree(id.clone());
                }
            }
        }
        if touched.providers {
            let providers = providers(index);
            changed.providers |= providers != *self.view.providers;
            self.view.providers = Arc::new(providers);
        }
        // Files have no later moment, and a new gap must show in every answer at once.
        let may_rest = self.fleet.recorded_at().is_none() && self.view.ready && !changed.catalog;
        for id in touched.into_trees(&self.view) {
            if let Some(until) = self.pacing.resting_until(&id, now).filter(|_| may_rest) {
                self.timers.insert((until, id));
                continue;
            }
            let published = self.diagnose_tree(index, &id, now);
            self.pacing.note_diagnosis(
                &id,
                published.as_ref().map_or(0, |it| it.report.tree.entries.len()),
                now,
            );
            let before = self.view.report(&id).map(|shown| &shown.report);
            let after = published.as_ref().map(|next| &next.report);
            if before != after {
                changed.deletions |= before.map_or(&[][..], |report| &report.deletions)
                    != after.map_or(&[][..], |report| &report.deletions);
                changed.blockers |= before.and_then(Report::reconciling).map(|change| &change.blockers)
                    != after.and_then(Report::reconciling).map(|change| &change.blockers);
                changed.trees.push(id.clone());
            }
            self.view.put(&id, published);
        }
    }

    fn diagnose_tree(&mut self, index: &Index, id: &TreeId, now: Timestamp) -> Option<Published> {
        let earlier = self.tree_states.remove(id).unwrap_or_default();
        if let Some(due) = earlier.due {
            self.timers.remove(&(due, id.clone()));
        }
        // A source with no read plan starts with one consistent set of objects, so its absences need no hold.
        let is_consistent =
            self.settings.hold.is_zero() || self.settings.limits.is_none() && !self.view.ready;
        let believed_at = |absence: &Absence| match earlier.absences.get(absence) {
            _ if is_consistent || self.confirmed.contains(absence) => Timestamp::MIN,
            Some(&time) => time,
            None => now + self.settings.hold,
        };
        let clock = Clock {
            now,
            stuck_after: self.settings.stuck_after,
            believes: &|absence| believed_at(absence) <= now,
        };
        let (report, follow_ups) = Report::new(index, id, clock).unzip();
        let is_neighbour = self.settings.limits.as_ref().is_some_and(|limits| limits.is_neighbour(id));
        let follow_ups = follow_ups.filter(|_| !is_neighbour).unwrap_or_default();

        let absences: BTreeMap<_, _> =
            follow_ups.absences.iter().map(|absence| (absence.clone(), believed_at(absence))).collect();
        let believed =
            absences.iter().filter(|(_, at)| **at <= now).map(|(absence, _)| absence.clone()).collect();
        // While the view is stale its clock stands still, and times that have passed are not due.
        let due = absences.values().copied().chain(follow_ups.next_change).filter(|&time| time > now).min();
        self.timers.extend(due.map(|due| (due, id.clone())));
        self.plan_outdated |= follow_ups.wants != earlier.wants && self.settings.limits.is_some();
        if due.is_some() || !absences.is_empty() || !follow_ups.wants.is_empty() {
            self.tree_states.insert(id.clone(), TreeState { absences, wants: follow_ups.wants, due });
        }
        let report = report?;
        let stuck_times = self.stuck_times(&report, now);
        Some(Published::new(report, believed, stuck_times))
    }

    fn stuck_times(&self, report: &Report, now: Timestamp) -> StuckTimes {
        let previous = self.view.report(&report.tree.id);
        let first_seen = LazyCell::new(|| match previous {
            Some(_) if self.view.ready => now,
            _ => idle_too_long_at(&report.tree, self.settings.stuck_after).min(now),
        });
        let of_change = report.reconciling().into_iter().flat_map(|change| change.blockers.iter());
        let blockers = report.deletions.iter().flat_map(|deletion| deletion.blockers.iter()).chain(of_change);
        StuckTimes::of(blockers, |blocker| {
            previous.and_then(|previous| previous.stuck_times.get(blocker)).unwrap_or_else(|| *first_seen)
        })
    }

    /// The first answers wait until every absence has been confirmed, refuted or held.
    fn become_ready(&mut self, now: Timestamp) -> bool {
        if self.view.ready {
            return false;
        }
        let absences = self.tree_states.values().flat_map(|state| &state.absences);
        let open: BTreeSet<_> =
            absences.filter(|(_, at)| **at > now).map(|(absence, _)| absence.clone()).collect();
        self.view.ready = open.is_empty();
        self.plan.absences = open;
        if self.view.ready {
            self.confirmed = HashSet::default();
        }
        self.view.ready
    }

    fn publish(&mut self, changed: Changed) {
        let fleet = &self.fleet;
        self.view.catalog = fleet.index().catalog().clone();
        let other_deletions_changed = fleet.view().other_deletions != self.view.other_deletions;
        fleet.view.store(Arc::new(self.view.clone()));
        // The view goes first, because the source uses it to carry out the plan.
        if (changed.catalog || !self.view.ready) && *self.plan_tx.borrow() != self.plan {
            self.plan_tx.send_replace(self.plan.clone());
        }
        let signals = &fleet.signals;
        changed.trees.iter().chain(&changed.workloads).for_each(|id| signals.wake_tree(id));
        let topics = [
            (&signals.coverage, false),
            (&signals.clusters, !changed.trees.is_empty() || other_deletions_changed),
            (&signals.deletions, changed.deletions),
            (&signals.providers, changed.providers || changed.deletions || changed.blockers),
        ];
        for (changed_tx, _) in topics.into_iter().filter(|(_, on_topic)| *on_topic || changed.catalog) {
            changed_tx.send_replace(());
        }
    }
}

/// What one step has changed for readers.
#[derive(Default)]
struct Changed {
    trees: Vec<TreeId>,
    /// The trees with a new workload finding, which only their own streams show.
    workloads: Vec<TreeId>,
    deletions: bool,
    /// Those of a change.
    blockers: bool,
    providers: bool,
    catalog: bool,
}
