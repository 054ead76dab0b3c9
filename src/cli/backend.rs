//! Every command asks the REST API: a service's over the network, or that of a fleet in this process.

mod arguments;
mod local;
mod service;

use anyhow::{Context, Result, anyhow};
pub use arguments::{Interest, LiveArguments, SourceArguments};
use axum::body::Body;
use http::{Response, StatusCode, header};
use http_body_util::BodyExt;
use jiff::Timestamp;
use local::Local;
use serde::de::DeserializeOwned;
use service::Service;

use super::target::Target;
use crate::{
    api::{Problem, rest::List},
    domain::object::ObjectRef,
    fleet::{self, Code, KindCoverage, MAX_PAGE_SIZE, Page},
};

/// Parameters without a value are left out.
pub type Query<'a> = [(&'a str, Option<&'a str>)];

pub struct Backend {
    transport: Transport,
    /// The namespace to ask about; `None` for all.
    pub namespace: Option<String>,
}

enum Transport {
    Service(Service),
    Local(Local),
}

/// A value, and the JSON that it came as.
pub struct Answer<T> {
    pub value: T,
    pub json: String,
}

impl<T> Answer<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Answer<U> {
        Answer { value: change(self.value), json: self.json }
    }
}

/// The class of a refusal. `None` if the API was not reached.
pub fn code(error: &anyhow::Error) -> Option<Code> {
    error.downcast_ref::<fleet::Error>().map(|error| error.code)
}

impl Backend {
    pub fn is_service(&self) -> bool {
        matches!(self.transport, Transport::Service(_))
    }

    /// What the API's relative links start with.
    pub fn root(&self) -> &str {
        match &self.transport {
            Transport::Service(service) => service.root(),
            Transport::Local(_) => "",
        }
    }

    /// The time that files are judged at. `None` for a live source.
    pub fn time_of_files(&self) -> Option<Timestamp> {
        let Transport::Local(local) = &self.transport else { return None };
        local.direct.is_none().then(|| local.fleet.now())
    }

    /// Moves on to another namespace, or to all.
    pub async fn turn_to(&mut self, namespace: Option<String>) -> Result<()> {
        if let Transport::Local(local) = &mut self.transport {
            local.turn_to(namespace.as_deref()).await?;
        }
        self.namespace = namespace;
        Ok(())
    }

    /// The body of a successful answer of this media type. The path starts after `/api/v1/`.
    pub async fn open(&self, path: &str, query: &Query<'_>, media_type: &'static str) -> Result<Body> {
        let mut url = reqwest::Url::parse(&format!("http://localhost/api/v1/{path}"))?;
        url.query_pairs_mut().extend_pairs(query.iter().filter_map(|(name, value)| Some((name, (*value)?))));
        let path = format!("{}?{}", url.path(), url.query().unwrap_or_default());
        let path = path.trim_end_matches('?');
        let response = match &self.transport {
            Transport::Service(service) => service.get(path, media_type).await?,
            Transport::Local(local) => local.get(path, media_type).await?,
        };
        let content_type = response.headers().get(header::CONTENT_TYPE);
        let is_expected = content_type.is_some_and(|it| it.as_bytes().starts_with(media_type.as_bytes()));
        if response.status() == StatusCode::OK && is_expected {
            Ok(response.into_body())
        } else {
            Err(self.refusal(response).await)
        }
    }

    async fn refusal(&self, response: Response<Body>) -> anyhow::Error {
        let (status, root) = (response.status(), self.root());
        let body = axum::body::to_bytes(response.into_body(), 1 << 20).await.unwrap_or_default();
        let error = match (serde_json::from_slice::<Problem>(&body), status.as_u16()) {
            (Ok(problem), _) => problem.into(),
            (_, 401) => Code::Unauthenticated.because(format!("{root} answers {status}")),
            (_, 403) => Code::Forbidden.because(format!("{root} answers {status}")),
            (_, 429 | 502..=504) => {
                Code::CannotTell.because(format!("{root} answers {status}; try again shortly"))
            }
            (_, 300..=399) => {
                return anyhow!(
                    "{root} answers {status}, and redirects are not followed; give --url the final address"
                );
            }
            _ => return anyhow!("{root} answers {status}, and not as capi-status does; check --url"),
        };
        let message = match error.code {
            Code::Unauthenticated => format!(
                "{error}; give a token with CAPI_STATUS_TOKEN, --token-file or --send-kubeconfig-token"
            ),
            _ => error.message,
        };
        error.code.because(message).into()
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str, query: &Query<'_>) -> Result<Answer<T>> {
        let body = self.open(path, query, "application/json").await?.collect().await;
        let json = String::from_utf8(body.context("the answer was cut short; try again")?.to_bytes().into())?;
        Ok(Answer { value: parse(json.as_bytes())?, json })
    }

    /// Every page of a list, as one.
    pub async fn all_pages<T>(&self, path: &str) -> Result<Page<T>>
    where
        T: DeserializeOwned + async_graphql::OutputType,
    {
        let size = MAX_PAGE_SIZE.to_string();
        let page = async |after: Option<&str>| {
            let query = [("namespace", self.namespace.as_deref()), ("first", Some(&size)), ("after", after)];
            self.get::<Page<T>>(path, &query).await.map(|answer| answer.value)
        };
        let mut all = page(None).await?;
        while all.page_info.has_next_page {
            let next = page(all.page_info.end_cursor.as_deref()).await?;
            all.items.extend(next.items);
            all.stale_since = all.stale_since.or(next.stale_since);
            all.page_info = next.page_info;
        }
        Ok(all)
    }

    /// The other namespaces that have an object of this name, as far as the user may look.
    pub async fn other_namespaces(&self, target: &Target) -> Result<Vec<String>> {
        let mut namespaces = match &self.transport {
            Transport::Local(local) if local.reads_one_namespace() => local.search(target).await?,
            _ => match self.locate(target).await {
                Err(error) if code(&error) == Some(Code::Forbidden) && self.namespace.is_some() => Vec::new(),
                other => other?,
            },
        };
        namespaces.retain(|namespace| Some(namespace) != self.namespace.as_ref());
        namespaces.dedup();
        Ok(namespaces)
    }

    async fn locate(&self, target: &Target) -> Result<Vec<String>> {
        let query = [("kind", Some(&*target.kind)), ("name", Some(&target.name))];
        let found = self.get::<List<ObjectRef>>("objects", &query).await?.value.items;
        Ok(found.iter().filter_map(|id| id.namespace.as_deref().map(String::from)).collect())
    }

    /// The kinds that the user's own account cannot read. A service's are its operator's concern.
    pub fn unread_kinds(&self) -> Vec<KindCoverage> {
        let Transport::Local(local) = &self.transport else { return Vec::new() };
        let coverage = local.fleet.view().coverage(&fleet::Visible::All);
        // No Role reaches an identity, and a blocker's evidence says so where it matters.
        let is_beyond_roles = |kind: &KindCoverage| {
            self.namespace.is_some() && kind.namespace.is_none() && kind.api_group.contains('.')
        };
        coverage.into_iter().filter(|kind| !kind.listed && !is_beyond_roles(kind)).collect()
    }
}

/// Asking again will not help, so a failure has the code of a bad request.
pub fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    let explain = |error| {
        format!("cannot read the answer: {error}; check --url, and use the service's version of capi-status")
    };
    Ok(serde_json::from_slice(json).map_err(|error| Code::BadRequest.because(explain(error)))?)
}
