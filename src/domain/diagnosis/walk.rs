//! Follows what each object waits for, from the top of a deletion or a change down, and keeps the root causes.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use jiff::Timestamp;

use super::{
    causes::{findings, findings_for_silence, unchecked_credentials, unseen},
    context::DiagnosisContext,
    finding::Finding,
    gate::ClosedGates,
    step::{Awaited, Step},
    subject::{Stage, Subject},
};
use crate::domain::{
    answer::{Blocker, Evidence, EvidenceSource, Phase},
    object::ObjectRef,
    store::{Gap, Position, Role},
};

pub struct Walk<'s, 'a> {
    context: &'s DiagnosisContext<'a>,
    target: Position,
    since: Timestamp,
    /// `None` in a deletion.
    gates: Option<&'s ClosedGates<'a>>,
    visits: BTreeMap<Position, Visit<'a>>,
}

/// An object that the walk has looked at.
struct Visit<'a> {
    /// `None` unless it is deleting.
    step: Option<Step<'a>>,
    /// The first object found to wait for it.
    waiter: Option<Position>,
    findings: Vec<Finding>,
}

impl<'s, 'a> Walk<'s, 'a> {
    /// Starts from the target and from everything below it that is already deleting.
    pub fn deletion(context: &'s DiagnosisContext<'a>, target: Position, since: Timestamp) -> Self {
        let is_going = |&at: &Position| {
            at == target || context.object(at).is_deleting() && context.role(at) != Role::Bystander
        };
        Self { context, target, since, gates: None, visits: BTreeMap::new() }
            .run(context.tree.subtree(target).filter(is_going))
    }

    pub fn change(context: &'s DiagnosisContext<'a>, cluster: Position, gates: &'s ClosedGates<'a>) -> Self {
        Self {
            context,
            target: cluster,
            since: gates[&cluster].since,
            gates: Some(gates),
            visits: BTreeMap::new(),
        }
        .run([cluster])
    }

    fn run(mut self, starts: impl IntoIterator<Item = Position>) -> Self {
        let mut pending: VecDeque<_> = starts.into_iter().map(|at| (at, None)).collect();
        while let Some((at, waiter)) = pending.pop_front() {
            if self.visits.contains_key(&at) {
                continue;
            }
            let step = self.context.object(at).is_deleting().then(|| self.context.step(at));
            self.visits.insert(at, Visit { step, waiter, findings: Vec::new() });
            self.add_findings(at, findings);
            pending.extend(
                self.waits_of(at).iter().filter_map(Awaited::member).map(|awaited| (awaited, Some(at))),
            );
        }
        self.keep_deepest_errors();
        self.explain_silence();
        self
    }

    fn subject(&self, at: Position) -> Subject<'_, 'a> {
        let visit = &self.visits[&at];
        let stage = match (&visit.step, self.gates) {
            (Some(step), _) => Stage::Deleting(step),
            (None, Some(gates)) => Stage::Changing(gates),
            (None, None) => Stage::AwaitedBy(visit.waiter.unwrap_or(self.target)),
        };
        Subject::new(self.context, at, stage)
    }

    fn add_findings(&mut self, at: Position, find: fn(Subject) -> Vec<Finding>) {
        let found = find(self.subject(at));
        self.visits.entry(at).and_modify(|visit| visit.findings.extend(found));
    }

    /// The step that a deletion's target has reached.
    pub fn phase(&self) -> Option<Phase> {
        self.visits[&self.target].step.as_ref().map(|step| step.phase)
    }

    pub fn is_frozen(&self, at: Position) -> bool {
        self.visits[&at].findings.iter().any(Finding::freezes)
    }

    /// What an object really waits for: nothing, if its controller has stopped.
    pub fn waits_of(&self, at: Position) -> &[Awaited<'a>] {
        match (&self.visits[&at].step, self.gates.and_then(|gates| gates.get(&at))) {
            _ if self.is_frozen(at) => &[],
            (Some(step), _) => &step.waits,
            (None, Some(gate)) => &gate.waits,
            (None, None) => &[],
        }
    }

    fn all_waits(&self) -> impl Iterator<Item = (Position, &Awaited<'a>)> {
        self.visits.keys().flat_map(|&at| self.waits_of(at).iter().map(move |awaited| (at, awaited)))
    }

    /// Whether the object reports an error that may only repeat a child's. In a change, the rule for
    /// Cluster API's own kinds reads only the conditions that are their own.
    fn may_repeat(&self, at: Position, finding: &Finding) -> bool {
        finding.is_reported_error && !(self.gates.is_some() && self.context.object(at).class.is_core())
    }

    fn has_repeatable_error(&self, at: Position) -> bool {
        self.visits
            .get(&at)
            .is_some_and(|visit| visit.findings.iter().any(|finding| self.may_repeat(at, finding)))
    }

