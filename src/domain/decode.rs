//! Turns a manifest of any kind and version into a compact [`Object`], leniently.

mod conditions;
mod encode;
mod fields;
mod links;
mod manifest;

use std::sync::{Arc, Mutex};

pub use encode::encode;
use fields::{Fields, scalar};
use foldhash::HashMap;
use internment::ArcIntern;
use serde_json::{Value, value::RawValue};

use super::{
    detail::{Container, Detail, Gate},
    facts,
    ids::{CORE_GROUP, CRD, Class, EVENT, GroupKind, group_of, version_of},
    keys,
    object::{Finalizer, Holder, Hook, HookStage, Object, Owner},
    reported::Second,
    table::{KindRules, ProviderTable},
    text::{Pairs, Text},
};

/// Where a snapshot says that the original object was malformed.
const FLAW: &str = "malformed";

#[derive(Debug, thiserror::Error)]
#[error("it has no {0}, so it is not a Kubernetes object")]
pub struct NotAnObject(&'static str);

/// Decodes objects with what a provider table knows of their kinds.
pub struct Decoder {
    table: Arc<ProviderTable>,
    rules_by_kind: Mutex<HashMap<GroupKind, Arc<KindRules>>>,
}

impl Default for Decoder {
    fn default() -> Self {
        Self::new(ProviderTable::built_in())
    }
}

impl Decoder {
    pub fn new(table: Arc<ProviderTable>) -> Self {
        Self { table, rules_by_kind: Mutex::default() }
    }

    pub fn table(&self) -> &Arc<ProviderTable> {
        &self.table
    }

    /// Decodes a manifest that says what it is.
    pub fn decode(&self, manifest: &Value) -> Result<Object, NotAnObject> {
        let text = |key| manifest.get(key).and_then(Value::as_str).map(str::trim).ok_or(NotAnObject(key));
        let (kind, api_version) = (text("kind")?, text("apiVersion")?);
        let version = version_of(api_version);
        self.decode_as(&GroupKind::new(group_of(api_version), kind), version, manifest)
    }

    /// Decodes an item of a list from the API server, which leaves out built-in kinds' names.
    pub fn decode_json(
        &self,
        kind: &GroupKind,
        version: &str,
        json: &RawValue,
    ) -> Result<Object, NotAnObject> {
        self.decode_as(kind, version, &manifest::parse(json, *kind == *CRD))
    }

    fn decode_as(&self, kind: &GroupKind, version: &str, root: &Value) -> Result<Object, NotAnObject> {
        let class = Class::of(kind);
        // Both Event APIs show the same objects.
        let kind = if class == Class::Event { &EVENT } else { kind };
        let rules = self.rules(kind);
        let reader = Reader { root, fields: Fields::default(), table: &self.table, rules: &rules, class };
        let fields = &reader.fields;
        let name = fields.text(root, "metadata.name").ok_or(NotAnObject("metadata.name"))?;
        let id = kind.named(fields.text(root, "metadata.namespace"), name);
        let annotations = reader.annotations();
        let detail = reader.detail();
        let [standard, legacy] = reader.conditions(version, detail.as_ref());
        let mut object = Object {
            uid: fields.text(root, "metadata.uid").unwrap_or_default(),
            version: version.into(),
            class,
            rules: rules.clone(),
            cluster: None,
            generation: fields.count(root, "metadata.generation"),
            observed_generation: fields.count(root, "status.observedGeneration"),
            created: fields.time(root, "metadata.creationTimestamp").and_then(Second::new),
            deleted: fields.time(root, "metadata.deletionTimestamp"),
            labels: fields.pairs(root, "metadata.labels").map(pair).collect(),
            facts: reader.facts(),
            finalizers: ArcIntern::new(reader.finalizers(kind)),
            owners: reader.owners(id.namespace.as_ref()),
            links: Box::default(),
            hooks: ArcIntern::new(annotations.iter().filter_map(|(key, _)| reader.hook(key)).collect()),
            annotations,
            standard,
            legacy,
            detail: detail.map(Box::new),
            malformed: None,
            id,
        };
        object.cluster = cluster_name(&object);
        object.links = reader.links(&object);
        object.malformed = fields.text(root, FLAW).or(reader.fields.into_flaw());
        Ok(object)
    }

    fn rules(&self, kind: &GroupKind) -> Arc<KindRules> {
        let mut rules_by_kind = self.rules_by_kind.lock().expect("merging rules does not panic");
        rules_by_kind.entry(kind.clone()).or_insert_with(|| Arc::new(self.table.rules(kind))).clone()
    }
}

fn pair((key, value): (&str, &Value)) -> (Text, Text) {
    (key.into(), scalar(value).unwrap_or_default())
}

fn cluster_name(object: &Object) -> Option<Text> {
    match object.class {
        Class::Cluster => Some(object.id.name.clone()),
        class if class.can_be_member() && !object.rules.inventory => {
            let named = object.labels.get(keys::CLUSTER_NAME).or(object.fact(facts::CLUSTER_NAME));
            named.filter(|name| !name.is_empty()).cloned()
        }
        _ => None,
    }
}

fn detail_path(class: Class) -> Option<&'static str> {
    Some(match class {
        Class::Cluster => "spec.availabilityGates",
        Class::Machine => "spec.readinessGates",
        Class::MachineDeployment | Class::MachineSet => "spec.selector",
        Class::MachinePool => "status.nodeRefs",
        Class::Crd => "spec",
        Class::Deployment => "spec.template.spec.containers",
        Class::EndpointSlice => "endpoints",
        Class::Webhooks => "webhooks",
        _ => return None,
    })
}

