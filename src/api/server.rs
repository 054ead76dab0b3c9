//! The accept loop. `axum::serve` has no header timeout, no connection cap and no shutdown deadline.

use std::{pin::pin, sync::Arc, time::Duration};

use async_stream::stream;
use axum::{Router, extract::Request};
use futures::{Stream, StreamExt};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::timeout,
};
use tokio_rustls::TlsAcceptor;
use tower::ServiceExt;

use super::{
    Api, ClusterMetrics, Tls, admin, limits,
    socket::{Io, Socket},
};

const TOO_MANY_CONNECTIONS: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\ncontent-length: 21\r\n\r\ntoo many connections\n";

/// Serves until the service shuts down, then gives open requests a moment to end.
pub async fn serve(
    api: Arc<Api>,
    incoming: impl Stream<Item = impl Io>,
    tls: Option<Tls>,
    max_connections: usize,
) {
    let reload = async {
        match &tls {
            Some(tls) => tls.keep_reloading().await,
            None => std::future::pending().await,
        }
    };
    tokio::select! {
        () = accept(&api, api.router(), incoming, tls.as_ref(), max_connections) => {}
        () = reload => {}
        () = api.service.shutdown.cancelled() => {}
    }
    api.tasks.close();
    if timeout(limits::SHUTDOWN, api.tasks.wait()).await.is_err() {
        tracing::warn!(open = api.tasks.len(), "closing connections that did not end in time");
    }
}

/// Serves the admin port until the service shuts down. It counts its own connections, so a busy replica stays alive.
pub async fn serve_admin(
    api: Arc<Api>,
    incoming: impl Stream<Item = impl Io>,
    clusters: Option<ClusterMetrics>,
) {
    let accepting = accept(&api, admin::router(&api, clusters), incoming, None, limits::CONNECTIONS);
    api.service.shutdown.run_until_cancelled(accepting).await;
}

/// The listener's connections, for [`serve`].
pub fn incoming(listener: TcpListener) -> impl Stream<Item = TcpStream> {
    stream! {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => {
                    let _ = stream.set_nodelay(true);
                    yield stream;
                }
                Err(error) => {
                    // Most likely out of file descriptors, so trying again at once would fail too.
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }
}

async fn accept(
    api: &Arc<Api>,
    router: Router,
    incoming: impl Stream<Item = impl Io>,
    tls: Option<&Tls>,
    max_connections: usize,
) {
    let slots = Arc::new(Semaphore::new(max_connections));
    let mut incoming = pin!(incoming);
    while let Some(mut stream) = incoming.next().await {
        let Ok(slot) = slots.clone().try_acquire_owned() else {
            // A new socket's buffer always has room for this, so a client cannot hold up the loop.
            let _ = stream.write_all(TOO_MANY_CONNECTIONS).await;
            continue;
        };
        let socket = Socket::new(stream, slot);
        api.tasks.spawn(serve_socket(api.clone(), router.clone(), socket, tls.map(Tls::acceptor)));
    }
}

async fn serve_socket(api: Arc<Api>, router: Router, socket: impl Io, tls: Option<TlsAcceptor>) {
    let Some(acceptor) = tls else { return serve_http(&api, router, socket).await };
    // Boxed, because every plain connection would otherwise carry room for the TLS state.
    Box::pin(async {
        if let Ok(Ok(stream)) = timeout(limits::HANDSHAKE, acceptor.accept(socket)).await {
            serve_http(&api, router, stream).await;
        }
    })
    .await;
}

async fn serve_http(api: &Api, router: Router, stream: impl Io) {
    let service = service_fn(|request: Request<Incoming>| router.clone().oneshot(request));
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(limits::HANDSHAKE)
        .max_buf_size(limits::HEADER_BYTES);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service).with_upgrades());
    // Errors are not logged, since any client can cause them.
    if api.service.shutdown.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
