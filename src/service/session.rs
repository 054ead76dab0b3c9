//! One caller, and the access checks that the questions share.

use std::{collections::BTreeSet, sync::Arc};

use futures::{StreamExt, TryStreamExt};
use jiff::Timestamp;

use super::{Service, check_name, permission::Permission, reviewer::Identity};
use crate::{
    domain::{
        object::{CLUSTER, ObjectRef, Text},
        store::TreeId,
    },
    fleet::{Code, Result, Visible},
};

/// How many namespaces are reviewed at once for one request.
const CONCURRENT_CHECKS: usize = 8;

/// One authenticated caller.
#[derive(Clone)]
pub struct Session {
    pub(super) service: Arc<Service>,
    /// `None` without access control.
    pub(super) caller: Option<Arc<Caller>>,
}

pub(super) struct Caller {
    /// Kept so that an open stream ends when the token does.
    token: String,
    pub identity: Arc<Identity>,
}

/// The access that a question was allowed under. An open stream checks it again and again.
pub(super) enum Grant {
    Permission(Permission),
    Members {
        namespace: Text,
        cluster: Text,
    },
    /// The namespace that was asked for, and those that the caller could list.
    Listing(Option<Text>, Visible),
    Providers(Visible),
}

impl Service {
    /// Authenticates a Kubernetes token. Without access control, none is needed.
    pub async fn session(self: &Arc<Self>, token: Option<&str>) -> Result<Session> {
        let Some(reviewer) = &self.reviewer else {
            return Ok(Session { service: self.clone(), caller: None });
        };
        let Some(token) = token else {
            return Err(Code::Unauthenticated
                .because("this service needs a Kubernetes token; send Authorization: Bearer TOKEN"));
        };
        let caller = Caller { identity: Box::pin(reviewer.identify(token)).await?, token: token.into() };
        Ok(Session { service: self.clone(), caller: Some(Arc::new(caller)) })
    }
}

impl Session {
    /// The same caller, if Kubernetes still accepts the token.
    pub async fn renewed(&self) -> Result<Self> {
        self.service.session(self.caller.as_ref().map(|caller| caller.token.as_str())).await
    }

    /// Without access control all callers are one, with an empty name.
    pub(super) fn caller_name(&self) -> Text {
        self.caller.as_ref().map_or("", |caller| &caller.identity.name).into()
    }

    pub fn recorded_at(&self) -> Option<Timestamp> {
        self.service.fleet.recorded_at()
    }

    pub(super) async fn may(&self, permission: &Permission) -> Result<bool> {
        permission.check_names()?;
        match self.service.reviewer.as_ref().zip(self.caller.as_ref()) {
            // Boxed, because every stream would otherwise carry room for a review for as long as it is open.
            Some((reviewer, caller)) => Box::pin(reviewer.allows(&caller.identity, permission)).await,
            None => Ok(true),
        }
    }

    pub(super) async fn require(&self, permission: Permission) -> Result<Permission> {
        permission.check_names()?;
        // Whoever may list a namespace's Clusters sees each of them anyway.
        let wider = match &permission {
            Permission::GetCluster { namespace, .. } => {
                self.may(&Permission::ListClusters(Some(namespace.clone()))).await
            }
            _ => Ok(false),
        };
        if wider == Ok(true) || self.may(&permission).await? {
            return Ok(permission);
        }
        // A review that failed matters only now that no other has allowed it.
        Err(wider.err().unwrap_or_else(|| permission.refusal()))
    }

    /// The namespaces that a list may cover. A caller who may list none is refused.
    pub(super) async fn visible(&self, namespace: Option<&Text>) -> Result<Visible> {
        namespace.map(|namespace| check_name("namespace", namespace)).transpose()?;
        let everywhere = self.may(&Permission::ListClusters(None)).await;
        if everywhere == Ok(true) {
            return Ok(Visible::All);
        }
        if let Some(namespace) = namespace {
            self.require(Permission::ListClusters(Some(namespace.clone()))).await?;
            return Ok(Visible::Only([namespace.clone()].into()));
        }
        everywhere?;
        let view = self.service.fleet.view();
        view.require_ready()?;
        let mut allowed = self.listable(view.namespaces().cloned().collect()).await?;
        if allowed.is_empty() {
            // A caller whose namespaces have no Cluster yet gets an empty list, and not a refusal.
            allowed = self.listable(self.service.fleet.known_namespaces()).await?;
        }
        if allowed.is_empty() {
            let message = "you may not list clusters.cluster.x-k8s.io in any namespace that we read; name a Cluster, or ask for access";
            return Err(Code::Forbidden.because(message));
        }
        Ok(Visible::Only(allowed))
    }

