//! Why a question gets no answer. Every transport carries the same code and message.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    /// The cause and, where there is one, the fix.
    pub message: String,
}

/// The class of an error, for programs to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    /// The request is malformed.
    BadRequest,
    /// It matches several objects or kinds, which the message lists.
    Ambiguous,
    /// The token is missing or not accepted.
    Unauthenticated,
    /// The caller may not read this, whether or not it exists.
    Forbidden,
    /// It does not exist.
    NotFound,
    /// The request or its answer is past a stated limit.
    TooLarge,
    /// The caller has too many streams open.
    TooManyStreams,
    /// Too many large answers are under way. Ask again after Retry-After.
    Busy,
    /// We cannot see what the answer depends on.
    CannotTell,
    /// The stream has ended early. Open it again; it starts with the current state.
    Resubscribe,
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into() }
    }
}
