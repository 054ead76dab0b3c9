//! Which Pods a drain waits for, by Cluster API's filters, and which of them Kubernetes will evict.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::{
    inspection_target::InspectionTarget,
    objects::{Budget, Node, Pod, Rule, WorkloadObjects},
};
use crate::domain::answer::{BudgetState, WorkloadPod, WorkloadPodReason};

const DRAIN_LABEL: &str = "cluster.x-k8s.io/drain";
/// On an unreachable Node, Cluster API ignores a Pod that is more than one whole second overdue.
const OVERDUE: SignedDuration = SignedDuration::from_secs(2);
/// Two are enough to block an eviction.
const MAX_BUDGETS_PER_POD: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Behavior {
    Evict { order: i32 },
    WaitCompleted,
    Skip,
}

impl Behavior {
    fn order(self) -> Option<i32> {
        match self {
            Self::Evict { order } => Some(order),
            Self::WaitCompleted => Some(0),
            Self::Skip => None,
        }
    }
}

/// What the drain does with a Pod, and what says so.
pub fn behavior(
    pod: &Pod,
    target: &InspectionTarget,
    contents: &WorkloadObjects,
) -> (Behavior, Option<String>) {
    let metadata = &pod.metadata;
    let controller = metadata.owner_references.iter().find(|owner| owner.controller);
    let daemon_set = controller.filter(|owner| {
        let mut sets = contents.daemon_sets.iter().map(|set| &set.metadata);
        owner.kind == "DaemonSet"
            && sets.any(|set| set.namespace == metadata.namespace && set.name == owner.name)
    });
    if let Some(owner) = daemon_set
        && !pod.is_finished()
    {
        return (Behavior::Skip, Some(format!("DaemonSet {}", owner.name)));
    }
    if metadata.annotations.mirror.is_some() {
        return (Behavior::Skip, Some("static Pod".into()));
    }
    if !target.follows_v1_8()
        && let Some((behavior, rule)) = by_label(pod).or_else(|| by_rule(pod, target, contents))
    {
        return (behavior, Some(rule));
    }
    (Behavior::Evict { order: 0 }, None)
}

fn by_label(pod: &Pod) -> Option<(Behavior, String)> {
    let value = pod.metadata.labels.get(DRAIN_LABEL)?;
    let behavior = match &*value.to_lowercase() {
        "skip" => Behavior::Skip,
        other if other.replacen('-', "", 1) == "waitcompleted" => Behavior::WaitCompleted,
        _ => return None,
    };
    Some((behavior, format!("label {DRAIN_LABEL}={value}")))
}

fn by_rule(pod: &Pod, target: &InspectionTarget, contents: &WorkloadObjects) -> Option<(Behavior, String)> {
    let namespace = contents.namespaces.iter().find(|it| it.metadata.name == pod.metadata.namespace);
    let namespace_labels = namespace.map(|it| it.metadata.labels.clone()).unwrap_or_default();
    let applies = |rule: &&Rule| {
        any_or_empty(&rule.spec.machines, |entry| {
            entry.selector.matches(&target.object.labels)
                && entry.cluster_selector.matches(&target.cluster_labels)
        }) && any_or_empty(&rule.spec.pods, |entry| {
            entry.selector.matches(&pod.metadata.labels)
                && entry.namespace_selector.matches(&namespace_labels)
        })
    };
    let rule = contents.rules.iter().filter(applies).min_by_key(|rule| &rule.metadata.name)?;
    let behavior = match &*rule.spec.drain.behavior {
        "Skip" => Behavior::Skip,
        "WaitCompleted" => Behavior::WaitCompleted,
        _ => Behavior::Evict { order: rule.spec.drain.order },
    };
    Some((behavior, format!("MachineDrainRule {}", rule.metadata.name)))
}

fn any_or_empty<T>(entries: &[T], matches: impl FnMut(&T) -> bool) -> bool {
    entries.is_empty() || entries.iter().any(matches)
}

