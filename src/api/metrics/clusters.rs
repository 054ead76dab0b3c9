//! A series for each cluster that needs attention, so that an alert can go to the team that owns it.

use std::{collections::BTreeMap, fmt, sync::Arc};

use prometheus_client::{collector::Collector, encoding::DescriptorEncoder, registry::Registry};

use super::{PREFIX, Series, encode_gauge};
use crate::{
    domain::{
        answer::{Blocker, ClusterStatus, DeletionState, spelled},
        diagnosis::Report,
    },
    fleet::View,
};

/// Which of a Cluster's labels its series carries.
#[derive(Clone, Debug)]
pub struct ClusterMetrics {
    /// Kubernetes' key for each, by its name in Prometheus.
    keys_by_name: Arc<BTreeMap<String, String>>,
}

#[derive(Debug, thiserror::Error)]
pub enum InvalidLabel {
    #[error("{0:?} is not the key of a label; write one such as team or example.com/owner")]
    NotAKey(String),
    #[error("{0} and {1} would both be {2} in Prometheus; choose one")]
    SameName(String, String, String),
}

impl ClusterMetrics {
    pub fn new<'a>(keys: impl IntoIterator<Item = &'a str>) -> Result<Self, InvalidLabel> {
        let mut keys_by_name = BTreeMap::new();
        for key in keys {
            if !key.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./".contains(letter)) {
                return Err(InvalidLabel::NotAKey(key.into()));
            }
            // The chart's alerts derive the same name.
            let name = format!("label_{}", key.replace(['-', '.', '/'], "_"));
            if let Some(other) = keys_by_name.insert(name.clone(), key.to_owned()).filter(|it| it != key) {
                return Err(InvalidLabel::SameName(other, key.into(), name));
            }
        }
        Ok(Self { keys_by_name: Arc::new(keys_by_name) })
    }

    /// The series of one view of the fleet.
    pub(super) fn registry(&self, view: Arc<View>) -> Registry {
        let mut registry = Registry::with_prefix(PREFIX);
        registry.register_collector(Box::new(ClusterCollector { chosen: self.clone(), view }));
        registry
    }

    fn series(&self, report: &Report) -> Option<Series<'_>> {
        let (activity, blockers) = worst_activity(report).unwrap_or_default();
        let mut labels = vec![
            ("namespace", report.tree.id.namespace.to_string()),
            ("name", report.tree.id.cluster.as_deref().unwrap_or_default().into()),
            ("state", state(report, DeletionState::of(blockers))?),
            ("activity", activity.into()),
            ("cause", blockers.first().map(|blocker| spelled(blocker.cause)).unwrap_or_default()),
        ];
        labels.extend(self.keys_by_name.iter().map(|(name, key)| {
            let value = report.tree.cluster().and_then(|cluster| cluster.labels.get(key));
            (name.as_str(), value.map(ToString::to_string).unwrap_or_default())
        }));
        Some((labels, 1))
    }
}

/// The deletion or change that most needs a person, with its blockers. A deletion wins a tie, since it is what holds the change.
fn worst_activity(report: &Report) -> Option<(&'static str, &[Blocker])> {
    let deletions = report.deletions.iter().map(|it| ("DELETION", &it.blockers[..]));
    let change = report.reconciling().map(|it| ("CHANGE", &it.blockers[..]));
    let worst_blocker = |blockers: &[Blocker]| blockers.iter().map(|blocker| blocker.state).min();
    deletions.chain(change).min_by_key(|(_, blockers)| (blockers.is_empty(), worst_blocker(blockers)))
}

/// The Cluster's status, or how its members stand if there is no Cluster. `None` if nobody needs to look.
fn state(report: &Report, activity: DeletionState) -> Option<String> {
    match (&report.cluster, activity) {
        (Some(cluster), _) => (cluster.status <= ClusterStatus::Waiting).then(|| spelled(cluster.status)),
        (None, DeletionState::Stuck) => Some(spelled(activity)),
        (None, _) if report.leftovers.is_some() => Some("LEFTOVERS".into()),
        (None, DeletionState::Progressing) => None,
        (None, DeletionState::Waiting | DeletionState::Unknown) => Some(spelled(activity)),
    }
}

struct ClusterCollector {
    chosen: ClusterMetrics,
    view: Arc<View>,
}

impl fmt::Debug for ClusterCollector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ClusterCollector")
    }
}

impl Collector for ClusterCollector {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        // Half of a first list would look like clusters with missing parts.
        if !self.view.is_ready() {
            return Ok(());
        }
        let series = self.view.reports().filter_map(|(_, published)| self.chosen.series(&published.report));
        encode_gauge(&mut encoder, "cluster_state", "A cluster that needs attention.", series)
    }
}
