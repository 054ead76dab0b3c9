//! Cluster API's deletion order: which step a deleting object has reached, and what it waits for.

use crate::domain::{
    answer::Phase,
    diagnosis::{
        conditions::delete_hook_report,
        context::DiagnosisContext,
        node_phase::node_phase,
        step::{Awaited, Step},
    },
    object::{
        Class, GroupKind, HookStage, LinkRole, MACHINE, MACHINE_DEPLOYMENT, MACHINE_POOL, MACHINE_SET,
        Object, facts, keys,
    },
    store::{Placement, Position, Relation, Role},
};

/// The steps of an object with this role, for a progress display.
pub fn phases(role: Role, object: &Object, current: Phase) -> Vec<Phase> {
    use Phase::*;
    let own: &[Phase] = match role {
        Role::Cluster if object.fact(facts::TOPOLOGY_CLASS).is_some() => {
            &[BeforeDeleteHook, Workers, ControlPlane, Infrastructure]
        }
        Role::Cluster => &[Workers, ControlPlane, Infrastructure],
        Role::ControlPlane => &[Workers, Machines],
        Role::MachineDeployment => &[MachineSets],
        Role::MachineSet => &[Machines],
        Role::MachinePool => &[Infrastructure],
        Role::Machine => &[PreDrainHook, Drain, VolumeDetach, PreTerminateHook, Infrastructure, Bootstrap],
        _ => &[],
    };
    let unusual = (!own.contains(&current) && current != Cleanup && current != Finalizers).then_some(current);
    own.iter().copied().chain(unusual).chain([Cleanup, Finalizers]).collect()
}

/// How many of its steps a Cluster says that it has passed. Forks of Cluster API differ in what counts as
/// a worker, and a dump may lack a kind, so its own word wins over our count.
fn steps_passed(cluster: &Object) -> usize {
    match cluster.deleting_condition().map(|condition| condition.reason()) {
        Some("WaitingForControlPlaneDeletion") => 1,
        Some("WaitingForInfrastructureDeletion") => 2,
        _ => 0,
    }
}

