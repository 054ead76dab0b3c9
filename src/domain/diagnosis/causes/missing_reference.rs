//! Something that an object's controller needs does not exist. Such controllers return before they write
//! any status, so the conditions stay as they were, often green.

use serde_json::json;

use crate::domain::{
    answer::{Basis, Cause, Evidence, Phase, Remedy, kubectl},
    diagnosis::{
        delay::Delay,
        finding::Finding,
        step::Awaited,
        subject::{Stage, Subject},
    },
    object::{
        CLUSTER, CRD, Class, HookStage, Link, LinkRole, MACHINE, MACHINE_POOL, MACHINE_SET, Object,
        ObjectRef, keys,
    },
    providers::{BrokenCredential, broken_credentials},
    store::{Lookup, Role, Scope},
};

/// One thing that is gone.
struct Missing {
    /// For the message: "its Cluster prod is gone".
    what: String,
    id: ObjectRef,
    /// It is needed for certain, so waiting will not help.
    certain: bool,
    reason: &'static str,
    restore: Remedy,
}

impl Missing {
    fn gone(noun: &str, id: &ObjectRef, certain: bool) -> Self {
        let restore = Remedy::new(format!("Restore {} from a backup, under the same name.", id.qualified()));
        Self {
            what: format!("its {noun}{id} is gone"),
            id: id.clone(),
            certain,
            reason: "MissingReference",
            restore,
        }
    }
}

pub fn find(subject: Subject) -> Vec<Finding> {
    let (context, object) = (subject.context, subject.object);
    let checks: &[fn(Subject) -> Option<Missing>] = match subject.stage {
        _ if object.annotations.has(keys::MANAGED_BY) => &[],
        Stage::Changing(_) => &[cluster_class, named_object, crd, credential],
        Stage::Deleting(_) | Stage::Later(_) if object.has_own_finalizer() => &[
            cluster,
            owner,
            cluster_class,
            machine_set_chain,
            infrastructure_cluster,
            hook_holder,
            kubeconfig,
            crd,
            credential,
        ],
        _ => &[],
    };
    let is_believed = |missing: &Missing| {
        let readable = is_gone(subject, &missing.id).then_some(&missing.id);
        context.believes(object, Cause::MissingReference, readable)
    };
    let finding = if subject.gate().is_some() { change_finding } else { deletion_finding };
    checks
        .iter()
        .filter_map(|check| check(subject))
        .filter(is_believed)
        .map(|missing| finding(subject, missing))
        .collect()
}

/// In a change, what is missing has usually never existed.
fn change_finding(subject: Subject, missing: Missing) -> Finding {
    let what = missing.what.replace("is gone", "does not exist");
    let create = match missing.reason {
        "MissingCRD" => missing.restore,
        _ => Remedy::new(format!(
            "Create {}, or correct the name; the controller then retries.",
            missing.id.qualified()
        )),
    };
    let look = Remedy::new("Look at the reference.").run(kubectl("get", &subject.object.id, &["-o", "yaml"]));
    Finding {
        culprit: Some(missing.id.qualified()),
        evidence: vec![Evidence::lookup(&missing.id, what.clone())],
        remedies: vec![look, create],
        ..Finding::new(Cause::MissingReference, missing.reason, what)
    }
}

/// The references that an object's controller follows in order to take its next step.
fn followed_links<'a>(subject: Subject<'_, 'a>) -> impl Iterator<Item = &'a Link> {
    let creates_machines = subject.gate().is_some() && subject.needs_controller_now();
    let templates =
        subject.object.links.iter().filter(move |link| creates_machines && link.role == LinkRole::Template);
    subject.object.children().filter(|link| link.role != LinkRole::Host).chain(templates)
}

/// A template, or the infrastructure object, bootstrap config or control plane that it refers to.
fn named_object(subject: Subject) -> Option<Missing> {
    let link = followed_links(subject).find(|link| is_gone(subject, &link.target))?;
    Some(Missing::gone("", &link.target, true))
}

