//! State streams. Each starts with the current state, and a slow reader skips to the newest.

use std::{sync::Arc, time::Duration};

use async_stream::try_stream;
use futures::Stream;
use imbl::{OrdMap, ordmap::DiffItem};
use jiff::Timestamp;
use tokio::sync::watch;

use super::{Code, Fleet, Result, Selection, View, Visible, page::Key, signals::TreeSignal};
use crate::domain::{
    answer::{Cluster, ClusterUpdate, ClustersUpdate, Deletion, DeletionsUpdate, Provider, Summary},
    object::{ObjectRef, Selector, Text},
    store::TreeId,
};

/// How often to try again while "gone" cannot be confirmed.
pub(super) const RECHECK: Duration = Duration::from_secs(1);
/// The most entries in one message of a list's stream.
const CHUNK: usize = 200;

/// One message of a list's stream, with the status of the whole list.
pub struct Delta<T, S> {
    pub initial: bool,
    pub more: bool,
    pub changed: Vec<ChangedRow<T>>,
    pub removed: Vec<ObjectRef>,
    pub status: S,
}

pub struct ChangedRow<T> {
    /// What the reader has of it so far.
    pub previous: Option<Arc<T>>,
    pub current: Arc<T>,
}

impl From<Delta<Cluster, Summary>> for ClustersUpdate {
    fn from(Delta { initial, more, changed, removed, status }: Delta<Cluster, Summary>) -> Self {
        let changed = changed.into_iter().map(|row| row.current).collect();
        Self { initial, more, changed, removed, summary: status }
    }
}

impl From<Delta<Deletion, Option<Timestamp>>> for DeletionsUpdate {
    fn from(Delta { initial, more, changed, removed, status }: Delta<Deletion, Option<Timestamp>>) -> Self {
        let changed = changed.into_iter().map(|row| row.current).collect();
        Self { initial, more, changed, removed, stale_since: status }
    }
}

/// What sets one list's stream apart from another's.
struct List<K, T, S> {
    read: ReadList<K, T, S>,
    /// Leaves out the rows of other labels, if `read` has not.
    matches: fn(&T, &Selector) -> bool,
    /// Whether a reader would see no difference between two unequal rows.
    looks_same: fn(&T, &T) -> bool,
}

type Rows<K, T> = OrdMap<K, Arc<T>>;
type ReadList<K, T, S> = fn(&View, &Selection, &Visible) -> Result<(Rows<K, T>, S)>;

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

    /// `with_members` also counts a Cluster as changed if only one of its members has.
    pub fn watch_clusters(
        self: Arc<Self>,
        selection: Selection,
        visible: Visible,
        with_members: bool,
    ) -> impl Stream<Item = Result<Delta<Cluster, Summary>>> {
        let changed_rx = self.signals.clusters.subscribe();
        let list = List {
            read: |view, selection, visible| {
                Ok((view.clusters.clone(), view.summary_of(selection, visible)?))
            },
            matches: Cluster::matches,
            looks_same: if with_members { |_, _| false } else { Cluster::has_same_fields },
        };
        self.deltas(changed_rx, selection, visible, list)
    }

    /// The status is the time since which the list has been stale.
    pub fn watch_deletions(
        self: Arc<Self>,
        selection: Selection,
        visible: Visible,
    ) -> impl Stream<Item = Result<Delta<Deletion, Option<Timestamp>>>> {
        // A Cluster's labels can change while its deletions do not.
        let signal = if selection.label_selector.is_empty() {
            &self.signals.deletions
        } else {
            &self.signals.clusters
        };
        let changed_rx = signal.subscribe();
        let read = |view: &View, selection: &Selection, visible: &Visible| {
            let (namespace, selector) = (selection.namespace.as_ref(), &selection.label_selector);
            view.require_deletions(namespace)?;
            let rows = if selector.is_empty() {
                view.deletions.clone()
            } else {
                let chosen = View::within(&view.deletions, namespace, visible)
                    .filter(|(key, _)| view.selects(selector, *key));
                chosen.map(|(key, deletion)| (key.clone(), deletion.clone())).collect()
            };
            Ok((rows, view.stale_since(namespace, visible)))
        };
        self.deltas(
            changed_rx,
            selection,
            visible,
            List { read, matches: |_, _| true, looks_same: |_, _| false },
        )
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
    fn deltas<K: Key, T: PartialEq, S: Clone + PartialEq>(
        self: Arc<Self>,
        mut changed_rx: watch::Receiver<()>,
        selection: Selection,
        visible: Visible,
        list: List<K, T, S>,
    ) -> impl Stream<Item = Result<Delta<T, S>>> {
        try_stream! {
            let (mut sent, mut sent_status) = (OrdMap::new(), None);
            loop {
                let (newest, status) = (list.read)(&self.view(), &selection, &visible)?;
                let (mut changed, mut removed) = list.differences(&sent, &newest, &selection, &visible);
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

impl<K: Key, T: PartialEq, S> List<K, T, S> {
    /// The rows that have entered the selection or changed in it, and those that have left it.
    fn differences(
        &self,
        sent: &Rows<K, T>,
        newest: &Rows<K, T>,
        selection: &Selection,
        visible: &Visible,
    ) -> (Vec<ChangedRow<T>>, Vec<ObjectRef>) {
        let (mut changed, mut removed) = (Vec::new(), Vec::new());
        for difference in sent.diff(newest) {
            let (key, previous, current) = match difference {
                DiffItem::Add(key, row) => (key, None, Some(row)),
                DiffItem::Update { old: (_, previous), new: (key, row) } => (key, Some(previous), Some(row)),
                DiffItem::Remove(key, previous) => (key, Some(previous), None),
            };
            if !key.namespace().is_some_and(|of_key| visible.covers(selection.namespace.as_ref(), of_key)) {
                continue;
            }
            let matches = |row: &&Arc<T>| (self.matches)(row, &selection.label_selector);
            match (previous.filter(matches), current.filter(matches)) {
                (Some(previous), Some(current)) if (self.looks_same)(previous, current) => {}
                (previous, Some(current)) => {
                    changed.push(ChangedRow { previous: previous.cloned(), current: current.clone() })
                }
                (Some(_), None) => removed.extend(key.object()),
                (None, None) => {}
            }
        }
        (changed, removed)
    }
}
