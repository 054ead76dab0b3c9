//! The fields of a Cluster that are built only when a query selects them.

use async_graphql::{ComplexObject, Context, SimpleObject};
use jiff::Timestamp;

use super::{Result, charge, query::selector};
use crate::domain::{
    answer::{Cluster, ClusterStatus, DeletionState, Member, MessageParts, Phase},
    diagnosis::{members, members_around},
    store::Role,
};

/// The fields below that read a Cluster's members, and so can change while its other fields do not.
pub const MEMBER_FIELDS: [&str; 3] = ["machines", "memberCount", "tree"];

/// Why a Cluster has its status.
#[derive(SimpleObject)]
struct StatusReason {
    /// The message of the deletion or the change that decides the status, or else that of the Cluster's health.
    message_parts: MessageParts,
    /// When that deletion or change began. Null if the health decides the status.
    since: Option<Timestamp>,
    /// The step that that deletion has reached. Null unless a deletion decides the status.
    phase: Option<Phase>,
}

impl StatusReason {
    /// A change comes before a member's deletion, which is usually a part of it.
    fn of(cluster: &Cluster) -> Self {
        let state = match cluster.status {
            ClusterStatus::Stuck => Some(DeletionState::Stuck),
            ClusterStatus::Unknown => Some(DeletionState::Unknown),
            ClusterStatus::Waiting => Some(DeletionState::Waiting),
            ClusterStatus::Deleting | ClusterStatus::Busy => Some(DeletionState::Progressing),
            ClusterStatus::Problem | ClusterStatus::Fine => None,
        };
        let of_change = cluster.reconciling.as_ref().filter(|change| Some(change.state.into()) == state);
        let mut deletions = cluster.deleting.iter().chain(&cluster.member_deletions);
        let of_deletion = deletions.find(|deletion| Some(deletion.state) == state);
        let (message_parts, since, phase) = match (of_change, of_deletion) {
            (Some(change), _) => (&change.message_parts, Some(change.since), None),
            (None, Some(deletion)) => (&deletion.message_parts, Some(deletion.since), Some(deletion.phase)),
            (None, None) => (&cluster.health.message_parts, None, None),
        };
        Self { message_parts: message_parts.clone(), since, phase }
    }
}

#[ComplexObject]
impl Cluster {
    /// Why it has its status, for a row in a list.
    async fn status_reason(&self) -> StatusReason {
        StatusReason::of(self)
    }

    /// Its Machines, those of the control plane first.
    async fn machines(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "As kubectl's --selector, on the Machines' own labels.")] label_selector: Option<
            String,
        >,
    ) -> Result<Vec<Member>> {
        let selector = selector(label_selector)?;
        charge(context, self.machine_count)?;
        Ok(self
            .tree
            .as_ref()
            .map(|tree| members(tree, Some(Role::Machine), &selector).collect())
            .unwrap_or_default())
    }

    /// How many members its whole tree has, the Cluster among them.
    #[graphql(name = "memberCount")]
    async fn count_members(&self) -> usize {
        self.member_count()
    }

    /// The object tree as a list: the Cluster first, and each member after its parent.
    async fn tree(
        &self,
        context: &Context<'_>,
        #[graphql(
            desc = "At most this many, with the blockers and what is above them chosen first unless there is a labelSelector. All if left out."
        )]
        first: Option<usize>,
        #[graphql(desc = "As kubectl's --selector, on the members' own labels.")] label_selector: Option<
            String,
        >,
    ) -> Result<Vec<Member>> {
        let selector = selector(label_selector)?;
        let count = self.member_count().min(first.unwrap_or(usize::MAX));
        charge(context, count)?;
        Ok(match &self.tree {
            Some(tree) if count < self.member_count() && selector.is_empty() => {
                members_around(tree, self.blockers(), count)
            }
            Some(tree) => members(tree, None, &selector).take(count).collect(),
            None => Vec::new(),
        })
    }
}
