//! The objects that one watch or look-up reads.

use serde::{Deserialize, Serialize};

use crate::domain::object::{Class, GroupKind, Object, ObjectRef, Text, keys};

/// The objects that one watch or look-up reads.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Scope {
    #[serde(flatten)]
    pub kind: GroupKind,
    /// `None` for all namespaces.
    pub namespace: Option<Text>,
    /// `None` for all names. For EndpointSlices, the name of their Service.
    pub name: Option<Text>,
}

impl Scope {
    pub fn all(kind: &GroupKind) -> Self {
        Self::within(kind, None)
    }

    pub fn within(kind: &GroupKind, namespace: Option<Text>) -> Self {
        Self { kind: kind.clone(), namespace, name: None }
    }

    pub fn only(id: &ObjectRef) -> Self {
        Self { kind: id.group_kind(), namespace: id.namespace.clone(), name: Some(id.name.clone()) }
    }

    pub fn contains(&self, object: &Object) -> bool {
        let name = match object.class {
            Class::EndpointSlice => object.labels.get(keys::SERVICE_NAME),
            _ => Some(&object.id.name),
        };
        object.id.is(&self.kind)
            && (self.namespace.is_none() || self.namespace == object.id.namespace)
            && (self.name.is_none() || self.name.as_ref() == name)
    }
}
