//! What a tenant's snapshot has of the platform: the controllers of its own members, and what its blockers name.

use std::{collections::BTreeSet, sync::Arc};

use super::{Coverages, crds};
use crate::domain::{
    diagnosis::Report,
    object::{Class, ENDPOINT_SLICE, LinkRole, Object, ObjectRef},
    providers::Controller,
    store::{Catalog, Index, Scope},
};

/// Also drops the coverage of the objects that are left out, which would otherwise read as gone.
pub fn shared_objects(index: &Index, reports: &[&Report], coverage: &mut Coverages) -> Vec<Arc<Object>> {
    let ids: BTreeSet<_> = reports.iter().flat_map(|report| shared_ids(index, report)).collect();
    let is_named = |scope: &Scope| {
        ids.iter().any(|id| id.namespace == scope.namespace && Some(&id.name) == scope.name.as_ref())
    };
    coverage.retain(|scope, _| match Class::of(&scope.kind) {
        Class::Secret | Class::EndpointSlice => false,
        Class::Deployment | Class::LogEntry => scope.name.is_none() || is_named(scope),
        _ => true,
    });
    let looked_up =
        |id: &&ObjectRef| matches!(Class::of(&id.group_kind()), Class::Secret | Class::EndpointSlice);
    cover(index.catalog(), ids.iter().filter(looked_up).map(Scope::only), coverage);
    // Evidence names a Service's EndpointSlices by the Service.
    let slices =
        index.of_kind(&ENDPOINT_SLICE).filter(|slice| ids.iter().any(|id| Scope::only(id).contains(slice)));
    ids.iter().filter_map(|id| index.get(id)).chain(slices).cloned().chain(crds(index)).collect()
}

/// Says how well each of these was seen.
pub fn cover(catalog: &Catalog, scopes: impl Iterator<Item = Scope>, coverage: &mut Coverages) {
    coverage.extend(scopes.filter_map(|scope| Some((scope.clone(), catalog.coverage(&scope)?.clone()))));
}

fn shared_ids(index: &Index, report: &Report) -> Vec<ObjectRef> {
    let tree = &report.tree;
    let control_plane = tree.linked(LinkRole::ControlPlane).map(|at| &*tree[at].object);
    let (mut ids, mut kinds) = (Vec::new(), BTreeSet::new());
    for object in tree.entries.iter().map(|entry| &entry.object) {
        let kind = Controller::kind_for(object);
        if kinds.insert(kind.clone()) {
            let controller = Controller::find(index, &kind, object, control_plane);
            ids.extend(controller.deployments.iter().map(|(deployment, _)| deployment.id.clone()));
        }
    }
    ids.extend(tree.cluster().map(|_| tree.id.kubeconfig()));
    let blocked = report.blocked();
    ids.extend(blocked.iter().flat_map(|it| &it.blocker.evidence).map(|evidence| evidence.object.clone()));
    ids
}