fn deletion_finding(subject: Subject, missing: Missing) -> Finding {
    let context = subject.context;
    let foreground = context
        .tree
        .ancestors(subject.at)
        .chain([subject.at])
        .map(|at| context.object(at))
        .filter(|o| o.is_deleted_in_foreground())
        .last();
    let mut evidence = vec![Evidence::lookup(&missing.id, missing.what.clone())];
    let mut restore = missing.restore;
    let (trigger, prevention) = if context.terminating_namespace().is_some() {
        if missing.id.namespace == subject.object.id.namespace {
            restore = Remedy::new(format!(
                "{} cannot be restored, because a terminating Namespace refuses new objects. Clean up in the cloud by hand.",
                missing.id
            ));
        }
        (
            "; deleting the Namespace removed objects out of order",
            "Delete the Cluster first, wait until it is gone, and only then delete its Namespace.",
        )
    } else if let Some(foreground) = foreground {
        evidence.push(Evidence::field(foreground, "metadata.finalizers", keys::FOREGROUND));
        (
            "; foreground deletion removed objects out of order",
            "Delete the Cluster with background propagation: kubectl's default, or in Argo CD the finalizer \
             resources-finalizer.argocd.argoproj.io/background and PrunePropagationPolicy=background.",
        )
    } else {
        (
            "",
            "Delete only the Cluster, leave its finalizer alone, and remove what it refers to after it is gone.",
        )
    };
    let leaves_first = matches!(subject.stage, Stage::Deleting(step) if !step.waits.is_empty()).then(|| {
        Remedy::new("Otherwise clean up in the cloud by hand, then delete and release the objects below it, the deepest first.")
            .risking("Releasing a parent first strands its children, whose servers keep running and billing.")
    });
    Finding {
        stuck_after: if missing.certain { Delay::None } else { Delay::ByAge },
        basis: if missing.certain { Basis::Observed } else { Basis::Inferred },
        culprit: Some(missing.id.qualified()),
        evidence,
        remedies: [restore].into_iter().chain(leaves_first).chain(subject.last_resort()).collect(),
        prevention: Some(prevention.into()),
        ..Finding::new(Cause::MissingReference, missing.reason, format!("{}{trigger}", missing.what))
    }
}

fn is_gone(subject: Subject, id: &ObjectRef) -> bool {
    matches!(subject.context.index.lookup(id), Lookup::Absent)
}

fn cluster(subject: Subject) -> Option<Missing> {
    let object = subject.object;
    let by_contract = !matches!(subject.role(), Role::Part | Role::Bystander | Role::BootstrapConfig);
    if !object.rules.needs_cluster.unwrap_or(by_contract) {
        return None;
    }
    let id = subject.context.tree.id.cluster_ref()?;
    let Some(cluster) = subject.context.tree.cluster() else {
        return is_gone(subject, &id).then(|| Missing::gone("", &id, object.class.is_core()));
    };
    let unowned = object.class == Class::KubeadmControlPlane
        && !object.owners.iter().any(|owner| owner.id.is(&CLUSTER));
    (unowned && object.is_deleting()).then(|| Missing {
        what: format!("it has no ownerReference to {id}, which its controller waits for"),
        restore: adopt(object, cluster),
        ..Missing::gone("", &id, true)
    })
}

fn adopt(object: &Object, cluster: &Object) -> Remedy {
    let api_version = format!("{}/{}", cluster.id.api_group, cluster.version);
    let owner = json!({"apiVersion": api_version, "kind": cluster.id.kind, "name": cluster.id.name, "uid": cluster.uid});
    let (path, value) = if object.owners.is_empty() { ("", json!([owner])) } else { ("/-", owner) };
    let patch = json!([{"op": "add", "path": format!("/metadata/ownerReferences{path}"), "value": value}]);
    Remedy::new(format!("Add an ownerReference to {}.", cluster.id)).run(kubectl(
        "patch",
        &object.id,
        &["--type=json", "-p", &patch.to_string()],
    ))
}

fn owner(subject: Subject) -> Option<Missing> {
    let mut owners = subject.object.owners.iter().map(|owner| &owner.id);
    let owner = owners
        .find(|id| id.is(&MACHINE) || id.is(&MACHINE_POOL))
        .filter(|_| subject.is_machine_infrastructure())?;
    is_gone(subject, owner).then(|| Missing::gone("owner ", owner, false))
}

fn core_minor_version(subject: Subject) -> Option<u32> {
    subject.context.controller(subject.object).minor_version()
}

/// From v1.10 on, a Cluster is not reconciled at all without its ClusterClass.
fn cluster_class(subject: Subject) -> Option<Missing> {
    let object = subject.object;
    let id = object.link(LinkRole::ClusterClass)?;
    let is_under_way = object.is_deleting() || subject.gate().is_some();
    if is_under_way && id.namespace != object.id.namespace {
        subject.context.want(Scope::only(id));
    }
    let applies = core_minor_version(subject)
        .map_or(object.version != "v1beta1" || !object.standard.is_empty(), |minor| minor >= 10);
    ((applies || subject.gate().is_some()) && is_gone(subject, id)).then(|| Missing::gone("", id, true))
}

