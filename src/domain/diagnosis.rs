//! Works out what holds a cluster up, from its tree and the index.

mod absence;
mod background;
mod blind_spots;
mod causes;
mod cluster;
mod conditions;
mod context;
mod delay;
mod deletion;
mod error_text;
mod expected_in_change;
mod finding;
mod gate;
mod health;
mod inventory;
mod last_resort;
mod like_blockers;
mod logs;
mod machine_state;
mod members;
mod node_phase;
mod reconciliation;
mod removal;
mod report;
mod reported_failure;
mod step;
mod subject;
mod topology;
mod walk;
mod workload_command;

pub use self::{
    absence::Absence,
    conditions::Conditions,
    context::Clock,
    error_text::without_ids,
    members::{members, members_around},
    node_phase::node_phase,
    report::Report,
};
