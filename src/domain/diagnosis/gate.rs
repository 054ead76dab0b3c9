//! How far an object has come in a change, and what it waits for.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::step::Awaited;
use crate::domain::store::Position;

/// The first gate that each object has not passed. Objects that have nothing to do now have none.
pub type ClosedGates<'a> = BTreeMap<Position, ClosedGate<'a>>;

#[derive(Debug)]
pub struct ClosedGate<'a> {
    pub kind: GateKind,
    /// What it waits for, without its own name, so that equal ones group.
    pub message: String,
    pub since: Timestamp,
    pub waits: Vec<Awaited<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GateKind {
    /// It only waits for other members.
    Members,
    /// Its controller has to take a step that no other kind of gate describes.
    Controller,
    /// It has fewer Machines than it wants, and has to create one.
    CreateMachine,
    /// A provider is at work on it.
    Provider,
    /// Nothing says how long it has waited, or it waits for a set time. It never becomes overdue.
    Untimed,
    /// A preflight check keeps a MachineSet from creating or replacing Machines.
    Preflight,
    /// An annotation in the Cluster's topology holds back its upgrade.
    UpgradeDeferred,
    /// Its old Machines are replaced only when somebody deletes them.
    OnDelete,
    /// A health check has too many unhealthy Machines to act.
    ShortCircuit,
    /// Nothing can replace this unhealthy Machine.
    CannotRemediate,
    NodeJoin,
    NodeReady,
    /// A control plane Machine's etcd member or static Pods.
    ControlPlaneHealth,
}

impl<'a> ClosedGate<'a> {
    pub fn new(kind: GateKind, message: impl Into<String>, since: Timestamp) -> Self {
        Self { kind, message: message.into(), since, waits: Vec::new() }
    }

    pub fn waiting_for(waits: Vec<Awaited<'a>>, since: Timestamp) -> Self {
        Self { waits, ..Self::new(GateKind::Members, "waits for its members", since) }
    }
}