/// One manifest while it is being decoded.
struct Reader<'a> {
    root: &'a Value,
    fields: Fields,
    table: &'a ProviderTable,
    rules: &'a KindRules,
    class: Class,
}

impl Reader<'_> {
    fn annotations(&self) -> Pairs {
        let kept = |key: &str| {
            keys::is_kept_annotation(key)
                || self.rules.pause_annotations.iter().any(|pause| pause == key)
                || self
                    .rules
                    .references
                    .iter()
                    .any(|rule| rule.at.strip_prefix(links::ANNOTATION) == Some(key))
        };
        self.fields.pairs(self.root, "metadata.annotations").filter(|(key, _)| kept(key)).map(pair).collect()
    }

    fn facts(&self) -> Pairs {
        let rules = self.rules;
        let guards = rules.references.iter().filter_map(|rule| Some(&rule.when.as_ref()?.path));
        let from_table =
            rules.error_fields.iter().chain(&rules.state_fields).chain(guards).map(String::as_str);
        let paths = facts::kept_for(self.class).iter().copied().flatten().copied().chain(from_table);
        let read = |path: &str| {
            let value = scalar(self.fields.at(self.root, path)?).filter(|value| !value.is_empty())?;
            Some((path.into(), value))
        };
        paths.filter_map(read).collect()
    }

    fn detail(&self) -> Option<Detail> {
        let (fields, root, path) = (&self.fields, self.root, detail_path(self.class)?);
        fn filled<T>(list: Vec<T>) -> Option<Vec<T>> {
            (!list.is_empty()).then_some(list)
        }
        Some(match self.class {
            Class::Cluster | Class::Machine => {
                let mut gates: Vec<Gate> = fields.typed(root, path)?;
                gates.retain(|gate| gate.polarity.as_deref() == Some("Negative"));
                Detail::Gates(filled(gates)?)
            }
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

    fn owners(&self, namespace: Option<&Text>) -> Box<[Owner]> {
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
        let mut owners: Box<[Owner]> = self.fields.list(self.root, PATH).iter().filter_map(read).collect();
        owners.sort_by_key(|owner| !owner.controller);
        owners
    }

    fn finalizers(&self, kind: &GroupKind) -> Vec<Finalizer> {
        let names = self.fields.list(self.root, "metadata.finalizers").iter().filter_map(scalar);
        names.map(|name| Finalizer { holder: self.holder(&name, kind), name }).collect()
    }

    fn holder(&self, finalizer: &str, kind: &GroupKind) -> Holder {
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
            Holder::GarbageCollector
        } else if own.contains(&finalizer) || self.rules.finalizers.iter().any(|own| own.matches(finalizer)) {
            Holder::OwnController
        } else if let Some(owner) = self.table.finalizer_owner(finalizer) {
            Holder::ThirdParty(Some(owner.into()))
        } else if !is_cluster_apis_own && named_after_it() {
            Holder::OwnController
        } else {
            Holder::ThirdParty(None)
        }
    }

    fn hook(&self, key: &Text) -> Option<Hook> {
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
