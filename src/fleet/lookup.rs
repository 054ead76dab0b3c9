//! Finds one Cluster or one member. "Not there" is said only of a kind that is listed and current.

use std::{collections::BTreeSet, sync::Arc};

use super::{Code, Fleet, Published, Result, View, Visible};
use crate::domain::{
    answer::ObjectStatus,
    diagnosis::{Clock, Report},
    object::{CLUSTER, GroupKind, NAMESPACE, ObjectRef, Text},
    store::TreeId,
};

/// How many candidates an error lists.
const CANDIDATES: usize = 10;

/// The only match, or an error that lists them.
pub(super) fn only<T>(
    matches: impl Iterator<Item = T>,
    describe: impl Fn(&T) -> String,
    fix: &str,
) -> Result<Option<T>> {
    let mut matches: Vec<T> = matches.take(CANDIDATES + 1).collect();
    if matches.len() <= 1 {
        return Ok(matches.pop());
    }
    let more = if matches.len() > CANDIDATES { ", ..." } else { "" };
    let candidates: Vec<_> = matches.iter().take(CANDIDATES).map(describe).collect();
    Err(Code::Ambiguous.because(format!("several match: {}{more}; {fix}", candidates.join(", "))))
}

impl View {
    /// The one Cluster that matches the name and namespace, either of which may be left out.
    pub fn cluster(
        &self,
        name: Option<&Text>,
        namespace: Option<&Text>,
        visible: &Visible,
    ) -> Result<Option<&Arc<Published>>> {
        self.require_ready()?;
        let describe =
            |id: &TreeId| format!("{}/{}", id.namespace, id.cluster.as_deref().unwrap_or_default());
        let id = match (name, namespace) {
            (Some(name), Some(namespace)) => Some(TreeId::new(namespace.clone(), name.clone())),
            (Some(name), None) => only(self.clusters_named(name, visible), describe, "give the namespace")?,
            (None, _) => only(
                Self::within(&self.clusters, namespace, visible).map(|(id, _)| id.clone()),
                describe,
                "give the name and namespace",
            )?,
        };
        let found =
            id.and_then(|id| self.reports.get(&id)).filter(|published| published.report.cluster.is_some());
        if found.is_none() {
            self.require_listed(&CLUSTER, namespace, name, true)?;
        }
        Ok(found)
    }

    fn clusters_named(&self, name: &Text, visible: &Visible) -> impl Iterator<Item = TreeId> {
        let same_name = self
            .cluster_names
            .range((name.clone(), Text::default())..)
            .take_while(move |(other, _)| other == name);
        same_name
            .filter(|(_, namespace)| visible.includes(namespace))
            .map(|(name, namespace)| TreeId::new(namespace.clone(), name.clone()))
    }
}

impl Fleet {
    /// The reference for a kind as a user typed it, a namespace and a name. The object need not exist.
    pub fn identify(&self, kind: &str, namespace: &Text, name: &Text) -> Result<ObjectRef> {
        let kinds = self.kinds_named(kind)?;
        let index = self.index();
        // Refused by kind, so that access to one namespace does not tell which cluster-scoped objects exist.
        let namespaced =
            kinds.iter().filter(|kind| index.crd_spec(kind).is_none_or(|spec| spec.is_namespaced()));
        let ids: Vec<_> = namespaced.map(|kind| kind.named(Some(namespace.clone()), name.clone())).collect();
        let any_exists = ids.iter().any(|id| index.get(id).is_some());
        let candidates = ids.into_iter().filter(|id| !any_exists || index.get(id).is_some());
        let id = only(candidates, |id| id.group_kind().to_string(), "write the kind as kind.group")?;
        id.ok_or_else(|| {
            Code::BadRequest
                .because(format!("{} is cluster-scoped, so no cluster has one as a member", kinds[0]))
        })
    }

