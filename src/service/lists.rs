//! Questions about the fleet as a whole. The comments on the requests' fields are the REST reference.

use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::{Session, limits};
use crate::{
    domain::{
        answer::{Cluster, CommonCause, Deletion, KindCoverage, Leftovers, Page, Provider, Summary},
        object::Text,
    },
    fleet::{ClustersRequest, Code, DeletionsRequest, LeftoversRequest, Result, Visible},
};

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct NamespaceRequest {
    /// Only this namespace.
    #[param(value_type = Option<String>)]
    pub namespace: Option<Text>,
}

impl Session {
    pub async fn clusters(&self, request: ClustersRequest) -> Result<Page<Cluster>> {
        if request.label_selector.as_ref().is_some_and(|selector| selector.len() > limits::VALUE_BYTES) {
            let message = format!("the labelSelector is longer than {} bytes", limits::VALUE_BYTES);
            return Err(Code::BadRequest.because(message));
        }
        let visible = self.visible(request.namespace.as_ref()).await?;
        self.service.fleet.view().clusters(&request, &visible)
    }

    pub async fn deletions(&self, request: DeletionsRequest) -> Result<Page<Deletion>> {
        let visible = self.visible(request.namespace.as_ref()).await?;
        self.service.fleet.view().deletions(&request, &visible)
    }

    pub async fn leftovers(&self, request: LeftoversRequest) -> Result<Page<Leftovers>> {
        let visible = self.visible(request.namespace.as_ref()).await?;
        self.service.fleet.view().leftovers(&request, &visible)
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
}
