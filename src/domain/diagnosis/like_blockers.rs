//! One block of commands for many blockers that are alike.

use foldhash::HashMap;

use super::context::DiagnosisContext;
use crate::domain::{
    answer::{Blocker, Cause, Remedy, if_same_object, kubectl},
    object::Object,
};

/// Sets `command_for_all` on the remedies of the first blocker of each group. The blockers are in their final order.
pub fn add_commands_for_all(context: &DiagnosisContext, blockers: &mut [Blocker]) {
    let mut blocks_by_first: HashMap<_, Vec<_>> = HashMap::default();
    for group in Blocker::group_alike(blockers).into_iter().filter(|group| group.len() > 1) {
        let blocks = (0..group[0].remedies.len()).map(|number| block(context, &group, number));
        blocks_by_first.insert(group[0].path.last().cloned(), blocks.collect());
    }
    for blocker in blockers {
        // A blocker taken over from a member's deletion may have a block for the group that it had there.
        let mut blocks = blocks_by_first.remove(&blocker.path.last().cloned()).into_iter().flatten();
        for remedy in &mut blocker.remedies {
            remedy.command_for_all = blocks.next().flatten();
        }
    }
}

/// `None` unless every blocker has such a remedy, at the same risk. The lines do not depend on each other.
fn block(context: &DiagnosisContext, group: &[&Blocker], number: usize) -> Option<String> {
    let line = |blocker: &&Blocker| {
        let remedy = blocker.remedies.get(number).filter(|it| it.risk == group[0].remedies[number].risk)?;
        guarded_change(context.index.get(blocker.path.last()?)?, blocker.cause, remedy)
    };
    Some(group.iter().map(line).collect::<Option<Vec<_>>>()?.join("\n"))
}

/// The remedy's command with a check of the UID. `None` unless it changes the blocked object itself.
fn guarded_change(object: &Object, cause: Cause, remedy: &Remedy) -> Option<String> {
    let command = remedy.command.as_ref()?;
    let does = |verb| command.starts_with(&format!("{} ", kubectl(verb, &object.id, &[])));
    // The Machines of a living cluster are to be replaced one at a time.
    let deletes_orphan = cause == Cause::Orphaned && does("delete");
    if !deletes_orphan && !["annotate", "label", "patch"].into_iter().any(does) {
        return None;
    }
    let is_guarded = command.contains("/metadata/uid");
    Some(if is_guarded { command.clone() } else { if_same_object(object, command) })
}
