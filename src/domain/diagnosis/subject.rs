//! The object that a rule looks at.

use jiff::Timestamp;

use super::{
    context::DiagnosisContext,
    delay::Delay,
    gate::{ClosedGate, ClosedGates, GateKind},
    step::Step,
};
use crate::domain::{
    answer::{Phase, Remedy, command},
    object::{HookStage, LinkRole, Object, keys},
    store::{Position, Role},
};

/// The object that the rules look at.
#[derive(Clone, Copy)]
pub struct Subject<'s, 'a> {
    pub context: &'s DiagnosisContext<'a>,
    pub at: Position,
    pub object: &'a Object,
    pub stage: Stage<'s, 'a>,
}

#[derive(Clone, Copy)]
pub enum Stage<'s, 'a> {
    /// It is deleting, and has reached this step.
    Deleting(&'s Step<'a>),
    /// It is not deleting, and the object at this position waits for it.
    AwaitedBy(Position),
    /// What will hold it once the object at this position is deleted.
    Later(Position),
    /// A change waits for it, at its gate among these.
    Changing(&'s ClosedGates<'a>),
}

impl<'s, 'a> Subject<'s, 'a> {
    pub fn new(context: &'s DiagnosisContext<'a>, at: Position, stage: Stage<'s, 'a>) -> Self {
        Self { context, at, object: context.object(at), stage }
    }

    /// When the wait for it began.
    pub fn since(self) -> Option<Timestamp> {
        match self.stage {
            Stage::AwaitedBy(waiter) => self.context.object(waiter).deleted,
            Stage::Changing(_) => self.gate().map(|gate| gate.since),
            _ => self.object.deleted,
        }
    }

    /// When the wait for it becomes overdue. `None` if nothing dates it.
    pub fn overdue_at(self) -> Option<Timestamp> {
        if self.gate_of_kind(GateKind::Untimed).is_some() {
            return None;
        }
        self.context.time_after(self.at, self.since()?, Delay::ByAge)
    }

    pub fn is_overdue(self) -> bool {
        self.overdue_at().is_some_and(|time| self.context.has_reached(time))
    }

    /// `None` unless a change waits for it.
    pub fn gate(self) -> Option<&'s ClosedGate<'a>> {
        if let Stage::Changing(gates) = self.stage { gates.get(&self.at) } else { None }
    }

    pub fn gate_of_kind(self, kind: GateKind) -> Option<&'s ClosedGate<'a>> {
        self.gate().filter(|gate| gate.kind == kind)
    }

    pub fn is_machine_infrastructure(self) -> bool {
        matches!(self.role(), Role::InfrastructureMachine | Role::InfrastructurePool)
    }

    /// The objects that name its credentials. A machine with none of its own uses those of its provider's
    /// infrastructure cluster or control plane.
    pub fn credential_holders(self) -> Vec<&'a Object> {
        let (context, object) = (self.context, self.object);
        if !self.is_machine_infrastructure() || object.link(LinkRole::Credential).is_some() {
            return vec![object];
        }
        let is_same_provider = |other: &&Object| match &object.rules.entry {
            Some(_) => other.rules.entry == object.rules.entry,
            None => other.rules.entry.is_none() && other.id.api_group == object.id.api_group,
        };
        let above = context.infrastructure_cluster.into_iter().chain(context.control_plane);
        above.map(|at| context.object(at)).filter(is_same_provider).collect()
    }

    pub fn role(self) -> Role {
        self.context.role(self.at)
    }

    pub fn is_later(self) -> bool {
        matches!(self.stage, Stage::Later(_))
    }

    pub fn is_in(self, phase: Phase) -> bool {
        matches!(self.stage, Stage::Deleting(step) if step.phase == phase)
    }

    /// Whether its controller has something to do now, beyond waiting for other objects.
    pub fn needs_controller_now(self) -> bool {
        match self.stage {
            Stage::Deleting(step) => self.object.has_own_finalizer() && self.has_deletion_work(step),
            Stage::Changing(_) => self.gate().is_some_and(|gate| self.has_change_work(gate)),
            Stage::AwaitedBy(_) | Stage::Later(_) => false,
        }
    }

    fn has_deletion_work(self, step: &Step) -> bool {
        let needs_nothing_from_it = |at: Position| {
            let other = self.context.object(at);
            let has_its_hook = self.role() == Role::ControlPlane && other.has_hook(HookStage::ControlPlane);
            other.is_deleting() && !has_its_hook
        };
        let is_at_hook = matches!(step.phase, Phase::PreDrainHook | Phase::PreTerminateHook);
        step.waits.is_empty() || !is_at_hook && !step.members().all(needs_nothing_from_it)
    }

    fn has_change_work(self, gate: &ClosedGate) -> bool {
        let object = self.object;
        match gate.kind {
            GateKind::UpgradeDeferred | GateKind::OnDelete => false,
            // A control plane has to judge the health of each Machine that it waits for.
            GateKind::Members if self.role() == Role::ControlPlane => true,
            GateKind::Members => {
                let was_never_seen = object.class.is_core()
                    && object.generation.is_some()
                    && object.observed_generation.is_none();
                was_never_seen || object.is_behind_its_spec() && !object.pauses_cluster()
            }
            _ => true,
        }
    }

    /// The Cluster, if its topology generates this member and would undo an edit of it.
    pub fn topology_owner(self, member: &Object) -> Option<&'a Object> {
        let cluster = self.context.object(self.context.tree.cluster_position()?);
        member.labels.has(keys::TOPOLOGY_OWNED).then_some(cluster)
    }

    /// The command that lists the Machines with this label.
    pub fn list_machines(self, label: &str, value: &str) -> String {
        let (namespace, selector) = (&self.context.tree.id.namespace, format!("{label}={value}"));
        command(["kubectl", "-n", namespace, "get", "machines.cluster.x-k8s.io", "-l", &selector])
    }

    pub fn read_logs(self) -> Remedy {
        self.context.controller(self.object).read_logs(self.object, self.object)
    }
}
