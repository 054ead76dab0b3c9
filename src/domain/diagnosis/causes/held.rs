//! An upgrade or a rollout that somebody holds back on purpose.

use serde_json::json;

use crate::domain::{
    answer::{Cause, Evidence, Remedy, kubectl},
    diagnosis::{finding::Finding, gate::GateKind, subject::Subject, topology::UpgradeHold},
    object::keys,
};

pub fn find(subject: Subject) -> Option<Finding> {
    let (object, gate) = (subject.object, subject.gate()?);
    let (reason, evidence, remedy) = match gate.kind {
        GateKind::UpgradeDeferred => {
            let cluster = subject.context.tree.cluster()?;
            let hold = UpgradeHold::on(cluster, object)?;
            let pointer = format!("/spec/topology/workers/{}/{}", hold.list, hold.index);
            let patch = json!([
                {"op": "test", "path": format!("{pointer}/name"), "value": hold.worker.name},
                {"op": "remove", "path": format!("{pointer}/metadata/annotations/{}", hold.annotation.replace('/', "~1"))},
            ]);
            let release = Remedy::new(
                "When these workers are to be upgraded, remove the annotation from the Cluster's topology.",
            )
            .run(kubectl("patch", &cluster.id, &["--type=json", "-p", &patch.to_string()]))
            .risking("Their Machines are then replaced.");
            let detail = format!("{} has the annotation {}", hold.worker.name, hold.annotation);
            (
                "UpgradeDeferred",
                Evidence::field(cluster, &format!("spec.topology.workers.{}", hold.list), detail),
                release,
            )
        }
        GateKind::OnDelete => {
            let list = Remedy::new("List its Machines, and delete the old ones at the pace that you want; each is then replaced.")
                .run(subject.list_machines(keys::DEPLOYMENT_NAME, &object.id.name));
            ("OnDelete", Evidence::field(object, "strategy.type", "OnDelete"), list)
        }
        _ => return None,
    };
    Some(Finding {
        evidence: vec![evidence],
        remedies: vec![remedy],
        ..Finding::new(Cause::Held, reason, &gate.message)
    })
}
