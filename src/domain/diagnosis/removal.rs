//! Remedies that remove a whole tree by hand, each as one block of commands in a safe order.

use std::cmp::Reverse;

use serde_json::json;

use crate::domain::{
    answer::{Remedy, if_same_object, kubectl, patch_same_object},
    object::{FinalizerHolder, Object, keys},
    store::{ClusterTree, Position, Role},
};

const ORDER: &str = "The block goes deepest first, and stops at an object that has changed since; then ask again for a new one.";

/// For what a Cluster that is gone has left behind.
pub fn leftover_remedies(tree: &ClusterTree) -> Vec<Remedy> {
    let lines = deepest_first(tree).filter_map(|object| {
        let delete = (!object.is_deleting()).then(|| if_same_object(object, &delete(object)));
        let release = release(object, |holder| *holder == FinalizerHolder::OwnController);
        one_line(delete.into_iter().chain(release))
    });
    let in_cloud = Remedy::new(
        "Check that no other management cluster runs this cluster. Then delete its servers, disks and networks in the \
         cloud: without the Cluster, most controllers no longer do.",
    );
    let removal = block(lines).map(|block| {
        Remedy::new(format!(
            "Then delete the objects and remove their own controllers' finalizers. {ORDER} It leaves hosts, templates \
             and third parties' finalizers alone."
        ))
        .run(block)
        .risking(
            "What still exists in the cloud is either destroyed, or keeps running and billing with no record of it here.",
        )
    });
    match removal {
        Some(removal) => vec![in_cloud, removal],
        None => vec![Remedy::new(
            "None of them needs a particular order. Delete those that no other cluster uses, and see to the blockers of those that are deleting.",
        )],
    }
}

/// Does what `clusterctl move` had left to do in the cluster that it moved from: it marks each object, deletes it
/// and removes all its finalizers. The paused Cluster goes last, so that no controller acts meanwhile.
pub fn remove_moved_copy(tree: &ClusterTree) -> Option<Remedy> {
    let cluster = tree.cluster().filter(|cluster| cluster.pauses_cluster())?;
    let is_still_paused =
        patch_same_object(cluster, [json!({"op": "test", "path": "/spec/paused", "value": true})]);
    let lines = deepest_first(tree).filter_map(|object| {
        let delete = (!object.is_deleting()).then(|| {
            let mark =
                kubectl("annotate", &object.id, &["--overwrite", &format!("{}=", keys::DELETE_FOR_MOVE)]);
            if_same_object(object, &format!("{mark} && {}", delete(object)))
        });
        one_line(delete.into_iter().chain(release(object, |_| true)))
    });
    let remedy = Remedy::new(format!("Then remove this copy as clusterctl would have, while it stays paused. {ORDER}"))
        .run(block([is_still_paused].into_iter().chain(lines))?)
        .risking("If no other management cluster has this cluster, nothing manages it afterwards, and its Secrets are lost.");
    Some(remedy)
}

/// Children come before their parents, workers before the control plane, and the infrastructure cluster, which all
/// machines need, after them. Hosts and templates are left out, since other clusters may use them.
fn deepest_first(tree: &ClusterTree) -> impl Iterator<Item = &Object> {
    let lineage = |at: Position| [at].into_iter().chain(tree.ancestors(at));
    let may_be_shared = |at: Position| {
        let is_idle_bystander = tree[at].role == Role::Bystander && !tree[at].object.is_deleting();
        is_idle_bystander || lineage(at).any(|above| tree[above].object.rules.inventory)
    };
    let mut positions: Vec<_> = tree.positions().filter(|&at| !may_be_shared(at)).collect();
    positions.sort_by_cached_key(|&at| Reverse((lineage(at).last().map(|root| tree[root].role), at)));
    positions.into_iter().map(|at| &*tree[at].object)
}

fn delete(object: &Object) -> String {
    kubectl("delete", &object.id, &["--wait=false"])
}

/// Removes the finalizers of these holders. `None` if it has none.
fn release(object: &Object, is_released: impl Fn(&FinalizerHolder) -> bool) -> Option<String> {
    let finalizers = object.finalizers.iter();
    let all: Vec<_> = finalizers.clone().map(|it| &it.name).collect();
    let kept: Vec<_> = finalizers.filter(|it| !is_released(&it.holder)).map(|it| &it.name).collect();
    let operations = [
        json!({"op": "test", "path": "/metadata/finalizers", "value": all}),
        json!({"op": "replace", "path": "/metadata/finalizers", "value": kept}),
    ];
    (kept != all).then(|| patch_same_object(object, operations))
}

fn one_line(commands: impl Iterator<Item = String>) -> Option<String> {
    commands.reduce(|line, next| line + " && " + &next)
}

/// Each line runs only if those before it have succeeded, so that no parent goes before its child.
fn block(lines: impl Iterator<Item = String>) -> Option<String> {
    lines.reduce(|block, next| block + " &&\n" + &next)
}
