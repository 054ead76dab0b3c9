//! Deletions that belong to no cluster, and that a teardown can still hang on.

use async_graphql::SimpleObject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    remedy::{Remedy, command, kubectl},
    wording::{named, one_line},
};
use crate::domain::object::{Class, Object, ObjectRef, Text};

/// A Namespace, or an installer's object such as a CoreProvider, that is being deleted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct OtherDeletion {
    /// What is being deleted.
    pub target: ObjectRef,
    /// Its deletionTimestamp.
    pub since: Timestamp,
    /// What holds it: its finalizers, and what a Namespace reports of its content.
    pub message: String,
    /// Where to look.
    pub remedies: Vec<Remedy>,
}

impl OtherDeletion {
    /// `None` for any other kind, and for an object that is not being deleted.
    pub fn of(object: &Object) -> Option<Self> {
        let since = object.deleted?;
        let mut holds = Vec::new();
        if !object.finalizers.is_empty() {
            holds.push(format!(
                "held by {}",
                named("finalizer", object.finalizers.iter().map(|it| &*it.name))
            ));
        }
        let remedy = match object.class {
            Class::Namespace => {
                // Each of a Namespace's conditions is true while something keeps it from going.
                let obstacles = object.standard.iter().chain(&object.legacy).filter(|it| it.is_true());
                holds.extend(obstacles.map(|it| one_line(it.message())));
                let kinds =
                    command(["kubectl", "api-resources", "--verbs=list", "--namespaced", "-o", "name"]);
                let get =
                    command(["kubectl", "-n", &object.id.name, "get", "--ignore-not-found", "-o", "name"]);
                Remedy::new(
                    "List what is still in it, and check that the controller behind each finalizer runs.",
                )
                .run(format!("{get} \"$({kinds} | paste -s -d , -)\""))
            }
            Class::Installation => Remedy::new(
                "Check that its installer still runs, and install it again if it was removed first. \
                 Only the installer removes the provider's components and then the finalizer.",
            )
            .run(kubectl("describe", &object.id, &[])),
            _ => return None,
        };
        let message = if holds.is_empty() { "nothing says what holds it".into() } else { holds.join("; ") };
        Some(Self { target: object.id.clone(), since, message, remedies: vec![remedy] })
    }

    /// The namespace whose readers may see it.
    pub fn namespace(&self) -> &Text {
        self.target.namespace.as_ref().unwrap_or(&self.target.name)
    }
}
