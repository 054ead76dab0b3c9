//! Lenient access to a manifest: a field of the wrong type reads as absent, and is noted.

use std::cell::OnceCell;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::domain::object::text::Text;

/// Remembers the first field that could not be read. It never quotes a value, which may be secret.
#[derive(Default)]
pub struct Fields {
    flaw: OnceCell<Text>,
}

impl Fields {
    pub fn note(&self, path: &str, expected: &str) {
        self.flaw.get_or_init(|| format!("{path} is not {expected}").into());
    }

    pub fn into_flaw(self) -> Option<Text> {
        self.flaw.into_inner()
    }

    /// The value at a dotted path, unless it is null.
    pub fn at<'v>(&self, root: &'v Value, path: &str) -> Option<&'v Value> {
        let mut value = root;
        for (depth, key) in path.split('.').enumerate() {
            // Deeper down, providers differ on what is an object; spec and status always are.
            if depth == 1 && !value.is_object() {
                self.note(path.split('.').next().unwrap_or(path), "an object");
            }
            value = value.get(key).filter(|value| !value.is_null())?;
        }
        Some(value)
    }

    fn read<'v, T>(
        &self,
        root: &'v Value,
        path: &str,
        expected: &str,
        read: impl Fn(&'v Value) -> Option<T>,
    ) -> Option<T> {
        let value = read(self.at(root, path)?);
        if value.is_none() {
            self.note(path, expected);
        }
        value
    }

    /// Text that is not empty.
    pub fn text(&self, root: &Value, path: &str) -> Option<Text> {
        self.read(root, path, "text", scalar).filter(|text| !text.is_empty())
    }

    pub fn time(&self, root: &Value, path: &str) -> Option<Timestamp> {
        self.read(root, path, "a time", |value| value.as_str()?.parse().ok())
    }

    pub fn count(&self, root: &Value, path: &str) -> Option<u32> {
        self.read(root, path, "a whole number", |value| match value.as_u64() {
            Some(number) => number.try_into().ok(),
            None => scalar(value)?.parse().ok(),
        })
    }

    pub fn list<'v>(&self, root: &'v Value, path: &str) -> &'v [Value] {
        self.read(root, path, "a list", Value::as_array).map_or(&[], Vec::as_slice)
    }

    pub fn pairs<'v>(
        &self,
        root: &'v Value,
        path: &str,
    ) -> impl Iterator<Item = (&'v str, &'v Value)> + use<'v> {
        self.read(root, path, "a map", Value::as_object)
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.as_str(), value))
    }

    pub fn typed<T: DeserializeOwned>(&self, root: &Value, path: &str) -> Option<T> {
        self.read(root, path, "in the usual shape", |value| T::deserialize(value).ok())
    }
}

/// YAML that people type has `True` or `1` where Kubernetes has text, and some tools write 1 as `1.0`.
pub fn scalar(value: &Value) -> Option<Text> {
    match value {
        Value::String(text) => Some(text.as_str().into()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string().trim_end_matches(".0").into()),
        _ => None,
    }
}
