//! What an error's text says of its cause.

use crate::domain::answer::Cause;

/// How the API server words a refusal by a quota, RBAC, a policy, a webhook or a schema.
const REFUSALS: [&str; 5] = [
    "\" is forbidden: ",
    "\" is invalid: ",
    "denied the request",
    "denied request",
    "failed calling webhook",
];

pub fn cause_of_error(text: &str) -> Cause {
    if REFUSALS.iter().any(|words| text.contains(words)) {
        Cause::WriteRejected
    } else if says_object_not_found(text) {
        Cause::MissingReference
    } else {
        Cause::ProviderError
    }
}

/// Whether an error blames a refused write or a missing Kubernetes object.
pub fn names_its_cause(text: &str) -> bool {
    cause_of_error(text) != Cause::ProviderError
}

/// Kubernetes says `Secret "a" not found` or `things.example.com "a" not found`. A cloud's
/// `image "a" not found` is about something else.
fn says_object_not_found(text: &str) -> bool {
    let is_kind = |word: &str| {
        let word = word.trim_start_matches(|c: char| !c.is_alphanumeric());
        let is_built_in =
            ["secret", "configmap"].iter().any(|kind| word.trim_end_matches('s').eq_ignore_ascii_case(kind));
        is_built_in
            || word.matches('.').count() >= 2
                && word.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
    };
    let follows_a_kind = |(end, _): (usize, &str)| {
        text[..end].rsplit_once(" \"").and_then(|(before, _)| before.rsplit(' ').next()).is_some_and(is_kind)
    };
    text.contains("secret not found") || text.match_indices("\" not found").any(follows_a_kind)
}

/// The error with `*` for what differs from one cluster to the next, so that equal errors group.
pub fn without_ids(text: &str, names: &[Option<&str>]) -> String {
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
    fn only_kubernetes_own_words_give_a_more_exact_cause() {
        for (text, cause) in [
            (r#"cannot get credentials: Secret "cloud" not found"#, Cause::MissingReference),
            (
                r#"DevMachineTemplate.infrastructure.cluster.x-k8s.io "gpu" not found"#,
                Cause::MissingReference,
            ),
            (r#"machines.cluster.x-k8s.io "m" is forbidden: exceeded quota: budget"#, Cause::WriteRejected),
            (r#"admission webhook "a.example.com" denied the request: no"#, Cause::WriteRejected),
            (r#"image "ubuntu-24.04" not found"#, Cause::ProviderError),
            ("InvalidAMIID.NotFound: the image id does not exist", Cause::ProviderError),
            ("Quota exceeded for cores: the request is forbidden", Cause::ProviderError),
        ] {
            assert_eq!(cause_of_error(text), cause, "{text}");
        }
    }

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
