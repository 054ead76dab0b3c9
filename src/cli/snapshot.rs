//! `capi-status snapshot`

use std::{io, process::ExitCode};

use anyhow::{Context, Result, bail};
use clap::Args;
use futures::TryStreamExt;
use serde_json::Value;
use tokio::io::AsyncBufReadExt;
use tokio_util::io::StreamReader;

use super::{
    WrongUsage,
    backend::{ReadScope, SourceArguments},
    names::{Namespaces, ObjectName},
    render, terminal,
};
use crate::service::SnapshotRequest;

#[derive(Args)]
pub struct Arguments {
    /// Only this Cluster [default: all in the namespace]
    #[arg(value_name = "[NAMESPACE/]NAME")]
    target: Option<ObjectName>,
    /// Include the errors that controllers' logs have about stuck objects
    #[arg(long)]
    with_logs: bool,
    #[command(flatten)]
    namespaces: Namespaces,
    #[command(flatten)]
    pub source: SourceArguments,
}

pub async fn run(Arguments { target, with_logs, mut namespaces, mut source }: Arguments) -> Result<ExitCode> {
    let target = source.reclaim_target(target)?.map(ObjectName::preferring_cluster);
    namespaces.take_from(target.as_ref())?;
    let cluster = target.as_ref().and_then(ObjectName::cluster);
    if target.is_some() && cluster.is_none() {
        bail!(WrongUsage("a snapshot is of whole clusters; give a Cluster's name".into()));
    }
    let mut backend = source
        .open(&namespaces, ReadScope { only_cluster: cluster, workloads: false, logs: with_logs })
        .await?;
    if let Some(target) = &target
        && backend.namespace.is_none()
    {
        let namespace = target.only_namespace(backend.other_namespaces(target).await?)?;
        backend.switch_namespace(Some(namespace)).await?;
    }
    let request = SnapshotRequest {
        namespace: backend.namespace.as_deref().map(Into::into),
        cluster: cluster.map(Into::into),
        with_logs,
    };
    let body = backend.open("snapshot", &request, "application/json").await?;
    let mut lines = StreamReader::new(body.into_data_stream().map_err(io::Error::other)).lines();
    let mut has_cluster = false;
    while let Some(line) = lines.next_line().await.context("the snapshot was cut short; take it again")? {
        has_cluster = has_cluster || is_cluster(&line);
        terminal::print_json(&line)?;
    }

    // The output is usually redirected, and one of the wrong namespace would go unnoticed.
    if !has_cluster {
        terminal::tell(&format!(
            "the snapshot has no Cluster: there is none in {}",
            render::place(backend.namespace.as_deref())
        ));
    }
    if let Some(note) = render::unread_kinds(&backend.unread_kinds()) {
        terminal::tell(&note);
    }
    Ok(ExitCode::SUCCESS)
}

/// Each object of a snapshot has a line of its own.
fn is_cluster(line: &str) -> bool {
    serde_json::from_str::<Value>(line.trim_end_matches(',')).is_ok_and(|object| object["kind"] == "Cluster")
}
