//! The `graphql-transport-ws` protocol: the library's loop, inside our deadlines and limits.

use std::{
    pin::pin,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use async_graphql::{
    Data, Request, Response,
    http::{WebSocket as Protocol, WebSocketProtocols, WsMessage},
};
use axum::{
    extract::{
        FromRequestParts, WebSocketUpgrade,
        ws::{CloseFrame, Message, WebSocket},
    },
    http::request::Parts,
    response::IntoResponse,
};
use futures::{SinkExt, StreamExt, stream::BoxStream};
use serde_json::Value;
use tokio::{
    sync::Semaphore,
    time::{Instant, interval_at, sleep},
};

use super::refusal;
use crate::{
    api::{
        Api, Problem,
        authentication::{authorization_header, bearer_token},
        limits,
    },
    fleet::{Code, Result},
    service::Session,
};

const PROTOCOL: &str = "graphql-transport-ws";
const FORBIDDEN: u16 = 4403;
const INIT_TIMEOUT: u16 = 4408;
const TOO_MANY_REQUESTS: u16 = 4429;
const MESSAGE_TOO_BIG: u16 = 1009;
const SERVICE_RESTART: u16 = 1012;
const TRY_AGAIN_LATER: u16 = 1013;

pub async fn upgrade(api: Arc<Api>, mut parts: Parts) -> axum::response::Response {
    let upgrade = WebSocketUpgrade::from_request_parts(&mut parts, &())
        .await
        .map(|upgrade| upgrade.protocols([PROTOCOL]));
    let Some(upgrade) = upgrade.ok().filter(|upgrade| upgrade.selected_protocol().is_some()) else {
        return Problem::from(
            Code::BadRequest.because(format!("open a WebSocket with the subprotocol {PROTOCOL}")),
        )
        .into_response();
    };
    // A proxy may have made the header from a cookie, which a browser sends for any site's socket.
    let is_our_origin = api.browser.check_origin(&parts.headers).is_ok();
    let authorization =
        if is_our_origin { authorization_header(&parts.headers).map(String::from) } else { None };
    let task = api.tasks.token();
    // Most sockets are idle, and the default buffers alone would take 128 KiB each.
    let upgrade = upgrade
        .read_buffer_size(1024)
        .write_buffer_size(0)
        .max_message_size(limits::BODY_BYTES)
        .max_frame_size(limits::BODY_BYTES);
    upgrade.on_upgrade(async move |socket| {
        let _awaited_at_shutdown = task;
        Box::pin(serve(api, socket, authorization)).await;
    })
}

/// The operations of one socket, and its caller once `connection_init` has been answered.
#[derive(Clone)]
struct Operations {
    api: Arc<Api>,
    session: Arc<OnceLock<Result<Session>>>,
    room: Arc<Semaphore>,
    flood_limit: Arc<FloodLimit>,
}

/// Decides when to stop reading a socket. The libraries queue a reply to each refused operation and each ping
/// without bound, so a client that sends these faster than it reads is disconnected.
#[derive(Default)]
struct FloodLimit {
    /// Refused operations and pings since our last ping.
    replies: AtomicUsize,
    stopped: OnceLock<(u16, String)>,
}

impl FloodLimit {
    fn admits(&self, message: &Result<Message, axum::Error>) -> bool {
        let is_ping = matches!(message, Ok(Message::Ping(_)));
        let reason = match self.replies.fetch_add(is_ping.into(), Ordering::Relaxed) {
            _ if message.is_err() => {
                (MESSAGE_TOO_BIG, format!("a message is broken, or larger than {} bytes", limits::BODY_BYTES))
            }
            replies if replies > limits::OPERATIONS_PER_SOCKET => {
                (TOO_MANY_REQUESTS, "too many pings or refused operations".into())
            }
            _ => return true,
        };
        self.stopped.get_or_init(|| reason);
        false
    }
}

impl async_graphql::Executor for Operations {
    async fn execute(&self, request: Request) -> Response {
        self.execute_stream(request, None).next().await.unwrap_or_default()
    }

    fn execute_stream(&self, request: Request, _: Option<Arc<Data>>) -> BoxStream<'static, Response> {
        let error = match (self.session.get(), self.room.clone().try_acquire_owned()) {
            (Some(Ok(session)), Ok(place)) => {
                let (session, api) = (session.clone(), self.api.clone());
                // A socket can outlive its token, so each operation is authenticated anew.
                let responses = futures::stream::once(Box::pin(async move {
                    match session.renewed().await {
                        Ok(session) => api.graphql.execute_stream(session, request),
                        Err(error) => futures::stream::iter([refusal(error)]).boxed(),
                    }
                }));
                // The closure owns the permit, so the operation counts until its stream is dropped.
                return responses.flatten().inspect(move |_| _ = &place).boxed();
            }
            (Some(Ok(_)), Err(_)) => Code::TooManyStreams
                .because(format!("a socket may have {} operations open", limits::OPERATIONS_PER_SOCKET)),
            _ => Code::Unauthenticated.because("send connection_init first"),
        };
        self.flood_limit.replies.fetch_add(1, Ordering::Relaxed);
        futures::stream::iter([refusal(error)]).boxed()
    }
}

