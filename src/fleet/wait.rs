//! Waits, once for REST, GraphQL and the command line. The goals other than a deletion are in [`state`].

mod change_first;
mod goal;
mod state;

use std::{sync::Arc, time::Duration};

use async_graphql::ID;
use async_stream::try_stream;
use futures::Stream;
pub use goal::Goal;
use jiff::{SignedDuration, Timestamp};
use state::lag_message;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::{
    Code, Error, Fleet, Result, TimeSource, View, Visible, signals::TreeSignal, streams::RECHECK,
    stuck_times::StuckTimes,
};
use crate::domain::{
    answer::{Blocker, Deletion, DeletionState, Leftover, ObjectStatus, WaitOutcome, WaitUpdate, count},
    object::{CLUSTER, ObjectRef, Text},
    store::{GapReason, Scope, TreeId},
};

/// Lets a blocker that has just become stuck clear by itself, as a short pause or a controller's restart does.
const STUCK_GRACE: SignedDuration = SignedDuration::from_secs(30);
/// Each update has every blocker, so with more than this many, changes are taken together.
const MANY_BLOCKERS: usize = 50;
const PAUSE_AFTER_MANY: Duration = Duration::from_millis(500);

/// What a wait for a Cluster does about the objects that outlive it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OnLeftovers {
    /// The caller may not see them.
    Hide,
    Show,
    Await,
}

#[derive(Clone, Debug)]
pub struct WaitRequest {
    pub object: ObjectRef,
    pub goal: Goal,
    pub timeout: Duration,
    pub fail_when_stuck: bool,
    /// Fail if the object is not there when the wait begins.
    pub must_exist: bool,
    pub leftovers: OnLeftovers,
    /// From an earlier attempt at the same wait.
    pub uid: Option<Text>,
}

/// The result of checking the object once.
struct Check {
    update: WaitUpdate,
    /// If the time ran out now, we could not say that the goal was missed.
    uncertain: bool,
    /// When to check again, if the next change will come with no signal.
    recheck_after: Option<Duration>,
}

impl Check {
    fn recheck_within(&mut self, pause: Duration) {
        self.recheck_after = Some(self.recheck_after.map_or(pause, |other| other.min(pause)));
    }
}

struct Waiter {
    started: Instant,
    fleet: Arc<Fleet>,
    request: WaitRequest,
    signal: Option<TreeSignal>,
    confirmed_gone: bool,
    stuck_times: StuckTimes,
}

impl Fleet {
    /// The wait's state now and after each change. The last one has its outcome.
    pub fn wait(self: Arc<Self>, request: WaitRequest) -> impl Stream<Item = Result<WaitUpdate>> {
        try_stream! {
            if request.leftovers == OnLeftovers::Await && !(request.object.is(&CLUSTER) && request.goal == Goal::Deleted) {
                Err(Code::BadRequest.because("leftovers applies only to waiting for a Cluster to be deleted"))?;
            }
            if request.goal == Goal::Ready && !request.object.is(&CLUSTER) {
                Err(Code::BadRequest.because("ready applies only to a Cluster; for a member, write condition=Ready or condition=Available"))?;
            }
            let started = Instant::now();
            let deadline = started + request.timeout;
            let mut waiter = Waiter { started, fleet: self, request, signal: None, confirmed_gone: false, stuck_times: StuckTimes::default() };
            let mut sent = None;
            loop {
                let Check { mut update, uncertain, recheck_after } = Box::pin(waiter.check()).await?;
                if update.outcome == WaitOutcome::Waiting && Instant::now() >= deadline {
                    update.outcome = if uncertain { WaitOutcome::CannotTell } else { WaitOutcome::TimedOut };
                }
                let is_last = update.outcome != WaitOutcome::Waiting;
                let is_large = update.blockers.len() > MANY_BLOCKERS;
                if sent.as_ref() != Some(&update) {
                    sent = Some(update.clone());
                    yield update;
                }
                if is_last {
                    break;
                }
                if is_large {
                    sleep_until(deadline.min(Instant::now() + PAUSE_AFTER_MANY)).await;
                }
                let wake_at = recheck_after.map_or(deadline, |pause| deadline.min(Instant::now() + pause));
                let _ = timeout_at(wake_at, waiter.changed()).await;
            }
        }
    }
}

impl Waiter {
    async fn changed(&mut self) {
        match &mut self.signal {
            Some(signal) => signal.changed().await,
            None => std::future::pending().await,
        }
    }

