//! Clients that are slow, silent or never read. Their deadlines pass on a paused clock, over pipes in memory.

use std::{sync::Arc, time::Duration};

use capi_status::{
    api::{
        self, Api, BrowserPolicy, Tls,
        limits::{CONNECTIONS, HANDSHAKE, STALLED_WRITE},
    },
    domain::object::decode::Decoder,
    service,
    source::files,
};
use futures::{SinkExt, StreamExt, channel::mpsc, future::join_all};
use tokio::{
    io::{AsyncWriteExt, DuplexStream},
    time::{Instant, sleep},
};
use tokio_tungstenite::tungstenite::Message;

use super::{acknowledged, assert_unharmed, connect, post, raw_socket, rest_of, subscribe, upgraded};
use crate::{
    metrics::scrape,
    support::{Certificate, Service, eventually_eq},
};

/// The server reads for one more second after it closes, and the clients here look only now and then.
const SLACK: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(200);

/// The real server, in this process.
struct Server {
    service: Arc<service::Service>,
    incoming_tx: mpsc::UnboundedSender<DuplexStream>,
}

impl Server {
    fn start(tls: Option<Tls>) -> Self {
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/recordings/paused-cluster/snapshot.yaml.gz");
        let source = files::open(&[file.into()], &Decoder::default(), files::Options::default()).unwrap();
        let service = service::Service::new(source.fleet, None, None);
        let (incoming_tx, incoming_rx) = mpsc::unbounded();
        tokio::spawn(api::serve(
            Api::new(service.clone(), BrowserPolicy::default()),
            incoming_rx,
            tls,
            CONNECTIONS,
        ));
        Self { service, incoming_tx }
    }

    fn connect(&self) -> DuplexStream {
        let (ours, theirs) = tokio::io::duplex(64 << 10);
        self.incoming_tx.unbounded_send(theirs).unwrap();
        ours
    }

    /// Sends the start of a request, then a byte now and then, and gives the reply.
    async fn drip(&self, start: &str) -> String {
        let (reader, mut writer) = tokio::io::split(self.connect());
        writer.write_all(start.as_bytes()).await.unwrap();
        let dripping = async {
            while writer.write_all(b"a").await.is_ok() {
                sleep(Duration::from_millis(700)).await;
            }
            std::future::pending().await
        };
        tokio::select! { reply = rest_of(reader) => reply, never = dripping => never }
    }
}

async fn ends_at<T>(deadline: Duration, client: impl Future<Output = T>) -> T {
    let start = Instant::now();
    let outcome = tokio::time::timeout(deadline + SLACK, client).await.expect("it ends at its deadline");
    assert!(start.elapsed() >= deadline, "it ended after only {:?}", start.elapsed());
    outcome
}

fn many_large_requests() -> Vec<u8> {
    "GET /openapi.json HTTP/1.1\r\nhost: localhost\r\n\r\n".repeat(1000).into()
}

/// Each message repeats the long id, which soon fills any buffer.
fn large_subscription() -> Message {
    subscribe(&"1".repeat(100_000), r#"{"query":"subscription { conditionChanges { type } }"}"#)
}

#[tokio::test(start_paused = true)]
async fn slow_and_silent_clients_are_dropped_at_their_deadline() {
    #[expect(deprecated, reason = "it is the provider that the program installs")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let (file, certificate) = (tempfile::NamedTempFile::new().unwrap(), Certificate::generate());
    std::fs::write(&file, certificate.certificate + &certificate.key).unwrap();
    let tls = Server::start(Some(Tls::load(file.path().into(), file.path().into()).unwrap()));
    let server = Server::start(None);

    ends_at(HANDSHAKE, rest_of(server.connect())).await;
    ends_at(HANDSHAKE, rest_of(tls.connect())).await;
    ends_at(HANDSHAKE, server.drip("GET /healthz HTTP/1.1\r\nx: ")).await;
    let reply = ends_at(HANDSHAKE, server.drip(&post(1000, r#"{"query":""#))).await;
    assert!(reply.starts_with("HTTP/1.1 408"), "{reply}");
    let without_init = ends_at(HANDSHAKE, async { upgraded(server.connect()).await.next().await }).await;
    let Some(Ok(Message::Close(Some(frame)))) = without_init else { panic!("{without_init:?}") };
    assert_eq!(u16::from(frame.code), 4408);
}

#[tokio::test(start_paused = true)]
async fn clients_that_never_read_are_dropped_at_their_deadline() {
    let server = Server::start(None);
    ends_at(STALLED_WRITE, async {
        let mut connection = server.connect();
        connection.write_all(&many_large_requests()).await.unwrap();
        while connection.write_all(b"\r\n").await.is_ok() {
            sleep(POLL).await;
        }
    })
    .await;
    ends_at(STALLED_WRITE, async {
        let mut socket = acknowledged(server.connect()).await;
        socket.send(large_subscription()).await.unwrap();
        for streams in [1, 0] {
            while server.service.open_stream_count() != streams {
                sleep(POLL).await;
            }
        }
    })
    .await;
}

#[tokio::test]
async fn others_are_answered_while_such_clients_are_connected() {
    let service = Service::start(&["--demo"]).await;
    let _silent = join_all((0..100).map(|_| connect(&service))).await;
    let (mut connection, mut socket) = (connect(&service).await, raw_socket(&service).await);
    connection.write_all(&many_large_requests()).await.unwrap();
    socket.send(large_subscription()).await.unwrap();
    eventually_eq(1.0, async || scrape(&service).await["streams"]).await;
    assert_unharmed(&service).await;
}
