//! Looks into the workload clusters of Machines that are in a drain or a volume wait.

mod kubeconfig;
mod remote;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::{Api, api::ListParams};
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
        object::{CORE_GROUP, GroupKind, ObjectRef},
        store::TreeId,
        workload::{InspectionTarget, Rule, WorkloadObjects},
    },
    fleet::{Change, FindingKey, finding_key},
};

/// From the end of one inspection of a cluster to the start of the next.
const REFRESH: Duration = Duration::from_secs(10);
/// For all the reads of one inspection.
const DEADLINE: Duration = Duration::from_secs(20);
const CONCURRENT_CLUSTERS: usize = 8;
/// The least time between two searches for Machines to inspect.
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
        loop {
            let mut by_cluster = self.fleet.workload_targets();
            by_cluster.retain(|id, _| {
                self.options.only_cluster.is_none() || id.cluster == self.options.only_cluster
            });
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
        for target in targets {
            let workload = match &objects {
                Ok(objects) => Workload::of(target, objects, now),
                Err(InspectionError(state, message)) => Workload::without_lists(*state, message.clone(), now),
            };
            self.send(Change::Inspected(Box::new(target.clone()), Arc::new(workload))).await;
        }
    }

    /// The targets are of one cluster.
    async fn read_workload(&self, targets: &[InspectionTarget]) -> Result<WorkloadObjects, InspectionError> {
        let remote = Remote::new(&self.kubeconfig(&targets[0].cluster.kubeconfig()).await?)?;
        let rules = self.drain_rules(&targets[0]).await?;
        timeout(DEADLINE, remote.read(targets, rules)).await.map_err(|_| {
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

    /// Without the rules we could blame a Pod that the drain skips, so not seeing them is a failure.
    async fn drain_rules(&self, target: &InspectionTarget) -> Result<Vec<Rule>, InspectionError> {
        let resource = self.fleet.view().resource(&GroupKind::new(CORE_GROUP, "MachineDrainRule"));
        let Some(resource) = resource.filter(|_| !target.follows_v1_8()) else { return Ok(Vec::new()) };
        let failure = |why: &str| {
            InspectionError(WorkloadState::ReadFailed, format!("Cannot read the MachineDrainRules: {why}"))
        };
        let api = wire::api(self.connection.client.clone(), &resource, Some(&target.cluster.namespace));
        let list = self.connection.within_deadline(&resource, api.list(&ListParams::default())).await;
        let rules = list.map_err(|gap| failure(&gap.message))?.items;
        rules
            .iter()
            .map(|rule| serde_json::from_str(rule.json.get()).map_err(|_| failure("one is malformed")))
            .collect()
    }
}
