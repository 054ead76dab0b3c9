//! Each provider's health, computed from all of its Deployments.

use std::collections::BTreeMap;

use async_graphql::{Enum, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    condition::ConditionStatus,
    controller::{Fault, available_replicas, wanted_replicas},
    facts,
    ids::{CRD, Class, DEPLOYMENT, ObjectRef},
    index::Index,
    keys,
    object::Object,
    sight::{Lookup, Scope},
    text::Text,
};

/// One installation of a Cluster API provider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Provider {
    /// Its cluster.x-k8s.io/provider label, such as infrastructure-azure.
    pub name: String,
    /// Null if only its CRDs are left.
    pub namespace: Option<String>,
    /// Null while our view is current; else when we lost sight of its Deployments or its Operator object.
    pub stale_since: Option<Timestamp>,
    /// Computed from all of its Deployments. Null if we cannot see them.
    pub healthy: Option<bool>,
    /// The Operator's Ready condition. Null without the Operator or the condition.
    pub reported_ready: Option<ConditionStatus>,
    /// The Operator's Ready says otherwise than its Deployments do. Believe healthy.
    pub disagrees: bool,
    /// Names each Deployment that fails, and why.
    pub message: String,
    /// What installed it.
    pub installer: Installer,
    /// The version that the Operator or Turtles is asked for. Null for other installers, or if none is set.
    pub wanted_version: Option<String>,
    /// The version that its installer records, else its image's tag. Null if neither says.
    pub installed_version: Option<String>,
    /// All of its Deployments.
    pub deployments: Vec<ProviderDeployment>,
    /// The targets of the deletions that wait because its controller is unavailable.
    pub blocked_deletions: Vec<ObjectRef>,
}

/// One Deployment of a provider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProviderDeployment {
    /// Its name.
    pub name: String,
    /// It is available, scaled above zero, current and not stalled in a rollout.
    pub healthy: bool,
    /// What is wrong. Null if it is healthy.
    pub message: Option<String>,
    /// Its spec.replicas.
    pub wanted_replicas: u32,
    /// Its status.availableReplicas.
    pub available_replicas: u32,
}

/// What installed a provider.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Installer {
    /// Rancher Turtles, through a CAPIProvider.
    Turtles,
    /// The Cluster API Operator.
    Operator,
    /// clusterctl.
    Clusterctl,
    /// Plain manifests, or an installer whose objects we cannot see.
    Manifests,
}

fn installer(installation: &Object) -> Installer {
    match &*installation.id.api_group {
        "operator.cluster.x-k8s.io" => Installer::Operator,
        "clusterctl.cluster.x-k8s.io" => Installer::Clusterctl,
        _ => Installer::Turtles,
    }
}

/// The label that an installer puts on a provider's components.
fn name_of_installation(installation: &Object) -> Text {
    let (name, r#type) = match installer(installation) {
        Installer::Operator => (&installation.id.name, installation.id.kind.trim_end_matches("Provider")),
        Installer::Turtles => {
            let name = installation.fact(facts::PROVIDER_NAME).unwrap_or(&installation.id.name);
            (name, installation.fact(facts::PROVIDER_TYPE).map_or("", |r#type| r#type))
        }
        _ => return installation.id.name.clone(),
    };
    match r#type.to_lowercase().as_str() {
        "core" | "" => name.clone(),
        "controlplane" => format!("control-plane-{name}").into(),
        "runtimeextension" => format!("runtime-extension-{name}").into(),
        prefix => format!("{prefix}-{name}").into(),
    }
}

/// The Operator goes by a Deployment's owner, whatever its label says.
pub fn name_of_deployment(index: &Index, deployment: &Object) -> Option<Text> {
    let mut owners = deployment.owners.iter().filter_map(|owner| index.get(&owner.id));
    let installation = owners.find(|owner| owner.class == Class::Installation);
    installation.map(|owner| name_of_installation(owner)).or(deployment.labels.get(keys::PROVIDER).cloned())
}

#[derive(Default)]
struct Parts<'a> {
    installations: Vec<&'a Object>,
    deployments: Vec<&'a Object>,
}

