//! From a kind to the Deployments that run its controller, and whether they work.

use super::{deployment_fault::DeploymentFault, trust::trusted_deployments};
use crate::domain::{
    answer::{Remedy, command, kubectl},
    object::{Class, DEPLOYMENT, GroupKind, LinkRole, Object, Text, keys},
    store::{Index, Lookup, Scope},
};

/// Why no controller will work on an object.
pub enum Outage<'a> {
    NoDeployment,
    Down(&'a Object, &'a DeploymentFault),
    /// The Deployment, and the name and value of its flag that excludes the object.
    Ignoring(&'a Object, &'static str, &'a str),
}

pub struct Controller<'a> {
    /// `None` if nothing ties the kind to a provider.
    pub provider: Option<Text>,
    /// Grouped by namespace, starting with the object's own.
    pub deployments: Vec<(&'a Object, Option<DeploymentFault>)>,
    /// We would see its Deployments if it had any, so an empty list means that it is not installed.
    complete: bool,
    /// Its Deployment, if that has no provider label and so has to be read by name.
    pub look_up: Option<Scope>,
}

impl<'a> Controller<'a> {
    /// The kind whose provider works on an object. Core has the CRD of an IP claim, but its pool's provider releases it.
    pub fn kind_for(object: &Object) -> GroupKind {
        object.link(LinkRole::AddressPool).unwrap_or(&object.id).group_kind()
    }

    /// The controller of `kind` in the cluster of `object`, which has this control plane.
    pub fn find(index: &'a Index, kind: &GroupKind, object: &Object, control_plane: Option<&Object>) -> Self {
        let hosted = control_plane.and_then(|control_plane| Self::hosted(index, kind, control_plane));
        hosted.unwrap_or_else(|| Self::installed(index, kind, object))
    }

    /// A controller that runs for one cluster only, in its namespace.
    fn hosted(index: &'a Index, kind: &GroupKind, control_plane: &Object) -> Option<Self> {
        let name = control_plane.rules.hosted_controllers.get(&*kind.group)?;
        let id = DEPLOYMENT.named(control_plane.id.namespace.clone(), name.as_str().into());
        Some(Self {
            provider: control_plane.rules.entry.as_deref().map(Text::from),
            deployments: index.get(&id).map(|deployment| with_fault(deployment)).into_iter().collect(),
            complete: false,
            look_up: Some(Scope::only(&id)),
        })
    }

    fn installed(index: &'a Index, kind: &GroupKind, object: &Object) -> Self {
        let labelled = index.crd(kind).and_then(|crd| crd.labels.get(keys::PROVIDER));
        let usual = match object.class {
            Class::KubeadmControlPlane => Some("control-plane-kubeadm"),
            class if class.is_core() => Some("cluster-api"),
            _ => object.rules.provider.as_deref(),
        };
        let provider = labelled.cloned().or(usual.map(Text::from));
        let mut controller = Self::of_provider(index, provider, object.id.namespace.as_ref());
        // Without a label on the CRD, or with other Deployments left, ours may only have another name.
        controller.complete &= labelled.is_some() && controller.deployments.is_empty();
        if let Some(pattern) = &object.rules.deployment {
            controller.deployments.retain(|(deployment, _)| pattern.matches(&deployment.id.name));
        }
        controller
    }

    /// All of a provider's Deployments that may act on objects in `namespace`.
    pub fn of_provider(index: &'a Index, provider: Option<Text>, namespace: Option<&Text>) -> Self {
        let trusted = provider.iter().flat_map(|provider| trusted_deployments(index, provider, namespace));
        let deployments = trusted.map(with_fault).collect();
        let complete = matches!(index.absence(&Scope::all(&DEPLOYMENT)), Lookup::Absent);
        Self { provider, deployments, complete, look_up: None }
    }

    /// Why nothing will work on the object. Of several installations, one that works is enough.
    pub fn outage(&self, object: &Object) -> Option<Outage<'_>> {
        if self.deployments.is_empty() {
            return self.complete.then_some(Outage::NoDeployment);
        }
        let installations = self.deployments.chunk_by(|(a, _), (b, _)| a.id.namespace == b.id.namespace);
        let outages: Option<Vec<_>> =
            installations.map(|deployments| installation_outage(deployments, object)).collect();
        // An installation that is down explains more than one that was never meant for the object.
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
        if let Some(deployment) = self.deployment_for(object) {
            let container = deployment.manager().map_or("manager", |container| &container.name);
            let logs = kubectl("logs", &deployment.id, &["-c", container, "--all-pods", "--tail=-1"]);
            return Remedy::new(format!("Read what the controller logs about {}.", about.id))
                .run(format!("{logs} | {lines}"));
        }
        // The controller may have no provider label, and a Deployment that has it may be another one.
        let advice =
            format!("Find the controller of {}, and search its logs for {}.", object.id.kind, about.id.name);
        Remedy::new(advice).run(command(["kubectl", "get", "deployments", "-A"]))
    }
}

fn with_fault(deployment: &Object) -> (&Object, Option<DeploymentFault>) {
    (deployment, DeploymentFault::of(deployment))
}

/// Why the Deployments in one namespace will not work on an object.
fn installation_outage<'a>(
    deployments: &'a [(&'a Object, Option<DeploymentFault>)],
    object: &Object,
) -> Option<Outage<'a>> {
    // Deployments with scope flags are shards, and the object is ignored only if each excludes it.
    let shards = deployments.iter().filter(|(deployment, _)| has_scope_flag(deployment));
    let exclusions: Option<Vec<_>> =
        shards.map(|(deployment, _)| excluding_flag(deployment, object)).collect();
    if let Some(ignoring) = exclusions.into_iter().flatten().next() {
        return Some(ignoring);
    }
    deployments.iter().find_map(|(deployment, fault)| match fault {
        Some(fault @ DeploymentFault::Down(_)) if excluding_flag(deployment, object).is_none() => {
            Some(Outage::Down(deployment, fault))
        }
        _ => None,
    })
}

fn has_scope_flag(deployment: &Object) -> bool {
    deployment
        .manager()
        .is_some_and(|manager| manager.flag("--namespace").or(manager.flag("--watch-filter")).is_some())
}

/// The flag, if any, that makes a Deployment ignore an object.
fn excluding_flag<'a>(deployment: &'a Object, object: &Object) -> Option<Outage<'a>> {
    let manager = deployment.manager()?;
    let namespace = object.id.namespace.as_deref().unwrap_or_default();
    if let Some(watched) = manager.flag("--namespace")
        && !watched.split(',').any(|watched| watched == namespace)
    {
        return Some(Outage::Ignoring(deployment, "--namespace", watched));
    }
    let filter = manager.flag("--watch-filter")?;
    let has_label = object.labels.get(keys::WATCH_FILTER).is_some_and(|label| *label == filter);
    (!has_label).then_some(Outage::Ignoring(deployment, "--watch-filter", filter))
}
