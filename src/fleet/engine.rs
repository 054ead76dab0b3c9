//! The one writer: applies changes to the index, diagnoses what they touch, and publishes.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, OnceLock, RwLock},
};

use arc_swap::ArcSwap;
use foldhash::{HashMap, HashSet};
use jiff::{SignedDuration, Timestamp};
use tokio::sync::{mpsc, watch};

use super::{Fleet, PlannedRead, Published, Reach, ReadPlan, View, touched::Touched};
use crate::domain::{
    diagnosis::{Absence, Clock, Report},
    object::{CRD, GroupKind, LinkRole, Object, ObjectRef},
    providers::providers,
    store::{Coverage, Gap, GapReason, Index, Scope, TreeId},
};

/// What a source tells the engine.
#[derive(Debug)]
pub enum Change {
    Applied(Arc<Object>),
    Deleted(ObjectRef),
    /// These are now all the objects in the scope.
    Listed(Scope, Vec<Arc<Object>>),
    /// The watch of a listed scope is open again.
    Resumed(Scope),
    /// We have not seen the scope since that time.
    Lost(Scope, Gap, Timestamp),
    /// How well a file's author saw the scope.
    Recorded(Scope, Coverage),
    /// Live reads agree with a finding that rests on an absence.
    Confirmed(Absence),
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub stuck_after: SignedDuration,
    /// How long a finding that rests on an absence must last before it is published.
    pub hold: SignedDuration,
    /// `None` for a source that sends all it has unasked.
    pub reach: Option<Reach>,
    /// `None` for the wall clock.
    pub now: Option<Timestamp>,
}

impl Settings {
    pub const HOLD: SignedDuration = SignedDuration::from_secs(5);
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            stuck_after: SignedDuration::from_mins(15),
            hold: SignedDuration::ZERO,
            reach: None,
            now: None,
        }
    }
}

/// What the engine remembers of one tree between diagnoses.
#[derive(Default)]
struct Memory {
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
    memories: HashMap<TreeId, Memory>,
    timers: BTreeSet<(Timestamp, TreeId)>,
    confirmed: HashSet<Absence>,
    referenced: BTreeSet<GroupKind>,
    plan: ReadPlan,
    plan_tx: watch::Sender<ReadPlan>,
    plan_outdated: bool,
    tickets: u64,
}

