//! One thing that holds an object.

use jiff::Timestamp;

use crate::domain::{
    answer::{Basis, Cause, Drain, Evidence, Remedy, Volumes},
    store::Position,
};

/// One thing that holds an object.
#[derive(Clone, Debug)]
pub struct Finding {
    pub cause: Cause,
    pub reason: String,
    pub message: String,
    pub basis: Basis,
    /// It needs a person at once, not only by age.
    pub urgent: bool,
    /// The blocker, if that is not the subject: a paused Cluster stands for all its members.
    pub holder: Option<Position>,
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
            urgent: false,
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

    /// The controller does nothing more for this object, so its children's turn does not come.
    pub fn freezes(&self) -> bool {
        matches!(self.cause, Cause::Paused | Cause::MissingReference | Cause::ControllerUnavailable)
    }
}
