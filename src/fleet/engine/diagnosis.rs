//! One tree's diagnosis, as a piece of work that any thread can do.

use std::collections::{BTreeMap, BTreeSet};

use imbl::OrdSet;
use jiff::{SignedDuration, Timestamp};

use crate::domain::{
    diagnosis::{Absence, Clock, Report},
    store::{Index, Scope, TreeId},
};

pub struct DiagnosisInput {
    pub id: TreeId,
    pub index: Index,
    pub now: Timestamp,
    pub stuck_after: SignedDuration,
    /// By a live read, so that they need no hold.
    pub confirmed: OrdSet<Absence>,
    /// When each absence of the last diagnosis will have held long enough.
    pub absences: BTreeMap<Absence, Timestamp>,
    /// The same for one that is new.
    pub new_believed_at: Timestamp,
}

pub struct Diagnosis {
    pub id: TreeId,
    pub now: Timestamp,
    /// `None` if nothing is left of the tree.
    pub report: Option<Report>,
    pub absences: BTreeMap<Absence, Timestamp>,
    pub wants: BTreeSet<Scope>,
    /// When it will change by age alone.
    pub due: Option<Timestamp>,
}

impl DiagnosisInput {
    pub fn diagnose(self) -> Diagnosis {
        let believed_at = |absence: &Absence| match self.confirmed.contains(absence) {
            true => Timestamp::MIN,
            false => self.absences.get(absence).copied().unwrap_or(self.new_believed_at),
        };
        let now = self.now;
        let clock =
            Clock { now, stuck_after: self.stuck_after, believes: &|absence| believed_at(absence) <= now };
        let (report, follow_ups) = Report::new(&self.index, &self.id, clock).unzip();
        let follow_ups = follow_ups.unwrap_or_default();
        let absences: BTreeMap<_, _> =
            follow_ups.absences.iter().map(|absence| (absence.clone(), believed_at(absence))).collect();
        // While the view is stale its clock stands still, and times that have passed are not due.
        let due = absences.values().copied().chain(follow_ups.next_change).filter(|&time| time > now).min();
        Diagnosis { id: self.id, now, report, absences, wants: follow_ups.wants, due }
    }
}
