//! Finds the kinds without reading whole CRDs, and presents them to the engine as CRDs all the same.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use futures::{StreamExt, TryStreamExt};
use kube::{
    api::{ListParams, ObjectMeta},
    core::discovery::v2::{APIGroupDiscovery, APIResourceDiscovery},
};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};

use super::{LiveSource, backoff::Backoff, wire};
use crate::{
    domain::{
        object::{CRD, GroupKind, Object, keys},
        store::{Gap, GapReason, Scope},
    },
    fleet::{Change, Resource},
};

/// How long a new or removed kind can go unnoticed.
const INTERVAL: Duration = Duration::from_secs(15);
const CONCURRENT_GROUPS: usize = 8;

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
        let connection = &self.connection;
        let request = http::Request::get("/readyz").body(Vec::new()).expect("the path is valid");
        let is_starting = async {
            match connection.client.request_text(request).await {
                Err(kube::Error::Api(status)) => Ok(status.message.contains("[-]poststarthook")),
                other => other.map(|_| false),
            }
        };
        match connection.within_deadline(resource, is_starting).await? {
            true => {
                Err(Gap::new(GapReason::Interrupted, "the API server is still starting; try again shortly"))
            }
            false => Ok(()),
        }
    }

    async fn kinds(&self, resource: &Resource) -> Result<Vec<Arc<Object>>, Gap> {
        let connection = &self.connection;
        let reads_metadata = self.options.limits.shared && self.options.kinds == super::Kinds::FromDiscovery;
        let groups = async {
            self.require_started(resource).await?;
            connection.within_deadline(resource, connection.client.list_api_groups_aggregated()).await
        };
        // The labels tie a kind to its controller. Without them, a dead controller goes unnoticed.
        let metadata = async {
            let of_providers = ListParams::default().labels(keys::PROVIDER).match_any();
            let api = wire::api(connection.client.clone(), resource, None);
            let crds = if reads_metadata {
                connection.within_deadline(resource, api.list_metadata(&of_providers)).await?.items
            } else {
                Vec::new()
            };
            Ok::<BTreeMap<_, _>, Gap>(
                crds.into_iter().filter_map(|crd| Some((crd.metadata.name.clone()?, crd.metadata))).collect(),
            )
        };
        let (groups, metadata) = tokio::join!(groups, metadata);
        let groups = groups?.items;
        if groups.is_empty() {
            let message = "the API server has no aggregated discovery; use Kubernetes 1.27 or later, or allow listing CRDs";
            return Err(Gap::new(GapReason::Failing, message));
        }
        let metadata = match metadata {
            Err(gap) if gap.reason == GapReason::Forbidden => BTreeMap::new(),
            other => other?,
        };
        let kinds = served_kinds(&groups);
        let hashes = self.storage_hashes(resource, &kinds).await?;
        let crds = kinds.iter().map(|served| served.as_crd(&metadata, &hashes));
        Ok(crds.filter_map(|crd| self.decoder.decode(&crd).ok()).map(Arc::new).collect())
    }

    /// Any version but the stored one needs the provider's conversion webhook, which is down when its controller is.
    /// Only the older form of discovery tells which is stored, by a hash, and it takes a request for each group.
    async fn storage_hashes(
        &self,
        resource: &Resource,
        kinds: &[ServedKind<'_>],
    ) -> Result<BTreeSet<String>, Gap> {
        let connection = &self.connection;
        let group_versions: BTreeSet<_> = kinds
            .iter()
            .filter(|served| served.versions.len() > 1 && self.options.limits.always_reads(&served.kind))
            .map(|served| format!("{}/{}", served.kind.group, served.versions[0]))
            .collect();
        let list = |group_version: String| async move {
            connection
                .within_deadline(resource, connection.client.list_api_group_resources(&group_version))
                .await
        };
        let lists: Vec<_> = futures::stream::iter(group_versions)
            .map(list)
            .buffer_unordered(CONCURRENT_GROUPS)
            .try_collect()
            .await?;
        Ok(lists
            .into_iter()
            .flat_map(|list| list.resources)
            .filter_map(|it| it.storage_version_hash)
            .collect())
    }
}

/// A custom kind as discovery describes it.
struct ServedKind<'a> {
    kind: GroupKind,
    resource: &'a APIResourceDiscovery,
    /// In the API server's order of preference. Never empty.
    versions: Vec<&'a str>,
}

fn served_kinds(groups: &[APIGroupDiscovery]) -> Vec<ServedKind<'_>> {
    let mut kinds = BTreeMap::new();
    for group in groups {
        let name = group.metadata.as_ref().and_then(|metadata| metadata.name.as_deref()).unwrap_or_default();
        for version in &group.versions {
            for resource in &version.resources {
                let Some(kind) = resource.response_kind.as_ref().and_then(|it| it.kind.as_deref()) else {
                    continue;
                };
                let kind = GroupKind::new(name, kind);
                let served =
                    kinds.entry(kind.clone()).or_insert(ServedKind { kind, resource, versions: Vec::new() });
                served.versions.push(version.version.as_deref().unwrap_or_default());
            }
        }
    }
    kinds.into_values().filter(|served| !served.kind.is_built_in()).collect()
}

impl ServedKind<'_> {
    /// The version with one of these storage hashes, else the preferred one.
    fn stored_version(&self, hashes: &BTreeSet<String>) -> &str {
        let is_stored = |version: &&str| {
            let sum = digest(&SHA256, format!("{}/{version}/{}", self.kind.group, self.kind.kind).as_bytes());
            hashes.contains(&BASE64_STANDARD.encode(&sum.as_ref()[..8]))
        };
        self.versions.iter().copied().find(is_stored).unwrap_or(self.versions[0])
    }

    fn as_crd(&self, metadata: &BTreeMap<String, ObjectMeta>, hashes: &BTreeSet<String>) -> Value {
        let plural = self.resource.resource.as_deref().unwrap_or_default();
        let name = format!("{plural}.{}", self.kind.group);
        let known = metadata.get(&name).cloned().unwrap_or_default();
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": CRD.kind,
            "metadata": {"name": name, "labels": known.labels, "annotations": known.annotations},
            "spec": {
                "group": self.kind.group,
                "names": {"kind": self.kind.kind, "plural": plural, "shortNames": self.resource.short_names},
                "scope": self.resource.scope,
                "versions": [{"name": self.stored_version(hashes), "served": true, "storage": true}],
            },
        })
    }
}
