//! A Machine that the workload cluster can tell more about.

use std::sync::Arc;

use crate::domain::{
    answer::Phase,
    diagnosis::node_phase,
    object::{Object, Pairs, Text, facts},
    store::{ClusterTree, Position, Role, TreeId},
};

/// A Machine in a drain or a volume wait.
#[derive(Clone, Debug)]
pub struct InspectionTarget {
    pub cluster: TreeId,
    pub machine: Arc<Object>,
    pub phase: Phase,
    pub node: Text,
    pub(super) cluster_labels: Pairs,
}

impl InspectionTarget {
    pub fn at(tree: &ClusterTree, at: Position) -> Option<Self> {
        let machine = (tree[at].role == Role::Machine).then_some(&tree[at].object)?;
        let phase = node_phase(tree, at).filter(|it| matches!(it, Phase::Drain | Phase::VolumeDetach))?;
        Some(Self {
            cluster: tree.id.clone(),
            machine: machine.clone(),
            phase,
            node: machine.fact(facts::NODE)?.clone(),
            cluster_labels: tree.cluster()?.labels.clone(),
        })
    }

    /// v1.8, told by its lack of a `Deleting` condition, has no drain label, rules or exempt volumes.
    pub fn follows_v1_8(&self) -> bool {
        self.machine.standard("Deleting").is_none()
    }
}
