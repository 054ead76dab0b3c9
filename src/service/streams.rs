//! Every open stream is counted, has its access checked again every few seconds, and ends at shutdown.

use std::{
    pin::pin,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use async_stream::try_stream;
use foldhash::HashMap;
use futures::{Stream, StreamExt, stream::BoxStream};

use super::{Service, Session, permission::Permission, session::Grant};
use crate::{
    domain::object::Text,
    fleet::{Code, Result, Visible},
};

const RECHECK_INTERVAL: Duration = Duration::from_secs(5);

pub type Updates<T> = Result<BoxStream<'static, Result<T>>>;

#[derive(Default)]
pub struct OpenStreams(Mutex<HashMap<Text, usize>>);

impl OpenStreams {
    fn by_caller(&self) -> MutexGuard<'_, HashMap<Text, usize>> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

impl Service {
    pub fn open_stream_count(&self) -> usize {
        self.open_streams.by_caller().values().sum()
    }
}

/// Counts as one of a caller's open streams until it is dropped.
struct Slot {
    service: Arc<Service>,
    caller: Text,
}

impl Slot {
    fn take(session: &Session) -> Result<Self> {
        let caller = session.caller_name();
        let (service, limit) = (&session.service, session.service.max_streams_per_caller);
        let mut by_caller = service.open_streams.by_caller();
        let open = by_caller.entry(caller.clone()).or_default();
        if *open >= limit {
            return Err(Code::TooManyStreams
                .because(format!("a caller may have {limit} streams and waits open; close some first")));
        }
        *open += 1;
        Ok(Self { service: service.clone(), caller })
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut by_caller = self.service.open_streams.by_caller();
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
        grant: Grant,
        updates: impl Stream<Item = Result<T>> + Send + 'static,
    ) -> Updates<T> {
        let (session, slot, mut updates) = (self.clone(), Slot::take(self)?, updates.boxed());
        let guarded = try_stream! {
            let mut ended = pin!(async {
                tokio::select! {
                    () = slot.service.shutdown.cancelled() => Code::Resubscribe.because("this replica is shutting down; resubscribe"),
                    error = session.until_access_ends(&grant) => error,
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

    async fn until_access_ends(&self, grant: &Grant) -> crate::fleet::Error {
        if self.caller.is_none() {
            return std::future::pending().await;
        }
        loop {
            tokio::time::sleep(RECHECK_INTERVAL).await;
            if let Err(error) = Box::pin(self.recheck(grant)).await {
                return error;
            }
        }
    }

    async fn recheck(&self, grant: &Grant) -> Result<()> {
        let session = self.renewed().await?;
        let (before, now) = match grant {
            Grant::Permission(permission) => return session.require(permission.clone()).await.map(drop),
            Grant::Members { namespace, cluster } => {
                return session.require_cluster_members(namespace, cluster).await.map(drop);
            }
            Grant::Listing(Some(namespace), _) => return session.visible(Some(namespace)).await.map(drop),
            Grant::Listing(None, before) => (before, session.visible(None).await),
            Grant::Providers(before) => (before, Ok(session.visible_to_providers().await?)),
        };
        // `now` lacks a namespace that has lost its last cluster, so ask about each earlier one directly.
        let lost_access = !session.may_list(before).await?;
        let gained_access = now.as_ref().is_ok_and(|now| !is_within(now, before));
        if lost_access || gained_access {
            now?;
            return Err(
                Code::Resubscribe.because("the namespaces that you may see have changed; resubscribe")
            );
        }
        Ok(())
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
