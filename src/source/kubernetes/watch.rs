//! One kind's reflector, with the checks that tell when it is current.

use std::{pin::pin, sync::Arc, time::Duration};

use futures::{Stream, StreamExt, TryStreamExt};
use jiff::Timestamp;
use kube::runtime::{
    reflector::{self, Lookup as _, Store, reflector},
    watcher::{self, Event, watcher},
};
use tokio::{
    sync::Notify,
    time::{Instant, sleep, sleep_until},
};

use super::{
    LiveSource,
    backoff::Backoff,
    watch_client::HEAD_START,
    wire::{self, Stored, Wire},
};
use crate::{
    domain::{
        object::{CLUSTER, CRD, Class, LinkRole, keys},
        store::{Gap, GapReason, Scope},
    },
    fleet::{Change, Resource},
};

/// A watch is opened anew this often, which is also when withdrawn access shows.
const WATCH_SECONDS: u32 = 55;
/// A reopened watch catches up, or fails with 410, within this time.
const SETTLING: Duration = Duration::from_millis(400);
/// The watcher retries some errors from the same resourceVersion for ever; a new list gets past them.
const FAILURES_BEFORE_RELIST: u32 = 3;
/// Once a gap is reported, the first answers go out without that kind. So a brief failure is retried first.
const FAILURES_BEFORE_FIRST_GAP: u32 = 2;
/// How long a routine relist may take before the kind counts as stale.
const RELIST_PATIENCE: Duration = Duration::from_secs(5);

/// Events have no watch cache and so no bookmarks. A quiet watch of them expires whenever etcd compacts.
fn is_routine_expiry(scope: &Scope, error: &watcher::Error) -> bool {
    Class::of(&scope.kind) == Class::Event
        && matches!(error, watcher::Error::WatchError(status) if status.code == 410)
}

impl LiveSource {
    /// Returns only if CRDs may not be listed, so that discovery can take over.
    pub(super) async fn watch(&self, scope: &Scope, resource: &Resource) {
        let (opened, relist) = (Arc::new(Notify::new()), Notify::new());
        let mut backoff = Backoff::new();
        let client = self.watch_client(opened.clone());
        let api = wire::api(client, resource, scope.namespace.as_ref());
        let mut silence_rx = self.silence_tx.subscribe();
        let (mut listed, mut lost) = (false, None::<Gap>);
        // A gap that we report only if the relist has not finished by that instant.
        let mut deferred: Option<(Instant, Gap, Timestamp)> = None;
        if let Some(objects) = self.first_list(&api, scope, resource).await {
            let (gap, since) =
                (Gap::new(GapReason::Interrupted, "the kind is being listed again"), Timestamp::now());
            self.send(Change::Listed(scope.clone(), objects)).await;
            sleep(HEAD_START).await;
            (listed, deferred) = (true, Some((Instant::now() + RELIST_PATIENCE, gap, since)));
        }

        let (store, writer) = reflector::store();
        let config = self.config(scope).await;
        let mut events = pin!(reflector(writer, self.records(api, config, resource, &store, &relist)));
        let mut settled_at: Option<Instant> = None;
        loop {
            let deferred_until = deferred.as_ref().map(|(until, ..)| *until);
            let mut is_routine = false;
            let (gap, since) = tokio::select! {
                event = events.next() => match event.expect("a watcher never ends") {
                    Ok(event) => {
                        if matches!(event, Event::InitDone) {
                            (listed, lost, deferred) = (true, None, None);
                        }
                        self.forward(scope, event, &store).await;
                        continue;
                    }
                    Err(error) => {
                        let gap = self.connection.explain_watch(&error, resource);
                        if matches!(error, watcher::Error::WatchError(_)) && backoff.failures >= FAILURES_BEFORE_RELIST {
                            relist.notify_one();
                        }
                        is_routine = is_routine_expiry(scope, &error) && lost.is_none() && deferred.is_none();
                        (gap, None)
                    }
                },
                () = opened.notified() => {
                    settled_at = Some(Instant::now() + SETTLING);
                    continue;
                }
                () = sleep_until(settled_at.unwrap_or_else(Instant::now)), if settled_at.is_some() => {
                    settled_at = None;
                    backoff.reset();
                    if lost.take().is_some() {
                        tracing::info!(kind = %scope.kind, "the watch is current again");
                        self.send(Change::Resumed(scope.clone())).await;
                    }
                    continue;
                }
                () = sleep_until(deferred_until.unwrap_or_else(Instant::now)), if deferred.is_some() => {
                    let (_, gap, since) = deferred.take().expect("checked by the branch's condition");
                    self.report(scope, gap, Some(since), &mut lost).await;
                    continue;
                }
                Ok(()) = silence_rx.changed() => match *silence_rx.borrow_and_update() {
                    // The watch's own error says more than "it does not answer".
                    Some(since) => (lost.clone().unwrap_or_else(|| self.connection.silent()), Some(since)),
                    None => continue,
                },
            };
            if scope.kind == *CRD && gap.reason == GapReason::Forbidden && !listed {
                return;
            }
            // Whatever was opened before this failure no longer counts.
            (settled_at, deferred) = (None, None);
            let _ = futures::poll!(pin!(opened.notified()));
            let may_be_brief = !listed && scope.kind != *CRD && gap.reason == GapReason::Interrupted;
            if is_routine {
                deferred = Some((Instant::now() + RELIST_PATIENCE, gap, Timestamp::now()));
            } else if !may_be_brief || backoff.failures >= FAILURES_BEFORE_FIRST_GAP {
                self.report(scope, gap, since, &mut lost).await;
            }
            backoff.wait().await;
        }
    }

