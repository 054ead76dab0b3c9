//! The load generator. It shares the cores with the server, so it only writes prepared bytes and compares the reply's.

use std::time::{Duration, Instant};

use futures::future::join_all;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::{Client, PATIENCE, Reply};

/// How many requests are under way at once in a round at full load.
const CONNECTIONS: usize = 32;

#[derive(Clone)]
pub enum Request {
    Rest(String),
    Graphql(String),
}

impl Request {
    pub fn interface(&self) -> &'static str {
        match self {
            Self::Rest(_) => "REST",
            Self::Graphql(_) => "GraphQL",
        }
    }

    /// The HTTP request. Each of `headers` ends with a line break.
    pub fn text(&self, client: &Client, headers: &str) -> String {
        let authorization = client.token.iter().map(|token| format!("authorization: Bearer {token}\r\n"));
        let headers = format!("host: {}\r\n{headers}{}", address(client), authorization.collect::<String>());
        match self {
            Self::Rest(path) => format!("GET {path} HTTP/1.1\r\n{headers}\r\n"),
            Self::Graphql(query) => {
                let body = json!({ "query": query }).to_string();
                let content = format!("content-type: application/json\r\ncontent-length: {}\r\n", body.len());
                format!("POST /graphql HTTP/1.1\r\n{headers}{content}\r\n{body}")
            }
        }
    }

    /// Asks once. The caller checks the reply, and every timed reply must then equal it.
    pub async fn prepare(&self, client: &Client) -> Exchange {
        let reply = match self {
            Self::Rest(path) => client.get(path).await,
            Self::Graphql(query) => client.graphql(query, json!({})).await,
        };
        assert!(reply.json["errors"].is_null(), "{}", reply.text);
        Exchange { client: client.clone(), request: self.text(client, ""), reply }
    }
}

fn address(client: &Client) -> &str {
    client.url().trim_start_matches("http://")
}

pub async fn connect(client: &Client) -> TcpStream {
    let stream = TcpStream::connect(address(client)).await.expect("connect");
    stream.set_nodelay(true).expect("set TCP_NODELAY");
    stream
}

/// A request, and the one right reply to it.
pub struct Exchange {
    client: Client,
    request: String,
    pub reply: Reply,
}

impl Exchange {
    /// Replies a second, at full load.
    pub async fn rate(&self, duration: Duration) -> f64 {
        let started = Instant::now();
        self.count(duration).await as f64 / started.elapsed().as_secs_f64()
    }

    /// How many replies came, at full load.
    pub async fn count(&self, duration: Duration) -> usize {
        join_all((0..CONNECTIONS).map(|_| self.times(duration))).await.iter().map(Vec::len).sum()
    }

    /// The time of each exchange on one connection. There is at least one.
    pub async fn times(&self, duration: Duration) -> Vec<Duration> {
        let repeat = async {
            let mut stream = connect(&self.client).await;
            let (mut times, mut buffer) = (Vec::new(), Vec::with_capacity(self.reply.text.len() + 4096));
            let started = Instant::now();
            let mut asked = started;
            while times.is_empty() || asked - started < duration {
                self.exchange(&mut stream, &mut buffer).await;
                let answered = Instant::now();
                times.push(answered - std::mem::replace(&mut asked, answered));
            }
            times
        };
        tokio::time::timeout(duration + PATIENCE, repeat).await.expect("each reply is as long as the first")
    }

    async fn exchange(&self, stream: &mut TcpStream, buffer: &mut Vec<u8>) {
        stream.write_all(self.request.as_bytes()).await.expect("send a request");
        buffer.clear();
        let expected = self.reply.text.as_bytes();
        while !buffer.ends_with(expected) {
            let read = stream.read_buf(buffer).await.expect("read a reply");
            let fits = read > 0 && buffer.len() < buffer.capacity();
            assert!(fits, "not the first reply:\n{}", String::from_utf8_lossy(buffer));
        }
    }
}
