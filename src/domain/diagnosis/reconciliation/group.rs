//! A control plane, a MachineDeployment or a pool, measured against its spec. This goes by counts and versions,
//! since the conditions lag a change by seconds.

use std::collections::BTreeSet;

use crate::domain::{
    answer::OperationType,
    diagnosis::{
        context::DiagnosisContext,
        machine_state::{
            MachineState, failed_health_check, has_earlier_version, is_outdated, update_in_place,
        },
        step::Awaited,
        topology::WorkerList,
    },
    object::{ConditionStatus, MACHINE, MACHINE_SET, Object, Text, facts, is_earlier_version, keys},
    store::{Position, Role},
};

#[derive(Debug)]
pub struct Group {
    /// The Cluster itself, for the Machines that have no other owner.
    pub at: Position,
    /// Empty if it has none, as a hosted control plane does, or if we cannot see them.
    pub machines: Vec<Position>,
    pub wanted: Option<u32>,
    /// How many Machines are up to date, at the wanted version and ready.
    pub done: Option<u32>,
    /// What its own spec asks for that is not done.
    pub work: Option<OperationType>,
    /// What the Cluster's topology asks for that has not reached its spec.
    pub pending: Option<OperationType>,
    /// One of its Machines has failed a health check, or replaces one that did.
    pub is_repairing: bool,
    /// Every replica that it has is ready. `None` if we cannot tell.
    pub is_healthy: Option<bool>,
}

impl Group {
    /// The control plane first.
    pub fn all(context: &DiagnosisContext, cluster: Position) -> Vec<Self> {
        let is_group = |&at: &Position| context.role(at).is_worker_group();
        let owners = context.control_plane.into_iter().chain(context.tree.children(cluster).filter(is_group));
        let mut groups: Vec<_> = owners.map(|at| Self::new(context, at)).collect();
        let loose: Vec<_> = context.tree.children_with(cluster, Role::Machine).collect();
        if !loose.is_empty() {
            let staying = staying(context, &loose);
            groups.push(Self::of_machines(context, cluster, loose, Some(staying), None));
        }
        groups
    }

    pub fn is_changing(&self) -> bool {
        self.work.is_some() || self.pending.is_some() || self.is_repairing
    }

    fn new(context: &DiagnosisContext, at: Position) -> Self {
        let (object, role) = (context.object(at), context.role(at));
        let (topology_version, topology_replicas) = asked_by_topology(context, at);
        let wanted = if object.is_deleting() { Some(0) } else { wanted_machines(object) };
        let machines: Vec<_> =
            context.tree.subtree(at).filter(|&below| context.role(below) == Role::Machine).collect();
        let is_hosted =
            !object.class.is_core() && (machines.is_empty() || object.is(facts::EXTERNALLY_MANAGED));
        let mut group = match role {
            Role::MachinePool if machines.is_empty() => Self::of_pool(context, at, wanted),
            _ if is_hosted || unseen_machines(context, at).is_some() => Self::of_status(context, at, wanted),
            _ => Self::of_machines(context, at, machines, wanted, topology_version),
        };
        if object.is_deleting() {
            return Self { work: Some(OperationType::Scaling), ..group };
        }
        let runs_earlier_version = object
            .fact(facts::RUNNING_VERSION)
            .zip(object.fact(facts::WANTED_VERSION))
            .is_some_and(|(running, wanted)| is_earlier_version(running, wanted));
        if runs_earlier_version {
            group.work = Some(OperationType::Upgrade);
        }
        if has_earlier_version(object, topology_version) {
            group.pending = Some(OperationType::Upgrade);
        } else if topology_replicas.zip(wanted).is_some_and(|(asked, wanted)| asked != wanted) {
            group.pending = Some(OperationType::Scaling);
        }
        if group.machines.is_empty()
            && (runs_earlier_version || group.pending == Some(OperationType::Upgrade))
        {
            group.done = group.done.map(|_| 0);
        }
        if role == Role::ControlPlane && is_unavailable(object) {
            group.is_healthy = Some(false);
        }
        if group.done.is_some() {
            group.wanted = topology_replicas.or(group.wanted);
            group.done = group.done.min(group.wanted);
        }
        group
    }

    fn idle(at: Position) -> Self {
        Self {
            at,
            machines: Vec::new(),
            wanted: None,
            done: None,
            work: None,
            pending: None,
            is_repairing: false,
            is_healthy: None,
        }
    }

    fn of_machines(
        context: &DiagnosisContext,
        at: Position,
        machines: Vec<Position>,
        wanted: Option<u32>,
        topology_version: Option<&Text>,
    ) -> Self {
        let owner = context.object(at);
        let version = owner.fact(facts::WANTED_VERSION);
        let (mut staying, mut done, mut is_healthy, mut is_repairing) = (0, 0, true, false);
        let mut work = BTreeSet::new();
        for &position in &machines {
            let machine = context.object(position);
            let (state, is_outdated) = (MachineState::of(machine), is_outdated(context.tree, position));
            let is_replacement =
                state == MachineState::Starting && machine.annotations.has(keys::REMEDIATION_FOR);
            let is_fine = state == MachineState::Ready && failed_health_check(machine).is_none();
            if has_earlier_version(machine, version) {
                work.insert(OperationType::Upgrade);
            } else if is_outdated || update_in_place(machine).is_some() {
                work.insert(OperationType::Rollout);
            } else if is_fine && !has_earlier_version(machine, topology_version) {
                done += 1;
            }
            if is_replacement || failed_health_check(machine).is_some() {
                is_repairing = true;
            } else if matches!(state, MachineState::Starting | MachineState::Deleting) {
                work.insert(OperationType::Scaling);
            }
            staying += u32::from(state != MachineState::Deleting);
            is_healthy &= state == MachineState::Ready;
        }
        // Before Cluster API v1.9, only the control plane knows that its Machines are outdated.
        if owner.standard.is_empty() && owner.legacy("MachinesSpecUpToDate").is_some_and(|it| !it.is_true()) {
            work.insert(OperationType::Rollout);
        }
        is_repairing |= owner.annotations.has(keys::REMEDIATION_IN_PROGRESS);
        if wanted.is_some_and(|wanted| wanted != staying) && !is_repairing {
            work.insert(OperationType::Scaling);
        }
        let is_counted = wanted.is_some() || !owner.class.is_core();
        Self {
            machines,
            wanted,
            done: wanted.map(|wanted| wanted.min(done)),
            work: work.first().copied(),
            is_repairing,
            is_healthy: (is_counted || !is_healthy).then_some(is_healthy),
            ..Self::idle(at)
        }
    }

