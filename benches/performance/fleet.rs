//! Fleets made from the recorded healthy cluster, with what a right answer says about them.

mod cluster;
mod faults;
pub mod installation;
mod teardown;

use std::fmt::{self, Display};

use clap::ValueEnum;
use serde_json::Value;

use crate::support::{ApiServer, ExpectedBlocker};
pub use cluster::{Cluster, namespace_objects, set_condition};
pub use faults::Fault;
pub use teardown::{Step, teardown};

const CLUSTERS_PER_NAMESPACE: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Size {
    /// 21 clusters and little load: shows that the benchmark works, and measures nothing
    Tiny,
    /// 200 clusters of 13 Machines and one of 503
    Small,
    /// 2,000 clusters of 13 Machines and one of 503
    Large,
}

impl Size {
    /// A count of rounds, writes or subscribers, which a smoke run cuts down.
    pub fn scaled(self, count: usize) -> usize {
        if self == Self::Tiny { count.div_ceil(25) } else { count }
    }
}

pub struct Fleet {
    pub size: Size,
    /// The big one comes last.
    pub clusters: Vec<Cluster>,
    /// Without CRDs and provider Deployments, as is `json_bytes`.
    pub objects: usize,
    pub json_bytes: usize,
}

impl Fleet {
    pub async fn load(size: Size) -> (Self, ApiServer) {
        eprintln!("Loading the {size:?} fleet");
        let (clusters, server) = (plan(size), ApiServer::start().await);
        let (mut objects, mut json_bytes) = (0, 0);
        let members = clusters
            .chunk_by(|a, b| a.namespace == b.namespace)
            .flat_map(|neighbours| {
                let shared = namespace_objects(&neighbours[0].namespace);
                shared.into_iter().chain(neighbours.iter().flat_map(Cluster::objects))
            })
            .inspect(|object| {
                objects += 1;
                json_bytes += serde_json::to_vec(object).expect("JSON serialises").len();
            });
        server.load(installation::objects().chain(members)).await;
        (Self { size, clusters, objects, json_bytes }, server)
    }

    pub fn healthy(&self) -> impl Iterator<Item = &Cluster> + Clone {
        self.clusters.iter().filter(|cluster| cluster.fault.is_none())
    }

    pub fn deleting(&self) -> impl Iterator<Item = &Cluster> {
        self.clusters.iter().filter(|cluster| cluster.fault.is_some())
    }

    /// The cluster that rows write to. Nothing else in the fleet changes meanwhile.
    pub fn written(&self) -> &Cluster {
        self.healthy().next().expect("most clusters are healthy")
    }

    /// One DevMachine has a foreign finalizer, and the other workers are gone.
    pub fn stuck(&self) -> &Cluster {
        self.with(Fault::ForeignFinalizer)
    }

    /// All 13 Machines are still there, and each worker is a blocker.
    pub fn stuck_whole(&self) -> &Cluster {
        self.with(Fault::PreTerminateHook)
    }

    /// Each of its workers is a blocker.
    pub fn big(&self) -> &Cluster {
        self.clusters.last().expect("a fleet has clusters")
    }

    fn with(&self, fault: Fault) -> &Cluster {
        self.clusters
            .iter()
            .find(|cluster| cluster.fault == Some(fault))
            .expect("every fleet has every fault")
    }
}

fn plan(size: Size) -> Vec<Cluster> {
    let (count, deleting_one_in, big_workers) = match size {
        Size::Tiny => (21, 3, 50),
        Size::Small => (200, 10, 500),
        Size::Large => (2000, 10, 500),
    };
    let ordinary = (0..count).map(|number| {
        let healthy = Cluster::healthy(format!("team-{:03}", number / CLUSTERS_PER_NAMESPACE), number);
        let fault = Fault::ALL[number / deleting_one_in % Fault::ALL.len()];
        if number % deleting_one_in == 1 {
            Cluster { fault: Some(fault), workers: fault.workers_left(), ..healthy }
        } else {
            healthy
        }
    });
    let big = Cluster {
        fault: Some(Fault::ProviderError),
        workers: big_workers,
        ..Cluster::healthy("big".into(), count)
    };
    ordinary.chain([big]).collect()
}

impl Cluster {
    /// Asserts that a `Deletion` of ours names exactly the blockers that were put in.
    #[track_caller]
    pub fn check_deletion(&self, deletion: &Value) {
        let blockers = serde_json::from_value::<Vec<ExpectedBlocker>>(deletion["blockers"].clone());
        let mut blockers = blockers.unwrap_or_else(|error| panic!("{error}: {deletion}"));
        blockers.sort();
        assert_eq!(blockers, self.blockers(), "the blockers of {}", self.name);
    }
}

impl Display for Fleet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (clusters, deleting) = (self.clusters.len(), self.deleting().count());
        let (size, objects, megabytes) = (self.size, self.objects, self.json_bytes as f64 / 1e6);
        write!(
            out,
            "{size:?} fleet: {clusters} clusters, {deleting} deleting; {objects} objects, {megabytes:.0} MB of JSON"
        )
    }
}
