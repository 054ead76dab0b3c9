//! `capi-status serve`

use std::{
    net::{SocketAddr, ToSocketAddrs},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use axum::http::{HeaderValue, Uri};
use clap::{Args, ValueEnum};
use tokio::{
    net::{TcpListener, TcpSocket},
    signal::unix::{SignalKind, signal},
};

use super::{
    WrongUsage,
    logging::{self, LogFormat},
    sources::{DiagnosisArguments, FileArguments, KubeArguments},
};
use crate::{
    api::{self, Api, BrowserPolicy, ClusterMetrics, Tls, limits},
    domain::{
        answer::command,
        object::{Text, decode::Decoder},
    },
    fleet::{Fleet, ReadLimits, Visible},
    service::{Reviewer, Service},
    source::{Source, demo, kubernetes},
};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Auth {
    /// Everyone who can connect sees everything
    None,
    /// Callers send a Kubernetes token, and see what its RBAC allows
    Kubernetes,
}

#[derive(Args)]
pub struct Arguments {
    /// The address to listen on. Any but loopback needs --auth
    #[arg(long, env = "CAPI_STATUS_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:8080", value_parser = address)]
    listen: SocketAddr,
    /// Serve a small recorded fleet; no cluster is needed
    #[arg(long, env = "CAPI_STATUS_DEMO", conflicts_with_all = ["from_file", "namespaces"])]
    demo: bool,
    /// Watch clusters only in this namespace; repeat it for more [default: all]
    #[arg(
        long = "namespace",
        short,
        env = "CAPI_STATUS_NAMESPACES",
        value_name = "NAMESPACE",
        value_delimiter = ',',
        conflicts_with = "from_file"
    )]
    namespaces: Vec<String>,
    /// Read nothing outside those namespaces, so that Roles are enough. Controllers and cluster-scoped identities are then not seen
    #[arg(long, env = "CAPI_STATUS_NAMESPACED_ONLY", requires = "namespaces")]
    namespaced_only: bool,
    /// Do not look up whether the Secrets that a deletion depends on exist
    #[arg(long, env = "CAPI_STATUS_NO_CREDENTIAL_CHECKS")]
    no_credential_checks: bool,
    /// For a drain, a volume wait or a Node that has not joined, read the cluster's kubeconfig Secret and list what holds it in the workload cluster
    #[arg(long, env = "CAPI_STATUS_INSPECT_WORKLOADS", conflicts_with = "from_file")]
    inspect_workloads: bool,
    /// For an object that gives no reason, look for one in its controller's log
    #[arg(long, env = "CAPI_STATUS_READ_LOGS", conflicts_with = "from_file")]
    read_logs: bool,
    /// The format of the log
    #[arg(long, env = "CAPI_STATUS_LOG_FORMAT", value_name = "FORMAT", default_value = "auto")]
    log_format: LogFormat,
    #[command(flatten)]
    access: AccessArguments,
    #[command(flatten)]
    admin: AdminArguments,
    #[command(flatten)]
    diagnosis: DiagnosisArguments,
    #[command(flatten)]
    kube: KubeArguments,
    #[command(flatten)]
    files: FileArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Access")]
struct AccessArguments {
    /// Who may read [default: none, on loopback only]
    #[arg(long, env = "CAPI_STATUS_AUTH", value_name = "MODE")]
    auth: Option<Auth>,
    /// Accept only tokens for this audience; repeat it for more [default: the API server's own]
    #[arg(long = "audience", env = "CAPI_STATUS_AUDIENCES", value_name = "AUDIENCE", value_delimiter = ',')]
    audiences: Vec<String>,
    /// Let web pages of this origin read the service; repeat it for more
    #[arg(long = "cors-origin", env = "CAPI_STATUS_CORS_ORIGINS", value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    cors_origins: Vec<HeaderValue>,
    /// Without access control, and for --cluster-metrics, also answer requests for this host name; repeat it for more
    #[arg(long = "allow-host", env = "CAPI_STATUS_ALLOW_HOSTS", value_name = "NAME", value_delimiter = ',')]
    allowed_hosts: Vec<String>,
    /// Serve TLS with this PEM certificate chain, reloaded when it changes
    #[arg(long, env = "CAPI_STATUS_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's PEM key
    #[arg(long, env = "CAPI_STATUS_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// The most connections at once
    #[arg(long, env = "CAPI_STATUS_MAX_CONNECTIONS", value_name = "COUNT", default_value_t = limits::CONNECTIONS as u32)]
    max_connections: u32,
    /// The most streams and waits that one caller may have open [default: 1000, or 20000 without access control]
    #[arg(long, env = "CAPI_STATUS_MAX_STREAMS_PER_CALLER", value_name = "COUNT")]
    max_streams_per_caller: Option<usize>,
}

