//! How a wait stands, and how it has ended.

use super::{BAD, GOOD, PLAIN, Printer, deletion::objects_left, spelled};
use crate::domain::answer::{WaitOutcome, WaitUpdate, count, in_words, named, one_line};

/// How far the wait has come. It has no age in it, so that it changes only when the object does.
pub fn wait_state(update: &WaitUpdate) -> String {
    let mut parts = Vec::from_iter(update.stale_since.map(|_| "STALE".to_owned()));
    match (&update.deleting, &update.reconciling) {
        (Some(deletion), _) => {
            parts.extend([
                spelled(deletion.state),
                format!("{} left", count(objects_left(deletion), "object")),
            ]);
        }
        (None, Some(change)) => {
            parts.push(spelled(change.state));
            parts.extend(change.operations.first().map(|operation| in_words(operation.r#type)));
            parts.extend(
                change.done.zip(change.total).map(|(done, total)| format!("{done}/{total} Machines")),
            );
        }
        (None, None) => parts.push("waiting".into()),
    }
    parts.join(", ")
}

/// The worst of what holds the wait, on one line. Names give way if it is longer than `room`; the result has them all.
pub fn wait_reason(update: &WaitUpdate, room: usize) -> String {
    let of_deletion = update.deleting.as_ref().map(|it| (&it.message, &it.message_parts));
    let of_change = update.reconciling.as_ref().map(|it| (&it.message, &it.message_parts));
    let parts = of_deletion.or(of_change).filter(|(message, _)| **message == update.message);
    if let Some((_, parts)) = parts
        && let [worst, others @ ..] = &parts.reasons[..]
    {
        let more = others.iter().map(|it| it.count).sum::<usize>() + parts.omitted;
        let more = if more > 0 { format!(" (+{more} more)") } else { String::new() };
        let text = one_line(&worst.text) + &more;
        let kind = worst.subject.split(' ').next().unwrap_or_default();
        return match worst.count {
            _ if worst.subject.len() + ": ".len() + text.len() <= room => {
                format!("{}: {text}", worst.subject)
            }
            1 => format!("{kind}: {text}"),
            many => format!("{many} {kind}: {text}"),
        };
    }
    // Nothing may be deleting the leftovers, so somebody has to learn their names.
    let names: Vec<_> = update.leftovers.iter().map(|leftover| leftover.object.to_string()).collect();
    if names.is_empty() {
        one_line(&update.message)
    } else {
        named("Leftover", names.iter().map(String::as_str))
    }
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
