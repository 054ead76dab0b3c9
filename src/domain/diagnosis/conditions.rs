//! Reads an object's conditions in its situation: which count, which are stale, and what each means.

use jiff::Timestamp;

use super::error_text::names_its_cause;
use crate::domain::{
    answer::{Condition, Polarity, Verdict, one_line},
    object::{Class, ConditionStatus, Object, RawCondition, Severity, Tone, facts, keys},
    store::{Situation, TreeEntry},
};

/// An object's conditions, read in its situation.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    pub object: &'a Object,
    pub situation: Situation,
}

impl<'a> Conditions<'a> {
    pub fn of(entry: &'a TreeEntry) -> Self {
        Self { object: &entry.object, situation: entry.situation }
    }

    /// The conditions that count. Cluster API's two lists use some names for different things, so they are
    /// not mixed. But a MachinePool, and a provider that is migrating, keep some in the legacy list only.
    pub fn reported(self) -> impl Iterator<Item = &'a RawCondition> {
        let object = self.object;
        let use_legacy =
            object.standard.is_empty() || !object.class.is_core() || object.class == Class::MachinePool;
        let legacy = object
            .legacy
            .iter()
            .filter(move |c| use_legacy && !object.standard.iter().any(|s| s.r#type == c.r#type));
        object.standard.iter().chain(legacy)
    }

    /// Its conditions in one list, whichever format they were written in.
    pub fn unified(self) -> Vec<Condition> {
        let object = self.object;
        let mut conditions: Vec<_> = self.reported().map(|reported| self.read(reported)).collect();
        if object.class == Class::KubeadmControlPlane && object.standard.is_empty() {
            self.replace_available_with_initialized(&mut conditions);
        }
        if object.class == Class::Cluster
            && object.is_deleting()
            && object.fact(facts::TOPOLOGY_CLASS).is_some()
        {
            put(&mut conditions, "TopologyReconciled", self.topology_while_deleting());
        }
        conditions
    }

    pub fn legacy(self) -> Vec<Condition> {
        self.object.legacy.iter().map(|reported| self.read(reported)).collect()
    }

    pub fn is_stale(self, condition: &RawCondition) -> bool {
        let object = self.object;
        if self.situation.paused {
            // The controllers go on writing these two while paused.
            let says_paused =
                condition.r#type == "Paused" && condition.is_true() || condition.reason() == "Paused";
            if !says_paused {
                return true;
            }
        }
        // "Initialized" is written once, and holds for every later generation.
        if condition.is_true() && condition.r#type.ends_with("Initialized") {
            return false;
        }
        let behind = |observed: u32| object.generation.is_some_and(|generation| observed < generation);
        match (condition.observed_generation(), object.deleted) {
            (Some(observed), _) => behind(observed),
            (None, Some(deleted)) => condition.time().is_none_or(|time| time < deleted),
            (None, None) => object.observed_generation.is_some_and(behind),
        }
    }

    pub fn verdict(self, condition: &RawCondition) -> Verdict {
        match condition.tone {
            _ if self.is_stale(condition) => Verdict::Unknown,
            Tone::Normal => Verdict::Fine,
            Tone::Routine => Verdict::Busy,
            Tone::Abnormal if self.situation.in_transition => Verdict::Busy,
            // Kubernetes says Unknown of a Node whose kubelet has gone silent.
            _ if condition.reason() == "NodeReadyUnknown" => Verdict::Problem,
            _ if condition.status == ConditionStatus::Unknown => Verdict::Unknown,
            Tone::Abnormal | Tone::Failure => Verdict::Problem,
        }
    }

    fn read(self, reported: &RawCondition) -> Condition {
        let means_initialized = self.object.class == Class::KubeadmControlPlane
            && self.object.legacy("Available").is_some_and(|legacy| std::ptr::eq(legacy, reported));
        Condition {
            r#type: reported.r#type.clone(),
            status: reported.status,
            reason: reported.reason.clone(),
            message: reported.message.clone(),
            last_transition_time: reported.time(),
            stale: self.is_stale(reported),
            polarity: if reported.negative { Polarity::Negative } else { Polarity::Positive },
            severity: reported.severity,
            verdict: self.verdict(reported),
            deprecated: means_initialized.then(|| {
                "It only means that the control plane came up once, and survives an outage. \
                 Read Initialized, and controlPlane.available for live health."
                    .into()
            }),
        }
    }

