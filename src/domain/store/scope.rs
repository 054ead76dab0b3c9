//! The objects that one watch or look-up reads.

use serde::{Deserialize, Serialize};

use crate::domain::object::{Class, GroupKind, LOG_ENTRY, Object, ObjectRef, Text, keys};

/// The objects that one watch or look-up reads.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Scope {
    #[serde(flatten)]
    pub kind: GroupKind,
    /// `None` for all namespaces.
    pub namespace: Option<Text>,
    /// `None` for all names. For EndpointSlices, the name of their Service, and for log entries that of their Deployment.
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

    /// The log of a controller's Deployment.
    pub fn log_of(deployment: &ObjectRef) -> Self {
        Self { kind: LOG_ENTRY.clone(), ..Self::only(deployment) }
    }

    /// The log that an entry was read from. `None` for one from a log file.
    pub fn of_log_entry(entry: &Object) -> Option<Self> {
        let name = entry.labels.get(keys::LOG_DEPLOYMENT)?.clone();
        Some(Self { name: Some(name), ..Self::only(&entry.id) })
    }

    pub fn contains(&self, object: &Object) -> bool {
        let name = match object.class {
            Class::EndpointSlice => object.labels.get(keys::SERVICE_NAME),
            Class::LogEntry => object.labels.get(keys::LOG_DEPLOYMENT),
            _ => Some(&object.id.name),
        };
        object.id.is(&self.kind)
            && (self.namespace.is_none() || self.namespace == object.id.namespace)
            && (self.name.is_none() || self.name.as_ref() == name)
    }
}