#[derive(Args)]
#[command(next_help_heading = "Probes and metrics")]
struct AdminArguments {
    /// Also serve probes and metrics here, in plain HTTP, with no token and outside --max-connections
    #[arg(long, env = "CAPI_STATUS_ADMIN_LISTEN", value_name = "ADDRESS", value_parser = address)]
    admin_listen: Option<SocketAddr>,
    /// On that address, add a series for each cluster that needs attention. Whoever can connect sees their names
    #[arg(long, env = "CAPI_STATUS_CLUSTER_METRICS")]
    cluster_metrics: bool,
    /// Copy this label of each Cluster to its series; repeat it for more. It turns on --cluster-metrics
    #[arg(
        long = "metrics-label",
        env = "CAPI_STATUS_METRICS_LABELS",
        value_name = "KEY",
        value_delimiter = ','
    )]
    metrics_labels: Vec<String>,
}

impl AdminArguments {
    fn cluster_metrics(&self) -> Result<Option<ClusterMetrics>, WrongUsage> {
        let keys: Vec<_> =
            self.metrics_labels.iter().map(|key| key.trim()).filter(|key| !key.is_empty()).collect();
        if !self.cluster_metrics && keys.is_empty() {
            return Ok(None);
        }
        if self.admin_listen.is_none() {
            return Err(WrongUsage(
                "series that name clusters are served only on the admin port; add --admin-listen 127.0.0.1:8081".into(),
            ));
        }
        ClusterMetrics::new(keys).map(Some).map_err(|error| WrongUsage(format!("--metrics-label: {error}")))
    }
}

/// `:8080` means every interface, as it does for Go programs.
fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = if text.starts_with(':') { format!("0.0.0.0{text}") } else { text.into() };
    let addresses = text.to_socket_addrs().into_iter().flatten();
    addresses.min_by_key(SocketAddr::is_ipv6).ok_or("write HOST:PORT, such as 127.0.0.1:8080")
}

fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    let text = text.trim().trim_end_matches('/').to_lowercase();
    let is_origin = text
        .parse::<Uri>()
        .is_ok_and(|uri| uri.scheme().is_some() && uri.path_and_query().is_none_or(|path| path == "/"));
    match text.parse() {
        Ok(origin) if is_origin && !text.contains('*') => Ok(origin),
        _ => Err("write one origin, such as https://portal.example.com"),
    }
}

