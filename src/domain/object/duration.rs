//! Durations as people give them to kubectl.

use jiff::SignedDuration;

/// Reads `90s` or `1h30m`. Only zero needs no unit, and a negative duration is none.
pub fn parse(text: &str) -> Option<SignedDuration> {
    let parsed = if text == "0" { Some(SignedDuration::ZERO) } else { text.parse().ok() };
    parsed.filter(|duration| !duration.is_negative())
}
