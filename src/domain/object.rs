//! The compact record that we keep of each Kubernetes object.

mod class;
mod classify;
mod compact_time;
pub mod decode;
mod detail;
pub mod duration;
pub mod encode;
pub mod facts;
mod fitted;
mod ids;
pub mod keys;
mod kind_rules;
mod raw_condition;
mod selector;
mod text;
mod version;

use std::sync::Arc;

use internment::ArcIntern;
use jiff::{SignedDuration, Timestamp};

pub use self::{
    class::Class,
    classify::{mentions, reads_like_failure, tone_in_table},
    detail::{CrdSpec, TopologyWorker, Webhook},
    ids::{
        CLUSTER, CORE_GROUP, CRD, DEPLOYMENT, ENDPOINT_SLICE, EVENT, GroupKind, LOG_ENTRY, MACHINE,
        MACHINE_DEPLOYMENT, MACHINE_POOL, MACHINE_SET, MUTATING_WEBHOOKS, NAMESPACE, ObjectRef, SECRET,
        VALIDATING_WEBHOOKS, group_of, version_of,
    },
    kind_rules::{KindRules, Pattern, ProviderKnowledge},
    raw_condition::{ConditionStatus, RawCondition, Severity, Tone},
    selector::Selector,
    text::{Pairs, Text},
    version::is_earlier_version,
};
use self::{
    compact_time::CompactTime,
    detail::{Container, Detail, Endpoint, TopologyWorkers},
    facts::Fact,
};

/// What a diagnosis reads of an object. It has no resourceVersion, so a rewrite that changes
/// nothing of interest gives an equal record. With `Eq`, two `Arc`s of one record compare by address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    pub id: ObjectRef,
    pub uid: Text,
    pub version: Text,
    pub class: Class,
    pub rules: Arc<KindRules>,
    /// The Cluster that it names by label or `spec.clusterName`; a Cluster names itself.
    pub cluster: Option<Text>,
    pub generation: Option<u32>,
    pub observed_generation: Option<u32>,
    pub created: Option<CompactTime>,
    pub deleted: Option<Timestamp>,
    pub labels: Pairs,
    /// Only those on the allow-list.
    pub annotations: Pairs,
    /// Values by path, for the paths in [`facts`] and in the provider table.
    pub facts: Pairs,
    pub finalizers: ArcIntern<Vec<Finalizer>>,
    /// The controller comes first.
    pub owners: Box<[Owner]>,
    pub links: Box<[Link]>,
    pub hooks: ArcIntern<Vec<Hook>>,
    pub standard: Box<[RawCondition]>,
    pub legacy: Box<[RawCondition]>,
    pub detail: Option<Box<Detail>>,
    /// Which field could not be read. The others are as usual.
    pub malformed: Option<Text>,
}

// With its `Arc` it has to fit the allocator's 256-byte class; the next one is 320.
const _: () = assert!(size_of::<Object>() <= 240);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finalizer {
    pub name: Text,
    pub holder: FinalizerHolder,
}

/// Who is to remove a finalizer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FinalizerHolder {
    OwnController,
    GarbageCollector,
    /// With its name, if the provider table has it.
    ThirdParty(Option<Text>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    pub id: ObjectRef,
    pub uid: Text,
    pub controller: bool,
    pub blocks_deletion: bool,
}

impl Owner {
    /// Files written by hand have no UIDs, so a missing one matches.
    pub fn is(&self, object: &Object) -> bool {
        self.uid == object.uid || self.uid.is_empty() || object.uid.is_empty()
    }
}

/// A reference to another object, other than an ownerReference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub role: LinkRole,
    pub target: ObjectRef,
    /// The path of the field that holds it; `None` if it follows from labels, annotations or facts.
    pub at: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkRole {
    ControlPlane,
    Infrastructure,
    Bootstrap,
    Host,
    ClusterClass,
    /// What new Machines are made from.
    Template,
    /// A target without a namespace lives in that of the provider's controller.
    Credential,
    Kubeconfig,
    MachineDeployment,
    AddressPool,
    /// What an Event or a log entry is about.
    Subject,
}

impl LinkRole {
    /// The target belongs to the referrer's cluster.
    pub fn is_child(self) -> bool {
        matches!(self, Self::ControlPlane | Self::Infrastructure | Self::Bootstrap | Self::Host)
    }
}

/// A deletion hook annotation on a Machine.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hook {
    pub key: Text,
    pub stage: HookStage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HookStage {
    PreDrain,
    PreTerminate,
    /// The pre-terminate hook that the Machine's control plane releases by itself.
    ControlPlane,
    /// Likewise, before the drain.
    ControlPlanePreDrain,
}

impl Object {
    pub fn is_deleting(&self) -> bool {
        self.deleted.is_some()
    }

    pub fn created_at(&self) -> Option<Timestamp> {
        self.created.map(CompactTime::get)
    }

    pub fn fact(&self, fact: Fact) -> Option<&Text> {
        fact.iter().find_map(|path| self.facts.get(path))
    }

    pub fn parsed<T: std::str::FromStr>(&self, fact: Fact) -> Option<T> {
        self.fact(fact)?.parse().ok()
    }

    /// A timeout. v1beta2 gives seconds, and v1beta1 a duration such as 1h5m0s.
    pub fn seconds(&self, fact: Fact) -> Option<u32> {
        self.parsed(fact).or_else(|| self.parsed::<SignedDuration>(fact)?.as_secs().try_into().ok())
    }

    /// Whether a fact is there and true.
    pub fn is(&self, fact: Fact) -> bool {
        self.parsed(fact) == Some(true)
    }

    pub fn link(&self, role: LinkRole) -> Option<&ObjectRef> {
        self.links(role).next()
    }

