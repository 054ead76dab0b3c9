//! The writes of a healthy teardown, in Cluster API's order.

use futures::{StreamExt, stream};
use jiff::SignedDuration;
use serde_json::Value;

use super::cluster::{ago, is_worker, is_worker_group, name, set_condition};
use super::faults::report_waiting;
use crate::support::ApiServer;

/// Cluster API's default concurrency for Machines.
const MACHINES_AT_ONCE: usize = 10;

pub enum Step {
    Write(Vec<Value>),
    Remove(Vec<Value>),
}

impl Step {
    /// Each object gets its own revision, as from a real client. The writes of one etcd transaction share theirs,
    /// so a watch that the API server cuts off among them resumes without the rest.
    pub async fn apply(&self, server: &ApiServer) {
        let (Self::Write(objects) | Self::Remove(objects)) = self;
        let apply = async |object: &Value| match self {
            Self::Write(_) => server.load([object]).await,
            Self::Remove(_) => server.remove([object]).await,
        };
        stream::iter(objects).for_each_concurrent(MACHINES_AT_ONCE, &apply).await;
    }
}

/// Takes the objects of healthy clusters. The first step starts the deletions, and the last leaves nothing.
pub fn teardown(objects: &[Value]) -> Vec<Step> {
    let select = |wanted: &dyn Fn(&Value) -> bool| objects.iter().filter(|it| wanted(it)).collect::<Vec<_>>();
    let of_kind = |kind: &str| select(&|object| object["kind"] == kind);
    let (workers, control_plane): (Vec<_>, Vec<_>) =
        of_kind("Machine").into_iter().partition(|it| is_worker(it));

    let mut steps = vec![Step::Write(deleting(&of_kind("Cluster")))];
    for (owners, machines) in
        [(select(&is_worker_group), workers), (of_kind("KubeadmControlPlane"), control_plane)]
    {
        steps.push(Step::Write(deleting(&owners)));
        for wave in machines.chunks(MACHINES_AT_ONCE) {
            let is_in_wave = |object: &Value| wave.iter().any(|machine| name(machine) == name(object));
            let parts = select(&|object| object["kind"] != "Machine" && is_in_wave(object));
            let mut started = deleting(wave);
            for machine in &mut started {
                set_condition(machine, "Deleting", "True", "Deleting", "Deletion started");
            }
            steps.extend([
                Step::Write(started),
                Step::Write(deleting(wave)),
                Step::Write(deleting(&parts)),
                Step::Remove(deleting(&parts)),
                Step::Remove(deleting(wave)),
            ]);
        }
        steps.push(Step::Remove(deleting(&owners)));
    }
    let infrastructure = deleting(&of_kind("DevCluster"));
    let collected = select(&|object| {
        object["kind"].as_str().is_some_and(|kind| kind.ends_with("Template") || kind == "MachineHealthCheck")
    });
    steps.extend([
        Step::Write(infrastructure.clone()),
        Step::Remove(infrastructure),
        Step::Remove(deleting(&of_kind("Cluster"))),
        Step::Remove(deleting(&collected)),
    ]);
    steps
}

fn deleting(objects: &[&Value]) -> Vec<Value> {
    let delete = |&object: &&Value| {
        let mut object = object.clone();
        object["metadata"]["deletionTimestamp"] = ago(SignedDuration::ZERO);
        report_waiting(&mut object);
        object
    };
    objects.iter().map(delete).collect()
}