    fn replace_available_with_initialized(self, conditions: &mut Vec<Condition>) {
        let Some(initialized) = initialized(self.object) else { return };
        let time = self
            .object
            .legacy("Available")
            .filter(|c| c.is_true() == initialized)
            .and_then(RawCondition::time);
        let (status, reason, verdict) = match initialized {
            true => (ConditionStatus::True, "Initialized", Verdict::Fine),
            false => (ConditionStatus::False, "NotInitialized", Verdict::Busy),
        };
        let stale = self.situation.paused;
        let verdict = if stale { Verdict::Unknown } else { verdict };
        put(
            conditions,
            "Available",
            Condition { stale, ..derived("Initialized", status, reason, verdict, time) },
        );
    }

    fn topology_while_deleting(self) -> Condition {
        let hook = delete_hook_report(self.object);
        let verdict = if hook.is_some() { Verdict::Problem } else { Verdict::Busy };
        Condition {
            message: Some(hook.map_or("Cluster is deleting", |hook| hook.message()).into()),
            severity: Some(Severity::Info),
            ..derived("TopologyReconciled", ConditionStatus::False, "Deleting", verdict, self.object.deleted)
        }
    }
}

fn derived(
    r#type: &str,
    status: ConditionStatus,
    reason: &str,
    verdict: Verdict,
    time: Option<Timestamp>,
) -> Condition {
    Condition {
        r#type: r#type.into(),
        status,
        reason: Some(reason.into()),
        message: None,
        last_transition_time: time,
        stale: false,
        polarity: Polarity::Positive,
        severity: None,
        verdict,
        deprecated: None,
    }
}

fn put(conditions: &mut Vec<Condition>, in_place_of: &str, condition: Condition) {
    match conditions.iter_mut().find(|existing| existing.r#type == in_place_of) {
        Some(existing) => *existing = condition,
        None => conditions.push(condition),
    }
}

/// Whether a control plane has answered at least once.
pub fn initialized(control_plane: &Object) -> Option<bool> {
    let is_kubeadm = control_plane.class == Class::KubeadmControlPlane;
    let condition = match control_plane.standard("Initialized") {
        None if is_kubeadm => control_plane.legacy("Available"),
        standard => standard,
    };
    control_plane
        .parsed(facts::INITIALIZED)
        .or(condition.map(|condition| condition.is_true()))
        .or(is_kubeadm.then_some(false))
}

/// A deleting Cluster's `TopologyReconciled`, if it tells of a blocking or failing delete hook.
pub fn delete_hook_report(cluster: &Object) -> Option<&RawCondition> {
    let released = cluster.annotations.has(keys::OK_TO_DELETE);
    cluster.condition("TopologyReconciled").filter(|condition| {
        let since_deletion = match condition.observed_generation() {
            Some(observed) => Some(observed) >= cluster.generation,
            None => condition.time() >= cluster.deleted,
        };
        let failed = condition.tone == Tone::Failure && since_deletion;
        !released && !condition.is_true() && (failed || condition.message().contains("BeforeClusterDelete"))
    })
}

/// A condition in words. Where it is vague and its legacy twin has the error, the words are the twin's.
pub fn condition_words(object: &Object, condition: &RawCondition) -> String {
    let is_vague = condition.message().is_empty() || condition.points_to_logs();
    let twin = object.legacy(&condition.r#type).filter(|twin| {
        twin.tone == Tone::Failure
            && !twin.message().is_empty()
            && (is_vague || names_its_cause(twin.message()) && !names_its_cause(condition.message()))
    });
    let condition = twin.unwrap_or(condition);
    one_line(if condition.message().is_empty() { condition.reason() } else { condition.message() })
}

/// Such as `EtcdPodHealthy is False: Pod does not exist`.
pub fn describe_condition(object: &Object, condition: &RawCondition) -> String {
    let state = format!("{} is {}", condition.r#type, condition.status.as_str());
    match condition_words(object, condition) {
        words if words.is_empty() => state,
        words => format!("{state}: {words}"),
    }
}