    pub fn links(&self, role: LinkRole) -> impl Iterator<Item = &ObjectRef> {
        self.links.iter().filter(move |link| link.role == role).map(|link| &link.target)
    }

    pub fn hooks(&self, stage: HookStage) -> impl Iterator<Item = &Text> {
        self.hooks.iter().filter(move |hook| hook.stage == stage).map(|hook| &hook.key)
    }

    pub fn has_hook(&self, stage: HookStage) -> bool {
        self.hooks(stage).next().is_some()
    }

    /// Its own controller still has work to do before it can go.
    pub fn has_own_finalizer(&self) -> bool {
        self.finalizers.iter().any(|finalizer| finalizer.holder == FinalizerHolder::OwnController)
    }

    pub fn is_deleted_in_foreground(&self) -> bool {
        self.finalizers.iter().any(|finalizer| finalizer.name == keys::FOREGROUND)
    }

    /// The annotation that pauses this object alone. Its value does not matter.
    pub fn pause_annotation(&self) -> Option<&Text> {
        let pauses = |key: &&Text| **key == keys::PAUSED || self.rules.is_paused_by(key, &self.facts);
        self.annotations.iter().map(|(key, _)| key).find(pauses)
    }

    /// A Cluster that pauses itself and all its members.
    pub fn pauses_cluster(&self) -> bool {
        self.class == Class::Cluster && self.is(facts::SPEC_PAUSED)
    }

    pub fn is_control_plane_machine(&self) -> bool {
        self.class == Class::Machine && self.labels.has(keys::CONTROL_PLANE)
    }

    pub fn standard(&self, r#type: &str) -> Option<&RawCondition> {
        self.standard.iter().find(|condition| condition.r#type == r#type)
    }

    pub fn legacy(&self, r#type: &str) -> Option<&RawCondition> {
        self.legacy.iter().find(|condition| condition.r#type == r#type)
    }

    /// A condition that means the same in both formats.
    pub fn condition(&self, r#type: &str) -> Option<&RawCondition> {
        self.standard(r#type).or_else(|| self.legacy(r#type))
    }

    /// Whether a Cluster or a Machine has not been available at any time since it was created.
    /// Cluster API first writes `Available` together with `Deleting`, whose time then stays as it is.
    /// `None` before Cluster API v1.9.
    pub fn was_never_available(&self) -> Option<bool> {
        let (available, first_written) = (self.standard("Available")?, self.standard("Deleting")?.time()?);
        Some(!available.is_true() && available.time()?.duration_since(first_written).as_secs() <= 1)
    }

    /// Whether its status was written for an earlier generation.
    pub fn is_behind_its_spec(&self) -> bool {
        self.observed_generation.is_some_and(|observed| Some(observed) < self.generation)
    }

    /// Whether its own controller, or that of its topology, has yet to see its latest spec.
    pub fn has_unobserved_spec(&self) -> bool {
        self.is_behind_its_spec()
            || self.standard("TopologyReconciled").is_some_and(|it| it.is_older_than(self.generation))
    }

    /// The `Deleting` condition, once the controller has taken up the deletion.
    pub fn deleting_condition(&self) -> Option<&RawCondition> {
        self.standard("Deleting").filter(|condition| condition.is_true())
    }

    /// An Event's reason and message.
    pub fn event_words(&self) -> (&str, &str) {
        let text = |fact| self.fact(fact).map_or("", |text| text);
        (text(facts::EVENT_REASON), text(facts::EVENT_MESSAGE))
    }

    /// When an Event last happened.
    pub fn event_time(&self) -> Option<Timestamp> {
        self.parsed(facts::EVENT_TIME).or(self.created_at())
    }

    /// The newest time at which something happened to it.
    pub fn newest_time(&self) -> Option<Timestamp> {
        let conditions = self.standard.iter().chain(&self.legacy).map(RawCondition::time);
        conditions.chain([self.created_at(), self.deleted, self.event_time()]).max().flatten()
    }

    pub fn crd(&self) -> Option<&CrdSpec> {
        if let Some(Detail::Crd(spec)) = self.detail.as_deref() { Some(spec) } else { None }
    }

    /// The container of a Deployment that runs the controller.
    pub fn manager(&self) -> Option<&Container> {
        let Some(Detail::Containers(containers)) = self.detail.as_deref() else { return None };
        containers.iter().find(|container| container.name == "manager").or(containers.first())
    }

    pub fn selector(&self) -> Option<&Selector> {
        if let Some(Detail::Selector(selector)) = self.detail.as_deref() { Some(selector) } else { None }
    }

    pub fn webhooks(&self) -> &[Webhook] {
        if let Some(Detail::Webhooks(webhooks)) = self.detail.as_deref() { webhooks } else { &[] }
    }

    /// How many Nodes a MachinePool has found.
    pub fn node_ref_count(&self) -> u32 {
        if let Some(Detail::NodeRefs(nodes)) = self.detail.as_deref() { nodes.len() as u32 } else { 0 }
    }

    pub fn topology_workers(&self) -> Option<&TopologyWorkers> {
        let Some(Detail::Cluster(spec)) = self.detail.as_deref() else { return None };
        spec.topology.as_ref().map(|topology| &topology.workers)
    }

    pub fn has_ready_endpoint(&self) -> bool {
        matches!(self.detail.as_deref(), Some(Detail::Endpoints(endpoints))
            if endpoints.iter().any(Endpoint::is_ready))
    }

    /// Its references to other members of its cluster.
    pub fn children(&self) -> impl Iterator<Item = &Link> {
        let in_reach =
            |link: &Link| link.role != LinkRole::Host || link.target.namespace == self.id.namespace;
        self.links.iter().filter(move |link| link.role.is_child() && in_reach(link))
    }
}
