//! What each kind's controller needs in order to go on.

use jiff::SignedDuration;
use serde_json::json;

use super::{
    credential::missing_credential,
    missing::{Missing, is_gone, may_be_gone},
};
use crate::domain::{
    answer::{Phase, Remedy, kubectl},
    diagnosis::{
        gate::GateKind,
        step::Awaited,
        subject::{Stage, Subject},
    },
    object::{
        CLUSTER, CRD, Class, HookStage, Link, LinkRole, MACHINE, MACHINE_POOL, MACHINE_SET, Object,
        ObjectRef, facts, keys,
    },
    store::{Lookup, Role, Scope},
};

pub fn all_missing(subject: Subject) -> impl Iterator<Item = Missing> {
    let checks: &[fn(Subject) -> Option<Missing>] = match subject.stage {
        _ if subject.object.annotations.has(keys::MANAGED_BY) => &[],
        Stage::Changing(_) => &[cluster_class, class_template, named_object, crd, missing_credential],
        Stage::Deleting(_) | Stage::Later(_) if subject.object.has_own_finalizer() => &[
            cluster,
            owner,
            cluster_class,
            machine_set_chain,
            infrastructure_cluster,
            hook_holder,
            kubeconfig,
            crd,
            missing_credential,
        ],
        _ => &[],
    };
    checks.iter().filter_map(move |check| check(subject))
}

/// The references that an object's controller follows in order to take its next step.
fn followed_links<'a>(subject: Subject<'_, 'a>) -> impl Iterator<Item = &'a Link> {
    // Somebody who deleted an old Machine would get no new one.
    let awaits_deletions = subject.gate_of_kind(GateKind::OnDelete).is_some();
    let creates_machines = awaits_deletions || subject.gate().is_some() && subject.needs_controller_now();
    let templates =
        subject.object.links.iter().filter(move |link| creates_machines && link.role == LinkRole::Template);
    subject.object.children().filter(|link| link.role != LinkRole::Host).chain(templates)
}

/// A template, or the infrastructure object, bootstrap config or control plane that it refers to.
fn named_object(subject: Subject) -> Option<Missing> {
    let link = followed_links(subject).find(|link| is_gone(subject, &link.target))?;
    Some(Missing::gone("", &link.target, true))
}

fn cluster(subject: Subject) -> Option<Missing> {
    let object = subject.object;
    let by_contract = !matches!(subject.role(), Role::Part | Role::Bystander | Role::BootstrapConfig);
    if !object.rules.needs_cluster.unwrap_or(by_contract) {
        return None;
    }
    let id = subject.context.tree.id.cluster_ref()?;
    let Some(cluster) = subject.context.tree.cluster() else {
        return may_be_gone(subject, &id).then(|| Missing::gone("", &id, object.class.is_core()));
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
    let owner = owners.find(|id| id.is(&MACHINE) || id.is(&MACHINE_POOL))?;
    (subject.is_machine_infrastructure() && may_be_gone(subject, owner))
        .then(|| Missing::gone("owner ", owner, false))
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

/// A ClusterClass that lacks a template says so only in the log, and its Clusters wait for it.
fn class_template(subject: Subject) -> Option<Missing> {
    let topology = subject.object.condition("TopologyReconciled").filter(|it| !it.is_true())?;
    let class = subject.context.index.get(subject.object.link(LinkRole::ClusterClass)?)?;
    let waits_for_class =
        class.observed_generation != class.generation && topology.message().contains("ClusterClass");
    let mut templates = class.links.iter().map(|link| &link.target).filter(|_| waits_for_class);
    let id = templates.find(|id| is_gone(subject, id))?;
    Some(Missing {
        what: format!("its {} names {id}, which does not exist", class.id),
        referrer: Some(class.id.clone()),
        ..Missing::gone("", id, true)
    })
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
        (needed && position.is_none() && may_be_gone(subject, id)).then(|| Missing::gone(noun, id, false))
    })?;
    let risk = "Recreating it from a bare manifest, without its status, can provision new resources.";
    Some(Missing { restore: missing.restore.risking(risk), ..missing })
}

/// Only the control plane releases its own hook.
fn hook_holder(subject: Subject) -> Option<Missing> {
    let object = subject.object;
    if !subject.is_in(Phase::PreTerminateHook) {
        return None;
    }
    let hook = object.hooks(HookStage::ControlPlane).next()?;
    let id =
        subject.context.tree.cluster()?.link(LinkRole::ControlPlane).filter(|id| is_gone(subject, id))?;
    let restore =
        Remedy::remove_annotation("Remove the hook that the control plane left behind.", &object.id, hook)
            .risking("Its etcd member is not removed, which threatens quorum if the cluster is to survive.");
    Some(Missing { restore, ..Missing::gone("control plane ", id, true) })
}

/// A MachinePool deletes its Nodes last, through the workload cluster's API. It gives up on that at its
/// node deletion timeout, where zero means never.
fn kubeconfig(subject: Subject) -> Option<Missing> {
    const DEFAULT_TIMEOUT: u32 = 10;
    let (context, pool) = (subject.context, subject.object);
    let (id, deleted) = (pool.link(LinkRole::Kubeconfig)?, pool.deleted?);
    let timeout = pool.seconds(facts::NODE_DELETION_TIMEOUT).unwrap_or(DEFAULT_TIMEOUT);
    let gives_up_at = deleted.checked_add(SignedDuration::from_secs(timeout.into())).ok()?;
    if timeout != 0 && (timeout <= DEFAULT_TIMEOUT || context.has_reached(gives_up_at)) {
        return None;
    }
    context.want(Scope::only(id));
    let is_needed = subject.is_later() || subject.needs_controller_now();
    (is_needed && is_gone(subject, id)).then(|| Missing::gone("kubeconfig ", id, timeout == 0))
}

fn crd(subject: Subject) -> Option<Missing> {
    let due = match subject.stage {
        Stage::Deleting(step) => step.waits.iter().any(|wait| matches!(wait, Awaited::Uninstalled)),
        Stage::Changing(_) => true,
        _ => subject.object.class.is_core(),
    };
    if !due {
        return None;
    }
    let uninstalled = |id: &&ObjectRef| matches!(subject.context.index.lookup(id), Lookup::NotInstalled);
    let id = followed_links(subject).map(|link| &link.target).find(uninstalled)?;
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
