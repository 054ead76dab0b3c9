//! One copy of the recorded cluster.

use std::sync::LazyLock;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::Fault;
use crate::support::{healthy_cluster, relocate, text};

// What the recording calls things.
const NAMESPACE: &str = "fleet";
const NAME: &str = "prod";
const WORKER_PREFIX: &str = "jtc86-";
const HOUR: &str = "2027-01-02T10:";
const CONTROL_PLANE_MACHINES: usize = 3;
const WORKERS: usize = 10;

/// The recording, cut into what is copied a different number of times.
struct Template {
    /// The ClusterClass and its templates.
    per_namespace: Vec<Value>,
    per_cluster: Vec<Value>,
    /// The Machine, DevMachine and KubeadmConfig of each.
    workers: Vec<Vec<Value>>,
}

static TEMPLATE: LazyLock<Template> = LazyLock::new(|| {
    let (members, per_namespace): (Vec<_>, _) =
        healthy_cluster().into_iter().partition(|object| name(object).starts_with(NAME));
    let (mut workers, per_cluster): (Vec<_>, _) = members.into_iter().partition(is_worker);
    workers.sort_by(|a, b| name(a).cmp(name(b)));
    let workers = workers.chunk_by(|a, b| name(a) == name(b)).map(<[_]>::to_vec).collect();
    Template { per_namespace, per_cluster, workers }
});

#[derive(Clone)]
pub struct Cluster {
    pub namespace: String,
    pub name: String,
    pub workers: usize,
    /// With one, it has been deleting for an hour.
    pub fault: Option<Fault>,
    /// Differs between clusters, so that equal times cannot make records look small.
    pub created: Timestamp,
}

impl Cluster {
    pub fn healthy(namespace: String, number: usize) -> Self {
        let created = Timestamp::now() - SignedDuration::from_hours(24 + number as i64);
        Self { namespace, name: format!("c{number:04}"), workers: WORKERS, fault: None, created }
    }

    pub fn machines(&self) -> usize {
        CONTROL_PLANE_MACHINES + self.workers
    }

    pub fn rest_path(&self) -> String {
        format!("/api/v1/namespaces/{}/clusters/{}", self.namespace, self.name)
    }

    /// The GraphQL field that selects it.
    pub fn field(&self) -> String {
        format!(r#"cluster(name: "{}", namespace: "{}")"#, self.name, self.namespace)
    }

    /// Its objects, the Cluster first. Each call gives new UIDs.
    pub fn objects(&self) -> Vec<Value> {
        let mut recorded = json!(TEMPLATE.per_cluster);
        let list = recorded.as_array_mut().expect("a list");
        list.extend((0..self.workers).flat_map(worker));
        for scaled in list.iter_mut().filter(|object| is_worker_group(object)) {
            scaled["spec"]["replicas"] = self.workers.max(WORKERS).into();
        }
        let hour = self.created.strftime("%Y-%m-%dT%H:").to_string();
        let renamed = recorded.to_string().replace(NAME, &self.name).replace(HOUR, &hour);
        let mut objects: Vec<Value> = serde_json::from_str(&renamed).expect("renaming keeps JSON whole");
        relocate(&mut objects, NAMESPACE, &self.namespace);
        if let Some(fault) = self.fault {
            fault.apply(&mut objects);
        }
        objects
    }
}

/// Beyond the recorded ones, a worker is a copy with a name and UIDs of its own.
fn worker(number: usize) -> Vec<Value> {
    let (recorded, copy) = (&TEMPLATE.workers[number % WORKERS], number / WORKERS);
    if copy == 0 {
        return recorded.clone();
    }
    let mut json = json!(recorded).to_string().replace(WORKER_PREFIX, &format!("{WORKER_PREFIX}{copy}"));
    for uid in recorded.iter().map(|object| text(object, "/metadata/uid")) {
        json = json.replace(uid, &format!("{copy:08x}{}", &uid[8..]));
    }
    serde_json::from_str(&json).expect("renaming keeps JSON whole")
}

/// A Namespace, and what its clusters share.
pub fn namespace_objects(namespace: &str) -> Vec<Value> {
    let mut objects = TEMPLATE.per_namespace.clone();
    objects.push(json!({
        "apiVersion": "v1",
        "kind": "Namespace",
        "metadata": { "name": namespace, "uid": "00000000-0000-4000-8000-000000000000" },
        "status": { "phase": "Active" },
    }));
    relocate(&mut objects, NAMESPACE, namespace);
    objects
}

pub(super) fn name(object: &Value) -> &str {
    text(object, "/metadata/name")
}

/// A worker's Machine, DevMachine or KubeadmConfig.
pub(super) fn is_worker(object: &Value) -> bool {
    name(object).contains(WORKER_PREFIX)
}

pub(super) fn is_worker_group(object: &Value) -> bool {
    object["kind"] == "MachineDeployment" || object["kind"] == "MachineSet"
}

/// Rewrites a condition that the object has.
pub fn set_condition(object: &mut Value, r#type: &str, status: &str, reason: &str, message: &str) {
    let conditions = object["status"]["conditions"].as_array_mut().expect("the object has conditions");
    let condition = conditions.iter_mut().find(|it| it["type"] == r#type).expect("it has this condition");
    condition["status"] = status.into();
    condition["reason"] = reason.into();
    condition["message"] = message.into();
    condition["lastTransitionTime"] = ago(SignedDuration::ZERO);
}

pub(super) fn ago(age: SignedDuration) -> Value {
    format!("{:.0}", Timestamp::now() - age).into()
}
