//! Reading server-sent events and GraphQL subscriptions, one message at a time.

use futures::{SinkExt, StreamExt};
use http::{HeaderValue, Method, header};
use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::{Message, client::IntoClientRequest};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use super::{Client, PATIENCE};

impl Client {
    /// Opens an event stream with GET.
    pub async fn sse(&self, path: &str) -> Sse {
        Sse::open(self.request(Method::GET, path)).await
    }

    /// Subscribes by the graphql-sse protocol.
    pub async fn graphql_sse(&self, query: &str) -> Sse {
        Sse::open(self.request(Method::POST, "/graphql").json(&json!({ "query": query }))).await
    }

    /// Opens an acknowledged graphql-transport-ws connection. The token, if any, goes in `connection_init`.
    pub async fn graphql_socket(&self) -> GraphqlSocket {
        let mut socket = GraphqlSocket::connect(self).await;
        let payload = match &self.token {
            Some(token) => json!({ "Authorization": format!("Bearer {token}") }),
            None => json!({}),
        };
        socket.send(json!({ "type": "connection_init", "payload": payload })).await;
        let ack = socket.next().await;
        assert!(ack.as_ref().is_ok_and(|ack| ack["type"] == "connection_ack"), "not acknowledged: {ack:?}");
        socket
    }
}

pub struct Sse {
    response: Response,
    unread: Vec<u8>,
}

#[derive(Debug, Default)]
pub struct SseEvent {
    /// Empty if the event has no name.
    pub event: String,
    pub id: Option<String>,
    pub data: String,
}

impl Sse {
    pub async fn open(request: RequestBuilder) -> Self {
        let sent = timeout(PATIENCE, request.header(header::ACCEPT, "text/event-stream").send()).await;
        let response = sent.expect("the stream opens in time").expect("open an event stream");
        let status = response.status();
        assert!(status.is_success(), "status {status}: {}", response.text().await.unwrap_or_default());
        Self { response, unread: Vec::new() }
    }

    /// The next event, skipping keep-alives; `None` once the stream has ended or broken. Safe to cancel.
    pub async fn next(&mut self) -> Option<SseEvent> {
        let read = async {
            loop {
                if let Some(event) = SseEvent::parse(&self.next_block().await?) {
                    return Some(event);
                }
            }
        };
        timeout(PATIENCE, read).await.expect("an event arrives in time")
    }

    /// The JSON data of the next event, which must come.
    pub async fn next_json(&mut self) -> Value {
        self.next().await.expect("the stream is still open").json()
    }

    /// The raw text up to the next blank line, which may be only a keep-alive comment.
    pub async fn next_block(&mut self) -> Option<String> {
        loop {
            if let Some(end) = self.unread.windows(2).position(|pair| pair == b"\n\n") {
                return Some(
                    String::from_utf8(self.unread.drain(..end + 2).collect()).expect("events are UTF-8"),
                );
            }
            let chunk = timeout(PATIENCE, self.response.chunk()).await.expect("an event arrives in time");
            self.unread.extend_from_slice(&chunk.ok()??);
        }
    }
}

impl SseEvent {
    /// `None` for a block with neither name nor data.
    fn parse(block: &str) -> Option<Self> {
        let mut event = Self::default();
        let mut data = Vec::new();
        for line in block.lines() {
            let (field, value) = line.split_once(':').unwrap_or((line, ""));
            let value = value.strip_prefix(' ').unwrap_or(value);
            match field {
                "event" => event.event = value.to_owned(),
                "id" => event.id = Some(value.to_owned()),
                "data" => data.push(value),
                _ => {}
            }
        }
        event.data = data.join("\n");
        (!data.is_empty() || !event.event.is_empty()).then_some(event)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.data).unwrap_or_else(|error| panic!("not JSON ({error}): {self:?}"))
    }
}

/// A graphql-transport-ws connection, without TLS.
pub struct GraphqlSocket(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl GraphqlSocket {
    /// Connects and sends nothing. [`Client::graphql_socket`] also shakes hands.
    pub async fn connect(client: &Client) -> Self {
        let url = format!("{}/graphql", client.url.replacen("http", "ws", 1));
        let mut request = url.into_client_request().expect("a WebSocket URL");
        request
            .headers_mut()
            .insert(header::SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_static("graphql-transport-ws"));
        let connected = timeout(PATIENCE, tokio_tungstenite::connect_async(request)).await;
        Self(connected.expect("the socket opens in time").expect("open a WebSocket").0)
    }

    pub async fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).await.expect("send on the WebSocket");
    }

    pub async fn subscribe(&mut self, id: &str, query: &str) {
        self.send(json!({ "type": "subscribe", "id": id, "payload": { "query": query } })).await;
    }

    /// The next message, answering pings on the way; or the close code, which is 1006 if the connection just broke.
    pub async fn next(&mut self) -> Result<Value, u16> {
        let read = async {
            loop {
                let message: Value = match self.0.next().await {
                    Some(Ok(Message::Text(text))) => serde_json::from_str(&text).expect("messages are JSON"),
                    Some(Ok(Message::Close(frame))) => {
                        return Err(frame.map_or(1005, |frame| frame.code.into()));
                    }
                    Some(Ok(_)) => continue,
                    Some(Err(_)) | None => return Err(1006),
                };
                if message["type"] != "ping" {
                    return Ok(message);
                }
                self.0.send(Message::text(r#"{"type":"pong"}"#)).await.ok();
            }
        };
        timeout(PATIENCE, read).await.expect("a message arrives in time")
    }

    /// The `data` of the next message, which must be a result without errors.
    pub async fn next_data(&mut self) -> Value {
        let mut message = self.next().await.expect("the socket is still open");
        assert!(
            message["type"] == "next" && message["payload"]["errors"].is_null(),
            "not a result: {message:#}"
        );
        message["payload"]["data"].take()
    }
}
