//! The gate of a control plane, a MachineDeployment or a MachineSet whose own controller is next.

use jiff::Timestamp;

use super::{
    gate_finder::{GateFinder, own_words},
    group::{staying, wanted_machines},
    timing::activities,
};
use crate::domain::{
    answer::{count, one_line},
    diagnosis::{
        conditions::condition_words,
        gate::{ClosedGate, GateKind},
        machine_state::{failed_health_check, is_outdated},
    },
    store::Position,
};

impl<'a> GateFinder<'_, 'a> {
    /// The gate of an owner whose own controller has to create, delete or replace a Machine.
    pub fn next_step(&self, at: Position, machines: &[Position], since: Timestamp) -> ClosedGate<'a> {
        let (context, owner) = (self.context, self.context.object(at));
        let present = staying(context, machines);
        let unhealthy =
            machines.iter().map(|&at| context.object(at)).find(|it| failed_health_check(it).is_some());
        let (kind, step) = match (wanted_machines(owner), unhealthy) {
            (Some(wanted), _) if present < wanted => (
                GateKind::CreateMachine,
                format!("has {present} of {}, and has to create more", count(wanted as usize, "Machine")),
            ),
            (_, Some(machine)) => {
                let words = machine
                    .condition("OwnerRemediated")
                    .map_or("its health check has not handed it over".into(), |it| {
                        condition_words(machine, it)
                    });
                (GateKind::Controller, format!("has to replace the unhealthy {}: {words}", machine.id))
            }
            (Some(wanted), _) if present > wanted => (
                GateKind::Controller,
                format!(
                    "has {} and wants {wanted}, so it has to scale down",
                    count(present as usize, "Machine")
                ),
            ),
            _ if machines.iter().any(|&machine| is_outdated(context.tree, machine)) => {
                (GateKind::Controller, "has to replace its old Machines".into())
            }
            _ => (GateKind::Controller, own_words(owner).unwrap_or("its controller has not finished".into())),
        };
        let blocked =
            activities(owner).find_map(|it| Some(one_line(it.message().split_once("is blocked because")?.1)));
        let message = match blocked {
            Some(why) => {
                format!("{step}; it is blocked because{}{why}", if why.starts_with(':') { "" } else { " " })
            }
            None => step,
        };
        let is_untimed = self.unobserved_spec(at).is_some_and(|gate| gate.kind == GateKind::Untimed)
            && activities(owner).next().is_none();
        ClosedGate::new(if is_untimed { GateKind::Untimed } else { kind }, message, since)
    }
}
