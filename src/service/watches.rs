//! The streams that a caller can follow. Each starts with the current state.

use std::sync::Arc;

use jiff::Timestamp;

use super::{
    Selection, Session, Updates, name::move_namespace, permission::Permission, session::Grant, split_name,
};
use crate::{
    domain::{
        answer::{Cluster, ClusterUpdate, ConditionChange, Deletion, Provider, Summary},
        object::Text,
        store::TreeId,
    },
    fleet::{Code, ConditionFilter, Delta, Visible},
};

impl Session {
    pub async fn watch_cluster(&self, name: &Text, namespace: Option<&Text>) -> Updates<ClusterUpdate> {
        let (namespace, name) = &split_name(namespace, name)?;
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

    /// `with_members` also counts a Cluster as changed if only one of its members has.
    pub async fn watch_clusters(
        &self,
        selection: Selection,
        with_members: bool,
    ) -> Updates<Delta<Cluster, Summary>> {
        let visible = self.visible(selection.namespace.as_ref()).await?;
        self.keep_checking(
            Grant::Listing(selection.namespace.clone(), visible.clone()),
            self.service.fleet.clone().watch_clusters(selection, visible, with_members),
        )
    }

    pub async fn watch_deletions(&self, selection: Selection) -> Updates<Delta<Deletion, Option<Timestamp>>> {
        let visible = self.visible(selection.namespace.as_ref()).await?;
        self.keep_checking(
            Grant::Listing(selection.namespace.clone(), visible.clone()),
            self.service.fleet.clone().watch_deletions(selection, visible),
        )
    }

    pub async fn watch_providers(&self) -> Updates<Vec<Provider>> {
        let visible = self.visible_to_providers().await?;
        self.keep_checking(
            Grant::Providers(visible.clone()),
            self.service.fleet.clone().watch_providers(visible),
        )
    }

    pub async fn condition_changes(&self, mut filter: ConditionFilter) -> Updates<Arc<ConditionChange>> {
        move_namespace(&mut filter.namespace, &mut filter.cluster)?;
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
