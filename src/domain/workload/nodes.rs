//! Which Nodes may be those that a Machine or a pool waits for. Cluster API matches them by providerID alone, so a
//! Node with none, or with another, looks from the management cluster like one that never came.

use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp};

use super::objects::{Address, Node, NodeOwner, WorkloadObjects};
use crate::domain::{
    answer::{Basis, WorkloadNode, WorkloadNodeReason},
    object::Object,
};

/// How long a cloud controller manager may take to give a new Node its providerID.
const INITIALIZATION: SignedDuration = SignedDuration::from_mins(2);
/// A shorter instance ID, such as the number of a scale set's VM, is unique only within its group.
const SHORTEST_UNIQUE_ID: usize = 8;

/// The Nodes that are, or may be, the target's, sorted by reason.
pub fn nodes_of(target: &Object, contents: &WorkloadObjects, now: Timestamp) -> Vec<WorkloadNode> {
    let kind_and_name =
        |owner: &NodeOwner| owner.kind == *target.id.kind && owner.metadata.name == *target.id.name;
    let own = Servers::of(contents.node_owners().filter(|it| kind_and_name(it)));
    let others = Servers::of(contents.node_owners().filter(|it| !kind_and_name(it)));
    let ids_in_use: HashSet<_> = contents.nodes.iter().map(|node| &*node.spec.provider_id).collect();
    let lacks_a_node = own.provider_ids.iter().any(|id| !ids_in_use.contains(id));

    let judge = |node: &Node| {
        let id = &*node.spec.provider_id;
        if own.provider_ids.contains(id) {
            return Some((WorkloadNodeReason::Registered, Basis::Observed));
        }
        if !lacks_a_node || others.provider_ids.contains(id) || node.metadata.annotations.is_claimed() {
            return None;
        }
        let basis = if own.are_named_by(node) {
            Basis::Observed
        } else if id.is_empty() && !others.are_named_by(node) && could_belong(node, target, &own) {
            Basis::Inferred
        } else {
            // A Node with a providerID that we cannot place may be an autoscaler's, or anybody's.
            return None;
        };
        let is_new =
            node.metadata.creation_timestamp.is_some_and(|time| now.duration_since(time) < INITIALIZATION);
        let reason = match (id.is_empty(), is_new) {
            (true, true) => WorkloadNodeReason::Initializing,
            (true, false) => WorkloadNodeReason::NoProviderId,
            (false, _) => WorkloadNodeReason::OtherProviderId,
        };
        Some((reason, basis))
    };
    let describe = |node: &Node| {
        let (reason, basis) = judge(node)?;
        Some(WorkloadNode {
            name: node.metadata.name.clone(),
            reason,
            basis,
            provider_id: Some(node.spec.provider_id.clone()).filter(|id| !id.is_empty()),
            created_at: node.metadata.creation_timestamp,
        })
    };
    let mut nodes: Vec<_> = contents.nodes.iter().filter_map(describe).collect();
    // Guesses are needless once each server has a Node that is surely its own.
    if nodes.iter().filter(|node| node.basis == Basis::Observed).count() >= own.provider_ids.len() {
        nodes.retain(|node| node.basis == Basis::Observed);
    }
    nodes.sort_by(|a, b| (a.reason, &a.name).cmp(&(b.reason, &b.name)));
    nodes
}

/// Whether nothing rules out that the Node is the target's: neither its age nor its IP address.
fn could_belong(node: &Node, target: &Object, own: &Servers) -> bool {
    let has_other_address = own.has_ip_address && node.status.addresses.iter().any(Address::is_ip);
    !has_other_address && node.metadata.creation_timestamp >= target.created_at()
}

/// What the management cluster knows of the servers of some Machines and pools.
#[derive(Default)]
struct Servers<'a> {
    provider_ids: HashSet<&'a str>,
    /// In lower case: their names, addresses, providerIDs and instance IDs.
    names: HashSet<String>,
    has_ip_address: bool,
}

impl<'a> Servers<'a> {
    fn of(owners: impl Iterator<Item = &'a NodeOwner>) -> Self {
        let mut servers = Self::default();
        for owner in owners {
            let ids = owner
                .spec
                .provider_id_list
                .iter()
                .chain([&owner.spec.provider_id])
                .filter(|id| !id.is_empty());
            servers.provider_ids.extend(ids.clone().map(String::as_str));
            servers.has_ip_address |= owner.status.addresses.iter().any(Address::is_ip);
            let addresses = owner.status.addresses.iter().filter(|it| it.is_unique()).map(|it| &*it.address);
            let names = ids.flat_map(|id| spellings(id)).chain(addresses).chain([&*owner.metadata.name]);
            servers.names.extend(names.filter(|name| !name.is_empty()).map(str::to_lowercase));
        }
        servers
    }

    /// Whether the Node has the name, an address or the instance ID of one of them.
    fn are_named_by(&self, node: &Node) -> bool {
        let name = &*node.metadata.name;
        let host = name.split('.').next().unwrap_or(name);
        let addresses = node.status.addresses.iter().filter(|it| it.is_unique()).map(|it| &*it.address);
        let mut names = [name, host].into_iter().chain(addresses).chain(spellings(&node.spec.provider_id));
        names.any(|name| self.names.contains(&name.to_lowercase()))
    }
}

/// A providerID, and the instance ID at its end, which stays the same when a zone or a prefix is wrong.
fn spellings(provider_id: &str) -> impl Iterator<Item = &str> {
    let instance = provider_id.rsplit('/').next().filter(|id| id.len() >= SHORTEST_UNIQUE_ID);
    [provider_id].into_iter().chain(instance)
}
