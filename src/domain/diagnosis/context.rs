//! Everything that one diagnosis reads, and what it notes for the next one.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::BTreeSet,
    rc::Rc,
};

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use super::{absence::Absence, delay::Delay, step::Awaited};
use crate::domain::{
    answer::Cause,
    object::{CORE_GROUP, CRD, Class, DEPLOYMENT, EVENT, GroupKind, LinkRole, Object, ObjectRef},
    providers::Controller,
    store::{ClusterTree, Index, Lookup, Position, Role, Scope},
};

/// The time and the thresholds.
#[derive(Clone, Copy)]
pub struct Clock<'a> {
    pub now: Timestamp,
    pub stuck_after: SignedDuration,
    /// Whether an absence has lasted long enough to be believed. Only the engine decides that.
    pub believes: &'a dyn Fn(&Absence) -> bool,
}

/// What a diagnosis asks of whoever keeps it current.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FollowUps {
    /// When the answer changes with no event to announce it.
    pub next_change: Option<Timestamp>,
    pub absences: BTreeSet<Absence>,
    /// What is read only while a deletion or a change needs it.
    pub wants: BTreeSet<Scope>,
}

pub struct DiagnosisContext<'a> {
    pub index: &'a Index,
    pub tree: &'a ClusterTree,
    pub stale_since: Option<Timestamp>,
    pub infrastructure_cluster: Option<Position>,
    pub control_plane: Option<Position>,
    clock: Clock<'a>,
    /// The time by which waits are measured. It stands still while the tree is stale, since time that passes
    /// while we cannot see is no sign of being stuck.
    seen_until: Timestamp,
    positions: OnceCell<HashMap<&'a ObjectRef, Position>>,
    controllers: RefCell<HashMap<GroupKind, Rc<Controller<'a>>>>,
    next_change: Cell<Option<Timestamp>>,
    follow_ups: RefCell<FollowUps>,
}

impl<'a> DiagnosisContext<'a> {
    pub fn new(index: &'a Index, tree: &'a ClusterTree, clock: Clock<'a>) -> Self {
        let is_here =
            |scope: &Scope| scope.namespace.as_ref().is_none_or(|namespace| *namespace == tree.id.namespace);
        let is_part_of_tree = |kind: &GroupKind| {
            let mut objects =
                tree.entries.iter().filter(|entry| entry.role != Role::Bystander).map(|entry| &entry.object);
            let any_cluster_can_have_it = kind.group == CORE_GROUP && Class::of(kind).is_core();
            any_cluster_can_have_it
                || objects
                    .any(|object| object.id.is(kind) || object.links.iter().any(|link| link.target.is(kind)))
        };
        let is_evidence = |kind: &GroupKind| {
            let is_any_deleting = || tree.entries.iter().any(|entry| entry.object.is_deleting());
            *kind == *CRD || *kind == *DEPLOYMENT || *kind == *EVENT && is_any_deleting()
        };
        let tree_stale_since = index
            .stale_since(|scope| is_here(scope) && !scope.kind.is_built_in() && is_part_of_tree(&scope.kind));
        let evidence_stale_since = index.stale_since(|scope| is_here(scope) && is_evidence(&scope.kind));
        Self {
            index,
            tree,
            stale_since: tree_stale_since.into_iter().chain(evidence_stale_since).min(),
            infrastructure_cluster: tree.linked(LinkRole::Infrastructure),
            control_plane: tree.linked(LinkRole::ControlPlane),
            clock,
            seen_until: tree_stale_since.map_or(clock.now, |since| since.min(clock.now)),
            positions: OnceCell::new(),
            controllers: RefCell::default(),
            next_change: Cell::new(None),
            follow_ups: RefCell::default(),
        }
    }

