//! The one writer: applies changes to the index, diagnoses what they touch, and publishes.

mod diagnosis;
mod large_trees;
mod reads;
mod trees;

use std::{
    collections::BTreeSet,
    sync::{Arc, RwLock},
};

use arc_swap::ArcSwap;
use foldhash::{HashMap, HashSet};
use imbl::OrdSet;
use jiff::{SignedDuration, Timestamp};
use tokio::sync::{mpsc, watch};

use self::{diagnosis::Diagnosis, large_trees::LargeTrees, trees::TreeState};
use super::{Change, Fleet, ReadPlan, Settings, View, touched::Touched};
use crate::domain::{
    answer::OtherDeletion,
    diagnosis::Absence,
    object::{DEPLOYMENT, Object, ObjectRef},
    store::{Coverage, Gap, GapReason, Index, Scope, TreeId},
};

pub struct Engine {
    fleet: Arc<Fleet>,
    settings: Settings,
    view: View,
    touched: Touched,
    tree_states: HashMap<TreeId, TreeState>,
    timers: BTreeSet<(Timestamp, TreeId)>,
    large_trees: LargeTrees,
    confirmed: OrdSet<Absence>,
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
            large_trees: LargeTrees::default(),
            confirmed: OrdSet::new(),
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
        let (mut changes, mut finished) = (Vec::new(), None);
        loop {
            self.step_with(finished.take(), changes.drain(..), self.fleet.now());
            self.start_large_diagnosis();
            let pause = self
                .timers
                .first()
                .map_or(SignedDuration::MAX, |(due, _)| due.duration_since(self.fleet.now()));
            let pause =
                pause.clamp(SignedDuration::from_millis(1), SignedDuration::from_mins(1)).unsigned_abs();
            tokio::select! {
                count = changes_rx.recv_many(&mut changes, 4096) => if count == 0 {
                    return;
                },
                diagnosis = self.large_trees.finished() => finished = Some(diagnosis),
                () = tokio::time::sleep(pause) => {}
            }
        }
    }

    /// Applies the changes, and publishes the answers as they are at `now`.
    pub fn step(&mut self, changes: impl IntoIterator<Item = Change>, now: Timestamp) {
        self.step_with(None, changes, now);
    }

    fn step_with(
        &mut self,
        finished: Option<Diagnosis>,
        changes: impl IntoIterator<Item = Change>,
        now: Timestamp,
    ) {
        let fleet = self.fleet();
        let write = || fleet.index.write().expect("only this thread writes");
        let mut changed = Changed::default();
        if let Some(diagnosis) = finished {
            self.accept_large(diagnosis, &mut changed);
        }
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
            Change::Inspected(id, findings) => {
                let is_news = self.view.put_workloads(&id, findings);
                if is_news {
                    changed.workloads.push(id);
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
            self.confirmed.clear();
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
