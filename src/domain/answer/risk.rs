//! An object that will hold a deletion up when its turn comes.

use async_graphql::SimpleObject;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{blocker::Basis, cause::Cause, remedy::Remedy};

/// An object that does not block yet, and will.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Risk {
    /// Such as AWSCluster.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// Null for a cluster-scoped object.
    pub namespace: Option<String>,
    /// Such as infrastructure.cluster.x-k8s.io.
    pub api_group: String,
    /// The class of problem.
    pub cause: Cause,
    /// What will hold this object, in one line.
    pub message: String,
    /// Whether the objects state this, or we conclude it.
    pub basis: Basis,
    /// Safest first.
    pub remedies: Vec<Remedy>,
}
