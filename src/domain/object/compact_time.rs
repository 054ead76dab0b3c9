//! A timestamp in four bytes.

use std::num::NonZeroU32;

use jiff::{SignedDuration, Timestamp};

/// A time in whole seconds, as Kubernetes writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CompactTime(NonZeroU32);

impl CompactTime {
    /// `None` outside the years 1970 to 2106.
    pub fn new(time: Timestamp) -> Option<Self> {
        NonZeroU32::new(time.as_second().try_into().ok()?).map(Self)
    }

    pub fn get(self) -> Timestamp {
        Timestamp::UNIX_EPOCH + SignedDuration::from_secs(self.0.get().into())
    }
}
