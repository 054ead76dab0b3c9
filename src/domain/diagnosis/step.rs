//! How far a deleting object has come, and what it waits for.

use crate::domain::{
    answer::Phase,
    object::ObjectRef,
    store::{Gap, GapReason, Position},
};

#[derive(Debug)]
pub struct Step<'a> {
    pub phase: Phase,
    pub waits: Vec<Awaited<'a>>,
}

#[derive(Debug)]
pub enum Awaited<'a> {
    Member(Position),
    /// A change waits for this member to go. That deletion is diagnosed by itself.
    Deletion(Position),
    Unseen(ObjectRef, &'a Gap),
    /// Its kind has no CRD, which Cluster API does not take as gone.
    Uninstalled,
}

impl Awaited<'_> {
    /// Its kind is not among what we were given to read, as in a dump of a few kinds.
    pub fn is_merely_unread(&self) -> bool {
        matches!(self, Self::Unseen(_, gap) if gap.reason == GapReason::NotRead)
    }

    pub fn member(&self) -> Option<Position> {
        if let Self::Member(at) = self { Some(*at) } else { None }
    }
}

impl Step<'_> {
    pub fn members(&self) -> impl Iterator<Item = Position> {
        self.waits.iter().filter_map(Awaited::member)
    }
}
