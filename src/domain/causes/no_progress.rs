//! The deepest object waited for, when it has taken too long and the API gives no reason.

use super::{Finding, Subject, Turn};
use crate::domain::{
    deletion::{Basis, Cause, Evidence},
    family::{Role, Tie},
    object::HookStage,
    remedy::{Remedy, kubectl},
};

pub fn find(subject: Subject) -> Option<Finding> {
    let (scene, object) = (subject.scene, subject.object);
    let due = scene.has_reached(scene.stuck_at(object, subject.since()?));
    if !due || !scene.believes(object, Cause::NoProgress, None) {
        return None;
    }
    let node = &scene.family.nodes[subject.at];
    // Whose log has the reason: an object that was never deleted is its parent's business.
    let (actor, message) = match subject.turn {
        Turn::AwaitedBy(waiter)
            if scene.role(waiter) == Role::Machine && subject.role() == Role::ControlPlane =>
        {
            (
                object,
                "has not released its hook on a Machine, as when removing that etcd member would lose quorum"
                    .into(),
            )
        }
        Turn::AwaitedBy(_) if object.rules.inventory => {
            let states = object
                .rules
                .state_fields
                .iter()
                .filter_map(|path| Some(format!("; {path} is {}", object.facts.get(path)?)));
            (object, format!("has not been released, and reports no error{}", states.collect::<String>()))
        }
        Turn::AwaitedBy(_) if node.tie == Tie::Label => {
            (object, "its owner is gone, and the garbage collector has not deleted it".into())
        }
        Turn::AwaitedBy(waiter) => {
            let waiter = scene.object(waiter);
            (waiter, format!("{} has not deleted it, and the API gives no reason", waiter.id))
        }
        _ if node.tie == Tie::Cycle => (
            object,
            "its ownerReferences form a cycle, in which each object waits for the next; remove one of them"
                .into(),
        ),
        _ if object.has_hook(HookStage::ControlPlane) => (
            scene.control_plane.map_or(object, |at| scene.object(at)),
            "its control plane has not released its hook, and the API gives no reason".into(),
        ),
        _ => (object, "its controller has not finished, and the API gives no reason".to_string()),
    };
    let controller = scene.controller(actor);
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
            .chain(subject.release())
            .collect(),
        ..Finding::new(Cause::NoProgress, "NoProgress", message)
    })
}
