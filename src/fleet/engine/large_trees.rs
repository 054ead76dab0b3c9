//! Diagnoses large clusters on another thread, so that the others need not wait. It takes one at a time, and each
//! rests between two diagnoses.

use std::collections::VecDeque;

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};
use tokio::task::{JoinHandle, spawn_blocking};

use super::diagnosis::{Diagnosis, DiagnosisInput};
use crate::domain::store::TreeId;

/// The engine itself diagnoses a smaller tree, at every change.
const LARGE_TREE: usize = 1000;
/// About five times what a member's diagnosis takes: 45 ms for 500 Machines, and 450 ms for 5,000.
const REST_PER_MEMBER: SignedDuration = SignedDuration::from_micros(30);

#[derive(Default)]
pub struct LargeTrees {
    rests_until: HashMap<TreeId, Timestamp>,
    queue: VecDeque<TreeId>,
    running: Option<(TreeId, JoinHandle<Diagnosis>)>,
}

impl LargeTrees {
    /// When its next diagnosis may start. `None` if it is not large.
    pub fn rests_until(&self, id: &TreeId) -> Option<Timestamp> {
        self.rests_until.get(id).copied()
    }

    pub fn enqueue(&mut self, id: TreeId) {
        if !self.queue.contains(&id) {
            self.queue.push_back(id);
        }
    }

    /// Gives whether it was in the queue.
    pub fn dequeue(&mut self, id: &TreeId) -> bool {
        self.queue.iter().position(|queued| queued == id).and_then(|at| self.queue.remove(at)).is_some()
    }

    /// The tree to start now, if any.
    pub fn next_in_turn(&mut self) -> Option<TreeId> {
        self.queue.pop_front_if(|_| self.running.is_none())
    }

    pub fn start(&mut self, input: DiagnosisInput) {
        self.running = Some((input.id.clone(), spawn_blocking(|| input.diagnose())));
    }

    /// Never returns while none is running.
    pub async fn finished(&mut self) -> Diagnosis {
        let Some((_, task)) = &mut self.running else { return std::future::pending().await };
        let diagnosis = task.await.expect("a diagnosis that panics ends the process");
        self.running = None;
        diagnosis
    }

    /// Starts the tree's rest. An older diagnosis of it that is still running is given up.
    pub fn note(&mut self, diagnosis: &Diagnosis) {
        self.running.take_if(|(id, _)| *id == diagnosis.id);
        match diagnosis.report.as_ref().map_or(0, |report| report.tree.entries.len()) {
            ..LARGE_TREE => self.rests_until.remove(&diagnosis.id),
            members => self
                .rests_until
                .insert(diagnosis.id.clone(), diagnosis.now + REST_PER_MEMBER * members as i32),
        };
    }
}
