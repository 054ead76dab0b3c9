//! Chooses credentials as kubectl does, and builds the client.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result, bail};
use kube::{
    Client, Config,
    config::{KubeConfigOptions, Kubeconfig},
};

use super::retry_after::honour_retry_after;

/// A client, and what messages and defaults need to know of its configuration.
#[derive(Clone)]
pub struct Connection {
    pub client: Client,
    /// The API server's address.
    pub server: String,
    /// The context's namespace, or the Pod's.
    pub namespace: String,
}

/// Uses the given kubeconfig, else `$KUBECONFIG` or `~/.kube/config`, else the Pod's service account.
pub async fn connect(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Connection> {
    let options = KubeConfigOptions { context: context.map(String::from), ..KubeConfigOptions::default() };
    let in_pod =
        std::env::var_os("KUBERNETES_SERVICE_HOST").is_some() && std::env::var_os("KUBECONFIG").is_none();
    let mut config = match kubeconfig.map_or_else(Kubeconfig::read, Kubeconfig::read_from) {
        Ok(file) => Config::from_custom_kubeconfig(file, &options)
            .await
            .context("cannot use the kubeconfig; check --context")?,
        Err(_) if in_pod && kubeconfig.is_none() && context.is_none() => {
            Config::incluster().context("cannot use the Pod's service account; mount its token")?
        }
        // The parser's own error quotes the file, which holds credentials.
        Err(kube::config::KubeconfigError::Parse(_)) => {
            bail!("the kubeconfig is not valid; check it with: kubectl config view")
        }
        Err(error) => bail!(
            "no kubeconfig: {error}; set KUBECONFIG or pass --kubeconfig, or use --from-file, or try: capi-status serve --demo"
        ),
    };
    // The library would retry for minutes unseen, while we show the last state as current.
    config.default_retry = false;
    config.connect_timeout = Some(Duration::from_secs(5));
    let (server, namespace) = (config.cluster_url.to_string(), config.default_namespace.clone());
    // Building a client runs the kubeconfig's exec plugin, which blocks.
    let client = tokio::task::spawn_blocking(|| Client::try_from(config))
        .await?
        .context("cannot use the kubeconfig's credentials")?;
    Ok(Connection {
        client: honour_retry_after(client),
        server: server.trim_end_matches('/').into(),
        namespace,
    })
}