    /// Those of the namespaces in which the caller may list Clusters.
    async fn listable(&self, namespaces: BTreeSet<Text>) -> Result<BTreeSet<Text>> {
        let Some((reviewer, caller)) = self.service.reviewer.as_ref().zip(self.caller.as_ref()) else {
            return Ok(namespaces);
        };
        // Boxed, because every question about the fleet would otherwise carry room for reading RoleBindings.
        let candidates = Box::pin(reviewer.candidates.among(namespaces, &caller.identity)).await;
        let checks = futures::stream::iter(candidates.clone()).map(|namespace| async move {
            self.may(&Permission::ListClusters(Some(namespace.clone())))
                .await
                .map(|may| may.then_some(namespace))
        });
        let allowed: Vec<_> = checks.buffer_unordered(CONCURRENT_CHECKS).boxed().try_collect().await?;
        let allowed: BTreeSet<_> = allowed.into_iter().flatten().collect();
        let refused = candidates.into_iter().filter(|namespace| !allowed.contains(namespace));
        reviewer.candidates.note_refusals(&caller.identity, refused).await;
        Ok(allowed)
    }

    /// Resolves a member's name, and checks that the caller may list its namespace or get its Cluster.
    /// Any other caller gets the same refusal whether or not the member exists.
    pub(super) async fn require_member(
        &self,
        kind: &str,
        namespace: &Text,
        name: &Text,
    ) -> Result<(ObjectRef, Grant)> {
        check_name("name", name)?;
        let fleet = &self.service.fleet;
        let in_namespace = Permission::ListClusters(Some(namespace.clone()));
        in_namespace.check_names()?;
        let may_list = self.may(&in_namespace).await;
        if may_list == Ok(true) {
            return Ok((fleet.identify(kind, namespace, name)?, Grant::Permission(in_namespace)));
        }
        fleet.view().require_ready()?;
        let refusal = || match &may_list {
            Ok(_) => Code::Forbidden.because(format!("{}, or to get its Cluster", in_namespace.refusal())),
            Err(failed_review) => failed_review.clone(),
        };
        let id = fleet.identify(kind, namespace, name).map_err(|_| refusal())?;
        if id.is(&CLUSTER) {
            let get = Permission::GetCluster { namespace: namespace.clone(), name: name.clone() };
            return if self.may(&get).await? { Ok((id, Grant::Permission(get))) } else { Err(refusal()) };
        }
        let cluster = fleet.tree_of(&id).and_then(|tree| tree.cluster).ok_or_else(refusal)?;
        // Any other error would reveal that the member exists.
        Ok((id, self.require_cluster_members(namespace, &cluster).await.map_err(|_| refusal())?))
    }

    /// Seeing a Cluster's members needs `get` on the Cluster. Once it is gone, it needs `list` in the namespace.
    pub(super) async fn require_cluster_members(&self, namespace: &Text, cluster: &Text) -> Result<Grant> {
        self.require(Permission::GetCluster { namespace: namespace.clone(), name: cluster.clone() }).await?;
        let (tree, view) = (TreeId::new(namespace.clone(), cluster.clone()), self.service.fleet.view());
        view.require_ready()?;
        if view.report(&tree).is_none_or(|published| published.report.cluster.is_none()) {
            self.require(Permission::ListClusters(Some(namespace.clone()))).await?;
        }
        Ok(Grant::Members { namespace: namespace.clone(), cluster: cluster.clone() })
    }

    /// Checks access to providers, and gives the namespaces whose blocked deletions the caller may see.
    pub(super) async fn visible_to_providers(&self) -> Result<Visible> {
        self.require(Permission::ListDeployments).await?;
        match self.visible(None).await {
            Err(error) if error.code == Code::Forbidden => Ok(Visible::Only([].into())),
            other => other,
        }
    }
}
