//! Drives the engine directly, with no server and with the time given.

use std::sync::Arc;

use capi_status::{
    domain::{
        answer::{Cluster, Deletion},
        diagnosis::members,
        object::decode::Decoder,
    },
    fleet::{Audience, ClustersRequest, DeletionsRequest, Engine, Fleet, SnapshotRequest, Visible},
    source::files::{self, Dump},
};
use jiff::Timestamp;
use serde_json::{Value, json};

const ALL: Option<i32> = Some(1000);

pub fn dump(objects: &[Value]) -> Dump {
    let mut dump = Dump::default();
    dump.add(&serde_json::to_vec(objects).unwrap(), &Decoder::default()).unwrap();
    dump
}

/// The objects as `--from-file` would read them. Without `now`, they are judged at the newest time in them.
pub fn diagnose(objects: &[Value], now: Option<Timestamp>) -> Engine {
    let decoder = Decoder::default();
    let now = now.or_else(|| objects.iter().filter_map(|it| decoder.decode(it).ok()?.newest_time()).max());
    dump(objects).diagnose(files::Options { now, stuck_after: None }).unwrap()
}

pub fn deletions(fleet: &Fleet) -> Vec<Arc<Deletion>> {
    fleet
        .view()
        .deletions(&DeletionsRequest { first: ALL, ..Default::default() }, &Visible::All)
        .unwrap()
        .items
}

pub fn clusters(fleet: &Fleet) -> Vec<Arc<Cluster>> {
    fleet.view().clusters(&ClustersRequest { first: ALL, ..Default::default() }, &Visible::All).unwrap().items
}

/// The only Cluster, if it exists yet.
pub fn cluster(fleet: &Fleet) -> Option<Arc<Cluster>> {
    clusters(fleet).pop()
}

/// All that the fleet says, for comparing two of them.
pub fn answers(fleet: &Fleet) -> Value {
    let view = fleet.view();
    let clusters = clusters(fleet);
    let listed = |tree: &Arc<_>| members(tree, None, &Default::default()).collect::<Vec<_>>();
    json!({
        "trees": clusters.iter().map(|cluster| cluster.tree.as_ref().map(listed)).collect::<Vec<_>>(),
        "clusters": clusters,
        "deletions": deletions(fleet),
        "leftovers": view.leftovers(&Default::default(), &Visible::All).unwrap().items,
        "providers": view.providers(&Visible::All).ok(),
    })
}

pub fn snapshot(fleet: &Fleet, namespace: Option<&str>, audience: Audience) -> String {
    let request = SnapshotRequest { namespace: namespace.map(Into::into), ..Default::default() };
    fleet.snapshot(&request, audience).unwrap().pieces().collect()
}

/// A value as the APIs spell it, such as `FOREIGN_FINALIZER`.
pub fn spelled(value: impl serde::Serialize) -> String {
    json!(value).as_str().unwrap().into()
}

/// The CRDs of Cluster API's core kinds, which fixtures leave out.
pub fn core_crds() -> Vec<Value> {
    let kinds = ["Cluster", "ClusterClass", "MachineDeployment", "MachineSet", "MachinePool", "Machine"];
    kinds.map(|kind| crd("cluster.x-k8s.io", kind, "cluster-api")).into()
}

pub fn crd(group: &str, kind: &str, provider: &str) -> Value {
    let plural = format!("{}{}", kind.to_lowercase(), if kind.ends_with('s') { "es" } else { "s" });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}"), "labels": {"cluster.x-k8s.io/provider": provider}},
        "spec": {
            "group": group,
            "names": {"kind": kind, "plural": plural},
            "scope": "Namespaced",
            "versions": [{"name": "v1beta2", "served": true, "storage": true}],
        },
    })
}
