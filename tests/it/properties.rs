//! Seeded property tests on arbitrary object graphs and messages.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use capi_status::{
    domain::{
        answer::{ClusterStatus, DeletionState, Drain, NameList, PodReason, ReconciliationState, Volumes},
        object::{
            DEPLOYMENT, ENDPOINT_SLICE, EVENT, GroupKind, SECRET, VALIDATING_WEBHOOKS, decode::Decoder,
        },
        store::{Coverage, Scope},
    },
    fleet::{Change, Engine, Settings},
};
use jiff::Timestamp;
use proptest::{prelude::*, sample::select};
use serde_json::{Value, json};

use crate::{
    incremental::{Input, forbidden, reports},
    offline::*,
    replays::seeded,
    support::Recording,
};

const CORE: &str = "cluster.x-k8s.io";
const INFRA: &str = "infrastructure.cluster.x-k8s.io";
const KINDS: [(&str, &str, &str); 10] = [
    (CORE, "Cluster", "cluster.cluster.x-k8s.io"),
    (CORE, "MachineDeployment", "cluster.x-k8s.io/machinedeployment"),
    (CORE, "MachineSet", "cluster.x-k8s.io/machineset"),
    (CORE, "MachinePool", "machinepool.cluster.x-k8s.io"),
    (CORE, "Machine", "machine.cluster.x-k8s.io"),
    ("controlplane.cluster.x-k8s.io", "KubeadmControlPlane", "kubeadm.controlplane.cluster.x-k8s.io"),
    (INFRA, "AWSCluster", "awscluster.infrastructure.cluster.x-k8s.io"),
    (INFRA, "AWSMachine", "awsmachine.infrastructure.cluster.x-k8s.io"),
    (INFRA, "AWSClusterRoleIdentity", "other.example.com"),
    (INFRA, "Gadget", "gadget.example.com"),
];

static DECODER: LazyLock<Decoder> = LazyLock::new(Decoder::default);

fn now() -> Timestamp {
    "2026-01-05T12:00:00Z".parse().unwrap()
}

/// Few names, so that references often resolve, collide and form cycles.
fn reference() -> impl Strategy<Value = Value> {
    (select(&KINDS[..]), select(&["a", "b"][..]), any::<bool>()).prop_map(|((group, kind, _), name, controller)| {
        json!({"apiVersion": format!("{group}/v1beta2"), "kind": kind, "name": name, "controller": controller, "blockOwnerDeletion": true})
    })
}

fn object() -> impl Strategy<Value = Value> {
    let references = prop::collection::vec(prop::option::of(reference()), 4);
    let owners = prop::collection::vec(reference(), 0..3);
    let label = prop::option::weighted(0.6, select(&["a", "b"][..]));
    (select(&KINDS[..]), select(&["a", "b"][..]), label, owners, references, any::<u32>()).prop_map(|((group, kind, finalizer), name, label, owners, to, bits)| {
        let flag = |bit: u32| bits >> bit & 1 == 1;
        let finalizers = [(flag(0) || flag(1), finalizer), (flag(2) && flag(3), "foregroundDeletion"), (flag(4) && flag(5), "x.example.com/y")];
        let mut object = json!({
            "apiVersion": format!("{group}/v1beta2"),
            "kind": kind,
            "metadata": {
                "name": name,
                "namespace": "ns",
                "ownerReferences": owners,
                "creationTimestamp": "2026-01-05T09:00:00Z",
                "labels": {},
                "annotations": {},
                "finalizers": finalizers.iter().filter(|(on, _)| *on).map(|(_, name)| name).collect::<Vec<_>>(),
                "deletionTimestamp": flag(6).then_some("2026-01-05T10:00:00Z"),
            },
            "spec": {"infrastructureRef": to[0], "controlPlaneRef": to[1], "bootstrap": {"configRef": to[2]}, "identityRef": if flag(9) { json!({"kind": "Secret", "name": name}) } else { json!(to[3]) }, "sourceIdentityRef": to[3], "paused": flag(7) && flag(8) && flag(9)},
            "status": {"conditions": [{"type": "Ready", "status": if flag(10) { "True" } else { "False" }, "reason": if flag(11) { "DeletionFailed" } else { "NotReady" }, "lastTransitionTime": "2026-01-05T11:00:00Z"}]},
        });
        let version = |bit| if flag(bit) { "v1.34.0" } else { "v1.35.0" };
        object["spec"]["replicas"] = json!(bits >> 16 & 3);
        object["spec"]["version"] = json!(version(18));
        object["spec"]["template"] = json!({"spec": {"infrastructureRef": to[0]}});
        object["spec"]["topology"] = json!(flag(19).then(|| json!({"class": "c", "version": version(20)})));
        object["status"]["initialization"] = json!({"infrastructureProvisioned": flag(21), "provisioned": flag(22), "controlPlaneInitialized": flag(23)});
        object["status"]["nodeRef"] = json!(flag(24).then(|| json!({"name": name})));
        let metadata = &mut object["metadata"];
        label.inspect(|label| metadata["labels"]["cluster.x-k8s.io/cluster-name"] = json!(label));
        let marks = [
            (flag(12), "labels", "cluster.x-k8s.io/control-plane"),
            (flag(13), "annotations", "pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup"),
            (flag(14) && flag(15), "annotations", "cluster.x-k8s.io/paused"),
        ];
        marks.into_iter().filter(|(on, ..)| *on).for_each(|(_, map, key)| metadata[map][key] = json!(""));
        object
    })
}

