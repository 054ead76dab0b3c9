//! A failure that the object's controller reports. Its text can show that a write was refused, or that an object is missing.

use jiff::Timestamp;

use crate::domain::{
    answer::{Basis, Cause, Evidence, Remedy, command, kubectl, one_line},
    diagnosis::{
        delay::Delay,
        error_text::{cause_of_error, without_ids},
        finding::Finding,
        gate::GateKind,
        reported_failure::ReportedFailure,
        subject::{Stage, Subject},
    },
    object::{Class, LinkRole, Object, RawCondition, facts, mentions, reads_like_failure},
    store::{Role, Scope},
};

const DELETION_WORDS: [&str; 4] = ["delet", "terminat", "destroy", "deprovision"];

const IN_USE_WORDS: [&str; 5] = ["dependencyviolation", "inuse", "in_use", "in use", "being used"];

const CREDENTIAL_WORDS: [&str; 8] = [
    "authfailure",
    "authentication",
    "authorizationfailed",
    "unauthorized",
    "accessdenied",
    "credential",
    "expiredtoken",
    "invalid_client",
];

/// The conditions in which Cluster API's own kinds report failures of their own. The rest repeat their children's.
const OWN_FAILURES: [&str; 3] = ["CertificatesAvailable", "ExternallyRemediated", "Updating"];

const NO_REMEDIATION_TEMPLATE: &str = "RemediationTemplateNotFound";

pub fn find(subject: Subject) -> Option<Finding> {
    let (object, since) = (subject.object, subject.since()?);
    let failure = match subject.stage {
        Stage::Changing(_) if object.class == Class::Cluster => {
            return of_topology(subject)
                .or_else(|| Some(finding(subject, of_changing_core(subject, since)?)));
        }
        Stage::Changing(_) if object.class.is_core() => of_changing_core(subject, since),
        Stage::Changing(_) if object.class != Class::MachineHealthCheck => {
            of_changing_provider(subject, since)
        }
        Stage::Deleting(_) if object.class.is_core() => of_deleting_core(subject),
        Stage::Deleting(_) if object.has_own_finalizer() => of_deleting_provider(subject, since),
        // The finalizer of a provider that we do not know may only look foreign.
        Stage::Deleting(_) if object.rules.entry.is_none() => in_deletion_conditions(object, since),
        Stage::AwaitedBy(_) if object.rules.inventory || subject.role() == Role::Part => {
            of_deleting_provider(subject, since)
        }
        _ => None,
    };
    Some(finding(subject, failure?))
}

/// For an object that gives no reason, or only points to the log: the error that its controller keeps logging.
/// `is_pointed_to` spares the wait before the log is read.
pub fn in_log(subject: Subject, is_pointed_to: bool) -> Option<Finding> {
    let (context, object, since) = (subject.context, subject.object, subject.since()?);
    // At the other gates, an object waits for something outside its controller.
    let is_at_work = subject.gate().is_none_or(|gate| match gate.kind {
        GateKind::Controller | GateKind::Provider => gate.waits.is_empty(),
        kind => kind == GateKind::CreateMachine,
    });
    let is_due = || is_pointed_to || context.has_lasted(subject.at, since, Delay::Brief);
    if !subject.needs_controller_now() || !is_at_work || !is_due() {
        return None;
    }
    if let Some(deployment) = context.log_source(object) {
        context.want(Scope::log_of(&deployment.id));
    }
    let entry = *context.logged_errors(object, since).first()?;
    let text = one_line(entry.event_words().1);
    Some(finding(
        subject,
        ReportedFailure {
            reason: "ReconcilerError".into(),
            text,
            is_telling: true,
            evidence: Evidence::log(object, entry),
        },
    ))
}

/// For an overdue object that reports nothing about this wait: an older error of its own, or one on the
/// object whose credentials it uses. The same fault most likely holds it now.
pub fn inferred_error(subject: Subject) -> Option<Finding> {
    let (context, object) = (subject.context, subject.object);
    if object.class.is_core() || !subject.needs_controller_now() || !subject.is_overdue() {
        return None;
    }
    let any_failure = |object| {
        ReportedFailure::most_telling([
            ReportedFailure::standing(object),
            ReportedFailure::in_events(context.index, object, |_| true),
        ])
    };
    let own =
        any_failure(object).map(|failure| (failure, "it has reported, since before this step".to_string()));
    let (failure, source) = own.or_else(|| {
        subject.credential_holders().into_iter().filter(|holder| holder.id != object.id).find_map(|holder| {
            Some((
                ReportedFailure::standing(holder)?,
                format!("it gives no reason, but {}, whose credentials it uses, reports", holder.id),
            ))
        })
    })?;
    let finding = finding(subject, failure);
    Some(Finding { basis: Basis::Inferred, message: format!("{source}: {}", finding.message), ..finding })
}

