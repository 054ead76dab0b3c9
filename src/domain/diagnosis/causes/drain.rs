//! Pods that do not leave a Machine's Node.

use crate::domain::{
    answer::{Cause, Drain, Evidence, NameList, Phase, PodGroup, PodReason, Remedy, count, kubectl},
    diagnosis::{finding::Finding, subject::Subject, workload_command::in_workload_cluster},
    object::{Object, facts, keys},
};

pub fn find(subject: Subject) -> Option<Finding> {
    if !subject.is_in(Phase::Drain) {
        return None;
    }
    let machine = subject.object;
    let drain = Drain::of(machine);
    let holding = drain.pods.iter().filter(|group| group.reason != PodReason::Queued).map(describe);
    let details = holding.chain(drain.other_lines.iter().cloned()).collect();

    let mut remedies = Vec::new();
    for budget in &drain.disruption_budgets {
        let advice = format!(
            "In the workload cluster, add healthy replicas behind the budget {}/{}, or relax it.",
            budget.namespace, budget.name
        );
        remedies.push(in_workload_cluster(
            subject,
            advice,
            &["-n", &budget.namespace, "describe", &format!("poddisruptionbudget/{}", budget.name)],
        ));
    }
    let on_node =
        format!("--field-selector=spec.nodeName={}", machine.fact(facts::NODE).map_or("", |node| node));
    let advice = "In the workload cluster, see what holds the Node's Pods: a finalizer, a long grace period or a dead kubelet.";
    remedies.push(in_workload_cluster(subject, advice, &["get", "pods", "-A", &on_node]));
    remedies.push(
        skip(machine, "Skip the drain.", keys::SKIP_DRAIN)
            .risking("The Pods die with the Node, whatever their budgets say: an outage or lost data. If they have volumes, the Machine then waits for those."),
    );

    let finding = node_finding(
        subject,
        Cause::Drain,
        "DrainingNode",
        &format!("is not drained ({})", drain.clock.describe()),
        details,
    );
    Some(Finding { since: machine.parsed(facts::DRAIN_START), remedies, drain: Some(drain), ..finding })
}

fn describe(group: &PodGroup) -> String {
    let why = match group.reason {
        PodReason::Terminating => "deleted, but still not terminated",
        PodReason::DisruptionBudget => {
            group.message.split_once("budget. ").map_or(&*group.message, |(_, cause)| cause)
        }
        _ => &group.message,
    };
    format!("{}: {why}", listed("Pod", &group.pods))
}

pub fn listed(noun: &str, list: &NameList) -> String {
    let total = list.names.len() + list.omitted as usize;
    match &list.names[..] {
        [] => count(total, noun),
        [name] if total == 1 => format!("{noun} {name}"),
        names if list.omitted == 0 => format!("{noun}s {}", names.join(", ")),
        names => format!("{noun}s {}, ... ({} more)", names.join(", "), list.omitted),
    }
}

/// A finding about a Machine's Node, which says so if Cluster API cannot reach the workload cluster.
pub fn node_finding(
    subject: Subject,
    cause: Cause,
    reason: &str,
    state: &str,
    mut details: Vec<String>,
) -> Finding {
    let probe = subject.context.tree.cluster().and_then(|cluster| {
        let probe = cluster.standard("RemoteConnectionProbe").filter(|probe| !probe.is_true())?;
        Some(Evidence::condition(cluster, probe))
    });
    if probe.is_some() {
        details.insert(0, "Cluster API cannot reach the workload cluster".into());
    }
    let node = subject.object.fact(facts::NODE).map_or("its Node".into(), |node| format!("Node {node}"));
    let details = if details.is_empty() { String::new() } else { format!(": {}", details.join("; ")) };
    Finding {
        evidence: probe.into_iter().collect(),
        ..Finding::new(cause, reason, format!("{node} {state}{details}"))
    }
}

pub fn skip(machine: &Object, description: &str, annotation: &str) -> Remedy {
    Remedy::new(description).run(kubectl("annotate", &machine.id, &[&format!("{annotation}=")]))
}
