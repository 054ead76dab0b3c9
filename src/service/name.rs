//! How names are written and checked, for the APIs and the command line.

use std::ops::Deref;

use super::limits::NAME_BYTES;
use crate::{
    domain::object::Text,
    fleet::{Code, Result},
};

/// Refuses a name that no object can have. Names go into URLs and access reviews, where an empty one
/// means "all". A wait for an impossible name, such as an unset variable, would also end with "gone".
pub fn check_name(what: &str, name: &str) -> Result<()> {
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphanumeric());
    let is_allowed = |character: char| character.is_ascii_alphanumeric() || "-.".contains(character);
    if starts_well && name.len() <= NAME_BYTES && name.chars().all(is_allowed) {
        return Ok(());
    }
    Err(Code::BadRequest.because(format!(
        "the {what} is not valid: a name has letters, digits, - and ., starts with a letter or digit, \
         and has at most {NAME_BYTES} bytes"
    )))
}

/// Reads `NAME` or `NAMESPACE/NAME` as a namespace and a name. A namespace that is given besides must be the same.
pub fn split_name(namespace: Option<&Text>, text: &str) -> Result<(Option<Text>, Text)> {
    let Some((own, name)) = text.split_once('/') else { return Ok((namespace.cloned(), text.into())) };
    check_name("name", name)?;
    check_name("namespace in the name", own)?;
    if namespace.is_some_and(|given| *given != own) {
        return Err(Code::BadRequest
            .because(format!("{text} is not in the namespace that is given besides; leave one out")));
    }
    Ok((Some(own.into()), name.into()))
}

/// Likewise in place, for a request whose name is optional.
pub(super) fn move_namespace<N>(namespace: &mut Option<Text>, name: &mut Option<N>) -> Result<()>
where
    N: Deref<Target = str> + for<'a> From<&'a str>,
{
    if let Some(name) = name {
        let (own, plain) = split_name(namespace.as_ref(), name)?;
        (*namespace, *name) = (own, N::from(&plain));
    }
    Ok(())
}
