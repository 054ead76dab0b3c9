//! Reads a manifest's metadata, facts and detail.

use serde_json::Value;

use super::fields::{Fields, scalar};
use crate::domain::object::{
    Finalizer, FinalizerHolder, Hook, HookStage, Owner,
    class::Class,
    detail::{ClusterSpec, ConditionGate, Container, Detail, TopologySpec},
    facts,
    fitted::fitted,
    ids::{CORE_GROUP, GroupKind, MACHINE, group_of},
    keys,
    kind_rules::{ANNOTATION_PREFIX, KindRules, ProviderKnowledge},
    text::{Pairs, Text},
};

fn pair((key, value): (&str, &Value)) -> (Text, Text) {
    (key.into(), scalar(value).unwrap_or_default())
}

pub fn detail_path(class: Class) -> Option<&'static str> {
    Some(match class {
        Class::Cluster => "spec",
        Class::Machine => "spec.readinessGates",
        Class::MachineDeployment | Class::MachineSet | Class::MachineHealthCheck => "spec.selector",
        Class::MachinePool => "status.nodeRefs",
        Class::Crd => "spec",
        Class::Deployment => "spec.template.spec.containers",
        Class::EndpointSlice => "endpoints",
        Class::Webhooks => "webhooks",
        _ => return None,
    })
}

/// The kinds whose spec people change in order to scale or upgrade a cluster.
pub fn has_dated_spec(kind: &GroupKind) -> bool {
    let is_group = Class::of(kind).is_core() && *kind != *MACHINE;
    kind.is_control_plane() || kind.group == CORE_GROUP && (is_group || kind.kind == "ClusterClass")
}

/// One manifest while it is being decoded.
pub struct ManifestReader<'a> {
    pub root: &'a Value,
    pub fields: Fields,
    pub table: &'a dyn ProviderKnowledge,
    pub rules: &'a KindRules,
    pub class: Class,
}

