//! Which kinds exist, and how well we see each of them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use foldhash::HashMap;
use jiff::Timestamp;

use super::{
    coverage::{Coverage, Gap},
    lookup::Lookup,
    scope::Scope,
};
use crate::domain::object::{CORE_GROUP, CRD, CrdSpec, GroupKind, Object, ObjectRef, Text};

const SHORT_NAMES: [(&str, &str); 9] = [
    ("Cluster", "cl"),
    ("ClusterClass", "cc"),
    ("KubeadmControlPlane", "kcp"),
    ("Machine", "ma"),
    ("MachineDeployment", "md"),
    ("MachineHealthCheck", "mhc"),
    ("MachineHealthCheck", "mhcs"),
    ("MachinePool", "mp"),
    ("MachineSet", "ms"),
];

#[derive(Clone, Debug)]
pub struct Catalog {
    crds: HashMap<GroupKind, Arc<Object>>,
    coverages: HashMap<Scope, Coverage>,
    /// The part of `coverages` that is not current, which is usually empty.
    gaps: BTreeMap<Scope, Coverage>,
    /// The gap for whatever no scope covers.
    unread: Gap,
}

impl Catalog {
    pub fn new(unread: Gap) -> Self {
        Self { crds: HashMap::default(), coverages: HashMap::default(), gaps: BTreeMap::new(), unread }
    }

    pub(super) fn set_crd(&mut self, kind: GroupKind, crd: Option<Arc<Object>>) {
        match crd {
            Some(crd) => self.crds.insert(kind, crd),
            None => self.crds.remove(&kind),
        };
    }

    pub(super) fn set_coverage(&mut self, scope: &Scope, coverage: Option<Coverage>) {
        self.gaps.remove(scope);
        self.coverages.remove(scope);
        if let Some(coverage) = coverage {
            if coverage.gap.is_some() {
                self.gaps.insert(scope.clone(), coverage.clone());
            }
            self.coverages.insert(scope.clone(), coverage);
        }
    }

    /// What it means that we hold nothing in a scope.
    pub fn absence(&self, scope: &Scope) -> Lookup<'_> {
        let has_all_crds =
            || self.coverage(&Scope::all(&CRD)).is_some_and(|coverage| coverage.doubt().is_none());
        match self.coverage(scope) {
            Some(coverage) => coverage.doubt().map_or(Lookup::Absent, Lookup::Unobserved),
            None if !scope.kind.is_built_in() && self.crd(&scope.kind).is_none() && has_all_crds() => {
                Lookup::NotInstalled
            }
            None => Lookup::Unobserved(&self.unread),
        }
    }

    /// The reference without its namespace, if its kind is cluster-scoped.
    pub fn scoped(&self, id: &ObjectRef) -> ObjectRef {
        let namespaced = self.crd_spec(&id.group_kind()).is_none_or(CrdSpec::is_namespaced);
        if namespaced { id.clone() } else { ObjectRef { namespace: None, ..id.clone() } }
    }

    /// The coverage of this scope, or of a wider one.
    pub fn coverage(&self, scope: &Scope) -> Option<&Coverage> {
        let wider = |namespace| self.coverages.get(&Scope::within(&scope.kind, namespace));
        self.coverages.get(scope).or_else(|| wider(scope.namespace.clone())).or_else(|| wider(None))
    }

    pub fn coverages(&self) -> &HashMap<Scope, Coverage> {
        &self.coverages
    }

    pub fn gaps(&self) -> &BTreeMap<Scope, Coverage> {
        &self.gaps
    }

    /// The earliest time since which any of the chosen scopes has been stale.
    pub fn stale_since(&self, matters: impl Fn(&Scope) -> bool) -> Option<Timestamp> {
        self.gaps
            .iter()
            .filter(|(scope, _)| matters(scope))
            .filter_map(|(_, coverage)| coverage.stale_since())
            .min()
    }

    /// The kinds that we read.
    pub fn kinds(&self) -> BTreeSet<&GroupKind> {
        self.coverages.keys().map(|scope| &scope.kind).collect()
    }

    pub fn crds(&self) -> impl Iterator<Item = &CrdSpec> {
        self.crds.values().filter_map(|crd| crd.crd())
    }

    pub fn crd(&self, kind: &GroupKind) -> Option<&Arc<Object>> {
        self.crds.get(kind)
    }

    pub fn crd_spec(&self, kind: &GroupKind) -> Option<&CrdSpec> {
        self.crd(kind)?.crd()
    }

    /// The custom kinds that a name as kubectl takes it can mean: `Machine`, `machines`, `ma`,
    /// `machine.cluster.x-k8s.io`. Cluster API's own kind wins over others of the same name.
    pub fn kinds_named(&self, name: &str) -> Vec<GroupKind> {
        let (name, group) = name.split_once('.').map_or((name, None), |(name, group)| (name, Some(group)));
        let is_meant = |kind: &&GroupKind| {
            let is_in_group = !kind.is_built_in() && group.is_none_or(|group| kind.group == group);
            is_in_group && self.names_of(kind).iter().any(|known| known.eq_ignore_ascii_case(name))
        };
        let kinds: Vec<_> = self.kinds().into_iter().filter(is_meant).cloned().collect();
        match kinds.iter().find(|kind| kind.group == CORE_GROUP) {
            Some(core) => vec![core.clone()],
            None => kinds,
        }
    }

    /// A kind's name, its plural and its short names. A dump may have no CRD to give them.
    fn names_of(&self, kind: &GroupKind) -> Vec<Text> {
        let mut names = vec![kind.kind.clone()];
        match self.crd_spec(kind) {
            Some(spec) => names.extend(spec.names.short_names.iter().chain([&spec.names.plural]).cloned()),
            None => {
                let short =
                    SHORT_NAMES.iter().filter(|(long, _)| kind.is_cluster_api() && kind.kind == *long);
                names.extend(short.map(|&(_, short)| short.into()));
                names.push(
                    format!("{}{}", kind.kind, if kind.kind.ends_with('s') { "es" } else { "s" }).into(),
                );
            }
        }
        names
    }
}
