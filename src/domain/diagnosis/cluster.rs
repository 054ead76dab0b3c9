//! Builds the answer about a Cluster.

use std::sync::Arc;

use super::{
    blind_spots::blind_spots,
    conditions::{Conditions, initialized},
    context::DiagnosisContext,
    health::{Changing, health, health_while_deleting},
    inventory::Inventory,
    reconciliation::reconciliation,
};
use crate::domain::{
    answer::{
        Cluster, ClusterStatus, ControlPlane, Deletion, DeletionState, Health, Label, Reconciliation,
        Topology, Verdict,
    },
    diagnosis::{deletion::risks::deletion_risks, reconciliation::cluster_progress::ClusterProgress},
    object::{ConditionStatus, LinkRole, facts},
    store::{ClusterTree, Lookup, Position, Role},
};

impl Cluster {
    pub fn new(
        context: &DiagnosisContext,
        tree: &Arc<ClusterTree>,
        deletions: &[Arc<Deletion>],
    ) -> Option<Self> {
        let at = tree.cluster_position()?;
        let (entry, object) = (&tree[at], context.object(at));
        let conditions = Conditions::of(entry).unified();
        let (deleting, member_deletions) =
            if object.is_deleting() { (deletions.first(), &[][..]) } else { (None, deletions) };
        let (health, ready, reconciling) = match deleting {
            Some(deletion) => (health_while_deleting(deletion), Some(false), None),
            None => while_staying(context, at, deletions),
        };
        let inventory = Inventory { context, cluster: at };
        let worker_groups = inventory.worker_groups();
        Some(Self {
            name: object.id.name.to_string(),
            namespace: tree.id.namespace.to_string(),
            uid: (*object.uid).into(),
            created_at: object.created_at(),
            labels: Label::all(object),
            phase: object.fact(facts::PHASE).cloned(),
            wanted_version: inventory.wanted_version(),
            actual_version: inventory.actual_version(),
            providers: inventory.providers(),
            control_plane_replicas: inventory.control_plane_replicas(),
            worker_replicas: inventory.worker_replicas(worker_groups.as_deref()),
            worker_groups,
            paused: entry.situation.paused,
            status: status(deleting, reconciling.as_ref(), member_deletions, &health),
            ready,
            reconciling: reconciling.map(Arc::new),
            health,
            machine_count: tree.entries.iter().filter(|entry| entry.role == Role::Machine).count(),
            legacy_conditions: Conditions::of(entry).legacy(),
            control_plane: control_plane(context),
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
                .map_or_else(|| deletion_risks(context, at), |deletion| deletion.upcoming.clone()),
            stale_since: context.stale_since,
            tree: Some(tree.clone()),
        })
    }
}

/// The health, the readiness and the change of a Cluster that is not being deleted.
fn while_staying(
    context: &DiagnosisContext,
    at: Position,
    deletions: &[Arc<Deletion>],
) -> (Health, Option<bool>, Option<Reconciliation>) {
    let progress = ClusterProgress::new(context, at);
    let reconciling = reconciliation(context, &progress, deletions);
    let blind_spots = blind_spots(context, at, reconciling.is_some());
    let is_certain = blind_spots.is_empty() && context.stale_since.is_none();
    let ready = if reconciling.is_some() {
        Some(false)
    } else {
        progress.is_healthy(context).filter(|&is_healthy| is_certain || !is_healthy)
    };
    let changing = reconciling.as_ref().map(|answer| Changing { progress: &progress, answer });
    (health(context, changing, deletions, blind_spots), ready, reconciling)
}

fn control_plane(context: &DiagnosisContext) -> Option<ControlPlane> {
    let cluster = context.tree.cluster()?;
    let id = cluster.link(LinkRole::ControlPlane)?;
    let says_cluster = cluster.condition("ControlPlaneInitialized").map(|it| it.is_true());
    let mut control_plane = ControlPlane {
        kind: id.kind.to_string(),
        name: id.name.to_string(),
        initialized: says_cluster,
        available: None,
        conditions: Vec::new(),
        legacy_conditions: Vec::new(),
    };
    let Some(at) = context.control_plane else {
        return matches!(context.index.lookup(id), Lookup::Unobserved(_)).then_some(control_plane);
    };
    let (object, conditions) = (context.object(at), Conditions::of(&context.tree[at]));
    // Only the standard condition is live health. The legacy one survives a total outage.
    let live = object.standard("Available").filter(|available| {
        available.status != ConditionStatus::Unknown
            && !conditions.is_stale(available)
            && context.controller(object).outage(object).is_none()
    });
    control_plane.initialized = initialized(object).or(says_cluster);
    control_plane.available = live.map(|available| available.is_true());
    control_plane.conditions = conditions.unified();
    control_plane.legacy_conditions = conditions.legacy();
    Some(control_plane)
}

/// A Cluster's own deletion decides. Otherwise the worst of its health, its change and its members' deletions does.
fn status(
    deleting: Option<&Arc<Deletion>>,
    reconciling: Option<&Reconciliation>,
    member_deletions: &[Arc<Deletion>],
    health: &Health,
) -> ClusterStatus {
    let of_state = |state, if_progressing| match state {
        DeletionState::Progressing => if_progressing,
        DeletionState::Waiting => ClusterStatus::Waiting,
        DeletionState::Unknown => ClusterStatus::Unknown,
        DeletionState::Stuck => ClusterStatus::Stuck,
    };
    if let Some(deletion) = deleting {
        return of_state(deletion.state, ClusterStatus::Deleting);
    }
    let of_health = match health.verdict {
        Verdict::Fine => ClusterStatus::Fine,
        Verdict::Busy => ClusterStatus::Busy,
        Verdict::Unknown => ClusterStatus::Unknown,
        Verdict::Problem => ClusterStatus::Problem,
    };
    let states = member_deletions
        .iter()
        .map(|deletion| deletion.state)
        .chain(reconciling.map(|change| change.state.into()));
    states.map(|state| of_state(state, ClusterStatus::Busy)).fold(of_health, Ord::min)
}
