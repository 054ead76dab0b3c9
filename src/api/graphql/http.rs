//! GraphQL over HTTP and over server-sent events. We do not use the library's extractors, which read bodies of any size.

use std::sync::Arc;

use async_graphql::{Request, Variables};
use axum::{
    Router,
    body::Body,
    extract::{self, FromRequestParts, Query, State},
    http::{HeaderMap, Method, StatusCode, header, request::Parts},
    response::{Response, sse::Event},
    routing::get,
};
use futures::StreamExt;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{refusal, socket};
use crate::{
    api::{
        Api,
        events::{accepts_event_stream, event_stream},
        json, limits,
        problem::{respond, respond_with, status_of},
    },
    fleet::{Code, Error},
    service::Session,
};

const JSON: &str = "application/json; charset=utf-8";
const GRAPHQL_RESPONSE: &str = "application/graphql-response+json; charset=utf-8";

pub fn routes() -> Router<Arc<Api>> {
    Router::new().route("/graphql", get(handle).post(handle))
}

/// A request's parameters. In a URL, the two maps are JSON in a string.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters<M> {
    query: String,
    operation_name: Option<String>,
    variables: Option<M>,
    #[serde(rename = "extensions")]
    _extensions: Option<M>,
}

type Refusal = (StatusCode, Error);

fn refused(error: Error) -> Refusal {
    (status_of(error.code), error)
}

async fn handle(State(api): State<Arc<Api>>, request: extract::Request) -> Response {
    let (mut parts, body) = request.into_parts();
    if header_is(&parts.headers, header::UPGRADE, "websocket") {
        return socket::upgrade(api, parts).await;
    }
    let follows_new_spec = parts
        .headers
        .get(header::ACCEPT)
        .and_then(|accept| accept.to_str().ok())
        .is_some_and(|accept| accept.contains("graphql-response+json"));
    let content_type = if follows_new_spec { GRAPHQL_RESPONSE } else { JSON };
    let admitted = async {
        let session =
            Session::from_request_parts(&mut parts, &api).await.map_err(|problem| refused(problem.into()))?;
        Ok::<_, Refusal>((session, read(&parts, body).await?))
    };
    let (session, request) = match admitted.await {
        Ok(admitted) => admitted,
        Err((status, error)) => return respond(status, content_type, &Errors::of(refusal(error))),
    };
    if accepts_event_stream(&parts.headers) {
        let next = |response| {
            Event::default().event("next").json_data(response).expect("a response has only text keys")
        };
        let complete = Event::default().event("complete").data("null");
        return event_stream(
            api.graphql.execute_stream(session, request).map(next).chain(futures::stream::iter([complete])),
        );
    }
    let (response, unsent) = api.graphql.execute(session, request).await;
    if response.errors.first().is_some_and(is_busy) {
        return respond(status_of(Code::Busy), content_type, &Errors::of(response));
    }
    // An error without a path was raised before execution, and then the answer must have no data.
    if response.errors.first().is_some_and(|error| error.path.is_empty()) {
        return respond(
            if follows_new_spec { StatusCode::BAD_REQUEST } else { StatusCode::OK },
            content_type,
            &Errors::of(response),
        );
    }
    respond_with(StatusCode::OK, content_type, json::counted(json::to_json(&response), unsent))
}

fn is_busy(error: &async_graphql::ServerError) -> bool {
    let code = error.extensions.as_ref().and_then(|extensions| extensions.get("code"));
    code == async_graphql::to_value(Code::Busy).ok().as_ref()
}

#[derive(serde::Serialize)]
struct Errors {
    errors: Vec<async_graphql::ServerError>,
}

impl Errors {
    fn of(response: async_graphql::Response) -> Self {
        Self { errors: response.errors }
    }
}

fn header_is(headers: &HeaderMap, name: header::HeaderName, wanted: &str) -> bool {
    let value =
        headers.get(name).and_then(|value| value.to_str().ok()).and_then(|value| value.split(';').next());
    value.is_some_and(|value| value.trim().eq_ignore_ascii_case(wanted))
}

async fn read(parts: &Parts, body: Body) -> Result<Request, Refusal> {
    let bad = |why: String| {
        refused(
            Code::BadRequest
                .because(format!("{why}; send a query, and optionally variables and an operationName")),
        )
    };
    let (query, operation_name, variables) = if parts.method == Method::POST {
        let Parameters { query, operation_name, variables, .. } =
            serde_json::from_slice(&read_body(parts, body).await?).map_err(|error| bad(error.to_string()))?;
        (query, operation_name, variables)
    } else {
        let Query(parameters) = Query::<Parameters<String>>::try_from_uri(&parts.uri)
            .map_err(|refusal| bad(refusal.body_text()))?;
        let variables = parameters
            .variables
            .filter(|text| !text.is_empty())
            .map(|text| serde_json::from_str::<Option<Map<_, _>>>(&text));
        (
            parameters.query,
            parameters.operation_name,
            variables.transpose().map_err(|error| bad(format!("variables: {error}")))?.flatten(),
        )
    };
    let mut request =
        Request::new(query).variables(Variables::from_json(variables.map_or(Value::Null, Value::Object)));
    request.operation_name = operation_name.filter(|name| !name.is_empty());
    Ok(request)
}

async fn read_body(parts: &Parts, body: Body) -> Result<bytes::Bytes, Refusal> {
    if !header_is(&parts.headers, header::CONTENT_TYPE, "application/json") {
        return Err((
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Code::BadRequest.because("send the header Content-Type: application/json"),
        ));
    }
    match tokio::time::timeout(limits::HANDSHAKE, axum::body::to_bytes(body, limits::BODY_BYTES)).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(_)) => Err(refused(
            Code::TooLarge
                .because(format!("the body is cut off, or larger than {} bytes", limits::BODY_BYTES)),
        )),
        Err(_) => {
            Err((StatusCode::REQUEST_TIMEOUT, Code::BadRequest.because("the body did not arrive in time")))
        }
    }
}
