//! The latest findings from inside workload clusters. They are no part of a report, since they have
//! their own permission. Reading one never waits for a workload cluster.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use tokio::sync::watch;

use super::{Fleet, View};
use crate::domain::{
    answer::{Cause, Cluster, Workload},
    object::{MACHINE, MACHINE_POOL, ObjectRef, Text},
    store::TreeId,
    workload::{InspectionTarget, Topic},
};

/// An object, its UID and what it waits for. A finding is valid only while all three stay the same.
pub type FindingKey = (ObjectRef, Text, Topic);
/// The findings on one cluster's members.
pub(super) type Findings = imbl::HashMap<FindingKey, Arc<Workload>>;

pub fn finding_key(target: &InspectionTarget) -> FindingKey {
    (target.object.id.clone(), target.object.uid.clone(), target.topic.clone())
}

fn lacks_a_node(cluster: &Cluster) -> bool {
    cluster
        .reconciling
        .iter()
        .flat_map(|change| change.blockers.iter())
        .any(|it| it.cause == Cause::NodeNotJoined)
}

impl View {
    fn inspection_targets(&self, id: &TreeId) -> Vec<InspectionTarget> {
        let Some(published) = self.report(id) else { return Vec::new() };
        InspectionTarget::among(&published.report, published.report.tree.positions())
    }

    /// Stores one cluster's findings, and returns whether more than their time has changed.
    pub(super) fn put_workloads(&mut self, id: &TreeId, latest: Vec<(FindingKey, Workload)>) -> bool {
        let (findings, mut is_news) = (self.workloads.entry(id.clone()).or_default(), false);
        for (key, workload) in latest {
            let redated = |previous: &Arc<Workload>| Workload {
                inspected_at: workload.inspected_at,
                ..Workload::clone(previous)
            };
            is_news |= findings.get(&key).map(redated).as_ref() != Some(&workload);
            findings.insert(key, Arc::new(workload));
        }
        // A target may have moved on while it was being inspected.
        self.drop_outdated_workloads(id);
        is_news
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
    /// Tells when a deletion may have changed [`Self::workload_targets`]. Other changes have to be polled for.
    pub fn watch_workload_targets(&self) -> watch::Receiver<()> {
        self.signals.deletions.subscribe()
    }

    pub fn inspects_workloads(&self) -> bool {
        self.view().inspects_workloads
    }

    /// What to inspect, by cluster.
    pub fn workload_targets(&self) -> BTreeMap<TreeId, Vec<InspectionTarget>> {
        let view = self.view();
        let tree_id = |(target, cluster): &(ObjectRef, Text)| {
            Some(TreeId::new(target.namespace.clone()?, cluster.clone()))
        };
        let mut ids: BTreeSet<_> = view.deletions.keys().filter_map(tree_id).collect();
        ids.extend(
            view.clusters.iter().filter(|(_, cluster)| lacks_a_node(cluster)).map(|(id, _)| id.clone()),
        );
        let by_cluster = ids.into_iter().map(|id| (id.clone(), view.inspection_targets(&id)));
        by_cluster.filter(|(_, targets)| !targets.is_empty()).collect()
    }

    /// `None` unless inspection is on, and the workload cluster can tell more about this object.
    pub fn workload_target(&self, id: &ObjectRef) -> Option<InspectionTarget> {
        let has_nodes = id.is(&MACHINE) || id.is(&MACHINE_POOL);
        if !has_nodes || !self.inspects_workloads() {
            return None;
        }
        let view = self.view();
        let report = &view.report(&self.tree_of(id)?)?.report;
        InspectionTarget::among(report, report.tree.position(id)).pop()
    }

    /// The latest finding, or one that says that the first is pending.
    pub fn workload(&self, target: &InspectionTarget) -> Arc<Workload> {
        let view = self.view();
        let found =
            view.workloads.get(&target.cluster).and_then(|findings| findings.get(&finding_key(target)));
        found.cloned().unwrap_or_else(|| Arc::new(Workload::pending()))
    }
}
