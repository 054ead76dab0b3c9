//! Everything that we say about one cluster, computed in one go.

use std::sync::Arc;

use super::{
    context::{Clock, DiagnosisContext, FollowUps},
    deletion::{deletion, deletion_targets},
    members::describe_member,
};
use crate::domain::{
    answer::{Cause, Cluster, Deletion, Leftover, Leftovers, ObjectStatus},
    object::ObjectRef,
    store::{ClusterTree, Index, Lookup, TreeId},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub tree: Arc<ClusterTree>,
    pub cluster: Option<Arc<Cluster>>,
    pub deletions: Vec<Arc<Deletion>>,
    pub leftovers: Option<Arc<Leftovers>>,
}

impl Report {
    /// `None` if nothing is left of the tree.
    pub fn new(index: &Index, id: &TreeId, clock: Clock) -> Option<(Self, FollowUps)> {
        let tree = Arc::new(ClusterTree::gather(index, id));
        tree.entries.first()?;
        let context = DiagnosisContext::new(index, &tree, clock);
        let deletions: Vec<_> =
            deletion_targets(&context).filter_map(|at| deletion(&context, at)).map(Arc::new).collect();
        let cluster = Cluster::new(&context, &tree, &deletions).map(Arc::new);
        let leftovers = leftovers(&context, &deletions).map(Arc::new);
        let follow_ups = context.into_follow_ups();
        Some((Self { tree, cluster, deletions, leftovers }, follow_ups))
    }

    /// One member, diagnosed with itself as the target.
    pub fn object(&self, index: &Index, id: &ObjectRef, clock: Clock) -> Option<ObjectStatus> {
        let at = self.tree.position(id)?;
        let context = DiagnosisContext::new(index, &self.tree, clock);
        let published = self
            .deletions
            .iter()
            .find(|deletion| deletion.target == *id)
            .map(|deletion| Deletion::clone(deletion));
        let deleting = published.or_else(|| deletion(&context, at));
        Some(ObjectStatus {
            member: describe_member(&self.tree, at),
            deleting,
            stale_since: context.stale_since,
        })
    }
}

fn leftovers(context: &DiagnosisContext, deletions: &[Arc<Deletion>]) -> Option<Leftovers> {
    let cluster =
        context.tree.id.cluster_ref().filter(|id| matches!(context.index.lookup(id), Lookup::Absent))?;
    // The members of a new cluster can arrive before the Cluster does.
    context.believes(&context.tree.entries.first()?.object, Cause::MissingReference, Some(&cluster)).then(
        || Leftovers {
            cluster: cluster.name.to_string(),
            namespace: context.tree.id.namespace.to_string(),
            objects: Leftover::all(context.tree).collect(),
            deletions: deletions.to_vec(),
            stale_since: context.stale_since,
        },
    )
}
