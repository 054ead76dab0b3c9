//! Dumps what a diagnosis reads, as a Kubernetes List that `--from-file` gives the same answers for.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Code, Fleet, Result};
use crate::domain::{
    object::{CLUSTER, Class, DEPLOYMENT, LinkRole, NAMESPACE, Object, Text, encode::encode, keys},
    providers::is_installed,
    store::{Coverage, Index, Scope, TreeId},
};

/// Raise it for a change that an older reader would misread, and keep reading the earlier ones.
pub const SNAPSHOT_FORMAT: u32 = 1;

/// What a snapshot has beyond its objects, under the List's key `capiStatus`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SnapshotHeader {
    pub format: u32,
    pub taken_at: Timestamp,
    /// How well each kind was seen, so that what could not be read is not taken as gone.
    pub coverage: Vec<(Scope, Coverage)>,
}

impl Fleet {
    /// One cluster, one namespace or everything, with the shared objects that they depend on.
    pub fn snapshot(&self, namespace: Option<&Text>, cluster: Option<&Text>) -> Result<Value> {
        let (view, index) = (self.view(), self.index());
        view.require_listed(&CLUSTER, namespace, cluster, false)?;
        let is_chosen = |id: &TreeId| {
            namespace.is_none_or(|it| *it == id.namespace)
                && (cluster.is_none() || cluster == id.cluster.as_ref())
        };
        let trees: Vec<_> = view.reports().filter(|(id, _)| is_chosen(id)).collect();
        if let Some(name) = cluster.filter(|_| trees.is_empty()) {
            return Err(
                Code::NotFound.because(format!("there is no Cluster {name}, and nothing is left of one"))
            );
        }

        let is_shared = |object: &&Object| match object.class {
            Class::Crd => {
                object.crd().is_some_and(|spec| view.catalog.kinds().contains(&spec.kind()))
                    || object.labels.has(keys::PROVIDER)
            }
            Class::Deployment => {
                namespace.is_none()
                    || object.id.namespace.as_ref() == namespace
                    || is_installed(&index, object)
            }
            Class::Installation | Class::Webhooks | Class::EndpointSlice => true,
            // A Secret is in the index only because a deletion depends on it.
            Class::Secret => {
                object.id.namespace.as_ref() == namespace
                    || namespace.is_none()
                    || has_controller(&index, object)
            }
            _ => false,
        };
        let mut pending: Vec<&Object> = index.objects().map(|object| &**object).filter(is_shared).collect();
        for (id, published) in trees {
            pending.extend(published.report.tree.entries.iter().map(|entry| &*entry.object));
            pending.extend(
                index.get(&NAMESPACE.named(None, id.namespace.clone())).map(|namespace| &**namespace),
            );
        }
        let mut objects = BTreeMap::new();
        while let Some(object) = pending.pop() {
            if objects.insert(&object.id, object).is_none() {
                let links = object
                    .links
                    .iter()
                    .filter(|link| link.role != LinkRole::Subject)
                    .map(|link| &link.target);
                let owners = object.owners.iter().map(|owner| &owner.id).filter(|id| !id.is(&CLUSTER));
                pending.extend(links.chain(owners).filter_map(|id| index.get(id)).map(|target| &**target));
                pending.extend(index.events(object));
            }
        }

        // Of the Clusters we have kept only those asked for, so the others are not known to be gone.
        let narrowed = |scope: &Scope| match namespace {
            Some(namespace) if scope.kind == *CLUSTER => {
                scope.namespace.as_ref().is_none_or(|it| it == namespace).then(|| Scope {
                    namespace: Some(namespace.clone()),
                    name: cluster.cloned(),
                    ..scope.clone()
                })
            }
            Some(namespace)
                if scope.name.is_none() && scope.namespace.as_ref().is_some_and(|it| it != namespace) =>
            {
                None
            }
            _ => Some(scope.clone()),
        };
        let coverage: BTreeMap<_, _> = index
            .coverages()
            .iter()
            .filter_map(|(scope, coverage)| Some((narrowed(scope)?, coverage.clone())))
            .collect();
        let header = SnapshotHeader {
            format: SNAPSHOT_FORMAT,
            taken_at: self.now(),
            coverage: coverage.into_iter().collect(),
        };
        Ok(
            json!({"apiVersion": "v1", "kind": "List", "capiStatus": header, "items": objects.into_values().map(encode).collect::<Value>()}),
        )
    }
}

fn has_controller(index: &Index, object: &Object) -> bool {
    index.of_kind(&DEPLOYMENT).any(|deployment| deployment.id.namespace == object.id.namespace)
}
