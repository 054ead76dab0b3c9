//! What is measured, in groups that can be run alone.

mod changes;
mod churn;
mod commands;
mod delivery;
mod footprint;
mod huge;
mod idle;
mod load;
mod logs;
mod memory;
mod queries;
mod rates;
mod ready;
mod streams;
mod teardown;
mod tenants;
mod why;
mod yaml;

use clap::ValueEnum;

use crate::fleet::Size;
use crate::report::Report;
use crate::stand::{Stand, serve_guarded};

/// They run in this order, so that memory is measured before any load has grown the heap.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Rows {
    /// Time to ready
    Ready,
    /// Resident memory, at rest and in a relist
    Memory,
    /// Memory after an hour's creations and deletions
    Churn,
    /// `why` against kubectl and clusterctl
    Why,
    /// What `why` costs the API server, among 20 to 2,000 clusters in one namespace
    Neighbours,
    /// Connections to the API server, with a deletion in each of 300 namespaces
    Connections,
    /// REST and GraphQL reads a second
    Rates,
    /// From a write to one subscriber, and to 1,000
    Delivery,
    /// One subscriber's delay among 5,000 others
    Crowd,
    /// The cost of a query and of an event, against the first fleet
    Scale,
    /// The lag in the big cluster's teardown, and the cost of status pages that follow it
    Teardown,
    /// The memory of an idle subscription, and of an idle wait
    Idle,
    /// The largest answers, and a small query beside them
    Load,
    /// Tenants among 2,000 namespaces
    Tenants,
    /// A cluster of 5,000 Machines under a stream of writes
    Huge,
    /// Reading 250 MB of YAML
    Yaml,
    /// Reading a controller's log of 200 MB
    Logs,
    /// A stuck creation, and a reason from a log, through each interface
    Changes,
    /// Every other query, stream and command
    Features,
}

impl Rows {
    pub fn chosen(asked: &[Self], size: Size) -> impl Iterator<Item = Self> {
        let wanted = match (asked, size) {
            ([], Size::Large) => &[Self::Ready, Self::Memory, Self::Scale],
            ([], _) => Self::value_variants(),
            _ => asked,
        };
        Self::value_variants().iter().copied().filter(|rows| wanted.contains(rows))
    }

    pub async fn measure(self, stand: &mut Stand, smallest: Option<&Stand>, report: &mut Report) {
        match self {
            Self::Ready => ready::measure(stand, report).await,
            Self::Memory => memory::measure(stand, report).await,
            Self::Churn => churn::measure(stand, report).await,
            Self::Why => why::measure(stand, report),
            Self::Neighbours => footprint::of_why(stand.fleet.size, report).await,
            Self::Connections => footprint::connections(stand.fleet.size, report).await,
            Self::Rates => rates::against_bare(stand, report).await,
            Self::Delivery => delivery::against_raw_watch(stand, report).await,
            Self::Crowd => delivery::in_a_crowd(stand, report).await,
            Self::Scale => {
                if let Some(smallest) = smallest {
                    rates::cost_against(smallest, stand, report).await;
                    delivery::cost_against(smallest, stand, report).await;
                }
            }
            Self::Teardown => teardown::measure(stand, report).await,
            Self::Idle => idle::measure(stand, report).await,
            Self::Load => load::measure(stand, report).await,
            Self::Tenants => tenants::measure(stand.fleet.size, report).await,
            Self::Huge => huge::measure(stand, report).await,
            Self::Yaml => yaml::measure(stand, report).await,
            Self::Logs => logs::measure(stand, report).await,
            Self::Changes => changes::measure(stand.fleet.size, report).await,
            Self::Features => {
                let (_service, guarded) = serve_guarded(&stand.server, &[]).await;
                queries::measure(stand, &guarded, report).await;
                streams::measure(stand, &guarded, report).await;
                commands::measure(stand, &guarded, report);
            }
        }
    }
}