    fn of_pool(context: &DiagnosisContext, at: Position, wanted: Option<u32>) -> Self {
        let Some(wanted) = wanted else { return Self::idle(at) };
        let pool = context.object(at);
        let counts = PoolCounts::of(pool);
        let is_done =
            pool.is(facts::INFRASTRUCTURE_DONE) && counts.servers == wanted && counts.ready_nodes >= wanted;
        Self {
            wanted: Some(wanted),
            done: Some(counts.ready_nodes.min(wanted)),
            work: (!is_done).then_some(OperationType::Scaling),
            is_healthy: Some(counts.ready_nodes >= counts.servers),
            ..Self::idle(at)
        }
    }

    /// By its own counts. A hosted control plane's replicas are Pods, so they are not reported as Machines.
    fn of_status(context: &DiagnosisContext, at: Position, wanted: Option<u32>) -> Self {
        let object = context.object(at);
        let [present, ready, up_to_date] =
            [facts::REPLICAS, facts::READY_REPLICAS, facts::UP_TO_DATE_REPLICAS]
                .map(|fact| object.parsed::<u32>(fact));
        let work = if object.standard("RollingOut").is_some_and(|it| it.is_true()) {
            Some(OperationType::Rollout)
        } else {
            present.zip(wanted).filter(|(present, wanted)| present != wanted).map(|_| OperationType::Scaling)
        };
        if !object.class.is_core() {
            return Self {
                work,
                is_healthy: Some(ready.zip(wanted).is_none_or(|(ready, wanted)| ready >= wanted)),
                ..Self::idle(at)
            };
        }
        let done = wanted.map(|wanted| wanted.min(ready.min(up_to_date).unwrap_or(0)));
        Self { wanted, done, work, is_healthy: wanted.map(|_| done == wanted), ..Self::idle(at) }
    }
}

/// A MachinePool's servers on their way to being ready Nodes.
pub struct PoolCounts {
    pub servers: u32,
    pub nodes: u32,
    pub ready_nodes: u32,
}

impl PoolCounts {
    pub fn of(pool: &Object) -> Self {
        let (servers, nodes) = (pool.parsed(facts::POOL_SERVERS).unwrap_or(0), pool.node_ref_count());
        let is_in_legacy_status = pool.version != "v1beta1" && !pool.legacy.is_empty();
        let ready =
            pool.parsed(if is_in_legacy_status { facts::POOL_READY_NODES } else { facts::READY_REPLICAS });
        Self { servers, nodes, ready_nodes: nodes.min(ready.unwrap_or(0)) }
    }
}

/// What its own spec asks for. Where an autoscaler owns a pool's size, the servers that it has are what it wants.
pub fn wanted_machines(object: &Object) -> Option<u32> {
    let by_autoscaler =
        object.annotations.has(keys::REPLICAS_MANAGED_BY).then(|| object.parsed(facts::POOL_SERVERS));
    by_autoscaler.flatten().or(object.parsed(facts::WANTED_REPLICAS))
}

/// How many of the Machines are not being deleted.
pub fn staying(context: &DiagnosisContext, machines: &[Position]) -> u32 {
    machines.iter().filter(|&&at| !context.object(at).is_deleting()).count() as u32
}

/// A wait for the Machines of a group, if we cannot list them or their sets.
pub fn unseen_machines<'a>(context: &DiagnosisContext<'a>, at: Position) -> Option<Awaited<'a>> {
    match context.unseen(&MACHINE) {
        None if context.role(at) == Role::MachineDeployment => context.unseen(&MACHINE_SET),
        machines => machines,
    }
}

/// Whether a control plane says that it does not work now.
pub fn is_unavailable(control_plane: &Object) -> bool {
    match control_plane.standard("Available") {
        Some(available) => available.status == ConditionStatus::False,
        None => control_plane.parsed(facts::READY) == Some(false),
    }
}

/// The version and the number of replicas that the Cluster's topology gives a group.
fn asked_by_topology<'a>(context: &DiagnosisContext<'a>, at: Position) -> (Option<&'a Text>, Option<u32>) {
    let Some(cluster) = context.tree.cluster() else { return (None, None) };
    let version = cluster.fact(facts::TOPOLOGY_VERSION);
    match WorkerList::with_entry_of(cluster, context.object(at)) {
        Some((list, index)) => (version, list.workers[index].replicas),
        None if context.role(at) == Role::ControlPlane => {
            (version, cluster.parsed(facts::TOPOLOGY_CONTROL_PLANE_REPLICAS))
        }
        None => (None, None),
    }
}
