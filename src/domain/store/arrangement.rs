//! Gives each of a cluster's objects its parent.

use std::sync::Arc;

use foldhash::HashMap;

use super::role::{Role, core_role, linked_role};
use crate::domain::object::{Class, LinkRole, Object, ObjectRef};

/// Why a entry sits under its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The parent owns it, refers to it or selects it, and so will delete it.
    Managed,
    /// Nothing owns or selects it. It has at most the cluster's label.
    Label,
    /// Its owners lead back to itself.
    Cycle,
}

/// Works out parents among members that are sorted by class, so that a Cluster is first.
pub struct Arrangement<'a> {
    members: &'a [&'a Arc<Object>],
    by_id: HashMap<&'a ObjectRef, usize>,
}

type Parent = (Option<usize>, Placement);

impl<'a> Arrangement<'a> {
    pub fn new(members: &'a [&'a Arc<Object>]) -> Self {
        Self { members, by_id: members.iter().enumerate().map(|(at, member)| (&member.id, at)).collect() }
    }

    fn cluster(&self) -> Option<usize> {
        self.members.first().filter(|first| first.class == Class::Cluster).map(|_| 0)
    }

    fn control_plane(&self) -> Option<usize> {
        self.by_id.get(self.members[self.cluster()?].link(LinkRole::ControlPlane)?).copied()
    }

    pub fn parents_and_roles(&self) -> (Vec<Parent>, Vec<Option<Role>>) {
        let mut roles: Vec<_> = self.members.iter().map(|member| core_role(member.class)).collect();
        let mut referrers = vec![None; self.members.len()];
        for (at, member) in self.members.iter().enumerate() {
            for link in member.children() {
                if let Some(&child) = self.by_id.get(&link.target) {
                    referrers[child].get_or_insert(at);
                    roles[child].get_or_insert(linked_role(member.class, link.role));
                }
            }
        }
        let mut parents: Vec<_> =
            referrers.iter().enumerate().map(|(at, referrer)| self.parent(at, *referrer)).collect();
        self.break_cycles(&mut parents);
        (parents, roles)
    }

    fn parent(&self, at: usize, referrer: Option<usize>) -> Parent {
        let object = self.members[at];
        if object.class == Class::Cluster {
            return (None, Placement::Managed);
        }
        // Cluster API ignores the UID when it asks whether the Cluster owns something.
        let owner = object.owners.iter().find_map(|owner| {
            let &at = self.by_id.get(&owner.id)?;
            (owner.is(self.members[at]) || self.members[at].class == Class::Cluster).then_some(at)
        });
        // A pool's infrastructure machine is owned by the pool too, but its Machine waits for it.
        let machine = referrer.filter(|&referrer| self.members[referrer].class == Class::Machine);
        match machine.or(owner).or(referrer).or_else(|| self.adopter(object)) {
            Some(parent) => (Some(parent), Placement::Managed),
            None if object.is_control_plane_machine() => {
                (self.control_plane().or(self.cluster()), Placement::Label)
            }
            None => (self.cluster(), Placement::Label),
        }
    }

    /// The MachineSet or MachineDeployment that takes an uncontrolled object by its selector.
    fn adopter(&self, object: &Object) -> Option<usize> {
        let class = match object.class {
            _ if object.owners.first().is_some_and(|owner| owner.controller) => return None,
            Class::Machine => Class::MachineSet,
            Class::MachineSet => Class::MachineDeployment,
            _ => return None,
        };
        self.members.iter().take_while(|member| member.class <= class).position(|member| {
            member.class == class
                && member.selector().is_some_and(|s| !s.is_empty() && s.matches(&object.labels))
        })
    }

    /// Cuts each cycle of owners at its first member, which goes directly under the Cluster.
    fn break_cycles(&self, parents: &mut [Parent]) {
        let mut reached_from = vec![None; parents.len()];
        for start in 0..parents.len() {
            let mut next = Some(start);
            while let Some(at) = next.filter(|&at| reached_from[at].is_none()) {
                reached_from[at] = Some(start);
                next = parents[at].0;
            }
            if let Some(entry) = next.filter(|&at| reached_from[at] == Some(start)) {
                let cycle =
                    std::iter::successors(Some(entry), |&at| parents[at].0.filter(|&parent| parent != entry));
                let first = cycle.min().unwrap_or(entry);
                parents[first] = (self.cluster(), Placement::Cycle);
            }
        }
    }
}
