//! Finds an object's standard and legacy conditions in their three locations.

use serde_json::Value;

use super::reader::ManifestReader;
use crate::domain::object::{
    classify::is_negative,
    detail::Detail,
    fitted::fitted,
    raw_condition::{ConditionContent, ConditionStatus, RawCondition, Severity, Tone},
};

pub const EITHER: &str = "status.conditions";
pub const STANDARD: &str = "status.v1beta2.conditions";
pub const LEGACY: &str = "status.deprecated.v1beta1.conditions";

impl ManifestReader<'_> {
    /// The standard list and the legacy list.
    pub(super) fn conditions(&self, version: &str, detail: Option<&Detail>) -> [Box<[RawCondition]>; 2] {
        let [either, standard, legacy] =
            [EITHER, STANDARD, LEGACY].map(|path| self.fields.list(self.root, path));
        let lists = if !standard.is_empty() {
            [standard, if either.is_empty() { legacy } else { either }]
        } else if !legacy.is_empty() || self.is_standard(version, either) {
            [either, legacy]
        } else {
            [&[], either]
        };
        lists.map(|list| {
            fitted(list.iter().filter_map(|condition| self.condition(condition, detail)).collect())
        })
    }

    /// A provider's version name says nothing about its format, so the conditions' shape decides.
    fn is_standard(&self, version: &str, conditions: &[Value]) -> bool {
        let has =
            |condition: &Value, key| condition.get(key).is_some_and(|value| !value.is_null() && value != "");
        if self.class.is_core() {
            version != "v1beta1"
        } else {
            conditions.iter().any(|condition| has(condition, "observedGeneration"))
                || conditions.iter().all(|condition| has(condition, "reason") && !has(condition, "severity"))
        }
    }

    fn condition(&self, value: &Value, detail: Option<&Detail>) -> Option<RawCondition> {
        let text = |key| self.fields.text(value, key);
        let (Some(r#type), Some(status)) =
            (text("type"), text("status").and_then(|s| ConditionStatus::parse(&s)))
        else {
            self.fields.note(EITHER, "a list of conditions with a type and a status");
            return None;
        };
        let declared_negative = detail
            .is_some_and(|detail| detail.negative_gates().iter().any(|gate| gate.condition_type == r#type));
        let mut content = ConditionContent {
            negative: declared_negative || is_negative(&r#type),
            r#type,
            status,
            reason: text("reason"),
            message: text("message"),
            severity: match value.get("severity").and_then(Value::as_str) {
                Some("Info") => Some(Severity::Info),
                Some("Warning") => Some(Severity::Warning),
                Some("Error") => Some(Severity::Error),
                _ => None,
            },
            tone: Tone::Normal,
        };
        content.tone = content.judge(self.rules, self.class.is_core());
        let time = self.fields.time(value, "lastTransitionTime");
        Some(RawCondition::new(content, time, self.fields.count(value, "observedGeneration")))
    }
}
