//! An immutable picture of the whole fleet. Successive ones share all that has not changed.

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use bytes::Bytes;
use imbl::{OrdMap, OrdSet};

use super::{
    Code, LiveRead, Resource, Result, kind_users::KindUsers, stuck_times::StuckTimes, workloads::Findings,
};
use crate::domain::{
    answer::{Cluster, Deletion, Leftovers, OtherDeletion, Provider, Summary},
    diagnosis::{Absence, Report},
    object::{CLUSTER, CRD, GroupKind, ObjectRef, Text},
    store::{Catalog, Gap, GapReason, Lookup, Scope, TreeId},
};

/// One tree's report as readers get it.
pub struct Published {
    pub report: Report,
    /// The absences that had held long enough when it was made.
    pub(super) believed: BTreeSet<Absence>,
    pub(super) stuck_times: StuckTimes,
    cluster_json: OnceLock<Bytes>,
}

impl Published {
    pub(super) fn new(report: Report, believed: BTreeSet<Absence>, stuck_times: StuckTimes) -> Self {
        Self { report, believed, stuck_times, cluster_json: OnceLock::new() }
    }

    /// The Cluster as JSON, written once for all who poll it.
    pub fn cluster_json(&self) -> Bytes {
        let write = || serde_json::to_vec(&self.report.cluster).expect("a Cluster has only text keys").into();
        self.cluster_json.get_or_init(write).clone()
    }
}

#[derive(Clone)]
pub struct View {
    pub(super) ready: bool,
    pub(super) catalog: Arc<Catalog>,
    pub(super) kind_users: KindUsers,
    pub(super) reports: OrdMap<TreeId, Arc<Published>>,
    pub(super) clusters: OrdMap<TreeId, Arc<Cluster>>,
    /// Name, then namespace.
    pub(super) cluster_names: OrdSet<(Text, Text)>,
    /// By target and cluster, since two clusters can refer to one object.
    pub(super) deletions: OrdMap<(ObjectRef, Text), Arc<Deletion>>,
    pub(super) leftovers: OrdMap<TreeId, Arc<Leftovers>>,
    /// The trees whose Cluster's absence is not believed yet.
    pub(super) possible_leftovers: OrdMap<TreeId, ()>,
    pub(super) other_deletions: OrdMap<ObjectRef, Arc<OtherDeletion>>,
    pub(super) providers: Arc<Vec<Provider>>,
    pub(super) malformed: OrdMap<ObjectRef, Text>,
    pub(super) live_read: Option<Arc<dyn LiveRead>>,
    pub(super) inspects_workloads: bool,
    pub(super) workloads: OrdMap<TreeId, Findings>,
    /// Of the whole fleet, counted by the first reader who asks.
    pub(super) summary: OnceLock<Summary>,
}

impl View {
    pub(super) fn new(catalog: Arc<Catalog>) -> Self {
        Self {
            ready: false,
            catalog,
            kind_users: KindUsers::default(),
            reports: OrdMap::new(),
            clusters: OrdMap::new(),
            cluster_names: OrdSet::new(),
            deletions: OrdMap::new(),
            leftovers: OrdMap::new(),
            possible_leftovers: OrdMap::new(),
            other_deletions: OrdMap::new(),
            providers: Arc::default(),
            malformed: OrdMap::new(),
            live_read: None,
            inspects_workloads: false,
            workloads: OrdMap::new(),
            summary: OnceLock::new(),
        }
    }

    /// Replaces or removes one tree's report.
    pub(super) fn put(&mut self, id: &TreeId, published: Option<Published>) {
        let name = id.cluster.clone().map(|name| (name, id.namespace.clone()));
        let previous = self.reports.get(id).cloned();
        let next = published.as_ref().map(|published| &published.report);
        let deletions = next.map_or(&[][..], |report| &report.deletions);
        let key = |deletion: &Deletion| (deletion.target.clone(), id.cluster.clone().unwrap_or_default());
        for deletion in previous.iter().flat_map(|previous| &previous.report.deletions) {
            self.deletions.remove(&key(deletion));
        }
        self.deletions.extend(deletions.iter().map(|deletion| (key(deletion), deletion.clone())));
        let cluster = next.and_then(|report| report.cluster.clone());
        match name {
            Some(name) if cluster.is_none() => drop(self.cluster_names.remove(&name)),
            Some(name) if !self.cluster_names.contains(&name) => drop(self.cluster_names.insert(name)),
            _ => {}
        }
        set(&mut self.clusters, id, cluster);
        set(&mut self.leftovers, id, next.and_then(|report| report.leftovers.clone()));
        set(&mut self.possible_leftovers, id, next.filter(|report| report.may_have_leftovers).map(drop));
        set(&mut self.reports, id, published.map(Arc::new));
        self.drop_outdated_workloads(id);
    }

