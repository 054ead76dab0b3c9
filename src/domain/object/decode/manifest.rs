//! Parses an object's JSON, stepping over the parts that are large or secret.

use std::{borrow::Cow, collections::BTreeMap};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json, value::RawValue};

use super::reader::has_dated_spec;
use crate::domain::object::ids::{CRD, GroupKind};

/// Most of an object's bytes are in `managedFields`, and most of a CRD's in its schemas.
const SKIPPED: [&str; 4] = ["managedFields", "schema", "data", "stringData"];

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// `metadata.managedFields` without its lists of fields.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Writes {
    managed_fields: Vec<DatedWrite>,
}

#[derive(Serialize, Deserialize)]
struct DatedWrite {
    subresource: Option<String>,
    time: Option<String>,
    #[serde(rename = "fieldsV1")]
    fields: Option<WrittenParts>,
}

#[derive(Serialize, Deserialize)]
struct WrittenParts {
    #[serde(rename = "f:spec")]
    spec: Option<Unread>,
}

#[derive(Serialize, Deserialize)]
struct Unread {}

/// A part that cannot be parsed, because it is nested too deeply, becomes a text, which the decoder
/// reports wherever it expects an object.
pub fn parse(json: &RawValue, kind: &GroupKind) -> Value {
    prune(json, &|key, value| match key {
        "metadata" => {
            let mut metadata = prune(value, &whole);
            if has_dated_spec(kind)
                && metadata.is_object()
                && let Ok(writes) = serde_json::from_str::<Writes>(value.get())
            {
                metadata["managedFields"] = json!(writes.managed_fields);
            }
            metadata
        }
        "spec" if *kind == *CRD => {
            prune(value, &|key, value| match serde_json::from_str::<Vec<&RawValue>>(value.get()) {
                Ok(versions) if key == "versions" => {
                    versions.into_iter().map(|version| prune(version, &whole)).collect()
                }
                _ => whole(key, value),
            })
        }
        _ => whole(key, value),
    })
}

fn whole(_key: &str, json: &RawValue) -> Value {
    serde_json::from_str(json.get()).unwrap_or_else(|_| Value::from(""))
}

fn prune(json: &RawValue, parse_member: &dyn Fn(&str, &RawValue) -> Value) -> Value {
    let Ok(members) = serde_json::from_str::<BTreeMap<Key, &RawValue>>(json.get()) else {
        return Value::from("");
    };
    let kept = members.into_iter().filter(|(Key(key), _)| !SKIPPED.contains(&&**key));
    Value::Object(
        kept.map(|(Key(key), value)| (key.to_string(), parse_member(&key, value))).collect::<Map<_, _>>(),
    )
}