    async fn check(&mut self) -> Result<Check> {
        let id = &self.request.object;
        let of_cluster = || {
            id.namespace
                .clone()
                .filter(|_| id.is(&CLUSTER))
                .map(|namespace| TreeId::new(namespace, id.name.clone()))
        };
        if let Some(tree) = self.fleet.tree_of(id).or_else(of_cluster)
            && self.signal.as_ref().is_none_or(|signal| signal.id != tree)
        {
            self.signal = Some(TreeSignal::new(&self.fleet, tree));
        }
        let is_ours =
            |status: &ObjectStatus| self.request.uid.as_ref().is_none_or(|uid| **uid == **status.member.uid);
        let view = self.fleet.view();
        match self.fleet.object_in(&view, id).map(|status| status.filter(is_ours)) {
            Ok(Some(status)) if !self.confirmed_gone => {
                if self.may_be_predecessor(&status, &view).await {
                    let message = lag_message(&self.request.object);
                    return Ok(Check {
                        uncertain: true,
                        recheck_after: Some(RECHECK),
                        ..self.waiting(message)
                    });
                }
                self.request.uid = Some(status.member.uid.as_str().into());
                Ok(self.present(status, &view).await)
            }
            Ok(_) => self.absent().await,
            Err(error) if error.code == Code::CannotTell => Ok(self.unreadable(error)),
            Err(error) => Err(error),
        }
    }

    fn waiting(&self, message: String) -> Check {
        let update = WaitUpdate {
            outcome: WaitOutcome::Waiting,
            object: self.request.object.clone(),
            uid: self.request.uid.as_deref().map(ID::from),
            never_seen: self.request.uid.is_none(),
            message,
            deleting: None,
            reconciling: None,
            blockers: Arc::default(),
            condition: None,
            leftovers: Vec::new(),
            stale_since: None,
        };
        Check { update, uncertain: false, recheck_after: None }
    }

    fn ended(&self, outcome: WaitOutcome, message: String) -> Check {
        let mut check = self.waiting(message);
        check.update.outcome = outcome;
        check
    }

    /// The wait goes on through an outage, but ends if we were never allowed or told to read the kind.
    fn unreadable(&self, error: Error) -> Check {
        let (view, id) = (self.fleet.view(), &self.request.object);
        let coverage = view.catalog.coverage(&Scope::only(id));
        let refused = |reason| matches!(reason, GapReason::Forbidden | GapReason::NotRead);
        let hopeless = coverage.is_none_or(|coverage| {
            !coverage.listed && coverage.gap.as_ref().is_some_and(|gap| refused(gap.reason))
        });
        let outcome =
            if hopeless && view.is_ready() { WaitOutcome::CannotTell } else { WaitOutcome::Waiting };
        let mut check = self.ended(outcome, error.message);
        check.update.stale_since = coverage.and_then(|coverage| coverage.stale_since());
        Check { uncertain: true, recheck_after: Some(RECHECK), ..check }
    }

    async fn present(&mut self, status: ObjectStatus, view: &View) -> Check {
        let id = &self.request.object;
        let mut check = match (&self.request.goal, &status.deleting) {
            (Goal::Deleted, Some(deletion)) => self.waiting(deletion.message.clone()),
            (Goal::Deleted, None) => self.waiting(format!("{id} is not being deleted")),
            _ => self.towards_state(&status, view).await,
        };
        check.uncertain |= status.stale_since.is_some();
        check.update.stale_since = status.stale_since;
        if let Some(deletion) = status.deleting {
            self.add_deletions(&mut check, std::slice::from_ref(&deletion));
            // A member's own deletion is diagnosed on request, so the engine keeps no timer for it.
            if let Some(due) =
                deletion.blockers.iter().filter(|it| !it.stuck).filter_map(|it| it.stuck_at).min()
            {
                check.recheck_within(self.until(due));
            }
            check.update.deleting = Some(deletion);
        }
        check
    }

    async fn absent(&mut self) -> Result<Check> {
        let (id, uid) = (&self.request.object, self.request.uid.as_ref());
        let unconfirmed = |message| Check { recheck_after: Some(RECHECK), ..self.waiting(message) };
        if self.request.goal != Goal::Deleted && uid.is_none() && !self.request.must_exist {
            return Ok(unconfirmed(format!("{id} does not exist yet")));
        }
        match if self.confirmed_gone { Ok(true) } else { self.fleet.is_gone(id, uid).await } {
            Err(error) => return Ok(self.unreadable(error)),
            Ok(false) => return Ok(unconfirmed(format!("{id} exists, and has not reached our cache yet"))),
            Ok(true) if uid.is_none() && self.request.must_exist => {
                let message = format!("there is no {}; check the name and the namespace", id.qualified());
                return Err(Code::NotFound.because(message));
            }
            Ok(true) => self.confirmed_gone = true,
        }
        Ok(match (&self.request.goal, &self.request.uid) {
            (Goal::Ready, _) => {
                self.ended(WaitOutcome::CannotTell, format!("{id} was deleted before it was ready"))
            }
            (Goal::Condition(..), _) => {
                self.ended(WaitOutcome::CannotTell, format!("{id} was deleted before it had the condition"))
            }
            (Goal::Deleted, Some(_)) => self.after_deletion(format!("{id} is gone")),
            (Goal::Deleted, None) => self.after_deletion(format!(
                "{} does not exist, and was never seen by this wait",
                id.qualified()
            )),
        })
    }

