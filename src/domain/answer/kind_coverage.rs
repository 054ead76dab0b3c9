//! Whether our data on one kind is complete and current.

use async_graphql::SimpleObject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{object::ObjectRef, store::GapReason};

/// Whether our data on one kind is complete and current.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct KindCoverage {
    /// Such as Machine.
    pub kind: String,
    /// Such as cluster.x-k8s.io.
    pub api_group: String,
    /// The API version that we read. Null for a file without the CRD.
    pub version: Option<String>,
    /// Null for all namespaces.
    pub namespace: Option<String>,
    /// True if the kind is fully listed and we are receiving its changes.
    pub current: bool,
    /// True if the kind was fully listed at least once. If it is not current, answers show its last known state.
    pub listed: bool,
    /// When it became current, or stopped being so.
    pub since: Timestamp,
    /// Why it is not current. Null if it is.
    pub reason: Option<GapReason>,
    /// The cause and the fix. Null if it is current.
    pub message: Option<String>,
    /// Its objects that we could decode only in part.
    pub malformed: Vec<MalformedObject>,
}

/// An object with a field of an unexpected shape. Its other fields count as usual.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct MalformedObject {
    /// The object.
    pub object: ObjectRef,
    /// The field, and what is wrong with it.
    pub message: String,
}
