//! Which trees have to be diagnosed again after a change.
//!
//! This goes by how objects are connected, and knows no rule. A diagnosis may read its members, their owners, what
//! they refer to (through any chain of references), the Events of all those, what it asked for with `want`, its
//! Namespace, and the CRDs, controllers and webhooks. tests/it/incremental.rs fails if a rule reads anything else.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::View;
use crate::domain::{
    object::{Class, LinkRole, Object, Text},
    providers::trust_depends_on_clusters,
    store::{Index, Relation, Scope, TreeId},
};

#[derive(Default)]
pub struct Touched {
    trees: BTreeSet<TreeId>,
    /// Every tree in these namespaces is touched. `None` stands for all namespaces.
    namespaces: HashSet<Option<Text>>,
    /// Every tree that asked for one of these look-ups is touched.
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
            Class::Crd => {
                self.catalog = true;
                self.everything();
            }
            Class::Deployment | Class::Installation | Class::Webhooks | Class::EndpointSlice => {
                self.everything()
            }
            Class::Cluster if trust_depends_on_clusters(index, object.id.namespace.as_ref()) => {
                self.member(index, object);
                self.everything();
            }
            Class::Namespace => _ = self.namespaces.insert(Some(object.id.name.clone())),
            Class::LogEntry if let Some(log) = Scope::of_log_entry(object) => {
                self.lookups.insert(log);
            }
            Class::LogEntry => self.everything(),
            Class::Event => {
                let subject = object.link(LinkRole::Subject).and_then(|id| index.get(id));
                if let Some(subject) = subject.filter(|subject| subject.class != Class::Event) {
                    self.readers_of(index, subject);
                }
            }
            Class::Secret if index.coverages().contains_key(&Scope::only(&object.id)) => {
                self.lookups.insert(Scope::only(&object.id));
                self.referrers(index, object);
            }
            _ => self.readers_of(index, object),
        }
    }

    pub fn scope(&mut self, scope: &Scope) {
        self.catalog = true;
        let class = Class::of(&scope.kind);
        if class == Class::Event {
            self.namespaces.insert(scope.namespace.clone());
        } else if scope.name.is_some() && !matches!(class, Class::Cluster | Class::Namespace) {
            self.lookups.insert(scope.clone());
        } else {
            self.everything();
        }
    }

    fn readers_of(&mut self, index: &Index, object: &Object) {
        // References to identities and to their Secrets need not give the namespace that they resolve to.
        if object.id.namespace.is_none() || object.class == Class::Secret {
            return self.everything();
        }
        self.member(index, object);
        for dependent in index.related(Relation::OwnedBy, &object.id) {
            self.member(index, dependent);
        }
        self.referrers(index, object);
    }

    fn member(&mut self, index: &Index, object: &Object) {
        self.trees.extend(index.trees_of(object));
        // Any change can make a deleting object lead to a cluster, or stop doing so.
        if let Some(namespace) = &object.id.namespace
            && index.unlabelled_deleting(namespace).next().is_some()
        {
            self.tree(TreeId { namespace: namespace.clone(), cluster: None });
        }
    }

    /// Whatever refers to an object, directly or through shared objects such as identities and ClusterClasses.
    fn referrers(&mut self, index: &Index, object: &Object) {
        let (mut seen, mut pending) = (HashSet::default(), vec![object]);
        while let Some(object) = pending.pop() {
            for referrer in index.related(Relation::RefersTo, &object.id) {
                if referrer.class == Class::Event || !seen.insert(&referrer.id) {
                    continue;
                }
                match referrer.id.namespace {
                    Some(_) => self.member(index, referrer),
                    None => self.everything(),
                }
                let may_be_shared = !referrer.class.is_core();
                if may_be_shared {
                    pending.push(referrer);
                }
            }
        }
    }

    /// A tree that the view does not have yet was touched by name, when its first member arrived.
    pub fn into_trees(mut self, view: &View) -> BTreeSet<TreeId> {
        if !self.namespaces.is_empty() {
            let is_touched = |id: &&TreeId| {
                self.namespaces.contains(&None) || self.namespaces.contains(&Some(id.namespace.clone()))
            };
            self.trees.extend(view.reports.keys().filter(is_touched).cloned());
        }
        self.trees
    }
}
