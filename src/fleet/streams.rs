//! State streams. Each starts with the current state, and a slow reader skips to the newest.

use std::{sync::Arc, time::Duration};

use async_stream::try_stream;
use futures::{Stream, TryStreamExt};
use imbl::{OrdMap, ordmap::DiffItem};
use tokio::sync::watch;

use super::{Code, Fleet, Result, View, Visible, page::Key, signals::TreeSignal};
use crate::domain::{
    answer::{ClusterUpdate, ClustersUpdate, DeletionsUpdate, Provider},
    object::Text,
    store::TreeId,
};

/// How often to try again while "gone" cannot be confirmed.
pub(super) const RECHECK: Duration = Duration::from_secs(1);
/// The most entries in one message of a list's stream.
const CHUNK: usize = 200;

/// One message of a list's stream, with the status of the whole list.
struct Delta<K, V, S> {
    initial: bool,
    more: bool,
    changed: Vec<V>,
    removed: Vec<K>,
    status: S,
}

impl Fleet {
    /// One Cluster until it is gone. A later Cluster of the same name does not continue the stream.
    pub fn watch_cluster(self: Arc<Self>, id: TreeId) -> impl Stream<Item = Result<ClusterUpdate>> {
        try_stream! {
            let target = id.cluster_ref().ok_or_else(|| Code::BadRequest.because("give the Cluster's name"))?;
            let mut signal = TreeSignal::new(&self, id);
            let mut uid: Option<Text> = None;
            loop {
                let cluster = self.view().clusters.get(&signal.id).cloned();
                if let Some(cluster) = cluster.filter(|cluster| uid.as_ref().is_none_or(|uid| **uid == **cluster.uid)) {
                    uid.get_or_insert_with(|| cluster.uid.as_str().into());
                    yield ClusterUpdate { gone: false, cluster: Some(cluster) };
                    signal.changed().await;
                    continue;
                }
                // Boxed, because an idle stream would otherwise carry room for the read.
                match Box::pin(self.is_gone(&target, uid.as_ref())).await {
                    Ok(true) => break,
                    Err(error) if uid.is_none() => Err(error)?,
                    _ => drop(tokio::time::timeout(RECHECK, signal.changed()).await),
                }
            }
            yield ClusterUpdate { gone: true, cluster: None };
        }
    }

    pub fn watch_clusters(
        self: Arc<Self>,
        namespace: Option<Text>,
        visible: Visible,
    ) -> impl Stream<Item = Result<ClustersUpdate>> {
        let changed_rx = self.signals.clusters.subscribe();
        let read = |view: &View, namespace: Option<&Text>, visible: &Visible| {
            Ok((view.clusters.clone(), view.summary(namespace, visible)?))
        };
        self.deltas(changed_rx, namespace, visible, read).map_ok(|delta| ClustersUpdate {
            initial: delta.initial,
            more: delta.more,
            changed: delta.changed,
            removed: delta.removed.iter().filter_map(TreeId::cluster_ref).collect(),
            summary: delta.status,
        })
    }

    pub fn watch_deletions(
        self: Arc<Self>,
        namespace: Option<Text>,
        visible: Visible,
    ) -> impl Stream<Item = Result<DeletionsUpdate>> {
        let changed_rx = self.signals.deletions.subscribe();
        let read = |view: &View, namespace: Option<&Text>, visible: &Visible| {
            view.require_deletions(namespace)?;
            Ok((view.deletions.clone(), view.stale_since(namespace, visible)))
        };
        self.deltas(changed_rx, namespace, visible, read).map_ok(|delta| DeletionsUpdate {
            initial: delta.initial,
            more: delta.more,
            changed: delta.changed,
            removed: delta.removed.into_iter().map(|(target, _)| target).collect(),
            stale_since: delta.status,
        })
    }

    pub fn watch_providers(self: Arc<Self>, visible: Visible) -> impl Stream<Item = Result<Vec<Provider>>> {
        let mut changed_rx = self.signals.providers.subscribe();
        try_stream! {
            let mut sent = None;
            loop {
                let providers = self.view().providers(&visible)?;
                if sent.as_ref() != Some(&providers) {
                    sent = Some(providers.clone());
                    yield providers;
                }
                let _ = changed_rx.changed().await;
            }
        }
    }

    /// Compares the map that was last sent with the newest, skipping the subtrees that they share.
    fn deltas<K: Key, V: Clone + PartialEq, S: Clone + PartialEq>(
        self: Arc<Self>,
        mut changed_rx: watch::Receiver<()>,
        namespace: Option<Text>,
        visible: Visible,
        read: impl Fn(&View, Option<&Text>, &Visible) -> Result<(OrdMap<K, V>, S)>,
    ) -> impl Stream<Item = Result<Delta<K, V, S>>> {
        try_stream! {
            let (mut sent, mut sent_status) = (OrdMap::new(), None);
            loop {
                let (newest, status) = read(&self.view(), namespace.as_ref(), &visible)?;
                let is_shown = |key: &K| key.namespace().is_some_and(|of_key| visible.covers(namespace.as_ref(), of_key));
                let (mut changed, mut removed) = (Vec::new(), Vec::new());
                for difference in sent.diff(&newest) {
                    match difference {
                        DiffItem::Add(key, value) | DiffItem::Update { new: (key, value), .. } if is_shown(key) => changed.push(value.clone()),
                        DiffItem::Remove(key, _) if is_shown(key) => removed.push(key.clone()),
                        _ => {}
                    }
                }
                sent = newest;
                let mut more = !changed.is_empty() || !removed.is_empty() || sent_status.as_ref() != Some(&status);
                while more {
                    let chunk = changed.drain(..changed.len().min(CHUNK)).collect();
                    more = !changed.is_empty();
                    let initial = sent_status.replace(status.clone()).is_none();
                    yield Delta { initial, more, changed: chunk, removed: std::mem::take(&mut removed), status: status.clone() };
                }
                let _ = changed_rx.changed().await;
            }
        }
    }
}
