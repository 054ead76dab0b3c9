//! Confirms with the API server that an object is gone, before anyone acts on it.

use std::{sync::Arc, time::Duration};

use futures::future::BoxFuture;
use moka::future::Cache;

use super::{Code, Fleet, Resource, Result};
use crate::domain::object::{ObjectRef, Text};

/// Reads an object past every cache, and gives its UID if it exists, or why it could not be read.
pub type LiveRead =
    Box<dyn Fn(Resource, ObjectRef) -> BoxFuture<'static, Result<Option<Text>, String>> + Send + Sync>;

/// Lets all who wait for one object share a read.
pub struct Confirmations(Cache<(ObjectRef, Option<Text>), Result<Option<Text>, String>>);

impl Default for Confirmations {
    fn default() -> Self {
        Self(Cache::builder().time_to_live(Duration::from_millis(900)).build())
    }
}

impl Fleet {
    /// A source that can read live objects says how. For the others, what they sent is all there is.
    pub fn set_live_read(&self, read: LiveRead) {
        self.live_read.get_or_init(|| read);
    }

    /// Whether the object with this UID, or without one any object of this name, is gone. Ask only
    /// when the index does not have it.
    pub(super) async fn is_gone(self: &Arc<Self>, id: &ObjectRef, uid: Option<&Text>) -> Result<bool> {
        let view = self.view();
        view.require_listed(&id.group_kind(), id.namespace.as_ref(), Some(&id.name), true)?;
        let Some((read, resource)) = self.live_read.get().zip(view.resource(&id.group_kind())) else {
            return Ok(self.live_read.get().is_none());
        };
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
