//! Looks into the workload clusters where a drain, a volume or a Node that has not joined is waited for.

mod kubeconfig;
mod remote;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::{Api, api::ListParams};
use serde::de::DeserializeOwned;
use tokio::{
    sync::Semaphore,
    task::JoinSet,
    time::{Instant, sleep, timeout},
};

use self::remote::Remote;
use super::{LiveSource, wire};
use crate::{
    domain::{
        answer::{Workload, WorkloadState},
        object::{CORE_GROUP, GroupKind, MACHINE, MACHINE_POOL, ObjectRef, keys},
        store::TreeId,
        workload::{InspectionTarget, Topic, WorkloadObjects},
    },
    fleet::{Change, FindingKey, finding_key},
};

/// From the end of one inspection of a cluster to the start of the next.
const REFRESH: Duration = Duration::from_secs(10);
/// For all the reads of one inspection.
const DEADLINE: Duration = Duration::from_secs(20);
const CONCURRENT_CLUSTERS: usize = 8;
/// The least time between two searches for targets.
const SEARCH_INTERVAL: Duration = Duration::from_millis(100);

/// Why an inspection failed, in our own words: it never quotes a credential or a response.
struct InspectionError(WorkloadState, String);

/// The latest inspection of one cluster.
struct Inspection {
    targets: Vec<FindingKey>,
    /// `None` while it is under way.
    ended: Option<Instant>,
}

impl Inspection {
    fn is_outdated(&self, targets: &[FindingKey]) -> bool {
        let has_new_target = || targets.iter().any(|target| !self.targets.contains(target));
        self.ended.is_some_and(|ended| ended.elapsed() >= REFRESH || has_new_target())
    }
}

impl LiveSource {
    pub(super) async fn inspect_workloads(self: Arc<Self>) {
        let mut changed_rx = self.fleet.watch_workload_targets();
        let turns = Arc::new(Semaphore::new(CONCURRENT_CLUSTERS));
        let mut tasks = JoinSet::new();
        let mut latest: BTreeMap<TreeId, Inspection> = BTreeMap::new();
        // A search before the first answers finds nothing, and would only delay the next.
        let _ = self.fleet.ready().await;
        loop {
            let mut by_cluster = self.fleet.workload_targets();
            if self.options.limits.only_cluster.is_some() {
                by_cluster.retain(|id, _| id.cluster == self.options.limits.only_cluster);
            }
            latest.retain(|id, inspection| inspection.ended.is_none() || by_cluster.contains_key(id));
            for (id, targets) in by_cluster {
                let keys: Vec<_> = targets.iter().map(finding_key).collect();
                if latest.get(&id).is_none_or(|inspection| inspection.is_outdated(&keys)) {
                    latest.insert(id.clone(), Inspection { targets: keys, ended: None });
                    let (source, turns) = (self.clone(), turns.clone());
                    tasks.spawn(async move {
                        let _turn = turns.acquire().await;
                        source.inspect(&targets).await;
                        id
                    });
                }
            }
            sleep(SEARCH_INTERVAL).await;
            tokio::select! {
                Some(ended) = tasks.join_next() => {
                    let id = ended.expect("an inspection does not panic");
                    latest.entry(id).and_modify(|inspection| inspection.ended = Some(Instant::now()));
                }
                _ = changed_rx.changed() => {}
                () = sleep(Duration::from_secs(1)) => {}
            }
        }
    }

    async fn inspect(&self, targets: &[InspectionTarget]) {
        let objects = self.read_workload(targets).await;
        let now = Timestamp::now();
        let finding = |target| {
            let workload = match &objects {
                Ok(objects) => Workload::of(target, objects, now),
                Err(InspectionError(state, message)) => Workload::without_lists(*state, message.clone(), now),
            };
            (finding_key(target), workload)
        };
        self.send(Change::Inspected(targets[0].cluster.clone(), targets.iter().map(finding).collect())).await;
    }

    /// The targets are of one cluster.
    async fn read_workload(&self, targets: &[InspectionTarget]) -> Result<WorkloadObjects, InspectionError> {
        let remote = Remote::new(&self.kubeconfig(&targets[0].cluster.kubeconfig()).await?)?;
        let known = self.read_management_cluster(targets).await?;
        timeout(DEADLINE, remote.read(targets, known)).await.map_err(|_| {
            remote.unreachable(&format!("it has not answered within {} seconds", DEADLINE.as_secs()))
        })?
    }

    async fn kubeconfig(&self, id: &ObjectRef) -> Result<Vec<u8>, InspectionError> {
        let api = Api::<Secret>::namespaced(
            self.connection.client.clone(),
            id.namespace.as_deref().unwrap_or_default(),
        );
        let why = match timeout(super::lookups::DEADLINE, api.get(&id.name)).await {
            Ok(Ok(secret)) => match secret.data.unwrap_or_default().remove("value") {
                Some(value) => return Ok(value.0),
                None => "it has no key named value".into(),
            },
            Ok(Err(kube::Error::Api(status))) => match status.code {
                403 => "forbidden by RBAC; grant our account get on it".into(),
                404 => "it does not exist, so Cluster API cannot reach the workload cluster either".into(),
                code => format!("the API server answers {code}"),
            },
            Ok(Err(_)) | Err(_) => "the management cluster does not answer".to_string(),
        };
        Err(InspectionError(
            WorkloadState::SecretUnreadable,
            format!("Cannot read {}: {why}", id.qualified()),
        ))
    }

    /// Without the drain rules we could blame a Pod that the drain skips, and without the other Machines and pools
    /// a Node that is theirs. The index keeps neither their addresses nor their lists of providerIDs.
    async fn read_management_cluster(
        &self,
        targets: &[InspectionTarget],
    ) -> Result<WorkloadObjects, InspectionError> {
        let (cluster, mut objects) = (&targets[0].cluster, WorkloadObjects::default());
        if targets.iter().any(|target| target.topic != Topic::NodeJoin && !target.follows_v1_8()) {
            let rules = GroupKind::new(CORE_GROUP, "MachineDrainRule");
            objects.rules = self.list_beside(cluster, &rules, &ListParams::default()).await?;
        }
        if targets.iter().any(|target| target.topic == Topic::NodeJoin) {
            let label = format!("{}={}", keys::CLUSTER_NAME, cluster.cluster.as_deref().unwrap_or_default());
            let members = ListParams::default().labels(&label).match_any();
            objects.machines = self.list_beside(cluster, &MACHINE, &members).await?;
            objects.pools = self.list_beside(cluster, &MACHINE_POOL, &members).await?;
        }
        Ok(objects)
    }

    /// Lists a kind in the cluster's namespace. A kind that is not installed has no objects.
    async fn list_beside<T: DeserializeOwned>(
        &self,
        cluster: &TreeId,
        kind: &GroupKind,
        parameters: &ListParams,
    ) -> Result<Vec<T>, InspectionError> {
        let Some(resource) = self.fleet.view().resource(kind) else { return Ok(Vec::new()) };
        let failure = |why: &str| {
            InspectionError(WorkloadState::ReadFailed, format!("Cannot read the {}s: {why}", kind.kind))
        };
        let api = wire::api(self.connection.client.clone(), &resource, Some(&cluster.namespace));
        let list = self.connection.within_deadline(&resource, api.list(parameters)).await;
        let items = list.map_err(|gap| failure(&gap.message))?.items;
        items
            .iter()
            .map(|item| serde_json::from_str(item.json.get()).map_err(|_| failure("one is malformed")))
            .collect()
    }
}
