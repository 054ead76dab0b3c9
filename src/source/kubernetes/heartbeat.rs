//! Notices an API server that is frozen or cut off while its connections stay open. To a watch, that looks like no changes.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use kube::client::Body;
use tokio::time::{sleep, timeout};

use super::{LiveSource, connect::Repeated};

const INTERVAL: Duration = Duration::from_secs(3);
const PATIENCE: Duration = Duration::from_secs(7);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

impl LiveSource {
    pub(super) async fn heartbeat(self: Arc<Self>) {
        let mut answered = Timestamp::now();
        loop {
            sleep(INTERVAL).await;
            let until_answered = async {
                while !self.server_answers().await {
                    sleep(RETRY_INTERVAL).await;
                }
            };
            if timeout(PATIENCE, until_answered).await.is_ok() {
                answered = Timestamp::now();
                self.silence_tx.send_if_modified(|silence| silence.take().is_some());
            } else {
                self.silence_tx.send_replace(Some(answered));
            }
        }
    }

    /// A refusal counts as an answer, once. A failed connection does not, and nor does a gateway's error.
    async fn server_answers(&self) -> bool {
        let request = http::Request::get("/version").body(Body::empty()).expect("the path is valid");
        let Ok(response) = self.connection.client.send(request).await else { return false };
        let is_from_gateway = matches!(response.status().as_u16(), 502..=504);
        let is_repeated = response.extensions().get::<Repeated>().is_some();
        response.into_body().collect_bytes().await.is_ok() && !is_from_gateway && !is_repeated
    }
}
