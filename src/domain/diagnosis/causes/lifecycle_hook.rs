//! A lifecycle hook that has not been released. Hooks never time out.

use crate::domain::{
    answer::{Basis, Cause, Evidence, Phase, Remedy, command, kubectl, named, one_line},
    diagnosis::{
        conditions::delete_hook_report,
        finding::Finding,
        node_phase::{node_phase, will_drain},
        subject::{Stage, Subject},
    },
    object::{HookStage, Text, facts, keys},
    store::Role,
};

pub fn find(subject: Subject) -> Option<Finding> {
    let (context, object) = (subject.context, subject.object);
    let stage = match subject.stage {
        Stage::Changing(_) => return topology_hook(subject),
        Stage::Deleting(step) if step.phase == Phase::BeforeDeleteHook => {
            return before_cluster_delete(subject);
        }
        Stage::Deleting(step) if step.phase == Phase::PreDrainHook => HookStage::PreDrain,
        Stage::Deleting(step) if step.phase == Phase::PreTerminateHook => HookStage::PreTerminate,
        // Deleting a Cluster or a control plane skips the drain, and its hooks with it.
        Stage::Later(target)
            if object.has_hook(HookStage::PreDrain)
                && (!object.is_deleting()
                    || node_phase(context.tree, subject.at) == Some(Phase::PreDrainHook))
                && !matches!(context.role(target), Role::Cluster | Role::ControlPlane)
                && will_drain(context.tree, object) =>
        {
            HookStage::PreDrain
        }
        Stage::Later(_) => HookStage::PreTerminate,
        _ => return None,
    };
    let hooks: Vec<&str> = object.hooks(stage).map(|key| &**key).collect();
    let (reason, noun, start) = match stage {
        _ if hooks.is_empty() => return None,
        HookStage::PreDrain => ("WaitingForPreDrainHook", "pre-drain hook", facts::PRE_DRAIN_START),
        _ => ("WaitingForPreTerminateHook", "pre-terminate hook", facts::PRE_TERMINATE_START),
    };
    let described = named(noun, hooks.iter().map(|key| key.split_once('/').map_or(*key, |(_, name)| name)));
    let repair = Remedy::new(
        "Repair the controller that set the hook; the annotation's value often names it. It then releases the hook itself.",
    );
    let remove = hooks.iter().map(|key| {
        Remedy::remove_annotation(format!("Remove the hook {key}."), &object.id, key)
            .risking("What the hook was to do before the Machine goes is skipped. If it removes an etcd member, quorum is at risk.")
    });
    Some(Finding {
        since: object.parsed(start),
        evidence: hooks.iter().map(|key| Evidence::annotation(object, key)).collect(),
        remedies: [repair].into_iter().chain(remove).collect(),
        culprit: Some(described.clone()),
        ..Finding::new(Cause::LifecycleHook, reason, format!("held by {described}"))
    })
}

/// Every Cluster with a topology passes through this step, so without a report it counts only by age.
fn before_cluster_delete(subject: Subject) -> Option<Finding> {
    let cluster = subject.object;
    let report = delete_hook_report(cluster);
    if report.is_none() && !subject.is_overdue() {
        return None;
    }
    let words = report.map(|report| {
        let message = report.message();
        one_line(
            message
                .split_once("blocking delete: BeforeClusterDelete")
                .map_or(message, |(_, rest)| rest.trim_start_matches([':', ' '])),
        )
    });
    let message = match words.filter(|words| !words.is_empty()) {
        Some(words) => format!("held by the BeforeClusterDelete hook: {words}"),
        None => "held by the BeforeClusterDelete hook".into(),
    };
    Some(Finding {
        basis: if report.is_some() || cluster.deleting_condition().is_some() { Basis::Observed } else { Basis::Inferred },
        culprit: Some("hook BeforeClusterDelete".into()),
        evidence: report.map(|report| Evidence::condition(cluster, report)).into_iter().collect(),
        remedies: vec![
            ask_extension(),
            subject.read_logs(),
            Remedy::new("Skip the hook.")
                .run(kubectl("annotate", &cluster.id, &[&format!("{}=", keys::OK_TO_DELETE)]))
                .risking("The extension's clean-up is skipped, so what it removes, such as load balancers, can stay behind."),
        ],
        ..Finding::new(Cause::LifecycleHook, "WaitingForBeforeDeleteHook", message)
    })
}

