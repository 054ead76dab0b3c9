//! Walks a deletion from its target down, and keeps the root causes.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use jiff::Timestamp;

use self::{order::phases, risks::upcoming};
use super::{
    causes::{findings, no_progress, unchecked_credentials, undecodable, unseen},
    context::DiagnosisContext,
    finding::Finding,
    step::{Awaited, Step},
    subject::{Stage, Subject},
};
use crate::domain::{
    answer::{
        Blocker, BlockerState, Cause, Deletion, DeletionState, Evidence, EvidenceSource, KindCount,
        MessageParts, Phase, named,
    },
    object::{EVENT, ObjectRef},
    store::{Gap, Position, Role, Scope},
};

pub(super) mod order;
pub(super) mod risks;

/// The deleting members with nothing deleting above them.
pub fn deletion_targets(context: &DiagnosisContext) -> impl Iterator<Item = Position> {
    let is_target =
        |&at: &Position| context.object(at).is_deleting() && context.deleting_ancestor(at).is_none();
    context.tree.positions().filter(is_target)
}

/// An object that the walk has looked at.
struct Examined<'a> {
    /// `None` if it is not deleting.
    step: Option<Step<'a>>,
    /// The first object found to wait for it.
    waiter: Option<Position>,
    findings: Vec<Finding>,
}

impl<'a> Examined<'a> {
    fn stage(&self, target: Position) -> Stage<'_, 'a> {
        self.step.as_ref().map_or(Stage::AwaitedBy(self.waiter.unwrap_or(target)), Stage::Deleting)
    }

    /// What it really waits for: nothing, if its controller has stopped.
    fn waits(&self) -> &[Awaited<'a>] {
        let frozen = self.findings.first().is_some_and(Finding::freezes);
        self.step.as_ref().filter(|_| !frozen).map_or(&[], |step| &step.waits)
    }
}

struct Walk<'s, 'a> {
    context: &'s DiagnosisContext<'a>,
    target: Position,
    since: Timestamp,
    examined: BTreeMap<Position, Examined<'a>>,
}

/// The deletion of the member at `target`, if it is deleting.
pub fn deletion(context: &DiagnosisContext, target: Position) -> Option<Deletion> {
    let object = context.object(target);
    let mut walk = Walk { context, target, since: object.deleted?, examined: BTreeMap::new() };
    context.want(Scope::within(&EVENT, object.id.namespace.clone()));
    walk.examine();
    walk.keep_deepest_errors();
    let leaves = walk.leaves();
    walk.explain_silence(&leaves);

    let (blockers, blocked) = walk.blockers();
    let stuck_since =
        blockers.iter().filter(|blocker| blocker.stuck).filter_map(|blocker| blocker.stuck_at).min();
    let state = DeletionState::of(&blockers);
    let phase = walk.examined[&target].step.as_ref()?.phase;
    let message_parts = MessageParts::of_blockers(&walk.header(phase), &blockers);
    let not_visible = walk.unseen().into_keys().cloned();
    Some(Deletion {
        target: object.id.clone(),
        cluster: context.tree.id.cluster.as_deref().map(String::from),
        since: walk.since,
        state,
        stuck_since,
        stale_since: context.stale_since,
        message: message_parts.to_string(),
        message_parts,
        phase,
        phases: phases(context.role(target), object, phase),
        remaining: remaining(context, target),
        upcoming: upcoming(context, target, &blocked, &blockers),
        waiting_on: leaves.iter().map(|&at| context.object(at).id.clone()).chain(not_visible).collect(),
        blockers,
    })
}

impl<'s, 'a> Walk<'s, 'a> {
    /// Looks at what is already deleting below the target, and at what those objects wait for.
    fn examine(&mut self) {
        let context = self.context;
        let going_below = |at: Position| {
            let is_going = move |&below: &Position| {
                below == at || context.object(below).is_deleting() && context.role(below) != Role::Bystander
            };
            context.tree.subtree(at).filter(is_going).map(|below| (below, None))
        };
        let mut pending: VecDeque<_> = going_below(self.target).collect();
        while let Some((at, waiter)) = pending.pop_front() {
            if self.examined.contains_key(&at) {
                continue;
            }
            let step = context.object(at).is_deleting().then(|| context.step(at));
            let mut examined = Examined { step, waiter, findings: Vec::new() };
            examined.findings = findings(Subject::new(context, at, examined.stage(self.target)));
            for wait in examined.waits() {
                if let Awaited::Member(awaited) = *wait {
                    pending.push_back((awaited, Some(at)));
                }
            }
            self.examined.insert(at, examined);
        }
    }

