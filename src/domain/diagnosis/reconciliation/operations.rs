//! Names what is under way, and counts how far it has come.

use super::{cluster_progress::ClusterProgress, group::Group};
use crate::domain::{
    answer::{Operation, OperationType, count, named},
    diagnosis::{context::DiagnosisContext, topology::WorkerList},
    object::{CLUSTER, Object, facts},
};

/// The Cluster's own operation first, if it has one.
pub fn operations(context: &DiagnosisContext, progress: &ClusterProgress) -> Vec<Operation> {
    let cluster = context.object(progress.cluster);
    let of_cluster = whole_cluster_operation(context, progress);
    let mut operations = Vec::new();
    for group in &progress.groups {
        let own = group.work.into_iter().chain(group.pending).min();
        let r#type = match of_cluster {
            // The Machines without an owner are counted in the Cluster's own operation.
            Some(_) if group.at == progress.cluster => None,
            Some(OperationType::Provisioning) => of_cluster,
            _ if is_in_topology(context, cluster, group) => own.or(of_cluster),
            _ => own,
        };
        let repair = group.is_repairing.then_some(OperationType::Remediation);
        operations.extend(r#type.into_iter().chain(repair).map(|r#type| Operation {
            r#type,
            target: context.object(group.at).id.clone(),
            done: group.done,
            total: group.wanted,
        }));
    }
    if let Some(r#type) =
        of_cluster.or((!progress.groups_to_create.is_empty()).then_some(OperationType::Scaling))
    {
        let existing = progress.groups.iter().map(|group| (group.done, group.wanted));
        let (done, total) =
            sum(existing.chain(progress.groups_to_create.iter().map(|&replicas| (Some(0), replicas))));
        operations.insert(0, Operation { r#type, target: cluster.id.clone(), done, total });
    }
    operations
}

/// The Machines that are done and those that are wanted, with each counted once.
pub fn overall_counts(operations: &[Operation]) -> (Option<u32>, Option<u32>) {
    match operations.first() {
        Some(whole) if whole.target.is(&CLUSTER) => (whole.done, whole.total),
        _ => sum(operations.chunk_by(|a, b| a.target == b.target).map(|same| (same[0].done, same[0].total))),
    }
}

pub fn change_headline(context: &DiagnosisContext, operations: &[Operation]) -> String {
    let Some(first) =
        operations.iter().min_by_key(|operation| (!operation.target.is(&CLUSTER), operation.r#type))
    else {
        return "Waiting for the controllers to catch up".into();
    };
    let alike =
        operations.iter().filter(|it| it.r#type == first.r#type && it.target.kind == first.target.kind);
    let targets = named(&first.target.kind, alike.map(|it| &*it.target.name).collect::<Vec<_>>().into_iter());
    let what = match first.r#type {
        OperationType::Provisioning => format!("Creating {targets}"),
        OperationType::Upgrade => {
            let target = context.index.get(&first.target);
            let version =
                target.and_then(|it| it.fact(facts::TOPOLOGY_VERSION).or(it.fact(facts::WANTED_VERSION)));
            format!(
                "Upgrading {targets}{}",
                version.map_or(String::new(), |version| format!(" to {version}"))
            )
        }
        OperationType::Rollout => format!("Rolling out {targets}"),
        OperationType::Remediation => format!("Repairing {targets}"),
        OperationType::Scaling => format!("Scaling {targets}"),
    };
    match overall_counts(operations) {
        (Some(done), Some(total)) if total > 0 => {
            format!("{what}: {done} of {} done", count(total as usize, "Machine"))
        }
        _ => what,
    }
}

fn whole_cluster_operation(context: &DiagnosisContext, progress: &ClusterProgress) -> Option<OperationType> {
    if progress.is_provisioning(context) {
        return Some(OperationType::Provisioning);
    }
    let cluster = context.object(progress.cluster);
    let is_upgrading = |group: &Group| {
        is_in_topology(context, cluster, group)
            && [group.work, group.pending].contains(&Some(OperationType::Upgrade))
    };
    // The last hooks run when every Machine already has the new version.
    let is_said = cluster
        .condition("TopologyReconciled")
        .is_some_and(|it| !it.is_true() && it.reason().contains("Upgrad"));
    (is_said || progress.groups.iter().any(is_upgrading)).then_some(OperationType::Upgrade)
}

fn is_in_topology(context: &DiagnosisContext, cluster: &Object, group: &Group) -> bool {
    let is_control_plane =
        Some(group.at) == context.control_plane && cluster.fact(facts::TOPOLOGY_CLASS).is_some();
    is_control_plane || WorkerList::with_entry_of(cluster, context.object(group.at)).is_some()
}

fn sum(counts: impl Iterator<Item = (Option<u32>, Option<u32>)>) -> (Option<u32>, Option<u32>) {
    let known = counts.filter_map(|(done, total)| done.zip(total));
    known.reduce(|a, b| (a.0.saturating_add(b.0), a.1.saturating_add(b.1))).unzip()
}
