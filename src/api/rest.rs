//! The REST API. One registration gives both a route and its entry in the OpenAPI document.

mod clusters;
mod fleet;
mod objects;
mod waits;
mod watch;

use std::sync::Arc;

use axum::{
    Router,
    extract::{self, FromRequestParts},
    http::{StatusCode, header, request::Parts},
    response::Response,
    routing::get,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use utoipa::{
    OpenApi, ToSchema,
    openapi::{
        self, ContentBuilder, Ref, RefOr, ResponseBuilder, Schema,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{Api, Problem, problem::respond_with};
use crate::{
    domain::answer::{
        ClustersUpdate, CommonCause, ConditionChange, DeletionsUpdate, KindCoverage, Leftovers, Provider,
        WaitUpdate,
    },
    fleet::Code,
    service::{Patience, Session},
};

type JsonResult = Result<Response, Problem>;

async fn json(session: &Session, answer: impl Serialize + Send + 'static) -> JsonResult {
    let json = super::json::write(session, answer, Patience::Brief).await?;
    Ok(respond_with(StatusCode::OK, "application/json", json))
}

/// A list that is short enough to need no pages.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct List<T> {
    /// All its entries.
    pub items: Vec<T>,
}

#[derive(OpenApi)]
#[openapi(
    info(
        title = "capi-status",
        description = "What a change or a deletion in Cluster API is waiting for, why, and what to do about it. Fields have the same names and meanings as in GraphQL."
    ),
    // Those that the library does not find by itself: events, responses, and the entries of generic lists.
    components(schemas(
        Problem, ConditionChange, ClustersUpdate, DeletionsUpdate, WaitUpdate,
        KindCoverage, CommonCause, Leftovers, Provider
    )),
    security((), ("token" = []))
)]
struct Document;

fn split() -> (Router<Arc<Api>>, openapi::OpenApi) {
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(clusters::list_clusters))
        .routes(routes!(clusters::find_cluster))
        .routes(routes!(clusters::list_machines))
        .routes(routes!(clusters::list_tree))
        .routes(routes!(objects::explain))
        .routes(routes!(objects::find_object))
        .routes(routes!(objects::find_workload))
        .routes(routes!(objects::locate_objects))
        .routes(routes!(waits::wait_for_cluster))
        .routes(routes!(waits::wait_for_object))
        .routes(routes!(fleet::list_deletions))
        .routes(routes!(fleet::list_leftovers))
        .routes(routes!(fleet::list_common_causes))
        .routes(routes!(fleet::list_providers))
        .routes(routes!(fleet::list_coverage))
        .routes(routes!(fleet::find_summary))
        .routes(routes!(fleet::take_snapshot))
        .routes(routes!(watch::watch))
        .split_for_parts();
    add_common_errors(&mut document);
    add_wait_events(&mut document);
    tidy_generics(&mut document);
    (router, document)
}

pub fn document() -> openapi::OpenApi {
    split().1
}

pub(super) fn routes() -> Router<Arc<Api>> {
    let (router, document) = split();
    let json = bytes::Bytes::from(document.to_json().expect("the document has only text keys"));
    router.route("/openapi.json", get(([(header::CONTENT_TYPE, "application/json")], json)))
}

fn add_common_errors(document: &mut openapi::OpenApi) {
    let errors = [
        ("400", "A parameter is malformed, or matches several kinds."),
        ("401", "The token is missing or not accepted."),
        ("403", "The caller may not read this, whether or not it exists."),
        ("404", "It does not exist."),
        ("429", "The caller has too many streams and waits open, or too many large answers are under way."),
        ("503", "We cannot tell."),
    ];
    for operation in document.paths.paths.values_mut().filter_map(|path| path.get.as_mut()) {
        for (status, description) in errors {
            let described = || ResponseBuilder::new().description(description).build().into();
            if let RefOr::T(response) =
                operation.responses.responses.entry(status.into()).or_insert_with(described)
            {
                let problem = ContentBuilder::new().schema(Some(Ref::from_schema_name("Problem"))).build();
                response.content.insert("application/problem+json".into(), problem.into());
            }
        }
    }
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
}

/// A wait answers with one update, or with an event for each. The library's derive takes only one media type.
fn add_wait_events(document: &mut openapi::OpenApi) {
    let waits = document.paths.paths.iter_mut().filter(|(path, _)| path.ends_with("/wait"));
    for operation in waits.filter_map(|(_, item)| item.get.as_mut()) {
        if let Some(RefOr::T(response)) = operation.responses.responses.get_mut("200") {
            let event = ContentBuilder::new().schema(Some(Ref::from_schema_name("WaitUpdate"))).build();
            response.content.insert("text/event-stream".into(), event.into());
        }
    }
}

/// The library calls `Page<Cluster>` `Page_Cluster` and copies `Cluster` into it, which gives generated
/// clients two types for one thing. This makes it a `ClusterPage` that refers to `Cluster`.
fn tidy_generics(document: &mut openapi::OpenApi) {
    let schemas = &mut document.components.get_or_insert_default().schemas;
    let responses = document.paths.paths.values_mut().filter_map(|path| path.get.as_mut());
    for response in responses.filter_map(|operation| operation.responses.responses.get_mut("200")) {
        if let RefOr::T(response) = response
            && let Some(RefOr::T(content)) = response.content.get_mut("application/json")
            && let Some(RefOr::Ref(reference)) = &mut content.schema
            && let Some((_, name)) = reference.ref_location.rsplit_once('/')
            && let Some((container, entry)) = name.split_once('_')
        {
            let tidy_name = format!("{entry}{container}");
            if let Some(RefOr::T(Schema::Object(mut list))) = schemas.remove(name) {
                if let Some(RefOr::T(Schema::Array(items))) = list.properties.get_mut("items") {
                    items.items = RefOr::<Schema>::from(Ref::from_schema_name(entry)).into();
                }
                schemas.insert(tidy_name.clone(), list.into());
            }
            *reference = Ref::from_schema_name(tidy_name);
        }
    }
}

/// axum's extractor, with its refusal as a problem document.
struct QueryString<T>(T);

impl<T: DeserializeOwned, S: Sync + Send> FromRequestParts<S> for QueryString<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let query = extract::Query::try_from_uri(&parts.uri)
            .map_err(|refusal| Code::BadRequest.because(refusal.body_text()))?;
        Ok(Self(query.0))
    }
}

/// axum's extractor, with its refusal as a problem document.
struct PathParameters<T>(T);

impl<T: DeserializeOwned + Send, S: Sync + Send> FromRequestParts<S> for PathParameters<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let path = extract::Path::from_request_parts(parts, state)
            .await
            .map_err(|refusal| Code::BadRequest.because(refusal.body_text()))?;
        Ok(Self(path.0))
    }
}
