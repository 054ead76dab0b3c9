//! Questions about the fleet as a whole. The comments on the requests' fields are the REST reference.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::IntoParams;

use super::{Session, limits, permission::Permission};
use crate::{
    domain::{
        answer::{
            Cluster, CommonCause, Deletion, DeletionState, KindCoverage, Leftovers, Page, Provider, Summary,
            Verdict,
        },
        object::Text,
    },
    fleet::{ClusterFilter, Code, DeletionFilter, Paging, Result, Visible},
};

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ClustersRequest {
    /// Only this namespace.
    #[param(value_type = Option<String>)]
    pub namespace: Option<Text>,
    /// As kubectl's --selector, on the Clusters' labels.
    pub label_selector: Option<String>,
    /// Only those that are being deleted, or only those that are not.
    pub deleting: Option<bool>,
    /// Only those with this health.
    pub health: Option<Verdict>,
    /// The page size.
    #[param(minimum = 0, maximum = 1000, default = 100)]
    pub first: Option<i32>,
    /// The endCursor of the previous page.
    pub after: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DeletionsRequest {
    /// Only this namespace.
    #[param(value_type = Option<String>)]
    pub namespace: Option<Text>,
    /// Only those of Clusters with this name, and of their members.
    pub cluster: Option<String>,
    /// Only those in this state.
    pub state: Option<DeletionState>,
    /// The page size.
    #[param(minimum = 0, maximum = 1000, default = 100)]
    pub first: Option<i32>,
    /// The endCursor of the previous page.
    pub after: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct LeftoversRequest {
    /// Only this namespace.
    #[param(value_type = Option<String>)]
    pub namespace: Option<Text>,
    /// Only what Clusters with this name have left.
    pub cluster: Option<String>,
    /// The page size.
    #[param(minimum = 0, maximum = 1000, default = 100)]
    pub first: Option<i32>,
    /// The endCursor of the previous page.
    pub after: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct NamespaceRequest {
    /// Only this namespace.
    #[param(value_type = Option<String>)]
    pub namespace: Option<Text>,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct SnapshotRequest {
    /// Only this namespace.
    #[param(value_type = Option<String>)]
    pub namespace: Option<Text>,
    /// Only this cluster. It needs a namespace.
    #[param(value_type = Option<String>)]
    pub cluster: Option<Text>,
}

impl Session {
    pub async fn clusters(&self, request: ClustersRequest) -> Result<Page<Cluster>> {
        let ClustersRequest { namespace, label_selector, deleting, health, first, after } = request;
        if label_selector.as_ref().is_some_and(|selector| selector.len() > limits::VALUE_BYTES) {
            let message = format!("the labelSelector is longer than {} bytes", limits::VALUE_BYTES);
            return Err(Code::BadRequest.because(message));
        }
        let visible = self.visible(namespace.as_ref()).await?;
        let filter = ClusterFilter { namespace, label_selector, deleting, health };
        self.service.fleet.view().clusters(&filter, &Paging { first, after }, &visible)
    }

    pub async fn deletions(&self, request: DeletionsRequest) -> Result<Page<Deletion>> {
        let DeletionsRequest { namespace, cluster, state, first, after } = request;
        let visible = self.visible(namespace.as_ref()).await?;
        let filter = DeletionFilter { namespace, cluster, state };
        self.service.fleet.view().deletions(&filter, &Paging { first, after }, &visible)
    }

    pub async fn leftovers(&self, request: LeftoversRequest) -> Result<Page<Leftovers>> {
        let LeftoversRequest { namespace, cluster, first, after } = request;
        let visible = self.visible(namespace.as_ref()).await?;
        let paging = Paging { first, after };
        self.service.fleet.view().leftovers(namespace.as_ref(), cluster.as_deref(), &paging, &visible)
    }

    pub async fn common_causes(&self, request: NamespaceRequest) -> Result<Vec<CommonCause>> {
        let namespace = request.namespace.as_ref();
        let visible = self.visible(namespace).await?;
        self.service.fleet.view().common_causes(namespace, &visible)
    }

    pub async fn summary(&self, request: NamespaceRequest) -> Result<Summary> {
        let namespace = request.namespace.as_ref();
        let visible = self.visible(namespace).await?;
        self.service.fleet.view().summary(namespace, &visible)
    }

    pub async fn coverage(&self, request: NamespaceRequest) -> Result<Vec<KindCoverage>> {
        let namespace = request.namespace.as_ref();
        let visible = self.visible(namespace).await?;
        let chosen = namespace.map_or(visible, |namespace| Visible::Only([namespace.clone()].into()));
        Ok(self.service.fleet.view().coverage(&chosen))
    }

    pub async fn providers(&self) -> Result<Vec<Provider>> {
        let visible = self.visible_to_providers().await?;
        self.service.fleet.view().providers(&visible)
    }

    /// A snapshot includes objects that namespaces share, so it needs access to the whole fleet.
    pub async fn snapshot(&self, SnapshotRequest { namespace, cluster }: SnapshotRequest) -> Result<Value> {
        if cluster.is_some() && namespace.is_none() {
            return Err(Code::BadRequest.because("give the cluster's namespace too"));
        }
        self.require(Permission::ListClusters(None)).await?;
        self.require(Permission::ListDeployments).await?;
        self.service.fleet.snapshot(namespace.as_ref(), cluster.as_ref())
    }
}
