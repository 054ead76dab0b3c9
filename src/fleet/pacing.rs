//! Takes the changes to a large cluster together. Its diagnosis takes long, and other clusters wait meanwhile.

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use crate::domain::store::TreeId;

/// A smaller tree is diagnosed at every change.
const LARGE_TREE: usize = 1000;
/// About five times what a member's diagnosis takes: 45 ms for 500 Machines, and 450 ms for 5,000.
const REST_PER_MEMBER: SignedDuration = SignedDuration::from_micros(30);

/// When each large tree may next be diagnosed.
#[derive(Default)]
pub struct Pacing(HashMap<TreeId, Timestamp>);

impl Pacing {
    pub fn resting_until(&self, id: &TreeId, now: Timestamp) -> Option<Timestamp> {
        self.0.get(id).copied().filter(|&until| until > now)
    }

    pub fn note_diagnosis(&mut self, id: &TreeId, members: usize, now: Timestamp) {
        if members >= LARGE_TREE {
            self.0.insert(id.clone(), now + REST_PER_MEMBER * members as i32);
        } else {
            self.0.remove(id);
        }
    }
}
