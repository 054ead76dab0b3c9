//! Everything that one diagnosis reads, and what it notes for the next one.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::BTreeSet,
    rc::Rc,
};

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use super::{
    controller::Controller,
    deletion::Cause,
    family::{Family, Role},
    ids::{CRD, Class, DEPLOYMENT, EVENT, GroupKind, ObjectRef},
    index::Index,
    object::{LinkRole, Object},
    sight::Scope,
};

/// A finding that rests on an absence. Watches of different kinds run apart, so it may be false for
/// a moment, and the caller decides when to believe it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Claim {
    pub subject: ObjectRef,
    pub cause: Cause,
    /// The object that is gone, if a single read can confirm it.
    pub missing: Option<ObjectRef>,
}

/// The time and the thresholds.
#[derive(Clone, Copy)]
pub struct Clock<'a> {
    pub now: Timestamp,
    pub stuck_after: SignedDuration,
    /// Whether a claim is to be believed at the given time.
    pub believes: &'a dyn Fn(&Claim, Timestamp) -> bool,
}

/// What a diagnosis asks of whoever keeps it current.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// When the answer changes with no event to announce it.
    pub next_change: Option<Timestamp>,
    pub claims: BTreeSet<Claim>,
    /// What is read only while a deletion needs it.
    pub wants: BTreeSet<Scope>,
}

pub struct Scene<'a> {
    pub index: &'a Index,
    pub family: &'a Family,
    pub stale_since: Option<Timestamp>,
    pub infrastructure_cluster: Option<usize>,
    pub control_plane: Option<usize>,
    clock: Clock<'a>,
    positions: OnceCell<HashMap<&'a ObjectRef, usize>>,
    controllers: RefCell<HashMap<GroupKind, Rc<Controller<'a>>>>,
    next_change: Cell<Option<Timestamp>>,
    notes: RefCell<Notes>,
}

impl<'a> Scene<'a> {
    pub fn new(index: &'a Index, family: &'a Family, clock: Clock<'a>) -> Self {
        let here = |scope: &Scope| {
            scope.namespace.as_ref().is_none_or(|namespace| *namespace == family.id.namespace)
        };
        let involves = |kind: &GroupKind| {
            let mut objects =
                family.nodes.iter().filter(|node| node.role != Role::Bystander).map(|node| &node.object);
            Class::of(kind).is_core() && kind.group == super::ids::CORE_GROUP
                || objects
                    .any(|object| object.id.is(kind) || object.links.iter().any(|link| link.target.is(kind)))
        };
        let tree_stale_since =
            index.stale_since(|scope| here(scope) && !scope.kind.is_built_in() && involves(&scope.kind));
        let evidence_stale_since = index.stale_since(|scope| {
            let deleting = || family.nodes.iter().any(|node| node.object.is_deleting());
            here(scope)
                && (scope.kind == *CRD || scope.kind == *DEPLOYMENT || scope.kind == *EVENT && deleting())
        });
        Self {
            index,
            family,
            stale_since: tree_stale_since.into_iter().chain(evidence_stale_since).min(),
            infrastructure_cluster: family.linked(LinkRole::Infrastructure),
            control_plane: family.linked(LinkRole::ControlPlane),
            // Time that passes while we cannot see is no sign of being stuck.
            clock: Clock { now: tree_stale_since.map_or(clock.now, |since| since.min(clock.now)), ..clock },
            positions: OnceCell::new(),
            controllers: RefCell::default(),
            next_change: Cell::new(None),
            notes: RefCell::default(),
        }
    }

    pub fn object(&self, at: usize) -> &'a Object {
        &self.family.nodes[at].object
    }

    pub fn role(&self, at: usize) -> Role {
        self.family.nodes[at].role
    }

    pub fn position(&self, id: &ObjectRef) -> Option<usize> {
        let all = || self.family.nodes.iter().enumerate().map(|(at, node)| (&node.object.id, at)).collect();
        self.positions.get_or_init(all).get(id).copied()
    }

    pub fn deleting_ancestor(&self, at: usize) -> Option<usize> {
        self.family.ancestors(at).find(|&ancestor| self.object(ancestor).is_deleting())
    }

    /// The controller that reconciles an object.
    pub fn controller(&self, object: &Object) -> Rc<Controller<'a>> {
        // Core has the CRD of an IP claim, but the provider of its pool releases it.
        let kind = object.link(LinkRole::AddressPool).unwrap_or(&object.id).group_kind();
        let mut controllers = self.controllers.borrow_mut();
        controllers
            .entry(kind)
            .or_insert_with_key(|kind| Rc::new(Controller::find(self.index, kind, object)))
            .clone()
    }

    /// When a wait for `object` that began at `since` counts as stuck.
    pub fn stuck_at(&self, object: &Object, since: Timestamp) -> Timestamp {
        let patience = self.clock.stuck_after.max(object.rules.stuck_after.unwrap_or_default());
        since.checked_add(patience).unwrap_or(Timestamp::MAX)
    }

    /// Whether that time has come. If not, the diagnosis is due again then.
    pub fn has_reached(&self, time: Timestamp) -> bool {
        if time > self.clock.now {
            self.next_change.set(Some(self.next_change.get().map_or(time, |next| next.min(time))));
        }
        time <= self.clock.now
    }

    pub fn believes(&self, subject: &Object, cause: Cause, missing: Option<&ObjectRef>) -> bool {
        let claim = Claim { subject: subject.id.clone(), cause, missing: missing.cloned() };
        let believed = (self.clock.believes)(&claim, self.clock.now);
        self.notes.borrow_mut().claims.insert(claim);
        believed
    }

    pub fn want(&self, scope: Scope) {
        self.notes.borrow_mut().wants.insert(scope);
    }

    pub fn into_notes(self) -> Notes {
        Notes { next_change: self.next_change.get(), ..self.notes.into_inner() }
    }
}
