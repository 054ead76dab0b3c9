//! A cluster's versions, providers and replica counts, as `kubectl get` shows them. Nothing here judges.

use super::{context::DiagnosisContext, machine_state::has_node, reconciliation::group::PoolCounts};
use crate::domain::{
    answer::{ClusterProviders, ProvidedKind, Replicas, WorkerGroup},
    object::{
        GroupKind, LinkRole, MACHINE, MACHINE_DEPLOYMENT, MACHINE_POOL, MACHINE_SET, Object, ObjectRef,
        RawCondition, Text, facts, is_earlier_version, keys,
    },
    store::{Position, Role},
};

pub struct Inventory<'c, 'a> {
    pub context: &'c DiagnosisContext<'a>,
    pub cluster: Position,
}

impl<'a> Inventory<'_, 'a> {
    pub fn wanted_version(&self) -> Option<Text> {
        let of_control_plane = || self.control_plane()?.fact(facts::WANTED_VERSION);
        self.cluster().fact(facts::TOPOLOGY_VERSION).or_else(of_control_plane).cloned()
    }

    pub fn actual_version(&self) -> Option<Text> {
        let reported = self
            .control_plane()
            .and_then(|it| it.fact(facts::OLDEST_VERSION).or(it.fact(facts::RUNNING_VERSION)));
        let machines = self.machines_below(self.cluster).filter(|it| it.is_control_plane_machine());
        reported.cloned().or_else(|| oldest_version(machines))
    }

    pub fn providers(&self) -> ClusterProviders {
        let provided = |id: &ObjectRef| ProvidedKind {
            kind: id.kind.clone(),
            name: self
                .context
                .index
                .crd(&id.group_kind())
                .and_then(|crd| crd.labels.get(keys::PROVIDER))
                .cloned(),
        };
        let mut configs: Vec<_> =
            self.context.tree.entries.iter().filter_map(|it| it.object.link(LinkRole::Bootstrap)).collect();
        configs.sort_by_key(|id| &id.kind);
        configs.dedup_by_key(|id| id.kind.clone());
        ClusterProviders {
            infrastructure: self.cluster().link(LinkRole::Infrastructure).map(provided),
            control_plane: self.cluster().link(LinkRole::ControlPlane).map(provided),
            bootstrap: configs.into_iter().map(provided).collect(),
        }
    }

    pub fn control_plane_replicas(&self) -> Replicas {
        if let Some(control_plane) = self.control_plane() {
            let own = reported_replicas(control_plane);
            let available = own.available.or(self.cluster().parsed(facts::CONTROL_PLANE_AVAILABLE_REPLICAS));
            return Replicas { available, ..own };
        }
        let machines = self.loose_machines().filter(|it| it.is_control_plane_machine());
        machines.map(as_replica).reduce(Replicas::plus).unwrap_or_default()
    }

    pub fn worker_groups(&self) -> Option<Vec<WorkerGroup>> {
        let can_list =
            [&MACHINE_DEPLOYMENT, &MACHINE_SET, &MACHINE_POOL].iter().all(|kind| self.can_list(kind));
        let groups =
            self.context.tree.children(self.cluster).filter(|&at| self.context.role(at).is_worker_group());
        can_list.then(|| groups.map(|at| self.worker_group(at)).collect())
    }

    pub fn worker_replicas(&self, groups: Option<&[WorkerGroup]>) -> Replicas {
        match groups {
            Some(groups) if self.can_list(&MACHINE) => {
                let loose = self.loose_machines().filter(|it| !it.is_control_plane_machine()).map(as_replica);
                groups.iter().map(|group| group.replicas).chain(loose).fold(Replicas::NONE, Replicas::plus)
            }
            _ => Replicas::default(),
        }
    }

    fn worker_group(&self, at: Position) -> WorkerGroup {
        let object = self.context.object(at);
        let mut replicas = reported_replicas(object);
        // Without Machines, Cluster API counts every server of a pool as ready, whether or not it has a Node.
        if self.context.role(at) == Role::MachinePool && self.machines_below(at).next().is_none() {
            let ready = Some(PoolCounts::of(object).ready_nodes);
            replicas = Replicas { ready, available: None, up_to_date: None, ..replicas };
        }
        let topology_names = [keys::TOPOLOGY_DEPLOYMENT_NAME, keys::TOPOLOGY_POOL_NAME];
        WorkerGroup {
            kind: object.id.kind.clone(),
            name: object.id.name.clone(),
            topology_name: topology_names.iter().find_map(|key| object.labels.get(key)).cloned(),
            phase: object.fact(facts::PHASE).cloned(),
            wanted_version: object.fact(facts::WANTED_VERSION).cloned(),
            actual_version: oldest_version(self.machines_below(at))
                .or(object.fact(facts::OLDEST_VERSION).cloned()),
            replicas,
        }
    }

    fn cluster(&self) -> &'a Object {
        self.context.object(self.cluster)
    }

    fn control_plane(&self) -> Option<&'a Object> {
        self.context.control_plane.map(|at| self.context.object(at))
    }

    fn can_list(&self, kind: &GroupKind) -> bool {
        self.context.unseen(kind).is_none()
    }

    fn machines_below(&self, at: Position) -> impl Iterator<Item = &'a Object> {
        let machines = self.context.tree.subtree(at).filter(|&at| self.context.role(at) == Role::Machine);
        machines.map(|at| self.context.object(at))
    }

    /// The Machines that have no owner but the Cluster.
    fn loose_machines(&self) -> impl Iterator<Item = &'a Object> {
        self.context.tree.children_with(self.cluster, Role::Machine).map(|at| self.context.object(at))
    }
}

fn reported_replicas(object: &Object) -> Replicas {
    Replicas {
        wanted: object.parsed(facts::WANTED_REPLICAS),
        current: object.parsed(facts::REPLICAS),
        ready: object.parsed(facts::NEWEST_READY_REPLICAS),
        available: object.parsed(facts::NEWEST_AVAILABLE_REPLICAS),
        up_to_date: object.parsed(facts::NEWEST_UP_TO_DATE_REPLICAS),
    }
}

/// As in Cluster API, a Machine outside any group counts as a replica that is wanted.
fn as_replica(machine: &Object) -> Replicas {
    let count = |condition: Option<&RawCondition>| condition.map(|it| u32::from(it.is_true()));
    Replicas {
        wanted: Some(1),
        current: Some(1),
        ready: count(machine.condition("Ready")),
        available: count(machine.standard("Available")),
        up_to_date: count(machine.standard("UpToDate")),
    }
}

/// As in Cluster API, a Machine runs the version that its kubelet reports, or else the one that it was made with.
fn oldest_version<'a>(machines: impl Iterator<Item = &'a Object>) -> Option<Text> {
    let running = machines.filter(|machine| has_node(machine));
    let versions =
        running.filter_map(|it| it.fact(facts::KUBELET_VERSION).or(it.fact(facts::WANTED_VERSION)));
    versions
        .reduce(|oldest, next| if next != oldest && is_earlier_version(next, oldest) { next } else { oldest })
        .cloned()
}
