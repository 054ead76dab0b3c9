//! Every object that we know, with the relations between them and how well we see each kind.

use std::{ops::Deref, sync::Arc};

use foldhash::{HashMap, HashSet};

use super::{
    catalog::Catalog,
    coverage::{Coverage, Gap},
    lookup::Lookup,
    scope::Scope,
    sharded_map::ShardedMap,
    tree_id::TreeId,
};
use crate::domain::object::{CLUSTER, Class, GroupKind, Object, ObjectRef, Text, facts};

/// How an object points at another one, which need not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// It has that Cluster's name in its label or spec.
    Labelled,
    OwnedBy,
    RefersTo,
}

type ByName = ShardedMap<(Option<Text>, Text), Arc<Object>>;

/// A clone is cheap at any size.
#[derive(Clone)]
pub struct Index {
    by_kind: Arc<HashMap<GroupKind, ByName>>,
    by_target: ShardedMap<(Relation, ObjectRef), Vec<Arc<Object>>>,
    /// Deleting objects that name no cluster, by namespace.
    unlabelled_deleting: ShardedMap<Text, HashSet<ObjectRef>>,
    catalog: Arc<Catalog>,
}

impl Deref for Index {
    type Target = Catalog;

    fn deref(&self) -> &Catalog {
        &self.catalog
    }
}

impl Index {
    pub fn new(unread: Gap) -> Self {
        Self {
            by_kind: Arc::default(),
            by_target: ShardedMap::default(),
            unlabelled_deleting: ShardedMap::default(),
            catalog: Arc::new(Catalog::new(unread)),
        }
    }

    /// Adds or replaces an object, and returns the record that it replaces.
    pub fn insert(&mut self, object: Arc<Object>) -> Option<Arc<Object>> {
        let previous = self.remove(&object.id);
        for key in relations(&object) {
            self.by_target
                .shard_mut(&key)
                .entry(key)
                .or_insert_with(|| Vec::with_capacity(1))
                .push(object.clone());
        }
        if let Some(spec) = object.crd() {
            Arc::make_mut(&mut self.catalog).set_crd(spec.kind(), Some(object.clone()));
        }
        let id = &object.id;
        if let Some(namespace) = id.namespace.as_ref()
            && is_unlabelled_deleting(&object)
        {
            let by_namespace = self.unlabelled_deleting.shard_mut(namespace);
            by_namespace.entry(namespace.clone()).or_default().insert(id.clone());
        }
        let name = (id.namespace.clone(), id.name.clone());
        let by_name = Arc::make_mut(&mut self.by_kind).entry(id.group_kind()).or_default();
        by_name.shard_mut(&name).insert(name, object);
        previous
    }

    pub fn remove(&mut self, id: &ObjectRef) -> Option<Arc<Object>> {
        let name = (id.namespace.clone(), id.name.clone());
        let object =
            Arc::make_mut(&mut self.by_kind).get_mut(&id.group_kind())?.shard_mut(&name).remove(&name)?;
        for key in relations(&object) {
            let by_target = self.by_target.shard_mut(&key);
            if let Some(sources) = by_target.get_mut(&key) {
                sources.retain(|source| !Arc::ptr_eq(source, &object));
                if sources.is_empty() {
                    by_target.remove(&key);
                }
            }
        }
        if let Some(spec) = object.crd() {
            Arc::make_mut(&mut self.catalog).set_crd(spec.kind(), None);
        }
        if let Some(namespace) = &id.namespace
            && let by_namespace = self.unlabelled_deleting.shard_mut(namespace)
            && let Some(deleting) = by_namespace.get_mut(namespace)
            && deleting.remove(id)
            && deleting.is_empty()
        {
            by_namespace.remove(namespace);
        }
        Some(object)
    }

    pub fn set_coverage(&mut self, scope: &Scope, coverage: Option<Coverage>) {
        Arc::make_mut(&mut self.catalog).set_coverage(scope, coverage);
    }

    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    /// A reference does not say whether its target is cluster-scoped, so both are tried.
    pub fn get(&self, id: &ObjectRef) -> Option<&Arc<Object>> {
        let by_name = self.by_kind.get(&id.group_kind())?;
        by_name
            .get(&(id.namespace.clone(), id.name.clone()))
            .or_else(|| by_name.get(&(None, id.name.clone())))
    }

