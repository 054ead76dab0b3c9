//! The one check of names, for the APIs and the command line.

use super::limits::NAME_BYTES;
use crate::fleet::{Code, Result};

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
