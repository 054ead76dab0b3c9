//! Reads a controller's log through `pods/log`, from all of its Pods. One read serves every object that needs it.

use std::{sync::Arc, time::Duration};

use futures::{AsyncBufReadExt, future::join_all};
use jiff::Timestamp;
use k8s_openapi::api::{apps::v1::Deployment, core::v1::Pod};
use kube::{
    Api, ResourceExt,
    api::{ListParams, LogParams},
    core::Selector,
};
use tokio::time::{Instant, sleep, timeout_at};

use super::LiveSource;
use crate::{
    domain::{
        object::{DEPLOYMENT, Object, ObjectRef},
        store::{Gap, GapReason, Scope},
    },
    fleet::Change,
    source::logs::{LogOrigin, LogScanner, outage_entry},
};

/// For all the reads of one controller. What has arrived by then is used.
const DEADLINE: Duration = Duration::from_secs(5);
/// From the end of one read to the start of the next.
const REFRESH: Duration = Duration::from_secs(30);
/// Enough to see two retries, which can be 1,000 seconds apart.
const WINDOW_SECONDS: i64 = 40 * 60;
/// `limitBytes` counts from the oldest line, so the number of lines has to keep a read well below it.
const MAX_LINES: i64 = 20_000;
const MAX_BYTES: usize = 32 << 20;
const MAX_PODS: u32 = 8;

impl LiveSource {
    /// Reads one log again and again, for as long as a diagnosis wants it.
    pub(super) async fn poll_log(&self, scope: Scope) {
        let deployment = DEPLOYMENT.named(scope.namespace.clone(), scope.name.clone().unwrap_or_default());
        if !self.options.awaits_logs {
            self.send(Change::Listed(scope.clone(), Vec::new())).await;
        }
        let mut lost = None;
        loop {
            match self.read_log(&deployment).await {
                Ok(entries) => {
                    lost = None;
                    self.send(Change::Listed(scope.clone(), entries.into_iter().map(Arc::new).collect()))
                        .await;
                }
                Err(gap) => self.report(&scope, gap, None, &mut lost).await,
            }
            sleep(REFRESH).await;
        }
    }

    /// It fails only if no Pod has given anything.
    async fn read_log(&self, id: &ObjectRef) -> Result<Vec<Object>, Gap> {
        let (deadline, client) = (Instant::now() + DEADLINE, &self.connection.client);
        let namespace = id.namespace.as_deref().unwrap_or_default();
        let pods = Api::<Pod>::namespaced(client.clone(), namespace);
        let deployment =
            within(deadline, Api::<Deployment>::namespaced(client.clone(), namespace).get(&id.name)).await?;
        let selector = deployment
            .spec
            .and_then(|spec| Selector::try_from(spec.selector).ok())
            .filter(|it| !it.selects_all());
        let selector =
            selector.ok_or_else(|| Gap::new(GapReason::Failing, "its Deployment has no selector"))?;
        let found =
            within(deadline, pods.list(&ListParams::default().labels_from(&selector).limit(MAX_PODS)))
                .await?;

        let (mut entries, mut gaps) = (Vec::new(), Vec::new());
        for (of_pod, gap) in
            join_all(found.items.iter().map(|pod| self.read_pod(&pods, pod, id, deadline))).await
        {
            entries.extend(of_pod);
            gaps.extend(gap);
        }
        let has_all_failed = entries.is_empty() && gaps.len() == found.items.len();
        match gaps.pop() {
            Some(gap) if has_all_failed => Err(gap),
            _ => Ok(entries),
        }
    }