    pub fn lookup(&self, id: &ObjectRef) -> Lookup<'_> {
        self.get(id).map_or_else(|| self.absence(&Scope::only(&self.scoped(id))), Lookup::Found)
    }

    /// The objects that point at `target`, in no particular order.
    pub fn related(&self, relation: Relation, target: &ObjectRef) -> &[Arc<Object>] {
        self.by_target.get(&(relation, target.clone())).map_or(&[], Vec::as_slice)
    }

    /// In no particular order.
    pub fn of_kind<'a>(&'a self, kind: &GroupKind) -> impl Iterator<Item = &'a Arc<Object>> + use<'a> {
        self.by_kind.get(kind).into_iter().flat_map(ShardedMap::values)
    }

    pub fn objects(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.by_kind.values().flat_map(ShardedMap::values)
    }

    pub fn unlabelled_deleting(&self, namespace: &Text) -> impl Iterator<Item = &Arc<Object>> {
        self.unlabelled_deleting.get(namespace).into_iter().flatten().filter_map(|id| self.get(id))
    }

    /// The Events about an object, oldest first. Those about an earlier object of the same name are left out.
    pub fn events(&self, object: &Object) -> Vec<&Object> {
        let about_it = |event: &&Object| {
            event.class == Class::Event
                && event
                    .fact(facts::EVENT_SUBJECT_UID)
                    .is_none_or(|uid| *uid == object.uid || object.uid.is_empty())
        };
        let mut events: Vec<_> =
            self.related(Relation::RefersTo, &object.id).iter().map(|e| &**e).filter(about_it).collect();
        events.sort_by_cached_key(|event| (event.event_time(), event.id.name.clone()));
        events
    }

    /// What logs say about an object, in no particular order.
    pub fn log_entries<'a>(&'a self, id: &ObjectRef) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.related(Relation::RefersTo, id)
            .iter()
            .map(|entry| &**entry)
            .filter(|entry| entry.class == Class::LogEntry)
    }

    /// The tree that an object is shown in: the one that it names, else the first that has it.
    pub fn tree_of(&self, object: &Object) -> Option<TreeId> {
        let named = object.id.namespace.clone().zip(object.cluster.clone());
        named
            .map(|(namespace, cluster)| TreeId::new(namespace, cluster))
            .or_else(|| self.trees_of(object).into_iter().next())
    }

    /// The trees that an object can be a member of: those that it, its owners or its parents name.
    pub fn trees_of(&self, object: &Object) -> Vec<TreeId> {
        let (Some(namespace), true) = (&object.id.namespace, object.class.can_be_member()) else {
            return Vec::new();
        };
        let mut clusters = Vec::new();
        let mut seen = HashSet::default();
        let mut pending = vec![object];
        while let Some(object) = pending.pop() {
            if !seen.insert(&object.id) {
                continue;
            }
            clusters.extend(object.cluster.clone());
            let follows_owner = object.cluster.is_none() && !object.rules.inventory;
            match object.owners.first() {
                _ if !follows_owner => {}
                Some(owner) if owner.id.is(&CLUSTER) => clusters.push(owner.id.name.clone()),
                Some(owner) => pending.extend(self.get(&owner.id).map(|owner| &**owner)),
                None => {}
            }
            let is_parent = |parent: &&Arc<Object>| parent.children().any(|link| link.target == object.id);
            pending.extend(
                self.related(Relation::RefersTo, &object.id).iter().filter(is_parent).map(|parent| &**parent),
            );
        }
        clusters.sort();
        clusters.dedup();
        clusters.into_iter().map(|cluster| TreeId::new(namespace.clone(), cluster)).collect()
    }
}

fn is_unlabelled_deleting(object: &Object) -> bool {
    object.class.can_be_member() && object.is_deleting() && object.cluster.is_none()
}

fn relations(object: &Object) -> impl Iterator<Item = (Relation, ObjectRef)> {
    let cluster = object.cluster.clone().map(|name| CLUSTER.named(object.id.namespace.clone(), name));
    let owners = if object.class.can_be_member() { &*object.owners } else { &[] };
    let labelled = cluster.map(|cluster| (Relation::Labelled, cluster));
    labelled
        .into_iter()
        .chain(owners.iter().map(|owner| (Relation::OwnedBy, owner.id.clone())))
        .chain(object.links.iter().map(|link| (Relation::RefersTo, link.target.clone())))
}
