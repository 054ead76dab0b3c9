//! What will block a deletion when its turn comes.

use std::collections::BTreeSet;

use super::{
    causes::{Finding, Subject, Turn},
    deletion::{Blocker, Cause, Risk},
    family::Role,
    scene::Scene,
};

/// The risks below a deleting target, without the objects that lack only what a blocker already names.
pub fn upcoming(scene: &Scene, target: usize, blocked: &BTreeSet<usize>, blockers: &[Blocker]) -> Vec<Risk> {
    let named: BTreeSet<_> =
        blockers.iter().filter(|b| is_shared(b.cause)).filter_map(|b| b.culprit.as_deref()).collect();
    risks(scene, target, blocked.clone(), |_, finding| {
        !finding.culprit.as_deref().is_some_and(|culprit| named.contains(culprit))
    })
}

/// The risks of a Cluster that is not deleting. A dead controller is a risk to nearly every object
/// in the fleet, so one object of each kind stands for the rest.
pub fn deletion_risks(scene: &Scene) -> Vec<Risk> {
    let mut listed = BTreeSet::new();
    risks(scene, 0, BTreeSet::new(), |at, finding| {
        !is_shared(finding.cause)
            || listed.insert((scene.object(at).id.kind.clone(), finding.culprit.clone()))
    })
}

fn is_shared(cause: Cause) -> bool {
    matches!(cause, Cause::MissingReference | Cause::ControllerUnavailable)
}

fn risks(
    scene: &Scene,
    target: usize,
    mut done: BTreeSet<usize>,
    mut is_news: impl FnMut(usize, &Finding) -> bool,
) -> Vec<Risk> {
    let mut risks = Vec::new();
    for at in scene
        .family
        .subtree(target)
        .filter(|&at| scene.role(at) != Role::Bystander && !scene.object(at).rules.inventory)
    {
        if done.contains(&at) {
            continue;
        }
        for finding in Subject::new(scene, at, Turn::Later(target)).findings() {
            let holder = if finding.on_cluster { 0 } else { at };
            if !done.contains(&holder) && is_news(at, &finding) {
                done.insert(holder);
                let id = &scene.object(holder).id;
                risks.push(Risk {
                    kind: id.kind.to_string(),
                    name: id.name.to_string(),
                    namespace: id.namespace.as_deref().map(String::from),
                    api_group: id.api_group.to_string(),
                    cause: finding.cause,
                    message: finding.message,
                    basis: finding.basis,
                    remedies: finding.remedies,
                });
            }
        }
    }
    risks.sort_by(|a, b| (a.cause, &a.kind, &a.name).cmp(&(b.cause, &b.kind, &b.name)));
    risks
}
