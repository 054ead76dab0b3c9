//! An admission webhook that fails closed and has nothing behind it refuses the write that comes
//! next. Only the writer's log shows that, so this is inferred from the webhook's backend.

use super::controller_unavailable::{deployment_evidence, revive};
use crate::domain::{
    answer::{Basis, Cause, Evidence, Remedy, command},
    diagnosis::{
        finding::Finding,
        subject::{Stage, Subject},
    },
    object::{
        ENDPOINT_SLICE, MUTATING_WEBHOOKS, NAMESPACE, Object, Text, VALIDATING_WEBHOOKS, Webhook, keys,
    },
    providers::{Controller, DeploymentFault},
    store::{Lookup, Role, Scope},
};

pub fn find(subject: Subject) -> Option<Finding> {
    let context = subject.context;
    let (operation, blocked) = match subject.stage {
        Stage::Deleting(step) if step.waits.is_empty() && subject.object.has_own_finalizer() => {
            ("UPDATE", "its finalizer cannot be removed")
        }
        Stage::AwaitedBy(waiter)
            if subject.role() != Role::Part && context.tree[subject.at].parent == Some(waiter) =>
        {
            ("DELETE", "it cannot be deleted")
        }
        _ => return None,
    };
    let mut configurations: Vec<_> = context
        .index
        .of_kind(&VALIDATING_WEBHOOKS)
        .chain(context.index.of_kind(&MUTATING_WEBHOOKS))
        .collect();
    configurations.sort_by_key(|configuration| &configuration.id);
    configurations.into_iter().find_map(|configuration| {
        let mut webhooks =
            configuration.webhooks().iter().filter(|webhook| intercepts(subject, webhook, operation));
        let (webhook, mut finding) =
            webhooks.find_map(|webhook| Some((webhook, dead_backend(subject, configuration, webhook)?)))?;
        finding.message =
            format!("{blocked} while the admission webhook {} is down: {}", webhook.name, finding.message);
        finding.evidence.push(Evidence::field(
            configuration,
            "webhooks",
            format!("{} fails closed on {operation}", webhook.name),
        ));
        Some(finding)
    })
}

fn intercepts(subject: Subject, webhook: &Webhook, operation: &str) -> bool {
    let (index, object) = (subject.context.index, subject.object);
    let guessed = || format!("{}s", object.id.kind.to_lowercase());
    let plural =
        index.crd_spec(&object.id.group_kind()).map_or_else(guessed, |spec| spec.names.plural.to_string());
    let lists = |list: &[Text], wanted: &str| {
        list.iter().any(|item| *item == wanted || *item == "*" || *item == "*/*")
    };
    let namespace = || index.get(&NAMESPACE.named(None, subject.context.tree.id.namespace.clone()));
    webhook.failure_policy.as_deref() != Some("Ignore")
        && webhook.rules.iter().any(|rule| {
            lists(&rule.operations, operation) && lists(&rule.api_groups, &object.id.api_group) && lists(&rule.resources, &plural)
        })
        && webhook.object_selector.matches(&object.labels)
        && (webhook.namespace_selector.is_empty() || namespace().is_some_and(|it| webhook.namespace_selector.matches(&it.labels)))
        // We do not evaluate CEL, and a guess here would be a false alarm.
        && webhook.match_conditions.is_empty()
}

fn dead_backend(subject: Subject, configuration: &Object, webhook: &Webhook) -> Option<Finding> {
    let context = subject.context;
    let service = webhook.client_config.service.as_ref()?;
    let finding = |message| Finding {
        basis: Basis::Inferred,
        ..Finding::new(Cause::ControllerUnavailable, "WebhookUnavailable", message)
    };

    let controller =
        Controller::of_provider(context.index, configuration.labels.get(keys::PROVIDER).cloned(), None);
    if let Some((deployment, first)) = controller.deployments.first() {
        let are_all_down =
            controller.deployments.iter().all(|(_, fault)| matches!(fault, Some(DeploymentFault::Down(_))));
        if let Some(fault) = first
            && are_all_down
        {
            return Some(Finding {
                culprit: Some(deployment.id.qualified()),
                provider: controller.provider.as_deref().map(String::from),
                evidence: deployment_evidence(deployment),
                remedies: revive(deployment),
                ..finding(fault.describe(deployment))
            });
        }
        // Its one Deployment is up, so there is no need to read its endpoints.
        if controller.deployments.len() == 1 {
            return None;
        }
    }

    let id = ENDPOINT_SLICE.named(Some(service.namespace.clone()), service.name.clone());
    let scope = Scope::only(&id);
    context.want(scope.clone());
    let slices: Vec<_> =
        context.index.of_kind(&ENDPOINT_SLICE).filter(|slice| scope.contains(slice)).collect();
    let known = !slices.is_empty() || matches!(context.index.absence(&scope), Lookup::Absent);
    (known && !slices.iter().any(|slice| slice.has_ready_endpoint())).then(|| {
        let name = format!("Service {}/{}", service.namespace, service.name);
        let look = command(["kubectl", "-n", &service.namespace, "get", "deployments,pods,endpointslices"]);
        Finding {
            evidence: vec![Evidence::lookup(&id, "no endpoint is ready")],
            remedies: vec![
                Remedy::new("Restore the Pods behind the webhook's Service.").run(look),
                Remedy::new(format!(
                    "If its product was uninstalled, delete the {} that it left behind.",
                    configuration.id
                ))
                .risking("Its checks stop for every object in the management cluster."),
            ],
            culprit: Some(name.clone()),
            ..finding(format!("{name} has no ready endpoint"))
        }
    })
}