pub fn pods_on_node(
    target: &InspectionTarget,
    node: &Node,
    contents: &WorkloadObjects,
    now: Timestamp,
) -> (Vec<WorkloadPod>, Vec<BudgetState>) {
    let judge = |pod: &Pod| match pod.metadata.deletion_timestamp {
        Some(due) if node.is_unreachable() && now.duration_since(due) >= OVERDUE => {
            (Behavior::Skip, Some("terminating on an unreachable Node".into()))
        }
        _ => behavior(pod, target, contents),
    };
    let judged: Vec<_> = contents.pods_on(node).map(|pod| (pod, judge(pod))).collect();
    let turn = judged.iter().filter_map(|(_, (behavior, _))| behavior.order()).min();

    let (mut pods, mut states) = (Vec::new(), BTreeMap::new());
    for (pod, (behavior, rule)) in judged {
        let is_evicted = matches!(behavior, Behavior::Evict { .. });
        let budgets: Vec<_> = contents
            .budgets
            .iter()
            .filter(|budget| is_evicted && budget.covers(pod))
            .take(MAX_BUDGETS_PER_POD)
            .collect();
        let reason = match behavior {
            Behavior::Skip => WorkloadPodReason::Skipped,
            _ if is_evicted && pod.metadata.deletion_timestamp.is_some() => WorkloadPodReason::Terminating,
            _ if behavior.order() != turn => WorkloadPodReason::Queued,
            Behavior::WaitCompleted => WorkloadPodReason::WaitingForCompletion,
            Behavior::Evict { .. } => eviction(pod, &budgets),
        };
        states.extend(budgets.iter().map(|it| ((&it.metadata.namespace, &it.metadata.name), it.state())));
        pods.push(WorkloadPod {
            namespace: pod.metadata.namespace.clone(),
            name: pod.metadata.name.clone(),
            reason,
            rule,
            deletion_timestamp: pod.metadata.deletion_timestamp,
            finalizers: pod.metadata.finalizers.clone(),
            disruption_budgets: budgets.iter().map(|budget| budget.metadata.name.clone()).collect(),
        });
    }
    pods.sort_by_cached_key(|pod| (pod.reason, pod.namespace.clone(), pod.name.clone()));
    (pods, states.into_values().collect())
}

/// How the API server answers an eviction.
fn eviction(pod: &Pod, budgets: &[&Budget]) -> WorkloadPodReason {
    match budgets {
        _ if pod.is_finished() || pod.status.phase == "Pending" => WorkloadPodReason::Evictable,
        [_, _, ..] => WorkloadPodReason::SeveralBudgets,
        [budget] if !budget.allows(pod) => WorkloadPodReason::DisruptionBudget,
        _ => WorkloadPodReason::Evictable,
    }
}

impl Budget {
    fn covers(&self, pod: &Pod) -> bool {
        self.metadata.namespace == pod.metadata.namespace
            && self.spec.selector.as_ref().is_some_and(|selector| selector.matches(&pod.metadata.labels))
    }

    fn is_processed(&self) -> bool {
        self.status.observed_generation >= self.metadata.generation
    }

    fn allows(&self, pod: &Pod) -> bool {
        let status = &self.status;
        let is_healthy = status.desired_healthy > 0 && status.current_healthy >= status.desired_healthy;
        let lets_unready_go = is_healthy || self.spec.unhealthy_pod_eviction_policy == "AlwaysAllow";
        if !pod.is_ready() && lets_unready_go {
            return true;
        }
        self.is_processed() && status.disruptions_allowed > 0
    }

    fn state(&self) -> BudgetState {
        BudgetState {
            namespace: self.metadata.namespace.clone(),
            name: self.metadata.name.clone(),
            disruptions_allowed: self.status.disruptions_allowed,
            current_healthy: self.status.current_healthy,
            desired_healthy: self.status.desired_healthy,
            expected_pods: self.status.expected_pods,
            processed: self.is_processed(),
        }
    }
}
