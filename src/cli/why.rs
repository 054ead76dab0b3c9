//! `capi-status why`

use std::{process::ExitCode, sync::Arc, time::Duration};

use anyhow::{Result, bail};
use clap::Args;
use futures::StreamExt;
use serde::Serialize;
use tokio::time::{Instant, sleep, timeout_at};

use super::{
    Format,
    backend::{Answer, Backend, Interest, SourceArguments, code},
    render::Sheet,
    target::{Namespaces, Target},
    terminal,
};
use crate::{
    api::rest::List,
    domain::answer::{
        Blocker, Cause, Cluster, CommonCause, Deletion, Leftovers, ObjectStatus, Workload, WorkloadState,
    },
    fleet::{Code, Page},
};

/// For all workload clusters together. It outlasts the attempt to connect to one that is down.
const INSPECTION: Duration = Duration::from_secs(6);
const INSPECTION_POLL: Duration = Duration::from_millis(50);
const INSPECTIONS_AT_ONCE: usize = 8;

#[derive(Args)]
pub struct Arguments {
    /// What to explain; the kind defaults to cluster [default: every deletion]
    #[arg(value_name = "[KIND/]NAME")]
    target: Option<Target>,
    #[command(flatten)]
    namespaces: Namespaces,
    /// The format of the answer
    #[arg(long, short, value_name = "FORMAT", default_value = "text")]
    output: Format,
    /// Explain every blocker in full, however many are alike
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    pub source: SourceArguments,
}

/// What a name turns out to be.
enum Found {
    Cluster(Box<Cluster>),
    Member(Box<ObjectStatus>),
    Leftovers(Vec<Arc<Leftovers>>),
}

impl Found {
    fn deletions(&self) -> Vec<&Deletion> {
        match self {
            Self::Cluster(cluster) => {
                cluster.deleting.iter().chain(&cluster.member_deletions).map(AsRef::as_ref).collect()
            }
            Self::Member(member) => member.deleting.iter().collect(),
            // Without its Cluster, a workload cluster is not inspected.
            Self::Leftovers(_) => Vec::new(),
        }
    }
}

/// The answer when no name is given.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    #[serde(flatten)]
    pub deletions: Page<Deletion>,
    pub common_causes: Vec<CommonCause>,
    /// `None` if we cannot tell which Clusters are gone.
    pub leftovers: Option<Vec<Arc<Leftovers>>>,
}

