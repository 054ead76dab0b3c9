//! The client of a running service, and the token that it sends.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use axum::body::Body;
use clap::Args;
use http::{HeaderValue, Response, header};
use reqwest::{Certificate, Url, redirect};

use crate::{
    api::limits,
    cli::sources::KubeArguments,
    source::kubernetes::{Credentials, Profile, bearer, is_loopback},
};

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
    Kubeconfig(Credentials),
}

impl ServiceClient {
    pub async fn new(url: &Url, arguments: &ServiceArguments, kube: &KubeArguments) -> Result<Self> {
        let token = match &arguments.token_file {
            Some(path) => Some(Token::File(path.clone())),
            None if arguments.send_kubeconfig_token => {
                let profile = Profile::find(kube.kubeconfig.as_deref(), kube.context.as_deref())?;
                Some(Token::Kubeconfig(Credentials::load(profile.user).await?))
            }
            None => {
                std::env::var("CAPI_STATUS_TOKEN").ok().filter(|token| !token.is_empty()).map(Token::Given)
            }
        };
        let is_local = url.host_str().is_some_and(is_loopback);
        let is_plain = url.scheme() == "http";
        ensure!(
            token.is_none() || !is_plain || is_local || arguments.allow_plain_http,
            "the token would travel to {url} unencrypted; use https, or pass --allow-plain-http"
        );
        let mut client = reqwest::Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(SILENCE);
        if is_local {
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
        let token = match &self.token {
            None => None,
            Some(Token::Given(token)) => Some(token.clone()),
            Some(Token::File(path)) => Some(
                std::fs::read_to_string(path)
                    .with_context(|| format!("cannot read the token file {}", path.display()))?,
            ),
            Some(Token::Kubeconfig(credentials)) => {
                let sending = credentials.send(|credential| async move {
                    let header =
                        credential.authorization.clone().filter(|it| it.as_bytes().starts_with(b"Bearer "));
                    self.send(path, media_type, Some(header.context(NO_TOKEN)?)).await
                });
                return sending.await;
            }
        };
        self.send(path, media_type, token.as_deref().map(bearer).transpose()?).await
    }

    async fn send(
        &self,
        path: &str,
        media_type: &str,
        authorization: Option<HeaderValue>,
    ) -> Result<Response<Body>> {
        let url = format!("{}{}", self.root(), path.trim_start_matches('/'));
        let mut request = self.client.get(url).header(header::ACCEPT, media_type);
        if let Some(value) = authorization {
            request = request.header(header::AUTHORIZATION, value);
        }
        let response = request.send().await.map_err(|error| {
            let cause = anyhow::Error::from(error).root_cause().to_string();
            let flag = if cause.contains("certificate") { "--ca-file" } else { "--url" };
            anyhow!("cannot reach the service at {}: {cause}; check {flag}", self.url)
        })?;
        Ok(Response::from(response).map(Body::new))
    }
}

const NO_TOKEN: &str =
    "the kubeconfig's user has no token; make one with: kubectl create token SERVICE_ACCOUNT";
