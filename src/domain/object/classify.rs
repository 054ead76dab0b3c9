//! Tells routine conditions and Events from failures, by their words and by the provider table.

use super::{
    kind_rules::KindRules,
    raw_condition::{ConditionContent, ConditionStatus, Severity, Tone},
};

/// Endings of condition types for which True is not the state of rest.
const NEGATIVE_ENDINGS: [&str; 21] = [
    "Creating",
    "Degraded",
    "Deleting",
    "Error",
    "Exceeded",
    "Failed",
    "Failing",
    "Failure",
    "Paused",
    "Pressure",
    "Progressing",
    "Reconciling",
    "Remaining",
    "Remediating",
    "RollingOut",
    "Scaling",
    "ScalingDown",
    "ScalingUp",
    "Stalled",
    "Updating",
    "Upgrading",
];

/// Reasons for work in progress. Legacy conditions give several of them the severity Warning.
const ROUTINE_REASONS: [&str; 12] = [
    "Creating",
    "Deleted",
    "Deleting",
    "Draining",
    "ObjectDeleted",
    "Provisioning",
    "Reconciling",
    "Rolling",
    "Scaling",
    "Updating",
    "Upgrad",
    "Waiting",
];

const FAILURE_WORDS: [&str; 15] = [
    "cannot ",
    "could not",
    "denied",
    "error",
    "exceeded",
    "fail",
    "forbidden",
    "inuse",
    "invalid",
    "refused",
    "timed out",
    "unable",
    "unauthorized",
    "unreachable",
    "violation",
];

pub fn is_negative(r#type: &str) -> bool {
    NEGATIVE_ENDINGS.iter().any(|ending| r#type.ends_with(ending))
}

/// Whether the text contains one of these lower-case words, in any case.
pub fn mentions(text: &str, words: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    // A word inside a hyphenated name, as in "pool-failover-1", says nothing about its object.
    let in_name = |at: usize, word: &str| {
        let rest = text[at + word.len()..].trim_start_matches(char::is_alphanumeric);
        text[..at].ends_with('-') || !word.ends_with(' ') && rest.starts_with('-')
    };
    words.iter().any(|word| text.match_indices(word).any(|(at, _)| !in_name(at, word)))
}

pub fn reads_like_failure(text: &str) -> bool {
    mentions(text, &FAILURE_WORDS)
}

/// The tone that the provider table gives a condition, or an Event if `type` is empty.
pub fn tone_in_table(rules: &KindRules, r#type: &str, reason: &str, message: &str) -> Option<Tone> {
    let lists = [
        (&rules.normal, Tone::Normal),
        (&rules.routine, Tone::Routine),
        (&rules.transient, Tone::Abnormal),
        (&rules.failures, Tone::Failure),
    ];
    lists
        .into_iter()
        .find(|(patterns, _)| patterns.iter().any(|pattern| pattern.matches(r#type, reason, message)))
        .map(|(_, tone)| tone)
}

impl ConditionContent {
    /// The tone of this condition on a kind with these rules. `is_core` marks Cluster API's own kinds.
    pub fn judge(&self, rules: &KindRules, is_core: bool) -> Tone {
        if self.is_true() && !self.negative {
            return Tone::Normal;
        }
        let at_rest = self.negative && self.status == ConditionStatus::False;
        match tone_in_table(rules, &self.r#type, self.reason(), self.message()) {
            Some(Tone::Routine | Tone::Abnormal) if at_rest => Tone::Normal,
            Some(tone) => tone,
            None if at_rest => self.tone_at_rest(),
            None => self.tone_by_words(is_core),
        }
    }

    /// A condition such as `Updating` also turns False when the update fails.
    fn tone_at_rest(&self) -> Tone {
        let reason_failed = self.reason().ends_with("Failed") && !self.reason().starts_with("No");
        if reason_failed || self.severity > Some(Severity::Info) { Tone::Failure } else { Tone::Normal }
    }

    fn tone_by_words(&self, is_core: bool) -> Tone {
        let informational = self.severity == Some(Severity::Info);
        let routine = ROUTINE_REASONS.iter().any(|routine| self.reason().starts_with(routine));
        // Cluster API's own messages quote other objects and Pods, so their words prove nothing.
        let message_failed = !is_core && !informational && reads_like_failure(self.message());
        let type_failed = self.negative && reads_like_failure(&self.r#type);
        let reason_failed = reads_like_failure(self.reason());
        let severe = self.severity > Some(Severity::Info) && !routine;

        if message_failed || type_failed {
            Tone::Failure
        } else if reason_failed || severe {
            if self.is_only_not_ready() { Tone::Abnormal } else { Tone::Failure }
        } else if routine || informational || self.is_activity() {
            Tone::Routine
        } else {
            Tone::Abnormal
        }
    }

    /// A wait in the form of a failure, such as `InspectionFailed: Waiting for the Node`, or
    /// `InstanceNotReady` with the severity Warning. Healthy creations are full of these.
    fn is_only_not_ready(&self) -> bool {
        let waits = self.message().starts_with("Waiting for ") || self.reason().ends_with("NotReady");
        waits && self.severity != Some(Severity::Error) && !reads_like_failure(self.message())
    }

    /// Work in progress that no routine reason announces.
    fn is_activity(&self) -> bool {
        let machines_starting = self.r#type.ends_with("MachinesReady")
            && mentions(self.message(), &["waiting for", "in progress"]);
        let names_activity = self.r#type.ends_with("Paused") || self.r#type.contains("ing");
        let under_way = self.negative && self.is_true() && names_activity;
        machines_starting || under_way || self.r#type.ends_with("UpToDate")
    }
}
