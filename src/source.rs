//! Where objects come from. Each source sends the same changes to the same engine.

pub mod demo;
pub mod files;
pub mod kubernetes;
pub mod logs;

use std::sync::Arc;

use anyhow::{Context, anyhow};
use futures::{FutureExt, future::BoxFuture};
use tokio::sync::{mpsc, oneshot};

use crate::fleet::{Change, Engine, Fleet};

/// Enough to ride out one diagnosis; beyond that, the watches wait for the engine.
const QUEUE: usize = 4096;

/// A fleet, and the work that keeps it current.
pub struct Source {
    pub fleet: Arc<Fleet>,
    /// Poll it for as long as the fleet is read. It ends only if that work has died, and then the
    /// process must end too: a frozen cache would look current.
    pub failure: BoxFuture<'static, anyhow::Error>,
}

impl Source {
    /// Runs the engine on a thread of its own, so that a large diagnosis holds up no request.
    fn start<F>(engine: Engine, feed: impl FnOnce(mpsc::Sender<Change>) -> F) -> anyhow::Result<Self>
    where
        F: Future<Output = anyhow::Error> + Send + 'static,
    {
        let fleet = engine.fleet();
        let (changes_tx, changes_rx) = mpsc::channel(QUEUE);
        let (alive_tx, alive_rx) = oneshot::channel::<()>();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        let work = move || {
            let _alive_tx = alive_tx;
            runtime.block_on(engine.run(changes_rx));
        };
        std::thread::Builder::new().name("engine".into()).spawn(work).context("cannot start the engine")?;
        let feeding = tokio_util::task::AbortOnDropHandle::new(tokio::spawn(feed(changes_tx)));
        let failure = async move {
            tokio::select! {
                // The engine stops when its source does, and then the source has the reason.
                biased;
                ended = feeding => ended.unwrap_or_else(|panic| anyhow!("the source has stopped: {panic}")),
                _ = alive_rx => anyhow!("the engine has stopped"),
            }
        };
        Ok(Self { fleet, failure: failure.boxed() })
    }
}
