//! Tells routine conditions and Events from failures, by their words and by the provider table.

use super::{
    kind_rules::KindRules,
    raw_condition::{ConditionContent, ConditionStatus, Severity, Tone},
};

const NEGATIVE_ENDINGS: [&str; 17] = [
    "Creating",
    "Degraded",
    "Deleting",
    "Error",
    "Failed",
    "Failure",
    "Paused",
    "Pressure",
    "Reconciling",
    "Remaining",
    "Remediating",
    "RollingOut",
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
    [(&rules.routine, Tone::Routine), (&rules.failures, Tone::Failure)]
        .into_iter()
        .find(|(patterns, _)| patterns.iter().any(|pattern| pattern.matches(r#type, reason, message)))
        .map(|(_, tone)| tone)
}

impl ConditionContent {
    /// Cluster API's own messages quote other objects and Pods, so there only the reason counts.
    pub fn judge(&self, rules: &KindRules, is_core: bool) -> Tone {
        if self.is_true() && !self.negative {
            return Tone::Normal;
        }
        let (reason, message) = (self.reason(), self.message());
        let at_rest = self.negative && self.status == ConditionStatus::False;
        match tone_in_table(rules, &self.r#type, reason, message) {
            Some(Tone::Routine) if at_rest => return Tone::Normal,
            Some(tone) => return tone,
            None => {}
        }
        let informational = self.severity == Some(Severity::Info);
        if at_rest {
            let failed = self.severity > Some(Severity::Info)
                || reason.ends_with("Failed") && !reason.starts_with("No");
            return if failed { Tone::Failure } else { Tone::Normal };
        }
        let failed_in_words = reads_like_failure(reason)
            || self.negative && reads_like_failure(&self.r#type)
            || !is_core && !informational && reads_like_failure(message);
        let routine = ROUTINE_REASONS.iter().any(|routine| reason.starts_with(routine));
        if failed_in_words || self.severity > Some(Severity::Info) && !routine {
            Tone::Failure
        } else if routine || informational || self.is_activity() {
            Tone::Routine
        } else {
            Tone::Abnormal
        }
    }

    fn is_activity(&self) -> bool {
        let catching_up = self.r#type.ends_with("MachinesReady")
            && mentions(self.message(), &["waiting for", "in progress"]);
        catching_up
            || self.r#type.ends_with("UpToDate")
            || self.negative
                && self.is_true()
                && (self.r#type.ends_with("Paused") || self.r#type.contains("ing"))
    }
}
