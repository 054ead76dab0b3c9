//! The recorded CRDs and provider Deployments, with schemas as large as the real ones.

use serde_json::{Map, Value, json};

use crate::support::{Recording, text};

pub fn objects() -> impl Iterator<Item = Value> {
    Recording::named("clean-teardown").installation().into_iter().cloned().map(|mut object| {
        if object["kind"] == "CustomResourceDefinition" {
            complete(&mut object);
        }
        object
    })
}

fn complete(crd: &mut Value) {
    // By this label clusterctl finds the version of a referenced kind.
    crd["metadata"]["labels"]["cluster.x-k8s.io/v1beta2"] = "v1beta2".into();
    let bytes = 1000 * kilobytes(text(crd, "/spec/names/kind"));
    let versions = crd["spec"]["versions"].as_array_mut().expect("a CRD has versions");
    let schema = schema(bytes / versions.len());
    for version in versions {
        version["schema"] = json!({ "openAPIV3Schema": schema });
    }
}

/// About the size of the kind's CRD in Cluster API v1.13's manifests.
fn kilobytes(kind: &str) -> usize {
    match kind {
        "ClusterClass" | "KubeadmControlPlane" | "KubeadmControlPlaneTemplate" => 350,
        "KubeadmConfig" | "KubeadmConfigTemplate" => 290,
        "Cluster" => 230,
        "MachineDeployment" | "MachineSet" | "MachinePool" | "Machine" => 100,
        _ => 30,
    }
}

/// Described properties that no object uses, in a schema that allows any other.
fn schema(bytes: usize) -> Value {
    let field = json!({ "type": "string", "maxLength": 256, "description": "Says what this field is for. ".repeat(9) });
    let fields: Map<_, _> = (0..10).map(|number| (format!("field{number}"), field.clone())).collect();
    let group = json!({ "type": "object", "properties": fields });
    let groups: Map<_, _> = (0..bytes / group.to_string().len())
        .map(|number| (format!("group{number}"), group.clone()))
        .collect();
    json!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": groups })
}
