//! `capi-status providers`

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use super::{
    Format,
    backend::{Parsed, ReadScope, SourceArguments},
    names::Namespaces,
    render::Printer,
    terminal,
};
use crate::{api::rest::List, domain::answer::Provider};

/// Providers are read in all namespaces anyway. Asking about one that has no clusters avoids reading any Machine.
const WITHOUT_CLUSTERS: &str = "kube-public";

#[derive(Args)]
pub struct Arguments {
    /// Read every cluster for the deletions and changes that providers hold up, even if all providers are healthy
    #[arg(long, short = 'A')]
    all_namespaces: bool,
    /// The format of the answer
    #[arg(long, short, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    pub source: SourceArguments,
}

pub async fn run(Arguments { all_namespaces, output, source }: Arguments) -> Result<ExitCode> {
    let namespace = (source.is_direct() && !all_namespaces).then(|| WITHOUT_CLUSTERS.into());
    let mut backend = source
        .open(&Namespaces { all_namespaces: namespace.is_none(), namespace }, ReadScope::default())
        .await?;
    let mut answer: Parsed<List<Provider>> = backend.get("providers", &()).await?;
    let is_down = |provider: &Provider| provider.healthy == Some(false);
    if backend.namespace.is_some() && answer.value.items.iter().any(is_down) {
        backend.switch_namespace(None).await?;
        answer = backend.get("providers", &()).await?;
    }
    match output {
        Format::Json => terminal::print_json(&answer.json)?,
        Format::Text => {
            let mut printer = Printer::new(&backend, false);
            printer.providers(&answer.value.items);
            if answer.value.items.iter().any(|provider| provider.healthy != Some(true)) {
                printer.unread_kinds(&backend.unread_kinds());
            }
            printer.print()?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
