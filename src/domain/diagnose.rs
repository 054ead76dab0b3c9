//! Walks a deletion from its target down, and keeps the root causes.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::{
    causes::{self, Finding, Subject, Turn},
    deletion::{Blocker, Cause, Deletion, DeletionState, Evidence, EvidenceSource, KindCount, Phase},
    family::Role,
    ids::{EVENT, ObjectRef},
    message::{self, Item},
    order::{Step, Wait, phases},
    risks,
    scene::Scene,
    sight::Scope,
};

/// The deleting members with nothing deleting above them.
pub fn targets(scene: &Scene) -> Vec<usize> {
    let mut targets = Vec::new();
    let mut at = 0;
    while at < scene.family.nodes.len() {
        if scene.object(at).is_deleting() {
            targets.push(at);
            at = scene.family.subtree(at).end;
        } else {
            at += 1;
        }
    }
    targets
}

/// An object that the walk has looked at.
struct Examined<'a> {
    /// `None` if it is not deleting.
    step: Option<Step<'a>>,
    /// The first object found to wait for it.
    waiter: Option<usize>,
    findings: Vec<Finding>,
}

impl<'a> Examined<'a> {
    fn turn(&self, target: usize) -> Turn<'_, 'a> {
        self.step.as_ref().map_or(Turn::AwaitedBy(self.waiter.unwrap_or(target)), Turn::Deleting)
    }

    /// What it really waits for: nothing, if its controller has stopped.
    fn waits(&self) -> &[Wait<'a>] {
        let frozen = self.findings.first().is_some_and(Finding::freezes);
        self.step.as_ref().filter(|_| !frozen).map_or(&[], |step| &step.waits)
    }
}

struct Walk<'s, 'a> {
    scene: &'s Scene<'a>,
    target: usize,
    since: Timestamp,
    examined: BTreeMap<usize, Examined<'a>>,
}

/// The deletion of the member at `target`, if it is deleting.
pub fn deletion(scene: &Scene, target: usize) -> Option<Deletion> {
    let object = scene.object(target);
    let mut walk = Walk { scene, target, since: object.deleted?, examined: BTreeMap::new() };
    scene.want(Scope::within(&EVENT, object.id.namespace.clone()));
    walk.examine();
    walk.keep_deepest_errors();
    let leaves = walk.leaves();
    walk.explain_silence(&leaves);

    let (blockers, blocked) = walk.blockers();
    let stuck_since =
        blockers.iter().filter(|blocker| blocker.stuck).filter_map(|blocker| blocker.stuck_at).min();
    let state = match () {
        () if stuck_since.is_some() => DeletionState::Stuck,
        () if blockers.iter().any(|blocker| blocker.cause == Cause::NotVisible) => DeletionState::Unknown,
        () if blockers.is_empty() => DeletionState::Progressing,
        () => DeletionState::Waiting,
    };
    let phase = walk.examined[&target].step.as_ref()?.phase;
    let items = blockers.iter().map(|blocker| Item {
        kind: &blocker.kind,
        name: &blocker.name,
        text: &blocker.message,
        topic: blocker.culprit.as_deref().filter(|_| blocker.cause == Cause::ProviderError),
    });
    let unseen = walk.unseen().into_keys().cloned();
    Some(Deletion {
        target: object.id.clone(),
        cluster: scene.family.id.cluster.as_deref().map(String::from),
        since: walk.since,
        state,
        stuck_since,
        stale_since: scene.stale_since,
        message: message::compose(&walk.header(phase), items),
        phase,
        phases: phases(scene.role(target), object, phase),
        remaining: remaining(scene, target),
        upcoming: risks::upcoming(scene, target, &blocked, &blockers),
        waiting_on: leaves.iter().map(|&at| scene.object(at).id.clone()).chain(unseen).collect(),
        blockers,
    })
}

