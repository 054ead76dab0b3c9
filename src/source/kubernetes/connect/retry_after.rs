//! Honours `Retry-After` for every request to the API server.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use bytes::Bytes;
use http::{Request, Response, header::RETRY_AFTER};
use kube::{Client, client::Body};
use tokio::time::{Instant, sleep_until};

/// A longer `Retry-After` is more likely a proxy's mistake than a wish of the API server.
const MAX_PAUSE: Duration = Duration::from_secs(300);
/// A request is held back for at most this long. Otherwise it fails, so that its caller can say why.
const MAX_DELAY: Duration = Duration::from_secs(1);

/// Marks a response that repeats an earlier refusal. The API server was not asked.
#[derive(Clone)]
pub struct Repeated;

/// By path, the latest refusal and when it ends. One kind can be refused while the others are served.
#[derive(Default)]
struct Refusals(Mutex<HashMap<String, (Instant, Response<Bytes>)>>);

/// The same client, except that it does not ask for a path again before the API server allows.
pub fn honour(client: Client) -> Client {
    let refusals = Arc::new(Refusals::default());
    let service = tower::service_fn(move |request| {
        let (client, refusals) = (client.clone(), refusals.clone());
        async move { refusals.send(&client, request).await }
    });
    Client::new(service, "")
}

impl Refusals {
    async fn send(&self, client: &Client, request: Request<Body>) -> kube::Result<Response<Body>> {
        let lock = || self.0.lock().expect("nothing panics under this lock");
        let path = request.uri().path().to_owned();
        let known = lock().get(&path).cloned();
        if let Some((until, mut refusal)) = known {
            if until > Instant::now() + MAX_DELAY {
                refusal.extensions_mut().insert(Repeated);
                return Ok(refusal.map(Body::from));
            }
            sleep_until(until).await;
        }

        let response = client.send(request).await?;
        let Some(pause) = retry_after(&response) else { return Ok(response) };
        let (head, body) = response.into_parts();
        let refusal = Response::from_parts(head, body.collect_bytes().await?);
        let (mut refusals, now) = (lock(), Instant::now());
        refusals.retain(|_, (until, _)| *until > now);
        refusals.insert(path, (now + pause, refusal.clone()));
        Ok(refusal.map(Body::from))
    }
}

/// The wait that a refusal asks for. The API server always gives it in seconds.
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let seconds = response.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    (!response.status().is_success()).then(|| Duration::from_secs(seconds).min(MAX_PAUSE))
}