    /// The kinds that a name as kubectl takes it can mean. It is an error if there are none.
    pub fn kinds_named(&self, name: &str) -> Result<Vec<GroupKind>> {
        let view = self.view();
        view.require_ready()?;
        if name.eq_ignore_ascii_case("cluster") {
            return Ok(vec![CLUSTER.clone()]);
        }
        let kinds = view.catalog.kinds_named(name);
        if kinds.is_empty() {
            if !view.catalog.kinds().contains(&*CLUSTER) {
                view.require_listed(&CLUSTER, None, None, false)?;
            }
            return Err(Code::BadRequest.because(format!(
                "{name:?} is not a kind that we read; write a kind of Cluster API or of a provider, such as machine or md"
            )));
        }
        Ok(kinds)
    }

    /// The members with this kind and name, in whichever namespace. A Cluster that is gone counts
    /// while something is left of it.
    pub fn locate(&self, kind: &str, name: &Text, visible: &Visible) -> Result<Vec<ObjectRef>> {
        let kinds = self.kinds_named(kind)?;
        let (view, index) = (self.view(), self.index());
        let namespaces = view.namespaces().filter(|namespace| visible.includes(namespace));
        let ids = namespaces
            .flat_map(|namespace| kinds.iter().map(|kind| kind.named(Some(namespace.clone()), name.clone())));
        let is_there = |id: &ObjectRef| match &id.namespace {
            Some(namespace) if id.is(&CLUSTER) => {
                view.report(&TreeId::new(namespace.clone(), name.clone())).is_some()
            }
            _ => index.get(id).is_some_and(|object| object.id == *id),
        };
        let found: Vec<_> = ids.filter(is_there).collect();
        if found.is_empty() {
            kinds.iter().try_for_each(|kind| view.require_listed(kind, None, None, true))?;
        }
        Ok(found)
    }

    /// The one member with this kind and name among the visible namespaces.
    pub fn locate_one(&self, kind: &str, name: &Text, visible: &Visible) -> Result<Option<ObjectRef>> {
        only(self.locate(kind, name, visible)?.into_iter(), ObjectRef::qualified, "give the namespace")
    }

    /// The namespaces that we read, with or without a Cluster: those that exist, or those that we were given.
    pub fn known_namespaces(&self) -> BTreeSet<Text> {
        let given = self.view().coverage(&Visible::All).into_iter().filter_map(|kind| kind.namespace);
        let index = self.index();
        let existing = index.of_kind(&NAMESPACE).map(|namespace| namespace.id.name.clone());
        existing.chain(given.map(Text::from)).collect()
    }

    /// The tree of an object that exists.
    pub fn tree_of(&self, id: &ObjectRef) -> Option<TreeId> {
        let index = self.index();
        let object = index.get(id)?;
        let strays = || Some(TreeId { namespace: object.id.namespace.clone()?, cluster: None });
        index.tree_of(object).or_else(strays)
    }

    /// One member, with its conditions and its own deletion.
    pub fn object(&self, id: &ObjectRef) -> Result<Option<ObjectStatus>> {
        self.object_in(&self.view(), id)
    }

    pub(super) fn object_in(&self, view: &View, id: &ObjectRef) -> Result<Option<ObjectStatus>> {
        let tree = self.tree_of(id);
        let index = self.index();
        let Some(object) = index.get(id) else {
            // The index can be ahead of the view, but never behind it.
            let view = View { catalog: index.catalog().clone(), ..view.clone() };
            return view
                .require_listed(&id.group_kind(), id.namespace.as_ref(), Some(&id.name), true)
                .map(|()| None);
        };
        let published = tree.as_ref().and_then(|tree| view.report(tree));
        let believes = |absence: &_| published.is_some_and(|published| published.believed.contains(absence));
        let clock = Clock { now: self.now(), stuck_after: self.stuck_after, believes: &believes };
        let status =
            published.and_then(|published| published.report.object(&index, id, clock)).or_else(|| {
                let (not_yet_published, _) = Report::new(&index, tree.as_ref()?, clock)?;
                not_yet_published.object(&index, id, clock)
            });
        status.map(Some).ok_or_else(|| {
            Code::BadRequest.because(format!("{} exists, and belongs to no cluster", object.id))
        })
    }
}
