//! Works out what holds a cluster up, from its tree and the index.

mod absence;
mod background;
mod causes;
mod cluster;
mod conditions;
mod context;
mod deletion;
mod finding;
mod health;
mod members;
mod node_phase;
mod report;
mod step;
mod subject;

pub use self::{
    absence::Absence, conditions::Conditions, context::Clock, members::members, node_phase::node_phase,
    report::Report,
};
