//! Where the engine and the waits get the present time from.

use jiff::Timestamp;
use tokio::time::Instant;

#[derive(Clone, Copy, Debug, Default)]
pub enum TimeSource {
    #[default]
    System,
    /// Time stands still, as it does for files.
    Fixed(Timestamp),
    /// It was that time at that instant, and it moves with tokio's clock, which a test can pause and advance.
    Tokio(Timestamp, Instant),
}

impl TimeSource {
    pub fn now(self) -> Timestamp {
        match self {
            Self::System => Timestamp::now(),
            Self::Fixed(time) => time,
            Self::Tokio(time, instant) => time + instant.elapsed(),
        }
    }
}
