//! What controllers' logs add. A log only sharpens what the structure has found: healthy controllers log errors too.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};

use super::context::DiagnosisContext;
use crate::domain::{
    answer::{Evidence, EvidenceSource},
    object::{Object, ObjectRef, facts},
    store::{GapReason, Scope},
};

/// Controllers retry at least every 1,000 seconds, so an error that lasts shows within this time.
const RECENT: SignedDuration = SignedDuration::from_mins(20);
/// How long after an error its next retry may still be missing from what we have read.
const READ_DELAY: SignedDuration = SignedDuration::from_secs(90);
const EVIDENCE_LIMIT: usize = 2;

/// Errors that every healthy cluster has. A lost connection that lasts has a rule of its own.
const ROUTINE_ERRORS: [&str; 3] = [
    "the object has been modified",
    "connection to the workload cluster is down",
    "cluster is locked already",
];

impl<'a> DiagnosisContext<'a> {
    /// The Deployment whose log tells of an object.
    pub fn log_source(&self, object: &Object) -> Option<&'a Object> {
        self.controller(object).deployment_for(object)
    }

    /// The errors that a controller has kept logging about an object since `since`, newest first.
    pub fn logged_errors(&self, object: &Object, since: Timestamp) -> Vec<&'a Object> {
        let is_current = |entry: &&Object| {
            let (Some(first), Some(previous), Some(last)) = (
                entry.parsed::<Timestamp>(facts::LOG_FIRST_TIME),
                entry.parsed::<Timestamp>(facts::LOG_PREVIOUS_TIME),
                entry.event_time(),
            ) else {
                return false;
            };
            // The pause between retries doubles, so it is never much longer than all the earlier ones together.
            let next_is_due = RECENT.min(last.duration_since(first) * 2 + READ_DELAY);
            let is_routine = ROUTINE_ERRORS.iter().any(|words| entry.event_words().1.contains(words));
            previous >= since
                && !is_routine
                && last.checked_add(next_is_due).is_ok_and(|due| !self.has_reached(due))
        };
        let mut errors: Vec<_> = self.log_entries(&object.id).filter(is_current).collect();
        errors.sort_by_key(|entry| (Reverse(entry.event_time()), &entry.id));
        errors.dedup_by_key(|entry| entry.event_words().1);
        errors
    }

    /// What its controller logs about a blocker, or why we cannot tell.
    pub fn log_evidence(&self, object: &Object, since: Timestamp) -> Vec<Evidence> {
        let errors = self.logged_errors(object, since).into_iter().take(EVIDENCE_LIMIT);
        let refusal = self.log_source(object).and_then(|deployment| self.unread_log(deployment));
        errors.map(|entry| Evidence::log(object, entry)).chain(refusal).collect()
    }

    /// The state of a Deployment's Pods and their last fatal lines. It asks for them to be read.
    pub fn why_down(&self, deployment: &Object) -> Vec<Evidence> {
        self.want(Scope::log_of(&deployment.id));
        let mut entries: Vec<_> = self.log_entries(&deployment.id).collect();
        entries.sort_by_key(|entry| &entry.id);
        entries
            .into_iter()
            .map(|entry| Evidence::log(deployment, entry))
            .chain(self.unread_log(deployment))
            .collect()
    }

    /// A log that was read for another cluster is left out, so that one cluster's trouble changes no other's answer.
    fn log_entries(&self, id: &ObjectRef) -> impl Iterator<Item = &'a Object> {
        self.index
            .log_entries(id)
            .filter(|entry| Scope::of_log_entry(entry).is_none_or(|log| self.has_asked_for(&log)))
    }

    fn unread_log(&self, deployment: &Object) -> Option<Evidence> {
        let log = Scope::log_of(&deployment.id);
        let gap = self.index.gaps().get(&log)?.gap.as_ref()?;
        let is_news = self.has_asked_for(&log) && gap.reason != GapReason::Listing;
        is_news.then(|| {
            Evidence::new(
                EvidenceSource::Lookup,
                &deployment.id,
                &format!("The log of {}", deployment.id.qualified()),
                format!("cannot read it: {}", gap.message),
            )
        })
    }
}
