//! Gets the user's credential once, and again only when it has expired or is refused.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use futures::{FutureExt, TryFutureExt, future::BoxFuture};
use http::{HeaderValue, Request, Response, StatusCode, header::AUTHORIZATION};
use jiff::{SignedDuration, Timestamp};
use kube::{
    Config,
    client::{ConfigExt, middleware::AuthLayer},
    config::AuthInfo,
};
use tokio::{sync::Mutex, task::spawn_blocking, time::Instant};
use tower::{BoxError, Layer, ServiceExt};

use super::{
    exec,
    kubeconfig::{User, inline_or_file},
    oidc::Oidc,
    tls::Identity,
};

/// The kubelet replaces a Pod's token long before the old one is refused.
const TOKEN_FILE_LIFETIME: SignedDuration = SignedDuration::from_mins(1);
/// Between renewals that do not help, since each can open a browser. The pause doubles.
const FIRST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Credential {
    pub authorization: Option<HeaderValue>,
    pub(super) identity: Option<Identity>,
    pub(super) expires: Option<Timestamp>,
    pub(super) was_accepted: AtomicBool,
}

pub fn bearer(token: &str) -> Result<HeaderValue> {
    let mut value = HeaderValue::try_from(format!("Bearer {}", token.trim()))
        .context("the token is not one line of text")?;
    value.set_sensitive(true);
    Ok(value)
}

/// Why there is no credential to send. It quotes none.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot use the kubeconfig's credentials: {0}")]
pub struct CredentialError(String);

impl From<anyhow::Error> for CredentialError {
    fn from(error: anyhow::Error) -> Self {
        Self(format!("{error:#}"))
    }
}

pub struct Credentials(Arc<Mutex<State>>);

struct State {
    issuer: Issuer,
    credential: Arc<Credential>,
    /// Why the latest renewal failed.
    failure: Option<CredentialError>,
    pause: Duration,
    renewed: Instant,
}

impl Credentials {
    pub async fn load(user: User) -> Result<Self, CredentialError> {
        let mut issuer = Issuer { oidc: Oidc::of(&user), entry: user.entry };
        let credential = Arc::new(issuer.issue().await?);
        let state =
            State { issuer, credential, failure: None, pause: Duration::ZERO, renewed: Instant::now() };
        Ok(Self(Arc::new(Mutex::new(state))))
    }

    /// If an expired one cannot be renewed, it is still given, and the server decides.
    pub(super) async fn current(&self) -> Arc<Credential> {
        self.renew_if(|credential| credential.expires.is_some_and(|time| time <= Timestamp::now())).await.0
    }

    /// Sends a request with the current credential and, if that is refused, with a new one.
    pub async fn send<F, B, E>(&self, send: impl Fn(Arc<Credential>) -> F) -> Result<Response<B>, E>
    where
        F: Future<Output = Result<Response<B>, E>>,
        E: From<CredentialError>,
    {
        let (mut credential, mut is_retry) = (self.current().await, false);
        loop {
            let response = send(credential.clone()).await?;
            let is_refused = response.status() == StatusCode::UNAUTHORIZED;
            if !is_refused && !response.status().is_server_error() {
                credential.was_accepted.store(true, Relaxed);
            }
            if !is_refused || is_retry {
                return Ok(response);
            }
            // Of the requests that are refused together, only the first still finds that credential current.
            let (next, failure) = self.renew_if(|current| Arc::ptr_eq(current, &credential)).await;
            if next.authorization == credential.authorization && next.identity == credential.identity {
                return failure.map_or(Ok(response), |failure| Err(failure.into()));
            }
            (credential, is_retry) = (next, true);
        }
    }

    async fn renew_if(
        &self,
        is_unfit: impl FnOnce(&Arc<Credential>) -> bool,
    ) -> (Arc<Credential>, Option<CredentialError>) {
        let mut state = self.0.clone().lock_owned().await;
        if is_unfit(&state.credential) && (state.has_helped() || state.renewed.elapsed() >= state.pause) {
            // A login in a browser outlasts the deadline of the request that started it, and must not start again.
            let renewal = tokio::spawn(async move {
                state.renew().await;
                state
            });
            state = renewal.await.expect("a renewal does not panic");
        }
        (state.credential.clone(), state.failure.clone())
    }
}

