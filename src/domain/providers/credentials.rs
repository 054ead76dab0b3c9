//! Follows an object's credentials through identities to Secrets, of which we read only metadata.

use super::controller::Controller;
use crate::domain::{
    object::{LinkRole, Object, ObjectRef},
    store::{Index, Lookup, Scope},
};

/// Stops a circular chain of identities. No real chain is this long.
const MAX_LINKS: usize = 16;

pub enum BrokenCredential {
    /// `id` does not exist. `through` is the identity that names it or, so as not to reveal what
    /// another namespace holds, the first identity of the chain that is in one.
    Gone { id: ObjectRef, through: Option<ObjectRef> },
    /// Some link cannot be read. `first` is the start of its chain, which the holder itself names.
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
                // It is read only for another cluster's deletion, which must not change this answer.
                continue;
            }
            match index.lookup(&id) {
                Lookup::Found(next) => {
                    let in_other_namespace =
                        through.filter(|id| id.namespace.is_some() && id.namespace != holder.id.namespace);
                    pending.push((next, first.or(Some(target)), in_other_namespace.or(Some(&next.id))));
                }
                Lookup::Absent => broken.push(BrokenCredential::Gone { id, through: through.cloned() }),
                // A reference may give no API group, and the one we assumed may be wrong.
                Lookup::NotInstalled => broken.push(unseen(&format!("{} is not installed", id.group_kind()))),
                Lookup::Unobserved(gap) => broken.push(unseen(gap.reason.in_words())),
            }
        }
    }
    broken
}
