//! `capi-status wait`

mod events;
mod progress;

use std::{pin::pin, process::ExitCode, time::Duration};

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use futures::TryStreamExt;
use jiff::Timestamp;
use progress::Progress;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::{
    Format, WrongUsage,
    backend::{Backend, LiveArguments, ReadScope, code},
    names::{self, Namespaces, ObjectName},
    render::Printer,
    terminal,
};
use crate::{
    domain::answer::{WaitOutcome, WaitUpdate},
    fleet::{Code, Goal},
    service::WaitOptions,
};

/// Extra time after the deadline, for the server's last check and its reply.
const REPLY_TIME: Duration = Duration::from_secs(12);
const RETRY_PAUSE: Duration = Duration::from_secs(1);

#[derive(Args)]
#[command(after_help = "Exit codes: 0 met, 1 error or cannot tell, 2 wrong usage, 3 timed out, 4 stuck")]
pub struct Arguments {
    /// What to wait for; the kind defaults to cluster
    #[arg(value_name = "[KIND/][NAMESPACE/]NAME")]
    target: ObjectName,
    /// The namespace [default: the kubeconfig context's]
    #[arg(long, short, value_parser = names::namespace)]
    namespace: Option<String>,
    #[command(flatten)]
    options: WaitOptions,
    /// The format of the result. Progress goes to standard error
    #[arg(long, short, value_name = "FORMAT", default_value = "text")]
    output: Format,
    /// Do not look for a reason in controllers' logs, as is otherwise done when reading from a kubeconfig
    #[arg(long)]
    no_logs: bool,
    #[command(flatten)]
    pub source: LiveArguments,
}

pub async fn run(mut arguments: Arguments) -> Result<ExitCode> {
    let (goal, timeout) = arguments.options.parse().map_err(|error| WrongUsage(error.message))?;
    let may_be_cluster = arguments.target.cluster().is_some() || arguments.target.is_ambiguous();
    check_goal(&goal, &arguments.options, may_be_cluster)?;
    let deadline = Instant::now() + timeout;
    let mut namespaces = Namespaces { namespace: arguments.namespace.clone(), all_namespaces: false };
    namespaces.take_from(Some(&arguments.target))?;
    let scope =
        ReadScope { only_cluster: arguments.target.cluster(), workloads: false, logs: !arguments.no_logs };
    let mut backend = arguments.source.open(&namespaces, scope).await?;
    backend.disambiguate(&mut arguments.target, &mut namespaces).await?;
    check_goal(&goal, &arguments.options, arguments.target.cluster().is_some())?;
    arguments.namespace = namespaces.namespace;
    let progress = Progress::start(format!(
        "{}/{}",
        backend.namespace.as_deref().unwrap_or_default(),
        arguments.target.name
    ));
    let wait = Wait { backend: &backend, arguments: &arguments, deadline, progress, last: None };
    let last = wait.follow().await?;
    match arguments.output {
        Format::Json => terminal::print_json(&backend.flags.add_to_json(&serde_json::to_string(&last)?))?,
        Format::Text => {
            let mut printer = Printer::new(&backend, false);
            printer.wait_result(&last);
            if last.outcome != WaitOutcome::Met {
                printer.unread_kinds(&backend.unread_kinds());
            }
            printer.print()?;
        }
    }
    Ok(match last.outcome {
        WaitOutcome::Met => ExitCode::SUCCESS,
        WaitOutcome::CannotTell | WaitOutcome::Waiting => ExitCode::FAILURE,
        WaitOutcome::TimedOut => 3.into(),
        WaitOutcome::Stuck => 4.into(),
    })
}

fn check_goal(goal: &Goal, options: &WaitOptions, is_cluster: bool) -> Result<()> {
    if options.leftovers && (*goal != Goal::Deleted || !is_cluster) {
        bail!(WrongUsage("--leftovers applies only to waiting for a Cluster to be deleted".into()));
    }
    if *goal == Goal::Ready && !is_cluster {
        bail!(WrongUsage("--for ready applies only to a Cluster; for a member, write --for condition=Ready or --for condition=Available".into()));
    }
    Ok(())
}

