//! The client behind each watcher. kube's watcher says nothing of a successful reconnect, sets no
//! deadlines, and takes a frozen API server for a quiet one.

use std::{pin::pin, sync::Arc, time::Duration};

use bytes::Bytes;
use futures::StreamExt;
use http::{Request, Response, StatusCode};
use http_body_util::{BodyExt, BodyStream, Full, StreamBody, combinators::UnsyncBoxBody};
use jiff::Timestamp;
use kube::{Client, client::Body};
use tokio::{
    sync::{Notify, Semaphore, watch},
    time::{Instant, sleep, sleep_until, timeout},
};
use tower::BoxError;

use super::LiveSource;

const PAGE_DEADLINE: Duration = Duration::from_secs(90);
/// Changes go unseen while a watch is being opened, so that must not take long unnoticed.
const WATCH_START_DEADLINE: Duration = Duration::from_secs(10);
/// A question about one cluster is usually answered by now, without the cost of opening any watch.
pub const HEAD_START: Duration = Duration::from_millis(750);
/// A kind's first requests get a 429 while the API server fills its cache, which is no outage.
const PAUSES_AFTER_429: [u64; 4] = [20, 100, 400, 1000];

/// Limits how many requests start at once. Over HTTP/1 each needs a connection of its own, and hundreds of handshakes at once time out.
#[derive(Clone)]
pub struct ConnectionLimit(Arc<Semaphore>);

impl Default for ConnectionLimit {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(16)))
    }
}

impl ConnectionLimit {
    /// A request that hangs gives up its turn, so that one failing kind holds up no other.
    const TURN: Duration = Duration::from_secs(1);

    async fn run<T>(
        &self,
        deadline: Duration,
        request: impl Future<Output = Result<T, BoxError>>,
    ) -> Result<T, BoxError> {
        let turn = self.0.acquire().await?;
        let mut request = pin!(request);
        if let Ok(answer) = timeout(Self::TURN, &mut request).await {
            return answer;
        }
        drop(turn);
        timeout(deadline, request).await.map_err(|_| "it does not answer")?
    }
}

#[derive(Clone)]
struct WatchClient {
    client: Client,
    limit: ConnectionLimit,
    watches_from: Instant,
    opened: Arc<Notify>,
    silence_rx: watch::Receiver<Option<Timestamp>>,
}

type Reply = Result<Response<UnsyncBoxBody<Bytes, kube::Error>>, BoxError>;

impl LiveSource {
    /// Signals each watch that opens, and cuts it off when the API server falls silent.
    pub(super) fn watch_client(&self, opened: Arc<Notify>) -> Client {
        let (client, limit) = (self.connection.client.clone(), self.connection_limit.clone());
        let watches_from =
            Instant::now() + self.options.limits.only_cluster.as_ref().map_or(Duration::ZERO, |_| HEAD_START);
        let client =
            WatchClient { client, limit, watches_from, opened, silence_rx: self.silence_tx.subscribe() };
        let service = tower::service_fn(move |request: Request<Body>| {
            let client = client.clone();
            let is_watch = request.uri().query().is_some_and(|query| query.contains("watch=true"));
            async move { if is_watch { client.watch(request).await } else { client.list(request).await } }
        });
        Client::new(service, "")
    }
}

impl WatchClient {
    /// The page is read whole here, so that the deadline covers its body.
    async fn list(self, request: Request<Body>) -> Reply {
        let read = async {
            let (head, body) = self.send(request).await?.into_parts();
            let body = Full::new(body.collect().await?.to_bytes());
            Ok(Response::from_parts(head, body.map_err(|never| match never {}).boxed_unsync()))
        };
        self.limit.run(PAGE_DEADLINE, read).await
    }

    async fn watch(mut self, request: Request<Body>) -> Reply {
        sleep_until(self.watches_from).await;
        let response = self.limit.run(WATCH_START_DEADLINE, self.send(request)).await?;
        if response.status().is_success() {
            self.opened.notify_one();
        }
        self.silence_rx.mark_unchanged();
        // The watch is also reopened when a silence ends, since only that makes it count as current again.
        let silenced = async move { self.silence_rx.changed().await };
        Ok(response
            .map(|body| StreamBody::new(BodyStream::new(body).take_until(Box::pin(silenced))).boxed_unsync()))
    }

    async fn send(&self, request: Request<Body>) -> Result<Response<Body>, BoxError> {
        let (head, _) = request.into_parts();
        let send = || self.client.send(Request::from_parts(head.clone(), Body::empty()));
        for pause in PAUSES_AFTER_429 {
            let response = send().await?;
            if response.status() != StatusCode::TOO_MANY_REQUESTS {
                return Ok(response);
            }
            sleep(Duration::from_millis(pause)).await;
        }
        Ok(send().await?)
    }
}
