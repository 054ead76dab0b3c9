//! Spares the API server when only one Cluster is asked about, by leaving out the objects of its neighbours.
//!
//! Objects without a cluster's label are always read, since they can be members too.

use std::sync::Arc;

use futures::StreamExt;
use http::{Request, header::ACCEPT};
use kube::{Api, api::ListParams};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Connection, LiveSource,
    lookups::is_label_value,
    wire::{self, Wire},
};
use crate::{
    domain::{
        object::{CLUSTER, Class, Object, ObjectRef, Text, keys},
        store::Scope,
    },
    fleet::{Fleet, Resource},
};

/// More names than this would make too long a URL.
const MAX_NEIGHBOURS: usize = 100;
const CONCURRENT_CHECKS: usize = 16;
/// The smallest form in which the API server gives a list of names.
const TABLE: &str = "application/json;as=Table;g=meta.k8s.io;v=v1";

/// The other Clusters of the namespace.
#[derive(Default)]
pub struct Neighbours {
    names: Vec<String>,
    /// There are too many to name.
    has_more: bool,
}

impl Neighbours {
    fn excluded(&self) -> Option<String> {
        (!self.names.is_empty()).then(|| format!("{} notin ({})", keys::CLUSTER_NAME, self.names.join(",")))
    }
}

#[derive(Deserialize)]
struct Table {
    rows: Option<Vec<Row>>,
}

#[derive(Deserialize)]
struct Row {
    /// The name comes first.
    cells: Vec<Value>,
}

impl LiveSource {
    fn only_cluster(&self) -> Option<&Text> {
        let cluster = self.options.limits.only_cluster.as_ref();
        cluster.filter(|name| self.options.skips_neighbours && is_label_value(name))
    }

    /// The least that gives a first answer, which is all that most commands need. `None` if the scope has no members
    /// or the list fails: the watch then makes the first list, and reports its failures.
    pub(super) async fn first_list(
        &self,
        api: &Api<Wire>,
        scope: &Scope,
        resource: &Resource,
    ) -> Option<Vec<Arc<Object>>> {
        let cluster = self.only_cluster().filter(|_| Class::of(&scope.kind).can_be_member())?;
        let cached = |labels| ListParams { label_selector: labels, ..ListParams::default().match_any() };
        let lists = if scope.kind == *CLUSTER {
            vec![ListParams::default().fields(&format!("metadata.name={cluster}"))]
        } else {
            match self.neighbours(cluster).await {
                // No one selector takes both. In this order, an object that gets its label in between is not missed.
                Neighbours { has_more: true, .. } => {
                    let label = keys::CLUSTER_NAME;
                    vec![cached(Some(format!("!{label}"))), cached(Some(format!("{label}={cluster}")))]
                }
                neighbours => vec![cached(neighbours.excluded())],
            }
        };
        let mut objects = Vec::new();
        for parameters in lists {
            objects.extend(
                api.list(&parameters)
                    .await
                    .ok()?
                    .iter()
                    .filter_map(|wire| self.decode(resource, wire))
                    .map(Arc::new),
            );
        }
        Some(objects)
    }

    /// The label selector of a watch. A later change can refer to a neighbour's template, so it leaves out only
    /// the kinds that are numerous and never shared.
    pub(super) async fn watch_selector(&self, scope: &Scope) -> Option<String> {
        let endings = ["Machine", "Config", "MachineSet", "MachineDeployment"];
        let cluster =
            self.only_cluster().filter(|_| endings.iter().any(|it| scope.kind.kind.ends_with(it)))?;
        self.neighbours(cluster).await.excluded()
    }

    /// If they cannot be listed, nothing is left out.
    async fn neighbours(&self, cluster: &str) -> &Neighbours {
        let list = async {
            let resource = self.fleet.view().resource(&CLUSTER)?;
            let api =
                wire::api(self.connection.client.clone(), &resource, self.options.limits.namespaces.first());
            let url = format!("{}?includeObject=None&limit={}", api.resource_url(), MAX_NEIGHBOURS + 1);
            let request = Request::get(url).header(ACCEPT, TABLE).body(Vec::new()).ok()?;
            let table: Table = self
                .connection
                .within_deadline(&resource, self.connection.client.request(request))
                .await
                .ok()?;
            let rows = table.rows?;
            let names = rows.iter().filter_map(|row| row.cells.first()?.as_str());
            let names =
                names.filter(|name| *name != cluster && is_label_value(name)).map(String::from).collect();
            Some(Neighbours { names, has_more: rows.len() > MAX_NEIGHBOURS })
        };
        self.neighbours.get_or_init(|| async { list.await.unwrap_or_default() }).await
    }
}

impl Connection {
    /// Whether the cluster refers to an object that was left out for having another cluster's label.
    pub async fn has_skipped_a_member(&self, fleet: &Fleet, cluster: &Text) -> bool {
        let was_skipped = |id: ObjectRef| async move {
            let resource = fleet.view().resource(&id.group_kind())?;
            let labels = self.metadata(&resource, &id).await.ok()??.labels.unwrap_or_default();
            let its_cluster = if id.is(&CLUSTER) { &*id.name } else { labels.get(keys::CLUSTER_NAME)? };
            Some(*cluster != its_cluster)
        };
        let checks = futures::stream::iter(fleet.missing_references(cluster)).map(was_skipped);
        checks
            .buffer_unordered(CONCURRENT_CHECKS)
            .any(|skipped| std::future::ready(skipped == Some(true)))
            .await
    }
}
