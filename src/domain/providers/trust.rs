//! Which Deployments really run a provider.
//!
//! Any tenant can put a provider's label on a Deployment. So the label counts only in a namespace
//! that the provider's installer, CRDs or webhook configurations point to, which tenants cannot write.

use jiff::Timestamp;

use super::installation::{installations, name_of_deployment, name_of_installation};
use crate::domain::{
    object::{CLUSTER, CRD, DEPLOYMENT, MUTATING_WEBHOOKS, Object, Text, VALIDATING_WEBHOOKS, keys},
    store::Index,
};

/// The provider's Deployments that may act on objects in `namespace`, with that namespace's own first.
/// With no namespace, only those that serve the whole management cluster.
pub fn trusted_deployments<'a>(
    index: &'a Index,
    provider: &str,
    namespace: Option<&Text>,
) -> Vec<&'a Object> {
    let is_labelled =
        |deployment: &&Object| name_of_deployment(index, deployment).is_some_and(|it| it == provider);
    let mut deployments: Vec<_> = index.of_kind(&DEPLOYMENT).map(|it| &**it).filter(is_labelled).collect();
    if deployments.is_empty() {
        return deployments;
    }
    let is_local = |deployment: &Object| deployment.id.namespace.as_ref() == namespace;
    let has_home = home_namespaces(index, provider).next().is_some();
    let guessed_home = if has_home { None } else { guess_home(index, &deployments) };
    deployments.retain(|deployment| {
        let here = deployment.id.namespace.as_deref();
        if is_local(deployment) && is_limited_to_a_namespace(deployment) {
            true
        } else if has_home {
            home_namespaces(index, provider).any(|home| Some(home) == here)
        } else {
            guessed_home.map_or(is_local(deployment), |home| Some(home) == here)
        }
    });
    deployments.sort_by_key(|deployment| (!is_local(deployment), &deployment.id));
    deployments
}

/// Whether a Deployment belongs to a provider that serves the whole management cluster.
pub fn is_installed(index: &Index, deployment: &Object) -> bool {
    name_of_deployment(index, deployment).is_some_and(|provider| {
        trusted_deployments(index, &provider, None).iter().any(|it| it.id == deployment.id)
    })
}

/// Whether a Cluster that comes or goes in this namespace can change which Deployments are trusted.
pub fn trust_depends_on_clusters(index: &Index, namespace: Option<&Text>) -> bool {
    let here = index.of_kind(&DEPLOYMENT).filter(|deployment| deployment.id.namespace.as_ref() == namespace);
    let mut providers = here.filter_map(|deployment| name_of_deployment(index, deployment));
    providers.any(|provider| home_namespaces(index, &provider).next().is_none())
}

fn is_limited_to_a_namespace(deployment: &Object) -> bool {
    deployment.manager().is_some_and(|manager| manager.raw_flag("--namespace").is_some())
}

/// The namespaces in which a provider is known to be installed, with repeats.
fn home_namespaces<'a>(index: &'a Index, provider: &'a str) -> impl Iterator<Item = &'a str> {
    let labelled = move |kind| {
        index
            .of_kind(kind)
            .filter(move |it| it.labels.get(keys::PROVIDER).is_some_and(|name| *name == provider))
    };
    let of_webhooks = labelled(&VALIDATING_WEBHOOKS)
        .chain(labelled(&MUTATING_WEBHOOKS))
        .flat_map(|configuration| configuration.webhooks())
        .filter_map(|webhook| Some(&*webhook.client_config.service.as_ref()?.namespace));
    let of_crds = labelled(&CRD).filter_map(|crd| namespace_named_by(crd));
    let of_installers = installations(index)
        .filter(move |installation| name_of_installation(installation) == provider)
        .filter_map(|installation| installation.id.namespace.as_deref());
    of_webhooks.chain(of_crds).chain(of_installers)
}

/// The namespace of a CRD's conversion webhook, or of the certificate for it.
fn namespace_named_by(crd: &Object) -> Option<&str> {
    let of_certificate = || Some(crd.annotations.get(keys::CA_SOURCE)?.split_once('/')?.0);
    crd.crd()?.conversion_service().map(|service| &*service.namespace).or_else(of_certificate)
}

/// The likeliest namespace when nothing points to one, as in a dump of only some kinds.
/// A namespace that holds Clusters is a tenant's, unless it is named as providers name theirs.
fn guess_home<'a>(index: &Index, deployments: &[&'a Object]) -> Option<&'a str> {
    let holds_clusters = |namespace: &str| {
        index.of_kind(&CLUSTER).any(|cluster| cluster.id.namespace.as_deref() == Some(namespace))
    };
    let ranked = deployments.iter().filter_map(|deployment| {
        let namespace = deployment.id.namespace.as_deref()?;
        let is_conventional = namespace.ends_with("-system");
        let created = deployment.created_at().unwrap_or(Timestamp::MAX);
        (is_conventional || !holds_clusters(namespace)).then_some((!is_conventional, created, namespace))
    });
    ranked.min().map(|(_, _, namespace)| namespace)
}
