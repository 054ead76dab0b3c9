//! The client of a running service, and the token that it sends.

use std::{net::IpAddr, path::PathBuf, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use axum::body::Body;
use clap::Args;
use http::{HeaderValue, Request, Response, header};
use kube::{
    client::{ConfigExt, middleware::AuthLayer},
    config::KubeConfigOptions,
};
use reqwest::{Certificate, Url, redirect};
use tower::{BoxError, Layer, ServiceExt};

use crate::{api::limits, cli::sources::KubeArguments};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A connection that has missed a keep-alive by this much is taken as dead.
const SILENCE: Duration = limits::KEEP_ALIVE.saturating_add(Duration::from_secs(10));

#[derive(Args)]
#[command(next_help_heading = "Service")]
pub struct ServiceArguments {
    /// Ask this capi-status service, instead of reading the cluster
    #[arg(long, value_parser = url, conflicts_with_all = ["stuck_after", "providers"])]
    pub url: Option<Url>,
    /// Send the token in this file, read again for each request [default: $CAPI_STATUS_TOKEN]
    #[arg(long, value_name = "FILE", requires = "url")]
    token_file: Option<PathBuf>,
    /// Send the kubeconfig's token, with which the service could act as you
    #[arg(long, requires = "url", conflicts_with = "token_file")]
    send_kubeconfig_token: bool,
    /// Send the token even over plain http to another host
    #[arg(long, requires = "url")]
    allow_plain_http: bool,
    /// Trust only the PEM certificates in this file [default: the system's]
    #[arg(long, value_name = "FILE", requires = "url")]
    ca_file: Option<PathBuf>,
}

fn url(text: &str) -> Result<Url, &'static str> {
    let is_root = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && !url.authority().contains('@')
            && url.query().or(url.fragment()).is_none()
    };
    let url = Url::parse(&format!("{}/", text.trim_end_matches('/'))).ok().filter(is_root);
    url.ok_or("write the service's address alone, such as https://capi-status.example.com")
}

pub struct ServiceClient {
    client: reqwest::Client,
    url: Url,
    token: Option<Token>,
}

/// A long wait outlasts a token, so each request gets the current one.
enum Token {
    Given(String),
    File(PathBuf),
    Kubeconfig(AuthLayer),
}

impl ServiceClient {
    pub async fn new(url: &Url, arguments: &ServiceArguments, kube: &KubeArguments) -> Result<Self> {
        let token = match &arguments.token_file {
            Some(path) => Some(Token::File(path.clone())),
            None if arguments.send_kubeconfig_token => Some(Token::of_kubeconfig(kube).await?),
            None => {
                std::env::var("CAPI_STATUS_TOKEN").ok().filter(|token| !token.is_empty()).map(Token::Given)
            }
        };
        let is_plain = url.scheme() == "http";
        ensure!(
            token.is_none() || !is_plain || is_loopback(url) || arguments.allow_plain_http,
            "the token would travel to {url} unencrypted; use https, or pass --allow-plain-http"
        );
        let mut client = reqwest::Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(SILENCE);
        if is_loopback(url) {
            client = client.no_proxy();
        }
        if let Some(path) = &arguments.ca_file {
            let pem = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            let certificates = Certificate::from_pem_bundle(&pem).unwrap_or_default();
            ensure!(!certificates.is_empty(), "{} has no PEM certificate; check --ca-file", path.display());
            client = client.tls_certs_only(certificates);
        } else if is_plain {
            // Loading the system's certificates takes longer than the request.
            client = client.tls_certs_only([]);
        }
        Ok(Self {
            client: client.build().context("cannot set up TLS; try --ca-file")?,
            url: url.clone(),
            token,
        })
    }

    /// Ends with a slash.
    pub fn root(&self) -> &str {
        self.url.as_str()
    }

    pub async fn get(&self, path: &str, media_type: &'static str) -> Result<Response<Body>> {
        let url = format!("{}{}", self.root(), path.trim_start_matches('/'));
        let mut request = self.client.get(url).header(header::ACCEPT, media_type);
        if let Some(token) = &self.token {
            request = request.header(header::AUTHORIZATION, token.header().await?);
        }
        let response = request.send().await.map_err(|error| {
            let cause = anyhow::Error::from(error).root_cause().to_string();
            let flag = if cause.contains("certificate") { "--ca-file" } else { "--url" };
            anyhow!("cannot reach the service at {}: {cause}; check {flag}", self.url)
        })?;
        Ok(Response::from(response).map(Body::new))
    }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

impl Token {
    async fn of_kubeconfig(kube: &KubeArguments) -> Result<Self> {
        let options = KubeConfigOptions { context: kube.context.clone(), ..KubeConfigOptions::default() };
        let config = kube::Config::from_custom_kubeconfig(kube.read()?, &options).await;
        let layer = config.context("cannot use the kubeconfig; check --context")?.auth_layer();
        let layer = layer.context("cannot use the kubeconfig's credentials")?;
        layer.map(Self::Kubeconfig).context(NO_TOKEN)
    }

    async fn header(&self) -> Result<HeaderValue> {
        let token = match self {
            Self::Given(token) => token.clone(),
            Self::File(path) => std::fs::read_to_string(path)
                .with_context(|| format!("cannot read the token file {}", path.display()))?,
            Self::Kubeconfig(layer) => {
                // kube shows its token only to a service below its layer.
                let echo = tower::service_fn(|request: Request<Body>| async move {
                    Ok::<_, BoxError>(Response::new(request.headers().get(header::AUTHORIZATION).cloned()))
                });
                let sent = layer.layer(echo).oneshot(Request::new(Body::empty())).await;
                let sent =
                    sent.map_err(|error| anyhow!("cannot get the kubeconfig's token: {error}"))?.into_body();
                sent.as_ref()
                    .and_then(|it| it.to_str().ok()?.strip_prefix("Bearer "))
                    .context(NO_TOKEN)?
                    .into()
            }
        };
        let mut value = HeaderValue::try_from(format!("Bearer {}", token.trim()))
            .context("the token is not one line of text")?;
        value.set_sensitive(true);
        Ok(value)
    }
}

const NO_TOKEN: &str =
    "the kubeconfig's user has no token; make one with: kubectl create token SERVICE_ACCOUNT";