impl Engine {
    pub fn new(settings: Settings) -> Self {
        let unread = match &settings.reach {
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
            workloads: Default::default(),
            live_read: OnceLock::new(),
            stuck_after: settings.stuck_after,
            fixed_now: settings.now,
        });
        Self {
            fleet,
            settings,
            view,
            touched: Touched::default(),
            memories: HashMap::default(),
            timers: BTreeSet::new(),
            confirmed: HashSet::default(),
            referenced: BTreeSet::new(),
            plan: ReadPlan::default(),
            plan_tx: watch::Sender::default(),
            plan_outdated: true,
            tickets: 0,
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
        for change in changes {
            self.apply(&mut write(), change, now);
        }
        while let Some((_, id)) = self.timers.first().filter(|(due, _)| *due <= now).cloned() {
            self.timers.pop_first();
            self.touched.tree(id);
        }
        let mut changed = Changed::default();
        // A diagnosis can ask for more reads, and asking changes what it can see.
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

    fn apply(&mut self, index: &mut Index, change: Change, now: Timestamp) {
        // A read that is no longer needed may still have changes under way.
        let is_live = self.settings.reach.is_some();
        let expected = |index: &Index, scope: &Scope| !is_live || index.coverage(scope).is_some();
        match change {
            Change::Applied(object) if expected(index, &Scope::only(&object.id)) => {
                self.replace(index, &object.id.clone(), Some(object))
            }
            Change::Deleted(id) => self.replace(index, &id, None),
            Change::Listed(scope, objects) if expected(index, &scope) => {
                self.replace_all(index, &scope, objects);
                self.see(index, &scope, Coverage::current(now));
            }
            Change::Resumed(scope)
                if index.coverages().get(&scope).is_some_and(|coverage| coverage.listed) =>
            {
                self.see(index, &scope, Coverage::current(now));
            }
            Change::Lost(scope, gap, since) if expected(index, &scope) => {
                self.lose(index, &scope, gap, since)
            }
            Change::Recorded(scope, coverage) => self.see(index, &scope, coverage),
            Change::Confirmed(absence) if !self.view.ready => {
                let subject = index.get(&absence.subject).cloned();
                subject.inspect(|subject| self.touched.object(index, subject));
                self.confirmed.insert(absence);
            }
            _ => {}
        }
    }

    fn replace_all(&mut self, index: &mut Index, scope: &Scope, objects: Vec<Arc<Object>>) {
        let listed: HashSet<_> = objects.iter().map(|object| &object.id).collect();
        let held = index.of_kind(&scope.kind).filter(|object| scope.contains(object));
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
        self.fleet.feed.publish(before, after);

        for link in next.iter().flat_map(|next| &next.links).filter(|link| link.role != LinkRole::Subject) {
            self.plan_outdated |= self.referenced.insert(link.target.group_kind());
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

    fn lose(&mut self, index: &mut Index, scope: &Scope, gap: Gap, since: Timestamp) {
        let known = index.coverages().get(scope);
        let since = known.filter(|coverage| coverage.gap.is_some()).map_or(since, |coverage| coverage.since);
        let listed = known.is_some_and(|coverage| coverage.listed);
        self.see(index, scope, Coverage { listed, since, gap: Some(gap) });
    }

    fn see(&mut self, index: &mut Index, scope: &Scope, coverage: Coverage) {
        if index
            .coverages()
            .get(scope)
            .is_none_or(|known| (known.listed, &known.gap) != (coverage.listed, &coverage.gap))
        {
            index.set_coverage(scope, Some(coverage));
            self.touched.scope(scope);
        }
    }

    /// Tells the source what to read, and forgets what it no longer does.
    fn update_plan(&mut self, index: &mut Index, now: Timestamp) {
        let outdated = std::mem::take(&mut self.plan_outdated) || self.touched.catalog;
        let Some(reach) = self.settings.reach.as_ref().filter(|_| outdated) else { return };
        let wanted =
            reach.reads(index, &self.referenced, self.memories.values().flat_map(|memory| &memory.wants));
        let mut reads = std::mem::take(&mut self.plan.reads);
        for (scope, _) in reads.extract_if(.., |scope, _| !wanted.contains_key(scope)) {
            index.set_coverage(&scope, None);
            if index.coverage(&scope).is_none() {
                self.replace_all(index, &scope, Vec::new());
            }
            self.touched.scope(&scope);
        }
        for (scope, resource) in wanted {
            let gap = match reads.get(&scope) {
                Some(need) if need.resource == resource => continue,
                Some(_) => Gap::new(
                    GapReason::Interrupted,
                    "its stored version has changed, and it is being listed again",
                ),
                None => Gap::new(GapReason::Listing, "the first list has not finished"),
            };
            self.lose(index, &scope, gap, now);
            self.tickets += 1;
            reads.insert(scope, PlannedRead { resource, ticket: self.tickets });
        }
        self.plan.reads = reads;
    }

    fn is_listing(&self, index: &Index) -> bool {
        let has_no_kinds = self.settings.reach.is_some()
            && index.coverage(&Scope::all(&CRD)).is_none_or(|coverage| !coverage.listed);
        has_no_kinds || index.gaps().values().any(Coverage::is_pending)
    }

    fn diagnose(&mut self, index: &Index, now: Timestamp, changed: &mut Changed) {
        let mut touched = std::mem::take(&mut self.touched);
        if !touched.lookups.is_empty() {
            let asked =
                self.memories.iter().filter(|(_, memory)| !memory.wants.is_disjoint(&touched.lookups));
            asked.map(|(id, _)| id.clone()).collect::<Vec<_>>().into_iter().for_each(|id| touched.tree(id));
        }
        if touched.providers {
            let providers = providers(index);
            changed.providers |= providers != *self.view.providers;
            self.view.providers = Arc::new(providers);
        }
        for id in touched.into_trees(&self.view) {
            let published = self.diagnose_tree(index, &id, now);
            let (before, after) = (
                self.view.report(&id).map(|shown| &shown.report),
                published.as_ref().map(|next| &next.report),
            );
            if before != after {
                changed.deletions |= before.map_or(&[][..], |report| &report.deletions)
                    != after.map_or(&[][..], |report| &report.deletions);
                changed.trees.push(id.clone());
            }
            self.view.put(&id, published);
        }
    }

    fn diagnose_tree(&mut self, index: &Index, id: &TreeId, now: Timestamp) -> Option<Published> {
        let earlier = self.memories.remove(id).unwrap_or_default();
        if let Some(due) = earlier.due {
            self.timers.remove(&(due, id.clone()));
        }
        // What a source sends unasked before its first answer is one consistent picture.
        let is_consistent = self.settings.hold.is_zero() || self.settings.reach.is_none() && !self.view.ready;
        let mature_at = |absence: &Absence| match earlier.absences.get(absence) {
            _ if is_consistent || self.confirmed.contains(absence) => Timestamp::MIN,
            Some(&time) => time,
            None => now + self.settings.hold,
        };
        let clock = Clock {
            now,
            stuck_after: self.settings.stuck_after,
            believes: &|absence, at| mature_at(absence) <= at,
        };
        let (report, follow_ups) = Report::new(index, id, clock).unzip();
        let follow_ups = follow_ups.unwrap_or_default();

        let absences: BTreeMap<_, _> = follow_ups
            .absences
            .into_iter()
            .map(|absence| (mature_at(&absence), absence))
            .map(|(at, absence)| (absence, at))
            .collect();
        let believed =
            absences.iter().filter(|(_, at)| **at <= now).map(|(absence, _)| absence.clone()).collect();
        // While the view is stale its clock stands still, and times that have passed are not due.
        let due = absences.values().copied().chain(follow_ups.next_change).filter(|&time| time > now).min();
        self.timers.extend(due.map(|due| (due, id.clone())));
        self.plan_outdated |= follow_ups.wants != earlier.wants && self.settings.reach.is_some();
        if due.is_some() || !absences.is_empty() || !follow_ups.wants.is_empty() {
            self.memories.insert(id.clone(), Memory { absences, wants: follow_ups.wants, due });
        }
        report.map(|report| Published::new(report, believed))
    }

    /// The first answers wait until every absence has been confirmed, refuted or held.
    fn become_ready(&mut self, now: Timestamp) -> bool {
        if self.view.ready {
            return false;
        }
        let absences = self.memories.values().flat_map(|memory| &memory.absences);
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
        fleet.view.store(Arc::new(self.view.clone()));
        // After the view, in which the source looks up what it is asked to read.
        if (changed.catalog || !self.view.ready) && *self.plan_tx.borrow() != self.plan {
            self.plan_tx.send_replace(self.plan.clone());
        }
        let signals = &fleet.signals;
        changed.trees.iter().for_each(|id| signals.wake_tree(id));
        let topics = [
            (&signals.coverage, false),
            (&signals.clusters, !changed.trees.is_empty()),
            (&signals.deletions, changed.deletions),
            (&signals.providers, changed.providers || changed.deletions),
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
    deletions: bool,
    providers: bool,
    catalog: bool,
}
