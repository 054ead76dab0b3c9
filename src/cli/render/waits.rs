//! How a wait stands, and how it has ended.

use super::{BAD, GOOD, PLAIN, Printer, deletion, objects_left, spelled};
use crate::domain::answer::{WaitOutcome, WaitUpdate, count, named};

/// Has no age in it, so that it changes only when the object does.
pub fn wait_heading(update: &WaitUpdate) -> String {
    let state = update.deleting.as_ref().map_or(String::new(), |deletion| {
        format!(
            " {}, {}, {} left",
            spelled(deletion.state),
            deletion::step(deletion),
            count(objects_left(deletion), "object")
        )
    });
    let stale = update.stale_since.map_or(String::new(), |since| format!(" (STALE since {since:.0})"));
    format!("{}{state}{stale}", update.object.qualified())
}

/// Names the leftovers too, since nothing may be deleting them.
pub fn wait_message(update: &WaitUpdate) -> String {
    let names: Vec<_> = update.leftovers.iter().map(|leftover| leftover.object.to_string()).collect();
    if names.is_empty() {
        return update.message.clone();
    }
    format!("{}\n* {}", update.message, named("Leftover", names.iter().map(String::as_str)))
}

impl Printer {
    pub fn wait_result(&mut self, update: &WaitUpdate) {
        let (style, verdict) = match update.outcome {
            WaitOutcome::Met => (GOOD, "Done"),
            WaitOutcome::TimedOut => (BAD, "Timed out"),
            WaitOutcome::Stuck => (BAD, "Stuck"),
            WaitOutcome::CannotTell | WaitOutcome::Waiting => (BAD, "Cannot tell"),
        };
        let deletion = if update.outcome == WaitOutcome::Met { None } else { update.deleting.as_ref() };
        let message = match deletion {
            Some(deletion) if deletion.message == update.message => {
                &format!("{} still existed when last seen", update.object)
            }
            _ => &update.message,
        };
        let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
        self.prose("", style, &format!("{verdict}: {first}"));
        self.prose("", PLAIN, rest);
        self.staleness(update.stale_since);
        self.left_behind(&update.leftovers);
        match deletion {
            Some(deletion) => self.deletion(deletion),
            None if update.outcome != WaitOutcome::Met && !update.blockers.is_empty() => {
                self.blockers(&update.blockers)
            }
            None => {}
        }
    }
}
