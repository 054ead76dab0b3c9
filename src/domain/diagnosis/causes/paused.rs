//! A pause, on one object or on the whole Cluster. The `Paused` condition lags, so it is not read.

use crate::domain::{
    answer::{Cause, Evidence, Remedy, kubectl},
    diagnosis::{
        delay::Delay,
        finding::Finding,
        machine_state::is_outdated,
        removal::remove_moved_copy,
        subject::{Stage, Subject},
    },
    object::{Class, LinkRole, Object, facts, keys},
    store::{Position, Role},
};

pub fn find(subject: Subject) -> Vec<Finding> {
    let object = subject.object;
    let holds_it = match subject.stage {
        Stage::Changing(_) => subject.needs_controller_now(),
        // Without its controller's finalizer an object simply goes, paused or not.
        _ => object.has_own_finalizer(),
    };
    let of_change = paused_rollout(subject).or_else(|| paused_class(subject));
    if !holds_it {
        return of_change.into_iter().collect();
    }
    let follows_cluster =
        !matches!(subject.role(), Role::Part | Role::Bystander) || object.class == Class::IpAddressClaim;
    let by_cluster = subject.context.tree.cluster().filter(|cluster| {
        let pauses_claims = object.class == Class::IpAddressClaim && cluster.pause_annotation().is_some();
        follows_cluster && (cluster.pauses_cluster() || pauses_claims)
    });
    let mut findings = Vec::new();
    let is_covered_by_cluster = object.class == Class::Cluster && by_cluster.is_some();
    if object.pause_annotation().is_some() && !is_covered_by_cluster {
        findings.push(finding(subject, object));
    }
    if let Some(cluster) = by_cluster {
        findings.push(Finding { holder: Some(cluster.id.clone()), ..finding(subject, cluster) });
    }
    findings.extend(of_change);
    findings
}

/// A MachineDeployment's `spec.paused` stops its rollouts, but not its scaling.
fn paused_rollout(subject: Subject) -> Option<Finding> {
    let (context, deployment) = (subject.context, subject.object);
    if subject.gate().is_none()
        || deployment.class != Class::MachineDeployment
        || !deployment.is(facts::SPEC_PAUSED)
    {
        return None;
    }
    let is_old = |at: Position| {
        context.role(at) == Role::Machine
            && is_outdated(context.tree, at)
            && !context.object(at).is_deleting()
    };
    context.tree.subtree(subject.at).any(is_old).then(|| Finding {
        evidence: vec![Evidence::field(deployment, "spec.paused", "true")],
        remedies: vec![
            Remedy::new("Resume the rollout, once you know why it was paused.").run(resume(deployment)),
        ],
        ..Finding::new(Cause::Paused, "RolloutPaused", "its rollout is paused by spec.paused")
    })
}

/// A topology is not reconciled until its ClusterClass's latest spec is.
fn paused_class(subject: Subject) -> Option<Finding> {
    subject.gate()?;
    let class = subject.context.index.get(subject.object.link(LinkRole::ClusterClass)?)?;
    let is_awaited = class.observed_generation < class.generation;
    (is_awaited && class.pause_annotation().is_some())
        .then(|| Finding { holder: Some(class.id.clone()), ..finding(subject, class) })
}

fn resume(paused: &Object) -> String {
    kubectl("patch", &paused.id, &["--type=merge", "-p", r#"{"spec":{"paused":false}}"#])
}

fn finding(subject: Subject, paused: &Object) -> Finding {
    let (mut means, mut evidence, mut remedies) = (Vec::new(), Vec::new(), Vec::new());
    if paused.pauses_cluster() {
        means.push("spec.paused".to_string());
        evidence.push(Evidence::field(paused, "spec.paused", "true"));
        remedies
            .push(Remedy::new("Unpause the Cluster, once you know why it was paused.").run(resume(paused)));
    }
    if let Some(key) = paused.pause_annotation() {
        means.push(format!("annotation {key}"));
        evidence.push(Evidence::annotation(paused, key));
        remedies.push(Remedy::remove_annotation(
            "Unpause it, once you know why it was paused.",
            &paused.id,
            key,
        ));
    }
    let mut message = format!("paused by {}", means.join(" and "));

    let cluster = subject.context.tree.cluster().map(|cluster| &**cluster);
    if let Some(marked) = [paused, subject.object].into_iter().chain(cluster).find(|it| is_marked_by_move(it))
    {
        message +=
            "; it is a source copy left by clusterctl move, and unpausing it can destroy the live cluster";
        evidence.push(Evidence::annotation(marked, keys::DELETE_FOR_MOVE));
        remedies = finish_move(subject);
    } else if paused.pauses_cluster() {
        // A move that was interrupted early, or between two objects, leaves only spec.paused behind.
        let risk = "If this is a copy left by clusterctl move, unpausing it can destroy the live cluster, \
                    which another management cluster now runs.";
        remedies.iter_mut().for_each(|remedy| remedy.risk = Some(risk.into()));
        let check = "Check that no other management cluster has this cluster. If one has, keep this copy paused, \
                     and read the manual on an interrupted move.";
        remedies.insert(0, Remedy::new(check));
    }
    Finding { stuck_after: Delay::None, evidence, remedies, ..Finding::new(Cause::Paused, "Paused", message) }
}

fn is_marked_by_move(object: &Object) -> bool {
    object.annotations.has(keys::DELETE_FOR_MOVE)
}

/// clusterctl marks an object only once it has copied them all, and unpauses the new copy as its very last step.
/// It cannot be run again: from v1.12 it refuses a paused Cluster.
fn finish_move(subject: Subject) -> Vec<Remedy> {
    let tree = subject.context.tree;
    let mut remedies = vec![
        Remedy::new(
            "Keep this copy paused, and finish the move by hand; from v1.12, clusterctl move refuses a paused Cluster. \
             Check that the management cluster that it was moved to has the Cluster, its Machines and its Secrets.",
        ),
        Remedy::new(format!(
            "In that other management cluster, remove the annotation {} from the ClusterClass, if there is one, and \
             then set the Cluster's spec.paused to false.",
            keys::PAUSED
        )),
    ];
    // The block names every member, so building it for each of them would take quadratic time.
    let first_marked = tree.positions().find(|&at| is_marked_by_move(&tree[at].object));
    if subject.role() == Role::Cluster || first_marked == Some(subject.at) {
        remedies.extend(remove_moved_copy(tree));
    }
    remedies
}