/// From v1.12 on, a Machine is not reconciled without its MachineSet and that one's MachineDeployment.
fn machine_set_chain(subject: Subject) -> Option<Missing> {
    let (object, index) = (subject.object, subject.context.index);
    let set_id = object
        .owners
        .iter()
        .map(|owner| &owner.id)
        .find(|id| id.is(&MACHINE_SET) && object.class == Class::Machine);
    let set = set_id.map_or(Some(object), |id| index.get(id).map(|set| &**set));
    let gone =
        set.map_or(set_id, |set| set.link(LinkRole::MachineDeployment)).filter(|id| is_gone(subject, id))?;
    match core_minor_version(subject) {
        Some(minor) => (minor >= 12).then(|| Missing::gone("", gone, true)),
        None => (object.version != "v1beta1").then(|| Missing::gone("", gone, false)),
    }
}

/// The Cluster's infrastructure cluster or control plane, whichever the provider reads in order to delete.
fn infrastructure_cluster(subject: Subject) -> Option<Missing> {
    let context = subject.context;
    let cluster = context.tree.cluster()?;
    let candidates = [
        (LinkRole::ControlPlane, context.control_plane, "control plane "),
        (LinkRole::Infrastructure, context.infrastructure_cluster, "infrastructure cluster "),
    ];
    let missing = candidates.into_iter().find_map(|(role, position, noun)| {
        let id = cluster.link(role)?;
        let by_default = role == LinkRole::Infrastructure && subject.is_machine_infrastructure();
        let needed = subject.object.rules.needs_kind(&id.group_kind()).unwrap_or(by_default);
        (needed && position.is_none() && is_gone(subject, id)).then(|| Missing::gone(noun, id, false))
    })?;
    let risk = "Recreating it from a bare manifest, without its status, can provision new resources.";
    Some(Missing { restore: missing.restore.risking(risk), ..missing })
}

/// Only the control plane releases its own hook.
fn hook_holder(subject: Subject) -> Option<Missing> {
    let object = subject.object;
    let hook =
        object.hooks(HookStage::ControlPlane).next().filter(|_| subject.is_in(Phase::PreTerminateHook))?;
    let id =
        subject.context.tree.cluster()?.link(LinkRole::ControlPlane).filter(|id| is_gone(subject, id))?;
    let restore =
        Remedy::remove_annotation("Remove the hook that the control plane left behind.", &object.id, hook)
            .risking("Its etcd member is not removed, which threatens quorum if the cluster is to survive.");
    Some(Missing { restore, ..Missing::gone("control plane ", id, true) })
}

/// A MachinePool deletes its Nodes last, through the workload cluster's API.
fn kubeconfig(subject: Subject) -> Option<Missing> {
    let id = subject.object.link(LinkRole::Kubeconfig).filter(|_| subject.object.is_deleting())?;
    subject.context.want(Scope::only(id));
    ((subject.is_later() || subject.needs_controller_now()) && is_gone(subject, id))
        .then(|| Missing::gone("kubeconfig ", id, true))
}

fn crd(subject: Subject) -> Option<Missing> {
    let due = match subject.stage {
        Stage::Deleting(step) => step.waits.iter().any(|wait| matches!(wait, Awaited::Uninstalled)),
        Stage::Changing(_) => true,
        _ => subject.object.class.is_core(),
    };
    let uninstalled = |id: &&ObjectRef| matches!(subject.context.index.lookup(id), Lookup::NotInstalled);
    let id = followed_links(subject).map(|link| &link.target).find(uninstalled).filter(|_| due)?;
    let kind = id.group_kind();
    Some(Missing {
        what: format!("it refers to a {kind}, and that CRD is not installed"),
        reason: "MissingCRD",
        restore: Remedy::new(format!(
            "Install the provider of {kind} again. What its objects stood for may still be running."
        )),
        ..Missing::gone("", &CRD.named(None, kind.to_string().into()), true)
    })
}

fn credential(subject: Subject) -> Option<Missing> {
    let BrokenCredential::Gone { id, through } =
        chains(subject).find(|broken| matches!(broken, BrokenCredential::Gone { .. }))?
    else {
        return None;
    };
    let missing = Missing { reason: "MissingCredential", ..Missing::gone("", &id, false) };
    Some(match through {
        None => Missing { what: format!("its credential {} is gone", id.qualified()), ..missing },
        // What an object in another namespace names is not this namespace's to see.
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
    // Among a whole Cluster's risks, the object that names the credential stands for its machines.
    let is_covered = matches!(subject.stage, Stage::Later(target) if context.role(target) == Role::Cluster);
    let holders = if is_covered { vec![object] } else { subject.credential_holders() };
    let on_demand =
        object.is_deleting() || context.deleting_ancestor(subject.at).is_some() || subject.gate().is_some();
    holders.into_iter().flat_map(move |holder| {
        let request: &dyn Fn(Scope) = &|scope| context.want(scope);
        broken_credentials(context.index, &context.controller(holder), holder, on_demand.then_some(request))
    })
}
