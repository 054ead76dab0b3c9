//! The name of one cluster's tree of objects.

use crate::domain::object::{CLUSTER, ObjectRef, SECRET, Text};

/// The unit of diagnosis: one cluster's objects, whether or not the Cluster still exists.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TreeId {
    pub namespace: Text,
    /// `None` stands for the namespace's deleting objects that nothing ties to a cluster.
    pub cluster: Option<Text>,
}

impl TreeId {
    pub fn new(namespace: Text, cluster: Text) -> Self {
        Self { namespace, cluster: Some(cluster) }
    }

    /// The Secret with its workload cluster's kubeconfig.
    pub fn kubeconfig(&self) -> ObjectRef {
        let name = format!("{}-kubeconfig", self.cluster.as_deref().unwrap_or_default());
        SECRET.named(Some(self.namespace.clone()), name.into())
    }

    pub fn cluster_ref(&self) -> Option<ObjectRef> {
        Some(CLUSTER.named(Some(self.namespace.clone()), self.cluster.clone()?))
    }
}
