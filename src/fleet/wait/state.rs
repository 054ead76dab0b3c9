//! Waits for a Cluster to be ready, and for an object to have a condition.

use std::{collections::BTreeSet, sync::Arc};

use jiff::{SignedDuration, Timestamp};

use super::{Check, Goal, Waiter, change_first::ChangeCondition};
use crate::{
    domain::{
        answer::{Blocker, Cluster, Condition, ObjectStatus, ReconciliationState, WaitOutcome},
        diagnosis::Report,
        object::{CLUSTER, Class, ConditionStatus, ObjectRef, facts},
        store::Role,
    },
    fleet::{Published, TimeSource, View, cache_lag::Depth, streams::RECHECK},
};

/// A Cluster does not record which generation of its ClusterClass it follows, so we give its controller this long.
const CLASS_SETTLING: SignedDuration = SignedDuration::from_secs(10);

impl Waiter {
    pub(super) async fn towards_state(&mut self, status: &ObjectStatus, view: &View) -> Check {
        let id = self.request.object.clone();
        let Some(published) = self.diagnosis(view) else {
            return Check {
                recheck_after: Some(RECHECK),
                ..self.waiting(format!("{id} has not been diagnosed yet"))
            };
        };
        let report = &published.report;
        let (mut check, mut depth) = match (&self.request.goal, &report.cluster) {
            (Goal::Condition(r#type, wanted), _) => self.with_condition(status, report, r#type, *wanted),
            (_, Some(cluster)) => (self.with_readiness(cluster), Depth::Machines),
            (_, None) => unreachable!("only a Cluster is waited for to be ready, and the report has it"),
        };
        if check.update.outcome == WaitOutcome::Met && !matches!(depth, Depth::Object(_)) {
            self.wait_for_class(&mut check, report);
        }
        if status.deleting.is_none() {
            self.add_change(&mut check, report, status.stale_since.is_some());
        }
        match check.update.outcome {
            WaitOutcome::Met => {}
            // What has just been applied may be the fix.
            WaitOutcome::Stuck => depth = Depth::Groups,
            _ => return check,
        }
        self.confirm(&mut check, published, depth).await;
        check
    }

    /// The published report that has the object.
    fn diagnosis<'a>(&self, view: &'a View) -> Option<&'a Arc<Published>> {
        let published = view.report(&self.signal.as_ref()?.id)?;
        published.report.tree.position(&self.request.object).map(|_| published)
    }

    /// After a delete and an apply, our cache can still hold the earlier object, which the wait must not be pinned to.
    pub(super) async fn may_be_predecessor(&self, status: &ObjectStatus, view: &View) -> bool {
        let is_suspect =
            self.request.goal != Goal::Deleted && self.request.uid.is_none() && status.deleting.is_some();
        match self.diagnosis(view) {
            Some(published) if is_suspect => {
                let depth = Depth::Object(self.request.object.clone());
                matches!(self.fleet.cache_lag(published, depth, self.started).await, Ok(Some(_)))
            }
            _ => false,
        }
    }

    fn with_readiness(&self, cluster: &Cluster) -> Check {
        let (id, health) = (&self.request.object, &cluster.health.message);
        if cluster.deleting.is_some() {
            return self
                .ended(WaitOutcome::CannotTell, format!("{id} is being deleted, so it will never be ready"));
        }
        match (cluster.ready, &cluster.reconciling) {
            (Some(true), _) => self.ended(WaitOutcome::Met, format!("{id} is ready")),
            (_, Some(change)) => self.waiting(change.message.clone()),
            (Some(false), None) => {
                self.waiting(format!("{id} is not ready, and no change is under way: {health}"))
            }
            (None, None) => Check {
                uncertain: true,
                ..self.waiting(format!("we cannot tell whether {id} is ready: {health}"))
            },
        }
    }

