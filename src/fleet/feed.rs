//! Every change of a member's conditions, in order. Unlike a state stream it cannot skip ahead,
//! so a reader that falls too far behind is told to subscribe again.

use std::sync::{Arc, Mutex, MutexGuard};

use async_graphql::SimpleObject;
use futures::{Stream, StreamExt, stream};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use utoipa::ToSchema;

use super::{Code, Fleet, Result, Visible};
use crate::domain::{
    answer::Condition,
    diagnosis::Conditions,
    object::{CLUSTER, GroupKind, Object, ObjectRef, Text},
    store::{ClusterTree, Index, Situation, TreeId},
};

/// How many objects' changes a reader may have unread. Readers share the queued values.
const BACKLOG: usize = 8192;

/// One condition of one object, before and after.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConditionChange {
    /// The object that has the condition.
    pub object: ObjectRef,
    /// The name of its Cluster.
    pub cluster: String,
    /// The condition's type.
    pub r#type: String,
    /// Null for a new condition, and in the initial state.
    pub previous: Option<Condition>,
    /// Null when the condition or its object is gone.
    pub current: Option<Condition>,
    /// It is part of the state at the start of the stream, not a change.
    pub initial: bool,
    /// Null while our view of its kind is current; else when we lost sight of it.
    pub stale_since: Option<Timestamp>,
}

#[derive(Clone, Debug, Default)]
pub struct ConditionFilter {
    pub namespace: Option<Text>,
    pub cluster: Option<Text>,
    pub kind: Option<String>,
    pub r#type: Option<String>,
}

/// A member at one moment, with what its conditions are read against.
pub struct Observed {
    object: Arc<Object>,
    tree: TreeId,
    situation: Situation,
    stale_since: Option<Timestamp>,
}

impl Observed {
    fn new(index: &Index, object: &Arc<Object>) -> Option<Self> {
        let tree = index.tree_of(object)?;
        let cluster = index.get(&tree.cluster_ref()?).map(|cluster| &**cluster);
        let stale_since = index.stale_since(|scope| scope.contains(object));
        Some(Self {
            situation: Situation::of(object, cluster, index),
            object: object.clone(),
            tree,
            stale_since,
        })
    }

    fn conditions(&self) -> Vec<Condition> {
        Conditions { object: &self.object, situation: self.situation }.unified()
    }

    fn change(
        &self,
        previous: Option<Condition>,
        current: Option<Condition>,
        initial: bool,
    ) -> Arc<ConditionChange> {
        Arc::new(ConditionChange {
            object: self.object.id.clone(),
            cluster: self.tree.cluster.as_deref().unwrap_or_default().into(),
            r#type: current
                .as_ref()
                .or(previous.as_ref())
                .map(|condition| condition.r#type.to_string())
                .unwrap_or_default(),
            previous,
            current,
            initial,
            // A change comes from the API server, even while the list that brings it is not over.
            stale_since: self.stale_since.filter(|_| initial),
        })
    }
}

struct Interest {
    filter: ConditionFilter,
    kinds: Option<Vec<GroupKind>>,
    visible: Visible,
}

impl Interest {
    fn in_object(&self, observed: &Observed) -> bool {
        (self.filter.cluster.is_none() || self.filter.cluster == observed.tree.cluster)
            && self.visible.covers(self.filter.namespace.as_ref(), &observed.tree.namespace)
            && self.kinds.as_ref().is_none_or(|kinds| kinds.iter().any(|kind| observed.object.id.is(kind)))
    }

    fn in_change(&self, change: &ConditionChange) -> bool {
        self.filter.r#type.as_ref().is_none_or(|r#type| r#type.eq_ignore_ascii_case(&change.r#type))
    }
}

type Batch = Arc<[Arc<ConditionChange>]>;
type Reader = (Arc<Interest>, mpsc::Sender<Batch>);

#[derive(Default)]
pub struct Feed {
    readers: Mutex<Vec<Reader>>,
}

impl Feed {
    fn readers(&self) -> MutexGuard<'_, Vec<Reader>> {
        self.readers.lock().expect("nothing panics under this lock")
    }

