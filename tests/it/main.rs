//! The integration tests, in one binary so that they link once and share API servers. Run them with `scripts/test`.

#[path = "../support/mod.rs"]
mod support;

mod cases;
mod chart;
mod conditions;
mod configuration;
mod documents;
mod faults;
mod files;
mod harness;
mod live;
mod offline;
mod properties;
mod queries;
mod remedies;
mod replays;
mod rules;
mod streams;
mod waits;
mod workload;
mod workload_rules;