pub async fn run(mut arguments: Arguments) -> Result<ExitCode> {
    let target = arguments.source.reclaim_target(arguments.target.take())?;
    let only_cluster = target.as_ref().and_then(Target::cluster);
    let interest = Interest { only_cluster, workloads: arguments.output == Format::Text };
    let mut backend = arguments.source.open(&arguments.namespaces, interest).await?;
    match target {
        Some(target) => explain_one(&mut backend, &target, &arguments).await?,
        None => explain_all(&backend, &arguments).await?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn explain_one(backend: &mut Backend, target: &Target, arguments: &Arguments) -> Result<()> {
    let answer = match arguments.namespaces.namespace {
        Some(_) => find(backend, target).await?,
        None => find_anywhere(backend, target).await?,
    };
    if arguments.output == Format::Json {
        return terminal::print_json(&answer.json);
    }
    let mut sheet = Sheet::new(backend, arguments.full);
    inspect_workloads(backend, &mut sheet, answer.value.deletions()).await;
    match &answer.value {
        Found::Cluster(cluster) => sheet.cluster(cluster),
        Found::Member(member) => sheet.member(member),
        Found::Leftovers(all) => all.iter().for_each(|leftovers| sheet.leftovers(leftovers)),
    }
    sheet.unread_kinds(&backend.unread_kinds());
    sheet.print()
}

/// Tries the context's namespace, and then the only other one that has the name.
async fn find_anywhere(backend: &mut Backend, target: &Target) -> Result<Answer<Found>> {
    let miss = match backend.namespace {
        None => None,
        Some(_) => match find(backend, target).await {
            Err(error)
                if matches!(code(&error), Some(Code::NotFound | Code::Forbidden | Code::CannotTell)) =>
            {
                Some(error)
            }
            other => return other,
        },
    };
    let others = match backend.other_namespaces(target).await {
        Err(_) if miss.is_some() => Vec::new(),
        other => other?,
    };
    match (&others[..], miss) {
        ([], Some(miss)) => return Err(miss),
        ([namespace], Some(miss)) => {
            terminal::tell(&format!("{miss}; showing the one in namespace {namespace}"))
        }
        _ => {}
    }
    backend.turn_to(Some(target.only_namespace(others)?)).await?;
    find(backend, target).await
}

async fn find(backend: &Backend, target: &Target) -> Result<Answer<Found>> {
    let namespace = backend.namespace.as_deref().expect("a namespace has been chosen");
    let path = target.path(namespace);
    if target.cluster().is_none() {
        return Ok(backend.get(&path, &[]).await?.map(Found::Member));
    }
    let absent = match backend.get(&path, &[]).await {
        Err(error) if code(&error) == Some(Code::NotFound) => error,
        other => return Ok(other?.map(Found::Cluster)),
    };
    let query = [("namespace", Some(namespace)), ("cluster", target.cluster())];
    let doubt = match backend.get::<Page<Leftovers>>("leftovers", &query).await {
        Ok(answer) if !answer.value.items.is_empty() => {
            return Ok(answer.map(|page| Found::Leftovers(page.items)));
        }
        Ok(answer) => answer.value.gaps.into_iter().next(),
        Err(error) if code(&error) == Some(Code::NotFound) => bail!("{absent}; check --url"),
        Err(error) => Some(error.to_string()),
    };
    let doubt = doubt.map_or(String::new(), |doubt| {
        format!(", but we cannot tell whether one left something behind ({doubt})")
    });
    Err(Code::NotFound.because(format!("{absent}{doubt}")).into())
}

async fn explain_all(backend: &Backend, arguments: &Arguments) -> Result<()> {
    let in_namespace = [("namespace", backend.namespace.as_deref())];
    let (deletions, causes, leftovers) = tokio::join!(
        backend.all_pages("deletions"),
        backend.get::<List<CommonCause>>("common-causes", &in_namespace),
        backend.all_pages("leftovers"),
    );
    let overview = Overview {
        deletions: deletions?,
        common_causes: causes?.value.items,
        leftovers: match leftovers {
            Err(error) if code(&error) == Some(Code::CannotTell) => None,
            other => Some(other?.items),
        },
    };
    if arguments.output == Format::Json {
        return terminal::print_json(&serde_json::to_string(&overview)?);
    }
    let mut sheet = Sheet::new(backend, arguments.full);
    inspect_workloads(backend, &mut sheet, overview.deletions.items.iter().map(AsRef::as_ref).collect())
        .await;
    sheet.overview(&overview, backend.namespace.as_deref());
    sheet.unread_kinds(&backend.unread_kinds());
    sheet.print()
}

/// A refusal is passed over: the service may not inspect workloads, or the user may not see them.
async fn inspect_workloads(backend: &Backend, sheet: &mut Sheet, deletions: Vec<&Deletion>) {
    let deadline = Instant::now() + INSPECTION;
    let inspect = async |machine: &Blocker| {
        let target = Target { kind: machine.kind.clone(), name: machine.name.clone() };
        let path = format!("{}/workload", target.path(machine.namespace.as_deref()?));
        let finished = async {
            loop {
                match backend.get::<Workload>(&path, &[]).await.ok()?.value {
                    workload if workload.state == WorkloadState::Pending => sleep(INSPECTION_POLL).await,
                    workload => return Some(workload),
                }
            }
        };
        let late = Workload {
            message: "The workload cluster has not answered in time".into(),
            ..Workload::pending()
        };
        let workload = timeout_at(deadline, finished).await.unwrap_or(Some(late))?;
        Some(((machine.namespace.clone(), machine.name.clone()), workload))
    };
    let mut machines = sheet.explained(&deletions);
    machines.retain(|blocker| matches!(blocker.cause, Cause::Drain | Cause::VolumeDetach));
    let findings = futures::stream::iter(machines).map(inspect).buffer_unordered(INSPECTIONS_AT_ONCE);
    sheet.workloads = findings.filter_map(std::future::ready).collect().await;
}
