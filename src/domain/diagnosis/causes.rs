//! The rules, one file per cause. Each looks at one object and reports what holds it, or will.

mod control_plane_unhealthy;
mod controller_unavailable;
mod drain;
mod foreign_finalizer;
mod held;
mod lifecycle_hook;
mod missing_reference;
mod no_progress;
mod node_not_joined;
mod node_not_ready;
mod not_visible;
mod orphaned;
mod paused;
mod preflight_check;
mod provider_error;
mod remediation_blocked;
mod replacement_loop;
mod volume_detach;
mod webhook;
mod workload_unreachable;

use super::{delay::Delay, finding::Finding, subject::Subject};

pub use self::{missing_reference::unchecked_credentials, not_visible::unseen};

/// Everything that holds an object, in the order of [`Cause`](crate::domain::answer::Cause).
pub fn findings(subject: Subject) -> Vec<Finding> {
    let rules = [
        control_plane_unhealthy::find,
        controller_unavailable::find,
        drain::find,
        foreign_finalizer::find,
        held::find,
        lifecycle_hook::find,
        node_not_joined::find,
        node_not_ready::find,
        orphaned::find,
        preflight_check::find,
        provider_error::find,
        remediation_blocked::find,
        replacement_loop::find,
        volume_detach::find,
        webhook::find,
        workload_unreachable::find,
    ];
    let mut findings = paused::find(subject);
    findings.extend(missing_reference::find(subject));
    findings.extend(rules.into_iter().filter_map(|rule| rule(subject)));
    findings.retain_mut(|finding| is_due(subject, finding));
    if findings.iter().all(|finding| finding.is_vague)
        && let Some(logged) = provider_error::in_log(subject, !findings.is_empty())
    {
        findings = vec![logged];
        findings.retain_mut(|finding| is_due(subject, finding));
    }
    findings.sort_by_key(|finding| finding.cause);
    findings
}

/// What can be said of an object that waits for no other, and that no rule explains. The first that says anything wins.
pub fn findings_for_silence(subject: Subject) -> Vec<Finding> {
    let rules = [
        not_visible::undecodable,
        not_visible::overdue_unseen,
        missing_reference::absent_from_dump,
        controller_unavailable::gone_with_namespace,
        lifecycle_hook::overdue_control_plane_hook,
        provider_error::inferred_error,
        no_progress::garbage_collector,
        no_progress::find,
    ];
    rules.into_iter().find_map(|rule| rule(subject)).into_iter().collect()
}

/// Much that holds a change is normal for a while, so each cause has its delays there.
fn is_due(subject: Subject, finding: &mut Finding) -> bool {
    let Some(gate) = subject.gate() else { return true };
    let (shown_after, stuck_after) = Delay::in_a_change(finding.cause);
    finding.stuck_after = stuck_after;
    shown_after == Delay::None
        || subject.context.has_lasted(subject.at, finding.since.unwrap_or(gate.since), shown_after)
}
