//! Every deletion, what they have in common, and what Clusters have left behind.

use super::{BOLD, PLAIN, Sheet, WARNING, blockers::urgency, in_words, place, spelled};
use crate::{
    cli::why::Overview,
    domain::answer::{CommonCause, DeletionState, count, named},
};

const CAUSES_SHOWN: usize = 5;
const GAPS_SHOWN: usize = 3;

impl Sheet {
    pub fn overview(&mut self, overview: &Overview, namespace: Option<&str>) {
        let page = &overview.deletions;
        self.staleness(page.stale_since);
        if !page.gaps.is_empty() {
            self.prose("", WARNING, "INCOMPLETE: deletions of these kinds cannot be seen.");
            self.some(GAPS_SHOWN, &page.gaps, |sheet, gap| sheet.prose("  * ", PLAIN, gap));
            self.gap();
        }
        if page.items.is_empty() {
            let seen = if page.gaps.is_empty() && page.stale_since.is_none() { "under way" } else { "seen" };
            let hint = if namespace.is_some() { "; -A looks in all namespaces" } else { "" };
            self.prose("", PLAIN, &format!("No deletion is {seen} in {}{hint}.", place(namespace)));
        } else if page.items.len() > 1 {
            use DeletionState::{Progressing, Stuck, Unknown, Waiting};
            let states = [Stuck, Unknown, Waiting, Progressing].into_iter().filter_map(|state| {
                let number = page.items.iter().filter(|deletion| deletion.state == state).count();
                (number > 0).then(|| format!("{number} {}", in_words(state)))
            });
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
        self.some(CAUSES_SHOWN, &shared, |sheet, cause| {
            let held = count(cause.deletions.len(), "deletion");
            let title = format!(
                "{} holds {held}, for up to {}: {}",
                spelled(cause.cause),
                sheet.age(cause.since),
                cause.culprit
            );
            sheet.prose("  * ", urgency(cause.stuck), &title);
            let targets: Vec<_> = cause.deletions.iter().map(|target| target.qualified()).collect();
            sheet.prose("    ", PLAIN, &named("Target", targets.iter().map(String::as_str)));
            // The later ones are for one object, and carry risks.
            sheet.remedies(cause.example.remedies.get(..1).unwrap_or_default());
        });
    }
}
