//! The evidence that every blocker shows, whatever its cause.

use super::{conditions::Conditions, context::DiagnosisContext, reported_failure::is_failure_event};
use crate::domain::{
    answer::{Evidence, EvidenceSource},
    object::{EVENT, FinalizerHolder, NAMESPACE, Object, RawCondition, Tone, facts},
    store::{Lookup, Placement, Position, Scope},
};

/// How many conditions, and how many Events, a blocker shows beyond those that it rests on.
const BACKGROUND_LIMIT: usize = 4;

impl<'a> DiagnosisContext<'a> {
    pub fn terminating_namespace(&self) -> Option<&'a Object> {
        let namespace = self.index.get(&NAMESPACE.named(None, self.tree.id.namespace.clone()));
        namespace.map(|namespace| &**namespace).filter(|namespace| namespace.is_deleting())
    }

    /// What an object reports, whatever holds it.
    pub fn background(&self, at: Position) -> Vec<Evidence> {
        let entry = &self.tree[at];
        let object = &*entry.object;
        let mut evidence = Vec::new();
        let is_going = object.is_deleting() || self.deleting_ancestor(at).is_some();
        let finalizers = if is_going { &object.finalizers[..] } else { &[] };
        evidence.extend(finalizers.iter().map(|finalizer| {
            let holder = match &finalizer.holder {
                FinalizerHolder::OwnController => "its own controller",
                FinalizerHolder::GarbageCollector => "the garbage collector",
                FinalizerHolder::ThirdParty(name) => name.as_deref().unwrap_or("a third party"),
            };
            Evidence::new(
                EvidenceSource::Finalizer,
                &object.id,
                &finalizer.name,
                format!("to be removed by {holder}"),
            )
        }));

        let telling = |condition: &&RawCondition| {
            condition.tone == Tone::Failure || condition.r#type == "Deleting" && condition.is_true()
        };
        evidence.extend(
            Conditions::of(entry)
                .reported()
                .filter(telling)
                .take(BACKGROUND_LIMIT)
                .map(|c| Evidence::condition(object, c)),
        );

        let rules = &object.rules;
        let from_table = rules.state_fields.iter().chain(&rules.error_fields).map(String::as_str);
        let paths = from_table.chain(facts::FAILURE_MESSAGE.iter().copied());
        evidence
            .extend(paths.filter_map(|path| Some(Evidence::field(object, path, &**object.facts.get(path)?))));
        evidence.extend(object.malformed.iter().map(|flaw| Evidence::field(object, "malformed", &**flaw)));
        if entry.placement == Placement::Cycle {
            evidence.push(Evidence::field(
                object,
                "metadata.ownerReferences",
                "they lead back to itself: an ownership cycle",
            ));
        }

        let failures =
            self.index.events(object).into_iter().rev().filter(|event| is_failure_event(object, event));
        evidence.extend(failures.take(BACKGROUND_LIMIT).map(|event| Evidence::event(object, event)));
        if let Lookup::Unobserved(gap) =
            self.index.absence(&Scope::within(&EVENT, object.id.namespace.clone()))
        {
            let detail = format!("cannot see them: {}", gap.message);
            evidence.push(Evidence::new(EvidenceSource::Lookup, &object.id, "Events", detail));
        }

        evidence.extend(self.terminating_namespace().map(|namespace| Evidence {
            time: namespace.deleted,
            ..Evidence::field(
                namespace,
                "metadata.deletionTimestamp",
                "the Namespace is terminating, and refuses new objects",
            )
        }));
        evidence
    }
}
