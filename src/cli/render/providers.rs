//! The providers as a table, then what is wrong with any of them.

use console::measure_text_width;

use super::{BAD, BOLD, GOOD, PLAIN, Printer, WARNING, in_words};
use crate::domain::{
    answer::{Provider, count},
    object::ObjectRef,
};

const BLOCKED_SHOWN: usize = 10;
const HEADINGS: [&str; 6] = ["NAME", "NAMESPACE", "HEALTH", "AVAILABLE", "VERSION", "INSTALLER"];

fn row(provider: &Provider) -> [String; 6] {
    let available: u64 = provider.deployments.iter().map(|it| u64::from(it.available_replicas)).sum();
    let wanted: u64 = provider.deployments.iter().map(|it| u64::from(it.wanted_replicas)).sum();
    let installed = provider.installed_version.as_deref().unwrap_or("-");
    let upgrade = provider.wanted_version.as_ref().filter(|wanted| *wanted != installed);
    [
        provider.name.clone(),
        provider.namespace.as_deref().unwrap_or("-").into(),
        provider.healthy.map_or("unknown", |healthy| if healthy { "healthy" } else { "unhealthy" }).into(),
        provider.healthy.map_or("-".into(), |_| format!("{available}/{wanted}")),
        upgrade.map_or(installed.into(), |wanted| format!("{installed} (wants {wanted})")),
        in_words(provider.installer),
    ]
}

impl Printer {
    pub fn providers(&mut self, providers: &[Provider]) {
        self.staleness(providers.iter().filter_map(|provider| provider.stale_since).min());
        if providers.is_empty() {
            return self.prose(
                "",
                WARNING,
                "No provider was found: no Deployment or CRD has the label cluster.x-k8s.io/provider.",
            );
        }
        let style_of = |provider: &Provider| {
            provider.healthy.map_or(WARNING, |healthy| if healthy { GOOD } else { BAD })
        };
        let rows = providers.iter().map(|provider| (style_of(provider), row(provider)));
        let rows: Vec<_> = [(PLAIN, HEADINGS.map(String::from))].into_iter().chain(rows).collect();
        let widths: [usize; 5] = std::array::from_fn(|at| {
            rows.iter().map(|(_, row)| measure_text_width(&row[at])).max().unwrap_or(0) + 3
        });
        for (style, row) in &rows {
            let cell = |at: usize| format!("{:1$}", row[at], widths[at]);
            self.write(&[
                (PLAIN, &(cell(0) + &cell(1))),
                (style.clone(), &cell(2)),
                (PLAIN, &(cell(3) + &cell(4) + &row[5])),
            ]);
        }
        for provider in providers.iter().filter(|it| {
            it.healthy != Some(true)
                || it.disagrees
                || !it.blocked_deletions.is_empty()
                || !it.blocked_clusters.is_empty()
        }) {
            self.provider_trouble(provider);
        }
    }

    fn provider_trouble(&mut self, provider: &Provider) {
        self.heading(&provider.name);
        self.prose("  ", PLAIN, &provider.message);
        if let Some(ready) = provider.reported_ready
            && provider.disagrees
        {
            self.prose(
                "  ",
                WARNING,
                &format!("The Operator reports Ready {}; believe the Deployments.", ready.as_str()),
            );
        }
        self.held_up("deletion", &provider.blocked_deletions);
        let others = provider.blocked_clusters.iter().filter(|id| !provider.blocked_deletions.contains(id));
        self.held_up("changing cluster", &others.cloned().collect::<Vec<_>>());
    }

    fn held_up(&mut self, noun: &str, targets: &[ObjectRef]) {
        if !targets.is_empty() {
            self.prose("  ", BOLD, &format!("It holds up {}:", count(targets.len(), noun)));
        }
        let (shown, more) = self.first(BLOCKED_SHOWN, targets);
        shown.iter().for_each(|target| self.prose("  * ", PLAIN, &target.qualified()));
        if more > 0 {
            self.prose("  ", PLAIN, &format!("... and {more} more, which -o json lists"));
        }
    }
}
