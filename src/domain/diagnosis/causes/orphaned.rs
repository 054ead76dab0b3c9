//! An object that a parent counts by label and that nothing will delete.

use crate::domain::{
    answer::{Cause, Evidence, Remedy, kubectl},
    diagnosis::{
        delay::Delay,
        finding::Finding,
        subject::{Stage, Subject},
    },
    object::{Class, LinkRole, Owner},
    store::{Lookup, Placement, Position, Role},
};

pub fn find(subject: Subject) -> Option<Finding> {
    let (context, object) = (subject.context, subject.object);
    let counter = match subject.stage {
        _ if object.is_deleting() => return None,
        Stage::AwaitedBy(waiter) if counts_without_deleting(subject, waiter) => waiter,
        Stage::Later(target) if context.role(target) == Role::Cluster => later_counter(subject)?,
        _ => return None,
    };
    let entry = &context.tree[subject.at];
    let outside_control_plane = object.is_control_plane_machine()
        && entry.parent == context.tree.cluster_position()
        && context.control_plane.is_some();
    let goes_with_its_parent = subject.is_later() || context.deleting_ancestor(subject.at).is_some();
    if entry.placement == Placement::Managed && !outside_control_plane && goes_with_its_parent {
        return None;
    }
    let counted_by = &context.object(counter).id;
    let delete = Remedy::new("Delete it yourself; its controller then cleans up as usual.").run(kubectl(
        "delete",
        &object.id,
        &["--wait=false"],
    ));
    let destroys = "This destroys it, with any servers and whatever runs on them.";
    let is_doomed = context.tree.cluster().is_some_and(|cluster| cluster.is_deleting());
    let delete = if is_doomed { delete } else { delete.risking(destroys) };

    let (reason, why, remedy) = match entry.placement {
        Placement::Cycle => ("OwnershipCycle", "its ownerReferences form a cycle", delete),
        Placement::Label if object.owners.is_empty() => ("Orphaned", "it has no owner", delete),
        Placement::Label if object.owners.iter().any(|owner| outlasts(subject, owner)) => {
            let risk = format!("{destroys} Its owner may still need it, or create it again.");
            ("Orphaned", "its owner is not part of this deletion", delete.risking(risk))
        }
        // Its owner is gone, so the garbage collector will delete it.
        Placement::Label => return None,
        Placement::Managed if outside_control_plane => {
            ("Orphaned", "the control plane does not own it", delete)
        }
        Placement::Managed => {
            let cluster = context.tree.cluster()?;
            let remedy = Remedy::new(format!("If the whole cluster is meant to go, delete {}.", cluster.id))
                .run(kubectl("delete", &cluster.id, &["--wait=false"]))
                .risking("This destroys the cluster and everything that runs on it.");
            ("Orphaned", "the Cluster is not being deleted", remedy)
        }
    };
    context.believes(object, Cause::Orphaned, None).then(|| Finding {
        stuck_after: Delay::None,
        evidence: vec![Evidence::field(object, "metadata.ownerReferences", why)],
        remedies: vec![remedy],
        ..Finding::new(
            Cause::Orphaned,
            reason,
            format!("{counted_by} waits for it, and nothing will delete it: {why}"),
        )
    })
}

fn counts_without_deleting(subject: Subject, waiter: Position) -> bool {
    let (entry, waiter_object) = (&subject.context.tree[subject.at], subject.context.object(waiter));
    let manages_it = entry.placement == Placement::Managed && entry.parent == Some(waiter)
        || waiter_object.children().any(|link| link.target == subject.object.id)
        || subject.object.owners.iter().any(|owner| owner.id == waiter_object.id)
            && entry.placement != Placement::Cycle;
    // A Machine waits for its control plane to release a hook, not to go.
    !manages_it && waiter_object.class != Class::Machine
}

/// The object that will wait for it once the Cluster is deleted.
fn later_counter(subject: Subject) -> Option<Position> {
    let context = subject.context;
    let has_control_plane = context.tree.cluster()?.link(LinkRole::ControlPlane).is_some();
    if !subject.object.is_control_plane_machine() || !has_control_plane {
        return if subject.object.class.is_counted() { context.tree.cluster_position() } else { None };
    }
    // A control plane that owns no Machine goes at once, whatever else exists.
    let owns_a_machine = |at: Position| {
        context.tree.children(at).any(|child| {
            context.role(child) == Role::Machine && context.tree[child].placement == Placement::Managed
        })
    };
    context.control_plane.filter(|&at| context.object(at).rules.waits_for_workers && owns_a_machine(at))
}

/// Whether an owner outside the tree will stay. If we cannot see it and it is of a Cluster API kind, it may be deleting.
fn outlasts(subject: Subject, owner: &Owner) -> bool {
    match subject.context.index.lookup(&owner.id) {
        Lookup::Found(found) => owner.is(found) && !found.is_deleting(),
        Lookup::Unobserved(_) => !owner.id.group_kind().is_cluster_api(),
        Lookup::Absent | Lookup::NotInstalled => false,
    }
}
