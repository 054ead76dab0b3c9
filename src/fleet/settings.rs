//! How an engine judges, and how its source behaves.

use jiff::SignedDuration;

use super::{ReadLimits, TimeSource};

#[derive(Clone, Debug)]
pub struct Settings {
    pub stuck_after: SignedDuration,
    /// How long a finding that rests on an absence must last before it is published.
    pub hold: SignedDuration,
    /// `None` for a source that sends everything it has, and follows no read plan.
    pub limits: Option<ReadLimits>,
    pub time: TimeSource,
}

impl Settings {
    pub const STUCK_AFTER: SignedDuration = SignedDuration::from_mins(15);
    pub const HOLD: SignedDuration = SignedDuration::from_secs(5);
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            stuck_after: Self::STUCK_AFTER,
            hold: SignedDuration::ZERO,
            limits: None,
            time: TimeSource::System,
        }
    }
}
