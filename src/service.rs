//! Every question that a caller can ask, each with its request type and its access check.
//!
//! GraphQL, REST and the command line reach the fleet through a [`Session`]. Access is decided
//! before look-up, so a refusal does not reveal whether the object exists.

mod budget;
mod candidates;
mod explain;
pub mod limits;
mod lists;
mod name;
mod objects;
mod permission;
mod reviewer;
mod search;
mod session;
mod snapshot;
mod streams;
mod wait;
mod watches;

use std::sync::Arc;

pub use budget::{Patience, Turn, Unsent};
pub use explain::Explanation;
pub use lists::NamespaceRequest;
pub use name::{check_name, split_name};
pub use objects::{LocateRequest, NamespacedObject, ObjectRequest};
pub use reviewer::Reviewer;
pub use session::Session;
pub use streams::Updates;
use tokio_util::sync::CancellationToken;
pub use wait::WaitOptions;

use crate::fleet::Fleet;
pub use crate::fleet::{ClustersRequest, DeletionsRequest, LeftoversRequest, Selection, SnapshotRequest};

/// What all sessions share.
pub struct Service {
    pub fleet: Arc<Fleet>,
    /// `None` lets every caller see everything.
    reviewer: Option<Reviewer>,
    max_streams_per_caller: usize,
    open_streams: streams::OpenStreams,
    budget: budget::Budget,
    /// Cancel it to end every stream and stop the server.
    pub shutdown: CancellationToken,
}

impl Service {
    pub fn new(
        fleet: Arc<Fleet>,
        reviewer: Option<Reviewer>,
        max_streams_per_caller: Option<usize>,
    ) -> Arc<Self> {
        let default =
            if reviewer.is_some() { limits::STREAMS_PER_CALLER } else { limits::STREAMS_WITHOUT_AUTH };
        Arc::new(Self {
            fleet,
            reviewer,
            max_streams_per_caller: max_streams_per_caller.unwrap_or(default),
            open_streams: streams::OpenStreams::default(),
            budget: budget::Budget::default(),
            shutdown: CancellationToken::new(),
        })
    }

    pub fn checks_access(&self) -> bool {
        self.reviewer.is_some()
    }
}
