//! A proxy before an API server. It can hold back one kind's watch, as a lagging watch cache does, and refuse a request.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::{Router, body::Body, extract::Request, response::Response};
use futures::StreamExt;
use http::header;
use serde_json::json;
use tokio::{net::TcpListener, sync::watch};
use tokio_util::task::AbortOnDropHandle;

use super::ApiServer;

pub struct Proxy {
    pub url: String,
    /// The path of a kubeconfig that goes through it.
    pub kubeconfig: String,
    held_tx: watch::Sender<Option<&'static str>>,
    /// By the end of the path.
    refusals: Arc<Mutex<HashMap<&'static str, Refusal>>>,
    _task: AbortOnDropHandle<()>,
}

struct Refusal {
    status: u16,
    retry_after: u64,
    /// When each request for the path came. Only the first is refused.
    requests: Vec<Instant>,
}

/// Serves on a free port of loopback until the handle is dropped, and gives the URL.
pub async fn serve_locally(router: Router) -> (String, AbortOnDropHandle<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.expect("bind a port");
    let url = format!("http://{}", listener.local_addr().expect("it is bound"));
    (url, AbortOnDropHandle::new(tokio::spawn(async { axum::serve(listener, router).await.expect("serve") })))
}

impl Proxy {
    pub async fn before(server: &ApiServer) -> Self {
        let (client, (held_tx, held_rx)) = (server.client.clone(), watch::channel(None));
        let refusals = Arc::<Mutex<HashMap<&str, Refusal>>>::default();
        let planned = refusals.clone();
        let forward = async move |request: Request| {
            let uri = request.uri().clone();
            if let Some((_, refusal)) =
                planned.lock().unwrap().iter_mut().find(|(end, _)| uri.path().ends_with(*end))
            {
                refusal.requests.push(Instant::now());
                if refusal.requests.len() == 1 {
                    let response = Response::builder().status(refusal.status);
                    return response
                        .header(header::RETRY_AFTER, refusal.retry_after)
                        .body(Body::empty())
                        .unwrap();
                }
            }
            let mut upstream = client.request(request.method().clone(), &uri.to_string());
            if let Some(accept) = request.headers().get(header::ACCEPT) {
                upstream = upstream.header(header::ACCEPT, accept);
            }
            let reply = upstream.send().await.expect("the API server answers");
            let mut response = Response::builder().status(reply.status());
            if let Some(content_type) = reply.headers().get(header::CONTENT_TYPE) {
                response = response.header(header::CONTENT_TYPE, content_type);
            }
            let chunks = reply.bytes_stream().then(move |chunk| {
                let (uri, mut held_rx) = (uri.clone(), held_rx.clone());
                async move {
                    let is_watch = uri.query().is_some_and(|query| query.contains("watch=true"));
                    let plural = uri.path().rsplit('/').next();
                    let _ = held_rx.wait_for(|held| !is_watch || *held != plural).await;
                    chunk
                }
            });
            response.body(Body::from_stream(chunks)).expect("the headers are valid")
        };
        let (url, task) = serve_locally(Router::new().fallback(forward)).await;
        let kubeconfig =
            server.kubeconfig_with(|config| config["clusters"][0]["cluster"] = json!({"server": url}));
        Self { url, kubeconfig, held_tx, refusals, _task: task }
    }

    /// Refuses the next request whose path ends like this, with a `Retry-After` in seconds.
    pub fn refuse(&self, path_end: &'static str, status: u16, retry_after: u64) {
        self.refusals.lock().unwrap().insert(path_end, Refusal { status, retry_after, requests: Vec::new() });
    }

    /// The time from that refusal to the next such request, once there is one.
    pub fn pause_after_refusal(&self, path_end: &str) -> Option<Duration> {
        let requests = &self.refusals.lock().unwrap()[path_end].requests;
        Some(*requests.get(1)? - requests[0])
    }

    /// Keeps back the events of one kind, such as `clusters`, and lets all others through. Lists are not delayed.
    pub fn hold(&self, plural: &'static str) {
        self.held_tx.send_replace(Some(plural));
    }

    pub fn release(&self) {
        self.held_tx.send_replace(None);
    }
}
