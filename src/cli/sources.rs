//! The flags that say where objects come from and how they are judged.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use clap::Args;
use jiff::{SignedDuration, Timestamp};
use kube::config::Kubeconfig;

use crate::{
    domain::{
        object::{decode::Decoder, duration},
        providers::ProviderTable,
    },
    fleet::Settings,
    source::{Source, files, kubernetes},
};

#[derive(Args)]
#[command(next_help_heading = "Kubernetes")]
pub struct KubeArguments {
    /// The kubeconfig [default: $KUBECONFIG, ~/.kube/config, or the Pod's service account]
    #[arg(long, env = "CAPI_STATUS_KUBECONFIG", value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig context
    #[arg(long, env = "CAPI_STATUS_CONTEXT", value_name = "NAME")]
    pub context: Option<String>,
}

impl KubeArguments {
    pub async fn connect(&self) -> Result<kubernetes::Connection> {
        kubernetes::connect(self.kubeconfig.as_deref(), self.context.as_deref()).await
    }

    pub fn read(&self) -> Result<Kubeconfig> {
        kubernetes::read_kubeconfig(self.kubeconfig.as_deref())
    }
}

#[derive(Args)]
#[command(next_help_heading = "Files")]
pub struct FileArguments {
    /// Read kubectl's YAML or JSON, or a snapshot, instead of a cluster: files, folders, or - for standard input
    #[arg(long, short = 'f', env = "CAPI_STATUS_FROM_FILE", value_name = "FILE", num_args = 1..)]
    pub from_file: Vec<PathBuf>,
    /// The time to judge the files at [default: the snapshot's, else the file's, else the present]
    #[arg(long, env = "CAPI_STATUS_NOW", value_name = "TIME", requires = "from_file")]
    pub now: Option<Timestamp>,
}

impl FileArguments {
    pub fn open(&self, diagnosis: &DiagnosisArguments) -> Result<Source> {
        files::open(
            &self.from_file,
            &Decoder::new(diagnosis.table()?),
            files::Options { now: self.now, stuck_after: diagnosis.stuck_after },
        )
    }
}

#[derive(Args)]
#[command(next_help_heading = "Diagnosis")]
pub struct DiagnosisArguments {
    /// How long a blocker may last before it counts as stuck [default: the snapshot's, else 15m]
    #[arg(long, env = "CAPI_STATUS_STUCK_AFTER", value_name = "DURATION", value_parser = duration)]
    stuck_after: Option<SignedDuration>,
    /// Entries to add to the provider table
    #[arg(long, env = "CAPI_STATUS_PROVIDERS", value_name = "FILE")]
    pub providers: Option<PathBuf>,
}

impl DiagnosisArguments {
    pub fn settings(&self) -> Settings {
        Settings { stuck_after: self.stuck_after.unwrap_or(Settings::STUCK_AFTER), ..Settings::default() }
    }

    pub fn table(&self) -> Result<Arc<ProviderTable>> {
        let built_in = ProviderTable::built_in();
        let Some(path) = &self.providers else { return Ok(built_in) };
        let read = || {
            Ok::<_, anyhow::Error>(built_in.extended(&encoding_rs::UTF_8.decode(&std::fs::read(path)?).0)?)
        };
        Ok(Arc::new(read().with_context(|| format!("cannot read the provider table {}", path.display()))?))
    }
}

/// A duration as kubectl writes it.
pub fn duration(text: &str) -> Result<SignedDuration, &'static str> {
    duration::parse(text).ok_or("write a duration with its unit, such as 90s, 15m or 1h30m")
}
