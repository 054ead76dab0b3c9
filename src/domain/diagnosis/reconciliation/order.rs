//! A Cluster's gates, in Cluster API's order: its topology, its infrastructure, its control plane, then its workers.

use super::{
    cluster_progress::ClusterProgress,
    gate_finder::GateFinder,
    group::Group,
    timing::{activities, last_progress},
};
use crate::domain::{
    diagnosis::{
        conditions::{condition_words, initialized},
        context::DiagnosisContext,
        gate::{ClosedGate, ClosedGates, GateKind},
        reported_failure::ReportedFailure,
        step::Awaited,
    },
    object::{LinkRole, MACHINE_DEPLOYMENT, Object, facts},
    store::{Position, Role},
};

/// Empty once the cluster is as its spec asks. Otherwise the Cluster has one too.
pub fn closed_gates<'a>(context: &DiagnosisContext<'a>, progress: &ClusterProgress) -> ClosedGates<'a> {
    let mut finder = GateFinder::new(context, progress);
    let gate = finder.cluster();
    finder.keep(progress.cluster, gate);
    finder.gates
}

impl<'a> GateFinder<'_, 'a> {
    fn cluster(&mut self) -> Option<ClosedGate<'a>> {
        let (context, progress) = (self.context, self.progress);
        let cluster = context.object(progress.cluster);
        let since = self.since(last_progress(context, progress.cluster));
        if let Some(infrastructure) = cluster.link(LinkRole::Infrastructure)
            && !progress.has_infrastructure
        {
            let since = self.since(cluster.created_at());
            return Some(match self.control_plane_that_goes_first(cluster) {
                Some(control_plane) => {
                    ClosedGate::waiting_for(vec![self.provider(control_plane, since)], since)
                }
                None => self.referenced(infrastructure, since, false),
            });
        }
        let mut waits = Vec::new();
        for group in progress.groups.iter().filter(|group| self.has_its_turn(group)).collect::<Vec<_>>() {
            waits.extend(self.group(group));
        }
        if !waits.is_empty() {
            return Some(ClosedGate::waiting_for(waits, since));
        }
        if let Some(control_plane) = cluster.link(LinkRole::ControlPlane)
            && !progress.is_initialized
            && context.control_plane.is_none()
        {
            return Some(self.referenced(control_plane, since, false));
        }
        let topology = cluster
            .condition("TopologyReconciled")
            .filter(|it| !it.is_true() && !it.reason().ends_with("Paused"));
        let message = match topology {
            Some(topology) => condition_words(cluster, topology),
            None if !progress.has_infrastructure => "its topology has not been created yet".into(),
            None if !progress.is_initialized => "has not yet noticed that its control plane is up".into(),
            None if progress.is_changing() => {
                "its topology has not reached its control plane and workers yet".into()
            }
            None => return self.settling(),
        };
        Some(ClosedGate::new(GateKind::Controller, message, since))
    }

    /// A managed service such as EKS is built by its control plane, and its infrastructure cluster only
    /// waits for the endpoint. Another hosted control plane can fail before the infrastructure is done.
    fn control_plane_that_goes_first(&self, cluster: &Object) -> Option<Position> {
        let at = self.context.control_plane?;
        let control_plane = self.context.object(at);
        let is_awaited = !control_plane.class.is_core()
            && initialized(control_plane) != Some(true)
            && !self.reports_failure(cluster, LinkRole::Infrastructure);
        let follows = self
            .context
            .infrastructure_cluster
            .is_some_and(|it| self.context.object(it).rules.follows_control_plane);
        (is_awaited && (follows || ReportedFailure::standing(control_plane).is_some())).then_some(at)
    }

    /// Until the control plane is up, workers only wait for it.
    fn has_its_turn(&self, group: &Group) -> bool {
        let context = self.context;
        self.progress.is_initialized
            || Some(group.at) == context.control_plane
            || group.machines.iter().any(|&at| context.object(at).is_control_plane_machine())
    }

    fn group(&mut self, group: &Group) -> Vec<Awaited<'a>> {
        let context = self.context;
        let gate = match context.role(group.at) {
            _ if context.object(group.at).is_deleting() => return vec![Awaited::Deletion(group.at)],
            Role::ControlPlane => self.control_plane(group),
            Role::MachineDeployment => self.machine_deployment(group),
            Role::MachineSet => self.machine_set(group.at, group),
            Role::MachinePool => self.machine_pool(group),
            _ => {
                return self
                    .machines(loose_machines_in_turn(context, group, self.progress.is_initialized), false);
            }
        };
        self.keep(group.at, gate).into_iter().collect()
    }

    /// Nothing that we see has work left. If the Cluster still says otherwise, that may be about what we cannot see.
    fn settling(&self) -> Option<ClosedGate<'a>> {
        let (context, cluster) = (self.context, self.context.object(self.progress.cluster));
        let groups_are_healthy = self.progress.groups.iter().all(|group| group.is_healthy == Some(true));
        let mut gate = self.lagging_status(self.progress.cluster, groups_are_healthy)?;
        if activities(cluster).next().is_some() {
            let control_plane = cluster
                .link(LinkRole::ControlPlane)
                .and_then(|id| context.awaited(id))
                .filter(|it| matches!(it, Awaited::Unseen(..)));
            gate.waits.extend(control_plane.into_iter().chain(context.unseen(&MACHINE_DEPLOYMENT)));
        }
        Some(gate)
    }
}

/// Without a control plane object, one Machine initializes the cluster while all the others wait for it.
fn loose_machines_in_turn(context: &DiagnosisContext, group: &Group, is_initialized: bool) -> Vec<Position> {
    if is_initialized {
        return group.machines.clone();
    }
    let of_control_plane =
        || group.machines.iter().copied().filter(|&at| context.object(at).is_control_plane_machine());
    let has_data: Vec<_> =
        of_control_plane().filter(|&at| context.object(at).is(facts::BOOTSTRAP_DONE)).collect();
    if has_data.is_empty() { of_control_plane().collect() } else { has_data }
}
