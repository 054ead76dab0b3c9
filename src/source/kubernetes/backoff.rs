//! How long to wait before a failed read is tried again.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use http::{Response, header::RETRY_AFTER};
use kube::Client;
use tokio::time::{Instant, sleep_until};

use super::Connection;

/// The cap keeps recovery quick. The jitter, which up to doubles a delay, keeps replicas and kinds from all returning at once.
const DELAYS: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(125))
    .with_max_delay(Duration::from_secs(4))
    .with_jitter()
    .without_max_times();

/// A longer `Retry-After` is more likely a proxy's mistake than a wish of the API server.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(300);

/// The wait that a response asks for. The API server always gives it in seconds.
pub fn retry_after<B>(response: &Response<B>) -> Option<Duration> {
    let seconds = response.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    Some(Duration::from_secs(seconds).min(MAX_RETRY_AFTER))
}

/// Waits longer after each failure in a row, and at least as long as the API server has asked.
pub struct Backoff {
    pub failures: u32,
    delays: ExponentialBackoff,
    not_before: Arc<Mutex<Instant>>,
}

impl Backoff {
    pub fn new() -> Self {
        Self { failures: 0, delays: DELAYS.build(), not_before: Arc::new(Mutex::new(Instant::now())) }
    }

    /// The same connection, with each `Retry-After` reported to this backoff. kube's errors drop the header.
    pub fn observe(&self, connection: &Connection) -> Connection {
        let (client, not_before) = (connection.client.clone(), self.not_before.clone());
        let service = tower::service_fn(move |request| {
            let (client, not_before) = (client.clone(), not_before.clone());
            async move {
                let response = client.send(request).await?;
                if let Some(pause) = retry_after(&response) {
                    *not_before.lock().expect("nothing panics under this lock") = Instant::now() + pause;
                }
                Ok::<_, kube::Error>(response)
            }
        });
        Connection { client: Client::new(service, ""), ..connection.clone() }
    }

    pub fn reset(&mut self) {
        (self.failures, self.delays) = (0, DELAYS.build());
    }

    pub async fn wait(&mut self) {
        self.failures += 1;
        let delay = self.delays.next().expect("the delays never end");
        self.wait_at_least(delay).await;
    }

    pub async fn wait_at_least(&self, delay: Duration) {
        let not_before = *self.not_before.lock().expect("nothing panics under this lock");
        sleep_until(not_before.max(Instant::now() + delay)).await;
    }
}
