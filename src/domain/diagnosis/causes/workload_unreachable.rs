//! An initialized workload cluster that Cluster API cannot reach. Every Machine then seems to lack its Node, so the
//! Cluster is the one blocker.

use crate::domain::{
    answer::{Cause, Evidence, Remedy},
    diagnosis::{
        conditions::condition_words, finding::Finding, gate::GateKind, subject::Subject,
        workload_command::in_workload_cluster,
    },
    object::ConditionStatus,
    store::Role,
};

pub fn find(subject: Subject) -> Option<Finding> {
    let (context, gate) = (subject.context, subject.gate()?);
    let cluster = context.tree.cluster()?;
    let probe =
        cluster.standard("RemoteConnectionProbe").filter(|probe| probe.status == ConditionStatus::False)?;
    let initialized = cluster.condition("ControlPlaneInitialized").filter(|it| it.is_true())?;
    let needs_connection = match gate.kind {
        GateKind::NodeJoin | GateKind::NodeReady | GateKind::ControlPlaneHealth => true,
        GateKind::Controller | GateKind::CreateMachine | GateKind::CannotRemediate => true,
        // A join token is created in the workload cluster.
        GateKind::Provider => subject.role() == Role::BootstrapConfig,
        _ => false,
    };
    if !needs_connection {
        return None;
    }
    let remedies = vec![
        in_workload_cluster(
            subject,
            "Try the workload cluster's API server yourself. If it answers you, check the network from the management cluster.",
            &["get", "--raw", "/readyz"],
        ),
        context.controller(cluster).read_logs(cluster, cluster),
        Remedy::new(
            "Check the endpoint's load balancer and DNS name, the control plane's servers, and whether the kubeconfig's certificate has expired.",
        ),
    ];
    let message =
        format!("Cluster API cannot reach the workload cluster: {}", condition_words(cluster, probe));
    Some(Finding {
        holder: Some(cluster.id.clone()),
        since: probe.time().max(initialized.time()),
        evidence: vec![Evidence::condition(cluster, probe)],
        remedies,
        ..Finding::new(Cause::WorkloadUnreachable, "ProbeFailed", message)
    })
}
