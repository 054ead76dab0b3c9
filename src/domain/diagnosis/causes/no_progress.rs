//! The deepest object waited for, when it has taken too long and the API gives no reason.

use serde_json::json;

use crate::domain::{
    answer::{Basis, Cause, Evidence, Phase, Remedy, command, kubectl},
    diagnosis::{
        finding::Finding,
        subject::{Stage, Subject},
    },
    object::keys,
    store::Placement,
};

/// Prints each object that has a certain owner, with its finalizers.
const DEPENDENTS: &str = "go-template={{range $o := .items}}{{range .metadata.ownerReferences}}{{if IS_OWNER}}\
                          {{println $o.kind $o.metadata.name $o.metadata.finalizers}}{{end}}{{end}}{{end}}";

pub fn find(subject: Subject) -> Option<Finding> {
    let (context, object) = (subject.context, subject.object);
    if !subject.is_overdue() || !context.believes(object, Cause::NoProgress, None) {
        return None;
    }
    let entry = &context.tree[subject.at];
    // The actor is the object whose controller's log has the reason. If nobody has deleted it yet, that is its parent.
    let (actor, message) = match subject.stage {
        Stage::Changing(_) => {
            (object, format!("has made no progress, and reports no error: {}", subject.gate()?.message))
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

/// In a foreground deletion the garbage collector waits for dependents of every kind, and we read only some.
pub fn garbage_collector(subject: Subject) -> Option<Finding> {
    let (context, object) = (subject.context, subject.object);
    let position = object.finalizers.iter().position(|finalizer| finalizer.name == keys::FOREGROUND)?;
    let is_its_turn = subject.is_in(Phase::Finalizers) && subject.is_overdue();
    if !is_its_turn || !context.believes(object, Cause::NoProgress, None) {
        return None;
    }
    let is_owner = format!("and (eq .kind {}) (eq .name {})", json!(object.id.kind), json!(object.id.name));
    let template = DEPENDENTS.replace("IS_OWNER", &is_owner);
    let kinds = command(["kubectl", "api-resources", "--namespaced", "--verbs=list", "-o", "name"]);
    let list =
        command(["kubectl", "-n", &context.tree.id.namespace, "get", "--ignore-not-found", "-o", &template]);
    let remedies = vec![
        Remedy::new("Find its dependents and their finalizers, and release those.").run(format!(r#"{list} "$({kinds} | paste -sd, -)""#)),
        Remedy::new("If it has none, the garbage collector itself is held up, usually by an API service or a conversion webhook that is down.").run(command(["kubectl", "get", "apiservices"])),
        Remedy::remove_finalizer(object, position, "Its dependents are then deleted without anybody waiting for them, and stay for as long as their own finalizers do."),
    ];
    let message = "its controller has finished, and the garbage collector waits for a dependent with blockOwnerDeletion, of a kind that we do not read";
    Some(Finding {
        basis: Basis::Inferred,
        culprit: Some("the garbage collector".into()),
        remedies,
        ..Finding::new(Cause::NoProgress, "WaitingForGarbageCollector", message)
    })
}
