//! What a caller can ask of each list. The comments on the fields are the REST reference.

use serde::{
    Deserialize, Deserializer,
    de::{Error, IntoDeserializer},
};
use utoipa::IntoParams;

use crate::domain::{
    answer::{ClusterStatus, DeletionState, Order, Verdict},
    object::{Selector, Text},
};

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Selection {
    /// Only this namespace.
    #[param(value_type = Option<String>)]
    pub namespace: Option<Text>,
    /// As kubectl's --selector, on the Cluster's labels. Once it is gone, on those of the objects that are left.
    #[serde(default, deserialize_with = "selector")]
    #[param(value_type = Option<String>)]
    pub label_selector: Selector,
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ClustersRequest {
    /// Only this namespace.
    #[param(value_type = Option<String>)]
    pub namespace: Option<Text>,
    /// As kubectl's --selector, on the Clusters' labels.
    #[serde(default, deserialize_with = "selector")]
    #[param(value_type = Option<String>)]
    pub label_selector: Selector,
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
    /// By namespace and name, or the worst first.
    #[serde(default)]
    #[param(inline)]
    pub order_by: Order,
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
    /// As kubectl's --selector, on the Cluster's labels. Once it is gone, on those of the objects that are left.
    #[serde(default, deserialize_with = "selector")]
    #[param(value_type = Option<String>)]
    pub label_selector: Selector,
    /// Only those of Clusters with this NAME or NAMESPACE/NAME, and of their members.
    pub cluster: Option<String>,
    /// Only those in this state.
    pub state: Option<DeletionState>,
    /// By namespace and name, or the worst first.
    #[serde(default)]
    #[param(inline)]
    pub order_by: Order,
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
    /// As kubectl's --selector, on the labels of the objects that are left.
    #[serde(default, deserialize_with = "selector")]
    #[param(value_type = Option<String>)]
    pub label_selector: Selector,
    /// Only what Clusters with this NAME or NAMESPACE/NAME have left.
    pub cluster: Option<String>,
    /// The page size.
    #[param(minimum = 0, maximum = 1000, default = 100)]
    pub first: Option<i32>,
    /// The endCursor of the previous page.
    pub after: Option<String>,
}

/// Reads a label selector as people type it.
pub fn selector<'de, D: Deserializer<'de>>(from: D) -> Result<Selector, D::Error> {
    String::deserialize(from)?.parse().map_err(D::Error::custom)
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
    /// Only this cluster: its name, with a namespace, or NAMESPACE/NAME.
    #[param(value_type = Option<String>)]
    pub cluster: Option<Text>,
    /// Include the errors that were read from controllers' logs.
    #[serde(default)]
    pub with_logs: bool,
}
