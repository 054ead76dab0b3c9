//! Writes a record as a manifest that decodes to an equal record.
//!
//! Snapshots are made this way, so they cannot hold anything that the index does not.

use serde_json::{Value, json};

use super::{Object, decode::FLAW, raw_condition::RawCondition, text::Pairs};
use crate::domain::object::decode::{
    conditions::{LEGACY, STANDARD},
    reader::detail_path,
};

pub fn encode(object: &Object) -> Value {
    let id = &object.id;
    let map =
        |pairs: &Pairs| pairs.iter().map(|(key, value)| (key.to_string(), json!(value))).collect::<Value>();
    let owners = object.owners.iter().map(|owner| {
        json!({
            // Only the group of an owner matters, so its version is not kept.
            "apiVersion": api_version(&owner.id.api_group, "v1"),
            "kind": owner.id.kind,
            "name": owner.id.name,
            "uid": owner.uid,
            "controller": owner.controller,
            "blockOwnerDeletion": owner.blocks_deletion,
        })
    });
    let mut root = json!({
        "apiVersion": api_version(&id.api_group, &object.version),
        "kind": id.kind,
        "metadata": {},
    });
    let mut set = |path: &str, value: Value| {
        let empty = value.is_null() || value == json!([]) || value == json!({});
        if !empty {
            *path.split('.').fold(&mut root, member) = value;
        }
    };
    set("metadata.name", json!(id.name));
    set("metadata.namespace", json!(id.namespace));
    set("metadata.uid", json!(object.uid));
    set("metadata.generation", json!(object.generation));
    set("metadata.creationTimestamp", json!(object.created_at()));
    set("metadata.deletionTimestamp", json!(object.deleted));
    set("metadata.labels", map(&object.labels));
    set("metadata.annotations", map(&object.annotations));
    set("metadata.finalizers", object.finalizers.iter().map(|finalizer| json!(finalizer.name)).collect());
    set("metadata.ownerReferences", owners.collect());
    set("status.observedGeneration", json!(object.observed_generation));
    set(STANDARD, object.standard.iter().map(condition).collect());
    set(LEGACY, object.legacy.iter().map(condition).collect());
    set(FLAW, json!(object.malformed));
    if let Some(path) = detail_path(object.class) {
        set(path, json!(object.detail));
    }
    for link in &object.links {
        if let Some(path) = &link.at {
            set(path, json!(link.target));
        }
    }
    for (path, value) in object.facts.iter() {
        set(path, json!(value));
    }
    root
}

fn member<'v>(value: &'v mut Value, key: &str) -> &'v mut Value {
    if !value.is_object() {
        *value = json!({});
    }
    &mut value[key]
}

fn api_version(group: &str, version: &str) -> String {
    if group.is_empty() { version.into() } else { format!("{group}/{version}") }
}

fn condition(condition: &RawCondition) -> Value {
    let members = [
        ("type", json!(condition.r#type)),
        ("status", json!(condition.status.as_str())),
        ("reason", json!(condition.reason)),
        ("message", json!(condition.message)),
        ("severity", json!(condition.severity.map(|severity| format!("{severity:?}")))),
        ("lastTransitionTime", json!(condition.time())),
        ("observedGeneration", json!(condition.observed_generation())),
    ];
    members.into_iter().filter(|(_, value)| !value.is_null()).collect()
}
