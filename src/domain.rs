//! What Cluster API's objects mean: plain functions with the time passed in, and no I/O.
//!
//! ```text
//! manifest ─decode→ Object ─→ Index ─gather→ Family ─order, causes→ Deletion ─→ Report
//! ```

pub mod catalog;
mod causes;
pub mod cluster;
pub mod common_cause;
pub mod condition;
mod controller;
mod credentials;
pub mod decode;
pub mod deletion;
pub mod detail;
mod diagnose;
pub mod drain;
pub mod duration;
mod evidence;
pub mod facts;
pub mod family;
pub mod health;
pub mod ids;
pub mod index;
pub mod keys;
pub mod member;
pub mod message;
pub mod node_wait;
pub mod object;
pub mod order;
pub mod provider;
pub mod remedy;
pub mod report;
pub mod reported;
mod risks;
pub mod scene;
pub mod selector;
pub mod sight;
pub mod table;
pub mod text;
pub mod volumes;
pub mod workload;
