//! Reads the references that an object makes.

use serde_json::Value;

use super::reader::ManifestReader;
use crate::domain::object::{
    Link, LinkRole, Object,
    class::Class,
    facts,
    fitted::fitted,
    ids::{CLUSTER_CLASS, GroupKind, MACHINE_DEPLOYMENT, ObjectRef, SECRET, group_of},
    keys,
    kind_rules::{ANNOTATION_PREFIX, ReferenceRole, ReferenceRule},
    text::Text,
};

const IDENTITY_REF: &str = "spec.identityRef";

fn contract_references(class: Class) -> &'static [(&'static str, LinkRole)] {
    match class {
        Class::Cluster => &[
            ("spec.controlPlaneRef", LinkRole::ControlPlane),
            ("spec.infrastructureRef", LinkRole::Infrastructure),
        ],
        Class::Machine => &[
            ("spec.infrastructureRef", LinkRole::Infrastructure),
            ("spec.bootstrap.configRef", LinkRole::Bootstrap),
        ],
        Class::MachinePool => &[
            ("spec.template.spec.infrastructureRef", LinkRole::Infrastructure),
            ("spec.template.spec.bootstrap.configRef", LinkRole::Bootstrap),
        ],
        Class::IpAddressClaim => &[("spec.poolRef", LinkRole::AddressPool)],
        Class::LogEntry => &[("regarding", LinkRole::Subject)],
        Class::Event => &[("involvedObject", LinkRole::Subject), ("regarding", LinkRole::Subject)],
        _ => &[],
    }
}

/// Where an object names the templates of its Machines. Control planes differ, by provider and by version.
fn template_references(object: &Object) -> &'static [&'static str] {
    match object.class {
        Class::MachineDeployment | Class::MachineSet => {
            &["spec.template.spec.infrastructureRef", "spec.template.spec.bootstrap.configRef"]
        }
        _ if object.id.group_kind().is_control_plane() => &[
            "spec.machineTemplate.spec.infrastructureRef",
            "spec.machineTemplate.infrastructureRef",
            "spec.infrastructureTemplate",
        ],
        _ => &[],
    }
}

/// A ClusterClass names templates at many depths, as `templateRef` or, before v1beta2, as `ref`.
fn add_class_templates(value: &Value, path: &str, class: &Object, links: &mut Vec<Link>) {
    let members: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), field)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect(),
        _ => return,
    };
    for (key, member) in members {
        let path = format!("{path}.{key}");
        match &*key {
            "templateRef" | "ref" => links.extend(target(member, None, class).map(|target| Link {
                role: LinkRole::Template,
                target,
                at: Some(path.into()),
            })),
            "variables" | "patches" | "healthCheck" | "machineHealthCheck" | "metadata" => {}
            _ => add_class_templates(member, &path, class, links),
        }
    }
}

impl ManifestReader<'_> {
    pub(super) fn links(&self, object: &Object) -> Box<[Link]> {
        let contract = contract_references(self.class).iter().filter_map(|&(path, role)| {
            let value = self
                .fields
                .at(self.root, path)
                .filter(|value| value.as_object().is_none_or(|map| !map.is_empty()))?;
            let Some(target) = target(value, None, object) else {
                self.fields.note(path, "a reference with a kind and a name");
                return None;
            };
            // Admission keeps these references inside the referrer's namespace. Only a log tells of others.
            let namespace =
                if self.class == Class::LogEntry { &target.namespace } else { &object.id.namespace };
            let target = ObjectRef { namespace: namespace.clone(), ..target };
            Some(Link { role, target, at: Some(path.into()) })
        });
        let templates = template_references(object).iter().filter_map(|&path| {
            let target = target(self.fields.at(self.root, path)?, None, object)?;
            Some(Link { role: LinkRole::Template, target, at: Some(path.into()) })
        });
        // Most providers name their credentials this way, so it is followed for those we do not know.
        let conventional = ReferenceRule {
            at: IDENTITY_REF.into(),
            role: ReferenceRole::Credential,
            kind: None,
            in_controller_namespace: false,
            when: None,
        };
        let rules = &self.rules.references;
        let unknown =
            self.class == Class::Custom && !rules.iter().any(|rule| rule.at.starts_with(IDENTITY_REF));
        let declared = rules
            .iter()
            .chain(unknown.then_some(&conventional))
            .filter_map(|rule| self.declared(rule, object));
        let mut links: Vec<_> = contract.chain(templates).chain(declared).chain(implied(object)).collect();
        if object.id.is(&CLUSTER_CLASS) {
            add_class_templates(&self.root["spec"], "spec", object, &mut links);
        }
        fitted(links)
    }

    fn declared(&self, rule: &ReferenceRule, object: &Object) -> Option<Link> {
        if rule.when.as_ref().is_some_and(|test| !test.holds(&object.facts)) {
            return None;
        }
        let (value, at) = match rule.at.strip_prefix(ANNOTATION_PREFIX) {
            Some(key) => (self.root["metadata"]["annotations"].get(key)?, None),
            None => (self.fields.at(self.root, &rule.at)?, Some(rule.at.as_str().into())),
        };
        let mut target = target(value, rule.kind.as_deref().map(|kind| self.rules.kind_named(kind)), object)?;
        if rule.in_controller_namespace {
            target.namespace = None;
        }
        let role = match rule.role {
            ReferenceRole::Credential => LinkRole::Credential,
            ReferenceRole::Host => LinkRole::Host,
        };
        Some(Link { role, target, at })
    }
}

fn target(value: &Value, default_kind: Option<GroupKind>, referrer: &Object) -> Option<ObjectRef> {
    let text = |key| value.get(key).and_then(Value::as_str).filter(|text| !text.is_empty());
    let (namespace, name) = match value.as_str() {
        Some(whole) => {
            whole.split_once(['/', ':']).map_or((None, whole), |(namespace, name)| (Some(namespace), name))
        }
        None => (text("namespace"), text("name")?),
    };
    let kind = match (text("kind"), text("apiGroup").or(text("apiVersion").map(group_of))) {
        (Some(kind), Some(group)) => GroupKind::new(group, kind),
        (Some(kind), None) => default_kind
            .filter(|default| default.kind == kind)
            .unwrap_or_else(|| referrer.rules.kind_named(kind)),
        (None, _) => default_kind?,
    };
    let namespace = namespace.map(Text::from).or_else(|| referrer.id.namespace.clone());
    (!name.is_empty()).then(|| kind.named(namespace, name.into()))
}

/// The reference that follows from an object's labels or facts.
fn implied(object: &Object) -> Option<Link> {
    let here = object.id.namespace.clone();
    let (role, target) = match object.class {
        Class::Cluster => {
            let namespace = object.fact(facts::TOPOLOGY_NAMESPACE).cloned().or(here);
            (
                LinkRole::ClusterClass,
                CLUSTER_CLASS.named(namespace, object.fact(facts::TOPOLOGY_CLASS)?.clone()),
            )
        }
        Class::MachineSet => {
            let name = object.labels.get(keys::DEPLOYMENT_NAME)?.clone();
            (LinkRole::MachineDeployment, MACHINE_DEPLOYMENT.named(here, name))
        }
        Class::MachinePool if object.node_ref_count() > 0 => (
            LinkRole::Kubeconfig,
            SECRET.named(here, format!("{}-kubeconfig", object.cluster.as_ref()?).into()),
        ),
        _ => return None,
    };
    Some(Link { role, target, at: None })
}
