//! Has the touched trees diagnosed, and puts their reports into the view.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;

use super::{
    Changed, Engine,
    diagnosis::{Diagnosis, DiagnosisInput},
};
use crate::{
    domain::{
        diagnosis::{Absence, Report},
        providers::providers,
        store::{Index, Scope, TreeId},
    },
    fleet::{
        Published,
        stuck_times::{StuckTimes, idle_too_long_at},
    },
};

/// What the engine remembers of one tree between diagnoses.
#[derive(Default)]
pub struct TreeState {
    /// When each absence will have held long enough.
    pub absences: BTreeMap<Absence, Timestamp>,
    pub wants: BTreeSet<Scope>,
    due: Option<Timestamp>,
}

impl Engine {
    pub(super) fn diagnose(&mut self, index: &Index, now: Timestamp, changed: &mut Changed) {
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
        let may_wait = self.fleet.recorded_at().is_none() && self.view.ready && !changed.catalog;
        for id in touched.into_trees(&self.view) {
            match self.large_trees.rests_until(&id).filter(|_| may_wait) {
                Some(until) if until > now => _ = self.timers.insert((until, id)),
                Some(_) => self.large_trees.enqueue(id),
                None => self.accept(self.input(id, index.clone(), now).diagnose(), changed),
            }
        }
    }

    pub(super) fn start_large_diagnosis(&mut self) {
        if let Some(id) = self.large_trees.next_in_turn() {
            self.large_trees.start(self.input(id, self.fleet.index(), self.fleet.now()));
        }
    }

    pub(super) fn accept_large(&mut self, diagnosis: Diagnosis, changed: &mut Changed) {
        let id = diagnosis.id.clone();
        self.accept(diagnosis, changed);
        // What came while it ran has to wait out the rest. A look-up that it newly wants may have changed too.
        if self.large_trees.dequeue(&id) || self.plan_outdated {
            self.touched.tree(id);
        }
    }

    fn input(&self, id: TreeId, index: Index, now: Timestamp) -> DiagnosisInput {
        // A source with no read plan starts with one consistent set of objects, so its absences need no hold.
        let is_consistent =
            self.settings.hold.is_zero() || self.settings.limits.is_none() && !self.view.ready;
        DiagnosisInput {
            absences: self.tree_states.get(&id).map(|state| state.absences.clone()).unwrap_or_default(),
            id,
            index,
            now,
            stuck_after: self.settings.stuck_after,
            confirmed: self.confirmed.clone(),
            new_believed_at: if is_consistent { Timestamp::MIN } else { now + self.settings.hold },
        }
    }

    fn accept(&mut self, diagnosis: Diagnosis, changed: &mut Changed) {
        self.large_trees.note(&diagnosis);
        let Diagnosis { id, now, report, absences, wants, due } = diagnosis;
        let is_neighbour = self.settings.limits.as_ref().is_some_and(|limits| limits.is_neighbour(&id));
        let state = if is_neighbour { TreeState::default() } else { TreeState { absences, wants, due } };
        let believed =
            state.absences.iter().filter(|(_, at)| **at <= now).map(|(absence, _)| absence.clone());
        let published = report.map(|report| {
            let stuck_times = self.stuck_times(&report, now);
            Published::new(report, believed.collect(), stuck_times)
        });
        self.remember(&id, state);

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

    fn remember(&mut self, id: &TreeId, state: TreeState) {
        let earlier = self.tree_states.remove(id).unwrap_or_default();
        if let Some(due) = earlier.due {
            self.timers.remove(&(due, id.clone()));
        }
        self.timers.extend(state.due.map(|due| (due, id.clone())));
        self.plan_outdated |= state.wants != earlier.wants && self.settings.limits.is_some();
        if state.due.is_some() || !state.absences.is_empty() || !state.wants.is_empty() {
            self.tree_states.insert(id.clone(), state);
        }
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
}
