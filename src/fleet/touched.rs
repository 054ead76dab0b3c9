//! Which trees have to be diagnosed again after a change.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::View;
use crate::domain::{
    object::{Class, LinkRole, Object, Text},
    store::{Index, Relation, Scope, TreeId},
};

#[derive(Default)]
pub struct Touched {
    trees: BTreeSet<TreeId>,
    /// Changes to what many trees read. `None` stands for all namespaces.
    namespaces: HashSet<Option<Text>>,
    /// Likewise, for what only deletions read.
    deletions_in: HashSet<Option<Text>>,
    /// Look-ups, which only the deletions that asked for them read.
    pub lookups: BTreeSet<Scope>,
    pub providers: bool,
    pub catalog: bool,
}

impl Touched {
    pub fn tree(&mut self, id: TreeId) {
        self.trees.insert(id);
    }

    pub fn everything(&mut self) {
        self.namespaces.insert(None);
        self.providers = true;
    }

    /// Call it with the record and the index before a change, and again with those after it.
    pub fn object(&mut self, index: &Index, object: &Object) {
        match object.class {
            Class::Crd | Class::Deployment | Class::Installation => {
                self.catalog |= object.class == Class::Crd;
                self.everything();
            }
            Class::Webhooks | Class::EndpointSlice => _ = self.deletions_in.insert(None),
            Class::Namespace => _ = self.namespaces.insert(Some(object.id.name.clone())),
            Class::Event => {
                let subject = object.link(LinkRole::Subject).and_then(|id| index.get(id));
                subject.inspect(|subject| self.member(index, subject));
            }
            Class::Secret if index.coverages().contains_key(&Scope::only(&object.id)) => {
                _ = self.lookups.insert(Scope::only(&object.id));
            }
            // References to identities and to their Secrets need not give the namespace that they resolve to.
            _ if object.id.namespace.is_none() || object.class == Class::Secret => self.everything(),
            _ => {
                self.member(index, object);
                for dependent in index.related(Relation::OwnedBy, &object.id) {
                    self.member(index, dependent);
                }
                self.referrers(index, object);
            }
        }
    }

    pub fn scope(&mut self, scope: &Scope) {
        self.catalog = true;
        match Class::of(&scope.kind) {
            Class::Event => _ = self.deletions_in.insert(scope.namespace.clone()),
            Class::Webhooks | Class::EndpointSlice | Class::Namespace => _ = self.deletions_in.insert(None),
            class if class != Class::Cluster && scope.name.is_some() => {
                _ = self.lookups.insert(scope.clone());
            }
            _ => self.everything(),
        }
    }

    fn member(&mut self, index: &Index, object: &Object) {
        self.trees.extend(index.trees_of(object));
        // Any change can make a deleting object lead to a cluster, or stop doing so.
        let strays = object
            .id
            .namespace
            .as_ref()
            .filter(|namespace| index.unlabelled_deleting(namespace).next().is_some());
        self.trees.extend(strays.map(|namespace| TreeId { namespace: namespace.clone(), cluster: None }));
    }

    /// Whatever refers to an object, directly or through a chain of identities.
    fn referrers(&mut self, index: &Index, object: &Object) {
        let (mut seen, mut pending) = (HashSet::default(), vec![object]);
        while let Some(object) = pending.pop() {
            for referrer in index.related(Relation::RefersTo, &object.id) {
                if referrer.class != Class::Event && seen.insert(&referrer.id) {
                    match referrer.id.namespace {
                        Some(_) => self.member(index, referrer),
                        None => self.everything(),
                    }
                    pending.extend(referrer.link(LinkRole::Credential).map(|_| &**referrer));
                }
            }
        }
    }

    /// Every tree that has a report came to have it by being touched, so the view knows them all.
    pub fn into_trees(mut self, view: &View) -> BTreeSet<TreeId> {
        if !self.namespaces.is_empty() || !self.deletions_in.is_empty() {
            let covers = |set: &HashSet<Option<Text>>, id: &TreeId| {
                set.contains(&None) || set.contains(&Some(id.namespace.clone()))
            };
            let touched = view.reports.iter().filter(|(id, published)| {
                covers(&self.namespaces, id)
                    || !published.report.deletions.is_empty() && covers(&self.deletions_in, id)
            });
            self.trees.extend(touched.map(|(id, _)| id.clone()));
        }
        self.trees
    }
}
