//! A finding that rests on something not being there.

use crate::domain::{answer::Cause, object::ObjectRef};

/// A finding that rests on an absence. Watches of different kinds run apart, so it may be false for
/// a moment, and the caller decides when to believe it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Absence {
    pub subject: ObjectRef,
    pub cause: Cause,
    /// The object that is gone, if a single read can confirm it.
    pub missing: Option<ObjectRef>,
}