/// What a diagnosis reads apart from members: a controller, a Secret, an Event, a webhook or its endpoints.
fn surrounding_object() -> impl Strategy<Value = Value> {
    (0..5_usize, select(&["a", "b"][..]), reference(), any::<bool>()).prop_map(|(which, name, mut subject, works)| {
        subject["namespace"] = json!("ns");
        let in_namespace = json!({"name": name, "namespace": "ns"});
        let everything = json!({"operations": ["*"], "apiGroups": ["*"], "resources": ["*"]});
        let objects = [
            json!({"apiVersion": "apps/v1", "kind": "Deployment",
                "metadata": {"name": name, "namespace": "system", "labels": {"cluster.x-k8s.io/provider": "any"}},
                "spec": {"replicas": u8::from(works)}, "status": {"availableReplicas": u8::from(works)}}),
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": in_namespace}),
            json!({"apiVersion": "v1", "kind": "Event", "metadata": in_namespace, "involvedObject": subject,
                "type": if works { "Normal" } else { "Warning" }, "reason": "Delete", "message": "in use", "lastTimestamp": "2026-01-05T11:50:00Z"}),
            json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration", "metadata": {"name": name},
                "webhooks": [{"name": "check.example.com", "failurePolicy": if works { "Ignore" } else { "Fail" }, "rules": [everything],
                    "clientConfig": {"service": {"namespace": "system", "name": name}}}]}),
            json!({"apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice",
                "metadata": {"name": name, "namespace": "system", "labels": {"kubernetes.io/service-name": name}},
                "endpoints": [{"conditions": {"ready": works}}]}),
        ];
        objects[which].clone()
    })
}

fn kinds_read() -> Vec<GroupKind> {
    let built_in = [&*DEPLOYMENT, &EVENT, &SECRET, &VALIDATING_WEBHOOKS, &ENDPOINT_SLICE].map(Clone::clone);
    KINDS.iter().map(|(group, kind, _)| GroupKind::new(group, kind)).chain(built_in).collect()
}

/// An object is applied or deleted, or a kind is lost or becomes current again.
fn change() -> impl Strategy<Value = Change> {
    let manifest = prop_oneof![2 => object(), 1 => surrounding_object()];
    let of_object = (manifest, prop::bool::weighted(0.2)).prop_map(|(manifest, is_deleted)| {
        let object = DECODER.decode(&manifest).unwrap();
        if is_deleted { Change::Deleted(object.id) } else { Change::Applied(Arc::new(object)) }
    });
    let coverages =
        vec![Coverage::current(now()), forbidden(now()), Coverage { listed: false, ..forbidden(now()) }];
    let of_coverage = (select(kinds_read()), select(coverages))
        .prop_map(|(kind, coverage)| Change::Recorded(Scope::all(&kind), coverage));
    prop_oneof![9 => of_object, 1 => of_coverage]
}

