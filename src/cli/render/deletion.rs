//! One deletion, in full or in brief.

use super::{BAD, BOLD, GOOD, PLAIN, Printer, WARNING, blockers::BRIEF_GROUPS, spelled};
use crate::domain::answer::{Deletion, DeletionState, count};

pub fn objects_left(deletion: &Deletion) -> usize {
    deletion.remaining.iter().map(|kind| kind.count).sum()
}

/// By the worst state among each one's blockers. Those without blockers come last.
pub(super) fn sort_worst_first(deletions: &mut [&Deletion]) {
    deletions.sort_by_key(|deletion| {
        (deletion.blockers.is_empty(), deletion.blockers.iter().map(|blocker| blocker.state).min())
    });
}

/// Such as `step 2 of 5 (workers)`.
fn step(deletion: &Deletion) -> String {
    let position = deletion.phases.iter().position(|phase| *phase == deletion.phase);
    let number = position.map_or(String::new(), |at| format!("{} of {} ", at + 1, deletion.phases.len()));
    format!("step {number}({})", deletion.phase.in_words())
}

impl Printer {
    fn deletion_title(&mut self, deletion: &Deletion) {
        let style = match deletion.state {
            DeletionState::Progressing => GOOD,
            DeletionState::Waiting | DeletionState::Unknown => WARNING,
            DeletionState::Stuck => BAD,
        };
        self.gap();
        self.write(&[
            (BOLD, &format!("{}: ", deletion.target.qualified())),
            (style, &spelled(deletion.state)),
            (PLAIN, &format!(", deleting for {}, at {}", self.age(deletion.since), step(deletion))),
        ]);
    }

    /// Does not say whether the answer is stale; the caller does.
    pub(super) fn deletion(&mut self, deletion: &Deletion) {
        self.deletion_title(deletion);
        // With blockers, the message's other lines would only repeat what follows.
        let message =
            if deletion.blockers.is_empty() { &deletion.message } else { &deletion.message_parts.headline };
        self.prose("", PLAIN, message);
        let remaining: Vec<_> = deletion.remaining.iter().map(|kind| count(kind.count, &kind.kind)).collect();
        self.prose("Still to go: ", PLAIN, &remaining.join(", "));
        if !deletion.blockers.is_empty() {
            self.blockers(&deletion.blockers);
        } else if !deletion.waiting_on.is_empty() {
            let (shown, more) = self.first(BRIEF_GROUPS, &deletion.waiting_on);
            let names: Vec<_> = shown
                .iter()
                .map(ToString::to_string)
                .chain((more > 0).then(|| format!("... ({more} more)")))
                .collect();
            self.prose("Working on:  ", PLAIN, &names.join(", "));
        }
        self.risks("Will block next", &deletion.upcoming);
    }

    fn deletion_in_brief(&mut self, deletion: &Deletion) {
        self.deletion_title(deletion);
        if deletion.blockers.is_empty() {
            self.prose("  ", PLAIN, &deletion.message);
        }
        self.blockers_in_brief(&deletion.blockers);
    }

    /// A single deletion or change is explained in full. Several get a few lines each, unless --full is given.
    pub(super) fn is_in_full(&self, how_many: usize) -> bool {
        self.full || how_many <= 1
    }

    pub(super) fn deletions(&mut self, deletions: &[impl AsRef<Deletion>]) {
        self.deletions_among(deletions, deletions.len());
    }

    /// For an answer that has `how_many` deletions and changes in all.
    pub(super) fn deletions_among(&mut self, deletions: &[impl AsRef<Deletion>], how_many: usize) {
        let mut deletions: Vec<_> = deletions.iter().map(AsRef::as_ref).collect();
        if self.is_in_full(how_many) || deletions.is_empty() {
            return deletions.iter().for_each(|deletion| self.deletion(deletion));
        }
        sort_worst_first(&mut deletions);
        deletions.iter().for_each(|deletion| self.deletion_in_brief(deletion));
        let worst = &deletions[0].target;
        self.offer_details(&worst.kind, &worst.name, worst.namespace.as_deref());
    }
}
