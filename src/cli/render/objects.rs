//! What a name can turn out to be: a Cluster, a member, or what a Cluster has left behind.

use std::{collections::BTreeSet, sync::Arc};

use console::Style;

use super::{BAD, BOLD, DIM, GOOD, PLAIN, Printer, WARNING};
use crate::domain::answer::{
    Blocker, Cluster, Deletion, Leftover, Leftovers, ObjectStatus, Risk, Verdict, count, one_line,
};

const LEFTOVERS_SHOWN: usize = 30;

fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Fine => GOOD,
        Verdict::Busy | Verdict::Unknown => WARNING,
        Verdict::Problem => BAD,
    }
}

/// Its members' deletions, without those that its change already shows.
pub fn deletions_beside_change(cluster: &Cluster) -> Vec<&Arc<Deletion>> {
    let gates = cluster.reconciling.iter().flat_map(|change| &change.waiting_on);
    let shown: BTreeSet<_> = gates.map(|gate| &gate.object).collect();
    cluster.member_deletions.iter().filter(|deletion| !shown.contains(&deletion.target)).collect()
}

/// Those of its own deletion, else of its Cluster's change, else of other objects' deletions.
pub fn member_blockers(status: &ObjectStatus) -> &[Blocker] {
    match &status.deleting {
        Some(deletion) => &deletion.blockers,
        None if status.change_blockers.is_empty() => &status.deletion_blockers,
        None => &status.change_blockers,
    }
}

impl Printer {
    pub fn cluster(&mut self, cluster: &Cluster) {
        self.staleness(cluster.stale_since);
        if let Some(deletion) = &cluster.deleting {
            return self.deletion(deletion);
        }
        self.cluster_state(cluster);
        self.deletions(&deletions_beside_change(cluster));
        let is_explained = |risk: &Risk| {
            let mut blockers = cluster.reconciling.iter().flat_map(|change| change.blockers.iter());
            blockers.any(|it| (&it.kind, &it.name, it.cause) == (&risk.kind, &risk.name, risk.cause))
        };
        let risks: Vec<_> =
            cluster.deletion_risks.iter().filter(|risk| !is_explained(risk)).cloned().collect();
        self.risks("Would block its deletion", &risks);
    }

    pub fn member(&mut self, status: &ObjectStatus) {
        self.staleness(status.stale_since);
        if let Some(deletion) = &status.deleting {
            return self.deletion(deletion);
        }
        let member = &status.member;
        let paused = if member.paused { ", paused" } else { "" };
        let cluster = member.cluster.as_ref().map_or(String::new(), |name| format!(", of Cluster {name}"));
        self.write(&[
            (BOLD, &format!("{} {}/{}: ", member.kind, member.namespace, member.name)),
            (PLAIN, &format!("not being deleted{paused}{cluster}")),
        ]);
        for condition in &member.conditions {
            let words = [&condition.reason, &condition.message].into_iter().flatten();
            let words: String = words.map(|words| format!(": {}", one_line(words))).collect();
            let stale = if condition.stale { " (stale)" } else { "" };
            let style = if condition.verdict == Verdict::Fine { PLAIN } else { style_of(condition.verdict) };
            self.prose(
                "  ",
                style,
                &format!("{} is {}{stale}{words}", condition.r#type, condition.status.as_str()),
            );
        }
        let blockers = member_blockers(status);
        if blockers.is_empty() {
            self.gates(status.waiting_on.iter());
        } else {
            self.heading("Blockers at or below it");
            self.blockers(blockers);
        }
    }

    pub fn leftovers(&mut self, leftovers: &Leftovers) {
        self.staleness(leftovers.stale_since);
        let Leftovers { namespace, cluster, objects, .. } = leftovers;
        self.write(&[
            (BOLD, &format!("Cluster {namespace}/{cluster}: ")),
            (WARNING, &format!("gone, and has left {} behind", count(objects.len(), "object"))),
        ]);
        self.left_behind(objects);
        self.deletions(&leftovers.deletions);
        self.heading("To remove all that is left");
        self.remedies(&leftovers.remedies);
    }

    pub(super) fn left_behind(&mut self, objects: &[Leftover]) {
        self.some(LEFTOVERS_SHOWN, objects, |printer, leftover| {
            let state = leftover
                .deleting_since
                .map_or("not being deleted".into(), |since| format!("deleting for {}", printer.age(since)));
            printer.write(&[(PLAIN, &format!("  {}", leftover.object)), (DIM, &format!(" ({state})"))]);
        });
    }
}
