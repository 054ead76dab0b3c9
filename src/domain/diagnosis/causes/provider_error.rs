//! A failure that the object's controller reports, in a condition, a status field or an Event.

use jiff::Timestamp;

use crate::domain::{
    answer::{Cause, Evidence, Remedy, one_line},
    diagnosis::{
        background::is_failure_event,
        finding::Finding,
        subject::{Stage, Subject},
    },
    object::{Object, RawCondition, Tone, facts, mentions, reads_like_failure},
    store::Role,
};

const DELETION_WORDS: [&str; 4] = ["delet", "terminat", "destroy", "deprovision"];
const SUCCESS_WORDS: [&str; 4] = ["success", "succeeded", "reconciled", "completed"];
const IN_USE_WORDS: [&str; 5] = ["dependencyviolation", "inuse", "in_use", "in use", "being used"];
const CREDENTIAL_WORDS: [&str; 8] = [
    "authfailure",
    "authentication",
    "authorizationfailed",
    "unauthorized",
    "accessdenied",
    "credential",
    "expiredtoken",
    "invalid_client",
];

struct ReportedFailure {
    reason: String,
    text: String,
    evidence: Evidence,
}

pub fn find(subject: Subject) -> Option<Finding> {
    let object = subject.object;
    let since = subject.since()?;
    let failure = match subject.stage {
        Stage::Deleting(_) if object.class.is_core() => core_failure(subject),
        Stage::Deleting(_) if object.has_own_finalizer() => any_failure(subject, since),
        // The finalizer of a provider that we do not know may only look foreign.
        Stage::Deleting(_) if object.rules.entry.is_none() => in_conditions(object, since),
        Stage::AwaitedBy(_) if object.rules.inventory || subject.role() == Role::Part => {
            any_failure(subject, since)
        }
        _ => None,
    }?;

    let hint = if mentions(&failure.text, &IN_USE_WORDS) {
        "In the cloud, remove what still uses that resource; the controller then retries. A load balancer left by a \
         LoadBalancer Service of the workload cluster is a likely holder, but that is a guess."
    } else if mentions(&failure.text, &CREDENTIAL_WORDS) {
        "The credentials exist and are rejected. Renew them, or widen their permissions, under the same name; the controller then retries."
    } else {
        "Fix what the error describes; the controller then retries by itself, within about 17 minutes."
    };
    let cluster = subject.context.tree.id.cluster.as_deref();
    Some(Finding {
        culprit: Some(without_ids(&failure.text, &[Some(&object.id.name), cluster])),
        evidence: vec![failure.evidence],
        remedies: [Remedy::new(hint), subject.read_logs()].into_iter().chain(subject.release()).collect(),
        ..Finding::new(Cause::ProviderError, &failure.reason, failure.text)
    })
}

fn any_failure(subject: Subject, since: Timestamp) -> Option<ReportedFailure> {
    let object = subject.object;
    in_fields(object).or_else(|| in_conditions(object, since)).or_else(|| in_events(subject, since))
}

/// Cluster API's own conditions repeat their children's failures, so only `Deleting` counts.
fn core_failure(subject: Subject) -> Option<ReportedFailure> {
    let deleting = subject.object.standard("Deleting").filter(|_| subject.needs_controller_now())?;
    let current =
        deleting.observed_generation().is_none_or(|observed| Some(observed) >= subject.object.generation);
    (current && matches!(deleting.reason(), "InternalError" | "DeletingNode"))
        .then(|| from_condition(subject.object, deleting))
}

fn in_conditions(object: &Object, since: Timestamp) -> Option<ReportedFailure> {
    // A standard condition keeps its time when only its reason changes.
    let about_deletion = |condition: &RawCondition| {
        condition.observed_generation().is_some_and(|observed| Some(observed) >= object.generation)
            && [condition.reason(), condition.message()].iter().any(|text| mentions(text, &DELETION_WORDS))
    };
    let failures = object.standard.iter().chain(&object.legacy).filter(|condition| {
        condition.tone == Tone::Failure
            && (condition.time().is_some_and(|time| time >= since) || about_deletion(condition))
    });
    let most_telling = failures.min_by_key(|c| {
        (c.message().is_empty(), c.is_summary(), c.message().contains("check controller logs"))
    })?;
    Some(from_condition(object, most_telling))
}

