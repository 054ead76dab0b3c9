//! Builds the evidence behind a blocker.

use super::{
    deletion::{Evidence, EvidenceSource},
    facts,
    family::Tie,
    ids::{EVENT, NAMESPACE, ObjectRef},
    object::{Holder, Object},
    reported::{Reported, Tone, reads_like_failure, tone_in_table},
    scene::Scene,
    sight::{Lookup, Scope},
};

/// How many conditions, and how many Events, a blocker shows beyond those that it rests on.
const BACKGROUND_LIMIT: usize = 4;

impl Evidence {
    pub fn new(source: EvidenceSource, object: &ObjectRef, name: &str, detail: impl Into<String>) -> Self {
        Self { source, object: object.clone(), name: name.into(), detail: detail.into(), time: None }
    }

    pub fn condition(object: &Object, condition: &Reported) -> Self {
        let parts = [condition.status.as_str(), condition.reason(), condition.message()];
        let detail = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ");
        Self {
            time: condition.time(),
            ..Self::new(EvidenceSource::Condition, &object.id, &condition.r#type, detail)
        }
    }

    pub fn event(object: &Object, event: &Object) -> Self {
        let (reason, message) = event_words(event);
        Self { time: event.event_time(), ..Self::new(EvidenceSource::Event, &object.id, reason, message) }
    }

    pub fn field(object: &Object, path: &str, detail: impl Into<String>) -> Self {
        Self::new(EvidenceSource::Field, &object.id, path, detail)
    }

    pub fn annotation(object: &Object, key: &str) -> Self {
        let value = object.annotations.get(key).filter(|value| !value.is_empty());
        Self::new(
            EvidenceSource::Annotation,
            &object.id,
            key,
            value.map_or("is set".into(), |value| format!("is set to {value}")),
        )
    }

    pub fn lookup(id: &ObjectRef, detail: impl Into<String>) -> Self {
        Self::new(EvidenceSource::Lookup, id, &id.qualified(), detail)
    }
}

/// An Event's reason and message.
pub fn event_words(event: &Object) -> (&str, &str) {
    let text = |fact| event.fact(fact).map_or("", |text| text);
    (text(facts::EVENT_REASON), text(facts::EVENT_MESSAGE))
}

/// Some providers report failures in Events of type Normal.
pub fn is_failure_event(object: &Object, event: &Object) -> bool {
    let (reason, message) = event_words(event);
    match tone_in_table(&object.rules, "", reason, message) {
        Some(tone) => tone == Tone::Failure,
        None => {
            event.fact(facts::EVENT_TYPE).is_some_and(|r#type| *r#type == "Warning")
                || reads_like_failure(reason)
        }
    }
}

impl<'a> Scene<'a> {
    pub fn terminating_namespace(&self) -> Option<&'a Object> {
        let namespace = self.index.get(&NAMESPACE.named(None, self.family.id.namespace.clone()));
        namespace.map(|namespace| &**namespace).filter(|namespace| namespace.is_deleting())
    }

    /// What an object reports, whatever holds it.
    pub fn background(&self, at: usize) -> Vec<Evidence> {
        let node = &self.family.nodes[at];
        let object = &*node.object;
        let mut evidence = Vec::new();
        evidence.extend(object.finalizers.iter().map(|finalizer| {
            let holder = match &finalizer.holder {
                Holder::OwnController => "its own controller",
                Holder::GarbageCollector => "the garbage collector",
                Holder::ThirdParty(name) => name.as_deref().unwrap_or("a third party"),
            };
            Evidence::new(
                EvidenceSource::Finalizer,
                &object.id,
                &finalizer.name,
                format!("to be removed by {holder}"),
            )
        }));

        let telling = |condition: &&Reported| {
            condition.tone == Tone::Failure || condition.r#type == "Deleting" && condition.is_true()
        };
        evidence.extend(
            node.conditions()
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
        if node.tie == Tie::Cycle {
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
