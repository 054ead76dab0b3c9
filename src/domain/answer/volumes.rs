//! A Machine's volume message as data.

use async_graphql::SimpleObject;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    name_list::NameList,
    phase_clock::{PhaseClock, phase_message},
};
use crate::domain::object::{Object, facts};

pub const VOLUMES_CONDITION: &str = "VolumeDetachSucceeded";
const HEADER: &str = "waiting for node volumes to be detached";

/// What a Machine says of the volumes that are still attached to its Node. Cluster API v1.8 names none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Volumes {
    /// When the wait started, and its timeout.
    pub clock: PhaseClock,
    /// PersistentVolumeClaims, each as namespace/name.
    pub claims: NameList,
    /// PersistentVolumes without a claim.
    pub unclaimed_volumes: NameList,
    /// Names in the Node's status.volumesAttached that match no PersistentVolume.
    pub unmatched_node_volumes: NameList,
    /// PersistentVolume names in VolumeAttachments that match no PersistentVolume.
    pub unmatched_attachments: NameList,
    /// Lines of the message that we do not recognise, as written.
    pub other_lines: Vec<String>,
}

impl Volumes {
    pub fn of(machine: &Object) -> Self {
        let clock = PhaseClock::read(
            machine,
            facts::VOLUME_WAIT_START,
            VOLUMES_CONDITION,
            facts::VOLUME_WAIT_TIMEOUT,
        );
        Self { clock, ..Self::parse(phase_message(machine, VOLUMES_CONDITION)) }
    }

    pub fn parse(message: &str) -> Self {
        let mut volumes = Self::default();
        for line in
            message.lines().filter(|line| !line.trim().is_empty() && !line.to_lowercase().starts_with(HEADER))
        {
            let (heading, names) = line.split_once(": ").unwrap_or_default();
            let list = match heading {
                "* PersistentVolumeClaims" => &mut volumes.claims,
                "* PersistentVolumes without a .spec.claimRef to a PersistentVolumeClaim" => {
                    &mut volumes.unclaimed_volumes
                }
                "* Node with .status.volumesAttached entries not matching a PersistentVolume" => {
                    &mut volumes.unmatched_node_volumes
                }
                "* VolumeAttachment with .spec.source.persistentVolumeName not matching a PersistentVolume" => {
                    &mut volumes.unmatched_attachments
                }
                _ => {
                    volumes.other_lines.push(line.into());
                    continue;
                }
            };
            *list = NameList::parse(names);
        }
        volumes
    }
}