pub async fn run(arguments: Arguments) -> Result<ExitCode> {
    logging::init(arguments.log_format, "info");
    let Arguments { listen, access, admin, .. } = &arguments;
    let cluster_metrics = admin.cluster_metrics()?;
    ensure!(
        listen.ip().is_loopback() || access.auth.is_some(),
        "{listen} is not a loopback address, so others could read every cluster; \
         pass --auth kubernetes, or --auth none if something else guards it"
    );
    let tls = access
        .tls_cert
        .clone()
        .zip(access.tls_key.clone())
        .map(|(certificate, key)| Tls::load(certificate, key))
        .transpose()?;
    let checks_access = access.auth == Some(Auth::Kubernetes);
    let audiences: Vec<_> = access.audiences.iter().filter(|it| !it.is_empty()).cloned().collect();
    ensure!(checks_access || audiences.is_empty(), "--audience checks nothing without --auth kubernetes");
    // Container runtimes start us with 1,024, and connections would take those that the watches need.
    rlimit::increase_nofile_limit(u64::MAX).context("cannot raise the limit on open files")?;
    let is_live = !arguments.demo && arguments.files.from_file.is_empty();
    let connection = if is_live || checks_access { Some(arguments.kube.connect().await?) } else { None };
    let listener = bind(*listen, "--listen")?;
    let admin_listener = admin.admin_listen.map(|address| bind(address, "--admin-listen")).transpose()?;

    let reviewer = match &connection {
        Some(connection) if checks_access => Some(Reviewer::new(connection.client.clone(), audiences)),
        _ => None,
    };
    let Source { fleet, failure } = arguments.source(if is_live { connection } else { None })?;
    let service = Service::new(fleet.clone(), reviewer, access.max_streams_per_caller);
    let browser = BrowserPolicy { origins: access.cors_origins.clone(), hosts: access.allowed_hosts.clone() };
    let api = Api::new(service.clone(), browser);
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    greet(
        &format!("{}://{}", if tls.is_some() { "https" } else { "http" }, listener.local_addr()?),
        admin_listener.as_ref().map(TcpListener::local_addr).transpose()?,
        arguments.demo,
    );

    if let Some(listener) = admin_listener {
        tokio::spawn(api::serve_admin(api.clone(), api::incoming(listener), cluster_metrics));
    }
    tokio::spawn(log_readiness(fleet));
    let mut server =
        tokio::spawn(api::serve(api, api::incoming(listener), tls, access.max_connections as usize));
    let outcome = tokio::select! {
        _ = terminate.recv() => Ok(ExitCode::SUCCESS),
        _ = interrupt.recv() => Ok(ExitCode::SUCCESS),
        error = failure => Err(error),
        ended = &mut server => anyhow::bail!("the server has stopped: {ended:?}"),
    };
    tracing::info!("shutting down");
    service.shutdown.cancel();
    server.await?;
    outcome
}

impl Arguments {
    fn source(&self, live: Option<kubernetes::Connection>) -> Result<Source> {
        match live {
            Some(connection) => {
                let namespaces = self
                    .namespaces
                    .iter()
                    .filter(|namespace| !namespace.is_empty())
                    .map(|namespace| Text::from(namespace.trim()));
                let limits = ReadLimits {
                    only_cluster: None,
                    namespaces: namespaces.collect(),
                    shared: !self.namespaced_only,
                    secrets: !self.no_credential_checks,
                    logs: self.read_logs,
                    table: self.diagnosis.table()?,
                };
                let kinds = if self.namespaced_only {
                    kubernetes::Kinds::FromDiscovery
                } else {
                    kubernetes::Kinds::FromCrds
                };
                kubernetes::start(
                    connection,
                    kubernetes::Options {
                        limits,
                        kinds,
                        awaits_logs: false,
                        skips_neighbours: false,
                        inspect_workloads: self.inspect_workloads,
                    },
                    self.diagnosis.settings(),
                )
            }
            None if self.demo => {
                demo::start(Decoder::new(self.diagnosis.table()?), self.diagnosis.settings())
            }
            None => self.files.open(&self.diagnosis),
        }
    }
}

/// The default backlog of 128 drops connections when a restarted replica's subscribers all return.
fn bind(address: SocketAddr, flag: &str) -> Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(4096)
    };
    listen().with_context(|| format!("cannot listen on {address}; choose another address with {flag}"))
}

fn greet(url: &str, admin: Option<SocketAddr>, demo: bool) {
    let mut greeting = format!("Listening on {url}\n");
    if let Some(address) = admin {
        greeting += &format!("Probes and metrics on http://{address}\n");
    }
    if demo {
        let query = format!("query={}", demo::QUERY);
        let curl = command(["curl", "-sG", &format!("{url}/graphql"), "--data-urlencode", &query]);
        greeting += &format!("Open it in a browser, or ask why a deletion is stuck:\n  {curl}\n");
    }
    // Standard output may be closed, which must not stop the server.
    let _ = std::io::Write::write_all(&mut std::io::stdout(), greeting.as_bytes());
}

async fn log_readiness(fleet: std::sync::Arc<Fleet>) {
    while fleet.ready().await.is_err() {
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    }
    match fleet.view().summary(None, &Visible::All) {
        Ok(summary) => {
            tracing::info!(clusters = summary.clusters.total, deletions = summary.deletions.total, "ready")
        }
        Err(error) => tracing::warn!("{error}"),
    }
}
