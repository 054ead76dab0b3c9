//! What a live source has to read, worked out from the CRDs, the references and the diagnoses.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::kind_users::KindUsers;
use crate::domain::{
    diagnosis::Absence,
    object::{
        CRD, Class, DEPLOYMENT, EVENT, GroupKind, MUTATING_WEBHOOKS, NAMESPACE, Text, VALIDATING_WEBHOOKS,
    },
    providers::ProviderTable,
    store::{Catalog, Scope, TreeId},
};

/// What a live source may read.
#[derive(Clone, Debug)]
pub struct ReadLimits {
    /// Where clusters are; empty for all namespaces.
    pub namespaces: Vec<Text>,
    /// Only this Cluster will be asked about, so the bulk of its neighbours need not be read.
    pub only_cluster: Option<Text>,
    /// Also read what lies outside them: controllers, webhooks, identities and ClusterClasses.
    pub shared: bool,
    /// Look up whether the Secrets that a diagnosis depends on exist.
    pub secrets: bool,
    /// Read the log of a controller whose object gives no reason.
    pub logs: bool,
    pub table: Arc<ProviderTable>,
}

/// What the source should be doing now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadPlan {
    /// A scope with a name is looked up from time to time; the others are watched.
    pub reads: BTreeMap<Scope, PlannedRead>,
    /// To be confirmed by live reads, so that the first answers need not wait out the hold.
    pub absences: BTreeSet<Absence>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlannedRead {
    pub resource: Resource,
    /// Changes if the scope is dropped and planned again, so that the source restarts a read whose objects we dropped.
    pub serial: u64,
}

/// Where the API server serves a kind.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub kind: GroupKind,
    pub version: Text,
    pub plural: Text,
}

impl Resource {
    /// `None` for a kind without a CRD, and for a built-in one that no diagnosis reads.
    pub fn of(kind: &GroupKind, catalog: &Catalog) -> Option<Self> {
        let (version, plural) = match Class::of(kind) {
            Class::Unrelated => return None,
            _ if kind.is_built_in() => ("v1".into(), format!("{}s", kind.kind.to_lowercase()).into()),
            _ => catalog
                .crd_spec(kind)
                .and_then(|spec| Some((spec.version()?.clone(), spec.names.plural.clone())))?,
        };
        Some(Self { kind: kind.clone(), version, plural })
    }
}

impl ReadLimits {
    /// Whether we watch a custom kind even if nothing refers to it.
    pub fn always_reads(&self, kind: &GroupKind) -> bool {
        kind.is_cluster_api() || Class::of(kind) == Class::Installation || self.table.knows(kind)
    }

    /// A neighbour is seen without its Machines, so what its diagnosis misses or wants read means nothing.
    pub(super) fn is_neighbour(&self, id: &TreeId) -> bool {
        self.only_cluster.as_ref().zip(id.cluster.as_ref()).is_some_and(|(asked, other)| asked != other)
    }

    fn covers(&self, namespace: Option<&Text>) -> bool {
        self.namespaces.is_empty() || namespace.is_some_and(|namespace| self.namespaces.contains(namespace))
    }

    pub(super) fn reads<'a>(
        &self,
        catalog: &Catalog,
        users: &KindUsers,
        wants: impl Iterator<Item = &'a Scope>,
    ) -> BTreeMap<Scope, Resource> {
        let mut scopes = BTreeSet::from([Scope::all(&CRD)]);
        let namespaces = if self.namespaces.is_empty() {
            vec![None]
        } else {
            self.namespaces.iter().cloned().map(Some).collect()
        };
        for spec in catalog.crds() {
            let kind = spec.kind();
            let is_installation = Class::of(&kind) == Class::Installation;
            let is_needed = self.always_reads(&kind) || users.is_used(&kind);
            if kind.is_built_in() || !is_needed {
                continue;
            }
            if spec.is_namespaced() && !is_installation {
                scopes.extend(namespaces.iter().map(|namespace| Scope::within(&kind, namespace.clone())));
            } else if self.shared {
                scopes.insert(Scope::all(&kind));
            }
        }
        if self.shared {
            scopes.extend([&*DEPLOYMENT, &MUTATING_WEBHOOKS, &VALIDATING_WEBHOOKS].map(Scope::all));
            scopes.extend(namespaces.into_iter().map(|name| Scope { name, ..Scope::all(&NAMESPACE) }));
        }
        for want in wants {
            let watched = [want.namespace.clone(), None]
                .into_iter()
                .any(|namespace| scopes.contains(&Scope::within(&want.kind, namespace)));
            let allowed = match Class::of(&want.kind) {
                Class::Secret => self.secrets,
                Class::LogEntry => self.logs,
                Class::EndpointSlice | Class::Custom => true,
                _ => want.kind == *EVENT && want.name.is_none(),
            };
            // The watch of Deployments sees only those with a provider label.
            let is_unlabelled = want.kind == *DEPLOYMENT && want.name.is_some();
            if (is_unlabelled || !watched && allowed) && (self.shared || self.covers(want.namespace.as_ref()))
            {
                scopes.insert(want.clone());
            }
        }
        scopes
            .into_iter()
            .filter_map(|scope| Resource::of(&scope.kind, catalog).map(|resource| (scope, resource)))
            .collect()
    }
}
