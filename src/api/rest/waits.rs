//! Waits as long polls, or as event streams for a client that shows progress.

use axum::{
    http::{HeaderMap, StatusCode},
    response::Response,
};
use futures::StreamExt;
use utoipa::IntoResponses;

use super::{PathParameters, QueryString, clusters::ClusterPath, watch::as_events};
use crate::{
    api::{Problem, events::accepts_event_stream, json, problem::respond_with},
    domain::answer::{WaitOutcome, WaitUpdate},
    service::{NamespacedObject, Patience, Session, WaitOptions},
};

#[derive(IntoResponses)]
#[expect(dead_code, reason = "it only describes the responses")]
enum Outcomes {
    /// The object is confirmed gone, is ready, or has the condition. With Accept: text/event-stream, an event for each change instead.
    #[response(status = 200)]
    Met(WaitUpdate),
    /// The deletion or the change is stuck.
    #[response(status = 409)]
    Stuck(WaitUpdate),
    /// The time is up.
    #[response(status = 412)]
    TimedOut(WaitUpdate),
    /// We cannot tell, or this replica is shutting down. Retry with the uid.
    #[response(status = 503)]
    CannotTell(WaitUpdate),
}

/// Wait for a Cluster to be gone, to be ready, or to have a condition
///
/// Behind a proxy, keep the timeout under its idle limit, and retry with the uid.
#[utoipa::path(
    get,
    path = "/api/v1/namespaces/{namespace}/clusters/{name}/wait",
    tag = "Waits",
    params(ClusterPath, WaitOptions),
    responses(Outcomes)
)]
pub async fn wait_for_cluster(
    session: Session,
    PathParameters(ClusterPath { namespace, name }): PathParameters<ClusterPath>,
    query: QueryString<WaitOptions>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    wait_for_object(
        session,
        PathParameters(NamespacedObject { namespace, kind: "Cluster".into(), name }),
        query,
        headers,
    )
    .await
}

/// Wait for any member to be gone, or to have a condition
///
/// Behind a proxy, keep the timeout under its idle limit, and retry with the uid.
#[utoipa::path(
    get,
    path = "/api/v1/namespaces/{namespace}/objects/{kind}/{name}/wait",
    tag = "Waits",
    params(NamespacedObject, WaitOptions),
    responses(Outcomes)
)]
pub async fn wait_for_object(
    session: Session,
    PathParameters(object): PathParameters<NamespacedObject>,
    QueryString(options): QueryString<WaitOptions>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let mut pinned = options.uid.as_deref().map(String::from);
    let mut updates = session.wait(object, options).await?;
    if accepts_event_stream(&headers) {
        return as_events(session, updates).await;
    }
    loop {
        let update = updates.next().await.expect("a wait ends with an outcome or an error");
        let update = update.map_err(|error| Problem { uid: pinned.take(), ..error.into() })?;
        let status = match update.outcome {
            WaitOutcome::Waiting => {
                pinned = update.uid.map(|uid| uid.0);
                continue;
            }
            WaitOutcome::Met => StatusCode::OK,
            WaitOutcome::Stuck => StatusCode::CONFLICT,
            WaitOutcome::TimedOut => StatusCode::PRECONDITION_FAILED,
            WaitOutcome::CannotTell => StatusCode::SERVICE_UNAVAILABLE,
        };
        let json = json::write(&session, update, Patience::Endless).await?;
        return Ok(respond_with(status, "application/json", json));
    }
}
