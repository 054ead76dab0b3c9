//! Notices an API server that is frozen with its connections open, which a watch takes for quiet.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use tokio::time::{sleep, timeout};

use super::LiveSource;

const INTERVAL: Duration = Duration::from_secs(3);
const PATIENCE: Duration = Duration::from_secs(7);

impl LiveSource {
    pub(super) async fn heartbeat(self: Arc<Self>) {
        let mut answered = Timestamp::now();
        loop {
            sleep(INTERVAL).await;
            // Any answer will do, even a refusal, and a broken connection shows in the watches too.
            if timeout(PATIENCE, self.connection.client.apiserver_version()).await.is_ok() {
                answered = Timestamp::now();
                self.silence_tx.send_if_modified(|silence| silence.take().is_some());
            } else {
                self.silence_tx.send_replace(Some(answered));
            }
        }
    }
}
