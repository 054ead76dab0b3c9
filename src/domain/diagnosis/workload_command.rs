//! Commands that look into a workload cluster.

use super::subject::Subject;
use crate::domain::answer::{Remedy, command, kubectl};

/// The kubeconfig is piped, so that it never lands on disk and the current context cannot be mistaken.
pub fn in_workload_cluster(subject: Subject, advice: impl Into<String>, arguments: &[&str]) -> Remedy {
    let read = kubectl("get", &subject.context.tree.id.kubeconfig(), &["-o", "jsonpath={.data.value}"]);
    let look =
        command(["kubectl", "--kubeconfig", "/dev/stdin"].into_iter().chain(arguments.iter().copied()));
    Remedy::new(advice).run(format!("{read} | base64 -d | {look}"))
}
