//! One cluster's objects, arranged as a tree.

use std::{ops::Range, sync::Arc};

use async_graphql::Enum;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    condition::{Conditions, Situation},
    ids::{Class, FamilyId, MACHINE, ObjectRef},
    index::{Index, Relation},
    object::{LinkRole, Object},
    sight::Lookup,
};

/// The part that an object plays in its cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Role {
    /// The Cluster itself.
    Cluster,
    /// What the Cluster's infrastructureRef names.
    InfrastructureCluster,
    /// What the Cluster's controlPlaneRef names.
    ControlPlane,
    /// A MachineDeployment.
    MachineDeployment,
    /// A MachineSet.
    MachineSet,
    /// A MachinePool.
    MachinePool,
    /// What a MachinePool's infrastructureRef names.
    InfrastructurePool,
    /// A Machine.
    Machine,
    /// What a Machine's infrastructureRef names.
    InfrastructureMachine,
    /// What a Machine's or MachinePool's bootstrap configRef names.
    BootstrapConfig,
    /// Something that a provider's object has made or uses, such as a VM, a host or an IP claim.
    Part,
    /// A template, a health check or the like. The Cluster does not wait for it.
    Bystander,
}

/// Why a node sits under its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tie {
    /// The parent owns it, refers to it or selects it, and so will delete it.
    Managed,
    /// Only by the cluster's label, or not at all.
    Label,
    /// Its owners lead back to itself.
    Cycle,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub object: Arc<Object>,
    pub role: Role,
    pub tie: Tie,
    pub situation: Situation,
    parent: Option<u32>,
    /// One past its last descendant.
    end: u32,
}

impl Node {
    pub fn parent(&self) -> Option<usize> {
        self.parent.map(|parent| parent as usize)
    }

    pub fn conditions(&self) -> Conditions<'_> {
        Conditions { object: &self.object, situation: self.situation }
    }
}

/// The nodes are in depth-first order, with the Cluster first if it exists, and are named by position.
#[derive(Clone, Debug, PartialEq)]
pub struct Family {
    pub id: FamilyId,
    pub nodes: Box<[Node]>,
}

impl Family {
    pub fn gather(index: &Index, id: &FamilyId) -> Self {
        let mut members = members(index, id);
        members.sort_by(|a, b| (a.class, &a.id).cmp(&(b.class, &b.id)));
        let (parents, roles) = Arrangement::new(&members).parents_and_roles();
        let cluster =
            members.first().filter(|first| first.class == Class::Cluster).map(|cluster| &***cluster);

        let mut children = vec![Vec::new(); members.len() + 1];
        let root = members.len();
        for (at, (parent, _)) in parents.iter().enumerate() {
            children[parent.unwrap_or(root)].push(at);
        }
        children.iter_mut().for_each(|siblings| siblings.sort_by_key(|&at| roles[at].unwrap_or(Role::Part)));

        let mut nodes: Vec<Node> = Vec::with_capacity(members.len());
        let mut pending: Vec<(usize, Option<u32>)> =
            children[root].iter().rev().map(|&at| (at, None)).collect();
        while let Some((at, parent)) = pending.pop() {
            let position = nodes.len() as u32;
            pending.extend(children[at].iter().rev().map(|&child| (child, Some(position))));
            let (object, tie) = (members[at], parents[at].1);
            let role = roles[at]
                .unwrap_or_else(|| unnamed_role(object, parent.map(|parent| nodes[parent as usize].role)));
            let situation = Situation::of(object, cluster, index);
            nodes.push(Node { object: object.clone(), role, tie, situation, parent, end: position + 1 });
        }
        for at in (0..nodes.len()).rev() {
            if let Some(parent) = nodes[at].parent() {
                nodes[parent].end = nodes[parent].end.max(nodes[at].end);
            }
        }
        Self { id: id.clone(), nodes: nodes.into() }
    }

    pub fn cluster(&self) -> Option<&Arc<Object>> {
        self.nodes.first().filter(|node| node.role == Role::Cluster).map(|node| &node.object)
    }

    /// The position of what the Cluster refers to.
    pub fn linked(&self, role: LinkRole) -> Option<usize> {
        let target = self.cluster()?.link(role)?;
        self.children(0).find(|&at| self.nodes[at].object.id == *target).or_else(|| self.position(target))
    }

    pub fn position(&self, id: &ObjectRef) -> Option<usize> {
        self.nodes.iter().position(|node| node.object.id == *id)
    }

    /// A node and all its descendants.
    pub fn subtree(&self, at: usize) -> Range<usize> {
        at..self.nodes[at].end as usize
    }

    pub fn children(&self, at: usize) -> impl Iterator<Item = usize> {
        let end = self.subtree(at).end;
        let within = move |child: usize| (child < end).then_some(child);
        std::iter::successors(within(at + 1), move |&child| within(self.subtree(child).end))
    }

    /// Nearest first.
    pub fn ancestors(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[at].parent(), |&at| self.nodes[at].parent())
    }
}

