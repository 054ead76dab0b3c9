//! Builds the answer from a workload cluster's objects.

use jiff::Timestamp;

use super::{
    inspection_target::{InspectionTarget, Topic},
    nodes::nodes_of,
    objects::{Node, WorkloadObjects},
    pods::pods_on_node,
    volumes::volumes_on_node,
};
use crate::domain::{
    answer::{
        Basis, Workload, WorkloadNode, WorkloadNodeReason, WorkloadPodReason, WorkloadState, count, named,
    },
    object::facts,
};

/// Where no Node can be placed, each Machine would otherwise list those of all the others.
const MAX_NODES: usize = 100;
/// Each Pod is compared with each budget. This allows a full Node of 250 Pods among 4,000 budgets.
const MAX_PODS_TIMES_BUDGETS: usize = 1_000_000;

impl Workload {
    pub fn pending() -> Self {
        Self { message: "The workload cluster is being read".into(), ..Self::default() }
    }

    pub fn without_lists(state: WorkloadState, message: String, now: Timestamp) -> Self {
        Self { state, message, inspected_at: Some(now), ..Self::default() }
    }

    pub fn of(target: &InspectionTarget, contents: &WorkloadObjects, now: Timestamp) -> Self {
        let Some(name) = target.topic.node() else { return Self::of_join(target, contents, now) };
        let Some(node) = contents.nodes.iter().find(|node| node.metadata.name == **name) else {
            return Self::inspected(format!("Node {name} is gone, so Cluster API should move on"), now);
        };
        if matches!(target.topic, Topic::Drain { .. }) {
            Self::of_drain(target, node, contents, now)
        } else {
            Self::of_volumes(target, node, contents, now)
        }
    }

    fn inspected(message: String, now: Timestamp) -> Self {
        Self::without_lists(WorkloadState::Inspected, message, now)
    }

    fn of_drain(target: &InspectionTarget, node: &Node, contents: &WorkloadObjects, now: Timestamp) -> Self {
        let (pods, budgets) = (contents.pods_on(node).count(), contents.budgets.len());
        if pods * budgets > MAX_PODS_TIMES_BUDGETS {
            let message =
                format!("Cannot match {pods} Pods against {budgets} disruption budgets: that is too many");
            return Self::without_lists(WorkloadState::ReadFailed, message, now);
        }
        let (pods, disruption_budgets) = pods_on_node(target, node, contents, now);
        let held = pods.iter().filter(|pod| pod.reason != WorkloadPodReason::Skipped).count();
        let state = if node.is_unreachable() { ", which is unreachable" } else { "" };
        let message = format!("{} left to drain from Node {}{state}", count(held, "Pod"), node.metadata.name);
        Self { pods, disruption_budgets, ..Self::inspected(message, now) }
    }

    fn of_volumes(
        target: &InspectionTarget,
        node: &Node,
        contents: &WorkloadObjects,
        now: Timestamp,
    ) -> Self {
        let volumes = volumes_on_node(target, node, contents);
        let mut message =
            format!("{} still attached to Node {}", count(volumes.count(), "volume"), node.metadata.name);
        if !volumes.detach_errors.is_empty() {
            message += &format!(", with {}", count(volumes.detach_errors.len(), "detach error"));
        }
        if node.is_unreachable() {
            message += "; the Node is unreachable, so Cluster API should move on";
        }
        Self { volumes: Some(volumes), ..Self::inspected(message, now) }
    }

    fn of_join(target: &InspectionTarget, contents: &WorkloadObjects, now: Timestamp) -> Self {
        let mut nodes = nodes_of(&target.object, contents, now);
        let message = join_message(&nodes, target.object.parsed(facts::POOL_SERVERS).unwrap_or(1));
        nodes.truncate(MAX_NODES);
        Self { nodes: Some(nodes), ..Self::inspected(message, now) }
    }
}

/// One clause for each reason, and one for the servers that have no Node at all.
fn join_message(nodes: &[WorkloadNode], servers: usize) -> String {
    const ON_HOST: &str = "only the host can tell why";
    if nodes.is_empty() {
        return format!("No Node of it has registered; {ON_HOST}");
    }
    let clause = |alike: &[WorkloadNode]| {
        let names = named("Node", alike.iter().map(|node| node.name.as_str()));
        let doubt =
            if alike.iter().any(|node| node.basis == Basis::Inferred) { " (possibly its own)" } else { "" };
        let state = match alike[0].reason {
            WorkloadNodeReason::NoProviderId => {
                "with no providerID: the cloud controller manager is missing or failing"
            }
            WorkloadNodeReason::OtherProviderId => {
                "with another providerID: the cloud controller manager or the kubelet's --provider-id is wrong"
            }
            WorkloadNodeReason::Initializing => "just now, too recently to have a providerID",
            WorkloadNodeReason::Registered => "with the right providerID",
        };
        format!("{names}{doubt} registered {state}")
    };
    let mut clauses: Vec<_> = nodes.chunk_by(|a, b| a.reason == b.reason).map(clause).collect();
    if nodes.len() < servers {
        clauses.push(format!(
            "No Node has registered for {}; {ON_HOST}",
            count(servers - nodes.len(), "server")
        ));
    }
    clauses.join(". ")
}
