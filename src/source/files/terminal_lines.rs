//! What else gets into a dump that is copied from a terminal or a ticket, or saved with `2>&1`.
//!
//! These lines start in the first column, where a manifest has only its lower-case keys.

use std::borrow::Cow;

use anyhow::{Result, bail};

/// Empties the lines that do no harm, which keeps the line numbers in errors right. Refuses text that is
/// not a whole dump.
pub fn without_terminal_lines(text: &str) -> Result<Cow<'_, str>> {
    for (line, number) in text.lines().zip(1..) {
        if line.starts_with("Name: ") {
            bail!(
                "it is the output of kubectl describe, which is only for reading; use kubectl get with -o yaml"
            );
        }
        // Skipping it could turn objects that kubectl could not read into objects that are gone.
        if line.starts_with("Error from server") || line.starts_with("error: ") {
            bail!(
                "line {number} is an error from kubectl, so the dump may lack objects; \
                 dump them again, or delete that line to go on without them"
            );
        }
    }
    if !text.lines().any(is_harmless) {
        return Ok(text.into());
    }
    Ok(text.split_inclusive('\n').map(|line| if is_harmless(line) { "\n" } else { line }).collect())
}

/// One of kubectl's warnings or log lines (`W0304 10:00:00.123456 ...`), the command that was typed, or a Markdown fence.
fn is_harmless(line: &str) -> bool {
    let is_log_line = match line.as_bytes() {
        [b'I' | b'W' | b'E', a, b, c, d, b' ', ..] => [a, b, c, d].iter().all(|digit| digit.is_ascii_digit()),
        _ => false,
    };
    is_log_line || ["Warning: ", "$ ", "kubectl ", "```"].iter().any(|start| line.starts_with(start))
}
