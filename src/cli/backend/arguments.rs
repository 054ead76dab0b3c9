//! Chooses between a service, the kubeconfig and files.

use std::path::Path;

use anyhow::Result;
use clap::{ArgGroup, Args};

use super::{
    Backend, Transport,
    client::{ServiceArguments, ServiceClient},
    local::{DirectSource, LocalFleet},
};
use crate::cli::{
    WrongUsage,
    cluster_flags::ClusterFlags,
    logging::{self, LogFormat},
    names::{Namespaces, ObjectName},
    sources::{DiagnosisArguments, FileArguments, KubeArguments},
    terminal,
};

/// A service, or the kubeconfig's cluster.
#[derive(Args)]
pub struct LiveArguments {
    #[command(flatten)]
    service: ServiceArguments,
    #[command(flatten)]
    kube: KubeArguments,
    #[command(flatten)]
    diagnosis: DiagnosisArguments,
}

/// One of those, or files.
#[derive(Args)]
#[command(group(ArgGroup::new("origin").args(["url", "from_file"])))]
pub struct SourceArguments {
    #[command(flatten)]
    live: LiveArguments,
    #[command(flatten)]
    files: FileArguments,
}

/// What a command will ask, so that no more is read from a cluster than it needs.
#[derive(Default)]
pub struct ReadScope<'a> {
    pub only_cluster: Option<&'a str>,
    pub workloads: bool,
    pub logs: bool,
}

impl LiveArguments {
    pub fn is_direct(&self) -> bool {
        self.service.url.is_none()
    }

    pub async fn open(&self, namespaces: &Namespaces, scope: ReadScope<'_>) -> Result<Backend> {
        let Namespaces { namespace, all_namespaces } = namespaces;
        if let Some(url) = &self.service.url {
            let service = ServiceClient::new(url, &self.service, &self.kube).await?;
            let namespace = match namespace {
                None if !all_namespaces => Some(self.context_namespace()?),
                given => given.clone(),
            };
            return Ok(Backend { transport: Transport::Service(service), namespace, flags: self.flags() });
        }
        // Logging is off, since the answer itself reports what could not be read.
        logging::init(LogFormat::Text, "off");
        let connection = self.kube.connect().await?;
        let namespace = namespace.clone().or_else(|| (!all_namespaces).then(|| connection.namespace.clone()));
        let direct = DirectSource {
            connection,
            table: self.diagnosis.table()?,
            stuck_after: self.diagnosis.settings().stuck_after,
            only_cluster: scope.only_cluster.map(Into::into),
            inspect_workloads: scope.workloads,
            read_logs: scope.logs,
            namespace: namespace.as_deref().map(Into::into),
        };
        Ok(Backend { transport: Transport::Local(direct.start().await?), namespace, flags: self.flags() })
    }

    fn flags(&self) -> ClusterFlags {
        ClusterFlags::new(&self.kube, self.service.url.as_ref().map(|url| url.as_str()))
    }

    /// Reads only the kubeconfig file, so no credential plugin is run.
    fn context_namespace(&self) -> Result<String> {
        let file = match self.kube.read() {
            Err(_) if self.kube.kubeconfig.is_none() && self.kube.context.is_none() => Default::default(),
            other => other?,
        };
        let name = self.kube.context.as_ref().or(file.current_context.as_ref());
        let context = file.contexts.iter().find(|context| Some(&context.name) == name);
        if let Some(name) = &self.kube.context
            && context.is_none()
        {
            anyhow::bail!("the kubeconfig has no context {name}; check --context");
        }
        let namespace = context.and_then(|named| named.context.as_ref()?.namespace.clone());
        Ok(namespace.filter(|namespace| !namespace.is_empty()).unwrap_or_else(|| "default".into()))
    }
}

impl SourceArguments {
    pub fn is_direct(&self) -> bool {
        self.live.is_direct() && self.files.from_file.is_empty()
    }

    pub async fn open(&self, namespaces: &Namespaces, scope: ReadScope<'_>) -> Result<Backend> {
        if self.files.from_file.is_empty() {
            return self.live.open(namespaces, scope).await;
        }
        terminal::tell_warnings();
        let local = LocalFleet::new(self.files.open(&self.live.diagnosis)?, None);
        Ok(Backend {
            transport: Transport::Local(local),
            namespace: namespaces.namespace.clone(),
            flags: self.live.flags(),
        })
    }

    /// `--from-file` takes several values, so in `--from-file dump.yaml prod` it has taken the name too.
    pub fn reclaim_target(&mut self, given: Option<ObjectName>) -> Result<Option<ObjectName>> {
        let (None, [_, .., last]) = (&given, &self.files.from_file[..]) else { return Ok(given) };
        let text = last.to_string_lossy();
        let Ok(target) = text.parse::<ObjectName>() else { return Ok(None) };
        let is_file = last.exists();
        if is_manifest(last) || (is_file && text.contains('/')) {
            return Ok(None);
        }
        if is_file {
            let message = format!(
                "{text} can be a file or a Cluster; write ./{text}, or put the name before --from-file"
            );
            return Err(WrongUsage(message).into());
        }
        self.files.from_file.pop();
        Ok(Some(target))
    }
}

fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|ending| {
        ["yaml", "yml", "json", "gz", "log"].iter().any(|it| ending.eq_ignore_ascii_case(it))
    })
}