    pub fn is_ready(&self) -> bool {
        self.ready
    }

    /// Where the API server serves a kind.
    pub fn resource(&self, kind: &GroupKind) -> Option<Resource> {
        Resource::of(kind, &self.catalog)
    }

    pub fn report(&self, id: &TreeId) -> Option<&Arc<Published>> {
        self.reports.get(id)
    }

    pub fn reports(&self) -> impl Iterator<Item = (&TreeId, &Arc<Published>)> {
        self.reports.iter()
    }

    /// The namespaces that have a cluster or what is left of one.
    pub fn namespaces(&self) -> impl Iterator<Item = &Text> {
        let first_from = |namespace: Text| {
            self.reports.get_next(&TreeId { namespace, cluster: None }).map(|(id, _)| &id.namespace)
        };
        std::iter::successors(first_from(Text::default()), move |namespace| {
            first_from(format!("{namespace}\0").into())
        })
    }

    /// Why we cannot even find out which kinds there are.
    pub(super) fn start_failure(&self) -> Option<&Gap> {
        let coverage = self.catalog.coverage(&Scope::all(&CRD)).filter(|coverage| !coverage.listed)?;
        coverage.gap.as_ref().filter(|gap| gap.reason != GapReason::Listing)
    }

    pub fn require_ready(&self) -> Result<()> {
        if self.ready {
            return Ok(());
        }
        match self.start_failure() {
            Some(gap) => Err(Code::CannotTell.because(gap.message.clone())),
            None => Err(Code::CannotTell
                .because("the first list from the API server has not finished; try again shortly")),
        }
    }

    /// Fails unless a kind has been listed in this namespace, or in every one that we read. With
    /// `current` it must also be watched now, as it must be before we say that an object is not there.
    pub(super) fn require_listed(
        &self,
        kind: &GroupKind,
        namespace: Option<&Text>,
        name: Option<&Text>,
        current: bool,
    ) -> Result<()> {
        self.require_ready()?;
        let scope = Scope { kind: kind.clone(), namespace: namespace.cloned(), name: name.cloned() };
        let parts = || {
            self.catalog
                .coverages()
                .iter()
                .filter(|(part, _)| part.kind == *kind && part.name.is_none() && namespace.is_none())
        };
        let coverages: Vec<_> = self
            .catalog
            .coverage(&scope)
            .map_or_else(|| parts().map(|(_, coverage)| coverage).collect(), |coverage| vec![coverage]);
        let doubted = coverages.iter().find_map(|coverage| {
            Some((coverage.stale_since(), coverage.gap.as_ref().filter(|_| current || !coverage.listed)?))
        });
        let place = namespace.map_or(String::new(), |namespace| format!(" in namespace {namespace}"));
        let message = match (doubted, self.catalog.absence(&scope)) {
            (Some((Some(since), gap)), _) => format!("our view of {kind}{place} has been stale since {since}: {}", gap.message),
            (Some((None, gap)), _) => format!("cannot read {kind}{place}: {}", gap.message),
            _ if !coverages.is_empty() => return Ok(()),
            (_, Lookup::Unobserved(gap)) => format!("cannot read {kind}{place}: {}", gap.message),
            _ if *kind == *CLUSTER => "Cluster API is not installed: there is no CRD clusters.cluster.x-k8s.io. \
                                       Point capi-status at a management cluster, with --context or --kubeconfig"
                .into(),
            _ => format!("there is no CRD for {kind}"),
        };
        Err(Code::CannotTell.because(message))
    }
}

fn set<V: Clone>(map: &mut OrdMap<TreeId, V>, id: &TreeId, value: Option<V>) {
    match value {
        Some(value) => drop(map.insert(id.clone(), value)),
        None if map.contains_key(id) => drop(map.remove(id)),
        None => {}
    }
}
