//! Checks that a diagnosis has seen the latest specs. A wait that starts straight after `kubectl apply` would
//! otherwise be met by the state from before it.

use std::{collections::BTreeMap, sync::Arc};

use futures::future::try_join_all;
use moka::future::Cache;
use tokio::time::Instant;

use super::{Code, Fleet, LiveFilter, LiveRead, Published, Result, View, live_read::SHARED_FOR};
use crate::domain::{
    diagnosis::Report,
    object::{
        Class, GroupKind, LinkRole, MACHINE, MACHINE_DEPLOYMENT, MACHINE_POOL, MACHINE_SET, Object,
        ObjectRef, Text, keys,
    },
    store::{Lookup, Scope, TreeId},
};

/// Which objects an outcome rests on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Depth {
    Object(ObjectRef),
    /// The Cluster, its ClusterClass, its control plane and its worker groups.
    Groups,
    /// Those, and its Machines.
    Machines,
}

/// The result of comparing one report with the API server.
#[derive(Clone)]
struct Comparison {
    of: Arc<Published>,
    started: Instant,
    behind: Result<Option<ObjectRef>, String>,
}

/// Lets all who wait for one cluster share a comparison.
pub struct Comparisons(Cache<(TreeId, Depth), Comparison>);

impl Default for Comparisons {
    fn default() -> Self {
        Self(Cache::builder().time_to_live(SHARED_FOR).build())
    }
}

/// One list request.
struct Query {
    kind: GroupKind,
    namespace: Text,
    only: LiveFilter,
}

impl Query {
    fn of_object(id: &ObjectRef) -> Option<Self> {
        Some(Self {
            kind: id.group_kind(),
            namespace: id.namespace.clone()?,
            only: LiveFilter::Named(id.name.clone()),
        })
    }

    fn matches(&self, object: &Object) -> bool {
        let is_chosen = match &self.only {
            LiveFilter::Named(name) => object.id.name == *name,
            LiveFilter::OfCluster(name) => object.labels.get(keys::CLUSTER_NAME) == Some(name),
        };
        is_chosen && object.id.is(&self.kind) && object.id.namespace.as_ref() == Some(&self.namespace)
    }

    /// Of a kind that we do not read, the diagnosis has nothing to compare, and says so itself.
    fn is_read(&self, view: &View) -> bool {
        let name = if let LiveFilter::Named(name) = &self.only { Some(name.clone()) } else { None };
        let scope = Scope { kind: self.kind.clone(), namespace: Some(self.namespace.clone()), name };
        matches!(view.catalog.absence(&scope), Lookup::Absent)
    }
}

fn queries(report: &Report, depth: &Depth) -> Vec<Query> {
    if let Depth::Object(id) = depth {
        return Query::of_object(id).into_iter().collect();
    }
    let Some(cluster) = report.tree.cluster() else { return Vec::new() };
    let linked =
        [LinkRole::ClusterClass, LinkRole::ControlPlane].into_iter().filter_map(|role| cluster.link(role));
    // Cluster API's webhooks label every worker group, but one can lose its label later.
    let unlabelled = report.tree.entries.iter().map(|entry| &entry.object).filter(|object| {
        object.class.is_counted() && object.class != Class::Machine && !object.labels.has(keys::CLUSTER_NAME)
    });
    let named = linked.chain([&cluster.id]).chain(unlabelled.map(|object| &object.id));
    let machines = (*depth == Depth::Machines).then_some(&*MACHINE);
    let labelled =
        [&*MACHINE_DEPLOYMENT, &MACHINE_SET, &MACHINE_POOL].into_iter().chain(machines).map(|kind| Query {
            kind: kind.clone(),
            namespace: report.tree.id.namespace.clone(),
            only: LiveFilter::OfCluster(cluster.id.name.clone()),
        });
    named.filter_map(Query::of_object).chain(labelled).collect()
}

impl Fleet {
    /// An object that is new, gone or has a newer spec than in this report. The read begins after `not_before`.
    pub(super) async fn cache_lag(
        &self,
        published: &Arc<Published>,
        depth: Depth,
        not_before: Instant,
    ) -> Result<Option<ObjectRef>> {
        // Without a live read, what the source has sent is all there is.
        let Some(read) = self.view().live_read.clone() else { return Ok(None) };
        let key = (published.report.tree.id.clone(), depth.clone());
        let is_unfit = |known: &Comparison| !Arc::ptr_eq(&known.of, published) || known.started < not_before;
        // A comparison that was already under way when we asked can be unfit too.
        loop {
            let compare = async {
                let started = Instant::now();
                let behind = self.compare(&*read, &published.report, &depth).await;
                Comparison { of: published.clone(), started, behind }
            };
            let entry = self.comparisons.0.entry_by_ref(&key).or_insert_with_if(compare, is_unfit).await;
            if !is_unfit(entry.value()) {
                let unconfirmed = |why| {
                    Code::CannotTell
                        .because(format!("cannot confirm that we have seen the latest change: {why}"))
                };
                return entry.into_value().behind.map_err(unconfirmed);
            }
        }
    }

    async fn compare(
        &self,
        read: &dyn LiveRead,
        report: &Report,
        depth: &Depth,
    ) -> Result<Option<ObjectRef>, String> {
        let view = self.view();
        let mut queries = queries(report, depth);
        queries.retain(|query| query.is_read(&view));
        let lists: Vec<_> = queries
            .iter()
            .filter_map(|query| {
                Some(read.list(view.resource(&query.kind)?, query.namespace.clone(), query.only.clone()))
            })
            .collect();
        let lists = try_join_all(lists).await?;

        let objects = report.tree.entries.iter().map(|entry| &entry.object).chain(&report.class);
        let mut diagnosed: BTreeMap<_, _> = objects
            .filter(|object| queries.iter().any(|query| query.matches(object)))
            .map(|object| (&object.id, object))
            .collect();
        for live in lists.into_iter().flatten() {
            let is_seen = match diagnosed.remove(&live.id) {
                Some(object) => object.uid == live.uid && object.generation >= live.generation,
                // Its label and its spec can name different clusters.
                None => self
                    .tree_of(&live.id)
                    .is_some_and(|tree| tree.cluster.is_some() && tree != report.tree.id),
            };
            if !is_seen {
                return Ok(Some(live.id));
            }
        }
        Ok(diagnosed.into_keys().next().cloned())
    }
}
