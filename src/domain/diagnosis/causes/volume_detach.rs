//! Volumes that stay attached to a Machine's Node.

use super::drain::{listed, node_finding, skip};
use crate::domain::{
    answer::{Cause, Phase, Volumes},
    diagnosis::{finding::Finding, subject::Subject, workload_command::in_workload_cluster},
    object::{facts, keys},
};

pub fn find(subject: Subject) -> Option<Finding> {
    if !subject.is_in(Phase::VolumeDetach) {
        return None;
    }
    let machine = subject.object;
    let volumes = Volumes::of(machine);
    let lists = [
        ("PersistentVolumeClaim", &volumes.claims),
        ("unclaimed PersistentVolume", &volumes.unclaimed_volumes),
        ("unmatched Node volume", &volumes.unmatched_node_volumes),
        ("attachments of missing PersistentVolume", &volumes.unmatched_attachments),
    ];
    let attached =
        lists.into_iter().filter(|(_, list)| !list.names.is_empty()).map(|(noun, list)| listed(noun, list));
    let details = attached.chain(volumes.other_lines.iter().cloned()).collect();
    let state = format!("still has volumes attached ({})", volumes.clock.describe());
    let columns = "custom-columns=NAME:.metadata.name,NODE:.spec.nodeName,VOLUME:.spec.source.persistentVolumeName,ERROR:.status.detachError.message";
    let remedies = vec![
        in_workload_cluster(subject, "In the workload cluster, read the attachments' detach errors, and repair the CSI driver.", &["get", "volumeattachments", "-o", columns]),
        skip(machine, "Stop waiting for the volumes.", keys::SKIP_VOLUME_WAIT)
            .risking("The server goes with its disks attached. Data can be corrupted, and vSphere can destroy the disks with it."),
    ];
    let finding = node_finding(subject, Cause::VolumeDetach, "WaitingForVolumeDetach", &state, details);
    Some(Finding {
        since: machine.parsed(facts::VOLUME_WAIT_START),
        remedies,
        volumes: Some(volumes),
        ..finding
    })
}
