//! The live source: reads what the engine needs from a Kubernetes API server, and never writes.

mod backoff;
mod connect;
mod discovery;
mod failure;
mod heartbeat;
mod logs;
mod lookups;
mod one_cluster;
mod watch;
mod watch_client;
mod wire;
mod workload;

use std::{collections::BTreeMap, sync::Arc};

use anyhow::anyhow;
pub use connect::{Connection, Credentials, Profile, bearer, connect, is_loopback, read_kubeconfig};
use jiff::Timestamp;
use tokio::{
    sync::{mpsc, watch::Receiver},
    task::{AbortHandle, JoinSet},
};

use super::Source;
use crate::{
    domain::{
        object::{CRD, LOG_ENTRY, Object, decode::Decoder},
        store::Scope,
    },
    fleet::{Change, Engine, Fleet, PlannedRead, ReadLimits, ReadPlan, Resource, Settings},
};

/// How the live source finds out which kinds there are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kinds {
    /// Watches the CRDs, which give the stored version. Without the permission, it uses discovery.
    FromCrds,
    /// Asks discovery, which is far quicker to start and needs no permission.
    FromDiscovery,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub limits: ReadLimits,
    pub kinds: Kinds,
    /// Look into the workload cluster for each drain, volume wait and Node that has not joined.
    pub inspect_workloads: bool,
    /// The first answers wait for the logs that they need, up to a deadline. A service's never do.
    pub awaits_logs: bool,
    /// With `only_cluster`, leave out objects with another cluster's label. See [`Connection::has_skipped_a_member`].
    pub skips_neighbours: bool,
}

/// What every reading task shares.
struct LiveSource {
    connection: Connection,
    options: Options,
    decoder: Decoder,
    fleet: Arc<Fleet>,
    changes_tx: mpsc::Sender<Change>,
    /// When the API server last answered, if it has stopped doing so.
    silence_tx: tokio::sync::watch::Sender<Option<Timestamp>>,
    connection_limit: watch_client::ConnectionLimit,
    neighbours: tokio::sync::OnceCell<one_cluster::Neighbours>,
}

pub fn start(connection: Connection, options: Options, settings: Settings) -> anyhow::Result<Source> {
    let mut engine =
        Engine::new(Settings { hold: Settings::HOLD, limits: Some(options.limits.clone()), ..settings });
    let (fleet, plan_rx) = (engine.fleet(), engine.plan());
    let mut abilities = vec![Change::LiveReadEnabled(Arc::new(connection.clone()))];
    if options.inspect_workloads {
        abilities.push(Change::InspectionEnabled);
    }
    engine.step(abilities, fleet.now());
    Source::start(engine, |changes_tx| {
        let decoder = Decoder::new(options.limits.table.clone());
        let source = LiveSource {
            connection,
            options,
            decoder,
            fleet,
            changes_tx,
            silence_tx: Default::default(),
            connection_limit: Default::default(),
            neighbours: Default::default(),
        };
        Arc::new(source).supervise(plan_rx)
    })
}

impl LiveSource {
    /// Keeps one task running for each read that the engine needs.
    async fn supervise(self: Arc<Self>, mut plan_rx: Receiver<ReadPlan>) -> anyhow::Error {
        let mut tasks = JoinSet::new();
        tasks.spawn(self.clone().heartbeat());
        tasks.spawn(self.clone().confirm_absences(plan_rx.clone()));
        if self.options.inspect_workloads {
            tasks.spawn(self.clone().inspect_workloads());
        }
        let mut running: BTreeMap<Scope, (PlannedRead, AbortHandle)> = BTreeMap::new();
        loop {
            let reads = plan_rx.borrow_and_update().reads.clone();
            for (_, (_, task)) in
                running.extract_if(.., |scope, (planned, _)| reads.get(scope) != Some(planned))
            {
                task.abort();
            }
            for (scope, planned) in reads {
                running.entry(scope).or_insert_with_key(|scope| {
                    (planned.clone(), tasks.spawn(self.clone().read(scope.clone(), planned)))
                });
            }
            tokio::select! {
                changed = plan_rx.changed() => if changed.is_err() {
                    return anyhow!("the engine has stopped");
                },
                // The pattern must match a task that ends normally too, or that would disable this branch.
                Some(ended) = tasks.join_next() => if let Err(error) = ended && error.is_panic() {
                    return anyhow!("a watch has stopped: {error}");
                },
            }
        }
    }

    async fn read(self: Arc<Self>, scope: Scope, planned: PlannedRead) {
        if scope.kind == *LOG_ENTRY {
            return self.poll_log(scope).await;
        }
        if scope.name.is_some() {
            return self.poll(scope, planned.resource).await;
        }
        if scope.kind != *CRD || self.options.kinds == Kinds::FromCrds {
            self.watch(&scope, &planned.resource).await;
        }
        // Only the watch of CRDs ever returns, when it is not allowed.
        self.discover(scope).await;
    }

    fn decode(&self, resource: &Resource, wire: &wire::Wire) -> Option<Object> {
        self.decoder.decode_json(&resource.kind, &resource.version, &wire.json).ok()
    }

    async fn send(&self, change: Change) {
        // If the engine is gone, the supervisor is about to end this task.
        let _ = self.changes_tx.send(change).await;
    }
}
