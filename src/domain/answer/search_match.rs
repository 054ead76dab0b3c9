//! What a search by name finds.

use async_graphql::SimpleObject;

use crate::domain::object::ObjectRef;

/// A member whose name has the text that was searched for.
#[derive(Clone, Debug, PartialEq, SimpleObject)]
pub struct SearchMatch {
    /// The first such member in its cluster's tree.
    pub object: ObjectRef,
    /// The name of its Cluster, which may be gone. Null if nothing ties it to a cluster.
    pub cluster: Option<String>,
}