/// What carries the cluster's label, what that refers to, and what that owns without a label.
fn members<'a>(index: &'a Index, id: &FamilyId) -> Vec<&'a Arc<Object>> {
    let owned_by = |owner: &ObjectRef| {
        let follows = |object: &&Arc<Object>| {
            object.cluster.is_none()
                && !object.rules.inventory
                && object.owners.first().is_some_and(|first| first.id == *owner)
        };
        index.related(Relation::OwnedBy, owner).iter().filter(follows).collect::<Vec<_>>()
    };
    let mut pending: Vec<_> = match id.cluster_ref() {
        Some(cluster) => {
            index.related(Relation::Labelled, &cluster).iter().chain(owned_by(&cluster)).collect()
        }
        None => index.unlabelled_deleting(&id.namespace).filter(|object| is_stray(index, object)).collect(),
    };
    let mut found = HashMap::default();
    while let Some(object) = pending.pop() {
        let belongs = object.class.can_be_member()
            && object.id.namespace.as_ref() == Some(&id.namespace)
            && (object.class != Class::Cluster || object.cluster == id.cluster);
        if belongs && found.insert(&object.id, object).is_none() {
            pending.extend(object.children().filter_map(|link| index.get(&link.target)));
            pending.extend(owned_by(&object.id));
        }
    }
    found.into_values().collect()
}

/// Whether a deleting object leads to no cluster and yet looks like what is left of one.
fn is_stray(index: &Index, object: &Object) -> bool {
    let owner_is_gone =
        object.owners.first().is_some_and(|owner| matches!(index.lookup(&owner.id), Lookup::Absent));
    (owner_is_gone || object.class.is_core() || unnamed_role(object, None) != Role::Bystander)
        && index.families_of(object).is_empty()
}

/// The role of an object that nothing refers to, as when its parent is gone.
fn unnamed_role(object: &Object, parent: Option<Role>) -> Role {
    let (group, kind) = (&*object.id.api_group, &*object.id.kind);
    let infrastructure = group.ends_with("infrastructure.cluster.x-k8s.io");
    let of_a_machine = object.owners.first().is_some_and(|owner| owner.id.is(&MACHINE));
    match parent {
        _ if kind.ends_with("Template") || kind == "MachineHealthCheck" => Role::Bystander,
        Some(Role::InfrastructureCluster | Role::ControlPlane | Role::InfrastructurePool) => Role::Part,
        Some(Role::InfrastructureMachine | Role::BootstrapConfig | Role::Part) => Role::Part,
        _ if (infrastructure || of_a_machine) && kind.ends_with("Machine") => Role::InfrastructureMachine,
        _ if infrastructure && kind.ends_with("MachinePool") => Role::InfrastructurePool,
        None if infrastructure && kind.ends_with("Cluster") => Role::InfrastructureCluster,
        None if kind.ends_with("ControlPlane") => Role::ControlPlane,
        _ if group == "bootstrap.cluster.x-k8s.io" => Role::BootstrapConfig,
        _ => Role::Bystander,
    }
}

/// Works out parents among members that are sorted by class, so that a Cluster is first.
struct Arrangement<'a> {
    members: &'a [&'a Arc<Object>],
    by_id: HashMap<&'a ObjectRef, usize>,
}

type Parent = (Option<usize>, Tie);

impl<'a> Arrangement<'a> {
    fn new(members: &'a [&'a Arc<Object>]) -> Self {
        Self { members, by_id: members.iter().enumerate().map(|(at, member)| (&member.id, at)).collect() }
    }

    fn cluster(&self) -> Option<usize> {
        self.members.first().filter(|first| first.class == Class::Cluster).map(|_| 0)
    }

    fn parents_and_roles(&self) -> (Vec<Parent>, Vec<Option<Role>>) {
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
            return (None, Tie::Managed);
        }
        // Cluster API ignores the UID when it asks whether the Cluster owns something.
        let owner = object.owners.iter().find_map(|owner| {
            let &at = self.by_id.get(&owner.id)?;
            (owner.is(self.members[at]) || self.members[at].class == Class::Cluster).then_some(at)
        });
        // A pool's infrastructure machine is owned by the pool too, but its Machine waits for it.
        let machine = referrer.filter(|&referrer| self.members[referrer].class == Class::Machine);
        match machine.or(owner).or(referrer).or_else(|| self.adopter(object)) {
            Some(parent) => (Some(parent), Tie::Managed),
            None => {
                let control_plane =
                    self.cluster().and_then(|at| self.members[at].link(LinkRole::ControlPlane));
                let counter = control_plane
                    .filter(|_| object.is_control_plane_machine())
                    .and_then(|id| self.by_id.get(id));
                (counter.copied().or(self.cluster()), Tie::Label)
            }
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

    /// Hangs each cycle under the Cluster by its first member.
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
                parents[first] = (self.cluster(), Tie::Cycle);
            }
        }
    }
}

fn core_role(class: Class) -> Option<Role> {
    Some(match class {
        Class::Cluster => Role::Cluster,
        Class::KubeadmControlPlane => Role::ControlPlane,
        Class::MachineDeployment => Role::MachineDeployment,
        Class::MachineSet => Role::MachineSet,
        Class::MachinePool => Role::MachinePool,
        Class::Machine => Role::Machine,
        _ => return None,
    })
}

fn linked_role(referrer: Class, link: LinkRole) -> Role {
    match (link, referrer) {
        (LinkRole::ControlPlane, _) => Role::ControlPlane,
        (LinkRole::Bootstrap, _) => Role::BootstrapConfig,
        (LinkRole::Infrastructure, Class::Cluster) => Role::InfrastructureCluster,
        (LinkRole::Infrastructure, Class::MachinePool) => Role::InfrastructurePool,
        (LinkRole::Infrastructure, _) => Role::InfrastructureMachine,
        _ => Role::Part,
    }
}
