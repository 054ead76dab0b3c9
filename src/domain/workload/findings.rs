//! Builds the answer from a workload cluster's objects.

use jiff::Timestamp;

use super::{
    inspection_target::InspectionTarget, objects::WorkloadObjects, pods::pods_on_node,
    volumes::volumes_on_node,
};
use crate::domain::answer::{Phase, Workload, WorkloadPodReason, WorkloadState, count};

impl Workload {
    pub fn pending() -> Self {
        Self { message: "The workload cluster is being read".into(), ..Self::default() }
    }

    pub fn without_lists(state: WorkloadState, message: String, now: Timestamp) -> Self {
        Self { state, message, inspected_at: Some(now), ..Self::default() }
    }

    pub fn of(target: &InspectionTarget, contents: &WorkloadObjects, now: Timestamp) -> Self {
        let inspected = |message| Self::without_lists(WorkloadState::Inspected, message, now);
        let name = &target.node;
        let Some(node) = contents.nodes.iter().find(|node| node.metadata.name == **name) else {
            return inspected(format!("Node {name} is gone, so Cluster API should move on"));
        };
        if target.phase == Phase::Drain {
            let (pods, disruption_budgets) = pods_on_node(target, node, contents, now);
            let held = pods.iter().filter(|pod| pod.reason != WorkloadPodReason::Skipped).count();
            let state = if node.is_unreachable() { ", which is unreachable" } else { "" };
            let message = format!("{} left to drain from Node {name}{state}", count(held, "Pod"));
            return Self { pods, disruption_budgets, ..inspected(message) };
        }
        let volumes = volumes_on_node(target, node, contents);
        let mut message = format!("{} still attached to Node {name}", count(volumes.count(), "volume"));
        if !volumes.detach_errors.is_empty() {
            message += &format!(", with {}", count(volumes.detach_errors.len(), "detach error"));
        }
        if node.is_unreachable() {
            message += "; the Node is unreachable, so Cluster API should move on";
        }
        Self { volumes: Some(volumes), ..inspected(message) }
    }
}