fn from_condition(object: &Object, condition: &RawCondition) -> ReportedFailure {
    let text = match condition.message() {
        "" => format!("{} is {}: {}", condition.r#type, condition.status.as_str(), condition.reason()),
        message => one_line(message),
    };
    ReportedFailure {
        reason: camel_case(condition.reason()),
        text,
        evidence: Evidence::condition(object, condition),
    }
}

/// `failureMessage` has no date and usually tells of provisioning, so it has to speak of deleting.
fn in_fields(object: &Object) -> Option<ReportedFailure> {
    let from_table =
        object.rules.error_fields.iter().find_map(|path| Some((path.as_str(), object.facts.get(path)?)));
    let (path, text) = from_table.or_else(|| {
        let (path, text) =
            facts::FAILURE_MESSAGE.iter().find_map(|path| Some((*path, object.facts.get(path)?)))?;
        let failed_to_delete = reads_like_failure(text)
            && mentions(text, &["delete ", "deleting", "deletion", "terminate ", "destroy "]);
        failed_to_delete.then_some((path, text))
    })?;
    Some(ReportedFailure {
        reason: camel_case(""),
        text: one_line(text),
        evidence: Evidence::field(object, path, &**text),
    })
}

fn in_events(subject: Subject, since: Timestamp) -> Option<ReportedFailure> {
    let object = subject.object;
    let events = subject.context.index.events(object);
    let failure =
        events.iter().rfind(|event| event.event_time() >= Some(since) && is_failure_event(object, event))?;
    let (reason, message) = failure.event_words();
    let supersedes = |event: &&Object| {
        let (later_reason, later_message) = event.event_words();
        let succeeded = later_reason.starts_with("Deleted")
            || [later_reason, later_message].iter().any(|text| mentions(text, &SUCCESS_WORDS));
        event.event_time() > failure.event_time() && succeeded
    };
    let text = one_line(if message.is_empty() { reason } else { message });
    (!events.iter().any(supersedes)).then(|| ReportedFailure {
        reason: camel_case(reason),
        text,
        evidence: Evidence::event(object, failure),
    })
}

/// Event reasons such as `Error deleting AzureMachine` have spaces.
fn camel_case(reason: &str) -> String {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    let words = reason.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Some(words.map(capitalised).collect::<String>())
        .filter(|reason| !reason.is_empty())
        .unwrap_or("ProviderError".into())
}

/// The error with `*` for what differs from one cluster to the next, so that equal errors group.
fn without_ids(text: &str, names: &[Option<&str>]) -> String {
    let is_part = |c: char| c.is_alphanumeric() || "-_./@".contains(c);
    let mut shape = String::new();
    let mut quoted = false;
    for piece in text.split_inclusive(|c| !is_part(c)) {
        let word = piece.trim_end_matches(|c| !is_part(c));
        let is_status_code = word.len() == 3 && word.parse::<u16>().is_ok();
        let has_id = word.contains(|c: char| c.is_ascii_digit() || c == '/') && !is_status_code;
        let is_name =
            names.iter().flatten().any(|name| word == *name || word.starts_with(&format!("{name}-")));
        let ends_quote = piece.ends_with('"');
        let is_quoted_name = quoted
            && ends_quote
            && !word.is_empty()
            && shape.ends_with('"')
            && !word.starts_with(char::is_uppercase);
        shape += if has_id || is_name || is_quoted_name { "*" } else { word };
        shape += &piece[word.len()..];
        quoted ^= ends_quote;
    }
    shape
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_that_differ_only_in_ids_have_one_shape() {
        let shape = |text, name| without_ids(text, &[Some(name)]);
        let first = shape(
            r#"failed to delete "sg-0b1c" of prod-net: DependencyViolation, status code: 400, request id: 7f-aa"#,
            "prod",
        );
        let second = shape(
            r#"failed to delete "sg-beef" of qa-net: DependencyViolation, status code: 400, request id: 0c-91"#,
            "qa",
        );
        assert_eq!(
            first,
            r#"failed to delete "*" of *: DependencyViolation, status code: 400, request id: *"#
        );
        assert_eq!(first, second);
        assert_ne!(shape("status code: 400", "a"), shape("status code: 403", "a"));
    }
}
