//! What will block a deletion when its turn comes.

use std::collections::BTreeSet;

use crate::domain::{
    answer::{Blocker, Cause, Risk},
    diagnosis::{
        causes::findings,
        context::DiagnosisContext,
        finding::Finding,
        subject::{Stage, Subject},
    },
    store::{Position, Role},
};

/// The risks below a deleting target. A missing object or a dead controller that a blocker already names is not repeated.
pub fn upcoming(context: &DiagnosisContext, target: Position, blockers: &[Blocker]) -> Vec<Risk> {
    let named: BTreeSet<_> =
        blockers.iter().filter(|b| is_shared(b.cause)).filter_map(|b| b.culprit.as_deref()).collect();
    let blocked = blockers.iter().filter_map(|blocker| context.position(blocker.path.last()?)).collect();
    risks(context, target, blocked, |_, finding| {
        !finding.culprit.as_deref().is_some_and(|culprit| named.contains(culprit))
    })
}

/// The risks of a Cluster that is not deleting. A dead controller is a risk to nearly every object
/// in the fleet, so one object of each kind stands for the rest.
pub fn deletion_risks(context: &DiagnosisContext, cluster: Position) -> Vec<Risk> {
    let mut listed = BTreeSet::new();
    risks(context, cluster, BTreeSet::new(), |at, finding| {
        !is_shared(finding.cause)
            || listed.insert((context.object(at).id.kind.clone(), finding.culprit.clone()))
    })
}

fn is_shared(cause: Cause) -> bool {
    matches!(cause, Cause::MissingReference | Cause::ControllerUnavailable)
}

fn risks(
    context: &DiagnosisContext,
    target: Position,
    mut done: BTreeSet<Position>,
    mut is_listed: impl FnMut(Position, &Finding) -> bool,
) -> Vec<Risk> {
    let mut risks = Vec::new();
    for at in context
        .tree
        .subtree(target)
        .filter(|&at| context.role(at) != Role::Bystander && !context.object(at).rules.inventory)
    {
        if done.contains(&at) {
            continue;
        }
        for finding in findings(Subject::new(context, at, Stage::Later(target))) {
            let holder = finding.holder.as_ref().and_then(|id| context.position(id)).unwrap_or(at);
            if !done.contains(&holder) && is_listed(at, &finding) {
                done.insert(holder);
                let id = &context.object(holder).id;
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
