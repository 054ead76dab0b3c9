//! Dumps what a diagnosis reads, as a Kubernetes List that `--from-file` gives the same answers for.

mod privacy;
mod tenant;

use std::{
    collections::{BTreeMap, BTreeSet},
    iter::once,
    sync::Arc,
};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Code, Fleet, Result, SnapshotRequest, View, Visible};
use crate::domain::{
    diagnosis::Report,
    object::{
        CLUSTER, CRD, Class, DEPLOYMENT, LinkRole, NAMESPACE, Object, ObjectRef, SECRET, Text,
        encode::encode, keys,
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

/// Who a snapshot is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// May read the whole fleet and its providers.
    Operator,
    /// Gets of the platform's objects only those that serve their own clusters.
    Tenant,
}

pub struct Snapshot {
    header: SnapshotHeader,
    objects: Vec<Arc<Object>>,
}

type Coverages = BTreeMap<Scope, Coverage>;

impl Snapshot {
    /// The JSON, in pieces. Each object has a line, so that neither side has to hold the whole text.
    pub fn pieces(self) -> impl Iterator<Item = String> {
        let start =
            format!(r#"{{"apiVersion":"v1","kind":"List","capiStatus":{},"items":["#, json!(self.header));
        let separator = |number| if number == 0 { "" } else { "," };
        let items = self.objects.into_iter().enumerate();
        let items = items.map(move |(number, object)| format!("{}\n{}", separator(number), encode(&object)));
        once(start).chain(items).chain(once("\n]}\n".into()))
    }
}

impl Fleet {
    /// One cluster, one namespace or everything, with the shared objects that they depend on.
    pub fn snapshot(&self, request: &SnapshotRequest, audience: Audience) -> Result<Snapshot> {
        let (view, taken_at) = (self.view(), self.now());
        let reports = chosen_reports(&view, request)?;
        let index = self.index();
        let mut coverage: Coverages = index.coverages().clone().into_iter().collect();
        let mut roots = match audience {
            Audience::Operator => shared_objects(&index, request.namespace.as_ref()),
            Audience::Tenant => tenant::shared_objects(&index, &reports, &mut coverage),
        };
        let namespaces = reports.iter().map(|report| NAMESPACE.named(None, report.tree.id.namespace.clone()));
        roots.extend(namespaces.filter_map(|id| index.get(&id).cloned()));
        roots
            .extend(reports.iter().flat_map(|report| &report.tree.entries).map(|entry| entry.object.clone()));

        let mut objects = with_dependencies(&index, roots, request, audience);
        if let Some(namespace) = &request.namespace {
            let named: BTreeSet<_> = objects
                .iter()
                .flat_map(|object| targets(&index, object, Some(namespace)))
                .map(|id| Scope::only(&id))
                .collect();
            let matters = |scope: &Scope| match Class::of(&scope.kind) {
                _ if scope.name.is_none() => view.concerns(scope, Some(namespace), &Visible::All),
                Class::Deployment | Class::EndpointSlice | Class::LogEntry => true,
                Class::Namespace => scope.name.as_ref() == Some(namespace),
                _ => scope.namespace.as_ref() == Some(namespace) || named.contains(scope),
            };
            if audience == Audience::Tenant {
                tenant::cover(
                    &index,
                    named.iter().filter(|scope| scope.kind == *SECRET).cloned(),
                    &mut coverage,
                );
            }
            coverage = coverage
                .into_iter()
                .filter(|(scope, _)| matters(scope))
                .map(|(scope, coverage)| (narrowed(scope, namespace, request.cluster.as_ref()), coverage))
                .collect();
        }
        if let Some(namespace) = &request.namespace {
            privacy::hide_foreign_secrets(namespace, &mut objects, &mut coverage);
        }
        let header = SnapshotHeader {
            format: SNAPSHOT_FORMAT,
            taken_at,
            stuck_after: Some(self.stuck_after),
            coverage: coverage.into_iter().collect(),
        };
        Ok(Snapshot { header, objects })
    }
}

/// These objects with their owners, their Events and all that they refer to, in order.
fn with_dependencies(
    index: &Index,
    mut pending: Vec<Arc<Object>>,
    request: &SnapshotRequest,
    audience: Audience,
) -> Vec<Arc<Object>> {
    let mut objects = BTreeMap::new();
    while let Some(mut object) = pending.pop() {
        if objects.contains_key(&object.id) {
            continue;
        }
        let is_foreign = audience == Audience::Tenant && object.id.namespace != request.namespace;
        if is_foreign {
            privacy::redact(&mut object);
        }
        let owners = object.owners.iter().map(|owner| &owner.id).filter(|id| !id.is(&CLUSTER));
        let events = index.events(&object).into_iter().filter(|_| !is_foreign);
        let logs = index.log_entries(&object.id).filter(|_| request.with_logs);
        let targets = targets(index, &object, request.namespace.as_ref());
        let ids = targets.iter().chain(owners).chain(events.chain(logs).map(|it| &it.id));
        pending.extend(ids.filter_map(|id| index.get(id).cloned()));
        objects.insert(object.id.clone(), object);
    }
    objects.into_values().collect()
}

fn chosen_reports<'a>(view: &'a View, request: &SnapshotRequest) -> Result<Vec<&'a Report>> {
    let (namespace, cluster) = (request.namespace.as_ref(), request.cluster.as_ref());
    view.require_listed(&CLUSTER, namespace, cluster, false)?;
    let is_chosen = |id: &TreeId| {
        namespace.is_none_or(|it| *it == id.namespace)
            && (cluster.is_none() || cluster == id.cluster.as_ref())
    };
    let reports: Vec<_> = view.reports().filter(|(id, _)| is_chosen(id)).map(|(_, it)| &it.report).collect();
    match cluster.filter(|_| reports.is_empty()) {
        Some(name) => {
            Err(Code::NotFound.because(format!("there is no Cluster {name}, and nothing is left of one")))
        }
        None => Ok(reports),
    }
}

