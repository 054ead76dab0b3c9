//! The rules, one file per cause. Each looks at one object and reports what holds it, or will.

mod controller_unavailable;
mod drain;
mod foreign_finalizer;
mod lifecycle_hook;
mod missing_reference;
mod no_progress;
mod not_visible;
mod orphaned;
mod paused;
mod provider_error;
mod volume_detach;
mod webhook;

use jiff::Timestamp;
pub use no_progress::find as no_progress;
pub use not_visible::{undecodable, unseen};

use super::{
    deletion::{Basis, Cause, Evidence, Phase},
    drain::Drain,
    family::Role,
    object::{Holder, Object},
    order::Step,
    remedy::Remedy,
    scene::Scene,
    volumes::Volumes,
};

/// The object that the rules look at.
#[derive(Clone, Copy)]
pub struct Subject<'s, 'a> {
    pub scene: &'s Scene<'a>,
    pub at: usize,
    pub object: &'a Object,
    pub turn: Turn<'s, 'a>,
}

#[derive(Clone, Copy)]
pub enum Turn<'s, 'a> {
    /// It is deleting, and has reached this step.
    Deleting(&'s Step<'a>),
    /// It is not deleting, and the object at this position waits for it.
    AwaitedBy(usize),
    /// What will hold it once the object at this position is deleted.
    Later(usize),
}

/// One thing that holds an object.
#[derive(Clone, Debug)]
pub struct Finding {
    pub cause: Cause,
    pub reason: String,
    pub message: String,
    pub basis: Basis,
    /// It needs a person at once, not only by age.
    pub urgent: bool,
    /// The blocker is the whole paused Cluster, not the subject.
    pub on_cluster: bool,
    /// The start of its phase, where the object records one.
    pub since: Option<Timestamp>,
    pub culprit: Option<String>,
    pub provider: Option<String>,
    pub evidence: Vec<Evidence>,
    pub remedies: Vec<Remedy>,
    pub prevention: Option<String>,
    pub drain: Option<Drain>,
    pub volumes: Option<Volumes>,
}

impl Finding {
    fn new(cause: Cause, reason: &str, message: impl Into<String>) -> Self {
        Self {
            cause,
            reason: reason.into(),
            message: message.into(),
            basis: Basis::Observed,
            urgent: false,
            on_cluster: false,
            since: None,
            culprit: None,
            provider: None,
            evidence: Vec::new(),
            remedies: Vec::new(),
            prevention: None,
            drain: None,
            volumes: None,
        }
    }

    /// The controller does nothing more for this object, so its children's turn does not come.
    pub fn freezes(&self) -> bool {
        matches!(self.cause, Cause::Paused | Cause::MissingReference | Cause::ControllerUnavailable)
    }
}

impl<'s, 'a> Subject<'s, 'a> {
    pub fn new(scene: &'s Scene<'a>, at: usize, turn: Turn<'s, 'a>) -> Self {
        Self { scene, at, object: scene.object(at), turn }
    }

    /// Everything that holds it, in order of precedence.
    pub fn findings(self) -> Vec<Finding> {
        let mut findings = Vec::new();
        findings.extend(paused::find(self));
        findings.extend(orphaned::find(self));
        findings.extend(missing_reference::find(self));
        findings.extend(controller_unavailable::find(self));
        findings.extend(webhook::find(self));
        findings.extend(lifecycle_hook::find(self));
        findings.extend(drain::find(self));
        findings.extend(volume_detach::find(self));
        findings.extend(provider_error::find(self));
        findings.extend(foreign_finalizer::find(self));
        findings
    }

    /// Why its credentials could not be checked.
    pub fn unchecked_credentials(self) -> Vec<Evidence> {
        missing_reference::unchecked_credentials(self)
    }

    /// When the wait for it began.
    pub fn since(self) -> Option<Timestamp> {
        match self.turn {
            Turn::AwaitedBy(waiter) => self.scene.object(waiter).deleted,
            _ => self.object.deleted,
        }
    }

    fn role(self) -> Role {
        self.scene.role(self.at)
    }

    fn is_later(self) -> bool {
        matches!(self.turn, Turn::Later(_))
    }

    fn is_in(self, phase: Phase) -> bool {
        matches!(self.turn, Turn::Deleting(step) if step.phase == phase)
    }

    /// Whether its controller has something to do now, beyond waiting for objects that are already going.
    fn needs_controller_now(self) -> bool {
        let Turn::Deleting(step) = self.turn else { return false };
        let is_going = |at: usize| {
            let other = self.scene.object(at);
            other.is_deleting()
                && !(self.role() == Role::ControlPlane
                    && other.has_hook(super::object::HookStage::ControlPlane))
        };
        let waits_for_hook =
            matches!(step.phase, Phase::PreDrainHook | Phase::PreTerminateHook) && !step.waits.is_empty();
        self.object.has_own_finalizer()
            && !waits_for_hook
            && (step.waits.is_empty() || !step.members().all(is_going))
    }

    fn read_logs(self) -> Remedy {
        self.scene.controller(self.object).read_logs(self.object, self.object)
    }

    /// Removing its own finalizer, which is offered only once it is deleting and waits for nothing.
    fn release(self) -> Option<Remedy> {
        let Turn::Deleting(step) = self.turn else { return None };
        let position =
            self.object.finalizers.iter().position(|finalizer| finalizer.holder == Holder::OwnController)?;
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