    pub fn object(&self, at: Position) -> &'a Object {
        &self.tree[at].object
    }

    pub fn role(&self, at: Position) -> Role {
        self.tree[at].role
    }

    pub fn position(&self, id: &ObjectRef) -> Option<Position> {
        let all = || self.tree.positions().map(|at| (&self.object(at).id, at)).collect();
        self.positions.get_or_init(all).get(id).copied()
    }

    pub fn deleting_ancestor(&self, at: Position) -> Option<Position> {
        self.tree.ancestors(at).find(|&ancestor| self.object(ancestor).is_deleting())
    }

    /// The controller that reconciles an object.
    pub fn controller(&self, object: &Object) -> Rc<Controller<'a>> {
        let kind = Controller::kind_for(object);
        let control_plane = self.control_plane.map(|at| self.object(at));
        let mut controllers = self.controllers.borrow_mut();
        controllers
            .entry(kind)
            .or_insert_with_key(|kind| Rc::new(Controller::find(self.index, kind, object, control_plane)))
            .clone()
    }

    pub fn now(&self) -> Timestamp {
        self.seen_until
    }

    /// When a wait for the object at this position will have lasted for `delay`.
    pub fn time_after(&self, at: Position, since: Timestamp, delay: Delay) -> Option<Timestamp> {
        delay.after(since, self.clock.stuck_after.max(self.usual_duration(at).unwrap_or_default()))
    }

    pub fn has_lasted(&self, at: Position, since: Timestamp, delay: Delay) -> bool {
        self.time_after(at, since, delay).is_some_and(|time| self.has_reached(time))
    }

    /// How long the provider table allows a slow kind. While a cluster changes, that also covers what
    /// such an object makes, and the Machine or pool whose Node it has to bring up.
    fn usual_duration(&self, at: Position) -> Option<SignedDuration> {
        let of = |at: Position| self.object(at).rules.stuck_after;
        match self.role(at) {
            _ if self.object(at).is_deleting() || self.deleting_ancestor(at).is_some() => of(at),
            Role::Machine | Role::MachinePool => self.tree.children(at).filter_map(of).max(),
            Role::Part => self.tree.ancestors(at).chain([at]).filter_map(of).max(),
            _ => of(at),
        }
    }

    /// The object that a reference names, or why it cannot be seen. `None` if it does not exist.
    pub fn awaited(&self, target: &ObjectRef) -> Option<Awaited<'a>> {
        match self.index.lookup(target) {
            Lookup::Found(_) => self.position(target).map(Awaited::Member),
            Lookup::Absent => None,
            Lookup::NotInstalled => Some(Awaited::Uninstalled),
            Lookup::Unobserved(gap) => Some(Awaited::Unseen(target.clone(), gap)),
        }
    }

    /// A wait for whatever there may be of a kind that we cannot list.
    pub fn unseen(&self, kind: &GroupKind) -> Option<Awaited<'a>> {
        let namespace = Some(self.tree.id.namespace.clone());
        match self.index.absence(&Scope::within(kind, namespace.clone())) {
            Lookup::Unobserved(gap) => Some(Awaited::Unseen(kind.named(namespace, "*".into()), gap)),
            _ => None,
        }
    }

    /// Whether that time has come. If not, the diagnosis is due again then.
    pub fn has_reached(&self, time: Timestamp) -> bool {
        if time > self.clock.now {
            self.next_change.set(Some(self.next_change.get().map_or(time, |next| next.min(time))));
        }
        time <= self.seen_until
    }

    /// Whether that time has come since we last saw the tree.
    pub fn has_reached_unseen(&self, time: Timestamp) -> bool {
        self.seen_until < time && time <= self.clock.now
    }

    /// Whether a finding that rests on an absence has lasted long enough to be shown.
    pub fn believes(&self, subject: &Object, cause: Cause, missing: Option<&ObjectRef>) -> bool {
        let absence = Absence { subject: subject.id.clone(), cause, missing: missing.cloned() };
        let believed = (self.clock.believes)(&absence);
        self.follow_ups.borrow_mut().absences.insert(absence);
        believed
    }

    /// Asks for a read that no watch covers.
    pub fn want(&self, scope: Scope) {
        self.follow_ups.borrow_mut().wants.insert(scope);
    }

    pub fn has_asked_for(&self, scope: &Scope) -> bool {
        self.follow_ups.borrow().wants.contains(scope)
    }

    pub fn into_follow_ups(self) -> FollowUps {
        FollowUps { next_change: self.next_change.get(), ..self.follow_ups.into_inner() }
    }
}
