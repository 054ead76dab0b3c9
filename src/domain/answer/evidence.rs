//! What a blocker rests on.

use async_graphql::{Enum, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::object::{Object, ObjectRef, RawCondition, facts};

/// One thing that we saw in the API.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    /// Where on the object it is.
    pub source: EvidenceSource,
    /// The object that shows it.
    pub object: ObjectRef,
    /// The condition's type, the Event's reason, the Pod or file of a log, the field's path, or the finalizer or annotation.
    pub name: String,
    /// What it says.
    pub detail: String,
    /// When it was written. Null if the API does not say.
    pub time: Option<Timestamp>,
}

/// Where a piece of evidence comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum EvidenceSource {
    /// A status condition.
    Condition,
    /// A Kubernetes Event.
    Event,
    /// A controller's log, or the state of its Pod.
    Log,
    /// A field of the metadata, spec or status.
    Field,
    /// An entry of metadata.finalizers.
    Finalizer,
    /// An annotation.
    Annotation,
    /// The result of looking for an object: it is gone, or we cannot see it.
    Lookup,
    /// A further cause that holds the same object.
    Finding,
}

impl Evidence {
    pub fn new(source: EvidenceSource, object: &ObjectRef, name: &str, detail: impl Into<String>) -> Self {
        Self { source, object: object.clone(), name: name.into(), detail: detail.into(), time: None }
    }

    pub fn condition(object: &Object, condition: &RawCondition) -> Self {
        let parts = [condition.status.as_str(), condition.reason(), condition.message()];
        let detail = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ");
        Self {
            time: condition.time(),
            ..Self::new(EvidenceSource::Condition, &object.id, &condition.r#type, detail)
        }
    }

    pub fn event(object: &Object, event: &Object) -> Self {
        let (reason, message) = event.event_words();
        Self { time: event.event_time(), ..Self::new(EvidenceSource::Event, &object.id, reason, message) }
    }

    pub fn log(object: &Object, entry: &Object) -> Self {
        let (_, message) = entry.event_words();
        let detail = match entry.parsed::<u32>(facts::EVENT_COUNT) {
            Some(times) if times > 1 => format!("{message} ({times} times)"),
            _ => message.into(),
        };
        let origin = entry.fact(facts::LOG_ORIGIN).map_or("", |origin| origin);
        Self { time: entry.event_time(), ..Self::new(EvidenceSource::Log, &object.id, origin, detail) }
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
