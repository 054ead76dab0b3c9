//! A credential, or an identity on the way to one, that is gone.

use super::missing::{Missing, is_absent_from_dump};
use crate::domain::{
    answer::{Evidence, Remedy, kubectl},
    diagnosis::subject::{Stage, Subject},
    providers::{BrokenCredential, broken_credentials},
    store::{Role, Scope},
};

pub fn missing_credential(subject: Subject) -> Option<Missing> {
    let (id, through) = chains(subject).find_map(|broken| match broken {
        BrokenCredential::Gone { id, through } => Some((id, through)),
        // Identities are often left out of a dump, so this is only for a wait that is overdue.
        BrokenCredential::Unseen { first, .. } => {
            (is_absent_from_dump(subject, &first) && subject.is_overdue()).then_some((first, None))
        }
    })?;
    let missing = Missing { reason: "MissingCredential", ..Missing::gone("", &id, false) };
    Some(match through {
        None => Missing { what: format!("its credential {} is gone", id.qualified()), ..missing },
        // The names inside another namespace's identity must not show in this namespace's answers.
        Some(identity)
            if identity.namespace.is_some() && identity.namespace != subject.object.id.namespace =>
        {
            Missing {
                what: format!(
                    "its identity {} does not resolve: a credential that it names is gone",
                    identity.qualified()
                ),
                restore: Remedy::new("Restore the credential that the identity names.").run(kubectl(
                    "get",
                    &identity,
                    &["-o", "yaml"],
                )),
                id: identity,
                ..missing
            }
        }
        Some(identity) => Missing {
            what: format!("its identity {identity} names {}, which is gone", id.qualified()),
            ..missing
        },
    })
}

pub fn unchecked_credentials(subject: Subject) -> Vec<Evidence> {
    let unseen = |broken| match broken {
        BrokenCredential::Unseen { first, why } => {
            Some(Evidence::lookup(&first, format!("cannot see whether this credential resolves: {why}")))
        }
        BrokenCredential::Gone { .. } => None,
    };
    chains(subject).filter_map(unseen).collect()
}

/// The broken links behind the credentials that an object uses.
fn chains(subject: Subject) -> impl Iterator<Item = BrokenCredential> {
    let (context, object) = (subject.context, subject.object);
    // Among a whole Cluster's risks, a credential is listed once, on the object that names it.
    let is_covered = matches!(subject.stage, Stage::Later(target) if context.role(target) == Role::Cluster);
    let holders = if is_covered { vec![object] } else { subject.credential_holders() };
    let on_demand =
        object.is_deleting() || context.deleting_ancestor(subject.at).is_some() || subject.gate().is_some();
    holders.into_iter().flat_map(move |holder| {
        let request: &dyn Fn(Scope) = &|scope| context.want(scope);
        broken_credentials(context.index, &context.controller(holder), holder, on_demand.then_some(request))
    })
}
