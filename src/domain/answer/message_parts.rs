//! Many objects' problems as one message, in the style of a Cluster API condition.

use std::fmt;

use async_graphql::SimpleObject;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    blocker::Blocker,
    grouping::group_by_key,
    wording::{count, named, shorten},
};
use crate::domain::object::ObjectRef;

/// The longest message, in bytes.
const LIMIT: usize = 4000;
/// The longest text of one line, which leaves room for other causes.
const LINE_LIMIT: usize = 900;

/// A message in parts: a headline, then a line for each group of objects with the same problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct MessageParts {
    /// The first line.
    pub headline: String,
    /// The other lines, worst first.
    pub reasons: Vec<MessageReason>,
    /// How many more objects have problems that did not fit.
    pub omitted: usize,
}

/// One line of a message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct MessageReason {
    /// The objects that it is about, such as "Machines a, b".
    pub subject: String,
    /// What is the matter with them.
    pub text: String,
    /// How many objects it is about. The subject names at most three.
    pub count: usize,
}

impl MessageParts {
    /// Keeps as many reasons as fit in a condition's message.
    pub fn new(headline: &str, all_reasons: impl IntoIterator<Item = MessageReason>) -> Self {
        let mut parts = Self { headline: shorten(headline, LINE_LIMIT), reasons: Vec::new(), omitted: 0 };
        let mut length = parts.headline.len();
        for reason in all_reasons {
            length += reason.to_string().len();
            if length < LIMIT {
                parts.reasons.push(reason);
            } else {
                parts.omitted += reason.count;
            }
        }
        parts
    }

    pub fn of_blockers(headline: &str, blockers: &[Blocker]) -> Self {
        let reason = |alike: Vec<&Blocker>| {
            MessageReason::new(
                &alike[0].kind,
                alike.iter().map(|blocker| (&*blocker.name, &*blocker.message)),
            )
        };
        Self::new(headline, Blocker::group_alike(blockers).into_iter().map(reason))
    }

    /// Objects of one kind with the same text share a line.
    pub fn of_objects<'a>(headline: &str, texts: impl IntoIterator<Item = (&'a ObjectRef, &'a str)>) -> Self {
        let reason = |alike: Vec<(&ObjectRef, &str)>| {
            MessageReason::new(&alike[0].0.kind, alike.iter().map(|(id, text)| (&*id.name, *text)))
        };
        Self::new(headline, group_by_key(texts, |(id, text)| (&id.kind, text)).into_iter().map(reason))
    }
}

impl MessageReason {
    /// One line for objects of one kind, from each one's name and text.
    fn new<'a>(kind: &str, objects: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let (names, texts): (Vec<_>, Vec<_>) = objects.unzip();
        let similar = if texts.iter().all(|text| *text == texts[0]) { "" } else { " (and similar)" };
        let text = shorten(texts[0], LINE_LIMIT) + similar;
        Self { count: names.len(), subject: named(kind, names.into_iter()), text }
    }
}

impl fmt::Display for MessageParts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline)?;
        self.reasons.iter().try_for_each(|reason| reason.fmt(f))?;
        if self.omitted > 0 {
            write!(f, "\n* And {} with other issues", count(self.omitted, "object"))?;
        }
        Ok(())
    }
}

impl fmt::Display for MessageReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n* {}: {}", self.subject, self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::object::GroupKind;

    fn id(kind: &str, name: &str) -> ObjectRef {
        GroupKind::new("", kind).named(None, name.into())
    }

    #[test]
    fn equal_problems_share_a_line() {
        let (paused, held) =
            (["a", "b", "c", "d", "e"].map(|name| id("Machine", name)), id("DevMachine", "f"));
        let texts = paused.iter().map(|id| (id, "paused")).chain([(&held, "held")]);
        let message = MessageParts::of_objects("Waiting", texts).to_string();
        assert_eq!(message, "Waiting\n* Machines a, b, c, ... (2 more): paused\n* DevMachine f: held");
    }

    #[test]
    fn five_hundred_different_problems_stay_under_4_kib() {
        let texts: Vec<_> = (0..500).map(|n| format!("{n} {}", "é".repeat(2000))).collect();
        let machine = id("Machine", "m");
        let message =
            MessageParts::of_objects("Waiting", texts.iter().map(|text| (&machine, &**text))).to_string();
        assert!(message.len() < 4096, "{}", message.len());
        assert!(message.ends_with("* And 496 objects with other issues"), "{message}");
    }
}
