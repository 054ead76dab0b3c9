//! What we know of providers: the table, their controllers, and their credentials.

mod controller;
mod credentials;
mod deployment_fault;
mod health;
mod installation;
mod table;
mod trust;

pub use self::{
    controller::{Controller, Outage},
    credentials::{BrokenCredential, broken_credentials},
    deployment_fault::{DeploymentFault, wanted_replicas},
    health::providers,
    table::ProviderTable,
    trust::{is_installed, trust_depends_on_clusters},
};
