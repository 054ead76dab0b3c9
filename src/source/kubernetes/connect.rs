//! Chooses a server, a proxy and credentials as kubectl does, and builds the client.
//!
//! kube's own client speaks only HTTP/1, runs an exec plugin several times and never renews a credential after a
//! 401. So a request passes through these instead: `retry_after`, `credentials`, `transport`, `tls` and `proxy`.

mod credentials;
mod exec;
mod kubeconfig;
mod oidc;
mod proxy;
mod retry_after;
mod tls;
mod transport;

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use anyhow::Result;
use bytes::Bytes;
use http::{
    HeaderValue, Request, Response,
    header::{AUTHORIZATION, USER_AGENT},
};
use kube::{
    Client,
    client::{Body, ConfigExt},
};
use tower::{BoxError, ServiceBuilder};
use tower_http::decompression::DecompressionLayer;

use self::{
    credentials::Credential,
    kubeconfig::Server,
    tls::Identity,
    transport::{ResponseBody, Transport},
};
pub use self::{
    credentials::{CredentialError, Credentials, bearer},
    kubeconfig::{Profile, read_kubeconfig},
    proxy::is_loopback,
    retry_after::Repeated,
    tls::explain_handshake,
};

/// A client, and what messages and defaults need to know of its configuration.
#[derive(Clone)]
pub struct Connection {
    pub client: Client,
    /// The API server's address.
    pub server: String,
    /// The context's namespace, or the Pod's.
    pub namespace: String,
}

/// Uses the given kubeconfig, else `$KUBECONFIG` or `~/.kube/config`, else the Pod's service account.
pub async fn connect(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Connection> {
    let Profile { mut server, user } = Profile::find(kubeconfig, context)?;
    let agent = HeaderValue::from_static(concat!("capi-status/", env!("CARGO_PKG_VERSION")));
    server.config.headers.push((USER_AGENT, agent));
    let config = server.config.clone();

    let credentials = Credentials::load(user).await?;
    let identity = credentials.current().await.identity.clone();
    let transport = Arc::new(Transport::new(&server, identity.as_ref())?);
    let sender = Arc::new(Sender { server, credentials, transport: Mutex::new((identity, transport)) });
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .layer(DecompressionLayer::new().gzip(!config.disable_compression))
        .layer(config.extra_headers_layer()?)
        .service_fn(move |request| sender.clone().send(request));
    Ok(Connection {
        client: retry_after::honour(Client::new(service, "")),
        server: config.cluster_url.to_string().trim_end_matches('/').into(),
        namespace: config.default_namespace,
    })
}

struct Sender {
    server: Server,
    credentials: Credentials,
    /// With the client certificate that its connections present.
    transport: Mutex<(Option<Identity>, Arc<Transport>)>,
}

impl Sender {
    async fn send(self: Arc<Self>, request: Request<Body>) -> Result<Response<ResponseBody>, BoxError> {
        let (head, body) = request.into_parts();
        let request = Request::from_parts(head, body.collect_bytes().await?);
        self.credentials.send(|credential| self.send_as(credential, request.clone())).await
    }

    async fn send_as(
        &self,
        credential: Arc<Credential>,
        mut request: Request<Bytes>,
    ) -> Result<Response<ResponseBody>, BoxError> {
        request.headers_mut().extend(credential.authorization.clone().map(|value| (AUTHORIZATION, value)));
        self.transport_for(&credential.identity)?.send(request).await
    }

    /// A new certificate needs new connections.
    fn transport_for(&self, identity: &Option<Identity>) -> Result<Arc<Transport>, CredentialError> {
        let mut current = self.transport.lock().expect("nothing panics under this lock");
        if current.0 != *identity {
            *current = (identity.clone(), Arc::new(Transport::new(&self.server, identity.as_ref())?));
        }
        Ok(current.1.clone())
    }
}