/// The objects that belong to no cluster, and that a diagnosis in this namespace, or in any, can read.
fn shared_objects(index: &Index, namespace: Option<&Text>) -> Vec<Arc<Object>> {
    let is_here = |object: &Object| namespace.is_none() || object.id.namespace.as_ref() == namespace;
    let is_shared = |object: &&Arc<Object>| match object.class {
        Class::Deployment => may_serve(index, object, namespace),
        Class::Installation | Class::Webhooks | Class::EndpointSlice => true,
        Class::Secret => is_here(object),
        Class::Namespace => object.is_deleting() && namespace.is_none_or(|it| *it == object.id.name),
        _ => false,
    };
    index.objects().filter(is_shared).cloned().chain(crds(index)).collect()
}

fn may_serve(index: &Index, deployment: &Object, namespace: Option<&Text>) -> bool {
    namespace.is_none() || deployment.id.namespace.as_ref() == namespace || is_installed(index, deployment)
}

/// Those of the kinds that we read, and of providers.
fn crds(index: &Index) -> Vec<Arc<Object>> {
    let kinds = index.kinds();
    let matters = |crd: &&Arc<Object>| {
        crd.crd().is_some_and(|spec| kinds.contains(&spec.kind())) || crd.labels.has(keys::PROVIDER)
    };
    index.of_kind(&CRD).filter(matters).cloned().collect()
}

/// What an object's references can stand for. A Secret with no namespace is in that of a controller.
fn targets(index: &Index, object: &Object, namespace: Option<&Text>) -> Vec<ObjectRef> {
    let mut ids = Vec::new();
    for link in object.links.iter().filter(|link| link.role != LinkRole::Subject) {
        if link.target.is(&SECRET) && link.target.namespace.is_none() {
            let controllers =
                index.of_kind(&DEPLOYMENT).filter(|deployment| may_serve(index, deployment, namespace));
            let namespaces = controllers.map(|deployment| deployment.id.namespace.clone());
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
