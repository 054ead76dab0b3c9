//! The RBAC permissions that decide who gets which answers.

use k8s_openapi::api::authorization::v1::ResourceAttributes;

use super::check_name;
use crate::{
    domain::object::{CORE_GROUP, ObjectRef, Text},
    fleet::{Code, Error, Result},
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Permission {
    /// In one namespace, or in all.
    ListClusters(Option<Text>),
    GetCluster {
        namespace: Text,
        name: Text,
    },
    /// A provider's health comes from its Deployments.
    ListDeployments,
    /// Findings from inside a workload cluster are for those who could open it themselves.
    GetSecret(ObjectRef),
}

impl Permission {
    pub fn attributes(&self) -> ResourceAttributes {
        let (verb, group, resource, namespace, name) = match self {
            Self::ListClusters(namespace) => ("list", CORE_GROUP, "clusters", namespace.as_ref(), None),
            Self::GetCluster { namespace, name } => {
                ("get", CORE_GROUP, "clusters", Some(namespace), Some(name.to_string()))
            }
            Self::GetSecret(id) => ("get", "", "secrets", id.namespace.as_ref(), Some(id.name.to_string())),
            Self::ListDeployments => ("list", "apps", "deployments", None, None),
        };
        ResourceAttributes {
            verb: Some(verb.into()),
            group: Some(group.into()),
            resource: Some(resource.into()),
            namespace: namespace.map(ToString::to_string),
            name,
            ..ResourceAttributes::default()
        }
    }

    pub fn check_names(&self) -> Result<()> {
        match self {
            Self::ListClusters(Some(namespace)) => check_name("namespace", namespace),
            Self::ListClusters(None) | Self::ListDeployments | Self::GetSecret(_) => Ok(()),
            Self::GetCluster { namespace, name } => {
                check_name("namespace", namespace).and(check_name("name", name))
            }
        }
    }

    /// Names the missing permission. The text is the same whether or not the object exists.
    pub fn refusal(&self) -> Error {
        let ResourceAttributes { verb, group, resource, namespace, name, .. } = self.attributes();
        let resource = format!("{}.{}", resource.unwrap_or_default(), group.unwrap_or_default());
        let name = name.map_or(String::new(), |name| format!(" {name}"));
        let place = namespace.map_or("all namespaces".into(), |namespace| format!("namespace {namespace}"));
        let (verb, resource) = (verb.unwrap_or_default(), resource.trim_end_matches('.'));
        Code::Forbidden.because(format!("this needs the permission to {verb} {resource}{name} in {place}"))
    }
}
