//! A subscriber that is cheap enough to open by the ten thousand: a socket that is searched for text.

use std::time::Instant;

use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::fleet::Cluster;
use crate::load::{Request, connect};
use crate::support::{Client, PATIENCE};

/// The condition that rows write to, and subscribers follow.
pub const CONDITION: &str = "RemoteConnectionProbe";

const UPGRADE: &str = "connection: upgrade\r\nupgrade: websocket\r\nsec-websocket-version: 13\r\n\
    sec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\nsec-websocket-protocol: graphql-transport-ws\r\n";

#[derive(Clone, Copy)]
pub enum Transport {
    WebSocket,
    GraphqlSse,
    RestSse,
}

impl Transport {
    pub const ALL: [Self; 3] = [Self::WebSocket, Self::GraphqlSse, Self::RestSse];

    pub fn name(self) -> &'static str {
        match self {
            Self::WebSocket => "GraphQL, WebSocket",
            Self::GraphqlSse => "GraphQL, SSE",
            Self::RestSse => "REST, SSE",
        }
    }
}

pub struct Subscriber {
    stream: TcpStream,
    unread: String,
}

impl Subscriber {
    /// `target` is a path for REST, and else a subscription.
    pub async fn open(client: &Client, transport: Transport, target: &str) -> Self {
        let mut subscriber = Self { stream: connect(client).await, unread: String::new() };
        let events = "accept: text/event-stream\r\n";
        let request = match transport {
            Transport::WebSocket => Request::Rest("/graphql".into()).text(client, UPGRADE),
            Transport::GraphqlSse => Request::Graphql(target.into()).text(client, events),
            Transport::RestSse => Request::Rest(target.into()).text(client, events),
        };
        subscriber.stream.write_all(request.as_bytes()).await.expect("send a request");
        if let Transport::WebSocket = transport {
            subscriber.until("\r\n\r\n").await;
            let payload =
                json!({ "Authorization": client.token.as_ref().map(|token| format!("Bearer {token}")) });
            subscriber.send(json!({ "type": "connection_init", "payload": payload })).await;
            subscriber.until("connection_ack").await;
            subscriber.send(json!({ "type": "subscribe", "id": "1", "payload": { "query": target } })).await;
        }
        subscriber
    }

    /// Follows a Cluster's [`CONDITION`], and has had its current state.
    pub async fn following(client: &Client, transport: Transport, cluster: &Cluster) -> Self {
        let Cluster { namespace, name, .. } = cluster;
        let target = match transport {
            Transport::RestSse => {
                format!("/api/v1/watch?namespace={namespace}&cluster={name}&kind=Cluster&type={CONDITION}")
            }
            _ => format!(
                "subscription {{ {} {{ cluster {{ conditions {{ type status message }} }} }} }}",
                cluster.field()
            ),
        };
        let mut subscriber = Self::open(client, transport, &target).await;
        subscriber.until(CONDITION).await;
        subscriber
    }

    /// In the order given.
    pub async fn many(client: &Client, wanted: impl Iterator<Item = (Transport, &Cluster)>) -> Vec<Self> {
        let opening = wanted.map(|(transport, cluster)| Self::following(client, transport, cluster));
        stream::iter(opening).buffered(32).collect().await
    }

    /// Reads past `text`, and says when it came.
    pub async fn until(&mut self, text: &str) -> Instant {
        let read = async {
            let mut searched = 0;
            loop {
                if let Some(at) = self.unread[searched..].find(text) {
                    self.unread = self.unread.split_off(searched + at + text.len());
                    return true;
                }
                searched = self.unread.floor_char_boundary(self.unread.len().saturating_sub(text.len()));
                let mut chunk = Vec::with_capacity(16 << 10);
                if !self.stream.read_buf(&mut chunk).await.is_ok_and(|read| read > 0) {
                    return false;
                }
                self.unread.push_str(&String::from_utf8_lossy(&chunk));
            }
        };
        let came = tokio::time::timeout(PATIENCE, read).await;
        assert!(came == Ok(true), "the stream never said {text}, but: {:.2000}", self.unread);
        Instant::now()
    }

    /// One text frame, with a mask of zeros, which leaves the text as it is.
    async fn send(&mut self, message: Value) {
        let text = message.to_string();
        let length = match u16::try_from(text.len()).expect("a short message").to_be_bytes() {
            [0, short @ ..126] => vec![0x80 | short],
            [high, low] => vec![0x80 | 126, high, low],
        };
        let frame = [&[0x81], &length[..], &[0; 4], text.as_bytes()].concat();
        self.stream.write_all(&frame).await.expect("send a message");
    }
}
