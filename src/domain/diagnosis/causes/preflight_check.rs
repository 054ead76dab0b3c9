//! A MachineSet that may not create or replace Machines, when no running upgrade will change that.

use crate::domain::{
    answer::{Cause, Evidence, Remedy, kubectl},
    diagnosis::{finding::Finding, gate::GateKind, subject::Subject},
    object::{facts, keys},
    store::Role,
};

pub fn find(subject: Subject) -> Option<Finding> {
    let (context, set, gate) = (subject.context, subject.object, subject.gate_of_kind(GateKind::Preflight)?);
    let checks = failed_checks(&gate.message);
    // A MachineDeployment copies its version and its annotations to its sets, over any change made there.
    let owner = context.tree[subject.at]
        .parent
        .filter(|&parent| context.role(parent) == Role::MachineDeployment)
        .map_or(set, |parent| context.object(parent));
    let fix = if !checks.contains("Skew") {
        Remedy::new("Find out why the control plane's status.version is missing, or behind its spec.version.")
    } else if let Some(cluster) = subject.topology_owner(owner) {
        Remedy::new(format!(
            "The version of {} comes from the Cluster's topology. There, remove any annotation that defers or holds its upgrade.",
            owner.id
        ))
        .run(kubectl("edit", &cluster.id, &[]))
    } else {
        Remedy::new(format!(
            "Give {} the control plane's Kubernetes version, with an image to match. To go to a newer one, upgrade the control plane first.",
            owner.id
        ))
        .run(kubectl("edit", &owner.id, &[]))
    };
    let skipped = match owner.annotations.get(keys::SKIP_PREFLIGHT_CHECKS).filter(|it| !it.is_empty()) {
        Some(already) => format!("{already},{checks}"),
        None => checks.clone(),
    };
    let annotation = format!("{}={skipped}", keys::SKIP_PREFLIGHT_CHECKS);
    let skip = Remedy::new("Skip the check, and remove the annotation again afterwards.")
        .run(kubectl("annotate", &owner.id, &["--overwrite", &annotation]))
        .risking("Machines whose version does not fit the control plane's can fail to join, or misbehave.");
    Some(Finding {
        culprit: Some(format!("preflight check {checks}")),
        evidence: set
            .fact(facts::WANTED_VERSION)
            .map(|version| Evidence::field(set, "spec.template.spec.version", &**version))
            .into_iter()
            .collect(),
        remedies: vec![fix, skip],
        ..Finding::new(Cause::PreflightCheck, "PreflightCheckFailed", &gate.message)
    })
}

/// The names in each `("NAME" preflight check failed)` of a message, as the annotation lists them.
fn failed_checks(message: &str) -> String {
    let names: Vec<_> =
        message.split("(\"").filter_map(|rest| Some(rest.split_once("\" preflight")?.0)).collect();
    if names.is_empty() { "All".into() } else { names.join(",") }
}
