//! Every type that callers see. An edit here changes the public API, and the doc comments are its reference.
//!
//! Callers also see `ObjectRef`, `ConditionStatus`, `Severity`, `Role` and `GapReason`, which lower rooms need too.

mod blocker;
mod cause;
mod cluster;
mod cluster_status;
mod common_cause;
mod condition;
mod deletion;
mod drain;
mod evidence;
mod grouping;
mod health;
mod leftovers;
mod member;
mod message_parts;
mod name_list;
mod phase_clock;
mod provider;
mod remedy;
mod risk;
mod verdict;
mod volumes;
mod wording;
mod workload;

pub use self::{
    blocker::{Basis, Blocker, BlockerState},
    cause::Cause,
    cluster::{Cluster, ControlPlane, Topology},
    cluster_status::ClusterStatus,
    common_cause::{CommonCause, common_causes},
    condition::{Condition, Polarity},
    deletion::{Deletion, DeletionState, KindCount, Phase},
    drain::{DRAIN_CONDITION, DisruptionBudget, Drain, PodGroup, PodReason},
    evidence::{Evidence, EvidenceSource},
    health::Health,
    leftovers::{Leftover, Leftovers},
    member::{Member, ObjectStatus},
    message_parts::{MessageParts, MessageReason},
    name_list::NameList,
    phase_clock::PhaseClock,
    provider::{Installer, Provider, ProviderDeployment},
    remedy::{Remedy, command, kubectl},
    risk::Risk,
    verdict::Verdict,
    volumes::{VOLUMES_CONDITION, Volumes},
    wording::{count, named, one_line},
    workload::{
        AttachedVolumes, BudgetState, DetachError, Workload, WorkloadPod, WorkloadPodReason, WorkloadState,
    },
};
