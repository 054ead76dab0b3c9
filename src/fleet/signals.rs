//! Wakes only the readers whose answer may have changed. Each then reads the newest view itself,
//! so a slow one skips ahead and costs the writer nothing.

use std::sync::{Arc, Mutex, MutexGuard};

use foldhash::HashMap;
use tokio::sync::watch;

use super::Fleet;
use crate::domain::store::TreeId;

#[derive(Default)]
pub struct Signals {
    pub coverage: watch::Sender<()>,
    pub clusters: watch::Sender<()>,
    pub deletions: watch::Sender<()>,
    pub providers: watch::Sender<()>,
    /// Only the trees that someone listens to.
    by_tree: Mutex<HashMap<TreeId, watch::Sender<()>>>,
}

impl Signals {
    fn by_tree(&self) -> MutexGuard<'_, HashMap<TreeId, watch::Sender<()>>> {
        self.by_tree.lock().expect("nothing panics under this lock")
    }

    pub fn wake_tree(&self, id: &TreeId) {
        let changed_tx = self.by_tree().get(id).cloned();
        changed_tx.inspect(|changed_tx| changed_tx.send_replace(()));
    }
}

/// Listens to one tree. Make it before reading the view, so that no change falls in between.
pub struct TreeSignal {
    fleet: Arc<Fleet>,
    pub id: TreeId,
    changed_rx: watch::Receiver<()>,
}

impl TreeSignal {
    pub fn new(fleet: &Arc<Fleet>, id: TreeId) -> Self {
        let changed_rx = fleet.signals.by_tree().entry(id.clone()).or_default().subscribe();
        Self { fleet: fleet.clone(), id, changed_rx }
    }

    pub async fn changed(&mut self) {
        self.changed_rx.changed().await.expect("the sender stays while we listen");
    }
}

impl Drop for TreeSignal {
    fn drop(&mut self) {
        let mut by_tree = self.fleet.signals.by_tree();
        // Let go under the lock, so that the last of several listeners sees that it is the last.
        self.changed_rx = self.fleet.signals.coverage.subscribe();
        if by_tree.get(&self.id).is_some_and(watch::Sender::is_closed) {
            by_tree.remove(&self.id);
        }
    }
}
