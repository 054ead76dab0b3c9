//! How long to wait before a failed read is tried again.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use tokio::time::sleep;

/// The cap keeps recovery quick. The jitter, which up to doubles a delay, keeps replicas and kinds from all returning at once.
const DELAYS: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(125))
    .with_max_delay(Duration::from_secs(4))
    .with_jitter()
    .without_max_times();

/// Waits longer after each failure in a row.
pub struct Backoff {
    pub failures: u32,
    delays: ExponentialBackoff,
}

impl Backoff {
    pub fn new() -> Self {
        Self { failures: 0, delays: DELAYS.build() }
    }

    pub fn reset(&mut self) {
        *self = Self::new();
    }

    pub async fn wait(&mut self) {
        self.failures += 1;
        sleep(self.delays.next().expect("the delays never end")).await;
    }
}
