//! Server-sent events, for GraphQL and REST.

use std::convert::Infallible;

use axum::{
    http::{HeaderMap, header},
    response::{
        IntoResponse, Response,
        sse::{Event, KeepAlive, Sse},
    },
};
use futures::{Stream, StreamExt};

use super::limits;

/// Adds keep-alives, and a header that tells proxies not to buffer the events.
pub fn event_stream(events: impl Stream<Item = Event> + Send + 'static) -> Response {
    // The comment lets a client see that the stream is open even if there is nothing to say yet.
    let events =
        futures::stream::iter([Event::default().comment("open")]).chain(events).map(Ok::<_, Infallible>);
    (
        [("x-accel-buffering", "no")],
        Sse::new(events).keep_alive(KeepAlive::new().interval(limits::KEEP_ALIVE)),
    )
        .into_response()
}

pub fn accepts_event_stream(headers: &HeaderMap) -> bool {
    headers
        .get(header::ACCEPT)
        .and_then(|value| value.to_str().ok())
        .is_some_and(|accept| accept.contains("text/event-stream"))
}
