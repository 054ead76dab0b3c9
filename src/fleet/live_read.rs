//! Reads past every cache, with which a wait confirms its outcome before anyone acts on it.

use std::{collections::BTreeSet, time::Duration};

use futures::future::BoxFuture;
use moka::future::Cache;

use super::{Code, Fleet, Resource, Result};
use crate::domain::{
    object::{ObjectRef, Text},
    store::Lookup,
};

/// How long waits share the result of a read. It is less than the pause between two tries.
pub(super) const SHARED_FOR: Duration = Duration::from_millis(900);

/// A source's way to ask the API server itself. An error says why it could not.
pub trait LiveRead: Send + Sync {
    /// An object's UID, if it exists.
    fn uid(&self, resource: Resource, id: ObjectRef) -> BoxFuture<'_, LiveUid>;

    fn list(
        &self,
        resource: Resource,
        namespace: Text,
        only: LiveFilter,
    ) -> BoxFuture<'_, Result<Vec<LiveObject>, String>>;
}

type LiveUid = Result<Option<Text>, String>;

#[derive(Clone, Debug)]
pub enum LiveFilter {
    Named(Text),
    /// Those with this Cluster's label.
    OfCluster(Text),
}

#[derive(Clone, Debug)]
pub struct LiveObject {
    pub id: ObjectRef,
    pub uid: Text,
    pub generation: Option<u32>,
}

impl std::fmt::Debug for dyn LiveRead {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("LiveRead")
    }
}

/// Lets all who wait for one object share a read.
pub struct Confirmations(Cache<(ObjectRef, Option<Text>), LiveUid>);

impl Default for Confirmations {
    fn default() -> Self {
        Self(Cache::builder().time_to_live(SHARED_FOR).build())
    }
}

impl Fleet {
    /// The custom objects that the members of clusters with this name refer to or belong to, and that we take as gone.
    pub fn missing_references(&self, cluster: &Text) -> BTreeSet<ObjectRef> {
        let (view, index) = (self.view(), self.index());
        let reports =
            view.reports().filter(|(id, _)| id.cluster.as_ref() == Some(cluster)).map(|(_, it)| &it.report);
        let members = reports
            .flat_map(|report| report.tree.entries.iter().map(|entry| &entry.object).chain(&report.class));
        let targets = members.flat_map(|object| {
            object.links.iter().map(|link| &link.target).chain(object.owners.first().map(|owner| &owner.id))
        });
        let is_missing = |id: &&ObjectRef| !id.is_built_in() && matches!(index.lookup(id), Lookup::Absent);
        targets.filter(is_missing).map(|id| index.scoped(id)).collect()
    }

    /// Whether the object with this UID, or without one any object of this name, is gone. Ask only
    /// when the index does not have it.
    pub(super) async fn is_gone(&self, id: &ObjectRef, uid: Option<&Text>) -> Result<bool> {
        let view = self.view();
        view.require_listed(&id.group_kind(), id.namespace.as_ref(), Some(&id.name), true)?;
        // Without a live read, what the source has sent is all there is.
        let Some(read) = view.live_read.clone() else { return Ok(true) };
        let Some(resource) = view.resource(&id.group_kind()) else { return Ok(false) };
        drop(view);
        let key = (id.clone(), uid.cloned());
        let live = self.confirmations.0.get_with_by_ref(&key, read.uid(resource, id.clone())).await;
        // A UID never comes back, but a name can at any moment.
        if uid.is_none() && live == Ok(None) {
            self.confirmations.0.invalidate(&key).await;
        }
        let live =
            live.map_err(|why| Code::CannotTell.because(format!("cannot confirm that {id} is gone: {why}")))?;
        Ok(live.is_none() || uid.is_some_and(|uid| live.as_ref() != Some(uid)))
    }
}
