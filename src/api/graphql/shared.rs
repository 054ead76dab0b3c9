//! Lets all who follow one large Cluster with the same query, as open status pages do, share each answer.

use std::{
    sync::{Arc, Mutex, OnceLock, Weak},
    time::Duration,
};

use foldhash::HashMap;
use tokio::time::Instant;

use crate::{api::limits, domain::answer::Cluster};

/// One query's answer about one state of a Cluster.
pub struct SharedAnswer {
    pub json: OnceLock<String>,
    /// Its address is in the key, so it must not be freed and used again.
    _cluster: Arc<Cluster>,
}

pub struct SharedAnswers {
    /// By the request's hash and the Cluster's address. An answer lives only while someone waits for it.
    answers: Mutex<HashMap<(u64, usize), Weak<SharedAnswer>>>,
    started: Instant,
}

impl Default for SharedAnswers {
    fn default() -> Self {
        Self { answers: Mutex::default(), started: Instant::now() }
    }
}

impl SharedAnswers {
    pub fn join(&self, request_hash: u64, cluster: &Arc<Cluster>) -> Arc<SharedAnswer> {
        let mut answers = self.answers.lock().expect("nothing panics under this lock");
        answers.retain(|_, answer| answer.strong_count() > 0);
        let known = answers.entry((request_hash, Arc::as_ptr(cluster).addr())).or_default();
        known.upgrade().unwrap_or_else(|| {
            let answer = Arc::new(SharedAnswer { json: OnceLock::new(), _cluster: cluster.clone() });
            *known = Arc::downgrade(&answer);
            answer
        })
    }

    /// All subscribers wake at the same moments, and so find the same state of their Cluster.
    pub async fn next_round(&self) {
        let interval = limits::LARGE_UPDATE_INTERVAL;
        let into_round = Duration::from_nanos_u128(self.started.elapsed().as_nanos() % interval.as_nanos());
        tokio::time::sleep(interval - into_round).await;
    }
}