fn step(phase: Phase, waits: Vec<Awaited<'_>>) -> Option<Step<'_>> {
    (!waits.is_empty()).then_some(Step { phase, waits })
}

fn alone<'a>(phase: Phase) -> Step<'a> {
    Step { phase, waits: Vec::new() }
}

impl<'a> DiagnosisContext<'a> {
    /// The step of the deleting object at this position.
    pub fn step(&self, at: Position) -> Step<'a> {
        let object = self.object(at);
        let own = match object.class {
            _ if !object.has_own_finalizer() => None,
            Class::Cluster => self.cluster_step(object),
            Class::MachineDeployment => step(Phase::MachineSets, self.managed(at, &MACHINE_SET)),
            Class::MachineSet => step(Phase::Machines, self.managed(at, &MACHINE)),
            Class::MachinePool => {
                let both =
                    [LinkRole::Infrastructure, LinkRole::Bootstrap].map(|role| self.referenced(object, role));
                step(Phase::Infrastructure, both.into_iter().flatten().collect())
            }
            Class::Machine => self.machine_step(at),
            _ => self.provider_step(at),
        };
        let collected = || {
            let blocking = |&dependent: &Position| {
                self.object(dependent).owners.iter().any(|o| o.blocks_deletion && o.id == object.id)
            };
            let dependents = self.dependents(object).filter(blocking).map(Awaited::Member);
            step(
                Phase::Dependents,
                if object.is_deleted_in_foreground() { dependents.collect() } else { Vec::new() },
            )
        };
        own.or_else(collected).unwrap_or(alone(if object.has_own_finalizer() {
            Phase::Cleanup
        } else {
            Phase::Finalizers
        }))
    }

    fn cluster_step(&self, cluster: &Object) -> Option<Step<'a>> {
        let steps = [
            step(Phase::Workers, self.workers(cluster)),
            step(Phase::ControlPlane, self.referenced(cluster, LinkRole::ControlPlane)),
            step(Phase::Infrastructure, self.referenced(cluster, LinkRole::Infrastructure)),
        ];
        let next = steps.into_iter().skip(steps_passed(cluster)).flatten().next();
        let may_have_hook =
            cluster.fact(facts::TOPOLOGY_CLASS).is_some() && !cluster.annotations.has(keys::OK_TO_DELETE);
        let is_hook_named =
            delete_hook_report(cluster).is_some_and(|hook| hook.message().contains("BeforeClusterDelete"));
        // With the feature gates off the annotation is never written, so its absence proves nothing.
        // Until the controller has seen the deletion, Deleting is False and says nothing of the step.
        let in_hook = match cluster.standard("Deleting").filter(|deleting| deleting.is_true()) {
            _ if is_hook_named => true,
            Some(deleting) => deleting.reason() == "WaitingForBeforeDeleteHook",
            None => next.as_ref().is_some_and(|next| {
                next.members().any(|at| self.tree[at].placement == Placement::Managed)
                    && next.members().all(|at| !self.object(at).is_deleting())
            }),
        };
        if may_have_hook && in_hook { Some(alone(Phase::BeforeDeleteHook)) } else { next }
    }

    /// The topmost objects that the Cluster counts by label.
    fn workers(&self, cluster: &Object) -> Vec<Awaited<'a>> {
        let has_control_plane = cluster.link(LinkRole::ControlPlane).is_some();
        let counted = |object: &Object| {
            object.class.is_counted() && !(has_control_plane && object.is_control_plane_machine())
        };
        let topmost = |&at: &Position| {
            counted(self.object(at)) && !self.tree.ancestors(at).any(|above| counted(self.object(above)))
        };
        let mut waits: Vec<_> = self.tree.positions().filter(topmost).map(Awaited::Member).collect();

        // A kind that we cannot read holds nothing if the Cluster says so, or has moved on.
        let says = cluster.deleting_condition().filter(|condition| condition.reason() != "InternalError");
        let moved_on = self
            .control_plane
            .into_iter()
            .chain(self.infrastructure_cluster)
            .any(|at| self.object(at).is_deleting());
        let may_remain = |kind: &&GroupKind| match says {
            Some(condition) => {
                condition.reason() == "WaitingForWorkersDeletion"
                    && condition.message().contains(&format!("{}s:", kind.kind))
            }
            None => !moved_on,
        };
        let kinds = [&*MACHINE_DEPLOYMENT, &MACHINE_SET, &MACHINE_POOL, &MACHINE];
        let unseen = kinds.into_iter().filter(may_remain).filter_map(|kind| self.unseen(kind));
        // A dump that has some workers was not made without the others.
        let is_dump_with_workers = says.is_none() && !waits.is_empty();
        waits.extend(unseen.filter(|wait| !(is_dump_with_workers && wait.is_merely_unread())));
        waits
    }

    fn machine_step(&self, at: Position) -> Option<Step<'a>> {
        let machine = self.object(at);
        let for_control_plane = |phase| {
            let owner = self.tree[at].parent.filter(|&parent| self.role(parent) == Role::ControlPlane);
            let referenced =
                || self.tree.cluster().map(|cluster| self.referenced(cluster, LinkRole::ControlPlane));
            Step {
                phase,
                waits: owner
                    .map(|owner| vec![Awaited::Member(owner)])
                    .or_else(referenced)
                    .unwrap_or_default(),
            }
        };
        match node_phase(self.tree, at) {
            Some(Phase::PreDrainHook) if !machine.has_hook(HookStage::PreDrain) => {
                return Some(for_control_plane(Phase::PreDrainHook));
            }
            Some(phase) => return Some(alone(phase)),
            None if machine.has_hook(HookStage::PreTerminate) => return Some(alone(Phase::PreTerminateHook)),
            None if machine.has_hook(HookStage::ControlPlane) => {
                return Some(for_control_plane(Phase::PreTerminateHook));
            }
            None => {}
        }
        step(Phase::Infrastructure, self.referenced(machine, LinkRole::Infrastructure))
            .or_else(|| step(Phase::Bootstrap, self.referenced(machine, LinkRole::Bootstrap)))
    }

    fn provider_step(&self, at: Position) -> Option<Step<'a>> {
        let object = self.object(at);
        let rules = &object.rules;
        if self.role(at) == Role::ControlPlane && !object.is(facts::EXTERNALLY_MANAGED) {
            let machines = self.managed(at, &MACHINE);
            if !machines.is_empty() {
                let is_worker = |other: Position| match self.object(other).class {
                    Class::Machine => {
                        self.tree[other].parent != Some(at)
                            || self.tree[other].placement != Placement::Managed
                    }
                    class => class == Class::MachinePool,
                };
                let says_otherwise =
                    object.deleting_condition().is_some_and(|it| it.reason() == "WaitingForWorkersDeletion");
                let is_past_workers =
                    self.tree.cluster().is_some_and(|cluster| steps_passed(cluster) > 0) && !says_otherwise;
                let workers = if rules.waits_for_workers && !is_past_workers {
                    self.counted(is_worker)
                } else {
                    Vec::new()
                };
                return step(Phase::Workers, workers).or(step(Phase::Machines, machines));
            }
        }
        let kinds = |names: &[String]| names.iter().map(|name| rules.kind_named(name)).collect::<Vec<_>>();
        let is_one_of =
            |kinds: &[GroupKind], other: Position| kinds.iter().any(|kind| self.object(other).id.is(kind));
        // A dump of a few kinds is no reason to suspect every kind that the provider table lists.
        let unreadable = |kinds: &[GroupKind]| {
            let unseen = kinds.iter().filter_map(|kind| self.unseen(kind));
            unseen.filter(|wait| !wait.is_merely_unread()).collect::<Vec<_>>()
        };

        let first = kinds(&rules.waits_for);
        let mut others = if first.is_empty() {
            Vec::new()
        } else {
            self.counted(|other| other != at && is_one_of(&first, other))
        };
        others.extend(unreadable(&first));
        step(Phase::Workers, others).or_else(|| {
            let deleted = kinds(&rules.deletes);
            let awaited = |&dependent: &Position| {
                is_one_of(&deleted, dependent)
                    || self.object(dependent).is_deleting() && self.role(dependent) != Role::Bystander
            };
            // A pool's infrastructure machine goes when its own Machine deletes it.
            let through_machine = |dependent: Position| {
                let parent = self.tree[dependent].parent.filter(|&parent| self.role(parent) == Role::Machine);
                Awaited::Member(if self.object(dependent).is_deleting() {
                    dependent
                } else {
                    parent.unwrap_or(dependent)
                })
            };
            let dependents = self.dependents(object).filter(awaited).map(through_machine);
            let hosts = self
                .referenced(object, LinkRole::Host)
                .into_iter()
                .filter(|wait| !matches!(wait, Awaited::Uninstalled));
            step(Phase::Dependents, dependents.chain(hosts).chain(unreadable(&deleted)).collect())
        })
    }

    /// Members that an object waits for without deleting them. If a member is not deleting yet, the wait
    /// is for its nearest deleting ancestor.
    fn counted(&self, counts: impl Fn(Position) -> bool) -> Vec<Awaited<'a>> {
        let stands_for = |at: Position| {
            let mut line = std::iter::once(at).chain(self.tree.ancestors(at));
            let unmanaged = |at: Position| self.tree[at].placement != Placement::Managed;
            line.find(|&at| self.object(at).is_deleting() || unmanaged(at)).unwrap_or(at)
        };
        let mut positions: Vec<_> = self.tree.positions().filter(|&at| counts(at)).map(stands_for).collect();
        positions.sort_unstable();
        positions.dedup();
        positions.into_iter().map(Awaited::Member).collect()
    }

    /// The children of one kind that an object deletes.
    fn managed(&self, at: Position, kind: &GroupKind) -> Vec<Awaited<'a>> {
        let manages = |&child: &Position| {
            self.tree[child].placement == Placement::Managed && self.object(child).id.is(kind)
        };
        self.tree.children(at).filter(manages).map(Awaited::Member).chain(self.unseen(kind)).collect()
    }

    fn dependents(&self, owner: &Object) -> impl Iterator<Item = Position> + use<> {
        let owned = self.index.related(Relation::OwnedBy, &owner.id).iter();
        let current =
            owned.filter(|dependent| dependent.owners.iter().any(|o| o.id == owner.id && o.is(owner)));
        let mut positions: Vec<_> = current.filter_map(|dependent| self.position(&dependent.id)).collect();
        positions.sort_unstable();
        positions.dedup();
        positions.into_iter()
    }

    fn referenced(&self, object: &Object, role: LinkRole) -> Vec<Awaited<'a>> {
        object
            .children()
            .filter(|link| link.role == role)
            .filter_map(|link| self.awaited(&link.target))
            .collect()
    }
}
