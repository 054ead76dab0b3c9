//! The types that let kube's watcher and reflector carry our compact records.

use std::{borrow::Cow, sync::Arc};

use kube::{
    Api, Client,
    api::{ApiResource, GroupVersionKind, ObjectMeta},
    core::DynamicResourceScope,
    runtime::reflector::Lookup,
};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::{
    domain::object::{Object, Text},
    fleet::Resource,
};

/// An object's JSON as it arrived. Reading one cannot fail, since that would lose its whole page.
#[derive(Clone)]
pub struct Wire {
    /// Only the resourceVersion, which the watcher resumes from.
    meta: ObjectMeta,
    pub json: Box<RawValue>,
}

impl std::fmt::Debug for Wire {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Wire").finish_non_exhaustive()
    }
}

impl<'de> Deserialize<'de> for Wire {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Head {
            metadata: Metadata,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Metadata {
            resource_version: String,
        }
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let resource_version =
            serde_json::from_str::<Head>(json.get()).ok().map(|head| head.metadata.resource_version);
        Ok(Self { meta: ObjectMeta { resource_version, ..ObjectMeta::default() }, json })
    }
}

impl kube::Resource for Wire {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        resource.kind.as_str().into()
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        resource.group.as_str().into()
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        resource.version.as_str().into()
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        resource.plural.as_str().into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.meta
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.meta
    }
}

pub fn api(client: Client, resource: &Resource, namespace: Option<&Text>) -> Api<Wire> {
    let gvk = GroupVersionKind::gvk(&resource.kind.group, &resource.version, &resource.kind.kind);
    let resource = ApiResource::from_gvk_with_plural(&gvk, &resource.plural);
    match namespace {
        Some(namespace) => Api::namespaced_with(client, namespace, &resource),
        None => Api::all_with(client, &resource),
    }
}

/// A record in a reflector's store, shared with the index. A store holds one kind, so its keys
/// need only a namespace and a name.
#[derive(Clone)]
pub struct Stored(pub Arc<Object>);

impl Lookup for Stored {
    type DynamicType = ();

    fn kind((): &()) -> Cow<'_, str> {
        Cow::default()
    }

    fn group((): &()) -> Cow<'_, str> {
        Cow::default()
    }

    fn version((): &()) -> Cow<'_, str> {
        Cow::default()
    }

    fn plural((): &()) -> Cow<'_, str> {
        Cow::default()
    }

    fn name(&self) -> Option<Cow<'_, str>> {
        Some((*self.0.id.name).into())
    }

    fn namespace(&self) -> Option<Cow<'_, str>> {
        self.0.id.namespace.as_deref().map(Cow::from)
    }

    fn resource_version(&self) -> Option<Cow<'_, str>> {
        None
    }

    fn uid(&self) -> Option<Cow<'_, str>> {
        None
    }
}
