//! The deepest object waited for, when it has taken too long and the API gives no reason.

use crate::domain::{
    answer::{Basis, Cause, Evidence, Remedy, kubectl},
    diagnosis::{
        finding::Finding,
        subject::{Stage, Subject},
    },
    object::HookStage,
    store::{Placement, Role},
};

pub fn find(subject: Subject) -> Option<Finding> {
    let (context, object) = (subject.context, subject.object);
    if !subject.is_overdue() || !context.believes(object, Cause::NoProgress, None) {
        return None;
    }
    let entry = &context.tree[subject.at];
    // Whose log has the reason: an object that was never deleted is its parent's business.
    let (actor, message) = match subject.stage {
        Stage::Changing(_) => {
            (object, format!("has made no progress, and reports no error: {}", subject.gate()?.message))
        }
        Stage::AwaitedBy(waiter)
            if context.role(waiter) == Role::Machine && subject.role() == Role::ControlPlane =>
        {
            (
                object,
                "has not released its hook on a Machine, as when removing that etcd member would lose quorum"
                    .into(),
            )
        }
        Stage::AwaitedBy(_) if object.rules.inventory => {
            let states = object
                .rules
                .state_fields
                .iter()
                .filter_map(|path| Some(format!("; {path} is {}", object.facts.get(path)?)));
            (object, format!("has not been released, and reports no error{}", states.collect::<String>()))
        }
        Stage::AwaitedBy(_) if entry.placement == Placement::Label => {
            (object, "its owner is gone, and the garbage collector has not deleted it".into())
        }
        Stage::AwaitedBy(waiter) => {
            let waiter = context.object(waiter);
            (waiter, format!("{} has not deleted it, and the API gives no reason", waiter.id))
        }
        _ if entry.placement == Placement::Cycle => (
            object,
            "its ownerReferences form a cycle, in which each object waits for the next; remove one of them"
                .into(),
        ),
        _ if object.has_hook(HookStage::ControlPlane) => (
            context.control_plane.map_or(object, |at| context.object(at)),
            "its control plane has not released its hook, and the API gives no reason".into(),
        ),
        _ => (object, "its controller has not finished, and the API gives no reason".to_string()),
    };
    let controller = context.controller(actor);
    let deployment = controller.deployment_for(actor);
    let restart = deployment.map(|deployment| {
        Remedy::new("If its objects stall in many clusters, the controller may hang: restart it.")
            .run(kubectl("rollout restart", &deployment.id, &[]))
    });
    let image = deployment.and_then(|deployment| {
        Some(Evidence::field(
            deployment,
            "spec.template.spec.containers.image",
            &*deployment.manager()?.image,
        ))
    });
    Some(Finding {
        basis: Basis::Inferred,
        culprit: Some(deployment.map_or(format!("controller of {}", actor.id.group_kind()), |deployment| {
            deployment.id.qualified()
        })),
        evidence: image.into_iter().collect(),
        remedies: [controller.read_logs(actor, actor)]
            .into_iter()
            .chain(restart)
            .chain(subject.last_resort())
            .collect(),
        ..Finding::new(Cause::NoProgress, "NoProgress", message)
    })
}
