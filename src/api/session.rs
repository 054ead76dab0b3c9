//! Every question that a caller can ask, each behind its access check. The transports have no other
//! way to the fleet. Access is decided before look-up, so a refusal says nothing of what exists.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use axum::{
    extract::FromRequestParts,
    http::{header, request::Parts},
};
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use serde_json::Value;

use super::{
    Api, Problem,
    access::{Identity, Permission, check_name},
    limits,
    streams::Need,
};
use crate::{
    domain::{
        answer::{Cluster, CommonCause, Deletion, Leftovers, ObjectStatus, Provider, Workload},
        object::{CLUSTER, ObjectRef, Text, duration},
        store::TreeId,
    },
    fleet::{
        ClusterFilter, ClusterUpdate, ClustersUpdate, Code, ConditionChange, ConditionFilter, DeletionFilter,
        DeletionsUpdate, KindCoverage, OnLeftovers, Page, Paging, Published, Result, Summary, Visible,
        WaitRequest, WaitUpdate,
    },
};

pub type Updates<T> = Result<BoxStream<'static, Result<T>>>;

/// One authenticated caller.
#[derive(Clone)]
pub struct Session {
    pub(super) api: Arc<Api>,
    /// `None` without access control.
    pub(super) caller: Option<Arc<Caller>>,
}

pub(super) struct Caller {
    /// Kept so that an open stream ends when the token does.
    token: String,
    pub identity: Arc<Identity>,
}

/// A wait as a caller writes it.
pub struct WaitArguments {
    pub kind: String,
    pub namespace: Text,
    pub name: Text,
    pub goal: Option<String>,
    pub timeout: Option<String>,
    pub fail_when_stuck: bool,
    pub leftovers: bool,
    pub uid: Option<Text>,
}

impl FromRequestParts<Arc<Api>> for Session {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, api: &Arc<Api>) -> Result<Self, Problem> {
        Ok(Self::open(api, parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()))
            .await?)
    }
}

