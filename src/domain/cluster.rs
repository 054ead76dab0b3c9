//! A Cluster, as callers see it.

use std::sync::Arc;

use async_graphql::{ID, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    condition::{Condition, ConditionStatus, initialized},
    deletion::{Deletion, Risk},
    facts,
    family::{Family, Role},
    health::{Health, health},
    object::LinkRole,
    risks::deletion_risks,
    scene::Scene,
};

/// A Cluster API Cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
#[graphql(complex)]
pub struct Cluster {
    /// Its name.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
    /// Tells this Cluster from an earlier or later one of the same name.
    #[schema(value_type = String)]
    pub uid: ID,
    /// When it was created. Null if a file does not say.
    pub created_at: Option<Timestamp>,
    /// It is paused by spec.paused or by annotation, whatever its Paused condition says.
    pub paused: bool,
    /// How the whole cluster is doing.
    pub health: Health,
    /// How many Machines it has.
    pub machine_count: usize,
    /// Its conditions in one list, whichever format they were written in.
    pub conditions: Vec<Condition>,
    /// Its conditions in the v1beta1 format, as written.
    pub legacy_conditions: Vec<Condition>,
    /// Null if it refers to no control plane, or that object is gone.
    pub control_plane: Option<ControlPlane>,
    /// Null without a ClusterClass.
    pub topology: Option<Topology>,
    /// Null unless the Cluster is being deleted.
    pub deleting: Option<Arc<Deletion>>,
    /// The deletions of its members while the Cluster itself stays, as in a scale-down.
    pub member_deletions: Vec<Arc<Deletion>>,
    /// What would block a deletion started now. Of objects that lack the same thing, one of each kind is listed.
    pub deletion_risks: Vec<Risk>,
    /// Null while our view is current; else when we lost sight of something this answer rests on.
    pub stale_since: Option<Timestamp>,
    /// Its members are built from this on request. A client that has read the JSON has none.
    #[serde(skip)]
    #[graphql(skip)]
    pub family: Option<Arc<Family>>,
}

/// A Cluster's control plane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ControlPlane {
    /// Such as KubeadmControlPlane.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// It answered at least once. Null if we cannot tell.
    pub initialized: Option<bool>,
    /// It works now. Null if its provider does not report that, or the report is frozen.
    pub available: Option<bool>,
    /// Its conditions in one list. A KubeadmControlPlane's legacy Available appears as Initialized.
    pub conditions: Vec<Condition>,
    /// Its conditions in the v1beta1 format, as written.
    pub legacy_conditions: Vec<Condition>,
}

/// A Cluster's tie to its ClusterClass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct Topology {
    /// The ClusterClass's name.
    pub class: String,
    /// False with the reason Deleting for the whole of a deletion, whatever the controller last wrote.
    pub reconciled: Option<Condition>,
}

impl Cluster {
    pub fn new(scene: &Scene, family: &Arc<Family>, deletions: &[Arc<Deletion>]) -> Option<Self> {
        let object = family.cluster()?;
        let node = &family.nodes[0];
        let conditions = node.conditions().unified();
        let (deleting, member_deletions) =
            if object.is_deleting() { (deletions.first(), &[][..]) } else { (None, deletions) };
        Some(Self {
            name: object.id.name.to_string(),
            namespace: family.id.namespace.to_string(),
            uid: (*object.uid).into(),
            created_at: object.created_at(),
            paused: node.situation.paused,
            health: health(scene, deletions),
            machine_count: family.nodes.iter().filter(|node| node.role == Role::Machine).count(),
            legacy_conditions: node.conditions().legacy(),
            control_plane: control_plane(scene),
            topology: object.fact(facts::TOPOLOGY_CLASS).map(|class| Topology {
                class: class.to_string(),
                reconciled: conditions
                    .iter()
                    .find(|condition| condition.r#type == "TopologyReconciled")
                    .cloned(),
            }),
            conditions,
            deleting: deleting.cloned(),
            member_deletions: member_deletions.to_vec(),
            deletion_risks: deleting
                .map_or_else(|| deletion_risks(scene), |deletion| deletion.upcoming.clone()),
            stale_since: scene.stale_since,
            family: Some(family.clone()),
        })
    }
}

fn control_plane(scene: &Scene) -> Option<ControlPlane> {
    let cluster = scene.object(0);
    let id = cluster.link(LinkRole::ControlPlane)?;
    let latched = cluster.condition("ControlPlaneInitialized").map(|latch| latch.is_true());
    let mut control_plane = ControlPlane {
        kind: id.kind.to_string(),
        name: id.name.to_string(),
        initialized: latched,
        available: None,
        conditions: Vec::new(),
        legacy_conditions: Vec::new(),
    };
    let Some(at) = scene.control_plane else {
        return matches!(scene.index.lookup(id), super::sight::Lookup::Unobserved(_))
            .then_some(control_plane);
    };
    let (object, conditions) = (scene.object(at), scene.family.nodes[at].conditions());
    // Only the standard condition is live health. The legacy one survives a total outage.
    let live = object.standard("Available").filter(|available| {
        available.status != ConditionStatus::Unknown
            && !conditions.is_stale(available)
            && scene.controller(object).outage(object).is_none()
    });
    control_plane.initialized = initialized(object).or(latched);
    control_plane.available = live.map(|available| available.is_true());
    control_plane.conditions = conditions.unified();
    control_plane.legacy_conditions = conditions.legacy();
    Some(control_plane)
}
