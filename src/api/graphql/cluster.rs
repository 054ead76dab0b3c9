//! The fields of a Cluster that are built only when a query selects them.

use async_graphql::{ComplexObject, Context, SimpleObject};
use jiff::Timestamp;

use super::{Result, charge};
use crate::domain::{
    answer::{Cluster, ClusterStatus, Deletion, DeletionState, Member, MessageParts, Phase},
    diagnosis::members,
    store::Role,
};

/// Why a Cluster has its status.
#[derive(SimpleObject)]
struct StatusReason {
    /// The message of the deletion that decides the status, or else that of the Cluster's health.
    message_parts: MessageParts,
    /// When that deletion began. Null if the health decides the status.
    since: Option<Timestamp>,
    /// The step that that deletion has reached. Null if the health decides the status.
    phase: Option<Phase>,
}

/// The Cluster's own deletion, or else the first member's deletion that accounts for its status.
fn deciding_deletion(cluster: &Cluster) -> Option<&Deletion> {
    let state = match cluster.status {
        ClusterStatus::Stuck => DeletionState::Stuck,
        ClusterStatus::Unknown => DeletionState::Unknown,
        ClusterStatus::Waiting => DeletionState::Waiting,
        ClusterStatus::Deleting | ClusterStatus::Busy => DeletionState::Progressing,
        ClusterStatus::Problem | ClusterStatus::Fine => return None,
    };
    let mut deletions = cluster.deleting.iter().chain(&cluster.member_deletions);
    deletions.find(|deletion| deletion.state == state).map(AsRef::as_ref)
}

#[ComplexObject]
impl Cluster {
    /// Why it has its status, for a row in a list.
    async fn status_reason(&self) -> StatusReason {
        let deletion = deciding_deletion(self);
        StatusReason {
            message_parts: deletion.map_or(&self.health.message_parts, |it| &it.message_parts).clone(),
            since: deletion.map(|deletion| deletion.since),
            phase: deletion.map(|deletion| deletion.phase),
        }
    }

    /// Its Machines, those of the control plane first.
    async fn machines(&self, context: &Context<'_>) -> Result<Vec<Member>> {
        charge(context, self.machine_count)?;
        Ok(self.tree.as_ref().map(|tree| members(tree, Some(Role::Machine))).unwrap_or_default())
    }

    /// The whole object tree as a list: the Cluster first, and each member after its parent.
    async fn tree(&self, context: &Context<'_>) -> Result<Vec<Member>> {
        charge(context, self.tree.as_ref().map_or(0, |tree| tree.entries.len()))?;
        Ok(self.tree.as_ref().map(|tree| members(tree, None)).unwrap_or_default())
    }
}
