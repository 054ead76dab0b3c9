//! Bounds what large answers take together, in memory and in threads.
//!
//! They are built one at a time, away from the threads that serve requests, and callers take turns. An answer then
//! counts until it has been sent, so a caller who does not read holds up only their own large answers.

use std::sync::{Arc, Mutex, Weak};

use foldhash::HashMap;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

use super::{Session, limits};
use crate::{
    domain::object::Text,
    fleet::{Code, Result},
};

#[derive(Default)]
pub(super) struct Budget {
    process: Arc<Account>,
    by_caller: Mutex<HashMap<Text, Weak<Account>>>,
}

/// What one caller has under way, or the whole process.
struct Account {
    turn: Arc<Semaphore>,
    unsent_bytes: watch::Sender<usize>,
}

impl Default for Account {
    fn default() -> Self {
        Self { turn: Arc::new(Semaphore::new(1)), unsent_bytes: watch::Sender::default() }
    }
}

impl Account {
    async fn wait_for_turn(&self, most_unsent: usize) -> OwnedSemaphorePermit {
        let permit = self.turn.clone().acquire_owned().await.expect("the semaphore is never closed");
        let _ = self.unsent_bytes.subscribe().wait_for(|&bytes| bytes < most_unsent).await;
        permit
    }
}

impl Budget {
    fn account_of(&self, caller: Text) -> Arc<Account> {
        let mut by_caller = self.by_caller.lock().expect("nothing panics under this lock");
        by_caller.retain(|_, account| account.strong_count() > 0);
        let known = by_caller.entry(caller).or_default();
        known.upgrade().unwrap_or_else(|| {
            let account = Arc::default();
            *known = Arc::downgrade(&account);
            account
        })
    }
}

/// How long an answer may wait for its turn.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    /// For a request, which can be sent again.
    Brief,
    /// For a stream or a wait, which would lose its place.
    Endless,
}

/// The right to build one large answer.
pub struct Turn {
    accounts: [Arc<Account>; 2],
    _permits: [OwnedSemaphorePermit; 2],
}

/// Counts an answer's bytes against the budget until it is dropped.
pub struct Unsent {
    accounts: [Arc<Account>; 2],
    bytes: usize,
}

impl Session {
    pub async fn turn(&self, patience: Patience) -> Result<Turn> {
        let budget = &self.service.budget;
        let accounts = [budget.account_of(self.caller_name()), budget.process.clone()];
        // The caller's own turn comes first, so that each has at most one answer in the shared line.
        let permits = async {
            let of_caller = accounts[0].wait_for_turn(limits::UNSENT_BYTES_PER_CALLER).await;
            [of_caller, accounts[1].wait_for_turn(limits::UNSENT_BYTES).await]
        };
        let _permits = match patience {
            Patience::Endless => permits.await,
            Patience::Brief => tokio::time::timeout(limits::WAIT_FOR_TURN, permits).await.map_err(|_| {
                Code::Busy.because("too many large answers are under way; ask for less, or try again shortly")
            })?,
        };
        Ok(Turn { accounts, _permits })
    }
}

impl Turn {
    /// Runs `work` on a thread of its own. It gives the answer, and the bytes that the answer keeps in memory.
    pub async fn build<T: Send + 'static>(
        self,
        work: impl FnOnce() -> (T, usize) + Send + 'static,
    ) -> (T, Unsent) {
        // The thread has the turn, since it goes on working if the caller leaves.
        let built = tokio::task::spawn_blocking(move || {
            let turn = self;
            let (answer, bytes) = work();
            for account in &turn.accounts {
                account.unsent_bytes.send_modify(|unsent| *unsent += bytes);
            }
            (answer, Unsent { accounts: turn.accounts.clone(), bytes })
        });
        built.await.expect("building an answer does not panic")
    }
}

impl Drop for Unsent {
    fn drop(&mut self) {
        for account in &self.accounts {
            account.unsent_bytes.send_modify(|unsent| *unsent -= self.bytes);
        }
    }
}
