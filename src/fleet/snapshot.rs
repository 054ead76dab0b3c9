//! Dumps what a diagnosis reads, as a Kubernetes List that `--from-file` gives the same answers for.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Code, Fleet, Result, Visible};
use crate::domain::{
    object::{
        CLUSTER, Class, DEPLOYMENT, LinkRole, NAMESPACE, Object, ObjectRef, SECRET, Text, encode::encode,
        keys,
    },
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
    /// The `--stuck-after` that it was taken with. Older snapshots do not say.
    pub stuck_after: Option<SignedDuration>,
    /// How well each kind was seen, so that what could not be read is not taken as gone.
    pub coverage: Vec<(Scope, Coverage)>,
}

impl Fleet {
    /// One cluster, one namespace or everything, with the shared objects that they depend on.
    pub fn snapshot(
        &self,
        namespace: Option<&Text>,
        cluster: Option<&Text>,
        with_logs: bool,
    ) -> Result<Value> {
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

        let kinds = view.catalog.kinds();
        let is_here = |object: &Object| namespace.is_none() || object.id.namespace.as_ref() == namespace;
        let is_shared = |object: &&Object| match object.class {
            Class::Crd => {
                object.crd().is_some_and(|spec| kinds.contains(&spec.kind()))
                    || object.labels.has(keys::PROVIDER)
            }
            Class::Deployment => is_here(object) || is_installed(&index, object),
            Class::Installation | Class::Webhooks | Class::EndpointSlice => true,
            Class::Secret => is_here(object),
            Class::Namespace => object.is_deleting() && namespace.is_none_or(|it| *it == object.id.name),
            _ => false,
        };
        let mut roots: Vec<&Object> = index.objects().map(|object| &**object).filter(is_shared).collect();
        for (id, published) in trees {
            roots.extend(published.report.tree.entries.iter().map(|entry| &*entry.object));
            roots.extend(index.get(&NAMESPACE.named(None, id.namespace.clone())).map(|it| &**it));
        }
        let mut objects = with_dependencies(&index, roots);
        if with_logs {
            let entries: Vec<_> =
                objects.iter().flat_map(|object| index.log_entries(&object.id)).map(Cow::Borrowed).collect();
            objects.extend(entries);
        }
        let mut coverage: BTreeMap<_, _> = index.coverages().clone().into_iter().collect();
        if let Some(namespace) = namespace {
            let named: BTreeSet<_> = objects
                .iter()
                .flat_map(|object| targets(&index, object))
                .map(|id| Scope::only(&id))
                .collect();
            let matters = |scope: &Scope| match Class::of(&scope.kind) {
                _ if scope.name.is_none() => view.concerns(scope, Some(namespace), &Visible::All),
                Class::Deployment | Class::EndpointSlice | Class::LogEntry => true,
                Class::Namespace => scope.name.as_ref() == Some(namespace),
                _ => scope.namespace.as_ref() == Some(namespace) || named.contains(scope),
            };
            coverage = coverage
                .into_iter()
                .filter(|(scope, _)| matters(scope))
                .map(|(scope, coverage)| (narrowed(scope, namespace, cluster), coverage))
                .collect();
            hide_foreign_secrets(namespace, &mut objects, &mut coverage);
        }
        let header = SnapshotHeader {
            format: SNAPSHOT_FORMAT,
            taken_at: self.now(),
            stuck_after: Some(self.stuck_after),
            coverage: coverage.into_iter().collect(),
        };
        let items: Value = objects.iter().map(|object| encode(object)).collect();
        Ok(json!({"apiVersion": "v1", "kind": "List", "capiStatus": header, "items": items}))
    }
}

/// These objects with their owners, their Events and all that they refer to, in order.
fn with_dependencies<'a>(index: &'a Index, mut pending: Vec<&'a Object>) -> Vec<Cow<'a, Object>> {
    let mut objects = BTreeMap::new();
    while let Some(object) = pending.pop() {
        if objects.insert(&object.id, object).is_none() {
            let owners = object.owners.iter().map(|owner| owner.id.clone()).filter(|id| !id.is(&CLUSTER));
            let ids = targets(index, object).into_iter().chain(owners);
            pending.extend(ids.filter_map(|id| index.get(&id)).map(|target| &**target));
            pending.extend(index.events(object));
        }
    }
    objects.into_values().map(Cow::Borrowed).collect()
}

/// What an object's references can stand for. A Secret with no namespace is in that of a controller.
fn targets(index: &Index, object: &Object) -> Vec<ObjectRef> {
    let mut ids = Vec::new();
    for link in object.links.iter().filter(|link| link.role != LinkRole::Subject) {
        if link.target.is(&SECRET) && link.target.namespace.is_none() {
            let namespaces = index.of_kind(&DEPLOYMENT).map(|deployment| deployment.id.namespace.clone());
            ids.extend(namespaces.map(|namespace| ObjectRef { namespace, ..link.target.clone() }));
        } else {
            ids.push(index.scoped(&link.target));
        }
    }
    ids
}

/// The snapshot has only the Clusters that were asked for, so it must not claim that the others are gone.
fn narrowed(scope: Scope, namespace: &Text, cluster: Option<&Text>) -> Scope {
    if scope.kind != *CLUSTER {
        return scope;
    }
    Scope { namespace: Some(namespace.clone()), name: cluster.cloned(), ..scope }
}

/// An identity in another namespace names a Secret that this namespace's answers never show. A stand-in name gives
/// the same answers.
fn hide_foreign_secrets(
    namespace: &Text,
    objects: &mut [Cow<Object>],
    coverage: &mut BTreeMap<Scope, Coverage>,
) {
    let is_foreign = |id: &ObjectRef| id.namespace.as_ref().is_some_and(|other| other != namespace);
    let (mut hidden, mut shown) = (BTreeSet::new(), BTreeSet::new());
    for object in objects.iter() {
        let named = object.links.iter().map(|link| link.target.clone());
        let secrets = named.filter(|id| id.is(&SECRET) && is_foreign(id));
        if is_foreign(&object.id) { hidden.extend(secrets) } else { shown.extend(secrets) }
    }
    for (number, secret) in hidden.difference(&shown).enumerate() {
        let stand_in = ObjectRef { name: format!("hidden-{number}").into(), ..secret.clone() };
        if let Some(known) = coverage.remove(&Scope::only(secret)) {
            coverage.insert(Scope::only(&stand_in), known);
        }
        for object in objects.iter_mut() {
            if object.id == *secret {
                // Its labels and owners could give the name away.
                let object = object.to_mut();
                (object.id, object.labels, object.owners) =
                    (stand_in.clone(), Default::default(), Default::default());
            }
            if object.links.iter().any(|link| link.target == *secret) {
                let links = object.to_mut().links.iter_mut().filter(|link| link.target == *secret);
                links.for_each(|link| link.target = stand_in.clone());
            }
        }
    }
}
