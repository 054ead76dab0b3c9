//! Which objects belong to a cluster's tree.

use std::sync::Arc;

use foldhash::HashMap;

use super::{
    index::{Index, Relation},
    lookup::Lookup,
    role::{Role, unnamed_role},
    tree_id::TreeId,
};
use crate::domain::object::{Class, Object, ObjectRef};

/// The objects with the cluster's label, and from those on, whatever they refer to, or own without a label.
pub fn tree_members<'a>(index: &'a Index, id: &TreeId) -> Vec<&'a Arc<Object>> {
    let owned_by = |owner: &ObjectRef| {
        let follows = |object: &&Arc<Object>| {
            object.cluster.is_none()
                && !object.rules.inventory
                && object.owners.first().is_some_and(|first| first.id == *owner)
        };
        index.related(Relation::OwnedBy, owner).iter().filter(follows).collect::<Vec<_>>()
    };
    let mut pending: Vec<_> = match id.cluster_ref() {
        Some(cluster) => {
            index.related(Relation::Labelled, &cluster).iter().chain(owned_by(&cluster)).collect()
        }
        None => index.unlabelled_deleting(&id.namespace).filter(|object| is_stray(index, object)).collect(),
    };
    let mut found = HashMap::default();
    while let Some(object) = pending.pop() {
        let belongs = object.class.can_be_member()
            && object.id.namespace.as_ref() == Some(&id.namespace)
            && (object.class != Class::Cluster || object.cluster == id.cluster);
        if belongs && found.insert(&object.id, object).is_none() {
            pending.extend(object.children().filter_map(|link| index.get(&link.target)));
            pending.extend(owned_by(&object.id));
        }
    }
    found.into_values().collect()
}

/// Whether a deleting object looks like a leftover of a cluster, though nothing ties it to one.
fn is_stray(index: &Index, object: &Object) -> bool {
    let owner_is_gone =
        object.owners.first().is_some_and(|owner| matches!(index.lookup(&owner.id), Lookup::Absent));
    (owner_is_gone || object.class.is_core() || unnamed_role(object, None) != Role::Bystander)
        && index.trees_of(object).is_empty()
}
