//! The rules, one file per cause. Each looks at one object and reports what holds it, or will.

mod controller_unavailable;
mod drain;
mod foreign_finalizer;
mod lifecycle_hook;
mod missing_reference;
mod no_progress;
mod not_visible;
mod orphaned;
mod paused;
mod provider_error;
mod volume_detach;
mod webhook;

use super::{finding::Finding, subject::Subject};

pub use self::{
    missing_reference::unchecked_credentials,
    no_progress::no_progress,
    not_visible::{undecodable, unseen},
};

/// Everything that holds an object, in the order of [`Cause`](crate::domain::answer::Cause).
pub fn findings(subject: Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(paused::find(subject));
    findings.extend(orphaned::find(subject));
    findings.extend(missing_reference::find(subject));
    findings.extend(controller_unavailable::find(subject));
    findings.extend(webhook::find(subject));
    findings.extend(lifecycle_hook::find(subject));
    findings.extend(drain::find(subject));
    findings.extend(volume_detach::find(subject));
    findings.extend(provider_error::find(subject));
    findings.extend(foreign_finalizer::find(subject));
    findings.sort_by_key(|finding| finding.cause);
    findings
}
