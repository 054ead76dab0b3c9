//! The remedies that give up on an object, each with what it costs.

use super::subject::{Stage, Subject};
use crate::domain::{
    answer::{Phase, Remedy, kubectl},
    object::FinalizerHolder,
    store::Role,
};

impl Subject<'_, '_> {
    /// The remedy that gives up on it, if there is one.
    pub fn last_resort(self) -> Option<Remedy> {
        if self.gate().is_some() { self.replace_machine() } else { self.release() }
    }

    /// Deleting its Machine, which is offered only if an owner then creates another.
    fn replace_machine(self) -> Option<Remedy> {
        let context = self.context;
        let at = [self.at]
            .into_iter()
            .chain(context.tree.ancestors(self.at))
            .find(|&at| context.role(at) == Role::Machine)?;
        let risk = match context.role(context.tree[at].parent?) {
            Role::MachineSet => "Its server is destroyed, with its logs and whatever runs on it.",
            Role::ControlPlane => {
                "Its server is destroyed, with its logs. If it has an etcd member, first check that the others keep quorum."
            }
            _ => return None,
        };
        let machine = &context.object(at).id;
        let advice = format!(
            "Once the cause is fixed, if {machine} does not recover, delete it; its owner creates another."
        );
        Some(Remedy::new(advice).run(kubectl("delete", machine, &["--wait=false"])).risking(risk))
    }

    /// Removing its own finalizer, which is offered only once it is deleting and waits for nothing.
    fn release(self) -> Option<Remedy> {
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
