//! Which web pages may read the service.

use futures::{SinkExt, StreamExt};
use http::Method;
use tokio_tungstenite::tungstenite::{Error, Message, client::IntoClientRequest};

use super::guarded;
use crate::support::{Client, Flavour, Reply, Service};

const PORTAL: &str = "https://portal.example.com";
const STRANGER: &str = "https://stranger.example.com";

async fn get(client: &Client, path: &str, header: &str, value: &str) -> Reply {
    Reply::to(client.request(Method::GET, path).header(header, value)).await
}

/// Whether a socket with these headers is acknowledged, or the status that refuses its upgrade.
async fn socket(client: &Client, headers: &[(&'static str, &str)]) -> Result<bool, u16> {
    let mut request =
        format!("{}/graphql", client.url().replacen("http", "ws", 1)).into_client_request().unwrap();
    for (name, value) in headers.iter().chain(&[("sec-websocket-protocol", "graphql-transport-ws")]) {
        request.headers_mut().insert(*name, value.parse().unwrap());
    }
    match tokio_tungstenite::connect_async(request).await {
        Ok((mut socket, _)) => {
            socket.send(Message::text(r#"{"type":"connection_init"}"#)).await.unwrap();
            Ok(socket.next().await.unwrap().unwrap().to_string().contains("connection_ack"))
        }
        Err(Error::Http(response)) => Err(response.status().as_u16()),
        Err(error) => panic!("{error}"),
    }
}

#[tokio::test]
async fn without_access_control_a_foreign_host_or_origin_is_refused() {
    let service = Service::start(&["--demo", "--allow-host", "status.example.com"]).await;
    for path in ["/api/v1/summary", "/graphql?query={__typename}", "/metrics", "/readyz"] {
        for (header, value, status) in [
            ("host", "localhost:9000", 200),
            ("host", "[::1]:9000", 200),
            ("host", "Status.example.com", 200),
            ("host", "rebound.example.com", 403),
            ("host", "localhost.example.com", 403),
            ("host", "127.0.0.1.example.com", 403),
            ("origin", service.url(), 200),
            ("origin", "http://127.0.0.1:1", 403),
            ("origin", "null", 403),
            ("origin", STRANGER, 403),
        ] {
            let reply = get(&service, path, header, value).await;
            assert_eq!(
                (reply.status, reply.header("access-control-allow-origin")),
                (status, ""),
                "{path} {value}"
            );
        }
    }
    assert_eq!(socket(&service, &[("origin", service.url())]).await, Ok(true));
    assert_eq!(socket(&service, &[("origin", STRANGER)]).await, Err(403));
    let rebound = [("host", "rebound.example.com"), ("origin", "http://rebound.example.com")];
    assert_eq!(socket(&service, &rebound).await, Err(403));
}

#[tokio::test]
async fn cors_admits_the_listed_origins_only() {
    let server = Flavour::Current.server().await;
    let service = guarded(server, &["--demo", "--cors-origin", PORTAL]).await;
    let bearer = format!("Bearer {}", server.admin_token());
    for (origin, allowed) in [(PORTAL, PORTAL), (STRANGER, "")] {
        let preflight = service.request(Method::OPTIONS, "/graphql").header("origin", origin);
        let preflight = Reply::to(preflight.header("access-control-request-method", "POST")).await;
        assert_eq!((preflight.status, preflight.header("access-control-allow-origin")), (200, allowed));
        assert!(preflight.header("access-control-allow-headers").contains("authorization"));

        // A page has to be able to read a refusal too.
        let refusal = get(&service, "/api/v1/summary", "origin", origin).await;
        assert_eq!((refusal.status, refusal.header("access-control-allow-origin")), (401, allowed));
        assert_eq!(refusal.header("access-control-allow-credentials"), "");

        // As a proxy would add it, from a cookie.
        let headers = [("origin", origin), ("authorization", &bearer)];
        assert_eq!(socket(&service, &headers).await, Ok(origin == PORTAL));
    }
}
