//! Every deletion, every cluster that is not fine, what they have in common, and what Clusters have left behind.

use super::{
    BOLD, PLAIN, Printer, WARNING, blockers::urgency, deletion::sort_worst_first, in_words, place, spelled,
};
use crate::{
    cli::why::{Overview, has_own_change},
    domain::answer::{Cluster, ClusterStatus, CommonCause, OtherDeletion, count, named},
};

const CAUSES_SHOWN: usize = 5;
const CLUSTERS_SHOWN: usize = 20;
const OTHERS_SHOWN: usize = 5;
const GAPS_SHOWN: usize = 3;

impl Printer {
    pub fn overview(&mut self, overview: &Overview, namespace: Option<&str>) {
        let page = &overview.deletions;
        self.staleness(page.stale_since);
        if !page.gaps.is_empty() {
            self.prose("", WARNING, "INCOMPLETE: deletions of these kinds cannot be seen.");
            self.some(GAPS_SHOWN, &page.gaps, |printer, gap| printer.prose("  * ", PLAIN, gap));
            self.gap();
        }
        if page.items.is_empty() && overview.other_deletions.is_empty() {
            let is_certain = page.gaps.is_empty() && page.stale_since.is_none();
            let seen = if is_certain { "under way" } else { "seen" };
            let clusters = match &overview.clusters {
                Some(clusters) if clusters.is_empty() && is_certain => ", and no cluster needs attention",
                _ => "",
            };
            let hint = if namespace.is_some() { "; -A looks in all namespaces" } else { "" };
            self.prose("", PLAIN, &format!("No deletion is {seen} in {}{clusters}{hint}.", place(namespace)));
        } else if page.items.len() > 1 {
            let mut deletions: Vec<_> = page.items.iter().map(AsRef::as_ref).collect();
            sort_worst_first(&mut deletions);
            let states = deletions
                .chunk_by(|a, b| a.state == b.state)
                .map(|alike| format!("{} {}", alike.len(), in_words(alike[0].state)));
            self.prose(
                "",
                BOLD,
                &format!(
                    "{}: {}",
                    count(page.items.len(), "deletion"),
                    states.collect::<Vec<_>>().join(", ")
                ),
            );
        }
        self.common_causes(&overview.common_causes);
        self.deletions_among(&page.items, overview.blocker_lists().len());
        self.unsettled_clusters(overview);
        self.other_deletions(&overview.other_deletions);
        for doubt in &overview.possible_leftovers {
            self.gap();
            self.prose("", WARNING, doubt);
        }
        match overview.leftovers.as_deref() {
            None => {
                self.gap();
                self.prose("", WARNING, "Clusters could not be read, so leftovers cannot be told.");
            }
            Some([]) => {}
            Some(all) => {
                self.heading("Left behind by Clusters that are gone");
                for left in all {
                    self.prose(
                        "  * ",
                        PLAIN,
                        &format!(
                            "Cluster {}/{}: {}",
                            left.namespace,
                            left.cluster,
                            count(left.objects.len(), "object")
                        ),
                    );
                }
            }
        }
    }

    fn unsettled_clusters(&mut self, overview: &Overview) {
        let mut clusters: Vec<&Cluster> = overview.clusters.iter().flatten().map(AsRef::as_ref).collect();
        clusters.sort_by_key(|cluster| cluster.status);
        if clusters.len() > 1 {
            let statuses = clusters.chunk_by(|a, b| a.status == b.status);
            let counts: Vec<_> =
                statuses.map(|alike| format!("{} {}", alike.len(), in_words(alike[0].status))).collect();
            self.heading(&format!(
                "{} changing or in need of attention: {}",
                count(clusters.len(), "cluster"),
                counts.join(", ")
            ));
        }
        let is_in_full = self.is_in_full(overview.blocker_lists().len());
        self.some(CLUSTERS_SHOWN, &clusters, |printer, cluster| {
            if is_in_full && has_own_change(cluster) {
                printer.cluster_state(cluster)
            } else {
                printer.cluster_in_brief(cluster)
            }
        });
        let has_details = |it: &&&Cluster| it.status < ClusterStatus::Busy && has_own_change(it);
        if let Some(worst) = clusters.iter().find(has_details).filter(|_| !is_in_full) {
            self.offer_details("Cluster", &worst.name, Some(&worst.namespace));
        }
    }

    fn other_deletions(&mut self, deletions: &[OtherDeletion]) {
        self.some(OTHERS_SHOWN, deletions, |printer, deletion| {
            let age = printer.age(deletion.since);
            printer.gap();
            printer.write(&[
                (BOLD, &format!("{}: ", deletion.target.qualified())),
                (PLAIN, &format!("deleting for {age}")),
            ]);
            printer.prose("    ", PLAIN, &deletion.message);
            printer.remedies(&deletion.remedies);
        });
    }

    fn common_causes(&mut self, causes: &[CommonCause]) {
        let shared: Vec<_> = causes.iter().filter(|cause| cause.reach() > 1).collect();
        if !shared.is_empty() {
            self.heading("Common causes");
        }
        self.some(CAUSES_SHOWN, &shared, |printer, cause| {
            let (noun, held) = if cause.clusters.len() > cause.deletions.len() {
                ("cluster", &cause.clusters)
            } else {
                ("deletion", &cause.deletions)
            };
            let title = format!(
                "{} holds {}, for up to {}: {}",
                spelled(cause.cause),
                count(held.len(), noun),
                printer.age(cause.since),
                cause.culprit
            );
            printer.prose("  * ", urgency(cause.stuck), &title);
            let targets: Vec<_> = held.iter().map(|target| target.qualified()).collect();
            printer.prose("    ", PLAIN, &named("Target", targets.iter().map(String::as_str)));
            // Only the first remedy applies to all of them. The others are for one object, and carry risks.
            let remedies = cause.example.remedies.get(..1).unwrap_or_default();
            if let Some(example) =
                cause.example.path.last().filter(|_| remedies.iter().any(|it| it.command.is_some()))
            {
                printer.prose("    ", PLAIN, &format!("For the oldest, {}:", example.qualified()));
            }
            printer.remedies(remedies);
        });
    }
}
