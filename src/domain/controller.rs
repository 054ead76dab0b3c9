//! From a kind to the Deployments that run its controller, and whether they work.

use super::{
    facts,
    ids::{Class, DEPLOYMENT, GroupKind},
    index::Index,
    keys,
    object::Object,
    provider,
    remedy::{Remedy, command, kubectl},
    sight::{Lookup, Scope},
    text::Text,
};

/// What is wrong with a Deployment.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// No Pod of it is at work.
    Down(String),
    /// A Pod is at work, though not the one that its spec asks for.
    Behind(String),
}

impl Fault {
    pub fn of(deployment: &Object) -> Option<Self> {
        let available = deployment.condition("Available");
        let stalled = deployment
            .condition("Progressing")
            .filter(|progressing| progressing.reason() == "ProgressDeadlineExceeded");
        // A Deployment that is scaled to zero reports Available=True.
        Some(if wanted_replicas(deployment) == 0 {
            Self::Down("is scaled to zero".into())
        } else if available.is_none() {
            Self::Down("has never reported being available".into())
        } else if available_replicas(deployment) == 0 {
            Self::Down("has no available replica".into())
        } else if available.is_some_and(|available| !available.is_true()) {
            Self::Behind(format!(
                "has {} of {} replicas available",
                available_replicas(deployment),
                wanted_replicas(deployment)
            ))
        } else if stalled.is_some() {
            Self::Behind("is stalled in a rollout".into())
        } else if deployment.observed_generation < deployment.generation {
            Self::Behind("has not taken up its latest spec".into())
        } else {
            return None;
        })
    }

    pub fn describe(&self, deployment: &Object) -> String {
        let (Self::Down(text) | Self::Behind(text)) = self;
        format!("{} {text}", deployment.id.qualified())
    }
}

pub fn wanted_replicas(deployment: &Object) -> u32 {
    deployment.parsed(facts::WANTED_REPLICAS).unwrap_or(1)
}

pub fn available_replicas(deployment: &Object) -> u32 {
    deployment.parsed(facts::AVAILABLE_REPLICAS).unwrap_or(0)
}

/// Why no controller will work on an object.
pub enum Outage<'a> {
    NoDeployment,
    Down(&'a Object, &'a Fault),
    /// With the flag that excludes the object.
    Ignoring(&'a Object, &'static str, &'a str),
}

pub struct Controller<'a> {
    /// `None` if nothing ties the kind to a provider.
    pub provider: Option<Text>,
    /// Sorted by namespace and name.
    pub deployments: Vec<(&'a Object, Option<Fault>)>,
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
        let belongs = |deployment: &&Object| {
            provider.is_some() && provider::name_of_deployment(index, deployment) == provider
        };
        let mut deployments: Vec<_> =
            index.of_kind(&DEPLOYMENT).map(|d| &**d).filter(belongs).map(|d| (d, Fault::of(d))).collect();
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
    deployments: &'a [(&'a Object, Option<Fault>)],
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
            Some(fault @ Fault::Down(_)) if excluding_flag(deployment, object).is_none() => {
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
