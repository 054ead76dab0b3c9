//! How a whole cluster is doing.

use async_graphql::SimpleObject;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{message_parts::MessageParts, verdict::Verdict};

/// How a whole cluster is doing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    /// The worst of its members. FINE only if its conditions are current and their controllers run.
    pub verdict: Verdict,
    /// The members behind the verdict, with their own words.
    pub message: String,
    /// The same message in parts, for laying it out.
    pub message_parts: MessageParts,
}

impl Health {
    pub fn new(verdict: Verdict, message_parts: MessageParts) -> Self {
        Self { verdict, message: message_parts.to_string(), message_parts }
    }
}
