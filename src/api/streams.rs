//! What holds for every open stream: it is counted, its access is checked again, and it ends at shutdown.

use std::{
    convert::Infallible,
    pin::pin,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use async_stream::try_stream;
use axum::response::{
    IntoResponse, Response,
    sse::{Event, KeepAlive, Sse},
};
use foldhash::HashMap;
use futures::{Stream, StreamExt};

use super::{Api, Session, access::Permission, limits, session::Updates};
use crate::{
    domain::object::Text,
    fleet::{Code, Result, Visible},
};

const RECHECK_INTERVAL: Duration = Duration::from_secs(5);

/// The access that a stream was opened with.
pub enum Need {
    Permission(Permission),
    Members { namespace: Text, cluster: Text },
    Listing(Option<Text>, Visible),
    Providers(Visible),
}

#[derive(Default)]
pub struct OpenStreams(Mutex<HashMap<Text, usize>>);

impl OpenStreams {
    fn by_caller(&self) -> MutexGuard<'_, HashMap<Text, usize>> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

/// One of a caller's streams, given back when it is dropped.
struct Slot {
    api: Arc<Api>,
    caller: Text,
}

impl Slot {
    fn take(session: &Session) -> Result<Self> {
        let caller = Text::from(session.caller.as_ref().map_or("", |caller| &caller.identity.name));
        let (api, limit) = (&session.api, session.api.options.max_streams_per_caller);
        let mut by_caller = api.open_streams.by_caller();
        let open = by_caller.entry(caller.clone()).or_default();
        if *open >= limit {
            return Err(Code::TooManyStreams
                .because(format!("a caller may have {limit} streams and waits open; close some first")));
        }
        *open += 1;
        api.metrics.streams.inc();
        Ok(Self { api: api.clone(), caller })
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.api.metrics.streams.dec();
        let mut by_caller = self.api.open_streams.by_caller();
        if let Some(open) = by_caller.get_mut(&self.caller) {
            *open -= 1;
            if *open == 0 {
                by_caller.remove(&self.caller);
            }
        }
    }
}

impl Session {
    /// Passes the updates on while the caller has the access, and ends after the first error.
    pub(super) fn keep_checking<T: Send + 'static>(
        &self,
        need: Need,
        updates: impl Stream<Item = Result<T>> + Send + 'static,
    ) -> Updates<T> {
        let (session, slot, mut updates) = (self.clone(), Slot::take(self)?, updates.boxed());
        let guarded = try_stream! {
            let mut ended = pin!(async {
                tokio::select! {
                    () = slot.api.shutdown.cancelled() => Code::Resubscribe.because("this replica is shutting down; resubscribe"),
                    error = session.until_access_ends(&need) => error,
                }
            });
            loop {
                let next = tokio::select! {
                    biased;
                    error = &mut ended => Some(Err(error)),
                    update = updates.next() => update,
                };
                match next {
                    Some(update) => yield update?,
                    None => break,
                }
            }
        };
        Ok(guarded.boxed())
    }

    async fn until_access_ends(&self, need: &Need) -> crate::fleet::Error {
        if self.caller.is_none() {
            return std::future::pending().await;
        }
        loop {
            tokio::time::sleep(RECHECK_INTERVAL).await;
            if let Err(error) = Box::pin(self.recheck(need)).await {
                return error;
            }
        }
    }

    async fn recheck(&self, need: &Need) -> Result<()> {
        let session = self.renewed().await?;
        let (before, now) = match need {
            Need::Permission(permission) => return session.require(permission.clone()).await.map(drop),
            Need::Members { namespace, cluster } => {
                return session.require_members(namespace, cluster).await.map(drop);
            }
            Need::Listing(Some(namespace), _) => return session.visible(Some(namespace)).await.map(drop),
            Need::Listing(None, before) => (before, session.visible(None).await),
            Need::Providers(before) => (before, Ok(session.visible_to_providers().await?)),
        };
        // A namespace that has lost its last cluster is no longer visible, but is still allowed.
        match (session.may_list(before).await?, now) {
            (true, Err(_)) => Ok(()),
            (true, Ok(now)) if is_within(&now, before) => Ok(()),
            (_, now) => now.and(Err(
                Code::Resubscribe.because("the namespaces that you may see have changed; resubscribe")
            )),
        }
    }

    async fn may_list(&self, visible: &Visible) -> Result<bool> {
        let Visible::Only(namespaces) = visible else {
            return self.may(&Permission::ListClusters(None)).await;
        };
        for namespace in namespaces {
            if !self.may(&Permission::ListClusters(Some(namespace.clone()))).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn is_within(inner: &Visible, outer: &Visible) -> bool {
    match inner {
        Visible::All => *outer == Visible::All,
        Visible::Only(namespaces) => namespaces.iter().all(|namespace| outer.includes(namespace)),
    }
}

/// Server-sent events, with keep-alives and a plea to proxies not to buffer them.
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

pub fn accepts_event_stream(headers: &axum::http::HeaderMap) -> bool {
    headers
        .get(axum::http::header::ACCEPT)
        .and_then(|value| value.to_str().ok())
        .is_some_and(|accept| accept.contains("text/event-stream"))
}
