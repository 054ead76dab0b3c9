//! One thing that a controller needs and that is not there.

use crate::domain::{
    answer::Remedy,
    diagnosis::subject::Subject,
    object::ObjectRef,
    store::{GapReason, Lookup},
};

/// One thing that is gone.
pub struct Missing {
    /// For the message: "its Cluster prod is gone".
    pub what: String,
    pub id: ObjectRef,
    /// The object that names it, if that is not the subject.
    pub referrer: Option<ObjectRef>,
    /// It is needed for certain, so waiting will not help.
    pub certain: bool,
    pub reason: &'static str,
    pub restore: Remedy,
}

impl Missing {
    pub fn gone(noun: &str, id: &ObjectRef, certain: bool) -> Self {
        let restore = Remedy::new(format!("Restore {} from a backup, under the same name.", id.qualified()));
        Self {
            what: format!("its {noun}{id} is gone"),
            id: id.clone(),
            referrer: None,
            certain,
            reason: "MissingReference",
            restore,
        }
    }
}

pub fn is_gone(subject: Subject, id: &ObjectRef) -> bool {
    matches!(subject.context.index.lookup(id), Lookup::Absent)
}

pub fn may_be_gone(subject: Subject, id: &ObjectRef) -> bool {
    is_gone(subject, id) || is_absent_from_dump(subject, id)
}

/// A dump without CRDs does not say which kinds were asked for. If it has this provider's other objects
/// from the namespace, it would most likely have had this one too. A single pasted object proves nothing.
pub fn is_absent_from_dump(subject: Subject, id: &ObjectRef) -> bool {
    let (context, object) = (subject.context, subject.object);
    let is_unread =
        matches!(context.index.lookup(id), Lookup::Unobserved(gap) if gap.reason == GapReason::NotRead);
    if !is_unread || id.is_built_in() || id.namespace != object.id.namespace {
        return false;
    }
    let mut members = context.tree.entries.iter().map(|entry| &entry.object.id);
    let has_several_kinds = context.tree.entries.iter().any(|entry| entry.object.id.kind != object.id.kind);
    has_several_kinds && members.any(|member| is_same_provider(member, id))
}

/// Providers share Cluster API's groups, and differ in how their kinds begin: AWSCluster and AWSMachine.
fn is_same_provider(a: &ObjectRef, b: &ObjectRef) -> bool {
    let brand = |id: &ObjectRef| {
        let end = ["Managed", "Cluster", "Machine", "ControlPlane"]
            .iter()
            .filter_map(|word| id.kind.find(word))
            .min();
        id.kind[..end.unwrap_or(id.kind.len())].to_string()
    };
    a.group_kind().is_cluster_api() == b.group_kind().is_cluster_api() && brand(a) == brand(b)
}
