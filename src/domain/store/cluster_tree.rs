//! One cluster's objects, arranged as a tree.

use std::sync::Arc;

use super::{
    arrangement::{Arrangement, Placement},
    index::Index,
    membership::tree_members,
    role::{Role, unnamed_role},
    situation::Situation,
    tree_id::TreeId,
};
use crate::domain::object::{Class, LinkRole, Object, ObjectRef, Selector};

/// The place of an entry in its [`ClusterTree`]. A parent's is less than its children's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(u32);

impl Position {
    /// For keeping a value per entry in a list.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TreeEntry {
    pub object: Arc<Object>,
    pub role: Role,
    pub placement: Placement,
    pub situation: Situation,
    pub parent: Option<Position>,
    /// One past its last descendant.
    end: u32,
}

/// The entries are in depth-first order. There are several roots if the Cluster is gone.
#[derive(Clone, Debug, PartialEq)]
pub struct ClusterTree {
    pub id: TreeId,
    pub entries: Box<[TreeEntry]>,
}

impl std::ops::Index<Position> for ClusterTree {
    type Output = TreeEntry;

    fn index(&self, at: Position) -> &TreeEntry {
        &self.entries[at.index()]
    }
}

impl ClusterTree {
    pub fn gather(index: &Index, id: &TreeId) -> Self {
        let mut members = tree_members(index, id);
        members.sort_by(|a, b| (a.class, &a.id).cmp(&(b.class, &b.id)));
        let (parents, roles) = Arrangement::new(&members).parents_and_roles();
        let cluster = members.iter().find(|member| member.class == Class::Cluster).map(|cluster| &***cluster);

        let mut children = vec![Vec::new(); members.len() + 1];
        let root = members.len();
        for (member, (parent, _)) in parents.iter().enumerate() {
            children[parent.unwrap_or(root)].push(member);
        }
        for siblings in &mut children {
            siblings.sort_by_key(|&member| roles[member].unwrap_or(Role::Part));
        }

        let mut entries: Vec<TreeEntry> = Vec::with_capacity(members.len());
        let mut pending: Vec<(usize, Option<Position>)> =
            children[root].iter().rev().map(|&member| (member, None)).collect();
        while let Some((member, parent)) = pending.pop() {
            let at = Position(entries.len() as u32);
            pending.extend(children[member].iter().rev().map(|&child| (child, Some(at))));
            let (object, placement) = (members[member], parents[member].1);
            let parent_role = parent.map(|parent| entries[parent.index()].role);
            let role = roles[member].unwrap_or_else(|| unnamed_role(object, parent_role));
            let situation = Situation::of(object, cluster, index);
            entries.push(TreeEntry {
                object: object.clone(),
                role,
                placement,
                situation,
                parent,
                end: at.0 + 1,
            });
        }
        for child in (0..entries.len()).rev() {
            if let Some(parent) = entries[child].parent.map(Position::index) {
                entries[parent].end = entries[parent].end.max(entries[child].end);
            }
        }
        Self { id: id.clone(), entries: entries.into() }
    }

    /// Every position, each after its parent's.
    pub fn positions(&self) -> impl DoubleEndedIterator<Item = Position> + use<> {
        (0..self.entries.len() as u32).map(Position)
    }

    /// `None` if the Cluster is gone.
    pub fn cluster_position(&self) -> Option<Position> {
        self.positions().next().filter(|&first| self[first].role == Role::Cluster)
    }

    pub fn cluster(&self) -> Option<&Arc<Object>> {
        self.cluster_position().map(|at| &self[at].object)
    }

    /// Whether the Cluster's labels match. Once it is gone, each label is taken from the first member that has it.
    pub fn matches(&self, selector: &Selector) -> bool {
        match self.cluster() {
            Some(cluster) => selector.matches(&cluster.labels),
            None => selector.matches_by(|key| self.entries.iter().find_map(|it| it.object.labels.get(key))),
        }
    }

    /// The position of what the Cluster refers to.
    pub fn linked(&self, role: LinkRole) -> Option<Position> {
        let cluster = self.cluster_position()?;
        let target = self[cluster].object.link(role)?;
        self.children(cluster).find(|&at| self[at].object.id == *target).or_else(|| self.position(target))
    }

    pub fn position(&self, id: &ObjectRef) -> Option<Position> {
        self.positions().find(|&at| self[at].object.id == *id)
    }

    /// An entry and all its descendants.
    pub fn subtree(&self, at: Position) -> impl DoubleEndedIterator<Item = Position> + use<> {
        (at.0..self[at].end).map(Position)
    }

    pub fn is_in_subtree(&self, at: Position, root: Position) -> bool {
        (root.0..self[root].end).contains(&at.0)
    }

    pub fn children(&self, at: Position) -> impl Iterator<Item = Position> {
        let end = self[at].end;
        let within = move |child: u32| (child < end).then_some(Position(child));
        std::iter::successors(within(at.0 + 1), move |&child| within(self[child].end))
    }

    pub fn children_with(&self, at: Position, role: Role) -> impl Iterator<Item = Position> {
        self.children(at).filter(move |&child| self[child].role == role)
    }

    /// Nearest first.
    pub fn ancestors(&self, at: Position) -> impl Iterator<Item = Position> {
        std::iter::successors(self[at].parent, |&at| self[at].parent)
    }
}
