//! The kubeconfig's `oidc` auth-provider: an ID token, and a refresh token that gets the next one.
//!
//! kube's own ignores the issuer's certificate authority, needs a client secret, and does not save the new tokens.
//! Many issuers take each refresh token only once, so not saving them would log the user out of kubectl.

use std::{
    collections::HashMap,
    fs::{self, File},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use http::header::CONTENT_TYPE;
use jiff::Timestamp;
use kube::config::Kubeconfig;
use reqwest::{Certificate, Client, RequestBuilder};
use serde_json::Value;

use super::{
    credentials::{Credential, bearer},
    kubeconfig::{User, inline_or_file},
    proxy,
};

const DEADLINE: Duration = Duration::from_secs(20);
const ISSUER: &str = "idp-issuer-url";
const ID_TOKEN: &str = "id-token";
const REFRESH_TOKEN: &str = "refresh-token";

type Settings = HashMap<String, String>;

pub struct Oidc {
    user: String,
    file: PathBuf,
    settings: Settings,
    /// As we last saw them in the file. They differ from `settings` only if we cannot write it.
    saved: Settings,
    /// The ID token that is in use.
    given: Option<String>,
}

impl Oidc {
    pub fn of(user: &User) -> Option<Self> {
        let settings =
            user.entry.auth_provider.as_ref().filter(|provider| provider.name == "oidc")?.config.clone();
        Some(Self {
            user: user.name.clone(),
            file: user.file.clone(),
            saved: settings.clone(),
            settings,
            given: None,
        })
    }

    /// An ID token other than the last one given.
    pub async fn credential(&mut self) -> Result<Credential> {
        // kubectl may have renewed the tokens meanwhile, and so used up our refresh token.
        let in_file =
            Kubeconfig::read_from(&self.file).ok().and_then(|mut file| self.settings_in(&mut file).cloned());
        if let Some(settings) = in_file.filter(|settings| *settings != self.saved) {
            (self.saved, self.settings) = (settings.clone(), settings);
        }
        let is_fit = |token: &&str| {
            Some(*token) != self.given.as_deref() && expiry(token).is_none_or(|time| time > Timestamp::now())
        };
        let token = match self.get(ID_TOKEN).filter(is_fit) {
            Some(token) => token.to_owned(),
            None => self
                .refresh()
                .await
                .map_err(|error| anyhow!("cannot renew the OIDC token: {error:#}; log in again"))?,
        };
        self.given = Some(token.clone());
        Ok(Credential {
            authorization: Some(bearer(&token)?),
            expires: expiry(&token),
            ..Credential::default()
        })
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.settings.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// `None` if the file no longer has our user with the same issuer and client.
    fn settings_in<'a>(&self, file: &'a mut Kubeconfig) -> Option<&'a mut Settings> {
        let user = file.auth_infos.iter_mut().find(|user| user.name == self.user)?;
        let settings = &mut user.auth_info.as_mut()?.auth_provider.as_mut()?.config;
        [ISSUER, "client-id"]
            .iter()
            .all(|name| settings.get(*name) == self.settings.get(*name))
            .then_some(settings)
    }

    async fn refresh(&mut self) -> Result<String> {
        let answer = self.ask_issuer().await?;
        let token = answer["id_token"].as_str().context("the issuer gives no ID token")?;
        self.settings.insert(ID_TOKEN.into(), token.into());
        if let Some(next) = answer["refresh_token"].as_str().filter(|next| !next.is_empty()) {
            self.settings.insert(REFRESH_TOKEN.into(), next.into());
        }
        match self.save() {
            Ok(()) => self.saved = self.settings.clone(),
            Err(error) => {
                tracing::warn!("cannot save the new OIDC tokens in {}: {error}", self.file.display())
            }
        }
        Ok(token.into())
    }

    async fn ask_issuer(&self) -> Result<Value> {
        let required = |name| self.get(name).with_context(|| format!("the kubeconfig has no {name}"));
        let (refresh_token, id, issuer) =
            (required(REFRESH_TOKEN)?, required("client-id")?, required(ISSUER)?);
        let client = self.client(issuer)?;
        let discovery = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        let metadata = json(client.get(discovery)).await?;
        let endpoint = metadata["token_endpoint"].as_str().context("the issuer names no token endpoint")?;

        let post = |more: &[(&str, Option<&str>)]| {
            let grant = [("grant_type", Some("refresh_token")), ("refresh_token", Some(refresh_token))];
            let form = serde_urlencoded::to_string([&grant, more].concat()).expect("pairs of text encode");
            client.post(endpoint).header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form)
        };
        // Issuers want the client's secret either in a header or in the form. kubectl tries them in this order.
        let secret = self.get("client-secret");
        if secret.is_some()
            && let Ok(answer) = json(post(&[]).basic_auth(id, secret)).await
        {
            return Ok(answer);
        }
        json(post(&[("client_id", Some(id)), ("client_secret", secret)])).await
    }

    fn client(&self, issuer: &str) -> Result<Client> {
        let mut builder = Client::builder().timeout(DEADLINE);
        if proxy::choose(&issuer.parse()?, None, |name| std::env::var(name).ok())?.is_none() {
            builder = builder.no_proxy();
        }
        let name = "idp-certificate-authority";
        if let Some(pem) = inline_or_file(name, self.get(&format!("{name}-data")), self.get(name))? {
            builder = builder.tls_certs_only(Certificate::from_pem_bundle(&pem)?);
        }
        Ok(builder.build()?)
    }

    /// Rewrites the file in place, under the lock file that kubectl uses.
    fn save(&self) -> Result<()> {
        let lock = self.file.with_added_extension("lock");
        File::create_new(&lock)?;
        let rewrite = || {
            let mut file =
                Kubeconfig::from_yaml(&fs::read_to_string(&self.file)?).ok().context("it is not valid")?;
            *self.settings_in(&mut file).context("its user has changed")? = self.settings.clone();
            Ok(fs::write(&self.file, serde_saphyr::to_string(&file)?)?)
        };
        let written = rewrite();
        fs::remove_file(lock)?;
        written
    }
}

/// The body of a refusal is not quoted, since it can repeat the request.
async fn json(request: RequestBuilder) -> Result<Value> {
    let response = request.send().await?;
    ensure!(response.status().is_success(), "the issuer answers {}", response.status());
    serde_json::from_slice(&response.bytes().await?).ok().context("the issuer's answer is not JSON")
}

fn expiry(token: &str) -> Option<Timestamp> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
    Timestamp::from_second(serde_json::from_slice::<Value>(&claims).ok()?["exp"].as_f64()? as i64).ok()
}
