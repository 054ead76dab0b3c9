//! Label selectors, as objects carry them and as people type them.

use std::{collections::BTreeMap, str::FromStr};

use serde::{Deserialize, Serialize};

use super::text::{Pairs, Text};

/// The longest selector that a caller may write, in bytes.
const LONGEST: usize = 4 << 10;

/// An empty selector matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Selector {
    match_labels: BTreeMap<Text, Text>,
    match_expressions: Vec<Requirement>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Requirement {
    key: Text,
    operator: Operator,
    #[serde(default)]
    values: Vec<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

#[derive(Debug, thiserror::Error)]
pub enum InvalidSelector {
    #[error(
        "{0:?} is not a label requirement; write key, !key, key=value, key!=value, key in (a,b) or key notin (a,b)"
    )]
    Requirement(String),
    #[error("it is longer than {LONGEST} bytes")]
    TooLong,
}

impl Selector {
    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    pub fn matches(&self, labels: &Pairs) -> bool {
        self.matches_by(|key| labels.get(key))
    }

    /// For labels that are not in one map. `label` gives a key's value.
    pub fn matches_by<'a>(&self, label: impl Fn(&str) -> Option<&'a Text>) -> bool {
        self.match_labels.iter().all(|(key, value)| label(key) == Some(value))
            && self.match_expressions.iter().all(|requirement| requirement.allows(label(&requirement.key)))
    }
}

impl Requirement {
    fn allows(&self, value: Option<&Text>) -> bool {
        let listed = value.is_some_and(|value| self.values.contains(value));
        match self.operator {
            Operator::In => listed,
            Operator::NotIn => !listed,
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let (key, operator, values) = if let Some((head, list)) = text.split_once('(') {
            let operator = |(key, word)| match word {
                "in" => Some((key, Operator::In)),
                "notin" => Some((key, Operator::NotIn)),
                _ => None,
            };
            let (key, operator) = head.trim_end().rsplit_once(' ').and_then(operator)?;
            (key, operator, list.strip_suffix(')')?.split(',').collect())
        } else if let Some((key, value)) = text.split_once("!=") {
            (key, Operator::NotIn, vec![value])
        } else if let Some((key, value)) = text.split_once("==").or_else(|| text.split_once('=')) {
            (key, Operator::In, vec![value])
        } else if let Some(key) = text.strip_prefix('!') {
            (key, Operator::DoesNotExist, vec![])
        } else {
            (text, Operator::Exists, vec![])
        };
        let word = |text: &str| {
            let text = text.trim();
            text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c)).then(|| Text::from(text))
        };
        let key = word(key).filter(|key| !key.is_empty())?;
        Some(Self { key, operator, values: values.into_iter().map(word).collect::<Option<_>>()? })
    }
}

/// Reads kubectl's `--selector` syntax.
impl FromStr for Selector {
    type Err = InvalidSelector;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.len() > LONGEST {
            return Err(InvalidSelector::TooLong);
        }
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut in_list = false;
        let parts = text.split(|c| {
            in_list = c == '(' || in_list && c != ')';
            c == ',' && !in_list
        });
        let parse = |part: &str| {
            Requirement::parse(part.trim()).ok_or_else(|| InvalidSelector::Requirement(part.into()))
        };
        Ok(Self { match_expressions: parts.map(parse).collect::<Result<_, _>>()?, ..Self::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_kubectl_syntax() {
        let labels: Pairs =
            [("env", "ci"), ("team", "a")].into_iter().map(|(k, v)| (k.into(), v.into())).collect();
        let matches = |text: &str| text.parse::<Selector>().unwrap().matches(&labels);
        for text in ["", "env", "!x", "env=ci", "env == ci", "x!=1", "env in (ci, qa),team notin(b)"] {
            assert!(matches(text), "{text}");
        }
        for text in ["x", "!env", "env=qa", "env!=ci", "env in (qa)", "env=ci,team=b"] {
            assert!(!matches(text), "{text}");
        }
        for text in ["=a", "a,,b", "a in (b", "a within (b)", "a b", "a=b=c"] {
            assert!(text.parse::<Selector>().is_err(), "{text}");
        }
    }
}
