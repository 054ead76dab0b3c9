//! Reads outside the watches: single objects that a diagnosis depends on, and confirmations.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use futures::{StreamExt, future::BoxFuture};
use kube::api::ListParams;
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use super::{Connection, LiveSource, wire};
use crate::{
    domain::{
        diagnosis::Absence,
        object::{Class, Object, ObjectRef, Text, keys},
        store::{Gap, Scope},
    },
    fleet::{Change, LiveFilter, LiveObject, LiveRead, ReadPlan, Resource},
};

pub(super) const DEADLINE: Duration = Duration::from_secs(5);
/// How old the answer to a look-up can be.
const POLL_INTERVAL: Duration = Duration::from_secs(10);
const CONCURRENT_CONFIRMATIONS: usize = 4;
const LONGEST_LABEL: usize = 63;

impl Connection {
    pub(super) async fn within_deadline<T>(
        &self,
        resource: &Resource,
        call: impl Future<Output = kube::Result<T>>,
    ) -> Result<T, Gap> {
        timeout(DEADLINE, call)
            .await
            .map_err(|_| self.silent())?
            .map_err(|error| self.explain(&error, resource))
    }

    /// An object's metadata, or `None` if the API server says that this very object is not there.
    pub(super) async fn metadata(
        &self,
        resource: &Resource,
        id: &ObjectRef,
    ) -> Result<Option<kube::api::ObjectMeta>, Gap> {
        if !id.namespace.iter().chain([&id.name]).all(|part| is_name(part)) {
            return Ok(None);
        }
        let api = wire::api(self.client.clone(), resource, id.namespace.as_ref());
        let read = async {
            match api.get_metadata(&id.name).await {
                // A 404 for a path that is not served names no object.
                Err(kube::Error::Api(status))
                    if status.code == 404 && status.details.as_ref().is_some_and(|d| !d.name.is_empty()) =>
                {
                    Ok(None)
                }
                other => other.map(|object| Some(object.metadata)),
            }
        };
        self.within_deadline(resource, read).await
    }
}

/// Names come from references and from callers, and must not reach other paths or selectors.
fn is_name(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with('.')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-._:".contains(c))
}

pub(super) fn is_label_value(text: &str) -> bool {
    is_name(text) && text.len() <= LONGEST_LABEL
}

impl LiveRead for Connection {
    fn uid(&self, resource: Resource, id: ObjectRef) -> BoxFuture<'_, Result<Option<Text>, String>> {
        Box::pin(async move {
            let metadata = self.metadata(&resource, &id).await.map_err(|gap| gap.message)?;
            Ok(metadata.map(|metadata| metadata.uid.unwrap_or_default().into()))
        })
    }

    fn list(
        &self,
        resource: Resource,
        namespace: Text,
        only: LiveFilter,
    ) -> BoxFuture<'_, Result<Vec<LiveObject>, String>> {
        Box::pin(async move {
            // With no resourceVersion, the list has every write that came before it.
            let parameters = match &only {
                _ if !is_name(&namespace) => return Ok(Vec::new()),
                LiveFilter::Named(name) if is_name(name) => {
                    ListParams::default().fields(&format!("metadata.name={name}"))
                }
                LiveFilter::OfCluster(name) if is_label_value(name) => {
                    ListParams::default().labels(&format!("{}={name}", keys::CLUSTER_NAME))
                }
                _ => return Ok(Vec::new()),
            };
            let api = wire::api(self.client.clone(), &resource, Some(&namespace));
            let list = self
                .within_deadline(&resource, api.list_metadata(&parameters))
                .await
                .map_err(|gap| gap.message)?;
            let describe = |metadata: kube::api::ObjectMeta| LiveObject {
                id: resource.kind.named(Some(namespace.clone()), metadata.name.unwrap_or_default().into()),
                uid: metadata.uid.unwrap_or_default().into(),
                generation: metadata.generation.and_then(|generation| generation.try_into().ok()),
            };
            Ok(list.into_iter().map(|object| describe(object.metadata)).collect())
        })
    }
}

impl LiveSource {
    /// Looks one object up again and again, for as long as a diagnosis depends on it.
    pub(super) async fn poll(&self, scope: Scope, resource: Resource) {
        let mut lost = None;
        loop {
            match self.look_up(&scope, &resource).await {
                Ok(objects) => {
                    lost = None;
                    self.send(Change::Listed(scope.clone(), objects.into_iter().map(Arc::new).collect()))
                        .await;
                }
                Err(gap) => self.report(&scope, gap, None, &mut lost).await,
            }
            sleep(POLL_INTERVAL).await;
        }
    }

    async fn look_up(&self, scope: &Scope, resource: &Resource) -> Result<Vec<Object>, Gap> {
        let connection = &self.connection;
        let id = scope.kind.named(scope.namespace.clone(), scope.name.clone().unwrap_or_default());
        let api = wire::api(connection.client.clone(), resource, scope.namespace.as_ref());
        let decode = |wire: &wire::Wire| self.decode(resource, wire);
        if Class::of(&scope.kind) == Class::EndpointSlice {
            let of_service = ListParams::default().labels(&format!("{}={}", keys::SERVICE_NAME, id.name));
            return Ok(connection
                .within_deadline(resource, api.list(&of_service))
                .await?
                .iter()
                .filter_map(decode)
                .collect());
        }
        let Some(metadata) = connection.metadata(resource, &id).await? else { return Ok(Vec::new()) };
        if scope.kind.is_built_in() && Class::of(&scope.kind) != Class::Deployment {
            // A Secret's data is never asked for.
            let manifest =
                serde_json::json!({"apiVersion": "v1", "kind": scope.kind.kind, "metadata": metadata});
            return Ok(self.decoder.decode(&manifest).into_iter().collect());
        }
        Ok(decode(&connection.within_deadline(resource, api.get(&id.name)).await?).into_iter().collect())
    }

    /// Until the first answers, checks with live reads the findings that rest on an absence.
    pub(super) async fn confirm_absences(self: Arc<Self>, mut plan_rx: watch::Receiver<ReadPlan>) {
        let mut tried = BTreeSet::new();
        while !self.fleet.view().is_ready() && plan_rx.changed().await.is_ok() {
            let absences: Vec<_> = plan_rx
                .borrow_and_update()
                .absences
                .iter()
                .filter(|absence| tried.insert((*absence).clone()))
                .cloned()
                .collect();
            // Many absences miss the same object, which is read once, before any of their subjects.
            let mut gone = BTreeSet::new();
            for missing in
                absences.iter().filter_map(|absence| absence.missing.clone()).collect::<BTreeSet<_>>()
            {
                if self.exists(&missing).await == Some(false) {
                    gone.insert(missing);
                }
            }
            let plausible: Vec<_> = absences
                .into_iter()
                .filter(|absence| absence.missing.as_ref().is_none_or(|missing| gone.contains(missing)))
                .collect();
            futures::stream::iter(plausible)
                .for_each_concurrent(CONCURRENT_CONFIRMATIONS, |absence| self.confirm(absence))
                .await;
        }
    }

    async fn confirm(&self, absence: Absence) {
        if !self.fleet.view().is_ready() && self.exists(&absence.subject).await == Some(true) {
            self.send(Change::Confirmed(absence)).await;
        }
    }

    async fn exists(&self, id: &ObjectRef) -> Option<bool> {
        let resource = self.fleet.view().resource(&id.group_kind())?;
        Some(self.connection.metadata(&resource, id).await.ok()?.is_some())
    }
}
