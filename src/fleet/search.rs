//! Finds clusters by a part of a member's name.

use super::{Result, View, Visible};
use crate::domain::{
    answer::SearchMatch,
    object::{CLUSTER, Text},
};

impl View {
    /// One match for each cluster. Members come after their parents, so a Machine is found before its namesakes.
    pub fn search(
        &self,
        part: &str,
        namespace: Option<&Text>,
        visible: &Visible,
    ) -> Result<Vec<SearchMatch>> {
        self.require_listed(&CLUSTER, namespace, None, false)?;
        let matches = Self::within(&self.reports, namespace, visible).filter_map(|(id, published)| {
            let mut members = published.report.tree.entries.iter().map(|entry| &entry.object.id);
            let object = members.find(|member| member.name.contains(part))?.clone();
            Some(SearchMatch { object, cluster: id.cluster.as_deref().map(String::from) })
        });
        Ok(matches.collect())
    }
}
