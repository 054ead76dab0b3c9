//! The gates of a control plane, a MachineDeployment and a MachineSet.

use jiff::Timestamp;

use super::{
    gate_finder::{GateFinder, own_words},
    group::{Group, is_unavailable, unseen_machines, wanted_machines},
    timing::{activities, last_change, last_progress},
};
use crate::domain::{
    answer::{OperationType, count, one_line},
    diagnosis::{
        conditions::{condition_words, initialized},
        context::DiagnosisContext,
        gate::{ClosedGate, GateKind},
        machine_state::{failed_health_check, is_current_set, is_outdated},
        step::Awaited,
        topology::UpgradeHold,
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
        if let Some(infrastructure) =
            context.infrastructure_cluster.filter(|_| !is_up && lacks_endpoint(object))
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
        waits.extend(unseen_machines(context, group.at).filter(|_| has_work));
        if !waits.is_empty() {
            return Some(ClosedGate::waiting_for(waits, since));
        }
        let waits_for_version = group.pending == Some(OperationType::Upgrade)
            && group.work != Some(OperationType::Upgrade)
            && is_up;
        if has_work && !waits_for_version {
            return Some(self.next_step(group.at, &group.machines, since));
        }
        self.lagging_status(group.at, group.is_healthy == Some(true)).filter(|_| !has_work)
    }

    pub fn machine_deployment(&mut self, group: &Group) -> Option<ClosedGate<'a>> {
        let (context, object) = (self.context, self.context.object(group.at));
        let since = self.since(last_progress(context, group.at));
        let sets: Vec<_> =
            context.tree.children(group.at).filter(|&at| context.role(at) == Role::MachineSet).collect();
        let mut waits = Vec::new();
        for &set in &sets {
            if context.object(set).is_deleting() {
                waits.extend(machines_of(context, set).next().map(|_| Awaited::Deletion(set)));
            } else {
                let gate = self.machine_set(set, group);
                waits.extend(self.keep(set, gate));
            }
        }
        waits.extend(unseen_machines(context, group.at).filter(|_| group.work.is_some()));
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
        let machines: Vec<_> = machines_of(context, at).collect();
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

    /// The hold on a worker group's upgrade, once that is all that keeps the upgrade from it.
    pub fn deferred_upgrade(&self, group: &Group) -> Option<ClosedGate<'a>> {
        let (context, cluster) = (self.context, self.context.object(self.progress.cluster));
        let hold = UpgradeHold::on(cluster, context.object(group.at))
            .filter(|_| group.pending == Some(OperationType::Upgrade))?;
        // In an upgrade over several versions, the control plane stops short of the last one for these workers.
        let is_said = cluster
            .condition("TopologyReconciled")
            .is_some_and(|it| it.reason().ends_with("UpgradeDeferred"));
        let message = format!(
            "its upgrade is held by the annotation {} on {} in the Cluster's topology",
            hold.annotation, hold.worker.name
        );
        let since = self.since(last_progress(context, self.progress.cluster));
        (is_said || !self.is_control_plane_upgrading())
            .then(|| ClosedGate::new(GateKind::UpgradeDeferred, message, since))
    }

    fn is_control_plane_upgrading(&self) -> bool {
        self.progress
            .control_plane(self.context)
            .is_some_and(|it| [it.work, it.pending].contains(&Some(OperationType::Upgrade)))
    }

    /// Whether a preflight check fails only until a creation or an upgrade that is under way has got further.
    fn awaits_upgrade(&self, group: &Group, failure: &str) -> bool {
        let is_control_plane_busy = self.context.control_plane.is_some_and(|at| self.gates.contains_key(&at));
        group.pending == Some(OperationType::Upgrade)
            || self.is_control_plane_upgrading()
            || is_control_plane_busy && failure.contains("ControlPlaneIsStable")
    }

    /// What a set says of the preflight checks that keep it from creating or replacing a Machine.
    fn failed_preflight(&self, at: Position) -> Option<String> {
        let (context, set) = (self.context, self.context.object(at));
        let machines = || machines_of(context, at).map(|at| context.object(at));
        let lacks_machines = wanted_machines(set) > Some(machines().count() as u32);
        let of_creating =
            set.standard("ScalingUp").or(set.legacy("MachinesCreated")).filter(|_| lacks_machines);
        let of_replacing =
            machines().filter(|it| !it.is_deleting()).filter_map(|it| it.condition("OwnerRemediated"));
        let failure =
            of_creating.into_iter().chain(of_replacing).find(|it| it.message().contains("\" preflight"))?;
        Some(one_line(failure.message()))
    }

    /// The gate of an owner whose own controller has to create, delete or replace a Machine.
    pub fn next_step(&self, at: Position, machines: &[Position], since: Timestamp) -> ClosedGate<'a> {
        let (context, owner) = (self.context, self.context.object(at));
        let present = staying(context, machines);
        let unhealthy =
            machines.iter().map(|&at| context.object(at)).find(|it| failed_health_check(it).is_some());
        let (kind, step) = match (wanted_machines(owner), unhealthy) {
            (Some(wanted), _) if present < wanted => (
                GateKind::CreateMachine,
                format!("has {present} of {}, and has to create more", count(wanted as usize, "Machine")),
            ),
            (_, Some(machine)) => {
                let words = machine
                    .condition("OwnerRemediated")
                    .map_or("its health check has not handed it over".into(), |it| {
                        condition_words(machine, it)
                    });
                (GateKind::Controller, format!("has to replace the unhealthy {}: {words}", machine.id))
            }
            (Some(wanted), _) if present > wanted => (
                GateKind::Controller,
                format!("has {present} Machines and wants {wanted}, so it has to delete some"),
            ),
            _ if machines.iter().any(|&machine| is_outdated(context.tree, machine)) => {
                (GateKind::Controller, "has to replace its old Machines".into())
            }
            _ => (GateKind::Controller, own_words(owner).unwrap_or("its controller has not finished".into())),
        };
        let blocked =
            activities(owner).find_map(|it| Some(one_line(it.message().split_once("is blocked because")?.1)));
        let message = match blocked {
            Some(why) => {
                format!("{step}; it is blocked because{}{why}", if why.starts_with(':') { "" } else { " " })
            }
            None => step,
        };
        let is_untimed = self.unobserved_spec(at).is_some_and(|gate| gate.kind == GateKind::Untimed)
            && activities(owner).next().is_none();
        ClosedGate::new(if is_untimed { GateKind::Untimed } else { kind }, message, since)
    }
}

fn machines_of(context: &DiagnosisContext, at: Position) -> impl Iterator<Item = Position> {
    context.tree.children(at).filter(|&child| context.role(child) == Role::Machine)
}

/// How many of the Machines are not being deleted.
fn staying(context: &DiagnosisContext, machines: &[Position]) -> u32 {
    machines.iter().filter(|&&at| !context.object(at).is_deleting()).count() as u32
}

/// A KubeadmControlPlane creates no Machine until the infrastructure, or the Cluster's author, gives an endpoint.
fn lacks_endpoint(control_plane: &Object) -> bool {
    control_plane.standard.iter().any(|it| it.message().contains("controlPlaneEndpoint to be set"))
}
