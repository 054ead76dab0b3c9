//! Sends requests over as few connections as the API server allows.
//!
//! An HTTP/2 connection carries a limited number of requests at once, 100 by default, and a watch never gives up its
//! place. hyper's pool would queue the others behind them for ever, so this one opens a further connection.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::Context;
use bytes::Bytes;
use futures::FutureExt;
use http::{Request, Response, Uri};
use http_body_util::{BodyExt, Full, combinators::BoxBody};
use hyper::client::conn::http2;
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder, MaybeHttpsStream};
use hyper_util::{
    client::legacy::{self, connect::Connection as _},
    rt::{TokioExecutor, TokioTimer},
};
use rustls::pki_types::ServerName;
use tokio::{sync::Mutex, time::timeout};
use tower::{BoxError, ServiceExt, util::BoxCloneSyncService};

use super::{
    kubeconfig::Server,
    proxy::{self, Dialer, Stream},
    tls::{self, Identity},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The heartbeat tries only one connection, and a firewall or a load balancer can lose any other.
const PING_INTERVAL: Duration = Duration::from_secs(5);
const PING_TIMEOUT: Duration = Duration::from_secs(10);
/// Far more than one response may have unread, so that a few slow readers cannot stop all the others.
const CONNECTION_WINDOW: u32 = 1 << 30;
/// The API server sends a large list faster in large frames.
const FRAME_SIZE: u32 = 256 << 10;
/// A server can close a connection just as we send on it, and the API server does after any request's 401. Our requests
/// change nothing, so they can be sent again. The last try is over HTTP/1, where no other request can interfere.
const HTTP2_ATTEMPTS: usize = 2;

pub type ResponseBody = BoxBody<Bytes, hyper::Error>;
type Connector = BoxCloneSyncService<Uri, MaybeHttpsStream<Stream>, BoxError>;

pub struct Transport {
    /// Offers both versions of HTTP.
    connector: Connector,
    connections: Mutex<Vec<Arc<Http2Connection>>>,
    /// Cleared when the server, or a gateway before it, has chosen HTTP/1.
    tries_http2: AtomicBool,
    http1: legacy::Client<Connector, Full<Bytes>>,
}

/// Each open request holds a reference to it, as does the pool.
struct Http2Connection {
    sender: http2::SendRequest<Full<Bytes>>,
    max_requests: Arc<AtomicUsize>,
}

impl Transport {
    pub fn new(Server { config, proxy }: &Server, identity: Option<&Identity>) -> anyhow::Result<Self> {
        let tls = tls::client_config(config, identity)?;
        let name = config.tls_server_name.clone().map(ServerName::try_from).transpose();
        let name = name.context("tls-server-name is not a host name")?;
        let builder = || {
            let builder = HttpsConnectorBuilder::new().with_tls_config(tls.clone()).https_or_http();
            match name.clone() {
                Some(name) => builder.with_server_name_resolver(FixedServerNameResolver::new(name)),
                None => builder,
            }
        };
        let dialer = proxy::dialer(proxy.as_ref(), &tls);
        let http1 = with_timeout(builder().enable_http1().wrap_connector(dialer.clone()));
        // kubectl has this switch too, for gateways that offer HTTP/2 and get it wrong.
        let is_disabled = std::env::var_os("DISABLE_HTTP2").is_some_and(|value| !value.is_empty());
        Ok(Self {
            connector: with_timeout(builder().enable_all_versions().wrap_connector(dialer)),
            connections: Mutex::default(),
            tries_http2: AtomicBool::new(config.cluster_url.scheme_str() == Some("https") && !is_disabled),
            http1: legacy::Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(http1),
        })
    }

    pub async fn send(&self, request: Request<Bytes>) -> Result<Response<ResponseBody>, BoxError> {
        let request = request.map(Full::new);
        for _ in 0..HTTP2_ATTEMPTS {
            let Some(connection) = self.http2_connection(request.uri()).await? else { break };
            match connection.sender.clone().send_request(request.clone()).await {
                Ok(response) => {
                    let hold_connection = move |frame| {
                        let _open = &connection;
                        frame
                    };
                    return Ok(response.map(|body| body.map_frame(hold_connection).boxed()));
                }
                // Its other requests carry on.
                Err(_) => self.connections.lock().await.retain(|other| !Arc::ptr_eq(other, &connection)),
            }
        }
        Ok(self.http1.request(request).await?.map(BodyExt::boxed))
    }

    /// One with room for another request. `None` if the server speaks only HTTP/1.
    async fn http2_connection(&self, server: &Uri) -> Result<Option<Arc<Http2Connection>>, BoxError> {
        // The lock is held through a handshake, so that all who wait share the new connection.
        let mut connections = self.connections.lock().await;
        if !self.tries_http2.load(Relaxed) {
            return Ok(None);
        }
        connections.retain(|connection| !connection.sender.is_closed());
        if let Some(free) =
            connections.iter().find(|it| Arc::strong_count(it) <= it.max_requests.load(Relaxed))
        {
            return Ok(Some(free.clone()));
        }
        let stream = self.connector.clone().oneshot(server.clone()).await?;
        if !stream.connected().is_negotiated_h2() {
            self.tries_http2.store(false, Relaxed);
            return Ok(None);
        }
        connections.push(Arc::new(Http2Connection::start(stream).await?));
        Ok(connections.last().cloned())
    }
}

impl Http2Connection {
    async fn start(stream: MaybeHttpsStream<Stream>) -> hyper::Result<Self> {
        let (sender, mut connection) = http2::Builder::new(TokioExecutor::new())
            .timer(TokioTimer::new())
            .keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT)
            .keep_alive_while_idle(true)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .max_frame_size(FRAME_SIZE)
            .handshake(stream)
            .await?;
        let max_requests = Arc::new(AtomicUsize::new(connection.current_max_send_streams()));
        let latest = max_requests.clone();
        // The server states its limit after the handshake. Each request wakes this task, which then notes it.
        tokio::spawn(std::future::poll_fn(move |context| {
            latest.store(connection.current_max_send_streams(), Relaxed);
            connection.poll_unpin(context)
        }));
        Ok(Self { sender, max_requests })
    }
}

/// The time covers the proxy and the TLS handshake, since the kernel accepts connections for a frozen server.
fn with_timeout(connector: HttpsConnector<Dialer>) -> Connector {
    Connector::new(connector.map_future(|connecting| {
        timeout(CONNECT_TIMEOUT, connecting)
            .map(|result| result.unwrap_or_else(|_| Err("it does not answer".into())))
    }))
}
