//! Confirms with the API server that an object is gone, before anyone acts on it.

use std::{sync::Arc, time::Duration};

use futures::future::BoxFuture;
use moka::future::Cache;

use super::{Code, Fleet, Resource, Result};
use crate::domain::object::{ObjectRef, Text};

/// Reads an object past every cache, and gives its UID if it exists, or why it could not be read.
#[derive(Clone)]
pub struct LiveRead(pub Arc<dyn Fn(Resource, ObjectRef) -> BoxFuture<'static, LiveUid> + Send + Sync>);

type LiveUid = Result<Option<Text>, String>;

impl std::fmt::Debug for LiveRead {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("LiveRead")
    }
}

/// Lets all who wait for one object share a read.
pub struct Confirmations(Cache<(ObjectRef, Option<Text>), LiveUid>);

impl Default for Confirmations {
    fn default() -> Self {
        Self(Cache::builder().time_to_live(Duration::from_millis(900)).build())
    }
}

impl Fleet {
    /// Whether the object with this UID, or without one any object of this name, is gone. Ask only
    /// when the index does not have it.
    pub(super) async fn is_gone(&self, id: &ObjectRef, uid: Option<&Text>) -> Result<bool> {
        let view = self.view();
        view.require_listed(&id.group_kind(), id.namespace.as_ref(), Some(&id.name), true)?;
        // Without a live read, what the source has sent is all there is.
        let Some(LiveRead(read)) = view.live_read.clone() else { return Ok(true) };
        let Some(resource) = view.resource(&id.group_kind()) else { return Ok(false) };
        drop(view);
        let key = (id.clone(), uid.cloned());
        let live = self.confirmations.0.get_with_by_ref(&key, read(resource, id.clone())).await;
        // A UID never comes back, but a name can at any moment.
        if uid.is_none() && live == Ok(None) {
            self.confirmations.0.invalidate(&key).await;
        }
        let live =
            live.map_err(|why| Code::CannotTell.because(format!("cannot confirm that {id} is gone: {why}")))?;
        Ok(live.is_none() || uid.is_some_and(|uid| live.as_ref() != Some(uid)))
    }
}
