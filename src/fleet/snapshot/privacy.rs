//! Keeps what other namespaces hold out of one namespace's snapshot.

use std::{collections::BTreeSet, sync::Arc};

use super::Coverages;
use crate::domain::{
    object::{Class, Link, Object, ObjectRef, SECRET, Text},
    store::Scope,
};

/// Of an identity or a class in another namespace, a tenant's answers show only that it resolves.
pub fn redact(object: &mut Arc<Object>) {
    let is_of_platform = matches!(
        object.class,
        Class::Crd
            | Class::Deployment
            | Class::Webhooks
            | Class::EndpointSlice
            | Class::Namespace
            | Class::LogEntry
    );
    let object = Arc::make_mut(object);
    object.owners = Default::default();
    if !is_of_platform {
        (object.labels, object.annotations, object.standard, object.legacy) = Default::default();
        // Answers name the whole chain of cluster-scoped identities.
        let is_kept = |link: &&Link| object.id.namespace.is_none() || link.target.is(&SECRET);
        object.links = object.links.iter().filter(is_kept).cloned().collect();
    }
}

/// An identity in another namespace names a Secret that this namespace's answers never show. A stand-in name gives
/// the same answers.
pub fn hide_foreign_secrets(namespace: &Text, objects: &mut [Arc<Object>], coverage: &mut Coverages) {
    let is_foreign = |id: &ObjectRef| id.namespace.as_ref().is_some_and(|other| other != namespace);
    let (mut hidden, mut shown) = (BTreeSet::new(), BTreeSet::new());
    for object in objects.iter() {
        let named = object.links.iter().map(|link| link.target.clone());
        let secrets = named.filter(|id| id.is(&SECRET) && is_foreign(id));
        if is_foreign(&object.id) { hidden.extend(secrets) } else { shown.extend(secrets) }
    }
    for (number, secret) in hidden.difference(&shown).enumerate() {
        let stand_in = SECRET.named(Some("hidden".into()), format!("hidden-{number}").into());
        if let Some(known) = coverage.remove(&Scope::only(secret)) {
            coverage.insert(Scope::only(&stand_in), known);
        }
        for object in objects.iter_mut() {
            if object.id == *secret {
                // Its labels and owners could give the name away.
                let object = Arc::make_mut(object);
                (object.id, object.labels, object.owners) =
                    (stand_in.clone(), Default::default(), Default::default());
            }
            if object.links.iter().any(|link| link.target == *secret) {
                let links = Arc::make_mut(object).links.iter_mut().filter(|link| link.target == *secret);
                links.for_each(|link| link.target = stand_in.clone());
            }
        }
    }
}
