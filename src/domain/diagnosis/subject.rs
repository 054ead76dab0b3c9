//! The object that a rule looks at.

use jiff::Timestamp;

use super::{context::DiagnosisContext, step::Step};
use crate::domain::{
    answer::{Phase, Remedy},
    object::{FinalizerHolder, HookStage, Object},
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
}

impl<'s, 'a> Subject<'s, 'a> {
    pub fn new(context: &'s DiagnosisContext<'a>, at: Position, stage: Stage<'s, 'a>) -> Self {
        Self { context, at, object: context.object(at), stage }
    }

    /// When the wait for it began.
    pub fn since(self) -> Option<Timestamp> {
        match self.stage {
            Stage::AwaitedBy(waiter) => self.context.object(waiter).deleted,
            _ => self.object.deleted,
        }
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

    /// Whether its controller has something to do now, beyond waiting for objects that are already going.
    pub fn needs_controller_now(self) -> bool {
        let Stage::Deleting(step) = self.stage else { return false };
        let is_going = |at: Position| {
            let other = self.context.object(at);
            other.is_deleting()
                && !(self.role() == Role::ControlPlane && other.has_hook(HookStage::ControlPlane))
        };
        let waits_for_hook =
            matches!(step.phase, Phase::PreDrainHook | Phase::PreTerminateHook) && !step.waits.is_empty();
        self.object.has_own_finalizer()
            && !waits_for_hook
            && (step.waits.is_empty() || !step.members().all(is_going))
    }

    pub fn read_logs(self) -> Remedy {
        self.context.controller(self.object).read_logs(self.object, self.object)
    }

    /// Removing its own finalizer, which is offered only once it is deleting and waits for nothing.
    pub fn release(self) -> Option<Remedy> {
        let Stage::Deleting(step) = self.stage else { return None };
        let position = self
            .object
            .finalizers
            .iter()
            .position(|finalizer| finalizer.holder == FinalizerHolder::OwnController)?;
        let leak = match self.role() {
            Role::InfrastructureMachine | Role::InfrastructurePool => {
                "Its servers and disks keep running and billing. Delete them in the cloud first."
            }
            Role::InfrastructureCluster => {
                "Its network, load balancers and addresses stay, and keep billing. Delete them in the cloud first."
            }
            Role::ControlPlane if !self.object.class.is_core() => {
                "A hosted control plane keeps running and billing. Delete it in the cloud first."
            }
            Role::Part | Role::Bystander => {
                "What it stands for is never released. Release that by hand first."
            }
            Role::Cluster | Role::Machine if step.phase != Phase::Cleanup => {
                "Its remaining steps are skipped, so its infrastructure is stranded, and keeps running and billing. Delete that first."
            }
            _ => "Its controller's clean-up is skipped, so Nodes, templates and Secrets can stay behind.",
        };
        step.waits.is_empty().then(|| Remedy::remove_finalizer(self.object, position, leak))
    }
}
