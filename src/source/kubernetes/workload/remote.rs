//! Lists from one workload cluster. Its server is a tenant's, so this does without kube's client,
//! which reads a body of any size and logs one that it cannot parse.

use std::{
    error::Error,
    sync::atomic::{AtomicUsize, Ordering},
};

use futures::{StreamExt, TryStreamExt};
use reqwest::{Client, Url, header::ACCEPT};
use serde::{Deserialize, de::DeserializeOwned};

use super::{InspectionError, kubeconfig};
use crate::domain::{
    answer::WorkloadState,
    workload::{InspectionTarget, Node, Pod, Topic, WorkloadObjects},
};

/// For all the answers of one inspection.
const MAX_MEBIBYTES: usize = 64;
/// Also for one inspection. A tiny item in an answer takes far more room once it is decoded.
const MAX_OBJECTS: usize = 100_000;
const PAGE_SIZE: &str = "500";
const CONCURRENT_NODES: usize = 4;
const WHOLE: &str = "application/json";
const METADATA: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

pub struct Remote {
    server: Url,
    client: Client,
    bytes_read: AtomicUsize,
    objects_read: AtomicUsize,
}

#[derive(Deserialize)]
struct ListResponse<'a> {
    metadata: ListMetadata,
    #[serde(borrow)]
    items: Option<Vec<&'a serde_json::value::RawValue>>,
}

#[derive(Deserialize)]
struct ListMetadata {
    #[serde(default)]
    r#continue: String,
}

impl Remote {
    pub fn new(kubeconfig: &[u8]) -> Result<Self, InspectionError> {
        let (server, client) = kubeconfig::open(kubeconfig).map_err(|why| {
            InspectionError(
                WorkloadState::KubeconfigUnusable,
                format!("Cannot use the workload cluster's kubeconfig: {why}"),
            )
        })?;
        Ok(Self { server, client, bytes_read: 0.into(), objects_read: 0.into() })
    }

    pub fn unreachable(&self, why: &str) -> InspectionError {
        let server = self.server.origin().ascii_serialization();
        InspectionError(
            WorkloadState::Unreachable,
            format!("Cannot reach the workload cluster at {server}: {why}"),
        )
    }

    /// Adds to `objects` only what these targets call for.
    pub async fn read(
        &self,
        targets: &[InspectionTarget],
        mut objects: WorkloadObjects,
    ) -> Result<WorkloadObjects, InspectionError> {
        let leaving = targets.iter().filter_map(|target| target.topic.node());
        let reads: Vec<_> = leaving.map(|node| self.node_and_pods(node)).collect();
        let mut by_node = futures::stream::iter(reads).buffer_unordered(CONCURRENT_NODES);
        while let Some((nodes, pods)) = by_node.try_next().await? {
            objects.nodes.extend(nodes);
            objects.pods.extend(pods);
        }
        if targets.iter().any(|target| target.topic == Topic::NodeJoin) {
            objects.nodes = self.list("api/v1/nodes", WHOLE, "").await?;
        }
        if !objects.pods.is_empty() {
            objects.daemon_sets = self.list("apis/apps/v1/daemonsets", METADATA, "").await?;
        }
        if !objects.rules.is_empty() {
            objects.namespaces = self.list("api/v1/namespaces", METADATA, "").await?;
        }
        if targets.iter().any(|target| matches!(target.topic, Topic::Drain { .. })) {
            objects.budgets = self.list("apis/policy/v1/poddisruptionbudgets", WHOLE, "").await?;
        }
        if targets.iter().any(|target| matches!(target.topic, Topic::VolumeDetach { .. })) {
            objects.volumes = self.list("api/v1/persistentvolumes", WHOLE, "").await?;
            objects.attachments = self.list("apis/storage.k8s.io/v1/volumeattachments", WHOLE, "").await?;
        }
        Ok(objects)
    }

    async fn node_and_pods(&self, node: &str) -> Result<(Vec<Node>, Vec<Pod>), InspectionError> {
        let nodes = self.list("api/v1/nodes", WHOLE, &format!("metadata.name={node}")).await?;
        Ok((nodes, self.list("api/v1/pods", WHOLE, &format!("spec.nodeName={node}")).await?))
    }

    async fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        accept: &str,
        fields: &str,
    ) -> Result<Vec<T>, InspectionError> {
        let failure = |why: &str| {
            let plural = path.rsplit('/').next().unwrap_or_default();
            InspectionError(
                WorkloadState::ReadFailed,
                format!("Cannot list {plural} in the workload cluster: {why}"),
            )
        };
        let malformed = |_| failure("the answer is not a list of them");
        let broken = |error: reqwest::Error| self.unreachable(&root_cause(&error));
        let is_past = |count: &AtomicUsize, more: usize, limit: usize| {
            count.fetch_add(more, Ordering::Relaxed) + more > limit
        };
        let too_large =
            || failure(&format!("the answers exceed {MAX_MEBIBYTES} MiB or {MAX_OBJECTS} objects"));

        let url = format!("{}/{path}", self.server.as_str().trim_end_matches('/'));
        let (mut items, mut next) = (Vec::new(), String::new());
        loop {
            let query = [("limit", PAGE_SIZE), ("fieldSelector", fields), ("continue", &next)];
            let mut response =
                self.client.get(&url).header(ACCEPT, accept).query(&query).send().await.map_err(broken)?;
            match response.status().as_u16() {
                200 => {}
                code @ 300..=399 => {
                    return Err(failure(&format!("it redirects ({code}), and we do not follow")));
                }
                401 => {
                    return Err(failure(
                        "it does not accept the kubeconfig's credentials (401); they may have expired",
                    ));
                }
                403 => return Err(failure("it forbids that to the kubeconfig's user (403)")),
                code @ 502..=504 => return Err(self.unreachable(&format!("it is unavailable ({code})"))),
                code => return Err(failure(&format!("it answers {code}"))),
            }
            let mut body = Vec::new();
            while let Some(chunk) = response.chunk().await.map_err(broken)? {
                if is_past(&self.bytes_read, chunk.len(), MAX_MEBIBYTES << 20) {
                    return Err(too_large());
                }
                body.extend_from_slice(&chunk);
            }
            let page: ListResponse = serde_json::from_slice(&body).map_err(malformed)?;
            for item in page.items.into_iter().flatten() {
                if is_past(&self.objects_read, 1, MAX_OBJECTS) {
                    return Err(too_large());
                }
                items.push(serde_json::from_str(item.get()).map_err(malformed)?);
            }
            next = page.metadata.r#continue;
            if next.is_empty() {
                return Ok(items);
            }
        }
    }
}

fn root_cause(error: &reqwest::Error) -> String {
    let root = std::iter::successors(error.source(), |&source| source.source()).last();
    match root {
        Some(root) if !error.is_timeout() => root.to_string(),
        _ => "it does not answer".into(),
    }
}
