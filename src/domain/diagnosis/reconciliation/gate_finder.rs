//! Collects the gates of one cluster. The order of each kind's gates is in the files beside this one.

use jiff::Timestamp;

use super::{cluster_progress::ClusterProgress, timing::true_since};
use crate::domain::{
    diagnosis::{
        conditions::describe_condition,
        context::DiagnosisContext,
        gate::{ClosedGate, ClosedGates, GateKind},
        reported_failure::{ReportedFailure, has_details},
        step::Awaited,
    },
    object::{Class, LinkRole, Object, ObjectRef, Tone, facts, keys},
    store::{Position, Role},
};

pub struct GateFinder<'s, 'a> {
    pub context: &'s DiagnosisContext<'a>,
    pub progress: &'s ClusterProgress,
    pub gates: ClosedGates<'a>,
    /// When the cluster passed its last gate. Nothing below it could start earlier.
    earliest: Option<Timestamp>,
}

impl<'s, 'a> GateFinder<'s, 'a> {
    pub fn new(context: &'s DiagnosisContext<'a>, progress: &'s ClusterProgress) -> Self {
        let cluster = context.object(progress.cluster);
        let earliest =
            true_since(cluster, "InfrastructureReady").max(true_since(cluster, "ControlPlaneInitialized"));
        Self { context, progress, gates: ClosedGates::new(), earliest }
    }

    /// The start of a wait. One that a file does not date is taken to start now, so that it is not overdue.
    pub fn since(&self, time: Option<Timestamp>) -> Timestamp {
        time.max(self.earliest).unwrap_or(self.context.now())
    }

    /// Keeps an object's gate, and gives what its parent then waits for.
    pub fn keep(&mut self, at: Position, gate: Option<ClosedGate<'a>>) -> Option<Awaited<'a>> {
        self.gates.insert(at, gate?);
        Some(Awaited::Member(at))
    }

    /// The gate of an object that waits for what it refers to. If that object has done its part, or
    /// does not exist, the referrer's own controller is next.
    pub fn referenced(
        &mut self,
        target: &ObjectRef,
        since: Timestamp,
        is_needed_anyway: bool,
    ) -> ClosedGate<'a> {
        let awaited = match self.context.awaited(target) {
            Some(Awaited::Member(at))
                if self.context.object(at).is(facts::PROVISIONED) && !is_needed_anyway =>
            {
                return ClosedGate::new(
                    GateKind::Controller,
                    format!("has not yet noticed that its {} is ready", target.kind),
                    since,
                );
            }
            Some(Awaited::Member(at)) => self.provider(at, since),
            Some(unseen @ Awaited::Unseen(..)) => unseen,
            _ => return ClosedGate::new(GateKind::Controller, format!("waits for {target} to exist"), since),
        };
        ClosedGate::waiting_for(vec![awaited], since)
    }

    /// Gives a provider's object its gate, and likewise each of its parts that is not ready.
    pub fn provider(&mut self, at: Position, since: Timestamp) -> Awaited<'a> {
        let (context, object) = (self.context, self.context.object(at));
        if object.is_deleting() {
            return Awaited::Deletion(at);
        }
        let since = object.created_at().map_or(since, |created| created.max(since));
        let parts = context
            .tree
            .children(at)
            .filter(|&part| context.role(part) == Role::Part && is_unfinished_part(context.object(part)));
        let waits = parts.map(|part| self.provider(part, since)).collect();
        let message = match own_words(object) {
            Some(words) => words,
            None if object.annotations.has(keys::MANAGED_BY) => {
                format!("waits for the external manager that annotation {} leaves it to", keys::MANAGED_BY)
            }
            None => "its provider has not finished it".into(),
        };
        self.gates.insert(at, ClosedGate { waits, ..ClosedGate::new(GateKind::Provider, message, since) });
        Awaited::Member(at)
    }

    /// Whether what an object refers to in this role, or a part of that, reports a failure.
    pub fn reports_failure(&self, referrer: &Object, role: LinkRole) -> bool {
        let context = self.context;
        let subtree = referrer
            .link(role)
            .and_then(|id| context.position(id))
            .into_iter()
            .flat_map(|at| context.tree.subtree(at));
        subtree
            .map(|at| context.object(at))
            .any(|object| !object.class.is_core() && ReportedFailure::standing(object).is_some())
    }
}

fn is_unfinished_part(part: &Object) -> bool {
    let lacks_address = part.class == Class::IpAddressClaim && part.fact(facts::CLAIMED_ADDRESS).is_none();
    let is_unready = part.condition("Ready").is_some_and(|ready| ready.tone != Tone::Normal);
    !part.is_deleting() && (lacks_address || is_unready || ReportedFailure::standing(part).is_some())
}

/// What an object says that it is doing, from the most telling of its unusual conditions.
pub fn own_words(object: &Object) -> Option<String> {
    let unusual = object.standard.iter().chain(&object.legacy).filter(|it| it.tone != Tone::Normal);
    let telling = unusual.min_by_key(|it| (it.tone != Tone::Failure, !has_details(it), it.is_summary()))?;
    Some(describe_condition(object, telling))
}
