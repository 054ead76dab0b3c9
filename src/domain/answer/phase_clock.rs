//! The timing and the message of a Machine's drain or its wait for volumes.

use async_graphql::SimpleObject;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::object::{Object, facts::Fact};

/// When a phase started and when Cluster API gives up on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PhaseClock {
    /// Null if the Machine does not say.
    pub started_at: Option<Timestamp>,
    /// Null if no timeout is set, in which case Cluster API waits for ever.
    pub timeout_seconds: Option<u32>,
    /// When Cluster API moves on regardless. Null without a timeout or a start.
    pub expires_at: Option<Timestamp>,
}

impl PhaseClock {
    /// Before v1.9 the clock is the legacy condition's transition time.
    pub fn read(machine: &Object, start: Fact, legacy_condition: &str, timeout: Fact) -> Self {
        let started_at = machine.parsed(start).or_else(|| machine.legacy(legacy_condition)?.time());
        // Zero means no limit.
        let timeout_seconds = machine.seconds(timeout).filter(|&seconds| seconds > 0);
        let expires = |(start, seconds): (Timestamp, u32)| {
            start.checked_add(SignedDuration::from_secs(seconds.into())).ok()
        };
        Self { started_at, timeout_seconds, expires_at: started_at.zip(timeout_seconds).and_then(expires) }
    }

    pub fn describe(&self) -> String {
        match (self.expires_at, self.timeout_seconds) {
            (Some(time), _) => format!("times out at {time}"),
            (None, Some(seconds)) => format!("times out after {seconds}s"),
            (None, None) => "no timeout is set".into(),
        }
    }
}

/// The message that describes a Machine's phase. A legacy condition that reports an error wins,
/// because the standard one then only points at the controller's logs.
pub fn phase_message<'a>(machine: &'a Object, legacy_condition: &str) -> &'a str {
    let legacy = machine.legacy(legacy_condition).filter(|condition| !condition.is_true());
    let failed = legacy.filter(|condition| condition.reason().ends_with("Failed"));
    failed.or(machine.deleting_condition()).or(legacy).map_or("", |condition| condition.message())
}
