//! What a Machine's drain and its wait for volumes have in common: name lists and a clock.

use async_graphql::SimpleObject;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{facts::Fact, object::Object};

/// Names from a Cluster API message, which cuts long lists short.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct NameList {
    /// The names that the message gives.
    pub names: Vec<String>,
    /// How many more it cut off.
    pub omitted: u32,
}

impl NameList {
    /// Reads `a, b, ... (3 more)`.
    pub fn parse(text: &str) -> Self {
        let overflow = text
            .rsplit_once(", ... (")
            .and_then(|(names, rest)| Some((names, rest.strip_suffix(" more)")?.parse().ok()?)));
        let (names, omitted) = overflow.unwrap_or((text, 0));
        Self { names: names.split(", ").filter(|name| !name.is_empty()).map(String::from).collect(), omitted }
    }
}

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
        // v1beta2 gives seconds and v1beta1 a duration such as 1h5m0s. Zero means no limit.
        let seconds = machine
            .parsed(timeout)
            .or_else(|| machine.parsed::<SignedDuration>(timeout)?.as_secs().try_into().ok());
        let timeout_seconds: Option<u32> = seconds.filter(|&seconds| seconds > 0);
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
