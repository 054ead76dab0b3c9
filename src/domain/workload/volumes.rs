//! Which volumes Cluster API waits for.

use std::collections::BTreeSet;

use super::{
    inspection_target::InspectionTarget,
    objects::{Attachment, Node, Volume, WorkloadObjects},
    pods::{Behavior, behavior},
};
use crate::domain::answer::{AttachedVolumes, DetachError};

pub fn volumes_on_node(
    target: &InspectionTarget,
    node: &Node,
    contents: &WorkloadObjects,
) -> AttachedVolumes {
    let attachments = || contents.attachments.iter().filter(|it| it.spec.node_name == node.metadata.name);
    let mut in_status: BTreeSet<_> = node.status.volumes_attached.iter().map(|it| it.name.clone()).collect();
    let mut in_attachments: BTreeSet<_> = attachments()
        .filter(|attachment| attachment.status.attached && !target.follows_v1_8())
        .filter_map(|attachment| attachment.spec.source.persistent_volume_name.clone())
        .collect();
    let is_attached = |volume: &&Volume| {
        in_attachments.contains(&volume.metadata.name)
            || volume.name_on_node().is_some_and(|name| in_status.contains(&name))
    };
    let attached: Vec<_> = contents.volumes.iter().filter(is_attached).collect();

    let (mut claims, mut unclaimed) = (BTreeSet::new(), BTreeSet::new());
    for volume in attached {
        in_attachments.remove(&volume.metadata.name);
        if let Some(name) = volume.name_on_node() {
            in_status.remove(&name);
        }
        match volume.claim() {
            Some(claim) => claims.insert(claim),
            None => unclaimed.insert(volume.metadata.name.clone()),
        };
    }
    let staying = contents
        .pods_on(node)
        .filter(|pod| !target.follows_v1_8() && behavior(pod, target, contents).0 == Behavior::Skip);
    for pod in staying {
        for source in pod.spec.volumes.iter().filter_map(|volume| volume.persistent_volume_claim.as_ref()) {
            claims.remove(&format!("{}/{}", pod.metadata.namespace, source.claim_name));
        }
    }
    AttachedVolumes {
        claims: Vec::from_iter(claims),
        unclaimed_volumes: Vec::from_iter(unclaimed),
        unmatched_node_volumes: Vec::from_iter(in_status),
        unmatched_attachments: Vec::from_iter(in_attachments),
        detach_errors: attachments().filter_map(|attachment| detach_error(attachment, contents)).collect(),
    }
}

fn detach_error(attachment: &Attachment, contents: &WorkloadObjects) -> Option<DetachError> {
    let error = attachment.status.detach_error.as_ref()?;
    let name = attachment.spec.source.persistent_volume_name.as_ref();
    let volume = contents.volumes.iter().find(|volume| Some(&volume.metadata.name) == name);
    Some(DetachError {
        attachment: attachment.metadata.name.clone(),
        volume: name.cloned(),
        claim: volume.and_then(Volume::claim),
        message: error.message.clone(),
        time: error.time,
    })
}

impl Volume {
    fn name_on_node(&self) -> Option<String> {
        self.spec.csi.as_ref().map(|csi| format!("kubernetes.io/csi/{}^{}", csi.driver, csi.volume_handle))
    }

    fn claim(&self) -> Option<String> {
        let claim = self.spec.claim_ref.as_ref().filter(|claim| claim.kind == "PersistentVolumeClaim")?;
        Some(format!("{}/{}", claim.namespace, claim.name))
    }
}

impl AttachedVolumes {
    pub(super) fn count(&self) -> usize {
        self.claims.len()
            + self.unclaimed_volumes.len()
            + self.unmatched_node_volumes.len()
            + self.unmatched_attachments.len()
    }
}
