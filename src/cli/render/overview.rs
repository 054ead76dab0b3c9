//! Every deletion, what they have in common, and what Clusters have left behind.

use super::{
    BOLD, PLAIN, Printer, WARNING, blockers::urgency, deletion::sort_worst_first, in_words, place, spelled,
};
use crate::{
    cli::why::Overview,
    domain::answer::{CommonCause, count, named},
};

const CAUSES_SHOWN: usize = 5;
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
        if page.items.is_empty() {
            let seen = if page.gaps.is_empty() && page.stale_since.is_none() { "under way" } else { "seen" };
            let hint = if namespace.is_some() { "; -A looks in all namespaces" } else { "" };
            self.prose("", PLAIN, &format!("No deletion is {seen} in {}{hint}.", place(namespace)));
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
        self.deletions(&page.items);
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

    fn common_causes(&mut self, causes: &[CommonCause]) {
        let shared: Vec<_> = causes.iter().filter(|cause| cause.deletions.len() > 1).collect();
        if !shared.is_empty() {
            self.heading("Common causes");
        }
        self.some(CAUSES_SHOWN, &shared, |printer, cause| {
            let held = count(cause.deletions.len(), "deletion");
            let title = format!(
                "{} holds {held}, for up to {}: {}",
                spelled(cause.cause),
                printer.age(cause.since),
                cause.culprit
            );
            printer.prose("  * ", urgency(cause.stuck), &title);
            let targets: Vec<_> = cause.deletions.iter().map(|target| target.qualified()).collect();
            printer.prose("    ", PLAIN, &named("Target", targets.iter().map(String::as_str)));
            // Only the first remedy applies to all of them. The others are for one object, and carry risks.
            printer.remedies(cause.example.remedies.get(..1).unwrap_or_default());
        });
    }
}
