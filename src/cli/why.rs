//! `capi-status why`

mod workloads;

use std::{collections::BTreeMap, process::ExitCode, sync::Arc};

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{
    Format,
    backend::{Backend, Parsed, ReadScope, SourceArguments, code},
    names::{Namespaces, ObjectName},
    render::Printer,
    terminal,
};
use crate::{
    api::rest::List,
    domain::answer::{Blocker, CommonCause, Deletion, Leftovers, Page},
    fleet::Code,
    service::{Explanation, NamespaceRequest, ObjectRequest},
};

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
    let scope = ReadScope { only_cluster, workloads: true };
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
        return print_json(backend, found_json(&answer.json)?, all_blockers(&answer.value)).await;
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
        let blockers = overview.deletions.items.iter().flat_map(|deletion| &deletion.blockers).collect();
        return print_json(backend, &serde_json::to_string(&overview)?, blockers).await;
    }
    let mut printer = Printer::new(backend, arguments.full);
    inspect_workloads(backend, &mut printer, overview.deletions.items.iter().map(AsRef::as_ref).collect())
        .await;
    printer.overview(&overview, backend.namespace.as_deref());
    printer.unread_kinds(&backend.unread_kinds());
    printer.print()
}

fn all_blockers(explanation: &Explanation) -> Vec<&Blocker> {
    let mut blockers = Vec::new();
    if let Some(cluster) = &explanation.cluster {
        blockers.extend(cluster.deleting.iter().chain(&cluster.member_deletions).flat_map(|it| &it.blockers));
        blockers.extend(cluster.reconciling.iter().flat_map(|it| &it.blockers));
    }
    blockers.extend(explanation.member.iter().flat_map(|it| &it.deleting).flat_map(|it| &it.blockers));
    blockers
}

async fn print_json(backend: &Backend, answer: &str, blockers: Vec<&Blocker>) -> Result<()> {
    terminal::print_json(&workloads::add_to_json(answer, &workloads::inspect(backend, blockers).await)?)
}

async fn inspect_workloads(backend: &Backend, printer: &mut Printer, deletions: Vec<&Deletion>) {
    for workloads::Finding { object, workload } in
        workloads::inspect(backend, printer.explained(&deletions)).await
    {
        printer
            .workloads
            .insert((object.namespace.as_deref().map(String::from), object.name.to_string()), workload);
    }
}
