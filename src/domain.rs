//! What Cluster API's objects mean: plain functions with the time passed in, and no I/O.
//!
//! ```text
//! manifest ─decode→ Object ─→ Index ─gather→ ClusterTree ─walk, causes→ Report
//! ```
//!
//! Imports point only to the left: `object ← store ← answer ← providers ← diagnosis ← workload`.

pub mod answer;
pub mod diagnosis;
pub mod object;
pub mod providers;
pub mod store;
pub mod workload;
