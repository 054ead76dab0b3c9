//! `capi-status why`

mod workloads;

use std::{collections::BTreeMap, process::ExitCode, sync::Arc};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{
    Format,
    backend::{Backend, Parsed, ReadScope, SourceArguments, code},
    names::{Namespaces, ObjectName},
    render::{Printer, deletions_beside_change, member_blockers},
    terminal,
};
use crate::{
    api::rest::List,
    domain::answer::{
        Blocker, Cluster, CommonCause, Deletion, Gate, Leftovers, OtherDeletion, Page, Summary,
    },
    fleet::Code,
    service::{Explanation, NamespaceRequest, ObjectRequest},
};

#[derive(Args)]
pub struct Arguments {
    /// What to explain; the kind defaults to cluster [default: every deletion, and every cluster that is not fine]
    #[arg(value_name = "[KIND/][NAMESPACE/]NAME")]
    target: Option<ObjectName>,
    #[command(flatten)]
    namespaces: Namespaces,
    /// The format of the answer
    #[arg(long, short, value_name = "FORMAT", default_value = "text")]
    output: Format,
    /// Explain every blocker in full, however many are alike
    #[arg(long)]
    full: bool,
    /// Do not look for a reason in controllers' logs, as is otherwise done when reading from a kubeconfig
    #[arg(long)]
    no_logs: bool,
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
    /// What we cannot tell yet about leftovers.
    pub possible_leftovers: Vec<String>,
    /// Those that stay, and are changing or need attention. `None` if Clusters cannot be read.
    pub clusters: Option<Vec<Arc<Cluster>>>,
    pub other_deletions: Vec<OtherDeletion>,
}

/// Whether a Cluster's change has more to say than the deletions of its members, which are listed anyway.
pub fn has_own_change(cluster: &Cluster) -> bool {
    let is_listed = |gate: &Gate| cluster.member_deletions.iter().any(|it| it.target == gate.object);
    cluster
        .reconciling
        .as_ref()
        .is_some_and(|change| change.waiting_on.is_empty() || !change.waiting_on.iter().all(is_listed))
}

impl Overview {
    /// The blockers of each deletion and change that is explained.
    pub fn blocker_lists(&self) -> Vec<&[Blocker]> {
        let changing = self.clusters.iter().flatten().filter(|cluster| has_own_change(cluster));
        let of_changes = changing.filter_map(|cluster| Some(&cluster.reconciling.as_ref()?.blockers[..]));
        self.deletions.items.iter().map(|deletion| &deletion.blockers[..]).chain(of_changes).collect()
    }
}

pub async fn run(mut arguments: Arguments) -> Result<ExitCode> {
    let target = arguments.source.reclaim_target(arguments.target.take())?;
    arguments.namespaces.take_from(target.as_ref())?;
    let only_cluster = target.as_ref().and_then(ObjectName::cluster);
    let scope = ReadScope { only_cluster, workloads: true, logs: !arguments.no_logs };
    let mut backend = arguments.source.open(&arguments.namespaces, scope).await?;
    match target {
        Some(mut target) => {
            backend.disambiguate(&mut target, &mut arguments.namespaces).await?;
            let explained = explain_one(&mut backend, &target, &arguments).await;
            explained.map_err(|error| match target.explain_guess() {
                Some(guess) => anyhow!("{error:#} ({guess})"),
                None => error,
            })?
        }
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
        let deletions = cluster.deleting.iter().chain(deletions_beside_change(cluster));
        let mut explained = printer.explained(&deletions.map(|it| &it.blockers[..]).collect::<Vec<_>>());
        explained
            .extend(cluster.reconciling.iter().flat_map(|change| printer.explained(&[&change.blockers])));
        inspect_workloads(backend, &mut printer, explained).await;
        printer.cluster(cluster);
    }
    if let Some(member) = member {
        let explained = printer.explained(&[member_blockers(member)]);
        inspect_workloads(backend, &mut printer, explained).await;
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
    let (deletions, causes, leftovers, clusters, summary) = tokio::join!(
        backend.all_pages("deletions", &[]),
        backend.get::<List<CommonCause>>("common-causes", &in_namespace),
        backend.all_pages::<Leftovers>("leftovers", &[]),
        backend.all_pages::<Cluster>(
            "clusters",
            &[("deleting", "false"), ("status", "STUCK,PROBLEM,UNKNOWN,WAITING,BUSY")]
        ),
        backend.get::<Summary>("summary", &in_namespace),
    );
    let deletions: Page<Deletion> = deletions?;
    let (leftovers, gaps) = if_readable(leftovers)?.map(|page| (page.items, page.gaps)).unzip();
    let overview = Overview {
        possible_leftovers: gaps.into_iter().flatten().filter(|gap| !deletions.gaps.contains(gap)).collect(),
        deletions,
        common_causes: causes?.value.items,
        leftovers,
        clusters: if_readable(clusters)?.map(|page| page.items),
        other_deletions: if_readable(summary)?.map(|it| it.value.other_deletions).unwrap_or_default(),
    };
    if arguments.output == Format::Json {
        let blockers = overview.blocker_lists().into_iter().flatten().collect();
        return print_json(backend, &serde_json::to_string(&overview)?, blockers).await;
    }
    let mut printer = Printer::new(backend, arguments.full);
    let explained = printer.explained(&overview.blocker_lists());
    inspect_workloads(backend, &mut printer, explained).await;
    printer.overview(&overview, backend.namespace.as_deref());
    printer.unread_kinds(&backend.unread_kinds());
    printer.print()
}

/// A dump of members alone has deletions to show, though it cannot say which Clusters there are.
fn if_readable<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if code(&error) == Some(Code::CannotTell) => Ok(None),
        other => other.map(Some),
    }
}

fn all_blockers(explanation: &Explanation) -> Vec<&Blocker> {
    let of_cluster = explanation.cluster.iter().flat_map(|cluster| cluster.blockers());
    of_cluster.chain(explanation.member.iter().flat_map(member_blockers)).collect()
}

async fn print_json(backend: &Backend, answer: &str, blockers: Vec<&Blocker>) -> Result<()> {
    let answer = backend.flags.add_to_json(answer);
    terminal::print_json(&workloads::add_to_json(&answer, &workloads::inspect(backend, blockers).await)?)
}

async fn inspect_workloads(backend: &Backend, printer: &mut Printer, blockers: Vec<&Blocker>) {
    for workloads::Finding { object, workload } in workloads::inspect(backend, blockers).await {
        printer
            .workloads
            .insert((object.namespace.as_deref().map(String::from), object.name.to_string()), workload);
    }
}
