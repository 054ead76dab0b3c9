//! The fleet's state: one writer that re-diagnoses what a change touches, and many cheap readers.
//!
//! ```text
//! source ─Change→ Engine ─publishes→ View ─→ queries, streams and waits on Fleet
//!    ↑────ReadPlan────┘
//! ```

mod cache_lag;
mod change;
mod coverage;
mod engine;
mod error;
mod feed;
mod kind_users;
mod lists;
mod live_read;
mod lookup;
mod page;
mod read_plan;
mod requests;
mod search;
mod settings;
mod signals;
mod snapshot;
mod streams;
mod stuck_times;
mod summary;
mod time_source;
mod touched;
mod view;
mod wait;
mod workloads;

use std::sync::{Arc, RwLock, RwLockReadGuard};

use arc_swap::ArcSwap;
pub use change::Change;
pub use engine::Engine;
pub use error::{Code, Error, Result};
pub use feed::ConditionFilter;
use jiff::{SignedDuration, Timestamp};
pub use lists::{POSSIBLE_LEFTOVERS, Visible};
pub use live_read::{LiveFilter, LiveObject, LiveRead};
pub use page::MAX_PAGE_SIZE;
pub use read_plan::{PlannedRead, ReadLimits, ReadPlan, Resource};
pub use requests::{
    ClustersRequest, DeletionsRequest, LeftoversRequest, Selection, SnapshotRequest, selector,
};
pub use settings::Settings;
pub use snapshot::{Audience, SNAPSHOT_FORMAT, Snapshot, SnapshotHeader};
pub use streams::{ChangedRow, Delta};
pub use time_source::TimeSource;
pub use view::{Published, View};
pub use wait::{Goal, OnLeftovers, WaitRequest};
pub use workloads::{FindingKey, finding_key};

use crate::domain::store::Index;

/// What readers share. Answers come from an immutable [`View`] or a copy of the index, so that a reader does not
/// hold up the writer.
pub struct Fleet {
    view: ArcSwap<View>,
    index: RwLock<Index>,
    signals: signals::Signals,
    feed: feed::Feed,
    confirmations: live_read::Confirmations,
    comparisons: cache_lag::Comparisons,
    stuck_after: SignedDuration,
    time: TimeSource,
}

impl Fleet {
    pub fn view(&self) -> Arc<View> {
        self.view.load_full()
    }

    pub fn now(&self) -> Timestamp {
        self.time.now()
    }

    /// The time that files are judged at. `None` for a source whose time moves.
    pub fn recorded_at(&self) -> Option<Timestamp> {
        if let TimeSource::Fixed(time) = self.time { Some(time) } else { None }
    }

    /// Returns once every kind is listed or reported as a gap, or with the reason why we cannot start.
    pub async fn ready(&self) -> Result<()> {
        let mut changed_rx = self.signals.coverage.subscribe();
        loop {
            let view = self.view();
            if view.is_ready() || view.start_failure().is_some() {
                return view.require_ready();
            }
            let _ = changed_rx.changed().await;
        }
    }

    /// As it is now. It does not follow later changes.
    fn index(&self) -> Index {
        self.locked_index().clone()
    }

    /// The engine waits for as long as this is held.
    fn locked_index(&self) -> RwLockReadGuard<'_, Index> {
        self.index.read().expect("the process ends if the writer panics")
    }
}
