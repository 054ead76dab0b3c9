//! The controller that has to act next is down, or is set to ignore the object.

use crate::domain::{
    answer::{Basis, Cause, Evidence, Remedy, command, kubectl},
    diagnosis::{
        finding::Finding,
        subject::{Stage, Subject},
    },
    object::{Object, keys},
    providers::{Outage, wanted_replicas},
    store::Role,
};

pub fn find(subject: Subject) -> Option<Finding> {
    let (context, object) = (subject.context, subject.object);
    let applies = match subject.stage {
        Stage::Deleting(_) | Stage::Changing(_) => subject.needs_controller_now(),
        // A control plane that is not deleting still has to release its hook on a Machine.
        Stage::AwaitedBy(waiter) => {
            subject.role() == Role::ControlPlane && context.role(waiter) == Role::Machine
        }
        Stage::Later(_) => object.has_own_finalizer(),
    };
    if !applies {
        return None;
    }
    if object.annotations.has(keys::MANAGED_BY) {
        // While it is created, waiting for its manager is as normal as waiting for a provider.
        return (!subject.is_later() && subject.gate().is_none()).then(|| externally_managed(subject));
    }
    let controller = context.controller(object);
    if let Some(deployment) = &controller.look_up
        && !subject.is_later()
    {
        context.want(deployment.clone());
    }
    let outage = controller.outage(object)?;
    let provider = controller.provider.as_deref()?;
    let finding = match outage {
        Outage::NoDeployment if !context.believes(object, Cause::ControllerUnavailable, None) => return None,
        Outage::NoDeployment => Finding {
            culprit: Some(format!("provider {provider}")),
            evidence: vec![Evidence::field(
                object,
                keys::PROVIDER,
                format!("no Deployment has its CRD's label {provider}"),
            )],
            remedies: vec![
                Remedy::new(format!("Install the provider {provider} again, and leave its CRDs in place."))
                    .run(command([
                        "kubectl",
                        "get",
                        "deployments",
                        "-A",
                        "-l",
                        &format!("{}={provider}", keys::PROVIDER),
                    ])),
            ],
            ..Finding::new(
                Cause::ControllerUnavailable,
                "ControllerMissing",
                format!("its controller is not installed: {provider} has no Deployment"),
            )
        },
        Outage::Down(deployment, fault) => Finding {
            culprit: Some(deployment.id.qualified()),
            // A restart late in a long wait is not an outage of that length.
            since: subject
                .gate()
                .map(|gate| gate.since)
                .map(|since| deployment.newest_time().map_or(since, |time| time.max(since))),
            evidence: deployment_evidence(deployment)
                .into_iter()
                .chain(why_down(subject, deployment))
                .collect(),
            remedies: revive(deployment),
            ..Finding::new(
                Cause::ControllerUnavailable,
                "ControllerUnavailable",
                format!("its controller is down: {}", fault.describe(deployment)),
            )
        },
        Outage::Ignoring(deployment, flag, value) => {
            let label = (flag == "--watch-filter").then(|| {
                Remedy::new("Give it the label that the controller looks for, unless another controller is meant to handle it.")
                    .run(kubectl("label", &object.id, &["--overwrite", &format!("{}={value}", keys::WATCH_FILTER)]))
            });
            let widen = Remedy::new(format!("Change the controller's {flag} flag."))
                .run(kubectl("edit", &deployment.id, &[]))
                .risking("The controller then also takes on other objects that it was kept away from.");
            let message =
                format!("its controller ignores it: {} runs with {flag}={value}", deployment.id.qualified());
            Finding {
                culprit: Some(deployment.id.qualified()),
                evidence: vec![Evidence::field(
                    deployment,
                    "spec.template.spec.containers.args",
                    format!("{flag}={value}"),
                )],
                remedies: label.into_iter().chain([widen]).collect(),
                ..Finding::new(Cause::ControllerUnavailable, "ControllerIgnoresObject", message)
            }
        }
    };
    Some(Finding { provider: Some(provider.into()), ..finding })
}

/// A mere risk reads no log, since every cluster in the fleet has it.
fn why_down(subject: Subject, deployment: &Object) -> Vec<Evidence> {
    if subject.is_later() { Vec::new() } else { subject.context.why_down(deployment) }
}

fn externally_managed(subject: Subject) -> Finding {
    let object = subject.object;
    let manager = object
        .annotations
        .get(keys::MANAGED_BY)
        .filter(|name| !name.is_empty())
        .map_or("an external system", |name| name);
    let ask = Remedy::new(format!("Have {manager} remove the infrastructure and then the finalizer."));
    let message =
        format!("its provider ignores it, because annotation {} leaves it to {manager}", keys::MANAGED_BY);
    Finding {
        basis: Basis::Inferred,
        culprit: Some(format!("external manager {manager}")),
        evidence: vec![Evidence::annotation(object, keys::MANAGED_BY)],
        remedies: [ask].into_iter().chain(subject.last_resort()).collect(),
        ..Finding::new(Cause::ControllerUnavailable, "ExternallyManaged", message)
    }
}

pub fn deployment_evidence(deployment: &Object) -> Vec<Evidence> {
    let replicas = Evidence::field(deployment, "spec.replicas", wanted_replicas(deployment).to_string());
    deployment
        .condition("Available")
        .map(|condition| Evidence::condition(deployment, condition))
        .into_iter()
        .chain([replicas])
        .collect()
}

pub fn revive(deployment: &Object) -> Vec<Remedy> {
    let id = &deployment.id;
    if wanted_replicas(deployment) == 0 {
        return vec![Remedy::new("Scale the controller up, once you know why it was stopped.").run(kubectl(
            "scale",
            id,
            &["--replicas=1"],
        ))];
    }
    vec![
        Remedy::new("Find out why its Pods are not available.").run(kubectl("describe", id, &[])),
        Remedy::new("Restart the controller once the cause is fixed.").run(kubectl(
            "rollout restart",
            id,
            &[],
        )),
    ]
}

/// A controller that runs beside its cluster goes with their Namespace, and cannot be started there again.
pub fn gone_with_namespace(subject: Subject) -> Option<Finding> {
    let (context, object) = (subject.context, subject.object);
    let controller = context.controller(object);
    let deployment = controller.look_up.as_ref()?.name.as_ref()?;
    let is_gone = controller.deployments.is_empty() && context.terminating_namespace().is_some();
    if !(is_gone && subject.needs_controller_now() && subject.is_overdue()) {
        return None;
    }
    let clean_up = Remedy::new("A terminating Namespace refuses new Pods, so clean up in the cloud by hand.");
    let message = format!(
        "its controller, the Deployment {deployment}, is not seen, and has most likely been deleted with the Namespace"
    );
    Some(Finding {
        basis: Basis::Inferred,
        remedies: [clean_up].into_iter().chain(subject.last_resort()).collect(),
        ..Finding::new(Cause::ControllerUnavailable, "ControllerMissing", message)
    })
}