/// Every provider that has an installer's object, a Deployment or a CRD, by name and namespace.
pub fn providers(index: &Index) -> Vec<Provider> {
    let mut parts: BTreeMap<(Text, Option<Text>), Parts> = BTreeMap::new();
    let kinds = index.kinds().into_iter().filter(|kind| Class::of(kind) == Class::Installation);
    for object in kinds.flat_map(|kind| index.of_kind(kind)) {
        parts
            .entry((name_of_installation(object), object.id.namespace.clone()))
            .or_default()
            .installations
            .push(object);
    }
    for object in index.of_kind(&DEPLOYMENT) {
        if let Some(name) = name_of_deployment(index, object) {
            parts.entry((name, object.id.namespace.clone())).or_default().deployments.push(object);
        }
    }
    for name in index.of_kind(&CRD).filter_map(|crd| crd.labels.get(keys::PROVIDER)) {
        if !parts.keys().any(|(known, _)| known == name) {
            parts.insert((name.clone(), None), Parts::default());
        }
    }
    parts.into_iter().map(|((name, namespace), parts)| provider(index, &name, namespace, parts)).collect()
}

fn provider(index: &Index, name: &str, namespace: Option<Text>, mut parts: Parts) -> Provider {
    parts.installations.sort_by_key(|object| (installer(object), &object.id));
    parts.deployments.sort_by_key(|object| &object.id);
    let deployments: Vec<_> =
        parts.deployments.iter().map(|deployment| deployment_health(deployment)).collect();
    let faults: Vec<_> = deployments.iter().filter_map(|deployment| deployment.message.as_deref()).collect();
    let (healthy, mut message) = match index.absence(&Scope::all(&DEPLOYMENT)) {
        _ if !faults.is_empty() => (Some(false), faults.join("; ")),
        _ if deployments.len() == 1 => (Some(true), "Its Deployment is available".into()),
        _ if !deployments.is_empty() => {
            (Some(true), format!("All {} Deployments are available", deployments.len()))
        }
        Lookup::Unobserved(gap) => (None, format!("Cannot see its Deployments: {}", gap.message)),
        _ => (Some(false), "It has no Deployment".into()),
    };

    let fact =
        |fact| parts.installations.iter().find_map(|object| object.fact(fact)).map(|text| text.to_string());
    let tag = || parts.deployments.last()?.manager()?.tag().map(String::from);
    let (wanted_version, recorded_version) = (fact(facts::WANTED_VERSION), fact(facts::INSTALLED_VERSION));
    if let Some((wanted, installed)) =
        wanted_version.as_ref().zip(recorded_version.as_ref()).filter(|(a, b)| a != b)
    {
        message += &format!("; {wanted} is wanted and {installed} is installed");
    }
    let operator_first = parts.installations.iter().rev();
    let reported_ready =
        operator_first.filter_map(|object| object.condition("Ready")).map(|ready| ready.status).next();
    let disagrees = match (healthy, reported_ready) {
        (Some(healthy), Some(ready)) => healthy != (ready == ConditionStatus::True),
        _ => false,
    };
    Provider {
        name: name.into(),
        namespace: namespace.as_deref().map(String::from),
        stale_since: index
            .stale_since(|scope| matches!(Class::of(&scope.kind), Class::Deployment | Class::Installation)),
        healthy,
        reported_ready,
        disagrees,
        message,
        installer: parts.installations.first().map_or(Installer::Manifests, |object| installer(object)),
        wanted_version,
        installed_version: recorded_version.or_else(tag),
        deployments,
        blocked_deletions: Vec::new(),
    }
}

fn deployment_health(deployment: &Object) -> ProviderDeployment {
    let fault = Fault::of(deployment);
    ProviderDeployment {
        name: deployment.id.name.to_string(),
        healthy: fault.is_none(),
        message: fault.map(|fault| fault.describe(deployment)),
        wanted_replicas: wanted_replicas(deployment),
        available_replicas: available_replicas(deployment),
    }
}
