//! One thing that holds an object.

use jiff::Timestamp;

use super::{context::DiagnosisContext, delay::Delay};
use crate::domain::{
    answer::{Basis, Blocker, BlockerState, Cause, Drain, Evidence, Remedy, Volumes},
    object::ObjectRef,
    store::Position,
};

/// One thing that holds an object.
#[derive(Clone, Debug)]
pub struct Finding {
    pub cause: Cause,
    pub reason: String,
    pub message: String,
    pub basis: Basis,
    /// How long it has to last before it needs a person.
    pub stuck_after: Delay,
    /// The object reports it as an error, which may be one that it repeats from a child.
    pub is_reported_error: bool,
    /// It is an error with no details, such as one that only points to the log.
    pub is_vague: bool,
    /// The blocker, if that is not the subject: a paused or unreachable Cluster stands for all its members.
    pub holder: Option<ObjectRef>,
    /// The start of its phase, where the object records one.
    pub since: Option<Timestamp>,
    pub culprit: Option<String>,
    pub provider: Option<String>,
    pub evidence: Vec<Evidence>,
    pub remedies: Vec<Remedy>,
    pub prevention: Option<String>,
    pub drain: Option<Drain>,
    pub volumes: Option<Volumes>,
}

impl Finding {
    pub fn new(cause: Cause, reason: &str, message: impl Into<String>) -> Self {
        Self {
            cause,
            reason: reason.into(),
            message: message.into(),
            basis: Basis::Observed,
            stuck_after: Delay::ByAge,
            is_reported_error: false,
            is_vague: false,
            holder: None,
            since: None,
            culprit: None,
            provider: None,
            evidence: Vec::new(),
            remedies: Vec::new(),
            prevention: None,
            drain: None,
            volumes: None,
        }
    }

    /// Adds what it does not have yet.
    pub fn add_evidence(&mut self, more: impl IntoIterator<Item = Evidence>) {
        for evidence in more {
            if !self.evidence.contains(&evidence) {
                self.evidence.push(evidence);
            }
        }
    }

    /// The blocker at the end of `path`. The member at `at` decides how long is too long, and `since`
    /// counts unless the finding has a time of its own.
    pub fn into_blocker(
        self,
        context: &DiagnosisContext,
        at: Position,
        path: Vec<ObjectRef>,
        since: Timestamp,
    ) -> Blocker {
        let since = self.since.unwrap_or(since);
        let stuck_at = context.time_after(at, since, self.stuck_after);
        let stuck = self.stuck_after == Delay::None || stuck_at.is_some_and(|time| context.has_reached(time));
        let state = match self.cause {
            Cause::NotVisible => BlockerState::Unknown,
            _ if stuck => BlockerState::Stuck,
            _ => BlockerState::Waiting,
        };
        let id = path.last().expect("a path ends with its blocker");
        Blocker {
            kind: id.kind.to_string(),
            name: id.name.to_string(),
            namespace: id.namespace.as_deref().map(String::from),
            api_group: id.api_group.to_string(),
            reason: self.reason,
            cause: self.cause,
            message: self.message,
            since,
            state,
            stuck,
            stuck_at,
            basis: self.basis,
            evidence: self.evidence,
            remedies: self.remedies,
            prevention: self.prevention,
            culprit: self.culprit,
            provider: self.provider,
            drain: self.drain,
            volumes: self.volumes,
            docs: self.cause.docs(),
            path,
        }
    }

    /// Whether it explains everything below its object, so that the walk stops there.
    pub fn freezes(&self) -> bool {
        let stops_controller =
            matches!(self.cause, Cause::Paused | Cause::MissingReference | Cause::ControllerUnavailable);
        stops_controller && !self.is_reported_error || self.cause == Cause::ReplacementLoop
    }
}