fn finding(subject: Subject, failure: ReportedFailure) -> Finding {
    let cause = if failure.reason == NO_REMEDIATION_TEMPLATE {
        Cause::MissingReference
    } else {
        cause_of_error(&failure.text)
    };
    let hint = match cause {
        Cause::WriteRejected => {
            "Change the quota, policy, webhook or role that the error names, or the object so that it passes; the controller then retries."
        }
        Cause::MissingReference => {
            "Create or restore the object that the error names; the controller then retries."
        }
        _ if mentions(&failure.text, &IN_USE_WORDS) => {
            "In the cloud, remove what still uses that resource; the controller then retries. A load balancer left by a \
             LoadBalancer Service of the workload cluster is a likely holder, but that is a guess."
        }
        _ if mentions(&failure.text, &CREDENTIAL_WORDS) => {
            "The credentials exist and are rejected. Renew them, or widen their permissions, under the same name; the controller then retries."
        }
        _ => "Fix what the error describes; the controller then retries by itself, within about 17 minutes.",
    };
    let tree_id = &subject.context.tree.id;
    let quotas = failure.text.contains("exceeded quota").then(|| {
        Remedy::new("See what the namespace's quotas allow, and what is used.").run(command([
            "kubectl",
            "-n",
            &tree_id.namespace,
            "describe",
            "resourcequotas",
        ]))
    });
    Finding {
        is_reported_error: true,
        is_vague: !failure.is_telling,
        culprit: Some(without_ids(
            &failure.text,
            &[Some(&subject.object.id.name), tree_id.cluster.as_deref()],
        )),
        evidence: vec![failure.evidence],
        remedies: quotas
            .into_iter()
            .chain([Remedy::new(hint), subject.read_logs()])
            .chain(subject.last_resort())
            .collect(),
        ..Finding::new(cause, &failure.reason, failure.text)
    }
}

/// Cluster API's own conditions repeat their children's failures, so only `Deleting` counts.
fn of_deleting_core(subject: Subject) -> Option<ReportedFailure> {
    let object = subject.object;
    let deleting = object.standard("Deleting")?;
    let failed = matches!(deleting.reason(), "InternalError" | "DeletingNode")
        && !deleting.is_older_than(object.generation);
    (failed && subject.needs_controller_now()).then(|| ReportedFailure::from_condition(object, deleting))
}

fn of_deleting_provider(subject: Subject, since: Timestamp) -> Option<ReportedFailure> {
    let object = subject.object;
    // `failureMessage` has no date and usually tells of provisioning, so it has to speak of deleting.
    let failed_to_delete = |text: &str| {
        reads_like_failure(text)
            && mentions(text, &["delete ", "deleting", "deletion", "terminate ", "destroy "])
    };
    ReportedFailure::most_telling([
        ReportedFailure::in_fields(object, failed_to_delete),
        in_deletion_conditions(object, since),
        ReportedFailure::in_events(subject.context.index, object, |event| event.event_time() >= Some(since)),
    ])
}

fn in_deletion_conditions(object: &Object, since: Timestamp) -> Option<ReportedFailure> {
    // A standard condition keeps its time when only its reason changes.
    let is_about_deletion = |condition: &RawCondition| {
        let is_current =
            condition.observed_generation().is_some() && !condition.is_older_than(object.generation);
        is_current
            && (mentions(condition.reason(), &DELETION_WORDS)
                || mentions(condition.message(), &DELETION_WORDS))
    };
    ReportedFailure::in_conditions(object, |condition| {
        condition.time() >= Some(since) || is_about_deletion(condition)
    })
}

