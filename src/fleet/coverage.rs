//! What we can see, for callers.

use async_graphql::SimpleObject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{View, Visible};
use crate::domain::{
    object::ObjectRef,
    store::{Coverage, GapReason, Scope},
};

/// How well we see one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct KindCoverage {
    /// Such as Machine.
    pub kind: String,
    /// Such as cluster.x-k8s.io.
    pub api_group: String,
    /// The API version that we read. Null for a file without the CRD.
    pub version: Option<String>,
    /// Null for all namespaces.
    pub namespace: Option<String>,
    /// It is fully listed, and changes reach us.
    pub current: bool,
    /// It was listed at some time. If it is not current, answers show its last known state.
    pub listed: bool,
    /// When it became current, or stopped being so.
    pub since: Timestamp,
    /// Why it is not current. Null if it is.
    pub reason: Option<GapReason>,
    /// The cause and the fix. Null if it is current.
    pub message: Option<String>,
    /// Its objects that we could decode only in part.
    pub malformed: Vec<MalformedObject>,
}

/// An object with a field of an unexpected shape. Its other fields count as usual.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct MalformedObject {
    /// Which one.
    pub object: ObjectRef,
    /// Which field.
    pub message: String,
}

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