impl<'s, 'a> Walk<'s, 'a> {
    /// Looks at what is already deleting below the target, and at what those objects wait for.
    fn examine(&mut self) {
        let scene = self.scene;
        let going_below = |at: usize| {
            let is_going = move |&below: &usize| {
                below == at || scene.object(below).is_deleting() && scene.role(below) != Role::Bystander
            };
            scene.family.subtree(at).filter(is_going).map(|below| (below, None))
        };
        let mut pending: std::collections::VecDeque<_> = going_below(self.target).collect();
        while let Some((at, waiter)) = pending.pop_front() {
            if self.examined.contains_key(&at) {
                continue;
            }
            let step = scene.object(at).is_deleting().then(|| scene.step(at));
            let mut examined = Examined { step, waiter, findings: Vec::new() };
            examined.findings = Subject::new(scene, at, examined.turn(self.target)).findings();
            for wait in examined.waits() {
                if let Wait::Member(awaited) = *wait {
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
                || above_a_finding.contains(&at) && self.scene.object(at).class.is_core()
            {
                examined.findings.retain(|finding| !is_error(finding));
            }
            if examined.findings.iter().any(is_error) {
                above_an_error.extend(self.scene.family.ancestors(at));
            }
            if !examined.findings.is_empty() {
                above_a_finding.extend(self.scene.family.ancestors(at));
            }
        }
    }

    /// The objects that wait for no other. Where objects wait for each other, as a control plane
    /// and the Machine with its hook do, the deepest stands for them.
    fn leaves(&self) -> Vec<usize> {
        let leaves: Vec<_> = self
            .examined
            .iter()
            .filter(|(_, examined)| examined.waits().is_empty())
            .map(|(&at, _)| at)
            .collect();
        let waits_in_circle = leaves.is_empty() && self.unseen().is_empty();
        if waits_in_circle { self.examined.keys().next_back().copied().into_iter().collect() } else { leaves }
    }

    fn explain_silence(&mut self, leaves: &[usize]) {
        for &at in leaves {
            let has_error = |at: usize| {
                self.examined
                    .get(&at)
                    .is_some_and(|e| e.findings.iter().any(|f| f.cause == Cause::ProviderError))
            };
            let examined = &self.examined[&at];
            if examined.findings.is_empty() && !self.scene.family.ancestors(at).any(has_error) {
                let subject = Subject::new(self.scene, at, examined.turn(self.target));
                let finding = causes::undecodable(subject).or_else(|| causes::no_progress(subject));
                self.examined.entry(at).and_modify(|examined| examined.findings.extend(finding));
            }
        }
    }

    /// What is waited for and cannot be read, with the deepest object that waits for it.
    fn unseen(&self) -> BTreeMap<&ObjectRef, (usize, &'a super::sight::Gap)> {
        let waits = self
            .examined
            .iter()
            .flat_map(|(&at, examined)| examined.waits().iter().map(move |wait| (at, wait)));
        waits
            .filter_map(
                |(at, wait)| if let Wait::Unseen(id, gap) = wait { Some((id, (at, *gap))) } else { None },
            )
            .collect()
    }

    /// The blockers, worst first, and the positions of the members among them.
    fn blockers(&self) -> (Vec<Blocker>, BTreeSet<usize>) {
        let scene = self.scene;
        let (mut blockers, mut blocked) = (Vec::new(), BTreeSet::new());
        for (&at, examined) in &self.examined {
            let subject = Subject::new(scene, at, examined.turn(self.target));
            let since = subject.since().unwrap_or(self.since);
            if let Some(pause) = examined.findings.iter().find(|finding| finding.on_cluster)
                && blocked.insert(0)
            {
                let mut pause = pause.clone();
                pause.evidence.extend(scene.background(0));
                blockers.push(self.blocker(
                    Some(0),
                    self.path(0),
                    scene.object(0).deleted.unwrap_or(since),
                    pause,
                ));
            }
            if let Some((first, further)) =
                examined.findings.split_first().filter(|(first, _)| !first.on_cluster)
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
                for evidence in scene.background(at).into_iter().chain(subject.unchecked_credentials()) {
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
                scene.object(waiter).deleted.unwrap_or(self.since),
                causes::unseen(id, gap),
            ));
        }
        blockers.sort_by(|a, b| {
            (!a.stuck, a.cause, &a.kind, &a.name).cmp(&(!b.stuck, b.cause, &b.kind, &b.name))
        });
        (blockers, blocked)
    }

    fn blocker(
        &self,
        at: Option<usize>,
        path: Vec<ObjectRef>,
        since: Timestamp,
        finding: Finding,
    ) -> Blocker {
        let since = finding.since.unwrap_or(since);
        let stuck_at = at.filter(|_| finding.cause != Cause::NotVisible).map(|at| match finding.urgent {
            true => since,
            false => self.scene.stuck_at(self.scene.object(at), since),
        });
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
            stuck: stuck_at.is_some_and(|time| finding.urgent || self.scene.has_reached(time)),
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
    fn path(&self, to: usize) -> Vec<ObjectRef> {
        let family = self.scene.family;
        let tree = family.subtree(self.target);
        let previous = |&at: &usize| match self.examined.get(&at).and_then(|examined| examined.waiter) {
            _ if at == self.target => None,
            _ if tree.contains(&at) => family.nodes[at].parent(),
            waiter => Some(waiter.unwrap_or(self.target)),
        };
        let mut path: Vec<_> =
            std::iter::successors(Some(to), previous).map(|at| self.scene.object(at).id.clone()).collect();
        path.reverse();
        path
    }

    fn header(&self, phase: Phase) -> String {
        let (target, examined) = (&self.scene.object(self.target).id, &self.examined[&self.target]);
        let mut by_kind: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for wait in examined.waits() {
            let id = match wait {
                Wait::Member(at) => &self.scene.object(*at).id,
                Wait::Unseen(id, _) => id,
                Wait::Uninstalled => continue,
            };
            by_kind.entry(&id.kind).or_default().push(&id.name);
        }
        let awaited = by_kind
            .iter()
            .map(|(kind, names)| message::named(kind, names.iter().copied()))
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

fn remaining(scene: &Scene, target: usize) -> Vec<KindCount> {
    let mut counts = BTreeMap::new();
    for at in scene.family.subtree(target) {
        let (object, role) = (scene.object(at), scene.role(at));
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
