//! What a Cluster's topology asks of its MachineDeployments and pools.

use crate::domain::object::{GroupKind, MACHINE_DEPLOYMENT, MACHINE_POOL, Object, TopologyWorker, keys};

/// One of a topology's two lists of workers.
pub struct WorkerList<'a> {
    /// Its key under `spec.topology.workers`.
    pub key: &'static str,
    pub kind: &'static GroupKind,
    /// The label with which an object names its entry.
    label: &'static str,
    pub workers: &'a [TopologyWorker],
}

impl<'a> WorkerList<'a> {
    pub fn all(cluster: &'a Object) -> impl Iterator<Item = Self> {
        cluster.topology_workers().into_iter().flat_map(|lists| {
            [
                Self {
                    key: "machineDeployments",
                    kind: &MACHINE_DEPLOYMENT,
                    label: keys::TOPOLOGY_DEPLOYMENT_NAME,
                    workers: &lists.machine_deployments,
                },
                Self {
                    key: "machinePools",
                    kind: &MACHINE_POOL,
                    label: keys::TOPOLOGY_POOL_NAME,
                    workers: &lists.machine_pools,
                },
            ]
        })
    }

    /// The list that has an object's entry, and the entry's place in it.
    pub fn with_entry_of(cluster: &'a Object, object: &Object) -> Option<(Self, usize)> {
        Self::all(cluster).find_map(|list| list.index_of(object).map(|index| (list, index)))
    }

    pub fn index_of(&self, object: &Object) -> Option<usize> {
        if !object.id.is(self.kind) {
            return None;
        }
        let name = object.labels.get(self.label)?;
        self.workers.iter().position(|worker| worker.name == *name)
    }
}

/// The annotation that holds back a worker group's upgrade, and the entry that has it.
pub struct UpgradeHold<'a> {
    pub list: &'static str,
    pub index: usize,
    pub worker: &'a TopologyWorker,
    pub annotation: &'static str,
}

impl<'a> UpgradeHold<'a> {
    pub fn on(cluster: &'a Object, group: &Object) -> Option<Self> {
        let (list, own) = WorkerList::with_entry_of(cluster, group)?;
        let (index, annotation) =
            match list.workers[..=own].iter().position(TopologyWorker::holds_upgrade_sequence) {
                _ if list.workers[own].defers_upgrade() => (own, keys::DEFER_UPGRADE),
                earlier => (earlier?, keys::HOLD_UPGRADE_SEQUENCE),
            };
        Some(Self { list: list.key, index, worker: &list.workers[index], annotation })
    }
}
