//! A plain reading of a condition, or of a whole cluster.

use async_graphql::Enum;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A plain reading of a condition, or of a whole cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    /// As it should be.
    Fine,
    /// Being created, changed or deleted, with no sign of trouble.
    Busy,
    /// Not reported, out of date or not visible to us.
    Unknown,
    /// Something is wrong.
    Problem,
}
