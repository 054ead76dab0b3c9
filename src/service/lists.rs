//! Questions about the fleet as a whole. The comments on the requests' fields are the REST reference.

use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::{Session, name::move_namespace};
use crate::{
    domain::{
        answer::{Cluster, CommonCause, Deletion, KindCoverage, Leftovers, Page, Provider, Summary},
        object::Text,
    },
    fleet::{ClustersRequest, DeletionsRequest, LeftoversRequest, Result, Selection, Visible},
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
        let visible = self.visible(request.namespace.as_ref()).await?;
        self.service.fleet.view().clusters(&request, &visible)
    }

    pub async fn deletions(&self, mut request: DeletionsRequest) -> Result<Page<Deletion>> {
        move_namespace(&mut request.namespace, &mut request.cluster)?;
        let visible = self.visible(request.namespace.as_ref()).await?;
        self.service.fleet.view().deletions(&request, &visible)
    }

    pub async fn leftovers(&self, mut request: LeftoversRequest) -> Result<Page<Leftovers>> {
        move_namespace(&mut request.namespace, &mut request.cluster)?;
        let visible = self.visible(request.namespace.as_ref()).await?;
        self.service.fleet.view().leftovers(&request, &visible)
    }

    pub async fn common_causes(&self, selection: Selection) -> Result<Vec<CommonCause>> {
        let visible = self.visible(selection.namespace.as_ref()).await?;
        self.service.fleet.view().common_causes(&selection, &visible)
    }

    pub async fn summary(&self, selection: Selection) -> Result<Summary> {
        let visible = self.visible(selection.namespace.as_ref()).await?;
        self.service.fleet.view().summary_of(&selection, &visible)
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
