//! `capi-status why`

use std::{collections::BTreeMap, process::ExitCode, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use clap::Args;
use futures::StreamExt;
use serde::Serialize;
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep, timeout_at};

use super::{
    Format,
    backend::{Backend, Parsed, ReadScope, SourceArguments, code},
    names::{Namespaces, ObjectName},
    render::Printer,
    terminal,
};
use crate::{
    api::rest::List,
    domain::answer::{Blocker, Cause, CommonCause, Deletion, Leftovers, Page, Workload, WorkloadState},
    fleet::Code,
    service::{Explanation, NamespaceRequest, ObjectRequest},
};

/// How long to wait for all workload clusters together. Connecting to one that is down fails sooner.
const INSPECTION: Duration = Duration::from_secs(6);
const INSPECTION_POLL: Duration = Duration::from_millis(50);
const INSPECTIONS_AT_ONCE: usize = 8;

#[derive(Args)]
pub struct Arguments {
    /// What to explain; the kind defaults to cluster [default: every deletion]
    #[arg(value_name = "[KIND/]NAME")]
    target: Option<ObjectName>,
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
    let only_cluster = target.as_ref().and_then(ObjectName::cluster);
    let scope = ReadScope { only_cluster, workloads: arguments.output == Format::Text };
    let mut backend = arguments.source.open(&arguments.namespaces, scope).await?;
    match target {
        Some(target) => explain_one(&mut backend, &target, &arguments).await?,
        None => explain_all(&backend, &arguments).await?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn explain_one(backend: &mut Backend, target: &ObjectName, arguments: &Arguments) -> Result<()> {
    let answer = match arguments.namespaces.namespace {
        Some(_) => find(backend, target).await?,
        None => find_anywhere(backend, target).await?,
    };
    if arguments.output == Format::Json {
        return terminal::print_json(found_json(&answer.json)?);
    }
    let mut printer = Printer::new(backend, arguments.full);
    let Explanation { cluster, member, leftovers, .. } = &answer.value;
    if let Some(cluster) = cluster {
        let deletions = cluster.deleting.iter().chain(&cluster.member_deletions).map(AsRef::as_ref);
        inspect_workloads(backend, &mut printer, deletions.collect()).await;
        printer.cluster(cluster);
    }
    if let Some(member) = member {
        inspect_workloads(backend, &mut printer, member.deleting.iter().collect()).await;
        printer.member(member);
    }
    for leftovers in leftovers.iter().flat_map(|page| &page.items) {
        printer.leftovers(leftovers);
    }
    printer.unread_kinds(&backend.unread_kinds());
    printer.print()
}

/// Tries the context's namespace, and then the only other one that has the name.
async fn find_anywhere(backend: &mut Backend, target: &ObjectName) -> Result<Parsed<Explanation>> {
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
    backend.switch_namespace(Some(target.only_namespace(others)?)).await?;
    find(backend, target).await
}

async fn find(backend: &Backend, target: &ObjectName) -> Result<Parsed<Explanation>> {
    let request = ObjectRequest {
        kind: target.kind.clone(),
        name: target.name.as_str().into(),
        namespace: backend.namespace.as_deref().map(Into::into),
    };
    let answer: Parsed<Explanation> = backend.get("explain", &request).await?;
    let value = answer.value.or_not_found(&request).context("the answer is empty; check --url")?;
    Ok(Parsed { value, json: answer.json })
}

/// The one field of an explanation that is set, exactly as the service wrote it.
fn found_json(explanation: &str) -> Result<&str> {
    let fields: BTreeMap<&str, Option<&RawValue>> = serde_json::from_str(explanation)?;
    let found = ["cluster", "member", "leftovers"].into_iter().find_map(|name| *fields.get(name)?);
    Ok(found.context("the answer is empty")?.get())
}

async fn explain_all(backend: &Backend, arguments: &Arguments) -> Result<()> {
    let in_namespace = NamespaceRequest { namespace: backend.namespace.as_deref().map(Into::into) };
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
    let mut printer = Printer::new(backend, arguments.full);
    inspect_workloads(backend, &mut printer, overview.deletions.items.iter().map(AsRef::as_ref).collect())
        .await;
    printer.overview(&overview, backend.namespace.as_deref());
    printer.unread_kinds(&backend.unread_kinds());
    printer.print()
}

/// Errors are ignored, since the service may not inspect workloads, or the user may not see them.
async fn inspect_workloads(backend: &Backend, printer: &mut Printer, deletions: Vec<&Deletion>) {
    let deadline = Instant::now() + INSPECTION;
    let inspect = async |machine: &Blocker| {
        let target = ObjectName { kind: machine.kind.clone(), name: machine.name.clone() };
        let path = format!("{}/workload", target.path(machine.namespace.as_deref()?));
        let finished = async {
            loop {
                match backend.get::<Workload>(&path, &()).await.ok()?.value {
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
    let mut machines = printer.explained(&deletions);
    machines.retain(|blocker| matches!(blocker.cause, Cause::Drain | Cause::VolumeDetach));
    let findings = futures::stream::iter(machines).map(inspect).buffer_unordered(INSPECTIONS_AT_ONCE);
    printer.workloads = findings.filter_map(std::future::ready).collect().await;
}
