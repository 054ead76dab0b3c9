//! Tells callers which kinds we read, and whether each is current.

use super::{View, Visible};
use crate::domain::{
    answer::{KindCoverage, MalformedObject},
    object::ObjectRef,
    store::{Coverage, Scope},
};

impl View {
    /// One entry for each watch. Look-ups of single objects show in a blocker's evidence instead.
    pub fn coverage(&self, visible: &Visible) -> Vec<KindCoverage> {
        let is_shown = |scope: &Scope| {
            scope.name.is_none()
                && scope.namespace.as_ref().is_none_or(|namespace| visible.includes(namespace))
        };
        let mut coverages: Vec<_> =
            self.catalog.coverages().iter().filter(|(scope, _)| is_shown(scope)).collect();
        coverages.sort_by_key(|(scope, _)| *scope);
        coverages.into_iter().map(|(scope, coverage)| self.kind_coverage(scope, coverage, visible)).collect()
    }

    fn kind_coverage(&self, scope: &Scope, coverage: &Coverage, visible: &Visible) -> KindCoverage {
        let is_shown = |id: &ObjectRef| match &id.namespace {
            Some(namespace) => visible.covers(scope.namespace.as_ref(), namespace),
            None => *visible == Visible::All,
        };
        let malformed = self.malformed.iter().filter(|(id, _)| id.is(&scope.kind) && is_shown(id));
        KindCoverage {
            kind: scope.kind.kind.to_string(),
            api_group: scope.kind.group.to_string(),
            version: self.resource(&scope.kind).map(|resource| resource.version.to_string()),
            namespace: scope.namespace.as_deref().map(String::from),
            current: coverage.gap.is_none(),
            listed: coverage.listed,
            since: coverage.since,
            reason: coverage.gap.as_ref().map(|gap| gap.reason),
            message: coverage.gap.as_ref().map(|gap| gap.message.clone()),
            malformed: malformed
                .map(|(id, flaw)| MalformedObject { object: id.clone(), message: flaw.to_string() })
                .collect(),
        }
    }
}
