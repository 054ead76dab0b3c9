//! A condition as its controller wrote it.

use std::{num::NonZeroU32, ops::Deref};

use async_graphql::Enum;
use internment::ArcIntern;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{compact_time::CompactTime, text::Text};

/// A stored condition. Sixteen bytes, because a Machine has about thirty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RawCondition {
    content: ArcIntern<ConditionContent>,
    time: Option<CompactTime>,
    generation: Option<NonZeroU32>,
}

/// The part of a condition that many objects have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConditionContent {
    pub r#type: Text,
    pub status: ConditionStatus,
    pub reason: Option<Text>,
    pub message: Option<Text>,
    pub severity: Option<Severity>,
    /// True means busy or abnormal.
    pub negative: bool,
    pub tone: Tone,
}

/// What a condition or an Event says, before its age and its object's situation are considered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tone {
    Normal,
    /// Work in progress.
    Routine,
    /// Not as it should be, with no sign of why.
    Abnormal,
    Failure,
}

impl RawCondition {
    pub fn new(content: ConditionContent, time: Option<Timestamp>, generation: Option<u32>) -> Self {
        Self {
            content: ArcIntern::new(content),
            time: time.and_then(CompactTime::new),
            generation: generation.and_then(NonZeroU32::new),
        }
    }

    pub fn time(&self) -> Option<Timestamp> {
        self.time.map(CompactTime::get)
    }

    /// Whether it was written for an earlier generation of its object.
    pub fn is_older_than(&self, generation: Option<u32>) -> bool {
        self.observed_generation().is_some_and(|observed| Some(observed) < generation)
    }

    pub fn observed_generation(&self) -> Option<u32> {
        self.generation.map(NonZeroU32::get)
    }
}

impl Deref for RawCondition {
    type Target = ConditionContent;

    fn deref(&self) -> &ConditionContent {
        &self.content
    }
}

impl ConditionContent {
    pub fn is_true(&self) -> bool {
        self.status == ConditionStatus::True
    }

    /// Without the ` @ Kind/name` that legacy summaries append.
    pub fn reason(&self) -> &str {
        self.reason.as_deref().and_then(|reason| reason.split(" @ ").next()).unwrap_or_default()
    }

    pub fn message(&self) -> &str {
        self.message.as_deref().unwrap_or_default()
    }

    /// It says only that the controller's log has the reason.
    pub fn points_to_logs(&self) -> bool {
        self.message().contains("check controller logs")
    }

    /// It repeats the object's other conditions, usually with less detail.
    pub fn is_summary(&self) -> bool {
        self.r#type == "Ready" || self.r#type == "Available"
    }
}

/// The status of a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ConditionStatus {
    /// It holds.
    True,
    /// It does not hold.
    False,
    /// The controller cannot tell.
    Unknown,
}

impl ConditionStatus {
    pub fn parse(text: &str) -> Option<Self> {
        [Self::True, Self::False, Self::Unknown].into_iter().find(|s| s.as_str().eq_ignore_ascii_case(text))
    }

    /// As Kubernetes spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::True => "True",
            Self::False => "False",
            Self::Unknown => "Unknown",
        }
    }
}

/// How serious a controller says that a legacy condition is.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Enum, ToSchema,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Severity {
    /// Expected.
    Info,
    /// It may clear by itself.
    Warning,
    /// It will not clear by itself.
    Error,
}
