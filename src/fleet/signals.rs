//! Wakes only the readers whose answer may have changed. Each then reads the newest view itself,
//! so a slow one skips ahead and costs the writer nothing.

use std::sync::{Arc, Mutex, MutexGuard};

use foldhash::HashMap;
use tokio::sync::watch;

use super::Fleet;
use crate::domain::ids::FamilyId;

#[derive(Default)]
pub struct Signals {
    pub coverage: watch::Sender<()>,
    pub clusters: watch::Sender<()>,
    pub deletions: watch::Sender<()>,
    pub providers: watch::Sender<()>,
    /// Only the families that someone listens to.
    by_family: Mutex<HashMap<FamilyId, watch::Sender<()>>>,
}

impl Signals {
    fn by_family(&self) -> MutexGuard<'_, HashMap<FamilyId, watch::Sender<()>>> {
        self.by_family.lock().expect("nothing panics under this lock")
    }

    pub fn wake_family(&self, id: &FamilyId) {
        let changed_tx = self.by_family().get(id).cloned();
        changed_tx.inspect(|changed_tx| changed_tx.send_replace(()));
    }
}

/// Listens to one family. Make it before reading the view, so that no change falls in between.
pub struct FamilySignal {
    fleet: Arc<Fleet>,
    pub id: FamilyId,
    changed_rx: watch::Receiver<()>,
}

impl FamilySignal {
    pub fn new(fleet: &Arc<Fleet>, id: FamilyId) -> Self {
        let changed_rx = fleet.signals.by_family().entry(id.clone()).or_default().subscribe();
        Self { fleet: fleet.clone(), id, changed_rx }
    }

    pub async fn changed(&mut self) {
        self.changed_rx.changed().await.expect("the sender stays while we listen");
    }
}

impl Drop for FamilySignal {
    fn drop(&mut self) {
        let mut by_family = self.fleet.signals.by_family();
        // Let go under the lock, so that the last of several listeners sees that it is the last.
        self.changed_rx = self.fleet.signals.coverage.subscribe();
        if by_family.get(&self.id).is_some_and(watch::Sender::is_closed) {
            by_family.remove(&self.id);
        }
    }
}
