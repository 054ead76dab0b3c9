//! Every change of a member's conditions, in order. Unlike a state stream it cannot skip ahead,
//! so a subscriber that falls too far behind is told to subscribe again.

use std::sync::{Arc, Mutex, MutexGuard};

use futures::{Stream, StreamExt, stream};
use jiff::Timestamp;
use tokio::sync::mpsc;

use super::{Code, Fleet, Result, Visible};
use crate::domain::{
    answer::{Condition, ConditionChange},
    diagnosis::Conditions,
    object::{CLUSTER, GroupKind, Object, Pairs, Selector, Text},
    store::{ClusterTree, Index, Situation, TreeId},
};

/// How many objects' changes a subscriber may have unread. Subscribers share the queued values.
const BACKLOG: usize = 8192;

#[derive(Clone, Debug, Default)]
pub struct ConditionFilter {
    pub namespace: Option<Text>,
    pub label_selector: Selector,
    pub cluster: Option<Text>,
    pub kind: Option<String>,
    pub r#type: Option<String>,
}

/// A member at one moment, with what its conditions are read against.
#[derive(Clone)]
pub struct MemberState {
    object: Arc<Object>,
    tree: TreeId,
    /// Its Cluster's, or its own if that is gone.
    labels: Pairs,
    situation: Situation,
    stale_since: Option<Timestamp>,
}

impl MemberState {
    fn new(index: &Index, object: &Arc<Object>) -> Option<Self> {
        let tree = index.tree_of(object)?;
        let cluster = index.get(&tree.cluster_ref()?).map(|cluster| &**cluster);
        let stale_since = index.stale_since(|scope| scope.contains(object));
        Some(Self {
            situation: Situation::of(object, cluster, index),
            labels: cluster.unwrap_or(object).labels.clone(),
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
            // A change has just come from the API server, so only the initial state can be stale.
            stale_since: self.stale_since.filter(|_| initial),
        })
    }
}

struct Subscription {
    filter: ConditionFilter,
    kinds: Option<Vec<GroupKind>>,
    visible: Visible,
}

impl Subscription {
    fn wants_object(&self, observed: &MemberState) -> bool {
        (self.filter.cluster.is_none() || self.filter.cluster == observed.tree.cluster)
            && self.visible.covers(self.filter.namespace.as_ref(), &observed.tree.namespace)
            && self.filter.label_selector.matches(&observed.labels)
            && self.kinds.as_ref().is_none_or(|kinds| kinds.iter().any(|kind| observed.object.id.is(kind)))
    }

    fn wants_change(&self, change: &ConditionChange) -> bool {
        self.filter.r#type.as_ref().is_none_or(|r#type| r#type.eq_ignore_ascii_case(&change.r#type))
    }
}

type Batch = Arc<[Arc<ConditionChange>]>;
type Subscriber = (Arc<Subscription>, mpsc::Sender<Batch>);

#[derive(Default)]
pub struct Feed {
    subscribers: Mutex<Vec<Subscriber>>,
}

