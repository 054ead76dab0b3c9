//! The gates of a control plane, a MachineDeployment and a MachineSet.

use super::{
    gate_finder::GateFinder,
    group::{Group, is_unavailable, staying, unseen_machines, wanted_machines},
    timing::{last_change, last_progress},
};
use crate::domain::{
    answer::OperationType,
    diagnosis::{
        conditions::initialized,
        gate::{ClosedGate, GateKind},
        machine_state::{failed_health_check, is_current_set},
        step::Awaited,
    },
    object::{MACHINE, Object, facts},
    store::{Position, Role},
};

impl<'a> GateFinder<'_, 'a> {
    pub fn control_plane(&mut self, group: &Group) -> Option<ClosedGate<'a>> {
        let (context, object) = (self.context, self.context.object(group.at));
        let since = self.since(last_progress(context, group.at));
        let is_up =
            self.progress.is_initialized || initialized(object) == Some(true) && !is_unavailable(object);
        if let Some(infrastructure) = context.infrastructure_cluster
            && !is_up
            && lacks_endpoint(object)
        {
            let gate = ClosedGate::new(
                GateKind::Provider,
                "is provisioned, and the Cluster still has no spec.controlPlaneEndpoint",
                since,
            );
            return Some(ClosedGate::waiting_for(
                self.keep(infrastructure, Some(gate)).into_iter().collect(),
                since,
            ));
        }
        let has_work = !is_up || group.work.is_some() || group.is_repairing;
        if !object.class.is_core() && group.machines.is_empty() && has_work {
            self.provider(group.at, since);
            return self.gates.remove(&group.at);
        }
        // It takes one step at a time, and each only once all its Machines are healthy.
        let has_step_to_take = group.work.is_some_and(|work| work != OperationType::Scaling)
            || Some(staying(context, &group.machines)) != wanted_machines(object);
        let mut waits = self.machines(group.machines.iter().copied(), has_step_to_take);
        if has_work {
            waits.extend(unseen_machines(context, group.at));
        }
        if !waits.is_empty() {
            return Some(ClosedGate::waiting_for(waits, since));
        }
        let waits_for_version = group.pending == Some(OperationType::Upgrade)
            && group.work != Some(OperationType::Upgrade)
            && is_up;
        if !has_work {
            return self.lagging_status(group.at, group.is_healthy == Some(true));
        }
        (!waits_for_version).then(|| self.next_step(group.at, &group.machines, since))
    }

    pub fn machine_deployment(&mut self, group: &Group) -> Option<ClosedGate<'a>> {
        let (context, object) = (self.context, self.context.object(group.at));
        let since = self.since(last_progress(context, group.at));
        let sets: Vec<_> = context.tree.children_with(group.at, Role::MachineSet).collect();
        let mut waits = Vec::new();
        for &set in &sets {
            if context.object(set).is_deleting() {
                waits.extend(
                    context.tree.children_with(set, Role::Machine).next().map(|_| Awaited::Deletion(set)),
                );
            } else {
                let gate = self.machine_set(set, group);
                waits.extend(self.keep(set, gate));
            }
        }
        if group.work.is_some() {
            waits.extend(unseen_machines(context, group.at));
        }
        if !waits.is_empty() {
            return Some(ClosedGate::waiting_for(waits, since));
        }
        if let Some(gate) = self.deferred_upgrade(group) {
            return Some(gate);
        }
        // Such a set has no gate only because it waits for an upgrade, and then so does its deployment.
        if sets.iter().any(|&set| self.failed_preflight(set).is_some()) {
            return None;
        }
        let is_on_delete =
            object.fact(facts::ROLLOUT_STRATEGY).is_some_and(|strategy| *strategy == "OnDelete");
        let has_all = Some(staying(context, &group.machines)) == wanted_machines(object);
        match group.work {
            Some(OperationType::Upgrade | OperationType::Rollout) if is_on_delete && has_all => {
                Some(ClosedGate::new(
                    GateKind::OnDelete,
                    "its strategy is OnDelete, so its old Machines stay until somebody deletes them",
                    since,
                ))
            }
            None if !group.is_repairing => self.lagging_status(group.at, group.is_healthy == Some(true)),
            _ => Some(self.next_step(group.at, &group.machines, since)),
        }
    }

    /// `None` also if it only waits for an upgrade to reach it.
    pub fn machine_set(&mut self, at: Position, group: &Group) -> Option<ClosedGate<'a>> {
        let (context, set) = (self.context, self.context.object(at));
        if let Some(unseen) = context.unseen(&MACHINE) {
            return group
                .work
                .map(|_| ClosedGate::waiting_for(vec![unseen], self.since(last_progress(context, at))));
        }
        let machines: Vec<_> = context.tree.children_with(at, Role::Machine).collect();
        let is_current = is_current_set(context.tree, at);
        // A rolling update goes on only as the new set's Machines become available.
        let is_rolling = matches!(group.work, Some(OperationType::Upgrade | OperationType::Rollout));
        let waits = self.machines(machines.iter().copied(), is_current && is_rolling);
        let since = self.since(last_progress(context, at));

        if let Some(words) = self.failed_preflight(at) {
            if !self.awaits_upgrade(group, &words) {
                // It looks again only some seconds after the control plane has finished.
                let control_plane_changed =
                    context.control_plane.and_then(|at| last_change(context.object(at)));
                let since = control_plane_changed.map_or(since, |time| time.max(since));
                return Some(ClosedGate { waits, ..ClosedGate::new(GateKind::Preflight, words, since) });
            }
            return (!waits.is_empty()).then(|| ClosedGate::waiting_for(waits, since));
        }
        // A deleting Machine still counts, so its replacement comes only once it is gone.
        let lacks_machines = wanted_machines(set) > Some(machines.len() as u32);
        let has_surplus = wanted_machines(set).is_some_and(|wanted| staying(context, &machines) > wanted);
        let has_to_repair = waits.is_empty()
            && is_current
            && machines.iter().any(|&at| failed_health_check(context.object(at)).is_some());
        if lacks_machines || has_surplus || has_to_repair {
            return Some(ClosedGate { waits, ..self.next_step(at, &machines, since) });
        }
        if !waits.is_empty() {
            return Some(ClosedGate::waiting_for(waits, since));
        }
        if group.work.is_some() || group.is_repairing {
            self.unobserved_spec(at)
        } else {
            self.lagging_status(at, group.is_healthy == Some(true))
        }
    }
}

/// A KubeadmControlPlane creates no Machine until the infrastructure, or the Cluster's author, gives an endpoint.
fn lacks_endpoint(control_plane: &Object) -> bool {
    control_plane.standard.iter().any(|it| it.message().contains("controlPlaneEndpoint to be set"))
}
