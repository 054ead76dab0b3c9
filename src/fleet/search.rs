//! Finds clusters by a part of a member's name.

use super::{Result, Selection, View, Visible};
use crate::domain::{answer::SearchMatch, object::CLUSTER};

impl View {
    /// One match for each cluster. Members come after their parents, so a Machine is found before its namesakes.
    pub fn search(&self, part: &str, selection: &Selection, visible: &Visible) -> Result<Vec<SearchMatch>> {
        let namespace = selection.namespace.as_ref();
        self.require_listed(&CLUSTER, namespace, None, false)?;
        let reports = Self::within(&self.reports, namespace, visible);
        let chosen =
            reports.filter(|(_, published)| published.report.tree.matches(&selection.label_selector));
        let matches = chosen.filter_map(|(id, published)| {
            let mut members = published.report.tree.entries.iter().map(|entry| &entry.object.id);
            let object = members.find(|member| member.name.contains(part))?.clone();
            Some(SearchMatch { object, cluster: id.cluster.as_deref().map(String::from) })
        });
        Ok(matches.collect())
    }
}