impl Feed {
    fn subscribers(&self) -> MutexGuard<'_, Vec<Subscriber>> {
        self.subscribers.lock().expect("nothing panics under this lock")
    }

    /// `None` if nobody listens, or the object is no member.
    pub fn observe(&self, index: &Index, object: &Arc<Object>) -> Option<MemberState> {
        if self.subscribers().is_empty() { None } else { MemberState::new(index, object) }
    }

    /// The writer calls this while it holds the index, so a new subscriber misses no change and gets none twice.
    pub fn publish(&self, index: &Index, before: Option<MemberState>, after: Option<MemberState>) {
        self.relabel_members(index, before.as_ref(), after.as_ref());
        match (before, after) {
            (Some(before), Some(after))
                if before.object.uid == after.object.uid && before.tree == after.tree =>
            {
                self.send(&after, before.conditions(), after.conditions(), |it| {
                    it.filter.label_selector.matches(&before.labels)
                });
                if before.labels != after.labels {
                    self.send_relabelled(&before, &after);
                }
            }
            (before, after) => {
                before.inspect(|before| self.send(before, before.conditions(), Vec::new(), |_| true));
                after.inspect(|after| self.send(after, Vec::new(), after.conditions(), |_| true));
            }
        }
    }

    /// A member's conditions leave the streams whose selector it no longer matches, and enter those that it now does.
    fn send_relabelled(&self, before: &MemberState, after: &MemberState) {
        self.send(before, before.conditions(), Vec::new(), |it| !it.wants_object(after));
        self.send(after, Vec::new(), after.conditions(), |it| !it.wants_object(before));
    }

    /// Follows up a change of a Cluster's labels for its other members.
    fn relabel_members(&self, index: &Index, before: Option<&MemberState>, after: Option<&MemberState>) {
        let Some(cluster) = after.or(before).filter(|it| it.object.id.is(&CLUSTER)) else { return };
        let earlier = before.map(|it| &it.labels);
        if earlier == after.map(|it| &it.labels)
            || self.subscribers().iter().all(|(it, _)| it.filter.label_selector.is_empty())
        {
            return;
        }
        let tree = ClusterTree::gather(index, &cluster.tree);
        let members = tree.entries.iter().filter(|entry| !entry.object.id.is(&CLUSTER));
        for member in members.filter_map(|entry| MemberState::new(index, &entry.object)) {
            let labels = earlier.unwrap_or(&member.object.labels).clone();
            self.send_relabelled(&MemberState { labels, ..member.clone() }, &member);
        }
    }

    fn send(
        &self,
        observed: &MemberState,
        mut before: Vec<Condition>,
        after: Vec<Condition>,
        is_for: impl Fn(&Subscription) -> bool,
    ) {
        let mut changes = Vec::new();
        for current in after {
            let previous = before
                .iter()
                .position(|previous| previous.r#type == current.r#type)
                .map(|at| before.remove(at));
            let content = |c: &Condition| (c.status, c.reason.clone(), c.message.clone());
            if previous.as_ref().map(content) != Some(content(&current)) {
                changes.push(observed.change(previous, Some(current), false));
            }
        }
        changes.extend(before.into_iter().map(|previous| observed.change(Some(previous), None, false)));
        if changes.is_empty() {
            return;
        }
        let batch = Batch::from(changes);
        self.subscribers().retain(|(subscription, batches_tx)| {
            let wanted = subscription.wants_object(observed)
                && is_for(subscription)
                && batch.iter().any(|change| subscription.wants_change(change));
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
        let subscription = Arc::new(Subscription { filter, kinds, visible });
        let (batches_tx, mut batches_rx) = mpsc::channel(BACKLOG);

        let index = self.locked_index();
        let candidates: Vec<_> =
            match subscription.filter.namespace.clone().zip(subscription.filter.cluster.clone()) {
                Some((namespace, cluster)) => ClusterTree::gather(&index, &TreeId::new(namespace, cluster))
                    .entries
                    .iter()
                    .map(|entry| entry.object.clone())
                    .collect(),
                None => {
                    let in_namespace = |object: &&Arc<Object>| {
                        subscription.filter.namespace.is_none()
                            || object.id.namespace == subscription.filter.namespace
                    };
                    index.objects().filter(in_namespace).cloned().collect()
                }
            };
        let observed = candidates.iter().filter_map(|object| MemberState::new(&index, object));
        let mut initial: Vec<_> = observed.filter(|observed| subscription.wants_object(observed)).collect();
        let mut subscribers = self.feed.subscribers();
        subscribers.retain(|(_, batches_tx)| !batches_tx.is_closed());
        subscribers.push((subscription.clone(), batches_tx));
        drop((subscribers, index));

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
                batch
                    .iter()
                    .filter(|change| subscription.wants_change(change))
                    .cloned()
                    .map(Ok)
                    .collect::<Vec<_>>(),
            )
        });
        let lagged = Code::Resubscribe
            .because("this reader fell too far behind, and changes were dropped; resubscribe");
        Ok(changes.chain(stream::iter([Err(lagged)])))
    }
}
