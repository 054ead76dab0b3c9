//! Finds the failure that an object reports, in a condition, a status field or an Event.

use super::{
    conditions::{condition_words, describe_condition},
    error_text::names_its_cause,
};
use crate::domain::{
    answer::{Evidence, one_line},
    object::{Object, RawCondition, Tone, facts, mentions, reads_like_failure, tone_in_table},
    store::Index,
};

const SUCCESS_WORDS: [&str; 4] = ["success", "succeeded", "reconciled", "completed"];

pub struct ReportedFailure {
    /// A CamelCase word.
    pub reason: String,
    pub text: String,
    /// Whether the text is more than a reason, a count or a pointer to the logs.
    pub is_telling: bool,
    pub evidence: Evidence,
}

impl ReportedFailure {
    pub fn from_condition(object: &Object, condition: &RawCondition) -> Self {
        let text = match condition.message() {
            "" => describe_condition(object, condition),
            _ => condition_words(object, condition),
        };
        Self {
            reason: camel_case(condition.reason()),
            text,
            is_telling: has_details(condition),
            evidence: Evidence::condition(object, condition),
        }
    }

    /// The most telling of the failing conditions that `counts` accepts.
    pub fn in_conditions(object: &Object, counts: impl Fn(&RawCondition) -> bool) -> Option<Self> {
        let failures = object
            .standard
            .iter()
            .chain(&object.legacy)
            .filter(|condition| condition.tone == Tone::Failure && counts(condition));
        let most_telling = failures.min_by_key(|condition| {
            (!has_details(condition), !names_its_cause(condition.message()), condition.is_summary())
        })?;
        Some(Self::from_condition(object, most_telling))
    }

    /// An error field from the provider table, or a `failureMessage` that `counts` accepts.
    pub fn in_fields(object: &Object, counts: impl Fn(&str) -> bool) -> Option<Self> {
        let read = |path| Some((path, object.facts.get(path)?));
        let from_table = object.rules.error_fields.iter().map(String::as_str).find_map(read);
        let (path, text) = from_table.or_else(|| {
            facts::FAILURE_MESSAGE.iter().copied().find_map(read).filter(|(_, text)| counts(text))
        })?;
        Some(Self {
            reason: camel_case(""),
            text: one_line(text),
            is_telling: true,
            evidence: Evidence::field(object, path, &**text),
        })
    }

    /// The latest failure among the Events that `counts` accepts, unless a success has followed it.
    pub fn in_events(index: &Index, object: &Object, counts: impl Fn(&Object) -> bool) -> Option<Self> {
        let events = index.events(object);
        let failure = events.iter().rfind(|event| is_failure_event(object, event) && counts(event))?;
        let supersedes = |event: &&Object| {
            let (reason, message) = event.event_words();
            let succeeded = reason.starts_with("Deleted")
                || mentions(reason, &SUCCESS_WORDS)
                || mentions(message, &SUCCESS_WORDS);
            succeeded && event.event_time() > failure.event_time()
        };
        if events.iter().any(supersedes) {
            return None;
        }
        let (reason, message) = failure.event_words();
        Some(Self {
            reason: camel_case(reason),
            text: one_line(if message.is_empty() { reason } else { message }),
            is_telling: !message.is_empty(),
            evidence: Evidence::event(object, failure),
        })
    }

    /// What a provider's object says is wrong with it now, whenever that began.
    pub fn standing(object: &Object) -> Option<Self> {
        let is_current = |condition: &RawCondition| !condition.is_older_than(object.generation);
        Self::most_telling([Self::in_conditions(object, is_current), Self::in_fields(object, |_| true)])
    }

    /// The first that gives details, else the first.
    pub fn most_telling(failures: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        failures.into_iter().flatten().min_by_key(|failure| !failure.is_telling)
    }
}

/// A legacy summary's message is often only a count of steps, such as `0 of 2 completed`.
pub fn has_details(condition: &RawCondition) -> bool {
    let is_count = condition.is_summary() && condition.message().ends_with(" completed");
    !condition.message().is_empty() && !is_count && !condition.points_to_logs()
}

/// Some providers report failures in Events of type Normal.
pub fn is_failure_event(object: &Object, event: &Object) -> bool {
    let (reason, message) = event.event_words();
    match tone_in_table(&object.rules, "", reason, message) {
        Some(tone) => tone == Tone::Failure,
        None => {
            event.fact(facts::EVENT_TYPE).is_some_and(|r#type| *r#type == "Warning")
                || reads_like_failure(reason)
        }
    }
}

/// Event reasons such as `Error deleting AzureMachine` have spaces.
fn camel_case(reason: &str) -> String {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    let words = reason.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Some(words.map(capitalised).collect::<String>())
        .filter(|reason| !reason.is_empty())
        .unwrap_or("ProviderError".into())
}