/// One wait, over as many connections as it takes.
struct Wait<'a> {
    backend: &'a Backend,
    arguments: &'a Arguments,
    deadline: Instant,
    progress: Progress,
    last: Option<WaitUpdate>,
}

impl Wait<'_> {
    /// The last update, which has the outcome.
    async fn follow(mut self) -> Result<WaitUpdate> {
        loop {
            let attempt = timeout_at(self.deadline.max(Instant::now()) + REPLY_TIME, self.attempt()).await;
            let error = match attempt.unwrap_or_else(|_| Err(anyhow!("no answer came"))) {
                Ok(last) => return Ok(last),
                Err(error) => error,
            };
            if self.arguments.options.must_exist && code(&error) == Some(Code::NotFound) {
                return Err(self.require_nowhere_else(false).await.err().unwrap_or(error));
            }
            if !self.is_worth_retrying(&error) || Instant::now() >= self.deadline {
                let Some(last) = self.last else { return Err(error) };
                return Ok(WaitUpdate {
                    outcome: WaitOutcome::CannotTell,
                    message: format!("{error:#}"),
                    stale_since: last
                        .stale_since
                        .or(self.progress.interrupted_since())
                        .or(Some(Timestamp::now())),
                    ..last
                });
            }
            self.progress.interrupted(&error);
            sleep_until(self.deadline.min(Instant::now() + RETRY_PAUSE)).await;
        }
    }

    /// A connection error is retried only if the service has answered before. Otherwise the address is likely wrong.
    fn is_worth_retrying(&self, error: &anyhow::Error) -> bool {
        let is_transient =
            |code| matches!(code, Code::CannotTell | Code::Resubscribe | Code::TooManyStreams | Code::Busy);
        self.backend.is_service() && code(error).map_or(self.progress.has_begun(), is_transient)
    }

    async fn attempt(&mut self) -> Result<WaitUpdate> {
        let options = WaitOptions {
            timeout: format!("{}ms", self.deadline.saturating_duration_since(Instant::now()).as_millis()),
            uid: self.last.as_ref().and_then(|last| Some(last.uid.as_ref()?.as_str().into())),
            ..self.arguments.options.clone()
        };
        let path = format!("{}/wait", self.arguments.target.path(self.namespace()));
        let body = self.backend.open(&path, &options, "text/event-stream").await?;
        let mut updates = pin!(events::read::<WaitUpdate>(body));
        loop {
            let update = updates.try_next().await?.context("the connection was closed")?;
            if update.never_seen {
                self.require_nowhere_else(update.outcome == WaitOutcome::Met).await?;
                self.require_no_guess(&update)?;
            }
            if update.outcome != WaitOutcome::Waiting {
                return Ok(update);
            }
            self.progress.show(&update);
            self.last = Some(update);
        }
    }

    /// Fails if another namespace has the name, so that a forgotten -n does not look like a finished deletion.
    /// If the search itself fails, that matters only when the wait would otherwise succeed.
    async fn require_nowhere_else(&self, is_met: bool) -> Result<()> {
        if self.arguments.namespace.is_some() {
            return Ok(());
        }
        let (target, namespace) = (&self.arguments.target, self.namespace());
        match self.backend.other_namespaces(target).await {
            Ok(others) if !others.is_empty() => {
                let message = format!(
                    "{target} was not seen in namespace {namespace}, but {}; give the namespace with -n",
                    target.in_namespaces(&others)
                );
                Err(Code::Ambiguous.because(message).into())
            }
            Err(error) if is_met => Err(error),
            _ => Ok(()),
        }
    }

    /// A misspelt kind reads as a namespace, which has no such Cluster. That must not look like a finished deletion.
    fn require_no_guess(&self, update: &WaitUpdate) -> Result<()> {
        let (target, namespace) = (&self.arguments.target, self.namespace());
        match target.explain_guess() {
            Some(guess) if update.outcome == WaitOutcome::Met && update.leftovers.is_empty() => {
                let name = &target.name;
                let message =
                    format!("{guess}, which has no {target}; if that is right, write {name} -n {namespace}");
                Err(Code::Ambiguous.because(message).into())
            }
            _ => Ok(()),
        }
    }

    fn namespace(&self) -> &str {
        self.backend.namespace.as_deref().expect("a wait is never for all namespaces")
    }
}
