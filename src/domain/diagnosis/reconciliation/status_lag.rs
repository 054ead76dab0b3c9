//! The gates at both ends of a change: a spec that is not taken up yet, and a status that has not caught up.
//! Without them, a change that is going well would read as fine too early, or as a problem for a moment.

use super::{
    gate_finder::GateFinder,
    group::unseen_machines,
    timing::{activities, last_progress},
};
use crate::domain::{
    answer::count,
    diagnosis::{
        conditions::{Conditions, describe_condition},
        delay::Delay,
        gate::{ClosedGate, GateKind},
    },
    object::{Class, RawCondition, Tone, facts},
    store::{Position, Role},
};

impl<'a> GateFinder<'_, 'a> {
    pub fn unobserved_spec(&self, at: Position) -> Option<ClosedGate<'a>> {
        let object = self.context.object(at);
        // Pausing is itself a change of the spec, which no controller takes up.
        if !object.has_unobserved_spec() || object.pauses_cluster() {
            return None;
        }
        let is_undated = object.fact(facts::SPEC_WRITTEN).is_some_and(|time| *time == facts::UNDATED);
        let kind = if is_undated { GateKind::Untimed } else { GateKind::Controller };
        Some(ClosedGate::new(
            kind,
            "its controller has not taken up its latest spec",
            self.since(last_progress(self.context, at)),
        ))
    }

    /// For an object that has nothing left to do. `is_healthy` says that every Machine below it is ready.
    pub fn lagging_status(&self, at: Position, is_healthy: bool) -> Option<ClosedGate<'a>> {
        if let Some(gate) = self.unobserved_spec(at) {
            return Some(gate);
        }
        let object = self.context.object(at);
        let outdated =
            activities(object).next().or_else(|| is_healthy.then(|| self.overtaken_condition(at))?);
        let words = match outdated {
            Some(condition) => describe_condition(object, condition),
            None => self.miscount(at)?,
        };
        Some(ClosedGate::new(
            GateKind::Controller,
            format!("its status has not caught up: {words}"),
            self.since(last_progress(self.context, at)),
        ))
    }

    /// A complaint from before the good news that a child has just given. A new failure comes after that news.
    fn overtaken_condition(&self, at: Position) -> Option<&'a RawCondition> {
        let (context, entry) = (self.context, &self.context.tree[at]);
        let mut complaints = Conditions::of(entry)
            .reported()
            .filter(|it| it.tone != Tone::Normal && it.r#type != "Paused" && it.reason() != "Paused")
            .peekable();
        complaints.peek()?;
        let children = context.tree.children(at).filter(|&child| {
            context.object(child).class.is_core() || context.role(child) == Role::ControlPlane
        });
        let conditions = children.flat_map(|child| Conditions::of(&context.tree[child]).reported());
        let good_news =
            conditions.filter(|it| it.tone == Tone::Normal).filter_map(RawCondition::time).max()?;
        let overtaken = complaints.find(|it| it.time().is_some_and(|time| time <= good_news))?;
        (!context.has_lasted(at, good_news, Delay::Brief)).then_some(overtaken)
    }

    /// A Machine that has gone leaves no time behind, but its owner still counts it for a moment.
    fn miscount(&self, at: Position) -> Option<String> {
        let (context, object) = (self.context, self.context.object(at));
        let counts_machines = object.class.is_core()
            && object.class != Class::MachinePool
            && unseen_machines(context, at).is_none();
        let counted: usize = object.parsed(facts::REPLICAS)?;
        let present = context.tree.subtree(at).filter(|&below| context.role(below) == Role::Machine).count();
        (counts_machines && counted != present)
            .then(|| format!("it counts {}, and has {present}", count(counted, "Machine")))
    }
}