    fn after_deletion(&mut self, gone: String) -> Check {
        let (view, id) = (self.fleet.view(), self.request.object.clone());
        let tree =
            self.signal.as_ref().filter(|_| id.is(&CLUSTER)).and_then(|signal| view.report(&signal.id));
        let report = tree.map(|published| &published.report);
        // The view can be a moment behind the index, and a later Cluster of this name has members of its own.
        let is_behind = report
            .and_then(|report| report.cluster.as_ref())
            .is_some_and(|c| self.request.uid.as_deref() == Some(&c.uid));
        let is_unsettled = report
            .is_some_and(|report| report.may_have_leftovers || is_behind && report.tree.entries.len() > 1);
        let report = report.filter(|report| match self.request.leftovers {
            OnLeftovers::Hide => false,
            // Only after the hold, because the garbage collector takes a moment to delete templates.
            OnLeftovers::Show => report.leftovers.is_some(),
            OnLeftovers::Await => report.cluster.is_none(),
        });
        let leftovers: Vec<_> = report.iter().flat_map(|report| Leftover::all(&report.tree)).collect();
        let message = if !leftovers.is_empty() {
            format!("{gone}, and has left {} behind", count(leftovers.len(), "object"))
        } else if is_unsettled && self.request.leftovers == OnLeftovers::Show {
            format!("{gone}; we cannot tell yet whether it has left objects behind")
        } else {
            gone
        };
        let mut check = self.waiting(message);
        check.update.leftovers = leftovers;

        match view.member_gaps(id.namespace.as_ref(), &Visible::All).next() {
            _ if self.request.leftovers != OnLeftovers::Await => check.update.outcome = WaitOutcome::Met,
            _ if is_behind || !check.update.leftovers.is_empty() => {
                self.add_deletions(&mut check, report.map_or(&[], |report| &report.deletions));
            }
            Some((Scope { kind, .. }, coverage, gap)) => {
                check.update.message +=
                    &format!(", but we cannot tell whether it left a {kind} behind: {}", gap.message);
                if !coverage.listed && gap.reason == GapReason::Forbidden {
                    check.update.outcome = WaitOutcome::CannotTell;
                }
                (check.uncertain, check.recheck_after) = (true, Some(RECHECK));
            }
            None => check.update.outcome = WaitOutcome::Met,
        }
        check
    }

    /// Adds the deletions' blockers, and ends the wait if it should fail on them.
    fn add_deletions(&mut self, check: &mut Check, deletions: &[Arc<Deletion>]) {
        check.update.blockers = match deletions {
            // An idle wait keeps its last update, so that shares what it can with the published report.
            [only] => only.blockers.clone(),
            _ => deletions.iter().flat_map(|deletion| deletion.blockers.iter().cloned()).collect(),
        };
        check.uncertain |= deletions.iter().any(|deletion| deletion.state == DeletionState::Unknown);
        let is_stale = deletions.iter().any(|deletion| deletion.stale_since.is_some());
        self.fail_if_stuck(check, is_stale, None);
    }

    /// The grace starts when a blocker becomes stuck, and no earlier than `not_before`.
    fn fail_if_stuck(&mut self, check: &mut Check, is_stale: bool, not_before: Option<Timestamp>) {
        if !self.request.fail_when_stuck || check.update.outcome != WaitOutcome::Waiting {
            return;
        }
        let Some(since) = self.first_stuck(if is_stale { &[] } else { &check.update.blockers }) else {
            return;
        };
        let due = not_before
            .map_or(since, |time| time.max(since))
            .checked_add(STUCK_GRACE)
            .unwrap_or(Timestamp::MAX);
        if due <= self.fleet.now() {
            check.update.outcome = WaitOutcome::Stuck;
        } else {
            check.recheck_within(self.until(due));
        }
    }

    /// When the first of these became stuck. The engine's time goes first, so that a series of short waits ends as
    /// one long wait would. The wait keeps times only for what the engine does not follow.
    fn first_stuck(&mut self, blockers: &[Blocker]) -> Option<Timestamp> {
        let (view, now) = (self.fleet.view(), self.fleet.now());
        let published = self.signal.as_ref().and_then(|signal| view.report(&signal.id));
        let seen_by_engine = |blocker: &Blocker| published?.stuck_times.get(blocker);
        let others = blockers.iter().filter(|blocker| seen_by_engine(blocker).is_none());
        self.stuck_times = StuckTimes::of(others, |blocker| self.stuck_times.get(blocker).unwrap_or(now));
        let became_stuck = |blocker: &Blocker| {
            let stuck_at = blocker.stuck_at.unwrap_or(now);
            // Nothing in a file will clear, and its time does not move.
            if matches!(self.fleet.time, TimeSource::Fixed(_)) {
                return stuck_at;
            }
            seen_by_engine(blocker).or(self.stuck_times.get(blocker)).unwrap_or(now).max(stuck_at)
        };
        blockers.iter().filter(|blocker| blocker.stuck).map(became_stuck).min()
    }

    fn until(&self, time: Timestamp) -> Duration {
        time.duration_since(self.fleet.now())
            .clamp(SignedDuration::from_millis(100), SignedDuration::from_mins(1))
            .unsigned_abs()
    }
}
