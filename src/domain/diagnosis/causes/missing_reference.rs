//! Something that an object's controller needs does not exist. Such controllers return before they write
//! any status, so the conditions stay as they were, often green.

mod credential;
mod missing;
mod needs;

use self::{
    missing::{Missing, is_absent_from_dump, is_gone},
    needs::all_missing,
};
use crate::domain::{
    answer::{Basis, Cause, Evidence, Remedy, kubectl},
    diagnosis::{
        delay::Delay,
        finding::Finding,
        subject::{Stage, Subject},
    },
    object::keys,
};

pub use self::credential::unchecked_credentials;

pub fn find(subject: Subject) -> Vec<Finding> {
    let is_believed = |missing: &Missing| {
        let readable = is_gone(subject, &missing.id).then_some(&missing.id);
        subject.context.believes(subject.object, Cause::MissingReference, readable)
    };
    let finding = if subject.gate().is_some() { change_finding } else { deletion_finding };
    let certain = all_missing(subject).filter(|missing| !is_absent_from_dump(subject, &missing.id));
    certain.filter(is_believed).map(|missing| finding(subject, missing)).collect()
}

/// For a deleting object that nothing else explains: something that it needs, and that the dump does not have.
pub fn absent_from_dump(subject: Subject) -> Option<Finding> {
    if !matches!(subject.stage, Stage::Deleting(_)) {
        return None;
    }
    let missing = all_missing(subject).find(|missing| is_absent_from_dump(subject, &missing.id))?;
    let look = Remedy::new("Check that it is gone, and not merely left out of the dump.").run(kubectl(
        "get",
        &missing.id,
        &[],
    ));
    let what = format!("{}, unless the dump merely lacks it", missing.what);
    let mut finding = deletion_finding(subject, Missing { what, certain: false, ..missing });
    finding.remedies.insert(0, look);
    Some(finding)
}

/// In a change, what is missing has usually never existed.
fn change_finding(subject: Subject, missing: Missing) -> Finding {
    let what = missing.what.replace("is gone", "does not exist");
    let create = match missing.reason {
        "MissingCRD" => missing.restore,
        _ => Remedy::new(format!(
            "Create {}, or correct the name; the controller then retries.",
            missing.id.qualified()
        )),
    };
    let referrer = missing.referrer.as_ref().unwrap_or(&subject.object.id);
    let look = Remedy::new("Look at the reference.").run(kubectl("get", referrer, &["-o", "yaml"]));
    Finding {
        culprit: Some(missing.id.qualified()),
        evidence: vec![Evidence::lookup(&missing.id, what.clone())],
        remedies: vec![look, create],
        ..Finding::new(Cause::MissingReference, missing.reason, what)
    }
}

fn deletion_finding(subject: Subject, missing: Missing) -> Finding {
    let context = subject.context;
    let foreground = context
        .tree
        .ancestors(subject.at)
        .chain([subject.at])
        .map(|at| context.object(at))
        .filter(|o| o.is_deleted_in_foreground())
        .last();
    let mut evidence = vec![Evidence::lookup(&missing.id, missing.what.clone())];
    let mut restore = missing.restore;
    let (trigger, prevention) = if context.terminating_namespace().is_some() {
        if missing.id.namespace == subject.object.id.namespace {
            restore = Remedy::new(format!(
                "{} cannot be restored, because a terminating Namespace refuses new objects. Clean up in the cloud by hand.",
                missing.id
            ));
        }
        (
            "; deleting the Namespace removed objects out of order",
            "Delete the Cluster first, wait until it is gone, and only then delete its Namespace.",
        )
    } else if let Some(foreground) = foreground {
        evidence.push(Evidence::field(foreground, "metadata.finalizers", keys::FOREGROUND));
        (
            "; foreground deletion removed objects out of order",
            "Delete the Cluster with background propagation: kubectl's default, or in Argo CD the finalizer \
             resources-finalizer.argocd.argoproj.io/background and PrunePropagationPolicy=background.",
        )
    } else {
        (
            "",
            "Delete only the Cluster, leave its finalizer alone, and remove what it refers to after it is gone.",
        )
    };
    let leaves_first = matches!(subject.stage, Stage::Deleting(step) if !step.waits.is_empty()).then(|| {
        Remedy::new("Otherwise clean up in the cloud by hand, then delete and release the objects below it, the deepest first.")
            .risking("Releasing a parent first strands its children, whose servers keep running and billing.")
    });
    Finding {
        stuck_after: if missing.certain { Delay::None } else { Delay::ByAge },
        basis: if missing.certain { Basis::Observed } else { Basis::Inferred },
        culprit: Some(missing.id.qualified()),
        evidence,
        remedies: [restore].into_iter().chain(leaves_first).chain(subject.last_resort()).collect(),
        prevention: Some(prevention.into()),
        ..Finding::new(Cause::MissingReference, missing.reason, format!("{}{trigger}", missing.what))
    }
}
