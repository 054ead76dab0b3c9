//! Turns a manifest of any kind and version into a compact [`Object`], leniently.

pub(super) mod conditions;
mod fields;
mod links;
mod manifest;
pub(super) mod reader;

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use internment::ArcIntern;
use serde_json::{Value, value::RawValue};

use self::{fields::Fields, reader::ManifestReader};
use super::{
    Object,
    class::Class,
    compact_time::CompactTime,
    facts,
    ids::{EVENT, GroupKind, group_of, version_of},
    keys,
    kind_rules::{KindRules, ProviderKnowledge},
    text::Text,
};

/// Where a snapshot says that the original object was malformed.
pub(super) const FLAW: &str = "malformed";

#[derive(Debug, thiserror::Error)]
#[error("it has no {0}, so it is not a Kubernetes object")]
pub struct NotAnObject(&'static str);

/// Decodes objects with what a provider table knows of their kinds.
pub struct Decoder {
    table: Arc<dyn ProviderKnowledge>,
    rules_by_kind: Mutex<HashMap<GroupKind, Arc<KindRules>>>,
}

impl Decoder {
    pub fn new(table: Arc<dyn ProviderKnowledge>) -> Self {
        Self { table, rules_by_kind: Mutex::default() }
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
        self.decode_as(kind, version, &manifest::parse(json, kind))
    }

    fn decode_as(&self, kind: &GroupKind, version: &str, root: &Value) -> Result<Object, NotAnObject> {
        let class = Class::of(kind);
        // Both Event APIs show the same objects.
        let kind = if class == Class::Event { &EVENT } else { kind };
        let rules = self.rules(kind);
        let reader =
            ManifestReader { root, fields: Fields::default(), table: &*self.table, rules: &rules, class };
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
            created: fields.time(root, "metadata.creationTimestamp").and_then(CompactTime::new),
            deleted: fields.time(root, "metadata.deletionTimestamp"),
            labels: reader.labels(),
            facts: reader.facts(kind),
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
