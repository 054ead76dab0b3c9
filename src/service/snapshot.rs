//! Who may take which snapshot.

use super::{Patience, Session, name::move_namespace, permission::Permission};
use crate::fleet::{Audience, Code, Result, Snapshot, SnapshotRequest};

impl Session {
    pub async fn snapshot(&self, mut request: SnapshotRequest) -> Result<Snapshot> {
        move_namespace(&mut request.namespace, &mut request.cluster)?;
        let audience = self.audience(&request).await?;
        let fleet = self.service.fleet.clone();
        // It shares its records with the index, and is written as it is sent.
        let gather = move || (fleet.snapshot(&request, audience), 0);
        self.turn(Patience::Brief).await?.build(gather).await.0
    }

    async fn audience(&self, request: &SnapshotRequest) -> Result<Audience> {
        match (&request.namespace, &request.cluster) {
            (None, Some(_)) => return Err(Code::BadRequest.because("give the cluster's namespace too")),
            (None, None) => {
                self.require(Permission::ListClusters(None)).await?;
                self.require(Permission::ListDeployments).await?;
            }
            (Some(namespace), None) => drop(self.visible(Some(namespace)).await?),
            (Some(namespace), Some(cluster)) => drop(self.require_cluster_members(namespace, cluster).await?),
        }
        let sees_all = self.may(&Permission::ListClusters(None)).await?
            && self.may(&Permission::ListDeployments).await?;
        Ok(if sees_all { Audience::Operator } else { Audience::Tenant })
    }
}