impl State {
    /// Whether the latest renewal gave a credential that worked.
    fn has_helped(&self) -> bool {
        self.failure.is_none() && self.credential.was_accepted.load(Relaxed)
    }

    async fn renew(&mut self) {
        self.pause =
            if self.has_helped() { FIRST_PAUSE } else { (2 * self.pause).clamp(FIRST_PAUSE, LONGEST_PAUSE) };
        match self.issuer.issue().await {
            Ok(credential) => (self.credential, self.failure) = (Arc::new(credential), None),
            Err(error) => self.failure = Some(error.into()),
        }
        self.renewed = Instant::now();
    }
}

/// Where credentials come from.
struct Issuer {
    entry: AuthInfo,
    oidc: Option<Oidc>,
}

impl Issuer {
    /// The order is kubectl's: a token file beats an inline token, and a plugin runs only if there is nothing else.
    async fn issue(&mut self) -> Result<Credential> {
        let (entry, identity) = (&self.entry, identity(&self.entry)?);
        let from_file = entry.token_file.as_ref().map(|path| {
            std::fs::read_to_string(path).with_context(|| format!("cannot read the tokenFile {path}"))
        });
        let credential = match (&mut self.oidc, from_file) {
            (Some(oidc), _) => oidc.credential().await?,
            (None, Some(token)) if token.is_ok() || entry.token.is_none() => {
                let expires = Some(Timestamp::now() + TOKEN_FILE_LIFETIME);
                Credential { authorization: Some(bearer(&token?)?), expires, ..Credential::default() }
            }
            _ => Credential { authorization: inline_authorization(entry).await?, ..Credential::default() },
        };
        let credential = match entry.exec.clone() {
            Some(plugin) if credential.authorization.is_none() && identity.is_none() => {
                spawn_blocking(move || exec::run(&plugin)).await??
            }
            _ => Credential { identity, ..credential },
        };
        // If it has expired already, a clock is wrong. Renewing it for each request would not help.
        Ok(Credential { expires: credential.expires.filter(|time| *time > Timestamp::now()), ..credential })
    }
}

fn identity(entry: &AuthInfo) -> Result<Option<Identity>> {
    // The key's type shows its text only to serde.
    let fields = serde_json::to_value(entry)?;
    let read =
        |name: &str| inline_or_file(name, fields[format!("{name}-data")].as_str(), fields[name].as_str());
    let Some(certificate) = read("client-certificate")? else { return Ok(None) };
    let Some(key) = read("client-key")? else { bail!("the client-certificate has no client-key") };
    Ok(Some(Identity { certificate, key }))
}

/// The header for an inline token, a password or an older auth-provider.
async fn inline_authorization(entry: &AuthInfo) -> Result<Option<HeaderValue>> {
    // kube would panic on a token that is no valid header.
    if let Some(token) = serde_json::to_value(entry)?["token"].as_str() {
        return bearer(token).map(Some);
    }
    let mut config = Config::new(Default::default());
    config.auth_info = AuthInfo { token_file: None, exec: None, ..entry.clone() };
    let Some(layer) = config.auth_layer()? else { return Ok(None) };
    header_of(layer).await
}

/// kube shows the header only to a service below its layer. Boxed, since the compiler cannot otherwise tell that the future is `Send`.
fn header_of(layer: AuthLayer) -> BoxFuture<'static, Result<Option<HeaderValue>>> {
    let echo = tower::service_fn(|request: Request<String>| {
        std::future::ready(Ok::<_, BoxError>(Response::new(request.headers().get(AUTHORIZATION).cloned())))
    });
    layer
        .layer(echo)
        .oneshot(Request::default())
        .map_ok(Response::into_body)
        .map_err(|error| anyhow!(error))
        .boxed()
}
