//! What a wait is for.

use std::str::FromStr;

use crate::{
    domain::object::ConditionStatus,
    fleet::{Code, Error, Result},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Goal {
    #[default]
    Deleted,
    Ready,
    Condition(String, ConditionStatus),
}

/// Reads `deleted`, `ready` or `condition=TYPE[=STATUS]`, as kubectl does.
impl FromStr for Goal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let goal = match text.split('=').collect::<Vec<_>>()[..] {
            ["deleted" | "delete"] => Some(Self::Deleted),
            ["ready"] => Some(Self::Ready),
            ["condition", "", ..] => None,
            ["condition", r#type] => Some(Self::Condition(r#type.into(), ConditionStatus::True)),
            ["condition", r#type, status] => {
                ConditionStatus::parse(status).map(|status| Self::Condition(r#type.into(), status))
            }
            _ => None,
        };
        goal.ok_or_else(|| {
            Code::BadRequest.because(format!(
                "cannot wait for {text:?}; write deleted, ready or condition=TYPE[=True|False|Unknown]"
            ))
        })
    }
}
