//! A proxy before an API server that can hold back one kind's watch, as a lagging watch cache does.

use axum::{Router, body::Body, extract::Request, response::Response};
use futures::StreamExt;
use http::header;
use serde_json::json;
use tokio::{net::TcpListener, sync::watch};
use tokio_util::task::AbortOnDropHandle;

use super::ApiServer;

pub struct Proxy {
    /// The path of a kubeconfig that goes through it.
    pub kubeconfig: String,
    held_tx: watch::Sender<Option<&'static str>>,
    _task: AbortOnDropHandle<()>,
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
        let forward = async move |request: Request| {
            let uri = request.uri().clone();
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
        Self { kubeconfig, held_tx, _task: task }
    }

    /// Keeps back the events of one kind, such as `clusters`, and lets all others through. Lists are not delayed.
    pub fn hold(&self, plural: &'static str) {
        self.held_tx.send_replace(Some(plural));
    }

    pub fn release(&self) {
        self.held_tx.send_replace(None);
    }
}