    fn with_condition(
        &self,
        status: &ObjectStatus,
        report: &Report,
        r#type: &str,
        wanted: ConditionStatus,
    ) -> (Check, Depth) {
        let id = &self.request.object;
        let all = status.member.conditions.iter().chain(&status.member.legacy_conditions);
        let usable: Vec<_> = all.filter(|it| it.deprecated.is_none()).collect();
        let Some(&condition) = usable.iter().find(|it| it.r#type.eq_ignore_ascii_case(r#type)) else {
            return (self.waiting(no_such_condition(id, r#type, &usable)), Depth::Object(id.clone()));
        };
        let about_change = ChangeCondition::new(report, id, condition).filter(|_| condition.status == wanted);
        let is_early = about_change.as_ref().is_some_and(ChangeCondition::is_early);
        let note = match (report.reconciling(), &condition.message) {
            _ if condition.stale => ", but that is stale".into(),
            (Some(change), _) if is_early => {
                format!(", but a change has to finish first: {}", change.message)
            }
            (_, Some(message)) => format!(": {message}"),
            (_, None) => String::new(),
        };
        let is_current = !condition.stale && status.stale_since.is_none();
        let is_met = condition.status == wanted && is_current && !is_early;
        let outcome = if is_met { WaitOutcome::Met } else { WaitOutcome::Waiting };
        let mut check = self
            .ended(outcome, format!("{} of {id} is {}{note}", condition.r#type, condition.status.as_str()));
        check.update.condition = Some(condition.clone());
        (check, if about_change.is_some() { Depth::Groups } else { Depth::Object(id.clone()) })
    }

    /// Takes back "met" while a new spec of the ClusterClass may not have reached the Cluster.
    fn wait_for_class(&self, check: &mut Check, report: &Report) {
        let Some(class) = &report.class else { return };
        let written = class.parsed::<Timestamp>(facts::SPEC_WRITTEN).filter(|_| class.generation > Some(1));
        let is_recent = self.time_moves()
            && written.is_some_and(|time| self.fleet.now().duration_since(time) < CLASS_SETTLING);
        if class.is_behind_its_spec() || is_recent {
            check.keep_waiting(format!(
                "{} has a new spec, which may not have reached the Cluster yet",
                class.id
            ));
        }
    }

    /// Adds the blockers of the Cluster's change, and ends the wait if it should fail on them.
    fn add_change(&mut self, check: &mut Check, report: &Report, is_stale: bool) {
        if let Some(change) = report.reconciling() {
            let id = &self.request.object;
            check.update.blockers = if id.is(&CLUSTER) {
                change.blockers.clone()
            } else {
                change.blockers.iter().filter(|it| can_hold_up(it, id, report)).cloned().collect()
            };
            check.update.reconciling = id.is(&CLUSTER).then(|| change.clone());
            check.uncertain |= change.state == ReconciliationState::Unknown;
        }
        // A new spec may be the fix, so the controllers get the grace to act on it.
        self.fail_if_stuck(check, is_stale, last_spec_write(report).filter(|_| self.time_moves()));
    }

    /// Takes back the outcome unless the API server has no later spec than the ones that it rests on.
    async fn confirm(&self, check: &mut Check, published: &Arc<Published>, depth: Depth) {
        let message = match self.fleet.cache_lag(published, depth, self.started).await {
            Ok(None) => return,
            Ok(Some(id)) => lag_message(&id),
            Err(_) if check.update.outcome == WaitOutcome::Stuck => return,
            Err(error) => error.message,
        };
        check.keep_waiting(message);
        check.uncertain = true;
    }

    fn time_moves(&self) -> bool {
        !matches!(self.fleet.time, TimeSource::Fixed(_))
    }
}

impl Check {
    fn keep_waiting(&mut self, message: String) {
        (self.update.outcome, self.update.message) = (WaitOutcome::Waiting, message);
        self.recheck_within(RECHECK);
    }
}

pub fn lag_message(id: &ObjectRef) -> String {
    format!("{id} has a change that has not reached our cache yet")
}

/// The wait goes on, since a controller may yet add the condition.
fn no_such_condition(id: &ObjectRef, r#type: &str, conditions: &[&Condition]) -> String {
    let types: BTreeSet<&str> = conditions.iter().map(|it| &*it.r#type).collect();
    let others = if types.is_empty() { "none".into() } else { Vec::from_iter(types).join(", ") };
    format!("{id} has no condition {type}; it has {others}")
}

/// A blocker in one worker group holds up that group's members, and no other member.
fn can_hold_up(blocker: &Blocker, id: &ObjectRef, report: &Report) -> bool {
    let group = blocker.path.get(1).filter(|top| Class::of(&top.group_kind()).is_counted());
    let position = |id| report.tree.position(id);
    match group.and_then(position).zip(position(id)) {
        Some((group, at)) => report.tree.is_in_subtree(at, group),
        None => true,
    }
}

/// When the spec of the Cluster, its class, its control plane or a worker group was last written.
fn last_spec_write(report: &Report) -> Option<Timestamp> {
    let is_written_by_people = |role| {
        matches!(role, Role::Cluster | Role::ControlPlane | Role::MachineDeployment | Role::MachinePool)
    };
    let members = report
        .tree
        .entries
        .iter()
        .filter(|entry| is_written_by_people(entry.role))
        .map(|entry| &entry.object);
    members.chain(&report.class).filter_map(|object| object.parsed(facts::SPEC_WRITTEN)).max()
}
