//! What a caller can ask of each list. The comments on the fields are the REST reference.

use serde::{Deserialize, Deserializer, de::IntoDeserializer};
use utoipa::IntoParams;

use crate::domain::{
    answer::{ClusterStatus, DeletionState, Verdict},
    object::Text,
};

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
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
    /// Only those with one of these statuses, separated by commas.
    #[serde(default, deserialize_with = "comma_separated")]
    #[param(explode = false)]
    pub status: Option<Vec<ClusterStatus>>,
    /// Only those that are known to be ready, or only the others.
    pub ready: Option<bool>,
    /// Only those with a change under way, or only those without.
    pub reconciling: Option<bool>,
    /// The page size.
    #[param(minimum = 0, maximum = 1000, default = 100)]
    pub first: Option<i32>,
    /// The endCursor of the previous page.
    pub after: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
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

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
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

fn comma_separated<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<ClusterStatus>>, D::Error> {
    let text = String::deserialize(from)?;
    let statuses = text.split(',').map(|word| ClusterStatus::deserialize(word.into_deserializer()));
    statuses.collect::<Result<_, _>>().map(Some)
}

#[derive(Clone, Debug, Default, serde::Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct SnapshotRequest {
    /// Only this namespace.
    #[param(value_type = Option<String>)]
    pub namespace: Option<Text>,
    /// Only this cluster. It needs a namespace.
    #[param(value_type = Option<String>)]
    pub cluster: Option<Text>,
    /// Include the errors that were read from controllers' logs.
    #[serde(default)]
    pub with_logs: bool,
}
