//! A third party's finalizer on an object that its own controller has finished with.

use crate::domain::{
    answer::{Cause, Remedy, named},
    diagnosis::{
        finding::Finding,
        subject::{Stage, Subject},
    },
    object::{Finalizer, FinalizerHolder},
};

pub fn find(subject: Subject) -> Option<Finding> {
    let object = subject.object;
    let holds = |finalizer: &Finalizer| match (&finalizer.holder, subject.stage) {
        (FinalizerHolder::ThirdParty(_), Stage::Deleting(_)) => !object.has_own_finalizer(),
        // A finalizer that the provider table knows is routine, so it is no risk.
        (FinalizerHolder::ThirdParty(known), Stage::Later(_)) => known.is_none(),
        _ => false,
    };
    let foreign: Vec<_> =
        object.finalizers.iter().enumerate().filter(|(_, finalizer)| holds(finalizer)).collect();
    let &(position, first) = foreign.first()?;
    let described = named("finalizer", foreign.iter().map(|(_, finalizer)| &*finalizer.name));
    let (owner, belongs) = match &first.holder {
        FinalizerHolder::ThirdParty(Some(owner)) => (owner.to_string(), format!(" of {owner}")),
        _ => (
            format!("the controller behind {}", first.name.split('/').next().unwrap_or_default()),
            String::new(),
        ),
    };
    let repair = Remedy::new(format!(
        "Check that {owner} is running and can finish; it then removes the finalizer itself."
    ));
    let leak =
        format!("What {owner} was to clean up or save for this object is skipped, and can stay behind.");
    let remove = (!subject.is_later()).then(|| Remedy::remove_finalizer(object, position, &leak));
    Some(Finding {
        culprit: Some(described.clone()),
        remedies: [repair].into_iter().chain(remove).collect(),
        ..Finding::new(Cause::ForeignFinalizer, "ForeignFinalizer", format!("held by {described}{belongs}"))
    })
}
