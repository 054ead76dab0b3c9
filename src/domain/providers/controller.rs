//! From a kind to the Deployments that run its controller, and whether they work.

use super::{deployment_fault::DeploymentFault, installation::name_of_deployment};
use crate::domain::{
    answer::{Remedy, command, kubectl},
    object::{Class, DEPLOYMENT, GroupKind, Object, Text, keys},
    store::{Index, Lookup, Scope},
};

/// Why no controller will work on an object.
pub enum Outage<'a> {
    NoDeployment,
    Down(&'a Object, &'a DeploymentFault),
    /// With the flag that excludes the object.
    Ignoring(&'a Object, &'static str, &'a str),
}

pub struct Controller<'a> {
    /// `None` if nothing ties the kind to a provider.
    pub provider: Option<Text>,
    /// Sorted by namespace and name.
    pub deployments: Vec<(&'a Object, Option<DeploymentFault>)>,
    /// Having no Deployments means that there are none.
    complete: bool,
}

impl<'a> Controller<'a> {
    pub fn find(index: &'a Index, kind: &GroupKind, example: &Object) -> Self {
        let labelled = index.crd(kind).and_then(|crd| crd.labels.get(keys::PROVIDER)).cloned();
        let complete = labelled.is_some();
        let usual = match example.class {
            Class::KubeadmControlPlane => Some("control-plane-kubeadm"),
            class if class.is_core() => Some("cluster-api"),
            _ => example.rules.provider.as_deref(),
        };
        let mut controller = Self::of_provider(index, labelled.or(usual.map(Text::from)));
        controller.complete &= complete;
        let is_chosen = |deployment: &Object| {
            example.rules.deployment.as_ref().is_some_and(|name| name.matches(&deployment.id.name))
        };
        if controller.deployments.iter().any(|(deployment, _)| is_chosen(deployment)) {
            controller.deployments.retain(|(deployment, _)| is_chosen(deployment));
        }
        controller
    }

    pub fn of_provider(index: &'a Index, provider: Option<Text>) -> Self {
        let belongs =
            |deployment: &&Object| provider.is_some() && name_of_deployment(index, deployment) == provider;
        let mut deployments: Vec<_> = index
            .of_kind(&DEPLOYMENT)
            .map(|d| &**d)
            .filter(belongs)
            .map(|d| (d, DeploymentFault::of(d)))
            .collect();
        deployments.sort_by_key(|(deployment, _)| &deployment.id);
        let complete = matches!(index.absence(&Scope::all(&DEPLOYMENT)), Lookup::Absent);
        Self { provider, deployments, complete }
    }

    /// A provider can be installed in several namespaces, and one working installation is enough.
    pub fn outage(&self, object: &Object) -> Option<Outage<'_>> {
        if self.deployments.is_empty() {
            return self.complete.then_some(Outage::NoDeployment);
        }
        let installations = self.deployments.chunk_by(|(a, _), (b, _)| a.id.namespace == b.id.namespace);
        let outages: Option<Vec<_>> =
            installations.map(|deployments| installation_outage(deployments, object)).collect();
        outages?.into_iter().min_by_key(|outage| matches!(outage, Outage::Ignoring(..)))
    }

    /// The Deployment whose logs tell about an object.
    pub fn deployment_for(&self, object: &Object) -> Option<&'a Object> {
        self.deployments
            .iter()
            .map(|(deployment, _)| *deployment)
            .find(|deployment| excluding_flag(deployment, object).is_none())
    }

    /// The minor version in the image's tag, as 13 for `v1.13.4`.
    pub fn minor_version(&self) -> Option<u32> {
        let tag = self.deployments.first()?.0.manager()?.tag()?;
        tag.trim_start_matches('v').strip_prefix("1.")?.split(['.', '-']).next()?.parse().ok()
    }

    /// Shows the controller's log lines about `about`.
    pub fn read_logs(&self, object: &Object, about: &Object) -> Remedy {
        let lines = command(["grep", "-F", "--", &about.id.name]);
        match (self.deployment_for(object), &self.provider) {
            (Some(deployment), _) => {
                let container = deployment.manager().map_or("manager", |container| &container.name);
                let logs = kubectl("logs", &deployment.id, &["-c", container, "--all-pods", "--tail=-1"]);
                Remedy::new(format!("Read what the controller logs about {}.", about.id))
                    .run(format!("{logs} | {lines}"))
            }
            (None, provider) => {
                let label = provider
                    .as_ref()
                    .map_or(keys::PROVIDER.into(), |name| format!("{}={name}", keys::PROVIDER));
                Remedy::new(format!(
                    "Find the controller of {}, and search its logs for {}.",
                    object.id.kind, about.id.name
                ))
                .run(command(["kubectl", "get", "deployments", "-A", "-l", &label]))
            }
        }
    }
}

fn installation_outage<'a>(
    deployments: &'a [(&'a Object, Option<DeploymentFault>)],
    object: &Object,
) -> Option<Outage<'a>> {
    let is_limited = |d: &Object| {
        d.manager().is_some_and(|m| m.flag("--namespace").or(m.flag("--watch-filter")).is_some())
    };
    let limited = deployments.iter().filter(|(deployment, _)| is_limited(deployment));
    let ignoring: Option<Vec<_>> =
        limited.map(|(deployment, _)| excluding_flag(deployment, object)).collect();
    ignoring.and_then(|ignoring| ignoring.into_iter().next()).or_else(|| {
        deployments.iter().find_map(|(deployment, fault)| match fault {
            Some(fault @ DeploymentFault::Down(_)) if excluding_flag(deployment, object).is_none() => {
                Some(Outage::Down(deployment, fault))
            }
            _ => None,
        })
    })
}

fn excluding_flag<'a>(deployment: &'a Object, object: &Object) -> Option<Outage<'a>> {
    let manager = deployment.manager()?;
    let namespace = object.id.namespace.as_deref().unwrap_or_default();
    let other_namespace =
        manager.flag("--namespace").filter(|watched| !watched.split(',').any(|watched| watched == namespace));
    let other_filter = || {
        manager
            .flag("--watch-filter")
            .filter(|filter| object.labels.get(keys::WATCH_FILTER).is_none_or(|label| label != filter))
    };
    let ignoring = |flag| move |value| Outage::Ignoring(deployment, flag, value);
    other_namespace.map(ignoring("--namespace")).or_else(|| other_filter().map(ignoring("--watch-filter")))
}
