//! Waiting for something to become true.

use std::fmt::{Debug, Display};
use std::time::{Duration, Instant};

/// How long a helper waits for what should happen at once. Only a failing test pays it, so it suits a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Polls until `probe` gives `Ok`, or panics with its last `Err`, which should be what it saw instead.
pub async fn eventually<T, E: Display>(what: &str, probe: impl AsyncFnMut() -> Result<T, E>) -> T {
    eventually_within(PATIENCE, what, probe).await
}

pub async fn eventually_within<T, E: Display>(
    limit: Duration,
    what: &str,
    mut probe: impl AsyncFnMut() -> Result<T, E>,
) -> T {
    let deadline = Deadline::after(limit);
    loop {
        match tokio::time::timeout(limit, probe()).await {
            Ok(Ok(value)) => return value,
            Ok(Err(seen)) => deadline.pause(|| format!("{what}; last seen: {seen}")).await,
            Err(_) => panic!("gave up after {limit:?} waiting for {what}; the probe did not return"),
        }
    }
}

/// Polls until `probe` gives `expected`.
pub async fn eventually_eq<T: PartialEq<E> + Debug, E: Debug>(
    expected: E,
    mut probe: impl AsyncFnMut() -> T,
) {
    eventually(&format!("{expected:#?}"), async || {
        let seen = probe().await;
        if seen == expected { Ok(()) } else { Err(format!("{seen:#?}")) }
    })
    .await;
}

/// Paces a hand-written polling loop. Unlike an async closure, such a loop leaves its future `Send`.
pub(super) struct Deadline {
    started: Instant,
    limit: Duration,
}

impl Deadline {
    pub fn after(limit: Duration) -> Self {
        Self { started: Instant::now(), limit }
    }

    /// Sleeps until the next attempt, or panics if time is up. Attempts thin out as the wait grows.
    pub async fn pause(&self, waiting_for: impl FnOnce() -> String) {
        let waited = self.started.elapsed();
        assert!(waited < self.limit, "gave up after {:?} waiting for {}", self.limit, waiting_for());
        tokio::time::sleep((waited / 20).clamp(Duration::from_millis(5), Duration::from_millis(250))).await;
    }
}
