//! A MachinePool's gates: bootstrap data, its provider's servers, a Node for each, and ready Nodes.

use super::{
    gate_finder::GateFinder,
    group::{Group, PoolCounts, wanted_machines},
    timing::last_progress,
};
use crate::domain::{
    answer::count,
    diagnosis::gate::{ClosedGate, GateKind},
    object::{LinkRole, facts},
};

impl<'a> GateFinder<'_, 'a> {
    pub fn machine_pool(&mut self, group: &Group) -> Option<ClosedGate<'a>> {
        let (context, pool) = (self.context, self.context.object(group.at));
        if group.work.is_none() && !group.is_repairing {
            return self.deferred_upgrade(group).or_else(|| self.unobserved_spec(group.at));
        }
        if let Some(gate) = self.unobserved_spec(group.at).filter(|gate| gate.kind == GateKind::Untimed) {
            return Some(gate);
        }
        let since = self.since(last_progress(context, group.at));
        if let Some(config) = pool.link(LinkRole::Bootstrap)
            && !pool.is(facts::BOOTSTRAP_DONE)
        {
            return Some(self.referenced(config, since, false));
        }
        let waits = self.machines(group.machines.iter().copied(), false);
        let has_failed = self.reports_failure(pool, LinkRole::Infrastructure);
        if !waits.is_empty() && !has_failed {
            return Some(ClosedGate::waiting_for(waits, since));
        }
        let counts = PoolCounts::of(pool);
        // Adding, removing and replacing servers is all up to the provider.
        let is_up_to_provider =
            has_failed || !group.machines.is_empty() || Some(counts.servers) != wanted_machines(pool);
        if is_up_to_provider || !pool.is(facts::INFRASTRUCTURE_DONE) {
            let mut gate = self.referenced(pool.link(LinkRole::Infrastructure)?, since, is_up_to_provider);
            gate.waits.extend(waits);
            return Some(gate);
        }
        let PoolCounts { servers, nodes, ready_nodes } = counts;
        Some(if nodes < servers {
            ClosedGate::new(
                GateKind::NodeJoin,
                format!("its servers are provisioned, and only {nodes} of {servers} have joined as Nodes"),
                since,
            )
        } else {
            ClosedGate::new(
                GateKind::NodeReady,
                format!("only {ready_nodes} of its {} are ready", count(nodes as usize, "Node")),
                since,
            )
        })
    }
}