    async fn read_pod(
        &self,
        pods: &Api<Pod>,
        pod: &Pod,
        deployment: &ObjectRef,
        deadline: Instant,
    ) -> (Vec<Object>, Option<Gap>) {
        let (name, container) = (pod.name_any(), manager_of(pod));
        let mut statuses = pod.status.iter().flat_map(|status| status.container_statuses.iter().flatten());
        let has_restarted =
            statuses.any(|status| Some(&status.name) == container.as_ref() && status.restart_count > 0);
        let mut scanner =
            LogScanner::new(|id: &ObjectRef| self.fleet.tree_of(id).is_some(), Timestamp::now());
        let (mut gap, mut last_words) = (None, None);
        for previous in has_restarted.then_some(true).into_iter().chain([false]) {
            let parameters = LogParams {
                container: container.clone(),
                previous,
                timestamps: true,
                // The last run of a crash loop matters however long ago it was.
                since_seconds: (!previous).then_some(WINDOW_SECONDS),
                tail_lines: Some(MAX_LINES),
                limit_bytes: Some(MAX_BYTES as i64),
                ..LogParams::default()
            };
            let read = async {
                let mut log = std::pin::pin!(pods.log_stream(&name, &parameters).await?);
                let mut total = 0;
                while total < MAX_BYTES
                    && let Ok(bytes @ [_, ..]) = log.fill_buf().await
                {
                    let length = bytes.len();
                    scanner.feed(bytes);
                    log.consume_unpin(length);
                    total += length;
                }
                Ok(())
            };
            gap = within(deadline, read).await.err();
            scanner.end_run();
            last_words =
                last_words.or_else(|| scanner.last_fatal_line().map(|line| (line, scanner.end_time())));
        }
        let origin = format!("Pod {name}");
        let origin = LogOrigin { name: &origin, deployment: Some(deployment) };
        let outage = why_not_ready(pod).and_then(|state| {
            let (text, time) = match last_words {
                Some((line, time)) => (format!("{state}; its last error: {line}"), time),
                None => (state, None),
            };
            outage_entry(origin, deployment, &text, time, &self.decoder)
        });
        (scanner.into_entries(origin, &self.decoder).into_iter().chain(outage).collect(), gap)
    }
}

async fn within<T>(deadline: Instant, call: impl Future<Output = kube::Result<T>>) -> Result<T, Gap> {
    let (reason, message) = match timeout_at(deadline, call).await {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(kube::Error::Api(status))) if status.code == 403 => (
            GapReason::Forbidden,
            "forbidden by RBAC; it takes get on deployments and pods/log, and list on pods, in its namespace"
                .into(),
        ),
        Ok(Err(kube::Error::Api(status))) => {
            (GapReason::Failing, format!("the API server or the kubelet answers {}", status.code))
        }
        Ok(Err(_)) | Err(_) => {
            (GapReason::Failing, format!("no answer within {} seconds", DEADLINE.as_secs()))
        }
    };
    Err(Gap::new(reason, message))
}

/// The container that runs the controller.
fn manager_of(pod: &Pod) -> Option<String> {
    let containers = &pod.spec.as_ref()?.containers;
    Some(containers.iter().find(|container| container.name == "manager").or(containers.first())?.name.clone())
}

/// `None` for a Pod that is ready.
fn why_not_ready(pod: &Pod) -> Option<String> {
    let status = pod.status.as_ref()?;
    let words =
        |parts: [&Option<String>; 2]| parts.into_iter().flatten().cloned().collect::<Vec<_>>().join(": ");
    let containers = status.container_statuses.as_deref().unwrap_or_default();
    let Some(container) = containers.iter().find(|container| !container.ready) else {
        let unmet = status
            .conditions
            .iter()
            .flatten()
            .find(|condition| condition.status != "True" && condition.reason.is_some())?;
        return Some(words([&unmet.reason, &unmet.message]));
    };
    let waiting = container.state.as_ref().and_then(|state| state.waiting.as_ref());
    let state = waiting.map_or("not ready".into(), |waiting| words([&waiting.reason, &waiting.message]));
    let exit = [&container.state, &container.last_state]
        .into_iter()
        .flatten()
        .find_map(|state| state.terminated.as_ref());
    let exit = exit.map_or(String::new(), |exit| {
        format!(", after exit code {} ({})", exit.exit_code, exit.reason.as_deref().unwrap_or("no reason"))
    });
    Some(format!("container {} is {state}{exit}", container.name))
}
