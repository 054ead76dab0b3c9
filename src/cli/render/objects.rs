//! What a name can turn out to be: a Cluster, a member, or what a Cluster has left behind.

use console::Style;

use super::{BAD, BOLD, DIM, GOOD, PLAIN, Printer, WARNING, spelled};
use crate::domain::answer::{Cluster, Leftover, Leftovers, ObjectStatus, Verdict, count, one_line};

const LEFTOVERS_SHOWN: usize = 30;

fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Fine => GOOD,
        Verdict::Busy | Verdict::Unknown => WARNING,
        Verdict::Problem => BAD,
    }
}

impl Printer {
    pub fn cluster(&mut self, cluster: &Cluster) {
        self.staleness(cluster.stale_since);
        if let Some(deletion) = &cluster.deleting {
            return self.deletion(deletion);
        }
        let Cluster { namespace, name, health, .. } = cluster;
        self.write(&[
            (BOLD, &format!("Cluster {namespace}/{name}: ")),
            (style_of(health.verdict), &spelled(health.verdict)),
            (PLAIN, &format!(", not being deleted, {}", count(cluster.machine_count, "Machine"))),
        ]);
        self.prose("", PLAIN, &health.message);
        self.deletions(&cluster.member_deletions);
        self.risks("Would block its deletion", &cluster.deletion_risks);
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
