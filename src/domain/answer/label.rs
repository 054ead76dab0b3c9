//! An object's labels.

use async_graphql::SimpleObject;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::object::{Object, Text};

/// One of an object's labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct Label {
    /// Such as cluster.x-k8s.io/cluster-name.
    #[schema(value_type = String)]
    pub key: Text,
    /// It may be empty.
    #[schema(value_type = String)]
    pub value: Text,
}

impl Label {
    pub fn all(object: &Object) -> Vec<Self> {
        object.labels.iter().cloned().map(|(key, value)| Self { key, value }).collect()
    }
}
