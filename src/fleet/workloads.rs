//! The latest findings from inside workload clusters. They are kept apart from the view, since they
//! have their own permission, and reading one never waits for a cluster.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, MutexGuard},
};

use foldhash::{HashMap, HashSet};
use tokio::sync::watch;

use super::Fleet;
use crate::domain::{
    answer::{Phase, Workload},
    object::{MACHINE, ObjectRef, Text},
    store::TreeId,
    workload::InspectionTarget,
};

/// A finding holds for one phase of the Machine with one uid.
type Key = (ObjectRef, Text, Phase);
type Findings = HashMap<Key, Arc<Workload>>;

/// `None` unless a source inspects workload clusters.
#[derive(Default)]
pub struct Workloads(Mutex<Option<Findings>>);

fn key(target: &InspectionTarget) -> Key {
    (target.machine.id.clone(), target.machine.uid.clone(), target.phase)
}

impl Fleet {
    fn findings(&self) -> MutexGuard<'_, Option<Findings>> {
        self.workloads.0.lock().expect("nothing panics under this lock")
    }

    /// Called by a source that will deliver findings.
    pub fn start_inspecting_workloads(&self) {
        self.findings().get_or_insert_default();
    }

    /// Tells when [`Self::workload_targets`] may have changed.
    pub fn watch_workload_targets(&self) -> watch::Receiver<()> {
        self.signals.deletions.subscribe()
    }

    pub fn inspects_workloads(&self) -> bool {
        self.findings().is_some()
    }

    /// The Machines to inspect, by cluster. Findings on any others are dropped.
    pub fn workload_targets(&self) -> BTreeMap<TreeId, Vec<InspectionTarget>> {
        let view = self.view();
        let tree_id = |(target, cluster): &(ObjectRef, Text)| {
            Some(TreeId::new(target.namespace.clone()?, cluster.clone()))
        };
        let deleting: BTreeSet<_> = view.deletions.keys().filter_map(tree_id).collect();
        let targets_in = |id: TreeId| {
            let tree = &view.report(&id)?.report.tree;
            let targets: Vec<_> = tree.positions().filter_map(|at| InspectionTarget::at(tree, at)).collect();
            (!targets.is_empty()).then_some((id, targets))
        };
        let by_cluster: BTreeMap<_, _> = deleting.into_iter().filter_map(targets_in).collect();
        let current: HashSet<_> = by_cluster.values().flatten().map(key).collect();
        self.findings().iter_mut().for_each(|findings| findings.retain(|key, _| current.contains(key)));
        by_cluster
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
        let found = self.findings().as_ref().and_then(|findings| findings.get(&key(target)).cloned());
        found.unwrap_or_else(|| Arc::new(Workload::pending()))
    }

    /// Wakes the cluster's streams if more than the time has changed.
    pub fn put_workload(&self, target: &InspectionTarget, workload: Workload) {
        let workload = Arc::new(workload);
        let previous = self.findings().get_or_insert_default().insert(key(target), workload.clone());
        let redated =
            previous.map(|it| Workload { inspected_at: workload.inspected_at, ..Arc::unwrap_or_clone(it) });
        if redated.as_ref() != Some(&workload) {
            self.signals.wake_tree(&target.cluster);
        }
    }
}
