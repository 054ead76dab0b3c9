//! A creation, a scaling, an upgrade or a repair.

use super::{BAD, BOLD, DIM, GOOD, PLAIN, Printer, WARNING, in_words, spelled};
use crate::domain::{
    answer::{Cluster, ClusterStatus, Gate, Reconciliation, Verdict, count},
    object::CLUSTER,
};

const OPERATIONS_SHOWN: usize = 10;
const GATES_SHOWN: usize = 6;

impl Printer {
    /// The first line about a Cluster that is not being deleted.
    pub(super) fn cluster_title(&mut self, cluster: &Cluster) {
        let style = match cluster.status {
            ClusterStatus::Fine | ClusterStatus::Busy | ClusterStatus::Deleting => GOOD,
            ClusterStatus::Waiting | ClusterStatus::Unknown => WARNING,
            ClusterStatus::Stuck | ClusterStatus::Problem => BAD,
        };
        let doing = match &cluster.reconciling {
            Some(change) => format!("changing for {}", self.age(change.since)),
            None => "not being deleted".into(),
        };
        self.gap();
        self.write(&[
            (BOLD, &format!("Cluster {}/{}: ", cluster.namespace, cluster.name)),
            (style, &spelled(cluster.status)),
            (PLAIN, &format!(", {doing}, {}", count(cluster.machine_count, "Machine"))),
        ]);
    }

    /// A Cluster's change in full, or else its health.
    pub(super) fn cluster_state(&mut self, cluster: &Cluster) {
        self.cluster_title(cluster);
        let Some(change) = &cluster.reconciling else {
            return self.prose("", PLAIN, &cluster.health.message);
        };
        self.prose("", PLAIN, &change.message_parts.headline);
        self.change(change);
        let reasons = cluster.health.message_parts.reasons.iter();
        let others: Vec<_> = reasons.filter(|it| !change.message_parts.reasons.contains(it)).collect();
        if cluster.health.verdict >= Verdict::Unknown && !others.is_empty() {
            self.heading("Apart from the change");
            others.iter().for_each(|it| self.prose("  * ", PLAIN, &format!("{}: {}", it.subject, it.text)));
        }
    }

    pub(super) fn cluster_in_brief(&mut self, cluster: &Cluster) {
        self.cluster_title(cluster);
        match cluster.reconciling.as_ref().filter(|change| !change.blockers.is_empty()) {
            Some(change) => {
                self.prose("  ", PLAIN, &change.message_parts.headline);
                self.blockers_in_brief(&change.blockers);
            }
            None => self.prose("  ", PLAIN, &cluster.health.message),
        }
    }

    /// What follows the headline: each group's progress, the gates, and the blockers.
    pub(super) fn change(&mut self, change: &Reconciliation) {
        let groups: Vec<_> = change.operations.iter().filter(|it| !it.target.is(&CLUSTER)).collect();
        self.some(OPERATIONS_SHOWN, &groups, |printer, operation| {
            let counts = operation.done.zip(operation.total);
            let progress = counts.map_or(String::new(), |(done, total)| format!(", {done} of {total} done"));
            printer.prose(
                "  ",
                PLAIN,
                &format!("{}: {}{progress}", operation.target, in_words(operation.r#type)),
            );
        });
        let is_blocker = |gate: &Gate| change.blockers.iter().any(|it| it.path.last() == Some(&gate.object));
        self.gates(change.waiting_on.iter().filter(|gate| !is_blocker(gate)));
        if !change.blockers.is_empty() {
            self.blockers(&change.blockers);
        }
    }

    pub(super) fn gates<'a>(&mut self, gates: impl Iterator<Item = &'a Gate>) {
        let gates: Vec<_> = gates.collect();
        if !gates.is_empty() {
            self.write(&[(DIM, "Working on:")]);
        }
        self.some(GATES_SHOWN, &gates, |printer, gate| {
            let text = format!("{} ({}): {}", gate.object, printer.age(gate.since), gate.message);
            printer.prose("  * ", PLAIN, &text);
        });
    }
}
