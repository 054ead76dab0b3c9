//! How a wait stands, and how it has ended.

use super::{BAD, GOOD, PLAIN, Printer, deletion, objects_left, spelled};
use crate::domain::answer::{WaitOutcome, WaitUpdate, count, named};

/// Has no age in it, so that it changes only when the object does.
pub fn wait_heading(update: &WaitUpdate) -> String {
    let state = match (&update.deleting, &update.reconciling) {
        (Some(deletion), _) => {
            let left = count(objects_left(deletion), "object");
            format!(" {}, {}, {left} left", spelled(deletion.state), deletion::step(deletion))
        }
        (None, Some(change)) => match machines_done(update) {
            // In a wait for a condition, the message is about that.
            Some((done, total)) if update.condition.is_some() => {
                format!(" {}, {done} of {} done", spelled(change.state), count(total as usize, "Machine"))
            }
            _ => format!(" {}", spelled(change.state)),
        },
        (None, None) => String::new(),
    };
    let stale = update.stale_since.map_or(String::new(), |since| format!(" (STALE since {since:.0})"));
    format!("{}{state}{stale}", update.object.qualified())
}

/// How many Machines are done, and how many the change wants.
pub fn machines_done(update: &WaitUpdate) -> Option<(u32, u32)> {
    update.reconciling.as_ref().and_then(|change| change.done.zip(change.total))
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
        let change = update.reconciling.as_ref().filter(|_| update.outcome != WaitOutcome::Met);
        let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
        self.prose("", style, &format!("{verdict}: {first}"));
        // The other lines of a change's message would only repeat what follows.
        if !change.is_some_and(|change| message.ends_with(&change.message)) {
            self.prose("", PLAIN, rest);
        }
        self.staleness(update.stale_since);
        self.left_behind(&update.leftovers);
        match (deletion, change) {
            (Some(deletion), _) => self.deletion(deletion),
            (None, Some(change)) => self.change(change),
            _ if update.outcome != WaitOutcome::Met && !update.blockers.is_empty() => {
                self.blockers(&update.blockers)
            }
            _ => {}
        }
    }
}
