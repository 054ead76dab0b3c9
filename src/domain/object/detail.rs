//! The lists and structures that we keep of a few kinds. Each has the shape that it has in
//! Kubernetes, cut down, so the same derives read an object and write it to a snapshot.

use serde::{Deserialize, Serialize};

use super::{ids::GroupKind, selector::Selector, text::Text};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Detail {
    Cluster(ClusterSpec),
    Crd(CrdSpec),
    Containers(Vec<Container>),
    Endpoints(Vec<Endpoint>),
    /// Only those of negative polarity.
    Gates(Vec<ConditionGate>),
    NodeRefs(Vec<NameOnly>),
    Selector(Selector),
    Webhooks(Vec<Webhook>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterSpec {
    /// Only those of negative polarity.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub availability_gates: Vec<ConditionGate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topology: Option<TopologySpec>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TopologySpec {
    pub workers: TopologyWorkers,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TopologyWorkers {
    pub machine_deployments: Vec<TopologyWorker>,
    pub machine_pools: Vec<TopologyWorker>,
}

/// A MachineDeployment or a pool, as a Cluster's topology asks for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TopologyWorker {
    pub name: Text,
    pub replicas: Option<u32>,
    metadata: WorkerMetadata,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct WorkerMetadata {
    annotations: UpgradeHolds,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct UpgradeHolds {
    #[serde(rename = "topology.cluster.x-k8s.io/defer-upgrade")]
    defer_upgrade: Option<Text>,
    #[serde(rename = "topology.cluster.x-k8s.io/hold-upgrade-sequence")]
    hold_upgrade_sequence: Option<Text>,
}

impl TopologyWorker {
    pub fn defers_upgrade(&self) -> bool {
        self.metadata.annotations.defer_upgrade.is_some()
    }

    /// It holds back its own upgrade, and those of the workers after it in the list.
    pub fn holds_upgrade_sequence(&self) -> bool {
        self.metadata.annotations.hold_upgrade_sequence.is_some()
    }
}

impl Detail {
    /// The conditions that a Cluster or a Machine declares to be good when they are false.
    pub fn negative_gates(&self) -> &[ConditionGate] {
        match self {
            Self::Cluster(spec) => &spec.availability_gates,
            Self::Gates(gates) => gates,
            _ => &[],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CrdSpec {
    pub group: Text,
    pub names: CrdNames,
    pub scope: Text,
    pub versions: Vec<CrdVersion>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    conversion: Option<Conversion>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Conversion {
    webhook: Option<ConversionWebhook>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConversionWebhook {
    client_config: ClientConfig,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CrdNames {
    pub kind: Text,
    pub plural: Text,
    #[serde(default)]
    pub short_names: Vec<Text>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CrdVersion {
    pub name: Text,
    pub served: bool,
    pub storage: bool,
}

impl CrdSpec {
    pub fn kind(&self) -> GroupKind {
        GroupKind { group: self.group.clone(), kind: self.names.kind.clone() }
    }

    pub fn conversion_service(&self) -> Option<&ServiceRef> {
        self.conversion.as_ref()?.webhook.as_ref()?.client_config.service.as_ref()
    }

    pub fn is_namespaced(&self) -> bool {
        self.scope != "Cluster"
    }

    /// The stored version where it is served, since any other needs the provider's conversion webhook.
    pub fn version(&self) -> Option<&Text> {
        let served = self.versions.iter().filter(|version| version.served);
        served.max_by_key(|version| version.storage).map(|version| &version.name)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Container {
    pub name: Text,
    pub image: Text,
    #[serde(skip_serializing)]
    command: Vec<String>,
    args: Vec<String>,
}

impl Container {
    const KEPT_FLAGS: [&str; 2] = ["--namespace", "--watch-filter"];

    /// Drops all arguments but those that limit what the controller handles; others may be secret.
    pub(super) fn keep_scope_flags(&mut self) {
        let mut words = std::mem::take(&mut self.command).into_iter().chain(std::mem::take(&mut self.args));
        while let Some(word) = words.next() {
            if Self::KEPT_FLAGS.contains(&word.as_str()) {
                self.args.push(format!("{word}={}", words.next().unwrap_or_default()));
            } else if word.split_once('=').is_some_and(|(flag, _)| Self::KEPT_FLAGS.contains(&flag)) {
                self.args.push(word);
            }
        }
    }

    /// The image's tag. A registry's port is not one.
    pub fn tag(&self) -> Option<&str> {
        let (_, tag) = self.image.split('@').next()?.rsplit_once(':')?;
        (!tag.contains('/')).then_some(tag)
    }

    /// The value of a flag, unless it is empty or comes from the environment, which we do not keep.
    pub fn flag(&self, name: &str) -> Option<&str> {
        self.raw_flag(name).filter(|value| !value.contains('$'))
    }

    /// The value of a flag as it is written, unless it is empty.
    pub fn raw_flag(&self, name: &str) -> Option<&str> {
        let value = self.args.iter().rev().find_map(|arg| arg.strip_prefix(name)?.strip_prefix('='));
        value.filter(|value| !value.is_empty())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Endpoint {
    conditions: EndpointConditions,
}

impl Endpoint {
    /// Kubernetes takes an endpoint without a `ready` condition as ready.
    pub fn is_ready(&self) -> bool {
        self.conditions.ready != Some(false)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct EndpointConditions {
    ready: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConditionGate {
    pub condition_type: Text,
    pub polarity: Option<Text>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct NameOnly {
    pub name: Text,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Webhook {
    pub name: Text,
    pub failure_policy: Option<Text>,
    pub client_config: ClientConfig,
    pub rules: Vec<WebhookRule>,
    pub namespace_selector: Selector,
    pub object_selector: Selector,
    pub match_conditions: Vec<NameOnly>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientConfig {
    pub service: Option<ServiceRef>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServiceRef {
    pub namespace: Text,
    pub name: Text,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WebhookRule {
    pub api_groups: Vec<Text>,
    pub operations: Vec<Text>,
    pub resources: Vec<Text>,
}
