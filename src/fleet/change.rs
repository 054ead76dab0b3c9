//! The only way in which a source changes the fleet.

use std::sync::Arc;

use jiff::Timestamp;

use super::{FindingKey, LiveRead};
use crate::domain::{
    answer::Workload,
    diagnosis::Absence,
    object::{Object, ObjectRef},
    store::{Coverage, Gap, Scope, TreeId},
};

/// What a source tells the engine.
#[derive(Debug)]
pub enum Change {
    Applied(Arc<Object>),
    Deleted(ObjectRef),
    /// These are now all the objects in the scope.
    Listed(Scope, Vec<Arc<Object>>),
    /// The watch of a listed scope is open again.
    Resumed(Scope),
    /// The scope has not been updated since that time.
    Lost(Scope, Gap, Timestamp),
    /// The scope's coverage at the time when a file was written.
    Recorded(Scope, Coverage),
    /// Live reads agree with a finding that rests on an absence.
    Confirmed(Absence),
    /// The source can read past every cache, so a wait must confirm its outcome this way.
    LiveReadEnabled(Arc<dyn LiveRead>),
    /// The source inspects workload clusters, and will send its findings.
    InspectionEnabled,
    /// The latest findings from inside one workload cluster.
    Inspected(TreeId, Vec<(FindingKey, Workload)>),
}
