//! How far an object has come, and what it waits for.

use crate::domain::{
    answer::Phase,
    object::ObjectRef,
    store::{Gap, Position},
};

#[derive(Debug)]
pub struct Step<'a> {
    pub phase: Phase,
    pub waits: Vec<Awaited<'a>>,
}

#[derive(Debug)]
pub enum Awaited<'a> {
    Member(Position),
    Unseen(ObjectRef, &'a Gap),
    /// Its kind has no CRD, which Cluster API does not take as gone.
    Uninstalled,
}

impl Step<'_> {
    pub fn members(&self) -> impl Iterator<Item = Position> {
        self.waits.iter().filter_map(|wait| if let Awaited::Member(at) = wait { Some(*at) } else { None })
    }
}
