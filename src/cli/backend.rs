//! Every command asks the REST API: a service's over the network, or that of a fleet in this process.

mod arguments;
mod client;
mod local;

use anyhow::{Context, Result, anyhow};
pub use arguments::{LiveArguments, ReadScope, SourceArguments};
use axum::body::Body;
use client::ServiceClient;
use http::{Response, StatusCode, header};
use http_body_util::BodyExt;
use jiff::Timestamp;
use local::{DirectSource, LocalFleet};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    cluster_flags::ClusterFlags,
    names::{Namespaces, ObjectName},
};
use crate::{
    api::{NO_SUCH_PATH, Problem, rest::List},
    domain::{
        answer::{KindCoverage, Page},
        object::ObjectRef,
    },
    fleet::{self, Code, MAX_PAGE_SIZE},
    service::LocateRequest,
};

pub struct Backend {
    transport: Transport,
    /// The namespace to ask about; `None` for all.
    pub namespace: Option<String>,
    pub flags: ClusterFlags,
}

enum Transport {
    Service(ServiceClient),
    Local(LocalFleet),
}

/// A value, and the JSON that it came as.
pub struct Parsed<T> {
    pub value: T,
    pub json: String,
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

    /// Changes the namespace to ask about. A direct source that read only one is started again.
    pub async fn switch_namespace(&mut self, namespace: Option<String>) -> Result<()> {
        if let Transport::Local(local) = &mut self.transport {
            local.switch_namespace(namespace.as_deref()).await?;
        }
        self.namespace = namespace;
        Ok(())
    }

    /// Reads `WORD/NAME` as a namespace and a Cluster, if no kind is called WORD and -n does not name another namespace.
    pub async fn disambiguate(&mut self, target: &mut ObjectName, namespaces: &mut Namespaces) -> Result<()> {
        let word = target.kind.clone();
        if !target.is_ambiguous() || namespaces.namespace.as_ref().is_some_and(|given| *given != word) {
            return Ok(());
        }
        if !self.locate(target).await.is_err_and(|error| code(&error) == Some(Code::BadRequest)) {
            return Ok(());
        }
        let is_guess = self.namespace.as_ref() != Some(&word);
        *target = ObjectName { is_guess, ..target.clone().preferring_cluster() };
        namespaces.take_from(Some(target))?;
        if let Transport::Local(local) = &mut self.transport
            && let Some(direct) = local.direct.as_deref().filter(|_| is_guess).cloned()
        {
            let (namespace, only_cluster) = (Some(word.as_str().into()), Some(target.name.as_str().into()));
            *local = DirectSource { namespace, only_cluster, ..direct }.start().await?;
        }
        self.namespace = Some(word);
        Ok(())
    }

    /// The body of a successful answer of this media type. The path starts after `/api/v1/`.
    pub async fn open(&self, path: &str, request: &impl Serialize, media_type: &'static str) -> Result<Body> {
        let path = format!("/api/v1/{path}?{}", serde_urlencoded::to_string(request)?);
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
            Code::NotFound if error.message == NO_SUCH_PATH => {
                format!("{error}; check --url, and use the service's version of capi-status")
            }
            _ => error.message,
        };
        error.code.because(message).into()
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str, request: &impl Serialize) -> Result<Parsed<T>> {
        let body = self.open(path, request, "application/json").await?.collect().await;
        let json = String::from_utf8(body.context("the answer was cut short; try again")?.to_bytes().into())?;
        Ok(Parsed { value: parse(json.as_bytes())?, json })
    }

    /// Every page of a list, as one.
    pub async fn all_pages<T>(&self, path: &str, filters: &[(&str, &str)]) -> Result<Page<T>>
    where
        T: DeserializeOwned + async_graphql::OutputType,
    {
        let size = MAX_PAGE_SIZE.to_string();
        let page = async |after: Option<&str>| {
            let query = [("namespace", self.namespace.as_deref()), ("first", Some(&size)), ("after", after)];
            let filters = filters.iter().map(|&(name, value)| (name, Some(value)));
            let query: Vec<_> = query.into_iter().chain(filters).collect();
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
    pub async fn other_namespaces(&self, target: &ObjectName) -> Result<Vec<String>> {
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

    async fn locate(&self, target: &ObjectName) -> Result<Vec<String>> {
        let request = LocateRequest { kind: target.kind.clone(), name: target.name.as_str().into() };
        let found = self.get::<List<ObjectRef>>("objects", &request).await?.value.items;
        Ok(found.iter().filter_map(|id| id.namespace.as_deref().map(String::from)).collect())
    }

    /// The kinds that the user's own account cannot read. Empty when a service does the reading.
    pub fn unread_kinds(&self) -> Vec<KindCoverage> {
        let Transport::Local(local) = &self.transport else { return Vec::new() };
        let coverage = local.fleet.view().coverage(&fleet::Visible::All);
        // A Role cannot grant cluster-scoped kinds such as identities. A blocker's evidence says when one matters.
        let is_beyond_roles = |kind: &KindCoverage| {
            self.namespace.is_some() && kind.namespace.is_none() && kind.api_group.contains('.')
        };
        coverage.into_iter().filter(|kind| !kind.listed && !is_beyond_roles(kind)).collect()
    }
}

/// A failure has the code BAD_REQUEST, so that a wait does not retry it.
pub fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    let explain = |error| {
        format!("cannot read the answer: {error}; check --url, and use the service's version of capi-status")
    };
    Ok(serde_json::from_slice(json).map_err(|error| Code::BadRequest.because(explain(error)))?)
}
