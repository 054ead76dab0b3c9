//! A Machine's gates: bootstrap data, infrastructure, its Node, its health, and its repair.

use std::collections::BTreeMap;

use super::{gate_finder::GateFinder, timing::true_since};
use crate::domain::{
    diagnosis::{
        conditions::{condition_words, describe_condition},
        gate::{ClosedGate, GateKind},
        machine_state::{
            MachineState, control_plane_faults, failed_health_check, has_node, node_fault, update_in_place,
        },
        step::Awaited,
    },
    object::{Class, ConditionStatus, LinkRole, Object, RawCondition, facts},
    store::{Position, Role},
};

impl<'a> GateFinder<'_, 'a> {
    /// What an owner waits for among its Machines. One that has broken since it was ready holds up only
    /// an owner that `needs_all_ready`.
    pub fn machines(
        &mut self,
        machines: impl IntoIterator<Item = Position>,
        needs_all_ready: bool,
    ) -> Vec<Awaited<'a>> {
        let (mut waits, mut health_checks) = (Vec::new(), BTreeMap::new());
        for at in machines {
            let machine = self.context.object(at);
            let state = MachineState::of(machine);
            if state == MachineState::Deleting {
                waits.push(Awaited::Deletion(at));
                continue;
            }
            let failed_check = failed_health_check(machine);
            let short_circuit = failed_check
                .and_then(|failed| Some((self.short_circuit(machine)?, self.since(failed.time()))));
            let repair = if short_circuit.is_some() {
                None
            } else {
                failed_check.and_then(|failed| self.repair_gate(at, failed))
            };
            let is_awaited = state == MachineState::Starting
                || state == MachineState::Degraded && needs_all_ready && failed_check.is_none();
            let gate = repair.or_else(|| is_awaited.then(|| self.start_gate(machine, state)));
            waits.extend(self.keep(at, gate));
            if let Some((check, since)) = short_circuit {
                health_checks
                    .entry(check)
                    .and_modify(|earliest| *earliest = since.min(*earliest))
                    .or_insert(since);
            }
        }
        for (at, since) in health_checks {
            let check = self.context.object(at);
            let gate = check.condition("RemediationAllowed").map(|it| {
                ClosedGate::new(
                    GateKind::ShortCircuit,
                    condition_words(check, it),
                    self.since(it.time()).max(since),
                )
            });
            waits.extend(self.keep(at, gate));
        }
        waits
    }

    /// The first gate that a Machine has not passed on its way to being ready.
    fn start_gate(&mut self, machine: &Object, state: MachineState) -> ClosedGate<'a> {
        let passed = ["BootstrapConfigReady", "BootstrapReady", "InfrastructureReady"]
            .map(|r#type| true_since(machine, r#type));
        let broke = if state == MachineState::Degraded {
            machine.condition("Ready")
        } else {
            update_in_place(machine)
        };
        let since = self.since(
            passed
                .into_iter()
                .chain([
                    machine.created_at(),
                    machine.parsed(facts::PHASE_CHANGED),
                    broke.and_then(RawCondition::time),
                ])
                .max()
                .flatten(),
        );

        let has_server = has_node(machine)
            || machine.fact(facts::PROVIDER_ID).is_some() && machine.is(facts::INFRASTRUCTURE_DONE)
            || machine.fact(facts::PHASE).is_some_and(|phase| *phase == "Provisioned");
        if let Some(config) = machine.link(LinkRole::Bootstrap)
            && !has_server
            && !machine.is(facts::BOOTSTRAP_DONE)
        {
            return self.referenced(config, since, false);
        }
        // A server that fails after it was provisioned is still the deeper cause.
        let has_failed = self.reports_failure(machine, LinkRole::Infrastructure);
        if let Some(infrastructure) = machine.link(LinkRole::Infrastructure)
            && (!has_server || has_failed)
        {
            let owes_provider_id = true_since(machine, "InfrastructureReady").is_some();
            return self.referenced(infrastructure, since, has_failed || owes_provider_id);
        }
        let (kind, message) = if has_node(machine) {
            health_gate(machine)
        } else {
            (GateKind::NodeJoin, self.join_message(machine).into())
        };
        ClosedGate::new(kind, message, since)
    }

    fn join_message(&self, machine: &Object) -> &'static str {
        if machine.is_control_plane_machine() && !self.progress.is_initialized {
            "its server is provisioned, and its API server has not answered yet: it is still starting, its start has failed, or the endpoint cannot be reached"
        } else {
            "its server is provisioned, and no Node with its providerID has joined"
        }
    }

    /// The health check that covers a Machine and has too many unhealthy ones to act.
    fn short_circuit(&self, machine: &Object) -> Option<Position> {
        let is_handed_over = machine
            .condition("OwnerRemediated")
            .or(machine.condition("ExternallyRemediated"))
            .is_some_and(|it| !it.is_true());
        let stops_it = |&at: &Position| {
            let check = self.context.object(at);
            check.class == Class::MachineHealthCheck
                && check.condition("RemediationAllowed").is_some_and(|it| it.status == ConditionStatus::False)
                && check.selector().is_none_or(|selector| selector.matches(&machine.labels))
        };
        if is_handed_over { None } else { self.context.tree.children(self.progress.cluster).find(stops_it) }
    }

    /// `None` if its owner has to act next.
    fn repair_gate(&self, at: Position, failed: &RawCondition) -> Option<ClosedGate<'a>> {
        let (context, machine) = (self.context, self.context.object(at));
        let since = self.since(failed.time());
        if let Some(request) = machine.condition("ExternallyRemediated").filter(|it| !it.is_true()) {
            return Some(ClosedGate::new(
                GateKind::Controller,
                format!("waits for an external repair: {}", condition_words(machine, request)),
                since,
            ));
        }
        let by_owner = machine.condition("OwnerRemediated")?;
        let why = match context.role(context.tree[at].parent?) {
            Role::Cluster => "it has no owner that could replace it".into(),
            // Before v1.9 the reason is the same for a wait and for a refusal.
            Role::ControlPlane
                if by_owner.reason() == "CannotBeRemediated"
                    || machine.standard.is_empty() && by_owner.message().contains("can't remediate") =>
            {
                condition_words(machine, by_owner)
            }
            _ => return None,
        };
        Some(ClosedGate::new(
            GateKind::CannotRemediate,
            format!("has failed its health check, and cannot be replaced: {why}"),
            since,
        ))
    }
}

/// The gate of a Machine that has a Node and is not ready.
fn health_gate(machine: &Object) -> (GateKind, String) {
    if let Some(updating) = update_in_place(machine) {
        return (
            GateKind::Controller,
            format!("is being updated in place: {}", condition_words(machine, updating)),
        );
    }
    let faults: Vec<_> =
        control_plane_faults(machine).map(|fault| describe_condition(machine, fault)).collect();
    if !faults.is_empty() {
        return (
            GateKind::ControlPlaneHealth,
            format!("its etcd member or a static Pod is not healthy: {}", faults.join("; ")),
        );
    }
    if let Some(fault) = node_fault(machine) {
        let words = condition_words(machine, fault);
        return (
            GateKind::NodeReady,
            format!("its Node is not ready: {}", words.trim_start_matches("Node.Ready: ")),
        );
    }
    match machine.condition("Ready").filter(|ready| !ready.is_true()) {
        Some(ready) => (GateKind::Controller, format!("is not ready: {}", condition_words(machine, ready))),
        None => (GateKind::Untimed, "is ready, and waits out its minReadySeconds".into()),
    }
}
