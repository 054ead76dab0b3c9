//! Follows an object's credentials through identities to Secrets, of which we read only metadata.

use super::controller::Controller;
use crate::domain::{
    object::{LinkRole, Object, ObjectRef},
    store::{Index, Lookup, Scope},
};

/// Longer than any real chain of assumed roles, and the end of a circular one.
const MAX_LINKS: usize = 16;

pub enum BrokenCredential {
    /// `through` is the last identity before the gap, or the first one in another namespace.
    Gone { id: ObjectRef, through: Option<ObjectRef> },
    /// `first` is what the holder itself names.
    Unseen { first: ObjectRef, why: String },
}

/// The broken links behind `holder`. `request` asks for a read of an object that no watch covers.
pub fn broken_credentials<'a>(
    index: &'a Index,
    controller: &Controller,
    holder: &'a Object,
    request: Option<&dyn Fn(Scope)>,
) -> Vec<BrokenCredential> {
    let mut broken = Vec::new();
    let mut pending: Vec<(&Object, Option<&ObjectRef>, Option<&ObjectRef>)> = vec![(holder, None, None)];
    for _ in 0..MAX_LINKS {
        let Some((object, first, through)) = pending.pop() else { break };
        for target in object.links(LinkRole::Credential) {
            let mut id = index.scoped(target);
            let unseen = |why: &str| BrokenCredential::Unseen {
                first: index.scoped(first.unwrap_or(target)),
                why: why.into(),
            };
            if id.is_built_in() && id.namespace.is_none() {
                let Some(deployment) = controller.deployment_for(holder) else {
                    broken.push(unseen(
                        "its Secret is in the controller's namespace, and we see no controller",
                    ));
                    continue;
                };
                id.namespace = deployment.id.namespace.clone();
            }
            let scope = Scope::only(&id);
            if let Some(request) = request {
                request(scope);
            } else if index.coverages().contains_key(&scope) {
                // Another cluster's deletion asked for it, and this answer must not come and go with that.
                continue;
            }
            match index.lookup(&id) {
                Lookup::Found(next) => {
                    let abroad =
                        through.filter(|id| id.namespace.is_some() && id.namespace != holder.id.namespace);
                    pending.push((next, first.or(Some(target)), abroad.or(Some(&next.id))));
                }
                Lookup::Absent => broken.push(BrokenCredential::Gone { id, through: through.cloned() }),
                // The reference may give no group, and then ours is a guess.
                Lookup::NotInstalled => broken.push(unseen(&format!("{} is not installed", id.group_kind()))),
                Lookup::Unobserved(gap) => broken.push(unseen(gap.reason.in_words())),
            }
        }
    }
    broken
}
