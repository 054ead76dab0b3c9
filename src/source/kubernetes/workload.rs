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
use crate::domain::{
    answer::{Workload, WorkloadState},
    object::{CORE_GROUP, GroupKind, ObjectRef},
    store::TreeId,
    workload::{InspectionTarget, Rule, WorkloadObjects},
};

/// From the end of one look into a cluster to the start of the next.
const REFRESH: Duration = Duration::from_secs(10);
/// For all the reads of one look.
const DEADLINE: Duration = Duration::from_secs(20);
const CONCURRENT_CLUSTERS: usize = 8;
/// The least time between two searches for Machines to inspect.
const PACE: Duration = Duration::from_millis(100);

/// Why we could not look, in our own words: it never quotes a credential or a response.
struct Failure(WorkloadState, String);

impl LiveSource {
    pub(super) async fn inspect_workloads(self: Arc<Self>) {
        let mut changed_rx = self.fleet.watch_workload_targets();
        let turns = Arc::new(Semaphore::new(CONCURRENT_CLUSTERS));
        let mut looks = JoinSet::new();
        // `None` while a look is under way.
        let mut last_looks: BTreeMap<TreeId, Option<Instant>> = BTreeMap::new();
        loop {
            let mut by_cluster = self.fleet.workload_targets();
            by_cluster.retain(|id, _| {
                self.options.only_cluster.is_none() || id.cluster == self.options.only_cluster
            });
            last_looks.retain(|id, ended| ended.is_none() || by_cluster.contains_key(id));
            for (id, targets) in by_cluster {
                let is_new = |target| self.fleet.workload(target).state == WorkloadState::Pending;
                let is_due = |ended: Instant| ended.elapsed() >= REFRESH || targets.iter().any(is_new);
                if last_looks.get(&id).is_none_or(|ended| ended.is_some_and(is_due)) {
                    last_looks.insert(id.clone(), None);
                    let (reader, turns) = (self.clone(), turns.clone());
                    looks.spawn(async move {
                        let _turn = turns.acquire().await;
                        reader.inspect(&targets).await;
                        id
                    });
                }
            }
            sleep(PACE).await;
            tokio::select! {
                Some(ended) = looks.join_next() => {
                    let id = ended.expect("a look into a workload cluster does not panic");
                    last_looks.insert(id, Some(Instant::now()));
                }
                _ = changed_rx.changed() => {}
                () = sleep(Duration::from_secs(1)) => {}
            }
        }
    }

    async fn inspect(&self, targets: &[InspectionTarget]) {
        let contents = self.contents(targets).await;
        let now = Timestamp::now();
        for target in targets {
            let workload = match &contents {
                Ok(contents) => Workload::of(target, contents, now),
                Err(Failure(state, message)) => Workload::without_lists(*state, message.clone(), now),
            };
            self.fleet.put_workload(target, workload);
        }
    }

    /// The targets are of one cluster.
    async fn contents(&self, targets: &[InspectionTarget]) -> Result<WorkloadObjects, Failure> {
        let remote = Remote::new(&self.kubeconfig(&targets[0].cluster.kubeconfig()).await?)?;
        let rules = self.drain_rules(&targets[0]).await?;
        timeout(DEADLINE, remote.read(targets, rules)).await.map_err(|_| {
            remote.unreachable(&format!("it has not answered within {} seconds", DEADLINE.as_secs()))
        })?
    }

    async fn kubeconfig(&self, id: &ObjectRef) -> Result<Vec<u8>, Failure> {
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
        Err(Failure(WorkloadState::SecretUnreadable, format!("Cannot read {}: {why}", id.qualified())))
    }

    /// Without the rules we could blame a Pod that the drain skips, so not seeing them is a failure.
    async fn drain_rules(&self, target: &InspectionTarget) -> Result<Vec<Rule>, Failure> {
        let resource = self.fleet.view().resource(&GroupKind::new(CORE_GROUP, "MachineDrainRule"));
        let Some(resource) = resource.filter(|_| !target.follows_v1_8()) else { return Ok(Vec::new()) };
        let failure = |why: &str| {
            Failure(WorkloadState::ReadFailed, format!("Cannot read the MachineDrainRules: {why}"))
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
