//! A Machine's drain message as data.

use async_graphql::{Enum, SimpleObject};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    name_list::NameList,
    phase_clock::{PhaseClock, phase_message},
};
use crate::domain::object::{Object, facts};

pub const DRAIN_CONDITION: &str = "DrainingSucceeded";
const HEADER: &str = "Drain not completed yet";
const QUEUED: &str = "After above Pods have been removed from the Node, ";

/// What a Machine says of the drain of its Node. Cluster API v1.8 names no Pods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Drain {
    /// When the drain started, and its timeout.
    pub clock: PhaseClock,
    /// The Pods that are still on the Node, by reason.
    pub pods: Vec<PodGroup>,
    /// The budgets that refuse evictions.
    pub disruption_budgets: Vec<DisruptionBudget>,
    /// Lines of the message that we do not recognise, as written.
    pub other_lines: Vec<String>,
}

/// Pods that stay on a Node for the same reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct PodGroup {
    /// Why they stay.
    pub reason: PodReason,
    /// Cluster API's words for it.
    pub message: String,
    /// Each as namespace/name.
    pub pods: NameList,
}

/// Why a Pod is still on a Node that is being drained.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum PodReason {
    /// It is deleted and has not terminated.
    Terminating,
    /// A PodDisruptionBudget refuses its eviction.
    DisruptionBudget,
    /// Its eviction fails for another reason.
    EvictionFailed,
    /// It is left to run to completion.
    WaitingForCompletion,
    /// Its turn has not come.
    Queued,
}

/// A PodDisruptionBudget that refuses an eviction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DisruptionBudget {
    /// Its name.
    pub name: String,
    /// The namespace of the Pods that it guards.
    pub namespace: String,
    /// Null if the message does not say.
    pub needs_healthy: Option<u32>,
    /// Null if the message does not say.
    pub has_healthy: Option<u32>,
}

impl Drain {
    pub fn of(machine: &Object) -> Self {
        let clock = PhaseClock::read(machine, facts::DRAIN_START, DRAIN_CONDITION, facts::DRAIN_TIMEOUT);
        Self { clock, ..Self::parse(phase_message(machine, DRAIN_CONDITION)) }
    }

    pub fn parse(message: &str) -> Self {
        let mut drain = Self::default();
        for line in message.lines().filter(|line| !line.trim().is_empty() && !line.starts_with(HEADER)) {
            match PodGroup::parse(line) {
                Some(group) => drain.pods.push(group),
                None => drain.other_lines.push(line.into()),
            }
        }
        for budget in drain.pods.iter().flat_map(PodGroup::budgets) {
            if !drain.disruption_budgets.contains(&budget) {
                drain.disruption_budgets.push(budget);
            }
        }
        drain
    }
}

impl PodGroup {
    fn parse(line: &str) -> Option<Self> {
        let group = |reason, message: &str, pods| Some(Self { reason, message: message.into(), pods });
        if let Some(rest) = line.strip_prefix(QUEUED) {
            let (message, pods) = rest.split_once(": ")?;
            return group(PodReason::Queued, message, NameList::parse(pods));
        }
        let bullet = line.strip_prefix("* ")?;
        let Some(rest) = bullet.strip_prefix("Pods ").or(bullet.strip_prefix("Pod ")) else {
            let (omitted, _) = bullet.strip_suffix(" with other issues")?.split_once(" Pod")?;
            return group(
                PodReason::EvictionFailed,
                "other issues",
                NameList { names: Vec::new(), omitted: omitted.parse().ok()? },
            );
        };
        let (pods, message) = rest.split_once(": ")?;
        let reason = match message {
            _ if message.starts_with("deletionTimestamp set") => PodReason::Terminating,
            _ if message.starts_with("cannot evict pod as it would violate") => PodReason::DisruptionBudget,
            "waiting for completion" => PodReason::WaitingForCompletion,
            _ => PodReason::EvictionFailed,
        };
        group(reason, message, NameList::parse(pods))
    }

    /// The message gives no namespace, and budgets of one name in two namespaces can share a line.
    fn budgets(&self) -> impl Iterator<Item = DisruptionBudget> {
        let after = |marker| self.message.split_once(marker)?.1.split(' ').next();
        let name =
            if self.reason == PodReason::DisruptionBudget { after("The disruption budget ") } else { None };
        self.pods.names.iter().filter_map(move |pod| {
            Some(DisruptionBudget {
                name: name?.into(),
                namespace: pod.split_once('/')?.0.into(),
                needs_healthy: after(" needs ").and_then(|number| number.parse().ok()),
                has_healthy: after(" and has ").and_then(|number| number.parse().ok()),
            })
        })
    }
}
