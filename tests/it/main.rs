//! The integration tests, in one binary so that they link once and share API servers. Run them with `scripts/test`.

#[path = "../support/mod.rs"]
mod support;

mod access;
mod architecture;
mod browser;
mod cases;
mod change_rules;
mod change_waits;
mod changes;
mod chart;
mod cli;
mod conditions;
mod configuration;
mod conformance;
mod documents;
mod faults;
mod files;
mod harness;
mod incremental;
mod kubeconfigs;
mod limits;
mod live;
mod load;
mod logs;
mod manual;
mod metrics;
mod offline;
mod one_cluster;
mod portal;
mod properties;
mod providers;
mod queries;
mod remedies;
mod replays;
mod rules;
mod source;
mod streams;
mod timers;
mod waits;
mod workload;
mod workload_rules;
