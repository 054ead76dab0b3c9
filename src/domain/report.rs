//! Everything that we say about one cluster, computed in one go.

use std::sync::Arc;

use async_graphql::SimpleObject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    cluster::Cluster,
    deletion::{Cause, Deletion},
    diagnose,
    family::{Family, Role},
    ids::{FamilyId, ObjectRef},
    index::Index,
    member::{Member, ObjectStatus},
    scene::{Clock, Notes, Scene},
    sight::Lookup,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub family: Arc<Family>,
    pub cluster: Option<Arc<Cluster>>,
    pub deletions: Vec<Arc<Deletion>>,
    pub leftovers: Option<Arc<Leftovers>>,
}

/// What still exists of a Cluster that is gone. The servers among it keep running and billing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Leftovers {
    /// The name of the Cluster that is gone.
    pub cluster: String,
    /// Its namespace.
    pub namespace: String,
    /// Every object that is left, each after its parent.
    pub objects: Vec<Leftover>,
    /// The deletions under way among them.
    pub deletions: Vec<Arc<Deletion>>,
    /// Null while our view is current; else when we lost sight of something this answer rests on.
    pub stale_since: Option<Timestamp>,
}

/// One object that has outlived its Cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Leftover {
    /// Which one.
    pub object: ObjectRef,
    /// The part that it played.
    pub role: Role,
    /// Its deletionTimestamp. Null if nothing has deleted it yet.
    pub deleting_since: Option<Timestamp>,
}

impl Report {
    /// `None` if nothing is left of the family.
    pub fn new(index: &Index, id: &FamilyId, clock: Clock) -> Option<(Self, Notes)> {
        let family = Arc::new(Family::gather(index, id));
        family.nodes.first()?;
        let scene = Scene::new(index, &family, clock);
        let deletions: Vec<_> = diagnose::targets(&scene)
            .into_iter()
            .filter_map(|at| diagnose::deletion(&scene, at))
            .map(Arc::new)
            .collect();
        let cluster = Cluster::new(&scene, &family, &deletions).map(Arc::new);
        let leftovers = leftovers(&scene, &deletions).map(Arc::new);
        let notes = scene.into_notes();
        Some((Self { family, cluster, deletions, leftovers }, notes))
    }

    /// One member, diagnosed with itself as the target.
    pub fn object(&self, index: &Index, id: &ObjectRef, clock: Clock) -> Option<ObjectStatus> {
        let at = self.family.position(id)?;
        let scene = Scene::new(index, &self.family, clock);
        let published = self
            .deletions
            .iter()
            .find(|deletion| deletion.target == *id)
            .map(|deletion| Deletion::clone(deletion));
        let deleting = published.or_else(|| diagnose::deletion(&scene, at));
        Some(ObjectStatus { member: Member::at(&self.family, at), deleting, stale_since: scene.stale_since })
    }
}

fn leftovers(scene: &Scene, deletions: &[Arc<Deletion>]) -> Option<Leftovers> {
    let cluster =
        scene.family.id.cluster_ref().filter(|id| matches!(scene.index.lookup(id), Lookup::Absent))?;
    // The members of a new cluster can arrive before the Cluster does.
    scene.believes(scene.object(0), Cause::MissingReference, Some(&cluster)).then(|| Leftovers {
        cluster: cluster.name.to_string(),
        namespace: scene.family.id.namespace.to_string(),
        objects: Leftover::all(scene.family).collect(),
        deletions: deletions.to_vec(),
        stale_since: scene.stale_since,
    })
}

impl Leftover {
    pub fn all(family: &Family) -> impl Iterator<Item = Self> {
        let nodes = family.nodes.iter().filter(|node| !node.object.rules.inventory);
        nodes.map(|node| Self {
            object: node.object.id.clone(),
            role: node.role,
            deleting_since: node.object.deleted,
        })
    }
}
