//! The streams that a caller can follow. Each starts with the current state.

use std::sync::Arc;

use super::{NamespaceRequest, Session, Updates, permission::Permission, session::Grant};
use crate::{
    domain::{
        answer::{ClusterUpdate, ClustersUpdate, ConditionChange, DeletionsUpdate, Provider},
        object::Text,
        store::TreeId,
    },
    fleet::{Code, ConditionFilter, Visible},
};

impl Session {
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
        self.keep_checking(Grant::Permission(permission), self.service.fleet.clone().watch_cluster(id))
    }

    pub async fn watch_clusters(
        &self,
        NamespaceRequest { namespace }: NamespaceRequest,
    ) -> Updates<ClustersUpdate> {
        let visible = self.visible(namespace.as_ref()).await?;
        self.keep_checking(
            Grant::Listing(namespace.clone(), visible.clone()),
            self.service.fleet.clone().watch_clusters(namespace, visible),
        )
    }

    pub async fn watch_deletions(
        &self,
        NamespaceRequest { namespace }: NamespaceRequest,
    ) -> Updates<DeletionsUpdate> {
        let visible = self.visible(namespace.as_ref()).await?;
        self.keep_checking(
            Grant::Listing(namespace.clone(), visible.clone()),
            self.service.fleet.clone().watch_deletions(namespace, visible),
        )
    }

    pub async fn watch_providers(&self) -> Updates<Vec<Provider>> {
        let visible = self.visible_to_providers().await?;
        self.keep_checking(
            Grant::Providers(visible.clone()),
            self.service.fleet.clone().watch_providers(visible),
        )
    }

    pub async fn condition_changes(&self, filter: ConditionFilter) -> Updates<Arc<ConditionChange>> {
        let (grant, visible) = match filter.namespace.clone().zip(filter.cluster.clone()) {
            Some((namespace, cluster)) => {
                (self.require_cluster_members(&namespace, &cluster).await?, Visible::All)
            }
            None => {
                let visible = self.visible(filter.namespace.as_ref()).await?;
                (Grant::Listing(filter.namespace.clone(), visible.clone()), visible)
            }
        };
        self.keep_checking(grant, self.service.fleet.condition_changes(filter, visible)?)
    }
}
