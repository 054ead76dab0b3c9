//! An object that is waited for and that we cannot read.

use crate::domain::{
    answer::{Cause, Evidence, Remedy, command, kubectl},
    diagnosis::{delay::Delay, finding::Finding, subject::Subject},
    object::ObjectRef,
    store::{Gap, GapReason},
};

pub fn unseen(id: &ObjectRef, gap: &Gap) -> Finding {
    let kind = id.group_kind().to_string();
    let look = match id.namespace.as_deref() {
        Some(namespace) if id.name == "*" => {
            command(["kubectl", "-n", namespace, "get", &kind.to_lowercase()])
        }
        _ => kubectl("get", id, &["-o", "yaml"]),
    };
    let (reason, advice) = match gap.reason {
        GapReason::Forbidden => {
            ("Forbidden", format!("Let capi-status's account get, list and watch {kind}."))
        }
        GapReason::Failing if gap.message.contains("conversion webhook") => (
            "ConversionWebhookFailed",
            format!(
                "Restore the provider that serves the conversion webhook of {kind}. Cluster API cannot read it either."
            ),
        ),
        GapReason::NotRead => ("NotRead", format!("Include {kind} in what capi-status reads.")),
        _ => ("Unreadable", format!("Wait: capi-status keeps trying to read {kind}.")),
    };
    Finding {
        stuck_after: Delay::Never,
        culprit: Some(kind.clone()),
        evidence: vec![Evidence::lookup(id, gap.message.clone())],
        remedies: vec![Remedy::new("Look at it with your own credentials.").run(look), Remedy::new(advice)],
        ..Finding::new(Cause::NotVisible, reason, format!("cannot read {kind}: {}", gap.message))
    }
}

/// The part that we could not decode may be the one that says what holds it.
pub fn undecodable(subject: Subject) -> Option<Finding> {
    let flaw = subject.object.malformed.as_ref()?;
    Some(Finding {
        stuck_after: Delay::Never,
        remedies: vec![Remedy::new("Read the object, and correct that field.").run(kubectl(
            "get",
            &subject.object.id,
            &["-o", "yaml"],
        ))],
        ..Finding::new(Cause::NotVisible, "Undecodable", format!("cannot decode all of it: {flaw}"))
    })
}

/// It would be overdue by now, if nothing has changed since we last saw it. That is not progress.
pub fn overdue_unseen(subject: Subject) -> Option<Finding> {
    let context = subject.context;
    subject.overdue_at().filter(|&time| context.has_reached_unseen(time))?;
    let message = format!(
        "cannot tell whether it has made progress: our view of its cluster has been stale since {}",
        context.now()
    );
    Some(Finding {
        stuck_after: Delay::Never,
        remedies: vec![
            Remedy::new("Look at it with your own credentials.").run(kubectl(
                "get",
                &subject.object.id,
                &["-o", "yaml"],
            )),
            Remedy::new(
                "Check that capi-status can reach the API server, and may still read the cluster's kinds.",
            ),
        ],
        ..Finding::new(Cause::NotVisible, "Stale", message)
    })
}
