//! What the workload cluster shows of a drain, a volume wait, or a Node that has not joined.

use super::{PLAIN, Printer, WARNING, in_words};
use crate::domain::answer::{
    AttachedVolumes, BudgetState, Workload, WorkloadNode, WorkloadNodeReason, WorkloadPod, WorkloadPodReason,
    WorkloadState,
};

const LINES_SHOWN: usize = 20;

impl Printer {
    pub(super) fn workload(&mut self, workload: &Workload) {
        let style = if workload.state == WorkloadState::Inspected { PLAIN } else { WARNING };
        self.prose("    Workload  ", style, &workload.message);
        let pods = workload.pods.iter().filter(|pod| pod.reason != WorkloadPodReason::Skipped).map(pod);
        let volumes = workload.volumes.iter().flat_map(volumes);
        let nodes = workload.nodes.iter().flatten().filter_map(mismatched_node);
        let lines: Vec<_> =
            workload.disruption_budgets.iter().map(budget).chain(pods).chain(volumes).chain(nodes).collect();
        self.some(LINES_SHOWN, &lines, |printer, line| printer.prose("              - ", PLAIN, line));
    }
}

/// The message already says all that there is to say of the other Nodes.
fn mismatched_node(node: &WorkloadNode) -> Option<String> {
    if node.reason != WorkloadNodeReason::OtherProviderId {
        return None;
    }
    Some(format!("Node {} has the providerID {}", node.name, node.provider_id.as_ref()?))
}

fn budget(budget: &BudgetState) -> String {
    let BudgetState { namespace, name, disruptions_allowed, current_healthy, desired_healthy, .. } = budget;
    let lag = if budget.processed { "" } else { "; its status lags, so it refuses evictions" };
    format!(
        "PodDisruptionBudget {namespace}/{name}: allows {disruptions_allowed}, with {current_healthy} healthy and {desired_healthy} needed{lag}"
    )
}

fn pod(pod: &WorkloadPod) -> String {
    let list = |label, names: &[String]| (!names.is_empty()).then(|| format!("{label} {}", names.join(", ")));
    let details = [
        list("covered by", &pod.disruption_budgets),
        list("held by finalizers", &pod.finalizers),
        list("by", pod.rule.as_slice()),
    ];
    let details: String = details.into_iter().flatten().map(|detail| format!(", {detail}")).collect();
    format!("Pod {}/{}: {}{details}", pod.namespace, pod.name, in_words(pod.reason))
}

fn volumes(volumes: &AttachedVolumes) -> Vec<String> {
    let errors = volumes.detach_errors.iter().map(|error| {
        let volume = error.claim.as_ref().or(error.volume.as_ref()).unwrap_or(&error.attachment);
        format!("{volume} fails to detach: {}", error.message)
    });
    let lists = [
        ("PersistentVolumeClaim", &volumes.claims),
        ("PersistentVolume", &volumes.unclaimed_volumes),
        ("Unknown volume on the Node:", &volumes.unmatched_node_volumes),
        ("Unknown volume in a VolumeAttachment:", &volumes.unmatched_attachments),
    ];
    let names =
        lists.into_iter().flat_map(|(label, names)| names.iter().map(move |name| format!("{label} {name}")));
    errors.chain(names).collect()
}
