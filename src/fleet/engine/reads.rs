//! Keeps the read plan, and each scope's coverage, in step with what the diagnoses need.

use jiff::Timestamp;

use super::Engine;
use crate::{
    domain::{
        object::{CRD, DEPLOYMENT, keys},
        store::{Coverage, Gap, GapReason, Index, Scope},
    },
    fleet::PlannedRead,
};

impl Engine {
    pub(super) fn set_gap(&mut self, index: &mut Index, scope: &Scope, gap: Gap, since: Timestamp) {
        let known = index.coverages().get(scope);
        let since = known.filter(|coverage| coverage.gap.is_some()).map_or(since, |coverage| coverage.since);
        let listed = known.is_some_and(|coverage| coverage.listed);
        self.set_coverage(index, scope, Coverage { listed, since, gap: Some(gap) });
    }

    pub(super) fn set_coverage(&mut self, index: &mut Index, scope: &Scope, coverage: Coverage) {
        let is_same = |known: &Coverage| known.listed == coverage.listed && known.gap == coverage.gap;
        if !index.coverages().get(scope).is_some_and(is_same) {
            index.set_coverage(scope, Some(coverage));
            self.touched.scope(scope);
        }
    }

    /// Tells the source what to read, and drops the objects of scopes that are no longer read.
    pub(super) fn update_plan(&mut self, index: &mut Index, now: Timestamp) {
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

    pub(super) fn is_listing(&self, index: &Index) -> bool {
        let has_no_kinds = self.settings.limits.is_some()
            && index.coverage(&Scope::all(&CRD)).is_none_or(|coverage| !coverage.listed);
        has_no_kinds || index.gaps().values().any(Coverage::is_pending)
    }
}
