//! The integration tests, in one binary so that they link once and share API servers. Run them with `scripts/test`.

#[path = "../support/mod.rs"]
mod support;

mod cases;
mod chart;
mod configuration;
mod documents;
mod harness;
mod offline;
mod properties;
mod replays;
