//! The ways in which the fleet's deletions are stuck.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::cluster::{Cluster, ago, is_worker, is_worker_group, name, set_condition};
use crate::support::ExpectedBlocker;

const HOOK: &str = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/backup";

/// All but the first hold every worker that is left. Cluster API skips drains and volumes in a Cluster's deletion.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    PausedCluster,
    ForeignFinalizer,
    PreTerminateHook,
    NoProgress,
    ProviderError,
    PausedMachine,
}

impl Fault {
    pub const ALL: [Self; 6] = [
        Self::PausedCluster,
        Self::ForeignFinalizer,
        Self::PreTerminateHook,
        Self::NoProgress,
        Self::ProviderError,
        Self::PausedMachine,
    ];

    /// Of ten.
    pub(super) fn workers_left(self) -> usize {
        match self {
            Self::PausedCluster | Self::PreTerminateHook | Self::ProviderError => 10,
            Self::NoProgress => 3,
            Self::ForeignFinalizer | Self::PausedMachine => 1,
        }
    }

    /// The blockers' kind and cause.
    fn diagnosis(self) -> (&'static str, &'static str) {
        match self {
            Self::PausedCluster => ("Cluster", "PAUSED"),
            Self::ForeignFinalizer => ("DevMachine", "FOREIGN_FINALIZER"),
            Self::PreTerminateHook => ("Machine", "LIFECYCLE_HOOK"),
            Self::NoProgress => ("DevMachine", "NO_PROGRESS"),
            Self::ProviderError => ("DevMachine", "PROVIDER_ERROR"),
            Self::PausedMachine => ("Machine", "PAUSED"),
        }
    }

    fn holds(self, object: &Value) -> bool {
        object["kind"] == self.diagnosis().0 && (self == Self::PausedCluster || is_worker(object))
    }

    /// Turns a healthy cluster's objects into those of a deletion that stalled an hour ago.
    pub(super) fn apply(self, objects: &mut [Value]) {
        let since = ago(SignedDuration::from_hours(1));
        for object in objects {
            let waits = match object["kind"].as_str() {
                Some("Cluster") => true,
                _ if self == Self::PausedCluster => false,
                Some("Machine") => is_worker(object),
                _ => is_worker_group(object),
            };
            if waits || self.holds(object) {
                object["metadata"]["deletionTimestamp"] = since.clone();
            }
            if self.holds(object) {
                self.hold(object);
            } else if waits {
                report_waiting(object);
            }
        }
    }

    fn hold(self, object: &mut Value) {
        match self {
            Self::PausedCluster => object["spec"]["paused"] = true.into(),
            Self::PausedMachine => object["metadata"]["annotations"]["cluster.x-k8s.io/paused"] = "".into(),
            Self::ForeignFinalizer => {
                object["metadata"]["finalizers"] = json!(["backup.example.com/snapshot"])
            }
            Self::PreTerminateHook => {
                object["metadata"]["annotations"][HOOK] = "backup-controller".into();
                let message = format!("Waiting for pre-terminate hooks to succeed (hooks: {HOOK})");
                set_condition(object, "Deleting", "True", "WaitingForPreTerminateHook", &message);
            }
            Self::NoProgress => {}
            Self::ProviderError => {
                let message = format!("failed to delete instance {}: AuthFailure", name(object));
                set_condition(object, "Ready", "False", "DeletionFailed", &message);
            }
        }
    }
}

/// What Cluster API says of a deleting object of its own that waits for others.
pub(super) fn report_waiting(object: &mut Value) {
    let (reason, message) = match object["kind"].as_str() {
        Some("Cluster") => ("WaitingForWorkersDeletion", "* MachineDeployments: deleting"),
        Some("Machine") => ("WaitingForInfrastructureDeletion", "Waiting for DevMachine to be deleted"),
        Some("MachineDeployment" | "MachineSet" | "KubeadmControlPlane") => ("Deleting", "Deleting Machines"),
        _ => return,
    };
    set_condition(object, "Deleting", "True", reason, message);
}

impl Cluster {
    /// In order.
    pub fn blockers(&self) -> Vec<ExpectedBlocker> {
        let Some(fault) = self.fault else { return Vec::new() };
        let (kind, cause) = fault.diagnosis();
        let held = self.objects().into_iter().filter(|object| fault.holds(object));
        let mut blockers: Vec<_> = held
            .map(|object| ExpectedBlocker {
                kind: kind.into(),
                name: name(&object).into(),
                cause: cause.into(),
            })
            .collect();
        blockers.sort();
        blockers
    }
}
