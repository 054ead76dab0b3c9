//! Machines that a health check replaces before they are ready. None of them gets old, so no other rule notices.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Deserialize;

use crate::domain::{
    answer::{Basis, Cause, Evidence, Remedy, kubectl},
    diagnosis::{
        finding::Finding,
        machine_state::MachineState,
        reported_failure::ReportedFailure,
        subject::{Stage, Subject},
    },
    object::{RawCondition, facts, keys},
    store::{Position, Role},
};

/// How many replacements in a row make a loop.
const LOOP_LENGTH: usize = 3;

pub fn find(subject: Subject) -> Option<Finding> {
    let Stage::Changing(gates) = subject.stage else { return None };
    let (context, object) = (subject.context, subject.object);
    let (replaced, since, evidence) = match subject.role() {
        Role::MachineSet => replaced_by_set(subject),
        Role::ControlPlane => replaced_by_control_plane(subject),
        _ => None,
    }?;
    if replaced < LOOP_LENGTH || !context.believes(object, Cause::ReplacementLoop, None) {
        return None;
    }
    let mut message = format!("its last {replaced} Machines were replaced before they were ready");
    let mut remedies = vec![Remedy::new(
        "Find out what keeps the current Machine from getting ready. If its server runs and no Node joins, only the host can tell: read its cloud-init output and the kubelet's journal.",
    )];
    let deepest = |machine| {
        gates.range(machine..).take_while(|(at, _)| context.tree.is_in_subtree(**at, machine)).last()
    };
    if let Some((&at, gate)) = machines(subject).find_map(deepest) {
        let current = context.object(at);
        let words = match ReportedFailure::standing(current) {
            Some(failure) if !current.class.is_core() => failure.text,
            _ => gate.message.clone(),
        };
        message += &format!("; now {}: {words}", current.id);
    }
    if let Some(machine) = machines(subject)
        .map(|at| context.object(at))
        .find(|it| MachineState::of(it) == MachineState::Starting)
    {
        remedies.push(
            Remedy::new("Keep the current Machine from being replaced while you look at it. Remove the annotation afterwards.").run(kubectl(
                "annotate",
                &machine.id,
                &["cluster.x-k8s.io/skip-remediation="],
            )),
        );
    }
    remedies
        .push(Remedy::new("If its servers are merely slow, raise the health check's nodeStartupTimeout."));
    Some(Finding {
        since: Some(since),
        basis: Basis::Inferred,
        evidence,
        remedies,
        ..Finding::new(Cause::ReplacementLoop, "ReplacementLoop", message)
    })
}

/// How many Machines were replaced, when the first was made, and what shows it.
type Replacements = (usize, Timestamp, Vec<Evidence>);

fn machines(subject: Subject) -> impl Iterator<Item = Position> {
    subject.context.tree.children_with(subject.at, Role::Machine)
}

/// A control plane counts its retries, on itself and then on the replacement.
fn replaced_by_control_plane(subject: Subject) -> Option<Replacements> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Remediation {
        timestamp: Timestamp,
        retry_count: usize,
    }
    let starting = machines(subject)
        .map(|at| subject.context.object(at))
        .filter(|it| MachineState::of(it) == MachineState::Starting);
    let mut records = starting
        .map(|machine| (machine, keys::REMEDIATION_FOR))
        .chain([(subject.object, keys::REMEDIATION_IN_PROGRESS)]);
    records.find_map(|(object, key)| {
        let Remediation { timestamp, retry_count } =
            serde_json::from_str(object.annotations.get(key)?).ok()?;
        Some((retry_count.saturating_add(1), timestamp, vec![Evidence::annotation(object, key)]))
    })
}

/// A MachineSet keeps no count, but its Events name the Machines that it has made. Those count that
/// are gone without a scale-down, and that were made after it last had a success.
fn replaced_by_set(subject: Subject) -> Option<Replacements> {
    let (context, set) = (subject.context, subject.object);
    let present: Vec<_> = machines(subject).map(|at| context.object(at)).collect();
    let states = || present.iter().map(|machine| (machine, MachineState::of(machine)));
    let has_been_ready = |state| matches!(state, MachineState::Ready | MachineState::Degraded);
    let successes: Vec<_> = states()
        .filter(|(_, state)| has_been_ready(*state))
        .map(|(machine, _)| machine.created_at())
        .collect();
    if successes.len() >= set.parsed(facts::WANTED_REPLICAS)? {
        return None;
    }
    let start = successes.into_iter().flatten().fold(short_since(subject)?, Ord::max);

    let events = context.index.events(set);
    let named_by = |wanted: &'static str| {
        events.iter().filter_map(move |event| {
            let (reason, message) = event.event_words();
            let name = message.split('"').nth(1)?;
            (reason == wanted).then_some((*event, name))
        })
    };
    let accounted_for: BTreeSet<&str> = named_by("SuccessfulDelete")
        .map(|(_, name)| name)
        .chain(present.iter().map(|it| &*it.id.name))
        .collect();
    let replaced: Vec<_> = named_by("SuccessfulCreate")
        .filter(|(event, name)| event.event_time() >= Some(start) && !accounted_for.contains(name))
        .collect();
    let evidence =
        replaced.iter().rev().take(LOOP_LENGTH).map(|(event, _)| Evidence::event(set, event)).collect();
    Some((replaced.len(), replaced.first()?.0.event_time()?, evidence))
}

/// Since when a set has, without a break, lacked ready Machines. Some of these conditions are reset by
/// each new Machine, so the earliest counts.
fn short_since(subject: Subject) -> Option<Timestamp> {
    let (context, set) = (subject.context, subject.object);
    let deployment = context.tree[subject.at]
        .parent
        .filter(|&at| context.role(at) == Role::MachineDeployment)
        .map(|at| context.object(at));
    let signs = [
        set.condition("MachinesReady"),
        set.legacy("Resized"),
        deployment.and_then(|it| it.condition("Available")),
    ];
    signs.into_iter().flatten().filter(|condition| !condition.is_true()).filter_map(RawCondition::time).min()
}