    /// Tells the engine and the log of a gap, unless it is the one they already know.
    pub(super) async fn report(
        &self,
        scope: &Scope,
        gap: Gap,
        since: Option<Timestamp>,
        known: &mut Option<Gap>,
    ) {
        if known.as_ref() != Some(&gap) {
            tracing::warn!(kind = %scope.kind, namespace = scope.namespace.as_deref(), "{}", gap.message);
            *known = Some(gap.clone());
            self.send(Change::Lost(scope.clone(), gap, since.unwrap_or_else(Timestamp::now))).await;
        }
    }

    async fn config(&self, scope: &Scope) -> watcher::Config {
        let mut config = watcher::Config::default().timeout(WATCH_SECONDS);
        // For one cluster, list from the API server's watch cache, as the controllers do. That spares the server
        // from decoding the whole namespace. The Cluster and every absence are still read from etcd.
        if self.options.limits.only_cluster.is_some() && !scope.kind.is_built_in() && scope.kind != *CLUSTER {
            config = watcher::Config { page_size: None, ..config.any_semantic() };
        }
        match Class::of(&scope.kind) {
            // A CRD's schemas take hundreds of kilobytes.
            Class::Crd => config.page_size(50),
            Class::Deployment => config.labels(keys::PROVIDER),
            _ => watcher::Config { label_selector: self.watch_selector(scope).await, ..config },
        }
    }

    /// The watcher's events as compact records. An unchanged object keeps the record that we have.
    fn records(
        &self,
        api: kube::Api<Wire>,
        config: watcher::Config,
        resource: &Resource,
        store: &Store<Stored>,
        relist: &Notify,
    ) -> impl Stream<Item = watcher::Result<Event<Stored>>> {
        let decode = move |wire: Wire| {
            let object = self.decode(resource, &wire)?;
            let is_about_custom_object =
                object.link(LinkRole::Subject).is_some_and(|subject| !subject.is_built_in());
            if object.class == Class::Event && !is_about_custom_object {
                return None;
            }
            let record = Stored(Arc::new(object));
            Some(
                store
                    .get(&record.to_object_ref(()))
                    .filter(|known| known.0 == record.0)
                    .map_or(record, |known| Stored::clone(&known)),
            )
        };
        let attempts = futures::stream::repeat(())
            .flat_map(move |()| watcher(api.clone(), config.clone()).take_until(relist.notified()));
        attempts.try_filter_map(move |event| {
            std::future::ready(Ok(match event {
                Event::Apply(wire) => decode(wire).map(Event::Apply),
                Event::Delete(wire) => decode(wire).map(Event::Delete),
                Event::InitApply(wire) => decode(wire).map(Event::InitApply),
                Event::Init => Some(Event::Init),
                Event::InitDone => Some(Event::InitDone),
            }))
        })
    }

    /// A list counts only once it is whole; the engine then works out what vanished meanwhile.
    async fn forward(&self, scope: &Scope, event: Event<Stored>, store: &Store<Stored>) {
        let change = match event {
            Event::Apply(Stored(object)) => Change::Applied(object),
            Event::Delete(Stored(object)) => Change::Deleted(object.id.clone()),
            Event::InitDone => {
                Change::Listed(scope.clone(), store.state().iter().map(|stored| stored.0.clone()).collect())
            }
            Event::Init | Event::InitApply(_) => return,
        };
        self.send(change).await;
    }
}
