//! Tells Cluster API users what a change or a deletion is waiting for, why, and what to do about it.
//!
//! Data flows one way, and imports point only to the left: `domain ← fleet ← source, service ← api ← cli`.

pub mod api;
pub mod cli;
pub mod domain;
pub mod fleet;
pub mod service;
pub mod source;
