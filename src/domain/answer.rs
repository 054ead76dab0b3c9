//! Every type that callers see. An edit here changes the public API, and the doc comments are its reference.
//!
//! Callers also see `ObjectRef`, `ConditionStatus`, `Severity`, `Role` and `GapReason`, which lower rooms need too.

mod blocker;
mod cause;
mod cluster;
mod cluster_status;
mod common_cause;
mod condition;
mod condition_change;
mod deletion;
mod drain;
mod evidence;
mod grouping;
mod health;
mod inventory;
mod kind_coverage;
mod label;
mod leftovers;
mod member;
mod message_parts;
mod name_list;
mod other_deletion;
mod page;
mod phase_clock;
mod provider;
mod reconciliation;
mod remedy;
mod risk;
mod search_match;
mod summary;
mod updates;
mod verdict;
mod volumes;
mod wait_update;
mod wording;
mod workload;

pub use self::{
    blocker::{Basis, Blocker, BlockerState},
    cause::Cause,
    cluster::{Cluster, ControlPlane, Topology},
    cluster_status::ClusterStatus,
    common_cause::{Blocked, CommonCause, common_causes},
    condition::{Condition, Polarity},
    condition_change::ConditionChange,
    deletion::{Deletion, DeletionState, KindCount, Phase},
    drain::{DRAIN_CONDITION, DisruptionBudget, Drain, PodGroup, PodReason},
    evidence::{Evidence, EvidenceSource},
    health::Health,
    inventory::{ClusterProviders, ProvidedKind, Replicas, WorkerGroup},
    kind_coverage::{KindCoverage, MalformedObject},
    label::Label,
    leftovers::{Leftover, Leftovers},
    member::{Member, ObjectStatus},
    message_parts::{MessageParts, MessageReason},
    name_list::NameList,
    other_deletion::OtherDeletion,
    page::{Order, Page, PageInfo},
    phase_clock::PhaseClock,
    provider::{Installer, Provider, ProviderDeployment},
    reconciliation::{Gate, Operation, OperationType, Reconciliation, ReconciliationState},
    remedy::{Remedy, command, if_same_object, kubectl, patch_same_object},
    risk::Risk,
    search_match::SearchMatch,
    summary::{HealthCounts, StateCounts, StatusCounts, Summary},
    updates::{ClusterUpdate, ClustersUpdate, DeletionsUpdate},
    verdict::Verdict,
    volumes::{VOLUMES_CONDITION, Volumes},
    wait_update::{WaitOutcome, WaitUpdate},
    wording::{count, in_words, named, one_line, shorten, spelled},
    workload::{
        AttachedVolumes, BudgetState, DetachError, Workload, WorkloadNode, WorkloadNodeReason, WorkloadPod,
        WorkloadPodReason, WorkloadState,
    },
};
