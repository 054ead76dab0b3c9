//! A MachineSet that may not create or replace Machines, when no running upgrade will change that.

use crate::domain::{
    answer::{Cause, Evidence, Remedy, kubectl},
    diagnosis::{finding::Finding, gate::GateKind, subject::Subject},
    object::{facts, keys},
    store::Role,
};

pub fn find(subject: Subject) -> Option<Finding> {
    let (context, set, gate) = (subject.context, subject.object, subject.gate_of_kind(GateKind::Preflight)?);
    let checks: Vec<_> =
        gate.message.split("(\"").filter_map(|rest| Some(rest.split_once("\" preflight")?.0)).collect();
    let checks = if checks.is_empty() { "All".into() } else { checks.join(",") };
    // A MachineDeployment overwrites what is changed on its sets.
    let owner = context.tree[subject.at]
        .parent
        .filter(|&parent| context.role(parent) == Role::MachineDeployment)
        .map_or(set, |parent| context.object(parent));
    let fix = if checks.contains("Skew") {
        Remedy::new(format!(
            "Give {} the control plane's Kubernetes version, or upgrade the control plane first.",
            owner.id
        ))
        .run(kubectl("edit", &owner.id, &[]))
    } else {
        Remedy::new("Find out why the control plane's status.version is missing, or behind its spec.version.")
    };
    let skip = Remedy::new("Skip the check.")
        .run(kubectl(
            "annotate",
            &owner.id,
            &["--overwrite", &format!("{}={checks}", keys::SKIP_PREFLIGHT_CHECKS)],
        ))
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
