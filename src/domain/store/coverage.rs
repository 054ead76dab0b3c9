//! How well we see each kind, so that not knowing is never mistaken for absence.

use async_graphql::Enum;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// How well we see one scope.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    /// A complete list has arrived at some time.
    pub listed: bool,
    /// When it became current, or stopped being so.
    pub since: Timestamp,
    pub gap: Option<Gap>,
}

impl Coverage {
    pub fn current(since: Timestamp) -> Self {
        Self { listed: true, since, gap: None }
    }

    /// When a scope that had been listed stopped updating.
    pub fn stale_since(&self) -> Option<Timestamp> {
        (self.listed && self.gap.is_some()).then_some(self.since)
    }

    /// The gap that keeps a missing object from counting as gone. An outage of the whole API server is
    /// none: the last lists still agree with each other. One failing kind is, since the others move on.
    pub fn doubt(&self) -> Option<&Gap> {
        self.gap.as_ref().filter(|gap| !self.listed || gap.reason != GapReason::Interrupted)
    }

    pub fn is_pending(&self) -> bool {
        self.gap.as_ref().is_some_and(|gap| gap.reason == GapReason::Listing)
    }
}

/// Why a scope is not current.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub reason: GapReason,
    /// The cause and the fix.
    pub message: String,
}

impl Gap {
    pub fn new(reason: GapReason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into() }
    }
}

/// Why we do not have the current objects of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum GapReason {
    /// The first list has not finished.
    Listing,
    /// The API server is unreachable or overloaded, or the watch is starting over.
    Interrupted,
    /// Our own account may not read it.
    Forbidden,
    /// The API server answers with an error for this kind, as it does when a conversion webhook is down.
    Failing,
    /// It is outside the namespaces, or the files, that we were given.
    NotRead,
}

impl GapReason {
    /// The reason without a [`Gap`]'s message, which can name objects in other namespaces.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Listing => "it is being read",
            Self::Interrupted => "the API server does not answer",
            Self::Forbidden => "we have no permission to read it",
            Self::Failing => "the API server answers with an error",
            Self::NotRead => "it is not among what we read",
        }
    }
}
