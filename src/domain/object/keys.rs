//! The labels, annotations and finalizers that Cluster API and Kubernetes give a meaning.

pub const CLUSTER_NAME: &str = "cluster.x-k8s.io/cluster-name";
pub const CONTROL_PLANE: &str = "cluster.x-k8s.io/control-plane";
pub const DEPLOYMENT_NAME: &str = "cluster.x-k8s.io/deployment-name";
pub const TOPOLOGY_DEPLOYMENT_NAME: &str = "topology.cluster.x-k8s.io/deployment-name";
pub const TOPOLOGY_OWNED: &str = "topology.cluster.x-k8s.io/owned";
pub const TOPOLOGY_POOL_NAME: &str = "topology.cluster.x-k8s.io/pool-name";
/// Our own: the Deployment from whose log an entry was read.
pub const LOG_DEPLOYMENT: &str = "capi-status/deployment";
pub const PROVIDER: &str = "cluster.x-k8s.io/provider";
pub const SERVICE_NAME: &str = "kubernetes.io/service-name";
pub const WATCH_FILTER: &str = "cluster.x-k8s.io/watch-filter";

pub const CA_SOURCE: &str = "cert-manager.io/inject-ca-from";
pub const BEFORE_UPGRADE_HOOK: &str = "before-upgrade.hook.cluster.cluster.x-k8s.io";
pub const DEFER_UPGRADE: &str = "topology.cluster.x-k8s.io/defer-upgrade";
pub const HOLD_UPGRADE_SEQUENCE: &str = "topology.cluster.x-k8s.io/hold-upgrade-sequence";
pub const REMEDIATION_FOR: &str = "controlplane.cluster.x-k8s.io/remediation-for";
pub const REMEDIATION_IN_PROGRESS: &str = "controlplane.cluster.x-k8s.io/remediation-in-progress";
pub const REPLICAS_MANAGED_BY: &str = "cluster.x-k8s.io/replicas-managed-by";
pub const REVISION: &str = "machinedeployment.clusters.x-k8s.io/revision";
pub const SKIP_PREFLIGHT_CHECKS: &str = "machineset.cluster.x-k8s.io/skip-preflight-checks";
pub const DELETE_FOR_MOVE: &str = "clusterctl.cluster.x-k8s.io/delete-for-move";
pub const MANAGED_BY: &str = "cluster.x-k8s.io/managed-by";
pub const OK_TO_DELETE: &str = "runtime.cluster.x-k8s.io/ok-to-delete";
pub const PAUSED: &str = "cluster.x-k8s.io/paused";
pub const PRE_DRAIN_HOOK: &str = "pre-drain.delete.hook.machine.cluster.x-k8s.io";
pub const PRE_TERMINATE_HOOK: &str = "pre-terminate.delete.hook.machine.cluster.x-k8s.io";
pub const SKIP_DRAIN: &str = "machine.cluster.x-k8s.io/exclude-node-draining";
pub const SKIP_VOLUME_WAIT: &str = "machine.cluster.x-k8s.io/exclude-wait-for-node-volume-detach";

pub const FOREGROUND: &str = "foregroundDeletion";

/// Annotations are kept by allow-list, since others repeat whole specs with their tokens and keys.
pub fn is_kept_annotation(key: &str) -> bool {
    let whole_keys = [
        CA_SOURCE,
        DELETE_FOR_MOVE,
        MANAGED_BY,
        OK_TO_DELETE,
        PAUSED,
        REMEDIATION_FOR,
        REMEDIATION_IN_PROGRESS,
        REPLICAS_MANAGED_BY,
        REVISION,
        SKIP_DRAIN,
        SKIP_PREFLIGHT_CHECKS,
        SKIP_VOLUME_WAIT,
    ];
    let prefixes = [BEFORE_UPGRADE_HOOK, PRE_DRAIN_HOOK, PRE_TERMINATE_HOOK];
    whole_keys.contains(&key) || prefixes.iter().any(|prefix| key.starts_with(prefix))
}
