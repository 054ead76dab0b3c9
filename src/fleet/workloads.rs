//! The latest findings from inside workload clusters. They are no part of a report, since they have
//! their own permission. Reading one never waits for a workload cluster.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use tokio::sync::watch;

use super::{Fleet, View};
use crate::domain::{
    answer::{Phase, Workload},
    object::{MACHINE, ObjectRef, Text},
    store::TreeId,
    workload::InspectionTarget,
};

/// A Machine, its UID and its phase. A finding is valid only while all three stay the same.
pub type FindingKey = (ObjectRef, Text, Phase);
/// The findings on one cluster's Machines.
pub(super) type Findings = imbl::HashMap<FindingKey, Arc<Workload>>;

pub fn finding_key(target: &InspectionTarget) -> FindingKey {
    (target.machine.id.clone(), target.machine.uid.clone(), target.phase)
}

impl View {
    fn inspection_targets(&self, id: &TreeId) -> Vec<InspectionTarget> {
        let Some(published) = self.report(id) else { return Vec::new() };
        let tree = &published.report.tree;
        tree.positions().filter_map(|at| InspectionTarget::at(tree, at)).collect()
    }

    /// Stores a finding, and returns whether more than its time has changed.
    pub(super) fn put_workload(&mut self, target: &InspectionTarget, workload: Arc<Workload>) -> bool {
        let findings = self.workloads.entry(target.cluster.clone()).or_default();
        let previous = findings.insert(finding_key(target), workload.clone());
        // The Machine may have moved on while it was being inspected.
        self.drop_outdated_workloads(&target.cluster);
        let Some(previous) = previous else { return true };
        Workload { inspected_at: workload.inspected_at, ..Arc::unwrap_or_clone(previous) } != *workload
    }

    pub(super) fn drop_outdated_workloads(&mut self, id: &TreeId) {
        let Some(mut findings) = self.workloads.get(id).cloned() else { return };
        let current: foldhash::HashSet<_> = self.inspection_targets(id).iter().map(finding_key).collect();
        findings.retain(|key, _| current.contains(key));
        if findings.is_empty() {
            self.workloads.remove(id);
        } else {
            self.workloads.insert(id.clone(), findings);
        }
    }
}

impl Fleet {
    /// Tells when [`Self::workload_targets`] may have changed.
    pub fn watch_workload_targets(&self) -> watch::Receiver<()> {
        self.signals.deletions.subscribe()
    }

    pub fn inspects_workloads(&self) -> bool {
        self.view().inspects_workloads
    }

    /// The Machines to inspect, by cluster.
    pub fn workload_targets(&self) -> BTreeMap<TreeId, Vec<InspectionTarget>> {
        let view = self.view();
        let tree_id = |(target, cluster): &(ObjectRef, Text)| {
            Some(TreeId::new(target.namespace.clone()?, cluster.clone()))
        };
        let deleting: BTreeSet<_> = view.deletions.keys().filter_map(tree_id).collect();
        let by_cluster = deleting.into_iter().map(|id| (id.clone(), view.inspection_targets(&id)));
        by_cluster.filter(|(_, targets)| !targets.is_empty()).collect()
    }

    /// `None` unless inspection is on, and this is a Machine in a drain or a volume wait.
    pub fn workload_target(&self, id: &ObjectRef) -> Option<InspectionTarget> {
        if !id.is(&MACHINE) || !self.inspects_workloads() {
            return None;
        }
        let view = self.view();
        let tree = &view.report(&self.tree_of(id)?)?.report.tree;
        InspectionTarget::at(tree, tree.position(id)?)
    }

    /// The latest finding, or one that says that the first is pending.
    pub fn workload(&self, target: &InspectionTarget) -> Arc<Workload> {
        let view = self.view();
        let found =
            view.workloads.get(&target.cluster).and_then(|findings| findings.get(&finding_key(target)));
        found.cloned().unwrap_or_else(|| Arc::new(Workload::pending()))
    }
}
