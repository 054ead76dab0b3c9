//! The compact record that we keep of each Kubernetes object.

use std::sync::Arc;

use internment::ArcIntern;
use jiff::Timestamp;

use super::{
    detail::Detail,
    facts::{self, Fact},
    ids::{Class, ObjectRef},
    keys,
    reported::{Reported, Second},
    table::KindRules,
    text::{Pairs, Text},
};

/// What a diagnosis reads of an object. It has no resourceVersion, so a rewrite that changes
/// nothing of interest gives an equal record.
#[derive(Clone, Debug, PartialEq)]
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
    pub created: Option<Second>,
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
    pub standard: Box<[Reported]>,
    pub legacy: Box<[Reported]>,
    pub detail: Option<Box<Detail>>,
    /// Which field could not be read. The others are as usual.
    pub malformed: Option<Text>,
}

// With its `Arc` it has to fit the allocator's 256-byte class; the next one is 320.
const _: () = assert!(size_of::<Object>() <= 240);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finalizer {
    pub name: Text,
    pub holder: Holder,
}

/// Who is to remove a finalizer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    OwnController,
    GarbageCollector,
    /// With its name, if the provider table has it.
    ThirdParty(Option<Text>),
}

#[derive(Clone, Debug, PartialEq)]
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
#[derive(Clone, Debug, PartialEq)]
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
    /// A target without a namespace lives in that of the provider's controller.
    Credential,
    Kubeconfig,
    MachineDeployment,
    AddressPool,
    /// What an Event is about.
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
        self.created.map(Second::get)
    }

    pub fn fact(&self, fact: Fact) -> Option<&Text> {
        fact.iter().find_map(|path| self.facts.get(path))
    }

    pub fn parsed<T: std::str::FromStr>(&self, fact: Fact) -> Option<T> {
        self.fact(fact)?.parse().ok()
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
        self.finalizers.iter().any(|finalizer| finalizer.holder == Holder::OwnController)
    }

    pub fn is_deleted_in_foreground(&self) -> bool {
        self.finalizers.iter().any(|finalizer| finalizer.name == keys::FOREGROUND)
    }

    /// The annotation that pauses this object alone. Its value does not matter.
    pub fn pause_annotation(&self) -> Option<&Text> {
        let pauses =
            |key: &&Text| **key == keys::PAUSED || self.rules.pause_annotations.iter().any(|k| **k == ***key);
        self.annotations.iter().map(|(key, _)| key).find(pauses)
    }

    /// A Cluster that pauses itself and all its members.
    pub fn pauses_cluster(&self) -> bool {
        self.parsed(facts::SPEC_PAUSED) == Some(true)
    }

    pub fn is_control_plane_machine(&self) -> bool {
        self.class == Class::Machine && self.labels.has(keys::CONTROL_PLANE)
    }

    pub fn standard(&self, r#type: &str) -> Option<&Reported> {
        self.standard.iter().find(|condition| condition.r#type == r#type)
    }

    pub fn legacy(&self, r#type: &str) -> Option<&Reported> {
        self.legacy.iter().find(|condition| condition.r#type == r#type)
    }

    /// A condition that means the same in both formats.
    pub fn condition(&self, r#type: &str) -> Option<&Reported> {
        self.standard(r#type).or_else(|| self.legacy(r#type))
    }

    /// The `Deleting` condition, once the controller has taken up the deletion.
    pub fn deleting_condition(&self) -> Option<&Reported> {
        self.standard("Deleting").filter(|condition| condition.is_true())
    }

    /// When an Event last happened.
    pub fn event_time(&self) -> Option<Timestamp> {
        self.parsed(facts::EVENT_TIME).or(self.created_at())
    }

    /// The newest time in it that cannot lie in the future.
    pub fn newest_time(&self) -> Option<Timestamp> {
        let conditions = self.standard.iter().chain(&self.legacy).map(Reported::time);
        conditions.chain([self.created_at(), self.deleted, self.event_time()]).max().flatten()
    }
}
