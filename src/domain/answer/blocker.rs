//! An object that holds up a deletion or a change.

use async_graphql::{Enum, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    cause::Cause, drain::Drain, evidence::Evidence, grouping::group_by_key, remedy::Remedy, volumes::Volumes,
};
use crate::domain::object::ObjectRef;

/// An object that holds up a deletion or a change, and does not merely wait for another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
#[graphql(complex)]
pub struct Blocker {
    /// Such as AWSMachine.
    pub kind: String,
    /// Its name, or * for all objects of a kind that we cannot read.
    pub name: String,
    /// Null for a cluster-scoped object.
    pub namespace: Option<String>,
    /// Such as infrastructure.cluster.x-k8s.io.
    pub api_group: String,
    /// A CamelCase word. It is the controller's own reason if that is specific (DeletingFailed), and otherwise ours (Paused).
    pub reason: String,
    /// The class of problem.
    pub cause: Cause,
    /// What holds this object, in one line.
    pub message: String,
    /// When it reached this step, by the times in the objects.
    pub since: Timestamp,
    /// Whether it needs a person.
    pub state: BlockerState,
    /// True if the state is STUCK.
    pub stuck: bool,
    /// When it became stuck, or will if nothing changes. Null if it never will: it is held on purpose, or we cannot see it.
    pub stuck_at: Option<Timestamp>,
    /// Whether the objects state this, or we conclude it.
    pub basis: Basis,
    /// From the deletion's target, or the Cluster that is changing, down to this object, both included.
    pub path: Vec<ObjectRef>,
    /// The facts behind this finding, then whatever else the object reports.
    pub evidence: Vec<Evidence>,
    /// Safest first.
    pub remedies: Vec<Remedy>,
    /// How to avoid it next time. Null if there is nothing to say.
    pub prevention: Option<String>,
    /// The controller, reference, finalizer, hook or error that other blockers may share. Null if there is none.
    pub culprit: Option<String>,
    /// The provider whose controller is unavailable. Null for other causes.
    pub provider: Option<String>,
    /// The Pods that hold a drain. Null for other causes.
    pub drain: Option<Drain>,
    /// The volumes that are still attached. Null for other causes.
    pub volumes: Option<Volumes>,
    /// The manual's section on this cause, relative to this service's root.
    pub docs: String,
}

impl Blocker {
    /// Worst first, then by the precedence of the causes.
    pub fn sort(blockers: &mut [Self]) {
        blockers.sort_by(|a, b| {
            (!a.stuck, a.cause, &a.kind, &a.name).cmp(&(!b.stuck, b.cause, &b.kind, &b.name))
        });
    }

    /// When the first of them became stuck.
    pub fn stuck_since(blockers: &[Self]) -> Option<Timestamp> {
        blockers.iter().filter(|blocker| blocker.stuck).filter_map(|blocker| blocker.stuck_at).min()
    }

    /// Sorts blockers into groups that one explanation covers, in the order of their first members.
    /// Errors count as alike if they differ only in their IDs.
    pub fn group_alike(blockers: &[Self]) -> Vec<Vec<&Self>> {
        group_by_key(blockers, |blocker| {
            let what = match &blocker.culprit {
                Some(error) if matches!(blocker.cause, Cause::ProviderError | Cause::WriteRejected) => error,
                _ => &blocker.message,
            };
            (&blocker.kind, what)
        })
    }
}

/// Whether a blocker needs a person. The values are in order, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum BlockerState {
    /// It needs a person.
    Stuck,
    /// We cannot read it.
    Unknown,
    /// It may still clear by itself, or is held on purpose.
    Waiting,
}

/// How sure a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Basis {
    /// The object itself, or Cluster API's own rules, say that this holds it.
    Observed,
    /// We conclude it from how such controllers behave.
    Inferred,
}
