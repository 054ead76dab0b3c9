//! A small HTTPS server on loopback, to stand for a kubelet or a workload cluster.

use std::sync::Arc;

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
    task::JoinSet,
};
use tokio_util::task::AbortOnDropHandle;

use super::Certificate;

pub struct HttpsServer {
    pub port: u16,
    pub authority: String,
    _task: AbortOnDropHandle<()>,
}

impl HttpsServer {
    /// `answer` takes a request's path and query. It gives the status line with any headers, and the body;
    /// or nothing, to leave the request hanging.
    pub async fn start(answer: impl Fn(&str) -> Option<(String, Vec<u8>)> + Send + Sync + 'static) -> Self {
        let tls = Certificate::generate();
        let acceptor = tls.acceptor();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (port, answer) = (listener.local_addr().unwrap().port(), Arc::new(answer));
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                let (handshake, answer) =
                    (acceptor.accept(listener.accept().await.unwrap().0), answer.clone());
                connections.spawn(async move {
                    let (mut stream, mut request) = (handshake.await?, [0; 4096]);
                    let length = stream.read(&mut request).await?;
                    let request = String::from_utf8_lossy(&request[..length]);
                    let Some((head, body)) = answer(request.split(' ').nth(1).unwrap_or_default()) else {
                        return std::future::pending().await;
                    };
                    let head = format!(
                        "HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
                        body.len()
                    );
                    stream.write_all(&[head.into_bytes(), body].concat()).await?;
                    stream.shutdown().await
                });
            }
        });
        Self { port, authority: tls.authority, _task: AbortOnDropHandle::new(task) }
    }
}