    /// `None` if nobody listens, or the object is no member.
    pub fn observe(&self, index: &Index, object: &Arc<Object>) -> Option<Observed> {
        if self.readers().is_empty() { None } else { Observed::new(index, object) }
    }

    /// The writer calls this while it holds the index, which is what keeps a new reader's start exact.
    pub fn publish(&self, before: Option<Observed>, after: Option<Observed>) {
        match (before, after) {
            (Some(before), Some(after))
                if before.object.uid == after.object.uid && before.tree == after.tree =>
            {
                self.send(&after, before.conditions(), after.conditions());
            }
            (before, after) => {
                before.inspect(|before| self.send(before, before.conditions(), Vec::new()));
                after.inspect(|after| self.send(after, Vec::new(), after.conditions()));
            }
        }
    }

    fn send(&self, observed: &Observed, mut before: Vec<Condition>, after: Vec<Condition>) {
        let mut changes = Vec::new();
        for current in after {
            let previous = before
                .iter()
                .position(|previous| previous.r#type == current.r#type)
                .map(|at| before.remove(at));
            let says = |c: &Condition| (c.status, c.reason.clone(), c.message.clone());
            if previous.as_ref().map(says) != Some(says(&current)) {
                changes.push(observed.change(previous, Some(current), false));
            }
        }
        changes.extend(before.into_iter().map(|previous| observed.change(Some(previous), None, false)));
        if changes.is_empty() {
            return;
        }
        let batch = Batch::from(changes);
        self.readers().retain(|(interest, batches_tx)| {
            let wanted =
                interest.in_object(observed) && batch.iter().any(|change| interest.in_change(change));
            if wanted { batches_tx.try_send(batch.clone()).is_ok() } else { !batches_tx.is_closed() }
        });
    }
}

impl Fleet {
    /// The matching conditions now, then each change.
    pub fn condition_changes(
        &self,
        filter: ConditionFilter,
        visible: Visible,
    ) -> Result<impl Stream<Item = Result<Arc<ConditionChange>>> + use<>> {
        self.view().require_listed(&CLUSTER, filter.namespace.as_ref(), None, false)?;
        let kinds = filter.kind.as_deref().map(|kind| self.kinds_named(kind)).transpose()?;
        let interest = Arc::new(Interest { filter, kinds, visible });
        let (batches_tx, mut batches_rx) = mpsc::channel(BACKLOG);

        let index = self.index();
        let candidates: Vec<_> = match interest.filter.namespace.clone().zip(interest.filter.cluster.clone())
        {
            Some((namespace, cluster)) => ClusterTree::gather(&index, &TreeId::new(namespace, cluster))
                .entries
                .iter()
                .map(|entry| entry.object.clone())
                .collect(),
            None => {
                let in_reach = |object: &&Arc<Object>| {
                    interest.filter.namespace.is_none() || object.id.namespace == interest.filter.namespace
                };
                index.objects().filter(in_reach).cloned().collect()
            }
        };
        let observed = candidates.iter().filter_map(|object| Observed::new(&index, object));
        let mut initial: Vec<_> = observed.filter(|observed| interest.in_object(observed)).collect();
        let mut readers = self.feed.readers();
        readers.retain(|(_, batches_tx)| !batches_tx.is_closed());
        readers.push((interest.clone(), batches_tx));
        drop((readers, index));

        initial.sort_by(|a, b| a.object.id.cmp(&b.object.id));
        let initial = initial.into_iter().map(|observed| {
            observed
                .conditions()
                .into_iter()
                .map(|condition| observed.change(None, Some(condition), true))
                .collect::<Batch>()
        });
        let batches =
            stream::iter(initial).chain(stream::poll_fn(move |context| batches_rx.poll_recv(context)));
        let changes = batches.flat_map(move |batch| {
            stream::iter(
                batch.iter().filter(|change| interest.in_change(change)).cloned().map(Ok).collect::<Vec<_>>(),
            )
        });
        let lagged = Code::Resubscribe
            .because("this reader fell too far behind, and changes were dropped; resubscribe");
        Ok(changes.chain(stream::iter([Err(lagged)])))
    }
}
