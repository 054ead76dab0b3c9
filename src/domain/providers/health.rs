//! Each provider's health, computed from all of its Deployments.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    deployment_fault::{DeploymentFault, available_replicas, wanted_replicas},
    installation::{installations, installer, name_of_deployment, name_of_installation},
    trust::trusted_deployments,
};
use crate::domain::{
    answer::{Installer, Provider, ProviderDeployment},
    object::{CRD, Class, ConditionStatus, DEPLOYMENT, Object, Text, facts, keys},
    store::{Index, Lookup, Scope},
};

#[derive(Default)]
struct Parts<'a> {
    installations: Vec<&'a Object>,
    deployments: Vec<&'a Object>,
}

/// Every provider that has an installer's object, a Deployment or a CRD, by name and namespace.
pub fn providers(index: &Index) -> Vec<Provider> {
    let mut parts: BTreeMap<(Text, Option<Text>), Parts> = BTreeMap::new();
    for object in installations(index) {
        parts
            .entry((name_of_installation(object), object.id.namespace.clone()))
            .or_default()
            .installations
            .push(object);
    }
    let claimed: BTreeSet<_> =
        index.of_kind(&DEPLOYMENT).filter_map(|it| name_of_deployment(index, it)).collect();
    for name in claimed {
        for object in trusted_deployments(index, &name, None) {
            parts.entry((name.clone(), object.id.namespace.clone())).or_default().deployments.push(object);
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
    // In reverse, the Operator's object comes before Turtles' wrapper around it.
    let ready = parts.installations.iter().rev().find_map(|object| object.condition("Ready"));
    let reported_ready = ready.map(|ready| ready.status);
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
        blocked_clusters: Vec::new(),
    }
}

fn deployment_health(deployment: &Object) -> ProviderDeployment {
    let fault = DeploymentFault::of(deployment);
    ProviderDeployment {
        name: deployment.id.name.to_string(),
        healthy: fault.is_none(),
        message: fault.map(|fault| fault.describe(deployment)),
        wanted_replicas: wanted_replicas(deployment),
        available_replicas: available_replicas(deployment),
    }
}
