//! What the workload clusters show of the blockers that `why` explains.

use std::time::Duration;

use futures::StreamExt;
use serde::Serialize;
use tokio::time::{Instant, sleep, timeout_at};

use crate::{
    cli::{backend::Backend, names::ObjectName},
    domain::{
        answer::{Blocker, Cause, Workload, WorkloadState},
        object::ObjectRef,
    },
};

/// How long to wait for all workload clusters together. Connecting to one that is down fails sooner.
const DEADLINE: Duration = Duration::from_secs(6);
const SHORTEST_PAUSE: Duration = Duration::from_millis(3);
const AT_ONCE: usize = 8;

#[derive(Serialize)]
pub struct Finding {
    pub object: ObjectRef,
    pub workload: Workload,
}

/// One finding for each blocker that has one. Errors are ignored, since the service may not inspect workloads, and
/// most users may not read a cluster's kubeconfig.
pub async fn inspect(backend: &Backend, blockers: impl IntoIterator<Item = &Blocker>) -> Vec<Finding> {
    let mut objects: Vec<_> = blockers
        .into_iter()
        .filter(|blocker| matches!(blocker.cause, Cause::Drain | Cause::VolumeDetach | Cause::NodeNotJoined))
        .filter_map(|blocker| blocker.path.last())
        .collect();
    objects.sort();
    objects.dedup();
    let deadline = Instant::now() + DEADLINE;
    let find = async |object: &ObjectRef| {
        let late = Workload {
            message: "The workload cluster has not answered in time".into(),
            ..Workload::pending()
        };
        let workload = timeout_at(deadline, first_finding(backend, object)).await.unwrap_or(Some(late))?;
        (workload.state != WorkloadState::SecretUnreadable)
            .then(|| Finding { object: object.clone(), workload })
    };
    futures::stream::iter(objects).map(find).buffered(AT_ONCE).filter_map(std::future::ready).collect().await
}

async fn first_finding(backend: &Backend, object: &ObjectRef) -> Option<Workload> {
    let name = ObjectName {
        namespace: None,
        is_guess: false,
        kind: object.kind.to_string(),
        name: object.name.to_string(),
    };
    let path = format!("{}/workload", name.path(object.namespace.as_deref()?));
    let started = Instant::now();
    loop {
        match backend.get::<Workload>(&path, &()).await.ok()?.value {
            workload if workload.state == WorkloadState::Pending => {
                sleep(SHORTEST_PAUSE.max(started.elapsed() / 5)).await
            }
            workload => return Some(workload),
        }
    }
}

/// Adds the field `workloads` to a JSON object if there are findings. The rest stays as the service wrote it.
pub fn add_to_json(object: &str, findings: &[Finding]) -> serde_json::Result<String> {
    match object.strip_suffix('}') {
        Some(fields) if !findings.is_empty() => {
            Ok(format!(r#"{fields},"workloads":{}}}"#, serde_json::to_string(findings)?))
        }
        _ => Ok(object.into()),
    }
}