impl ManifestReader<'_> {
    pub fn labels(&self) -> Pairs {
        self.fields.pairs(self.root, "metadata.labels").map(pair).collect()
    }

    pub fn annotations(&self) -> Pairs {
        let kept = |key: &str| {
            keys::is_kept_annotation(key)
                || self.rules.pause_annotations.iter().any(|pause| pause.key() == key)
                || self
                    .rules
                    .references
                    .iter()
                    .any(|rule| rule.at.strip_prefix(ANNOTATION_PREFIX) == Some(key))
        };
        self.fields.pairs(self.root, "metadata.annotations").filter(|(key, _)| kept(key)).map(pair).collect()
    }

    pub fn facts(&self, kind: &GroupKind) -> Pairs {
        let from_table = self.rules.field_paths();
        let paths = facts::kept_for(self.class).iter().copied().flatten().copied().chain(from_table);
        let read = |path: &str| {
            let value = match self.fields.at(self.root, path)? {
                Value::Array(items) if facts::POOL_SERVERS.contains(&path) => items.len().to_string().into(),
                Value::Array(items) if facts::OLDEST_VERSION.contains(&path) => {
                    scalar(items.first()?.get("version")?)?
                }
                value => scalar(value)?,
            };
            (!value.is_empty()).then(|| (path.into(), value))
        };
        let spec_written = if has_dated_spec(kind) { self.spec_written() } else { None };
        paths.filter_map(read).chain(spec_written).collect()
    }

    pub fn detail(&self) -> Option<Detail> {
        let (fields, root, path) = (&self.fields, self.root, detail_path(self.class)?);
        fn filled<T>(list: Vec<T>) -> Option<Vec<T>> {
            (!list.is_empty()).then_some(list)
        }
        Some(match self.class {
            Class::Cluster => Detail::Cluster(self.cluster_spec()?),
            Class::Machine => Detail::Gates(filled(self.negative_gates(path))?),
            Class::MachinePool => Detail::NodeRefs(filled(fields.typed(root, path)?)?),
            Class::Crd => Detail::Crd(fields.typed(root, path)?),
            Class::Deployment => {
                let mut containers: Vec<Container> = fields.typed(root, path)?;
                containers.iter_mut().for_each(Container::keep_scope_flags);
                Detail::Containers(filled(containers)?)
            }
            Class::EndpointSlice => Detail::Endpoints(filled(fields.typed(root, path)?)?),
            Class::Webhooks => Detail::Webhooks(filled(fields.typed(root, path)?)?),
            _ => Detail::Selector(fields.typed(root, path)?),
        })
    }

    fn cluster_spec(&self) -> Option<ClusterSpec> {
        let workers = self.fields.typed(self.root, "spec.topology.workers");
        let spec = ClusterSpec {
            availability_gates: self.negative_gates("spec.availabilityGates"),
            topology: workers.map(|workers| TopologySpec { workers }),
        };
        (spec != ClusterSpec::default()).then_some(spec)
    }

    fn negative_gates(&self, path: &str) -> Vec<ConditionGate> {
        let mut gates: Vec<ConditionGate> = self.fields.typed(self.root, path).unwrap_or_default();
        gates.retain(|gate| gate.polarity.as_deref() == Some("Negative"));
        gates
    }

    /// When a writer of the spec last wrote. Nothing else dates a spec that no controller has seen.
    fn spec_written(&self) -> Option<(Text, Text)> {
        let writes = self.root["metadata"]["managedFields"]
            .as_array()?
            .iter()
            .filter(|write| write["subresource"] != "status")
            .filter(|write| write["fieldsV1"].is_null() || write["fieldsV1"]["f:spec"].is_object());
        // Times sort as text, and before the word for an undated write.
        let newest = writes.map(|write| write["time"].as_str().unwrap_or(facts::UNDATED)).max()?;
        Some((facts::SPEC_WRITTEN[0].into(), newest.into()))
    }

    pub fn owners(&self, namespace: Option<&Text>) -> Box<[Owner]> {
        const PATH: &str = "metadata.ownerReferences";
        let read = |owner: &Value| {
            let text = |key| self.fields.text(owner, key);
            let (Some(api_version), Some(kind), Some(name)) =
                (text("apiVersion"), text("kind"), text("name"))
            else {
                self.fields.note(PATH, "a list of references with an apiVersion, a kind and a name");
                return None;
            };
            Some(Owner {
                id: GroupKind { group: group_of(&api_version).into(), kind }.named(namespace.cloned(), name),
                uid: text("uid").unwrap_or_default(),
                controller: owner["controller"] == true,
                blocks_deletion: owner["blockOwnerDeletion"] == true,
            })
        };
        let mut owners = fitted(self.fields.list(self.root, PATH).iter().filter_map(read).collect());
        owners.sort_by_key(|owner| !owner.controller);
        owners
    }

    pub fn finalizers(&self, kind: &GroupKind) -> Vec<Finalizer> {
        let names = self.fields.list(self.root, "metadata.finalizers").iter().filter_map(scalar);
        names.map(|name| Finalizer { holder: self.holder(&name, kind), name }).collect()
    }

    fn holder(&self, finalizer: &str, kind: &GroupKind) -> FinalizerHolder {
        let own: &[&str] = match self.class {
            Class::Cluster => &["cluster.cluster.x-k8s.io"],
            Class::MachineDeployment => {
                &["cluster.x-k8s.io/machinedeployment", "machinedeployment.topology.cluster.x-k8s.io"]
            }
            Class::MachineSet => &["cluster.x-k8s.io/machineset", "machineset.topology.cluster.x-k8s.io"],
            Class::MachinePool => &["machinepool.cluster.x-k8s.io"],
            Class::Machine => &["machine.cluster.x-k8s.io"],
            Class::KubeadmControlPlane => &["kubeadm.controlplane.cluster.x-k8s.io"],
            _ => &[],
        };
        let is_cluster_apis_own = kind.group == CORE_GROUP || kind.kind.starts_with("Kubeadm");
        let named_after_it = || {
            let domain =
                kind.group.rmatch_indices('.').nth(1).map_or(&*kind.group, |(dot, _)| &kind.group[dot + 1..]);
            finalizer.contains(&kind.kind.to_lowercase()) || !domain.is_empty() && finalizer.contains(domain)
        };
        if finalizer == keys::FOREGROUND || finalizer == "orphan" {
            FinalizerHolder::GarbageCollector
        } else if own.contains(&finalizer) || self.rules.finalizers.iter().any(|own| own.matches(finalizer)) {
            FinalizerHolder::OwnController
        } else if let Some(owner) = self.table.finalizer_owner(finalizer) {
            FinalizerHolder::ThirdParty(Some(owner.into()))
        } else if !is_cluster_apis_own && named_after_it() {
            FinalizerHolder::OwnController
        } else {
            FinalizerHolder::ThirdParty(None)
        }
    }

    pub fn hook(&self, key: &Text) -> Option<Hook> {
        let is_own = key.split_once('/').is_some_and(|(_, name)| self.table.is_control_plane_hook(name));
        let stage = match is_own {
            _ if self.class != Class::Machine => return None,
            true if key.starts_with(keys::PRE_TERMINATE_HOOK) => HookStage::ControlPlane,
            false if key.starts_with(keys::PRE_TERMINATE_HOOK) => HookStage::PreTerminate,
            true if key.starts_with(keys::PRE_DRAIN_HOOK) => HookStage::ControlPlanePreDrain,
            false if key.starts_with(keys::PRE_DRAIN_HOOK) => HookStage::PreDrain,
            _ => return None,
        };
        Some(Hook { key: key.clone(), stage })
    }
}
