//! Clients that are slow, silent or never read. They all run at once, to cost one deadline.

use std::time::{Duration, Instant};

use capi_status::api::limits::{HANDSHAKE, STALLED_WRITE};
use futures::{SinkExt, future::join_all};
use tokio::{io::AsyncWriteExt, time::sleep};

use super::{assert_unharmed, connect, post, raw_socket, rest_of, subscribe};
use crate::{
    metrics::scrape,
    support::{Certificate, Client, GraphqlSocket, Service, eventually_eq},
};

/// For a loaded machine.
const SLACK: Duration = Duration::from_secs(15);

async fn ends_at<T>(deadline: Duration, client: impl Future<Output = T>) -> T {
    let start = Instant::now();
    let outcome = tokio::time::timeout(deadline + SLACK, client).await.expect("it ends at its deadline");
    assert!(start.elapsed() >= deadline, "it ended after only {:?}", start.elapsed());
    outcome
}

/// Sends the start of a request, then a byte now and then, and gives the reply.
async fn drip(client: &Client, start: &str) -> String {
    let (reader, mut writer) = connect(client).await.into_split();
    writer.write_all(start.as_bytes()).await.unwrap();
    let dripping = async {
        while writer.write_all(b"a").await.is_ok() {
            sleep(Duration::from_millis(700)).await;
        }
        std::future::pending().await
    };
    tokio::select! { reply = rest_of(reader) => reply, never = dripping => never }
}

#[tokio::test]
async fn slow_silent_and_deaf_clients_are_dropped_at_their_deadlines() {
    let (folder, certificate) = (tempfile::tempdir().unwrap(), Certificate::generate());
    let pem = folder.path().join("pem").display().to_string();
    std::fs::write(&pem, certificate.certificate + &certificate.key).unwrap();
    let tls = Service::options()
        .args(&["--demo", "--tls-cert", &pem, "--tls-key", &pem])
        .trusting(&certificate.authority);
    let (service, tls) = tokio::join!(Service::start(&["--demo"]), tls.start());

    let silent =
        async |client: &Client| ends_at(HANDSHAKE, async { rest_of(connect(client).await).await }).await;
    let slow_headers = ends_at(HANDSHAKE, drip(&service, "GET /healthz HTTP/1.1\r\nx: "));
    let slow_body = async {
        let reply = ends_at(HANDSHAKE, drip(&service, &post(1000, r#"{"query":""#))).await;
        assert!(reply.starts_with("HTTP/1.1 408"), "{reply}");
    };
    let no_init = async {
        assert_eq!(
            ends_at(HANDSHAKE, async { GraphqlSocket::connect(&service).await.next().await }).await,
            Err(4408)
        );
    };
    let deaf_http = ends_at(STALLED_WRITE, async {
        let mut connection = connect(&service).await;
        let requests = "GET /openapi.json HTTP/1.1\r\nhost: localhost\r\n\r\n".repeat(1000);
        connection.write_all(requests.as_bytes()).await.unwrap();
        while connection.write_all(b"\r\n").await.is_ok() {
            sleep(Duration::from_millis(200)).await;
        }
    });
    let deaf_socket = ends_at(STALLED_WRITE, async {
        // Each message repeats the id, which soon fills the kernel's buffers.
        let (mut socket, id) = (raw_socket(&service).await, "1".repeat(100_000));
        socket
            .send(subscribe(&id, r#"{"query":"subscription { conditionChanges { type } }"}"#))
            .await
            .unwrap();
        for streams in [1.0, 0.0] {
            eventually_eq(streams, async || scrape(&service).await["streams"]).await;
        }
    });
    let ordinary = async {
        sleep(HANDSHAKE / 2).await;
        assert_unharmed(&service).await;
    };
    let crowd = join_all((0..100).map(|_| silent(&service)));
    tokio::join!(crowd, silent(&tls), slow_headers, slow_body, no_init, deaf_http, deaf_socket, ordinary);
    assert_unharmed(&service).await;
}