    /// A parent repeats the error of the child that it waits for, and Cluster API's own
    /// `InternalError` says less than any finding below it.
    fn keep_deepest_errors(&mut self) {
        let (mut above_an_error, mut above_a_finding) = (BTreeSet::new(), BTreeSet::new());
        for at in self.visits.keys().rev().copied().collect::<Vec<_>>() {
            let is_core = self.context.object(at).class.is_core();
            let is_explained_below = above_an_error.contains(&at) || is_core && above_a_finding.contains(&at);
            if is_explained_below && self.has_repeatable_error(at) {
                self.visits.entry(at).and_modify(|visit| visit.findings.retain(|it| !it.is_reported_error));
            }
            if self.has_repeatable_error(at) {
                above_an_error.extend(self.context.tree.ancestors(at));
            }
            if !self.visits[&at].findings.is_empty() {
                above_a_finding.extend(self.context.tree.ancestors(at));
            }
        }
    }

    fn explain_silence(&mut self) {
        for at in self.leaves() {
            let is_explained_above =
                self.context.tree.ancestors(at).any(|above| self.has_repeatable_error(above));
            if self.visits[&at].findings.is_empty() && !is_explained_above {
                self.add_findings(at, findings_for_silence);
            }
        }
    }

    /// The objects that wait for no other. Where objects wait for each other, as a control plane
    /// and the Machine with its hook do, the deepest stands for them.
    pub fn leaves(&self) -> Vec<Position> {
        let leaves: Vec<_> = self.visits.keys().copied().filter(|&at| self.waits_of(at).is_empty()).collect();
        let ends_elsewhere =
            |(_, awaited): (_, &Awaited)| matches!(awaited, Awaited::Unseen(..) | Awaited::Deletion(_));
        if leaves.is_empty() && !self.all_waits().any(ends_elsewhere) {
            return self.visits.keys().next_back().copied().into_iter().collect();
        }
        leaves
    }

    /// What is waited for and cannot be read, with the deepest object that waits for it.
    pub fn unseen(&self) -> BTreeMap<&ObjectRef, (Position, &'a Gap)> {
        let unseen = self.all_waits().filter_map(|(waiter, awaited)| match awaited {
            Awaited::Unseen(id, gap) => Some((id, (waiter, *gap))),
            _ => None,
        });
        unseen.collect()
    }

    /// The deleting members that a change waits for.
    pub fn awaited_deletions(&self) -> impl Iterator<Item = Position> {
        self.all_waits()
            .filter_map(|(_, awaited)| if let Awaited::Deletion(at) = awaited { Some(*at) } else { None })
    }

    /// Worst first. Each object gives at most one, and its other findings become evidence.
    pub fn blockers(&self) -> Vec<Blocker> {
        let mut by_object = BTreeMap::new();
        for (&at, visit) in &self.visits {
            for finding in &visit.findings {
                if let Some(holder) = &finding.holder {
                    by_object
                        .entry(holder)
                        .or_insert_with(|| self.holder_blocker(at, holder, finding.clone()));
                }
            }
            if let Some((first, further)) =
                visit.findings.split_first().filter(|(first, _)| first.holder.is_none())
            {
                by_object
                    .entry(&self.context.object(at).id)
                    .or_insert_with(|| self.own_blocker(at, first.clone(), further));
            }
        }
        let mut blockers: Vec<_> = by_object.into_values().collect();
        for (id, (waiter, gap)) in self.unseen() {
            let path = self.path(waiter).into_iter().chain([id.clone()]).collect();
            let since = self.subject(waiter).since().unwrap_or(self.since);
            blockers.push(unseen(id, gap).into_blocker(self.context, waiter, path, since));
        }
        Blocker::sort(&mut blockers);
        blockers
    }

    fn own_blocker(&self, at: Position, mut finding: Finding, further: &[Finding]) -> Blocker {
        let subject = self.subject(at);
        let as_evidence = |other: &Finding| {
            Evidence::new(EvidenceSource::Finding, &subject.object.id, &other.reason, other.message.clone())
        };
        finding.evidence.extend(further.iter().map(as_evidence));
        finding.add_evidence(self.context.background(at).into_iter().chain(unchecked_credentials(subject)));
        let since = subject.since().unwrap_or(self.since);
        finding.add_evidence(self.context.log_evidence(subject.object, since));
        finding.into_blocker(self.context, at, self.path(at), since)
    }

    /// The blocker for a finding on the object at `at` that blames another: its Cluster, or the ClusterClass.
    fn holder_blocker(&self, at: Position, holder: &ObjectRef, mut finding: Finding) -> Blocker {
        let since = self.subject(at).since().unwrap_or(self.since);
        let Some(member) = self.context.position(holder) else {
            let path = self.path(at).into_iter().chain([holder.clone()]).collect();
            return finding.into_blocker(self.context, at, path, since);
        };
        finding.add_evidence(self.context.background(member));
        finding.into_blocker(
            self.context,
            member,
            self.path(member),
            self.context.object(member).deleted.unwrap_or(since),
        )
    }

    /// Follows owners inside the target's tree, and whoever waits for an object outside it.
    pub fn path(&self, to: Position) -> Vec<ObjectRef> {
        let tree = self.context.tree;
        let previous = |&at: &Position| {
            if at == self.target {
                None
            } else if tree.is_in_subtree(at, self.target) {
                tree[at].parent
            } else {
                Some(self.visits.get(&at).and_then(|visit| visit.waiter).unwrap_or(self.target))
            }
        };
        let mut path: Vec<_> =
            std::iter::successors(Some(to), previous).map(|at| self.context.object(at).id.clone()).collect();
        path.reverse();
        path
    }
}
