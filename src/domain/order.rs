//! Cluster API's deletion order: which step a deleting object has reached, and what it waits for.

use super::{
    condition::delete_hook_report,
    deletion::Phase,
    drain, facts,
    family::{Family, Role, Tie},
    ids::{Class, GroupKind, MACHINE, MACHINE_DEPLOYMENT, MACHINE_POOL, MACHINE_SET, ObjectRef},
    index::Relation,
    keys,
    object::{HookStage, LinkRole, Object},
    scene::Scene,
    sight::{Gap, GapReason, Lookup, Scope},
    volumes,
};

#[derive(Debug)]
pub struct Step<'a> {
    pub phase: Phase,
    pub waits: Vec<Wait<'a>>,
}

#[derive(Debug)]
pub enum Wait<'a> {
    Member(usize),
    Unseen(ObjectRef, &'a Gap),
    /// Its kind has no CRD, which Cluster API does not take as gone.
    Uninstalled,
}

impl Step<'_> {
    pub fn members(&self) -> impl Iterator<Item = usize> {
        self.waits.iter().filter_map(|wait| if let Wait::Member(at) = wait { Some(*at) } else { None })
    }
}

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

/// The step that a Machine reports before its infrastructure is touched, if it still applies.
pub fn node_phase(family: &Family, at: usize) -> Option<Phase> {
    let machine = &family.nodes[at].object;
    if !machine.is_deleting() || !machine.has_own_finalizer() || skips_node_phases(family) {
        return None;
    }
    let reported = match machine.deleting_condition().map(|condition| condition.reason()) {
        Some("WaitingForPreDrainHook") => Some(Phase::PreDrainHook),
        Some("DrainingNode") => Some(Phase::Drain),
        Some("WaitingForVolumeDetach") => Some(Phase::VolumeDetach),
        Some("Deleting") | None => legacy_phase(family, at),
        Some(_) => Some(Phase::Infrastructure),
    };
    let has_pre_drain_hook =
        machine.has_hook(HookStage::PreDrain) || machine.has_hook(HookStage::ControlPlanePreDrain);
    match reported {
        Some(Phase::PreDrainHook) if has_pre_drain_hook => reported,
        Some(Phase::Drain) if !machine.annotations.has(keys::SKIP_DRAIN) => reported,
        Some(Phase::VolumeDetach) if !machine.annotations.has(keys::SKIP_VOLUME_WAIT) => reported,
        None if has_pre_drain_hook && will_drain(family, machine) => Some(Phase::PreDrainHook),
        _ => None,
    }
}

