//! Follows an object's credentials through identities to Secrets, of which we read only metadata.

use super::{
    ids::ObjectRef,
    object::{LinkRole, Object},
    scene::Scene,
    sight::{Lookup, Scope},
};

/// Longer than any real chain of assumed roles, and the end of a circular one.
const MAX_LINKS: usize = 16;

pub enum Broken {
    /// `through` is the last identity before the gap, or the first one in another namespace.
    Gone { id: ObjectRef, through: Option<ObjectRef> },
    /// `first` is what the holder itself names.
    Unseen { first: ObjectRef, why: String },
}

/// The broken links behind `holder`. With `on_demand`, what no watch covers is asked for.
pub fn follow<'a>(scene: &Scene<'a>, holder: &'a Object, on_demand: bool) -> Vec<Broken> {
    let mut broken = Vec::new();
    let mut pending: Vec<(&Object, Option<&ObjectRef>, Option<&ObjectRef>)> = vec![(holder, None, None)];
    for _ in 0..MAX_LINKS {
        let Some((object, first, through)) = pending.pop() else { break };
        for target in object.links(LinkRole::Credential) {
            let mut id = scene.index.scoped(target);
            let unseen = |why: &str| Broken::Unseen {
                first: scene.index.scoped(first.unwrap_or(target)),
                why: why.into(),
            };
            if id.is_built_in() && id.namespace.is_none() {
                let Some(deployment) = scene.controller(holder).deployment_for(holder) else {
                    broken.push(unseen(
                        "its Secret is in the controller's namespace, and we see no controller",
                    ));
                    continue;
                };
                id.namespace = deployment.id.namespace.clone();
            }
            let scope = Scope::only(&id);
            if on_demand {
                scene.want(scope);
            } else if scene.index.sights().contains_key(&scope) {
                // Another cluster's deletion asked for it, and this answer must not come and go with that.
                continue;
            }
            match scene.index.lookup(&id) {
                Lookup::Found(next) => {
                    let abroad =
                        through.filter(|id| id.namespace.is_some() && id.namespace != holder.id.namespace);
                    pending.push((next, first.or(Some(target)), abroad.or(Some(&next.id))));
                }
                Lookup::Absent => broken.push(Broken::Gone { id, through: through.cloned() }),
                // The reference may give no group, and then ours is a guess.
                Lookup::NotInstalled => broken.push(unseen(&format!("{} is not installed", id.group_kind()))),
                Lookup::Unobserved(gap) => broken.push(unseen(gap.reason.in_words())),
            }
        }
    }
    broken
}
