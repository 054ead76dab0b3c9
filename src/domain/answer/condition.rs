//! One model for the standard and the legacy condition format.

use async_graphql::{Enum, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::verdict::Verdict;
use crate::domain::object::{ConditionStatus, Severity, Text};

/// A Kubernetes condition, in either of Cluster API's formats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// Such as Available. Any provider can invent one.
    #[schema(value_type = String)]
    pub r#type: Text,
    /// As written. Whether TRUE is good depends on the polarity; the verdict takes that into account.
    pub status: ConditionStatus,
    /// A CamelCase word. Null if the controller gave none.
    #[schema(value_type = Option<String>)]
    pub reason: Option<Text>,
    /// The controller's own words. Null if it gave none.
    #[schema(value_type = Option<String>)]
    pub message: Option<Text>,
    /// When the status last changed; in the legacy format also the reason or message.
    pub last_transition_time: Option<Timestamp>,
    /// Written for an earlier generation, or frozen by a pause or a deletion.
    pub stale: bool,
    /// Whether TRUE is the good state.
    pub polarity: Polarity,
    /// Null unless the controller gave one, as the legacy format does.
    pub severity: Option<Severity>,
    /// What it means for the object. UNKNOWN if it is stale.
    pub verdict: Verdict,
    /// Why not to rely on this condition, and what to read instead. Null for most.
    #[schema(value_type = Option<String>)]
    pub deprecated: Option<Text>,
}

/// Which status of a condition is the good one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Polarity {
    /// TRUE is good, as for Ready.
    Positive,
    /// TRUE means busy or abnormal, as for Deleting.
    Negative,
}
