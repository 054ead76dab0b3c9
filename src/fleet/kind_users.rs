//! Which namespaces use each kind that we read only because something refers to it.
//!
//! A problem with such a kind concerns only those namespaces, and we stop reading it when there are none.

use imbl::{HashMap, OrdMap};

use super::ReadLimits;
use crate::domain::object::{GroupKind, LinkRole, Object, Text};

/// By kind and namespace, how many references to the kind and objects of it there are. The objects count so that
/// we still see what is left behind when the last reference has gone. `None` is for a cluster-scoped referrer.
#[derive(Clone, Default)]
pub struct KindUsers(OrdMap<GroupKind, HashMap<Option<Text>, usize>>);

impl KindUsers {
    /// Notes that an object has changed. Returns whether its namespace has begun or ceased to use a kind.
    pub fn replace(&mut self, limits: &ReadLimits, previous: Option<&Object>, next: Option<&Object>) -> bool {
        let mut changed = false;
        for (kind, namespace) in next.into_iter().flat_map(|object| uses(limits, object)) {
            let count = self.0.entry(kind).or_default().entry(namespace).or_default();
            changed |= *count == 0;
            *count += 1;
        }
        for (kind, namespace) in previous.into_iter().flat_map(|object| uses(limits, object)) {
            let counts = &mut self.0[&kind];
            counts[&namespace] -= 1;
            if counts[&namespace] == 0 {
                changed = true;
                counts.remove(&namespace);
                if counts.is_empty() {
                    self.0.remove(&kind);
                }
            }
        }
        changed
    }

    pub fn is_used(&self, kind: &GroupKind) -> bool {
        self.0.contains_key(kind)
    }

    /// Whether the kind matters to any of the chosen namespaces. A kind that we always read matters to all.
    pub fn concerns(&self, kind: &GroupKind, is_chosen: impl Fn(&Text) -> bool) -> bool {
        let Some(counts) = self.0.get(kind) else { return true };
        counts.keys().any(|namespace| namespace.as_ref().is_none_or(&is_chosen))
    }
}

fn uses(limits: &ReadLimits, object: &Object) -> impl Iterator<Item = (GroupKind, Option<Text>)> {
    let referenced =
        object.links.iter().filter(|link| link.role != LinkRole::Subject).map(|link| &link.target);
    let own = object.id.namespace.is_some().then_some(&object.id);
    let kinds = referenced.chain(own).map(|id| id.group_kind());
    kinds
        .filter(|kind| !kind.is_built_in() && !limits.always_reads(kind))
        .map(|kind| (kind, object.id.namespace.clone()))
}