/// `{"Authorization": "Bearer …"}`, in any case, or under `headers` as some clients send it.
fn authorization_in(payload: &Value) -> Option<&str> {
    let members = [payload, &payload["headers"]].into_iter().filter_map(Value::as_object).flatten();
    members.filter(|(key, _)| key.eq_ignore_ascii_case("authorization")).find_map(|(_, value)| value.as_str())
}

async fn serve(api: Arc<Api>, socket: WebSocket, header: Option<String>) {
    let (mut sink, incoming) = socket.split();
    let flood_limit = Arc::new(FloodLimit::default());
    let incoming = incoming.take_while(|message| std::future::ready(flood_limit.admits(message))).filter_map(
        |message| {
            std::future::ready(
                message
                    .ok()
                    .filter(|message| matches!(message, Message::Text(_) | Message::Binary(_)))
                    .map(Message::into_data),
            )
        },
    );
    let operations = Operations {
        api: api.clone(),
        session: Arc::default(),
        room: Arc::new(Semaphore::new(limits::OPERATIONS_PER_SOCKET)),
        flood_limit: flood_limit.clone(),
    };
    let (session, for_init) = (operations.session.clone(), (api.clone(), operations.session.clone()));
    let protocol = Protocol::new(operations, incoming, WebSocketProtocols::GraphQLWS).on_connection_init(
        move |payload| async move {
            let (api, session) = for_init;
            let token = authorization_in(&payload).or(header.as_deref()).and_then(bearer_token);
            let opened = api.service.session(token).await;
            session
                .get_or_init(|| opened)
                .as_ref()
                .map(|_| Data::default())
                .map_err(|error| async_graphql::Error::new(&error.message))
        },
    );

    let (mut protocol, mut init_deadline, mut shutdown) =
        (pin!(protocol), pin!(sleep(limits::HANDSHAKE)), pin!(api.service.shutdown.cancelled()));
    let mut pings = interval_at(Instant::now() + limits::KEEP_ALIVE, limits::KEEP_ALIVE);
    let (code, reason) = loop {
        let message = tokio::select! {
            // Closing the socket tells a client to retry all its operations; an error would end them.
            biased;
            () = &mut shutdown => break (SERVICE_RESTART, "this replica is shutting down; resubscribe".into()),
            () = &mut init_deadline, if session.get().is_none() => break (INIT_TIMEOUT, "connection_init did not arrive in time".into()),
            outgoing = protocol.next() => match (outgoing, session.get()) {
                (Some(WsMessage::Text(text)), _) => Message::text(text),
                (Some(WsMessage::Close(_, reason)), Some(Err(error))) if error.code == Code::CannotTell => break (TRY_AGAIN_LATER, reason),
                (Some(WsMessage::Close(_, reason)), Some(Err(_))) => break (FORBIDDEN, reason),
                // The library's codes for a bad message and an early operation are not the protocol's.
                (Some(WsMessage::Close(1002, _)), _) => break (4400, "not a graphql-transport-ws message".into()),
                (Some(WsMessage::Close(1011, reason)), _) => break (4401, reason),
                (Some(WsMessage::Close(code, reason)), _) => break (code, reason),
                (None, _) => break flood_limit.stopped.get().cloned().unwrap_or((1000, String::new())),
            },
            _ = pings.tick() => {
                flood_limit.replies.store(0, Ordering::Relaxed);
                Message::Ping(Default::default())
            }
        };
        if sink.send(message).await.is_err() {
            return;
        }
    };
    // A close frame holds at most 123 bytes of reason.
    let reason = reason[..reason.floor_char_boundary(123)].into();
    let _ = tokio::time::timeout(limits::HANDSHAKE, async {
        let _ = sink.send(Message::Close(Some(CloseFrame { code, reason }))).await;
        sink.close().await
    })
    .await;
}