/// A phase that was skipped or timed out leaves its legacy condition False for good, so the latest
/// one with evidence wins.
fn legacy_phase(family: &Family, at: usize) -> Option<Phase> {
    let machine = &family.nodes[at].object;
    let is_infrastructure_going = |child: usize| {
        family.nodes[child].role == Role::InfrastructureMachine && family.nodes[child].object.is_deleting()
    };
    if machine.legacy("PreTerminateDeleteHookSucceeded").is_some()
        || family.children(at).any(is_infrastructure_going)
    {
        return Some(Phase::Infrastructure);
    }
    let latest_first = [
        (volumes::CONDITION, Phase::VolumeDetach),
        (drain::CONDITION, Phase::Drain),
        ("PreDrainDeleteHookSucceeded", Phase::PreDrainHook),
    ];
    let (condition, phase) =
        latest_first.into_iter().find_map(|(r#type, phase)| Some((machine.legacy(r#type)?, phase)))?;
    Some(if condition.is_true() { Phase::Infrastructure } else { phase })
}

fn skips_node_phases(family: &Family) -> bool {
    let control_plane = family.linked(LinkRole::ControlPlane).map(|at| &family.nodes[at].object);
    family.cluster().into_iter().chain(control_plane).any(|object| object.is_deleting())
}

/// Whether Cluster API runs a Machine's pre-drain hooks, drain and volume wait.
pub fn will_drain(family: &Family, machine: &Object) -> bool {
    let serves_the_api = |object: &Object| {
        object.is_control_plane_machine() && !object.is_deleting()
            || object.parsed(facts::EXTERNALLY_MANAGED) == Some(true)
    };
    machine.fact(facts::NODE).is_some()
        && !skips_node_phases(family)
        && family.nodes.iter().any(|node| serves_the_api(&node.object))
}

fn step(phase: Phase, waits: Vec<Wait<'_>>) -> Option<Step<'_>> {
    (!waits.is_empty()).then_some(Step { phase, waits })
}

fn alone<'a>(phase: Phase) -> Step<'a> {
    Step { phase, waits: Vec::new() }
}

impl<'a> Scene<'a> {
    /// The step of the deleting object at this position.
    pub fn step(&self, at: usize) -> Step<'a> {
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
            let blocking = |&dependent: &usize| {
                self.object(dependent).owners.iter().any(|o| o.blocks_deletion && o.id == object.id)
            };
            let dependents = self.dependents(object).filter(blocking).map(Wait::Member);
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
        let next = step(Phase::Workers, self.workers(cluster))
            .or_else(|| step(Phase::ControlPlane, self.referenced(cluster, LinkRole::ControlPlane)))
            .or_else(|| step(Phase::Infrastructure, self.referenced(cluster, LinkRole::Infrastructure)));
        let may_have_hook =
            cluster.fact(facts::TOPOLOGY_CLASS).is_some() && !cluster.annotations.has(keys::OK_TO_DELETE);
        // With the feature gates off the annotation is never written, so its absence proves nothing.
        let in_hook = match cluster.standard("Deleting") {
            _ if delete_hook_report(cluster)
                .is_some_and(|hook| hook.message().contains("BeforeClusterDelete")) =>
            {
                true
            }
            Some(deleting) => deleting.reason() == "WaitingForBeforeDeleteHook",
            None => next.as_ref().is_some_and(|next| {
                next.members().any(|at| self.family.nodes[at].tie == Tie::Managed)
                    && next.members().all(|at| !self.object(at).is_deleting())
            }),
        };
        if may_have_hook && in_hook { Some(alone(Phase::BeforeDeleteHook)) } else { next }
    }

    /// The topmost objects that the Cluster counts by label.
    fn workers(&self, cluster: &Object) -> Vec<Wait<'a>> {
        let has_control_plane = cluster.link(LinkRole::ControlPlane).is_some();
        let counted = |object: &Object| {
            object.class.is_counted() && !(has_control_plane && object.is_control_plane_machine())
        };
        let topmost = |&at: &usize| {
            counted(self.object(at)) && !self.family.ancestors(at).any(|above| counted(self.object(above)))
        };
        let visible = (0..self.family.nodes.len()).filter(topmost).map(Wait::Member);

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
        visible.chain(kinds.into_iter().filter(may_remain).filter_map(|kind| self.unseen(kind))).collect()
    }

    fn machine_step(&self, at: usize) -> Option<Step<'a>> {
        let machine = self.object(at);
        let for_control_plane = |phase| {
            let owner =
                self.family.nodes[at].parent().filter(|&parent| self.role(parent) == Role::ControlPlane);
            let referenced =
                || self.family.cluster().map(|cluster| self.referenced(cluster, LinkRole::ControlPlane));
            Step {
                phase,
                waits: owner.map(|owner| vec![Wait::Member(owner)]).or_else(referenced).unwrap_or_default(),
            }
        };
        match node_phase(self.family, at) {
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

    fn provider_step(&self, at: usize) -> Option<Step<'a>> {
        let object = self.object(at);
        let rules = &object.rules;
        if self.role(at) == Role::ControlPlane && object.parsed(facts::EXTERNALLY_MANAGED) != Some(true) {
            let machines = self.managed(at, &MACHINE);
            if !machines.is_empty() {
                let is_worker = |other: usize| match self.object(other).class {
                    Class::Machine => {
                        self.family.nodes[other].parent() != Some(at)
                            || self.family.nodes[other].tie != Tie::Managed
                    }
                    class => class == Class::MachinePool,
                };
                let workers = if rules.waits_for_workers { self.counted(is_worker) } else { Vec::new() };
                return step(Phase::Workers, workers).or(step(Phase::Machines, machines));
            }
        }
        let kinds = |names: &[String]| names.iter().map(|name| rules.kind_named(name)).collect::<Vec<_>>();
        let is_one_of =
            |kinds: &[GroupKind], other: usize| kinds.iter().any(|kind| self.object(other).id.is(kind));
        // A dump of a few kinds is no reason to suspect every kind that the provider table lists.
        let unreadable = |kinds: &[GroupKind]| {
            let unseen = kinds.iter().filter_map(|kind| self.unseen(kind));
            unseen
                .filter(|wait| matches!(wait, Wait::Unseen(_, gap) if gap.reason != GapReason::NotRead))
                .collect::<Vec<_>>()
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
            let awaited = |&dependent: &usize| {
                is_one_of(&deleted, dependent)
                    || self.object(dependent).is_deleting() && self.role(dependent) != Role::Bystander
            };
            // A pool's infrastructure machine goes when its own Machine deletes it.
            let through_machine = |dependent: usize| {
                let parent = self.family.nodes[dependent]
                    .parent()
                    .filter(|&parent| self.role(parent) == Role::Machine);
                Wait::Member(parent.filter(|_| !self.object(dependent).is_deleting()).unwrap_or(dependent))
            };
            let dependents = self.dependents(object).filter(awaited).map(through_machine);
            let hosts = self
                .referenced(object, LinkRole::Host)
                .into_iter()
                .filter(|wait| !matches!(wait, Wait::Uninstalled));
            step(Phase::Dependents, dependents.chain(hosts).chain(unreadable(&deleted)).collect())
        })
    }

    /// Members that an object waits for without deleting them. Where one's turn has not come, the
    /// wait is for the deleting object above it.
    fn counted(&self, counts: impl Fn(usize) -> bool) -> Vec<Wait<'a>> {
        let stands_for = |at: usize| {
            let mut line = std::iter::once(at).chain(self.family.ancestors(at));
            let unmanaged = |at: usize| self.family.nodes[at].tie != Tie::Managed;
            line.find(|&at| self.object(at).is_deleting() || unmanaged(at)).unwrap_or(at)
        };
        let mut positions: Vec<_> =
            (0..self.family.nodes.len()).filter(|&at| counts(at)).map(stands_for).collect();
        positions.sort_unstable();
        positions.dedup();
        positions.into_iter().map(Wait::Member).collect()
    }

    /// The children of one kind that an object deletes.
    fn managed(&self, at: usize, kind: &GroupKind) -> Vec<Wait<'a>> {
        let manages =
            |&child: &usize| self.family.nodes[child].tie == Tie::Managed && self.object(child).id.is(kind);
        self.family.children(at).filter(manages).map(Wait::Member).chain(self.unseen(kind)).collect()
    }

    fn dependents(&self, owner: &Object) -> impl Iterator<Item = usize> + use<> {
        let owned = self.index.related(Relation::OwnedBy, &owner.id).iter();
        let current =
            owned.filter(|dependent| dependent.owners.iter().any(|o| o.id == owner.id && o.is(owner)));
        let mut positions: Vec<_> = current.filter_map(|dependent| self.position(&dependent.id)).collect();
        positions.sort_unstable();
        positions.dedup();
        positions.into_iter()
    }

    fn referenced(&self, object: &Object, role: LinkRole) -> Vec<Wait<'a>> {
        let wait = |target: &ObjectRef| match self.index.lookup(target) {
            Lookup::Found(_) => self.position(target).map(Wait::Member),
            Lookup::Absent => None,
            Lookup::NotInstalled => Some(Wait::Uninstalled),
            Lookup::Unobserved(gap) => Some(Wait::Unseen(target.clone(), gap)),
        };
        object.children().filter(|link| link.role == role).filter_map(|link| wait(&link.target)).collect()
    }

    /// A wait for whatever there may be of a kind that we cannot list.
    fn unseen(&self, kind: &GroupKind) -> Option<Wait<'a>> {
        let namespace = Some(self.family.id.namespace.clone());
        match self.index.absence(&Scope::within(kind, namespace.clone())) {
            Lookup::Unobserved(gap) => Some(Wait::Unseen(kind.named(namespace, "*".into()), gap)),
            _ => None,
        }
    }
}
