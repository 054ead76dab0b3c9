//! Which provider an installer's object or a Deployment stands for.

use std::collections::BTreeSet;

use crate::domain::{
    answer::Installer,
    object::{Class, Object, Text, facts, keys},
    store::Index,
};

/// The installers' objects, each of which stands for one provider.
pub fn installations(index: &Index) -> impl Iterator<Item = &Object> {
    let kinds = index.coverages().keys().map(|scope| &scope.kind);
    let kinds: BTreeSet<_> = kinds.filter(|kind| Class::of(kind) == Class::Installation).collect();
    kinds.into_iter().flat_map(|kind| index.of_kind(kind)).map(|installation| &**installation)
}

pub fn installer(installation: &Object) -> Installer {
    match &*installation.id.api_group {
        "operator.cluster.x-k8s.io" => Installer::Operator,
        "clusterctl.cluster.x-k8s.io" => Installer::Clusterctl,
        _ => Installer::Turtles,
    }
}

/// The label that an installer puts on a provider's components.
pub fn name_of_installation(installation: &Object) -> Text {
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

/// The provider that a Deployment claims to run. Its owner outranks its label, as it does for the Operator.
pub fn name_of_deployment(index: &Index, deployment: &Object) -> Option<Text> {
    let mut owners = deployment.owners.iter().filter_map(|owner| index.get(&owner.id));
    let installation = owners.find(|owner| owner.class == Class::Installation);
    installation.map(|owner| name_of_installation(owner)).or(deployment.labels.get(keys::PROVIDER).cloned())
}
