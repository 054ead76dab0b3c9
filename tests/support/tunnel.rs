//! A TCP relay to one loopback port. It stands for an HTTP, HTTPS or SOCKS proxy or a load balancer, and counts.

use std::sync::{Arc, Mutex};

use tokio::{
    io::{self, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::watch,
    task::JoinSet,
};
use tokio_util::task::AbortOnDropHandle;

use super::Certificate;

/// Whatever address a client asks for, it is connected to that one port.
pub struct Tunnel {
    /// Without a scheme.
    pub address: String,
    state: Arc<State>,
    _task: AbortOnDropHandle<()>,
}

#[derive(Clone, Debug, Default)]
pub struct Traffic {
    pub connections: usize,
    /// From the server, as they are on the wire.
    pub bytes: u64,
    /// The head of each `CONNECT`, or the user and password given to SOCKS.
    pub greetings: Vec<String>,
}

#[derive(Default)]
struct State {
    traffic: Mutex<Traffic>,
    lost_tx: watch::Sender<()>,
}

impl Tunnel {
    /// With a certificate, clients must speak TLS to the tunnel itself, which then offers only HTTP/1.
    pub async fn to(url: &str, tls: Option<&Certificate>) -> Self {
        let port: u16 =
            url.rsplit(':').next().and_then(|port| port.parse().ok()).expect("the URL has a port");
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("bind a port");
        let address = listener.local_addr().expect("it is bound").to_string();
        let (state, acceptor) = (Arc::new(State::default()), tls.map(Certificate::acceptor));
        let shared = state.clone();
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                let (state, acceptor) = (shared.clone(), acceptor.clone());
                state.traffic.lock().unwrap().connections += 1;
                connections.spawn(async move {
                    client.set_nodelay(true)?;
                    match acceptor {
                        Some(acceptor) => state.relay(acceptor.accept(client).await?, port).await,
                        None => state.relay(client, port).await,
                    }
                });
            }
        });
        Self { address, state, _task: AbortOnDropHandle::new(task) }
    }

    /// What has passed since the last call.
    pub fn take_traffic(&self) -> Traffic {
        std::mem::take(&mut self.state.traffic.lock().unwrap())
    }

    /// The connections that are open now stay open and carry nothing more. New ones work.
    pub fn lose_connections(&self) {
        self.state.lost_tx.send_replace(());
    }
}

impl State {
    async fn relay(&self, client: impl AsyncRead + AsyncWrite + Unpin, port: u16) -> io::Result<()> {
        let (mut client, mut lost_rx) = (BufReader::new(client), self.lost_tx.subscribe());
        let greeting = match client.fill_buf().await? {
            [b'C', ..] => Some(accept_connect(&mut client).await?),
            [5, ..] => Some(accept_socks(&mut client).await?),
            _ => None,
        };
        self.traffic.lock().unwrap().greetings.extend(greeting);
        let mut server = TcpStream::connect(("127.0.0.1", port)).await?;
        server.set_nodelay(true)?;
        let ((mut from_server, mut to_server), (mut from_client, mut to_client)) =
            (server.split(), io::split(client));
        let download = async {
            let mut buffer = vec![0; 1 << 16];
            while let length @ 1.. = from_server.read(&mut buffer).await? {
                self.traffic.lock().unwrap().bytes += length as u64;
                to_client.write_all(&buffer[..length]).await?;
                to_client.flush().await?;
            }
            Ok(())
        };
        tokio::select! {
            ended = download => ended,
            ended = io::copy(&mut from_client, &mut to_server) => ended.map(drop),
            _ = lost_rx.changed() => std::future::pending().await,
        }
    }
}

async fn accept_connect(client: &mut BufReader<impl AsyncRead + AsyncWrite + Unpin>) -> io::Result<String> {
    let mut head = String::new();
    while client.read_line(&mut head).await? > "\r\n".len() {}
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    Ok(head)
}

/// SOCKS 5 with a password, for a host that is given by name. Each message arrives whole.
async fn accept_socks(client: &mut BufReader<impl AsyncRead + AsyncWrite + Unpin>) -> io::Result<String> {
    let mut heard = String::new();
    for reply in [&[5, 2][..], &[1, 0], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]] {
        let mut message = [0; 512];
        let length = client.read(&mut message).await?;
        heard += &String::from_utf8_lossy(&message[..length]);
        client.write_all(reply).await?;
    }
    Ok(heard)
}