    /// A parent repeats the error of the child that it waits for, and Cluster API's own
    /// `InternalError` says less than any finding below it.
    fn keep_deepest_errors(&mut self) {
        let is_error = |finding: &Finding| finding.cause == Cause::ProviderError;
        let (mut above_an_error, mut above_a_finding) = (BTreeSet::new(), BTreeSet::new());
        for (&at, examined) in self.examined.iter_mut().rev() {
            if above_an_error.contains(&at)
                || above_a_finding.contains(&at) && self.context.object(at).class.is_core()
            {
                examined.findings.retain(|finding| !is_error(finding));
            }
            if examined.findings.iter().any(is_error) {
                above_an_error.extend(self.context.tree.ancestors(at));
            }
            if !examined.findings.is_empty() {
                above_a_finding.extend(self.context.tree.ancestors(at));
            }
        }
    }

    /// The objects that wait for no other. Where objects wait for each other, as a control plane
    /// and the Machine with its hook do, the deepest stands for them.
    fn leaves(&self) -> Vec<Position> {
        let leaves: Vec<_> = self
            .examined
            .iter()
            .filter(|(_, examined)| examined.waits().is_empty())
            .map(|(&at, _)| at)
            .collect();
        let waits_in_circle = leaves.is_empty() && self.unseen().is_empty();
        if waits_in_circle { self.examined.keys().next_back().copied().into_iter().collect() } else { leaves }
    }

    fn explain_silence(&mut self, leaves: &[Position]) {
        for &at in leaves {
            let has_error = |at: Position| {
                self.examined
                    .get(&at)
                    .is_some_and(|e| e.findings.iter().any(|f| f.cause == Cause::ProviderError))
            };
            let examined = &self.examined[&at];
            if examined.findings.is_empty() && !self.context.tree.ancestors(at).any(has_error) {
                let subject = Subject::new(self.context, at, examined.stage(self.target));
                let finding = undecodable(subject).or_else(|| no_progress(subject));
                self.examined.entry(at).and_modify(|examined| examined.findings.extend(finding));
            }
        }
    }

    /// What is waited for and cannot be read, with the deepest object that waits for it.
    fn unseen(&self) -> BTreeMap<&ObjectRef, (Position, &'a Gap)> {
        let waits = self
            .examined
            .iter()
            .flat_map(|(&at, examined)| examined.waits().iter().map(move |wait| (at, wait)));
        waits
            .filter_map(
                |(at, wait)| if let Awaited::Unseen(id, gap) = wait { Some((id, (at, *gap))) } else { None },
            )
            .collect()
    }

    /// The blockers, worst first, and the positions of the members among them.
    fn blockers(&self) -> (Vec<Blocker>, BTreeSet<Position>) {
        let context = self.context;
        let (mut blockers, mut blocked) = (Vec::new(), BTreeSet::new());
        for (&at, examined) in &self.examined {
            let subject = Subject::new(context, at, examined.stage(self.target));
            let since = subject.since().unwrap_or(self.since);
            if let Some((cluster, pause)) =
                examined.findings.iter().find_map(|finding| Some((finding.holder?, finding)))
                && blocked.insert(cluster)
            {
                let mut pause = pause.clone();
                pause.evidence.extend(context.background(cluster));
                blockers.push(self.blocker(
                    Some(cluster),
                    self.path(cluster),
                    context.object(cluster).deleted.unwrap_or(since),
                    pause,
                ));
            }
            if let Some((first, further)) =
                examined.findings.split_first().filter(|(first, _)| first.holder.is_none())
                && blocked.insert(at)
            {
                let mut finding = first.clone();
                let id = &subject.object.id;
                for other in further {
                    finding.evidence.push(Evidence::new(
                        EvidenceSource::Finding,
                        id,
                        &other.reason,
                        other.message.clone(),
                    ));
                }
                for evidence in context.background(at).into_iter().chain(unchecked_credentials(subject)) {
                    if !finding.evidence.contains(&evidence) {
                        finding.evidence.push(evidence);
                    }
                }
                blockers.push(self.blocker(Some(at), self.path(at), since, finding));
            }
        }
        for (id, (waiter, gap)) in self.unseen() {
            let path = self.path(waiter).into_iter().chain([id.clone()]).collect();
            blockers.push(self.blocker(
                None,
                path,
                context.object(waiter).deleted.unwrap_or(self.since),
                unseen(id, gap),
            ));
        }
        blockers.sort_by(|a, b| {
            (!a.stuck, a.cause, &a.kind, &a.name).cmp(&(!b.stuck, b.cause, &b.kind, &b.name))
        });
        (blockers, blocked)
    }

