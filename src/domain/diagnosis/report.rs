//! Everything that we say about one cluster, computed in one go.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    context::{Clock, DiagnosisContext, FollowUps},
    deletion::{deletion, deletion_targets},
    members::describe_member,
    removal::leftover_remedies,
};
use crate::domain::{
    answer::{Blocked, Blocker, Cause, Cluster, Deletion, Leftover, Leftovers, ObjectStatus, Reconciliation},
    object::{LinkRole, Object, ObjectRef},
    store::{ClusterTree, Index, Lookup, TreeId},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub tree: Arc<ClusterTree>,
    pub cluster: Option<Arc<Cluster>>,
    pub deletions: Vec<Arc<Deletion>>,
    pub leftovers: Option<Arc<Leftovers>>,
    /// The Cluster is not there, and that is not believed yet. Its members may be leftovers, or have come before it.
    pub may_have_leftovers: bool,
    /// The ClusterClass as it was for this diagnosis.
    pub class: Option<Arc<Object>>,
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
        let may_have_leftovers = leftovers.is_none()
            && absent_cluster(&context).is_some()
            && Leftover::all(&tree).next().is_some();
        let class = tree.cluster().and_then(|it| index.get(it.link(LinkRole::ClusterClass)?)).cloned();
        let follow_ups = context.into_follow_ups();
        Some((Self { tree, cluster, deletions, leftovers, may_have_leftovers, class }, follow_ups))
    }

    pub fn reconciling(&self) -> Option<&Arc<Reconciliation>> {
        self.cluster.as_ref()?.reconciling.as_ref()
    }

    /// The blockers of its deletions and of its change. One that holds up both comes once.
    pub fn blocked(&self) -> Vec<Blocked<'_>> {
        let cluster = self.tree.cluster().map(|cluster| &cluster.id);
        let mut all = Vec::new();
        for deletion in &self.deletions {
            let (target, stale_since) = (Some(&deletion.target), deletion.stale_since);
            all.extend(deletion.blockers.iter().map(|blocker| Blocked {
                blocker,
                deletion: target,
                cluster,
                stale_since,
            }));
        }
        if let Some(change) = self.reconciling() {
            let listed: BTreeSet<_> = all.iter().map(|it| it.blocker.path.last()).collect();
            let others = change.blockers.iter().filter(|blocker| !listed.contains(&blocker.path.last()));
            all.extend(others.map(|blocker| Blocked {
                blocker,
                deletion: None,
                cluster,
                stale_since: change.stale_since,
            }));
        }
        all
    }

    /// One member, diagnosed with itself as the target.
    pub fn object(&self, index: &Index, id: &ObjectRef, clock: Clock) -> Option<ObjectStatus> {
        let at = self.tree.position(id)?;
        let context = DiagnosisContext::new(index, &self.tree, clock);
        let published = self.deletions.iter().find(|deletion| deletion.target == *id).cloned();
        let deleting = published.or_else(|| deletion(&context, at).map(Arc::new));
        let subtree: BTreeSet<_> = self.tree.subtree(at).map(|below| &self.tree[below].object.id).collect();
        let change = self.reconciling();
        let blockers = change.iter().flat_map(|change| change.blockers.iter());
        let gates = change.iter().flat_map(|change| &change.waiting_on);
        let is_here = |blocker: &&Blocker| blocker.path.iter().any(|id| subtree.contains(id));
        let others = if deleting.is_some() { &[][..] } else { &self.deletions };
        Some(ObjectStatus {
            deletion_blockers: others
                .iter()
                .flat_map(|it| it.blockers.iter())
                .filter(is_here)
                .cloned()
                .collect(),
            change_blockers: blockers.filter(is_here).cloned().collect(),
            waiting_on: gates.filter(|gate| subtree.contains(&gate.object)).cloned().collect(),
            member: describe_member(&self.tree, at),
            deleting,
            stale_since: context.stale_since,
        })
    }
}

/// The Cluster that the members name, if it is not there.
fn absent_cluster(context: &DiagnosisContext) -> Option<ObjectRef> {
    context.tree.id.cluster_ref().filter(|id| matches!(context.index.lookup(id), Lookup::Absent))
}

fn leftovers(context: &DiagnosisContext, deletions: &[Arc<Deletion>]) -> Option<Leftovers> {
    let cluster = absent_cluster(context)?;
    // The members of a new cluster can arrive before the Cluster does.
    context.believes(&context.tree.entries.first()?.object, Cause::MissingReference, Some(&cluster)).then(
        || Leftovers {
            cluster: cluster.name.to_string(),
            namespace: context.tree.id.namespace.to_string(),
            objects: Leftover::all(context.tree).collect(),
            deletions: deletions.to_vec(),
            remedies: leftover_remedies(context.tree),
            stale_since: context.stale_since,
        },
    )
}