fn engine_with(crds: &[Value]) -> Engine {
    let decoder = Decoder::default();
    let kinds = crds.iter().filter_map(|crd| Some(decoder.decode(crd).ok()?.crd()?.kind()));
    let kinds = kinds.chain([&*DEPLOYMENT, &EVENT, &SECRET].map(Clone::clone));
    let mut engine = Engine::new(Settings::default());
    engine.step(kinds.map(|kind| Change::Recorded(Scope::all(&kind), Coverage::current(now()))), now());
    engine
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Also shows that no graph makes the diagnosis panic or loop.
    #[test]
    fn one_change_at_a_time_equals_from_scratch(changes in prop::collection::vec(change(), 1..40)) {
        let all_current = || kinds_read().into_iter().map(|kind| Change::Recorded(Scope::all(&kind), Coverage::current(now())));
        let crds = KINDS.map(|(group, kind, _)| DECODER.decode(&crd(group, kind, "any")).unwrap());
        let mut input = Input::default();
        all_current().chain(crds.map(|crd| Change::Applied(Arc::new(crd)))).for_each(|change| input.note(&change));
        let mut incremental = input.fresh_engine(now());
        for change in changes {
            input.note(&change);
            incremental.step([change], now());
        }
        prop_assert!(reports(&incremental) == reports(&input.fresh_engine(now())), "the answers differ");

        incremental.step(all_current(), now());
        for deletion in deletions(&incremental.fleet()) {
            // Two hours in, with everything visible, silence would be a false "nothing blocks".
            prop_assert_eq!(deletion.state, DeletionState::Stuck, "{}", deletion.message);
            prop_assert!(deletion.blockers.iter().all(|blocker| blocker.path[0] == deletion.target));
        }
        for cluster in clusters(&incremental.fleet()) {
            let Some(change) = &cluster.reconciling else { continue };
            prop_assert_eq!(change.state, ReconciliationState::Stuck, "{}", change.message);
            prop_assert_eq!((cluster.ready, cluster.status), (Some(false), ClusterStatus::Stuck));
            let blamed: BTreeSet<_> = change.blockers.iter().map(|blocker| blocker.path.last()).collect();
            prop_assert_eq!(blamed.len(), change.blockers.len(), "an object is blamed twice: {}", change.message);
            prop_assert!(change.blockers.iter().all(|blocker| *blocker.path[0].name == cluster.name));
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_settled_answer_does_not_depend_on_the_order_of_events(
        (recording, order) in select(Recording::all().iter().chain(Recording::changes()).map(|it| it.name.clone()).collect::<Vec<_>>())
            .prop_flat_map(|name| (Just(name.clone()), Just((0..Recording::named(&name).objects().len()).collect::<Vec<_>>()).prop_shuffle()))
    ) {
        let (decoder, objects) = (Decoder::default(), Recording::named(&recording).objects());
        let applied = |at: usize| Change::Applied(Arc::new(decoder.decode(&objects[at]).unwrap()));
        let (mut shuffled, mut at_once) = (engine_with(objects), engine_with(objects));
        order.into_iter().for_each(|at| shuffled.step([applied(at)], now()));
        at_once.step((0..objects.len()).map(applied), now());
        prop_assert_eq!(answers(&shuffled.fleet()), answers(&at_once.fleet()));
    }
}

/// A list as Cluster API writes it, and what it stands for.
fn name_list(name: &'static str, shown: usize) -> impl Strategy<Value = (String, NameList)> {
    prop::collection::vec(name, 1..9).prop_map(move |mut names| {
        let omitted = names.len().saturating_sub(shown);
        names.truncate(shown);
        let more = if omitted > 0 { format!(", ... ({omitted} more)") } else { String::new() };
        (format!("{}{more}", names.join(", ")), NameList { names, omitted: omitted as u32 })
    })
}

const NAMESPACED: &str = "[a-z][a-z0-9-]{0,8}/[a-z][a-z0-9.-]{0,12}";

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_drain_message_gives_its_pods_and_budget(
        (stuck_text, stuck) in name_list(NAMESPACED, 3),
        (guarded_text, guarded) in name_list(NAMESPACED, 3),
        (failed_text, failed) in name_list(NAMESPACED, 3),
        (queued_text, queued) in name_list(NAMESPACED, 3),
        (budget, needs, others, error) in ("[a-z][a-z0-9.-]{0,12}", 0..50_u32, 1..50_u32, "[ -~]{0,40}"),
    ) {
        let pods = |text: &str| format!("* Pod{} {text}", if text.contains(", ") { "s" } else { "" });
        let drain = Drain::parse(&[
            "Drain not completed yet (started at 2026-03-04T10:15:00Z):".into(),
            format!("{}: deletionTimestamp set, but still not removed from the Node", pods(&stuck_text)),
            format!("{}: cannot evict pod as it would violate the pod's disruption budget. The disruption budget {budget} needs {needs} healthy pods and has 1 currently", pods(&guarded_text)),
            format!("{}: failed to evict Pod, {error}", pods(&failed_text)),
            "a line that the error went on with".into(),
            format!("* {others} Pods with other issues"),
            format!("After above Pods have been removed from the Node, the following Pods will be evicted: {queued_text}"),
        ].join("\n"));
        let groups: Vec<_> = drain.pods.into_iter().map(|group| (group.reason, group.pods)).collect();
        prop_assert_eq!(groups, [
            (PodReason::Terminating, stuck),
            (PodReason::DisruptionBudget, guarded),
            (PodReason::EvictionFailed, failed),
            (PodReason::EvictionFailed, NameList { names: vec![], omitted: others }),
            (PodReason::Queued, queued),
        ]);
        prop_assert!(!drain.disruption_budgets.is_empty());
        prop_assert!(drain.disruption_budgets.iter().all(|it| (&it.name, it.needs_healthy, it.has_healthy) == (&budget, Some(needs), Some(1))));
        prop_assert_eq!(drain.other_lines, ["a line that the error went on with"]);
    }

    #[test]
    fn a_volume_message_gives_its_four_lists(
        (claims_text, claims) in name_list(NAMESPACED, 5),
        (unclaimed_text, unclaimed) in name_list("pv-[a-z0-9]{1,8}", 5),
        (node_text, on_node) in name_list("kubernetes\\.io/csi/[a-z.]{1,8}\\^[a-z: /]{0,8}[a-z]", 5),
        (attached_text, attached) in name_list("pv-[a-z0-9]{1,8}", 5),
    ) {
        let volumes = Volumes::parse(&format!(
            "Waiting for Node volumes to be detached (started at 2026-03-04T10:21:07Z)\n\
             * PersistentVolumeClaims: {claims_text}\n\
             * PersistentVolumes without a .spec.claimRef to a PersistentVolumeClaim: {unclaimed_text}\n\
             * Node with .status.volumesAttached entries not matching a PersistentVolume: {node_text}\n\
             * VolumeAttachment with .spec.source.persistentVolumeName not matching a PersistentVolume: {attached_text}\n\
             * Something new: x"
        ));
        let lists = [volumes.claims, volumes.unclaimed_volumes, volumes.unmatched_node_volumes, volumes.unmatched_attachments];
        prop_assert_eq!(lists, [claims, unclaimed, on_node, attached]);
        prop_assert_eq!(volumes.other_lines, ["* Something new: x"]);
    }

    #[test]
    fn lines_that_are_not_understood_are_kept(lines in prop::collection::vec("[a-z*:(),.é ]{0,20}[a-z]", 0..6)) {
        let message = lines.join("\n");
        prop_assert_eq!(&Drain::parse(&message).other_lines, &lines);
        prop_assert_eq!(&Volumes::parse(&message).other_lines, &lines);
    }
}
