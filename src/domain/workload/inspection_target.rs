//! A Machine or a pool that the workload cluster can tell more about.

use std::sync::Arc;

use foldhash::HashSet;

use crate::domain::{
    answer::{Cause, Phase},
    diagnosis::{Report, node_phase},
    object::{Object, Pairs, Text, facts},
    store::{ClusterTree, Position, Role, TreeId},
};

#[derive(Clone, Debug)]
pub struct InspectionTarget {
    pub cluster: TreeId,
    /// A Machine, or for [`Topic::NodeJoin`] a MachinePool too.
    pub object: Arc<Object>,
    pub topic: Topic,
    pub(super) cluster_labels: Pairs,
}

/// What the target waits for in the workload cluster.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Drain { node: Text },
    VolumeDetach { node: Text },
    NodeJoin,
}

impl Topic {
    pub fn node(&self) -> Option<&Text> {
        match self {
            Self::Drain { node } | Self::VolumeDetach { node } => Some(node),
            Self::NodeJoin => None,
        }
    }

    fn of_deleting_machine(tree: &ClusterTree, at: Position) -> Option<Self> {
        if tree[at].role != Role::Machine {
            return None;
        }
        let node = tree[at].object.fact(facts::NODE)?.clone();
        match node_phase(tree, at)? {
            Phase::Drain => Some(Self::Drain { node }),
            Phase::VolumeDetach => Some(Self::VolumeDetach { node }),
            _ => None,
        }
    }
}

impl InspectionTarget {
    /// The targets among some members. Every new Machine waits for its Node, so that counts only once it is a blocker.
    pub fn among(report: &Report, members: impl IntoIterator<Item = Position>) -> Vec<Self> {
        let (tree, change) = (&report.tree, report.cluster.as_ref().and_then(|it| it.reconciling.as_ref()));
        let not_joined: HashSet<_> = change
            .iter()
            .flat_map(|change| change.blockers.iter())
            .filter(|blocker| blocker.cause == Cause::NodeNotJoined)
            .filter_map(|blocker| blocker.path.last())
            .collect();
        let target = |at: Position| {
            let object = &tree[at].object;
            let topic = if not_joined.contains(&object.id) {
                Topic::NodeJoin
            } else {
                Topic::of_deleting_machine(tree, at)?
            };
            let cluster_labels = tree.cluster()?.labels.clone();
            Some(Self { cluster: tree.id.clone(), object: object.clone(), topic, cluster_labels })
        };
        members.into_iter().filter_map(target).collect()
    }

    /// Cluster API v1.8 has no drain label, no drain rules and no exempt volumes. It writes no `Deleting` condition.
    pub fn follows_v1_8(&self) -> bool {
        self.object.standard("Deleting").is_none()
    }
}
