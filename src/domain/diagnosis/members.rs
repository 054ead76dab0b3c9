//! Builds the answers about a cluster's members.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{conditions::Conditions, node_phase::node_phase};
use crate::domain::{
    answer::{Blocker, Drain, Label, Member, Phase, Volumes},
    object::{Selector, facts},
    store::{ClusterTree, Position, Role},
};

pub fn describe_member(tree: &ClusterTree, at: Position) -> Member {
    let entry = &tree[at];
    let object = &*entry.object;
    let text = |fact| object.fact(fact).map(|text| text.to_string());
    let phase = (entry.role == Role::Machine).then(|| node_phase(tree, at)).flatten();
    let has_version =
        matches!(entry.role, Role::Machine | Role::ControlPlane) || entry.role.is_worker_group();
    Member {
        kind: object.id.kind.to_string(),
        name: object.id.name.to_string(),
        namespace: tree.id.namespace.to_string(),
        api_group: object.id.api_group.to_string(),
        uid: (*object.uid).into(),
        cluster: tree.id.cluster.as_deref().map(String::from),
        role: entry.role,
        parent: entry.parent.map(|parent| tree[parent].object.id.clone()),
        depth: tree.ancestors(at).count(),
        created_at: object.created_at(),
        labels: Label::all(object),
        deleting_since: object.deleted,
        finalizers: object.finalizers.iter().map(|finalizer| finalizer.name.to_string()).collect(),
        paused: entry.situation.paused,
        phase: text(facts::PHASE),
        node_name: text(facts::NODE),
        provider_id: text(facts::PROVIDER_ID),
        failure_domain: text(facts::FAILURE_DOMAIN),
        version: if has_version { text(facts::WANTED_VERSION) } else { None },
        kubelet_version: text(facts::KUBELET_VERSION),
        conditions: Conditions::of(entry).unified(),
        legacy_conditions: Conditions::of(entry).legacy(),
        drain: (phase == Some(Phase::Drain)).then(|| Drain::of(object)),
        volumes: (phase == Some(Phase::VolumeDetach)).then(|| Volumes::of(object)),
        malformed: object.malformed.as_deref().map(String::from),
    }
}

/// The members with this role, or with any, whose own labels match. Each comes after its parent.
pub fn members(tree: &ClusterTree, role: Option<Role>, selector: &Selector) -> impl Iterator<Item = Member> {
    let chosen = move |&at: &Position| {
        role.is_none_or(|role| tree[at].role == role) && selector.matches(&tree[at].object.labels)
    };
    tree.positions().filter(chosen).map(|at| describe_member(tree, at))
}

/// At most `count` members, each after its parent. The blockers and what is above them get their places first.
pub fn members_around<'a>(
    tree: &ClusterTree,
    blockers: impl Iterator<Item = &'a Blocker>,
    count: usize,
) -> Vec<Member> {
    let blockers: HashSet<_> = blockers.filter_map(|blocker| blocker.path.last()).collect();
    let blocking = tree.positions().filter(|&at| blockers.contains(&tree[at].object.id));
    let mut chosen = BTreeSet::new();
    for at in blocking.chain(tree.positions()) {
        let missing: Vec<_> = tree.ancestors(at).chain([at]).filter(|at| !chosen.contains(at)).collect();
        if chosen.len() + missing.len() <= count {
            chosen.extend(missing);
        }
    }
    chosen.into_iter().map(|at| describe_member(tree, at)).collect()
}