/// A topology that cannot be computed or applied.
fn of_topology(subject: Subject) -> Option<Finding> {
    let cluster = subject.object;
    let reconciled = cluster
        .condition("TopologyReconciled")
        .filter(|it| !it.is_true() && !it.is_older_than(cluster.generation))?;
    let class = cluster.link(LinkRole::ClusterClass).and_then(|id| subject.context.index.get(id));
    let failure = match reconciled.reason() {
        // A write that lost a race is retried at once.
        _ if reconciled.message().contains("the object has been modified") => return None,
        "ReconcileFailed" | "TopologyReconcileFailed" | "ClusterClassNotReconciled" => {
            // The Cluster says only that its class is not ready. The class says why.
            let of_class = match class {
                Some(class) if reconciled.message().contains("ClusterClass") => {
                    ReportedFailure::standing(class)
                }
                _ => None,
            };
            ReportedFailure::most_telling([
                of_class,
                Some(ReportedFailure::from_condition(cluster, reconciled)),
            ])?
        }
        _ => return None,
    };
    // The condition may have been False for another reason, and only its legacy twin dates the new one.
    // But a refusal names a new object at each retry, so there the twin always looks new.
    let is_refusal = cause_of_error(&failure.text) == Cause::WriteRejected;
    let since =
        if is_refusal { None } else { cluster.legacy("TopologyReconciled").and_then(RawCondition::time) };
    let mut finding = Finding { since, ..finding(subject, failure) };
    finding.message = format!("its topology cannot be reconciled: {}", finding.message);
    let look = class.filter(|_| !is_refusal).map(|class| {
        Remedy::new("Look at the ClusterClass, its patches and its variables.").run(kubectl(
            "get",
            &class.id,
            &["-o", "yaml"],
        ))
    });
    finding.remedies.splice(..0, look);
    Some(finding)
}

fn of_changing_core(subject: Subject, since: Timestamp) -> Option<ReportedFailure> {
    let (object, gate) = (subject.object, subject.gate()?);
    let takes_a_step = matches!(gate.kind, GateKind::Controller | GateKind::CreateMachine);
    let counts = |condition: &RawCondition| match &*condition.r#type {
        // Only this legacy condition has the text of a refused clone or create.
        "MachinesCreated" => takes_a_step && condition.reason() != "PreflightCheckFailed",
        r#type if OWN_FAILURES.contains(&r#type) => true,
        _ => {
            let has_lasted = |time| subject.context.has_lasted(subject.at, time, Delay::Brief);
            gate.waits.is_empty()
                && condition.reason() == "InternalError"
                && condition.time().is_none_or(has_lasted)
        }
    };
    let without_template =
        object.standard("ExternallyRemediated").filter(|it| it.reason() == NO_REMEDIATION_TEMPLATE);
    // A control plane also warns of preflight checks, in every healthy rollout.
    let is_failed_step = |event: &Object| {
        takes_a_step && event.event_words().0.starts_with("Failed") && is_repeated_since(event, since)
    };
    ReportedFailure::most_telling([
        without_template.map(|it| ReportedFailure::from_condition(object, it)),
        ReportedFailure::in_conditions(object, counts),
        ReportedFailure::in_fields(object, |_| gate.waits.is_empty()),
        ReportedFailure::in_events(subject.context.index, object, is_failed_step),
    ])
}

fn of_changing_provider(subject: Subject, since: Timestamp) -> Option<ReportedFailure> {
    let object = subject.object;
    // A control plane's conditions repeat those of the Machines that it waits for.
    if subject.role() == Role::ControlPlane && !subject.gate()?.waits.is_empty() {
        return None;
    }
    // A condition that has turned true since the Event shows that the provider got past that failure.
    let last_success = object
        .standard
        .iter()
        .chain(&object.legacy)
        .filter(|it| it.is_true())
        .filter_map(RawCondition::time)
        .max();
    let since = last_success.map_or(since, |time| time.max(since));
    ReportedFailure::most_telling([
        ReportedFailure::standing(object),
        ReportedFailure::in_events(subject.context.index, object, |event| is_repeated_since(event, since)),
    ])
}

/// Healthy creations have the odd warning, so an Event counts only once it has recurred.
fn is_repeated_since(event: &Object, since: Timestamp) -> bool {
    event.event_time() >= Some(since) && event.parsed::<u32>(facts::EVENT_COUNT) > Some(1)
}
