//! Whether an object exists, with "cannot tell" as an answer of its own.

use std::sync::Arc;

use super::coverage::Gap;
use crate::domain::object::Object;

/// The answer to "does this object exist?".
#[derive(Debug)]
pub enum Lookup<'a> {
    Found(&'a Arc<Object>),
    /// The kind is fully listed and the object is not there.
    Absent,
    /// There is no CRD for its kind. Cluster API does not take that as the object being gone.
    NotInstalled,
    /// Never treat this as deleted.
    Unobserved(&'a Gap),
}
