//! Finds the kinds without reading whole CRDs, and presents them to the engine as CRDs all the same.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use kube::{api::ListParams, core::discovery::v2::APIGroupDiscovery};
use serde_json::{Value, json};

use super::{LiveSource, backoff::Backoff, wire};
use crate::{
    domain::{
        object::{CRD, Object, keys},
        store::{Gap, GapReason, Scope},
    },
    fleet::{Change, Resource},
};

/// How long a new or removed kind can go unnoticed.
const INTERVAL: Duration = Duration::from_secs(15);

impl LiveSource {
    pub(super) async fn discover(&self, scope: Scope) {
        let resource = self.fleet.view().resource(&CRD).expect("CRDs are built in");
        let (mut backoff, mut lost) = (Backoff::new(), None);
        loop {
            match self.kinds(&resource).await {
                Ok(crds) => {
                    backoff.reset();
                    lost = None;
                    self.send(Change::Listed(scope.clone(), crds)).await;
                    tokio::time::sleep(INTERVAL).await;
                }
                Err(gap) => {
                    self.report(&scope, gap, None, &mut lost).await;
                    backoff.wait().await;
                }
            }
        }
    }

    /// An API server that is starting answers discovery before it has added the CRDs. Its other
    /// readiness checks can fail for a whole incident, and do not matter here.
    async fn require_started(&self, resource: &Resource) -> Result<(), Gap> {
        let request = http::Request::get("/readyz").body(Vec::new()).expect("the path is valid");
        let is_starting = async {
            match self.connection.client.request_text(request).await {
                Err(kube::Error::Api(status)) => Ok(status.message.contains("[-]poststarthook")),
                other => other.map(|_| false),
            }
        };
        match self.connection.within_deadline(resource, is_starting).await? {
            true => {
                Err(Gap::new(GapReason::Interrupted, "the API server is still starting; try again shortly"))
            }
            false => Ok(()),
        }
    }

    async fn kinds(&self, resource: &Resource) -> Result<Vec<Arc<Object>>, Gap> {
        let connection = &self.connection;
        let reads_labels = self.options.limits.shared && self.options.kinds == super::Kinds::FromDiscovery;
        let groups = async {
            self.require_started(resource).await?;
            connection.within_deadline(resource, connection.client.list_api_groups_aggregated()).await
        };
        // The labels tie a kind to its controller. Without them, a dead controller goes unnoticed.
        let labels = async {
            let of_providers = ListParams::default().labels(keys::PROVIDER).match_any();
            let api = wire::api(connection.client.clone(), resource, None);
            let crds = if reads_labels {
                connection.within_deadline(resource, api.list_metadata(&of_providers)).await?.items
            } else {
                Vec::new()
            };
            Ok::<BTreeMap<_, _>, Gap>(
                crds.into_iter().filter_map(|crd| Some((crd.metadata.name.clone()?, crd.metadata))).collect(),
            )
        };
        let (groups, labels) = tokio::join!(groups, labels);
        let groups = groups?.items;
        if groups.is_empty() {
            let message = "the API server has no aggregated discovery; use Kubernetes 1.27 or later, or allow listing CRDs";
            return Err(Gap::new(GapReason::Failing, message));
        }
        let labels = match labels {
            Err(gap) if gap.reason == GapReason::Forbidden => BTreeMap::new(),
            other => other?,
        };
        let mut crds = BTreeMap::new();
        // Versions come in order of preference, and the preferred one is nearly always the stored one.
        for (name, spec) in groups.iter().flat_map(specs) {
            let known = labels.get(&name).cloned().unwrap_or_default();
            let metadata = json!({"name": name, "labels": known.labels, "annotations": known.annotations});
            crds.entry(name).or_insert(json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": CRD.kind, "metadata": metadata, "spec": spec}));
        }
        let crds = crds.values().filter_map(|crd| self.decoder.decode(crd).ok());
        Ok(crds
            .filter(|crd| crd.crd().is_some_and(|spec| !spec.kind().is_built_in()))
            .map(Arc::new)
            .collect())
    }
}

fn specs(group: &APIGroupDiscovery) -> impl Iterator<Item = (String, Value)> {
    let name = group.metadata.as_ref().and_then(|metadata| metadata.name.as_deref()).unwrap_or_default();
    let resources = group
        .versions
        .iter()
        .flat_map(|version| version.resources.iter().map(move |resource| (version, resource)));
    resources.filter_map(move |(version, resource)| {
        let (plural, kind) = (resource.resource.as_ref()?, resource.response_kind.as_ref()?.kind.as_ref()?);
        let spec = json!({
            "group": name,
            "names": {"kind": kind, "plural": plural, "shortNames": resource.short_names},
            "scope": resource.scope,
            "versions": [{"name": version.version, "served": true, "storage": true}],
        });
        Some((format!("{plural}.{name}"), spec))
    })
}