    fn blocker(
        &self,
        at: Option<Position>,
        path: Vec<ObjectRef>,
        since: Timestamp,
        finding: Finding,
    ) -> Blocker {
        let since = finding.since.unwrap_or(since);
        let stuck_at = at.filter(|_| finding.cause != Cause::NotVisible).map(|at| match finding.urgent {
            true => since,
            false => self.context.stuck_at(self.context.object(at), since),
        });
        let stuck = stuck_at.is_some_and(|time| finding.urgent || self.context.has_reached(time));
        let state = match stuck_at {
            None => BlockerState::Unknown,
            Some(_) if stuck => BlockerState::Stuck,
            Some(_) => BlockerState::Waiting,
        };
        let id = path.last().expect("a path ends with its blocker");
        Blocker {
            kind: id.kind.to_string(),
            name: id.name.to_string(),
            namespace: id.namespace.as_deref().map(String::from),
            api_group: id.api_group.to_string(),
            reason: finding.reason,
            cause: finding.cause,
            message: finding.message,
            since,
            state,
            stuck,
            stuck_at,
            basis: finding.basis,
            evidence: finding.evidence,
            remedies: finding.remedies,
            prevention: finding.prevention,
            culprit: finding.culprit,
            provider: finding.provider,
            drain: finding.drain,
            volumes: finding.volumes,
            docs: finding.cause.docs(),
            path,
        }
    }

    /// Follows owners inside the target's tree, and whoever waits for an object outside it.
    fn path(&self, to: Position) -> Vec<ObjectRef> {
        let tree = self.context.tree;

        let previous = |&at: &Position| match self.examined.get(&at).and_then(|examined| examined.waiter) {
            _ if at == self.target => None,
            _ if tree.is_in_subtree(at, self.target) => tree[at].parent,
            waiter => Some(waiter.unwrap_or(self.target)),
        };
        let mut path: Vec<_> =
            std::iter::successors(Some(to), previous).map(|at| self.context.object(at).id.clone()).collect();
        path.reverse();
        path
    }

    fn header(&self, phase: Phase) -> String {
        let (target, examined) = (&self.context.object(self.target).id, &self.examined[&self.target]);
        let mut by_kind: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for wait in examined.waits() {
            let id = match wait {
                Awaited::Member(at) => &self.context.object(*at).id,
                Awaited::Unseen(id, _) => id,
                Awaited::Uninstalled => continue,
            };
            by_kind.entry(&id.kind).or_default().push(&id.name);
        }
        let awaited = by_kind
            .iter()
            .map(|(kind, names)| named(kind, names.iter().copied()))
            .collect::<Vec<_>>()
            .join(" and ");
        match phase {
            _ if examined.findings.first().is_some_and(Finding::freezes) => {
                format!("Deletion of {target} cannot go on")
            }
            Phase::PreDrainHook | Phase::PreTerminateHook if !awaited.is_empty() => {
                format!("Waiting for {awaited} to release its hook")
            }
            _ if !awaited.is_empty() => format!("Waiting for {awaited} to be deleted"),
            Phase::BeforeDeleteHook => "Waiting for the BeforeClusterDelete hook".into(),
            Phase::PreDrainHook => format!("Waiting for the pre-drain hooks of {target}"),
            Phase::Drain => format!("Waiting for the Node of {target} to be drained"),
            Phase::VolumeDetach => format!("Waiting for volumes to be detached from the Node of {target}"),
            Phase::PreTerminateHook => format!("Waiting for the pre-terminate hooks of {target}"),
            Phase::Finalizers => format!("Waiting for the last finalizers of {target} to be removed"),
            _ => format!("Waiting for the controller of {target} to finish"),
        }
    }
}

fn remaining(context: &DiagnosisContext, target: Position) -> Vec<KindCount> {
    let mut counts = BTreeMap::new();
    for at in context.tree.subtree(target) {
        let (object, role) = (context.object(at), context.role(at));
        if at == target || role != Role::Bystander && !object.rules.inventory {
            *counts.entry((role, &object.id.kind, &object.id.api_group)).or_default() += 1;
        }
    }
    counts
        .into_iter()
        .map(|((_, kind, group), count)| KindCount {
            kind: kind.to_string(),
            api_group: group.to_string(),
            count,
        })
        .collect()
}