impl Session {
    /// Authenticates the value of an `Authorization` header.
    pub(super) async fn open(api: &Arc<Api>, authorization: Option<&str>) -> Result<Self> {
        let Some(reviewer) = &api.options.reviewer else {
            return Ok(Self { api: api.clone(), caller: None });
        };
        let bearer = authorization
            .and_then(|value| value.trim().split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let Some((_, token)) = bearer else {
            return Err(Code::Unauthenticated
                .because("this service needs a Kubernetes token; send Authorization: Bearer TOKEN"));
        };
        let caller =
            Caller { identity: Box::pin(reviewer.identify(token.trim())).await?, token: token.trim().into() };
        Ok(Self { api: api.clone(), caller: Some(Arc::new(caller)) })
    }

    /// The same caller, if Kubernetes still accepts the token.
    pub(super) async fn renewed(&self) -> Result<Self> {
        Self::open(
            &self.api,
            self.caller.as_ref().map(|caller| format!("Bearer {}", caller.token)).as_deref(),
        )
        .await
    }

    pub(super) async fn may(&self, permission: &Permission) -> Result<bool> {
        permission.check_names()?;
        match self.api.options.reviewer.as_ref().zip(self.caller.as_ref()) {
            // Boxed, because every stream would otherwise carry room for a review for as long as it is open.
            Some((reviewer, caller)) => Box::pin(reviewer.allows(&caller.identity, permission)).await,
            None => Ok(true),
        }
    }

    /// Whoever may list a namespace's Clusters sees each of them anyway.
    pub(super) async fn require(&self, permission: Permission) -> Result<Permission> {
        let wider = match &permission {
            Permission::GetCluster { namespace, .. } => {
                Some(Permission::ListClusters(Some(namespace.clone())))
            }
            _ => None,
        };
        if let Some(wider) = wider
            && self.may(&wider).await?
        {
            return Ok(permission);
        }
        if self.may(&permission).await? { Ok(permission) } else { Err(permission.refusal()) }
    }

    /// The namespaces that a list may cover. None at all is a refusal, not an empty list.
    pub(super) async fn visible(&self, namespace: Option<&Text>) -> Result<Visible> {
        namespace.map(|namespace| check_name("namespace", namespace)).transpose()?;
        if self.may(&Permission::ListClusters(None)).await? {
            return Ok(Visible::All);
        }
        if let Some(namespace) = namespace {
            self.require(Permission::ListClusters(Some(namespace.clone()))).await?;
            return Ok(Visible::Only([namespace.clone()].into()));
        }
        let view = self.api.fleet.view();
        view.require_ready()?;
        let checks = futures::stream::iter(view.namespaces().cloned().collect::<Vec<_>>()).map(
            |namespace| async move {
                self.may(&Permission::ListClusters(Some(namespace.clone())))
                    .await
                    .map(|may| may.then_some(namespace))
            },
        );
        let allowed: Vec<_> = checks.buffer_unordered(8).boxed().try_collect().await?;
        let allowed: BTreeSet<_> = allowed.into_iter().flatten().collect();
        if allowed.is_empty() {
            let message = "you may not list clusters.cluster.x-k8s.io in any namespace that has one; name a namespace, or ask for access";
            return Err(Code::Forbidden.because(message));
        }
        Ok(Visible::Only(allowed))
    }

    /// Which member is meant, and the access that covers it. Without the namespace's list permission,
    /// only a member of a Cluster that the caller may get is told from one that is absent.
    async fn member(&self, kind: &str, namespace: &Text, name: &Text) -> Result<(ObjectRef, Need)> {
        check_name("name", name)?;
        let fleet = &self.api.fleet;
        let in_namespace = Permission::ListClusters(Some(namespace.clone()));
        if self.may(&in_namespace).await? {
            return Ok((fleet.identify(kind, namespace, name)?, Need::Permission(in_namespace)));
        }
        fleet.view().require_ready()?;
        let refusal =
            || Code::Forbidden.because(format!("{}, or to get its Cluster", in_namespace.refusal()));
        let id = fleet.identify(kind, namespace, name).map_err(|_| refusal())?;
        if id.is(&CLUSTER) {
            let get = Permission::GetCluster { namespace: namespace.clone(), name: name.clone() };
            return if self.may(&get).await? { Ok((id, Need::Permission(get))) } else { Err(refusal()) };
        }
        let cluster = fleet.tree_of(&id).and_then(|tree| tree.cluster).ok_or_else(refusal)?;
        // Even the failure of this review would tell that the member exists.
        Ok((id, self.require_members(namespace, &cluster).await.map_err(|_| refusal())?))
    }

    /// A Cluster's members follow the Cluster, and once that is gone, their namespace.
    pub(super) async fn require_members(&self, namespace: &Text, cluster: &Text) -> Result<Need> {
        self.require(Permission::GetCluster { namespace: namespace.clone(), name: cluster.clone() }).await?;
        let (tree, view) = (TreeId::new(namespace.clone(), cluster.clone()), self.api.fleet.view());
        view.require_ready()?;
        if view.report(&tree).is_none_or(|published| published.report.cluster.is_none()) {
            self.require(Permission::ListClusters(Some(namespace.clone()))).await?;
        }
        Ok(Need::Members { namespace: namespace.clone(), cluster: cluster.clone() })
    }

    pub async fn cluster(
        &self,
        name: Option<&Text>,
        namespace: Option<&Text>,
    ) -> Result<Option<Arc<Published>>> {
        let visible = match name.zip(namespace) {
            Some((name, namespace)) => {
                self.require(Permission::GetCluster { namespace: namespace.clone(), name: name.clone() })
                    .await?;
                Visible::All
            }
            None => self.visible(namespace).await?,
        };
        Ok(self.api.fleet.view().cluster(name, namespace, &visible)?.cloned())
    }

    pub async fn object(
        &self,
        kind: &str,
        name: &Text,
        namespace: Option<&Text>,
    ) -> Result<Option<ObjectStatus>> {
        let id = match namespace {
            Some(namespace) => Some(self.member(kind, namespace, name).await?.0),
            None => self.api.fleet.locate_one(kind, name, &self.visible(None).await?)?,
        };
        id.map_or(Ok(None), |id| self.api.fleet.object(&id))
    }

    pub async fn workload(&self, kind: &str, namespace: &Text, name: &Text) -> Result<Arc<Workload>> {
        let (id, _) = self.member(kind, namespace, name).await?;
        if !self.api.fleet.inspects_workloads() {
            return Err(Code::NotFound.because("this service runs without --inspect-workloads"));
        }
        if let Some(workload) = self.workload_of(&id).await? {
            return Ok(workload);
        }
        Err(match self.api.fleet.object(&id)?.map(|status| status.member) {
            Some(member) if member.drain.is_some() || member.volumes.is_some() => {
                Code::CannotTell.because(format!("we do not see the Cluster or the Node's name of {id}"))
            }
            _ => Code::NotFound.because(format!("{id} is not a Machine in a drain or a volume wait")),
        })
    }

    /// For a member that the caller has already been shown.
    pub(super) async fn workload_of(&self, id: &ObjectRef) -> Result<Option<Arc<Workload>>> {
        let Some(target) = self.api.fleet.workload_target(id) else { return Ok(None) };
        self.require(Permission::GetSecret(target.cluster.kubeconfig())).await?;
        Ok(Some(self.api.fleet.workload(&target)))
    }

    pub async fn locate(&self, kind: &str, name: &Text) -> Result<Vec<ObjectRef>> {
        self.api.fleet.locate(kind, name, &self.visible(None).await?)
    }

    pub async fn clusters(&self, filter: &ClusterFilter, paging: &Paging) -> Result<Page<Cluster>> {
        if filter.label_selector.as_ref().is_some_and(|selector| selector.len() > limits::VALUE_BYTES) {
            let message = format!("the labelSelector is longer than {} bytes", limits::VALUE_BYTES);
            return Err(Code::BadRequest.because(message));
        }
        let visible = self.visible(filter.namespace.as_ref()).await?;
        self.api.fleet.view().clusters(filter, paging, &visible)
    }

    pub async fn deletions(&self, filter: &DeletionFilter, paging: &Paging) -> Result<Page<Deletion>> {
        let visible = self.visible(filter.namespace.as_ref()).await?;
        self.api.fleet.view().deletions(filter, paging, &visible)
    }

    pub async fn leftovers(
        &self,
        namespace: Option<&Text>,
        cluster: Option<&str>,
        paging: &Paging,
    ) -> Result<Page<Leftovers>> {
        let visible = self.visible(namespace).await?;
        self.api.fleet.view().leftovers(namespace, cluster, paging, &visible)
    }

    pub async fn common_causes(&self, namespace: Option<&Text>) -> Result<Vec<CommonCause>> {
        let visible = self.visible(namespace).await?;
        self.api.fleet.view().common_causes(namespace, &visible)
    }

    pub async fn summary(&self, namespace: Option<&Text>) -> Result<Summary> {
        let visible = self.visible(namespace).await?;
        self.api.fleet.view().summary(namespace, &visible)
    }

    pub async fn coverage(&self, namespace: Option<&Text>) -> Result<Vec<KindCoverage>> {
        let visible = self.visible(namespace).await?;
        let chosen = namespace.map_or(visible, |namespace| Visible::Only([namespace.clone()].into()));
        Ok(self.api.fleet.view().coverage(&chosen))
    }

    /// The namespaces whose deletions a provider may list, which can be none.
    pub(super) async fn visible_to_providers(&self) -> Result<Visible> {
        self.require(Permission::ListDeployments).await?;
        match self.visible(None).await {
            Err(error) if error.code == Code::Forbidden => Ok(Visible::Only([].into())),
            other => other,
        }
    }

    pub async fn providers(&self) -> Result<Vec<Provider>> {
        let visible = self.visible_to_providers().await?;
        self.api.fleet.view().providers(&visible)
    }

    /// A snapshot holds what its clusters share with others, so it is for those who may see it all.
    pub async fn snapshot(&self, namespace: Option<&Text>, cluster: Option<&Text>) -> Result<Value> {
        self.require(Permission::ListClusters(None)).await?;
        self.require(Permission::ListDeployments).await?;
        self.api.fleet.snapshot(namespace, cluster)
    }

    pub async fn watch_cluster(&self, name: &Text, namespace: Option<&Text>) -> Updates<ClusterUpdate> {
        let id = match namespace {
            Some(namespace) => TreeId::new(namespace.clone(), name.clone()),
            None => {
                let absent = || {
                    Code::NotFound.because(format!("no Cluster {name} that you may list; give the namespace to have its absence confirmed"))
                };
                self.cluster(Some(name), None).await?.ok_or_else(absent)?.report.tree.id.clone()
            }
        };
        let permission = self
            .require(Permission::GetCluster { namespace: id.namespace.clone(), name: name.clone() })
            .await?;
        self.keep_checking(Need::Permission(permission), self.api.fleet.clone().watch_cluster(id))
    }

    pub async fn watch_clusters(&self, namespace: Option<Text>) -> Updates<ClustersUpdate> {
        let visible = self.visible(namespace.as_ref()).await?;
        self.keep_checking(
            Need::Listing(namespace.clone(), visible.clone()),
            self.api.fleet.clone().watch_clusters(namespace, visible),
        )
    }

    pub async fn watch_deletions(&self, namespace: Option<Text>) -> Updates<DeletionsUpdate> {
        let visible = self.visible(namespace.as_ref()).await?;
        self.keep_checking(
            Need::Listing(namespace.clone(), visible.clone()),
            self.api.fleet.clone().watch_deletions(namespace, visible),
        )
    }

    pub async fn watch_providers(&self) -> Updates<Vec<Provider>> {
        let visible = self.visible_to_providers().await?;
        self.keep_checking(Need::Providers(visible.clone()), self.api.fleet.clone().watch_providers(visible))
    }

    pub async fn condition_changes(&self, filter: ConditionFilter) -> Updates<Arc<ConditionChange>> {
        let (need, visible) = match filter.namespace.clone().zip(filter.cluster.clone()) {
            Some((namespace, cluster)) => (self.require_members(&namespace, &cluster).await?, Visible::All),
            None => {
                let visible = self.visible(filter.namespace.as_ref()).await?;
                (Need::Listing(filter.namespace.clone(), visible.clone()), visible)
            }
        };
        self.keep_checking(need, self.api.fleet.condition_changes(filter, visible)?)
    }

    pub async fn wait(&self, arguments: WaitArguments) -> Updates<WaitUpdate> {
        let goal = arguments.goal.as_deref().map(str::parse).transpose()?.unwrap_or_default();
        let timeout = arguments.timeout.as_deref().map_or(Ok(limits::DEFAULT_WAIT), parse_timeout)?;
        let (object, need) = self.member(&arguments.kind, &arguments.namespace, &arguments.name).await?;
        let leftovers =
            match (arguments.leftovers, matches!(need, Need::Permission(Permission::ListClusters(_)))) {
                (true, true) => OnLeftovers::Await,
                (true, false) => return Err(Permission::ListClusters(Some(arguments.namespace)).refusal()),
                (false, true) => OnLeftovers::Show,
                (false, false) => OnLeftovers::Hide,
            };
        let (uid, fail_when_stuck) = (arguments.uid.filter(|uid| !uid.is_empty()), arguments.fail_when_stuck);
        let request = WaitRequest { object, goal, timeout, fail_when_stuck, leftovers, uid };
        self.keep_checking(need, self.api.fleet.clone().wait(request))
    }
}

fn parse_timeout(text: &str) -> Result<Duration> {
    let timeout = duration::parse(text)
        .map(|duration| duration.unsigned_abs())
        .filter(|timeout| *timeout <= limits::LONGEST_WAIT);
    timeout.ok_or_else(|| {
        Code::BadRequest
            .because(format!("the timeout {text:?} is not a duration from 0s to 24h, such as 90s or 1h30m"))
    })
}
