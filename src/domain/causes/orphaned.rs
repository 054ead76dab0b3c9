//! An object that a parent counts by label and that nothing will delete.

use super::{Finding, Subject, Turn};
use crate::domain::{
    deletion::{Cause, Evidence},
    family::{Role, Tie},
    ids::Class,
    object::{LinkRole, Owner},
    remedy::{Remedy, kubectl},
    sight::Lookup,
};

pub fn find(subject: Subject) -> Option<Finding> {
    let (scene, object) = (subject.scene, subject.object);
    let counter = match subject.turn {
        _ if object.is_deleting() => return None,
        Turn::AwaitedBy(waiter) if counts_without_deleting(subject, waiter) => waiter,
        Turn::Later(target) if scene.role(target) == Role::Cluster => later_counter(subject)?,
        _ => return None,
    };
    let node = &scene.family.nodes[subject.at];
    let outside_control_plane =
        object.is_control_plane_machine() && node.parent() == Some(0) && scene.control_plane.is_some();
    let goes_with_its_parent = subject.is_later() || scene.deleting_ancestor(subject.at).is_some();
    if node.tie == Tie::Managed && !outside_control_plane && goes_with_its_parent {
        return None;
    }
    let counted_by = &scene.object(counter).id;
    let delete = Remedy::new("Delete it yourself; its controller then cleans up as usual.").run(kubectl(
        "delete",
        &object.id,
        &["--wait=false"],
    ));
    let destroys = "This destroys it, with any servers and whatever runs on them.";
    let is_doomed = scene.family.cluster().is_some_and(|cluster| cluster.is_deleting());
    let delete = if is_doomed { delete } else { delete.risking(destroys) };

    let (reason, why, remedy) = match node.tie {
        Tie::Cycle => ("OwnershipCycle", "its ownerReferences form a cycle", delete),
        Tie::Label if object.owners.is_empty() => ("Orphaned", "it has no owner", delete),
        Tie::Label if object.owners.iter().any(|owner| outlasts(subject, owner)) => {
            let risk = format!("{destroys} Its owner may still need it, or create it again.");
            ("Orphaned", "its owner is not part of this deletion", delete.risking(risk))
        }
        // Its owner is gone, so the garbage collector will delete it.
        Tie::Label => return None,
        Tie::Managed if outside_control_plane => ("Orphaned", "the control plane does not own it", delete),
        Tie::Managed => {
            let cluster = scene.family.cluster()?;
            let remedy = Remedy::new(format!("If the whole cluster is meant to go, delete {}.", cluster.id))
                .run(kubectl("delete", &cluster.id, &["--wait=false"]))
                .risking("This destroys the cluster and everything that runs on it.");
            ("Orphaned", "the Cluster is not being deleted", remedy)
        }
    };
    scene.believes(object, Cause::Orphaned, None).then(|| Finding {
        urgent: true,
        evidence: vec![Evidence::field(object, "metadata.ownerReferences", why)],
        remedies: vec![remedy],
        ..Finding::new(
            Cause::Orphaned,
            reason,
            format!("{counted_by} waits for it, and nothing will delete it: {why}"),
        )
    })
}

fn counts_without_deleting(subject: Subject, waiter: usize) -> bool {
    let (node, waiter_object) = (&subject.scene.family.nodes[subject.at], subject.scene.object(waiter));
    let manages_it = node.tie == Tie::Managed && node.parent() == Some(waiter)
        || waiter_object.children().any(|link| link.target == subject.object.id)
        || subject.object.owners.iter().any(|owner| owner.id == waiter_object.id) && node.tie != Tie::Cycle;
    // A Machine waits for its control plane to release a hook, not to go.
    !manages_it && waiter_object.class != Class::Machine
}

/// Who will count it when the Cluster is deleted.
fn later_counter(subject: Subject) -> Option<usize> {
    let scene = subject.scene;
    let has_control_plane = scene.family.cluster()?.link(LinkRole::ControlPlane).is_some();
    if !subject.object.is_control_plane_machine() || !has_control_plane {
        return subject.object.class.is_counted().then_some(0);
    }
    // A control plane that owns no Machine goes at once, whatever else exists.
    let owns_a_machine = |at: usize| {
        scene
            .family
            .children(at)
            .any(|child| scene.role(child) == Role::Machine && scene.family.nodes[child].tie == Tie::Managed)
    };
    scene.control_plane.filter(|&at| scene.object(at).rules.waits_for_workers && owns_a_machine(at))
}

/// Whether an owner outside the family stays. One of Cluster API's that we cannot see may be going.
fn outlasts(subject: Subject, owner: &Owner) -> bool {
    match subject.scene.index.lookup(&owner.id) {
        Lookup::Found(found) => owner.is(found) && !found.is_deleting(),
        Lookup::Unobserved(_) => !owner.id.group_kind().is_cluster_api(),
        Lookup::Absent | Lookup::NotInstalled => false,
    }
}