/// A runtime hook, or a `before-upgrade` annotation, that holds a Cluster's creation or upgrade.
fn topology_hook(subject: Subject) -> Option<Finding> {
    let cluster = subject.object;
    let reconciled = cluster.condition("TopologyReconciled").filter(|it| !it.is_true())?;
    let words = match reconciled.message().split_once("Following hooks are blocking ") {
        // Further bullets list what waits for the hook.
        Some((_, rest)) => rest.split_once(": ")?.1.split("\n  * ").next()?,
        None if reconciled.reason() == "LifecycleHookBlocking" => reconciled.message(),
        None => return None,
    };
    let hook = words
        .split(|c: char| !c.is_alphanumeric())
        .find(|word| word.starts_with("Before") || word.starts_with("After"));
    let is_before_upgrade =
        |key: &&Text| key.starts_with(keys::BEFORE_UPGRADE_HOOK) && hook == Some("BeforeClusterUpgrade");
    let annotations: Vec<_> =
        cluster.annotations.iter().map(|(key, _)| key).filter(is_before_upgrade).collect();
    let remove = annotations.iter().map(|key| {
        Remedy::remove_annotation(
            format!("Remove the annotation {key}, once what it stands for is done."),
            &cluster.id,
            key,
        )
        .risking("The upgrade starts, whether or not that has been done.")
    });
    let mut evidence = vec![Evidence::condition(cluster, reconciled)];
    evidence.extend(annotations.iter().map(|key| Evidence::annotation(cluster, key)));
    Some(Finding {
        culprit: hook.map(|hook| format!("hook {hook}")),
        evidence,
        remedies: if annotations.is_empty() {
            vec![ask_extension(), subject.read_logs()]
        } else {
            remove.collect()
        },
        ..Finding::new(
            Cause::LifecycleHook,
            "LifecycleHookBlocking",
            format!("held by a lifecycle hook: {}", one_line(words)),
        )
    })
}

fn ask_extension() -> Remedy {
    Remedy::new("Do what the runtime extension waits for, or repair it.").run(command([
        "kubectl",
        "get",
        "extensionconfigs.runtime.cluster.x-k8s.io",
    ]))
}

/// A control plane's own hook is a wait for that control plane. Once that is overdue and nothing else
/// explains it, the hook is named.
pub fn overdue_control_plane_hook(subject: Subject) -> Option<Finding> {
    let context = subject.context;
    let (control_plane, at) = match subject.stage {
        Stage::AwaitedBy(waiter) if subject.role() == Role::ControlPlane => (subject.object, waiter),
        // The two wait for each other, and the Machine stands for both.
        Stage::Deleting(step) if !step.waits.is_empty() => {
            (context.object(context.control_plane?), subject.at)
        }
        _ => return None,
    };
    let machine = context.object(at);
    let key = machine
        .hooks(HookStage::ControlPlanePreDrain)
        .chain(machine.hooks(HookStage::ControlPlane))
        .next()?;
    if !subject.is_overdue() || !context.believes(machine, Cause::LifecycleHook, None) {
        return None;
    }
    let name = key.split_once('/').map_or(&**key, |(_, name)| name);
    let remove = Remedy::remove_annotation("If etcd has a healthy quorum without this Machine, remove its member with etcdctl, and then the hook.", &machine.id, key)
            .risking("The control plane's clean-up is skipped. An etcd member that stays behind counts against quorum.");
    let message = format!(
        "{} has not released its hook {name}, as when it cannot reach this Machine's etcd member or would lose quorum without it",
        control_plane.id
    );
    Some(Finding {
        holder: (at != subject.at).then(|| machine.id.clone()),
        basis: Basis::Inferred,
        culprit: Some(format!("control plane hook {name}")),
        evidence: vec![Evidence::annotation(machine, key)],
        remedies: vec![context.controller(control_plane).read_logs(control_plane, machine), remove],
        ..Finding::new(Cause::LifecycleHook, "WaitingForControlPlaneHook", message)
    })
}
