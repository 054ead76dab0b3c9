//! Waits as long polls, or as event streams for a client that shows progress.

use axum::{
    http::{HeaderMap, StatusCode},
    response::Response,
};
use futures::StreamExt;
use serde::Deserialize;
use utoipa::{IntoParams, IntoResponses};

use super::{Path, Query, clusters::ClusterPath, objects::ObjectPath, watch::as_events};
use crate::{
    api::{Problem, Session, problem::respond, session::WaitArguments, streams::accepts_event_stream},
    domain::object::Text,
    fleet::{WaitOutcome, WaitUpdate},
};

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct WaitQuery {
    /// deleted, or condition=TYPE[=STATUS].
    #[param(default = "deleted")]
    r#for: Option<String>,
    /// From 0s to 24h. Behind a proxy, keep it under the idle timeout and retry with the uid.
    #[param(default = "30m", example = "5s")]
    timeout: Option<String>,
    /// End the wait once the deletion has been stuck for 30 seconds.
    #[serde(default)]
    fail_when_stuck: bool,
    /// After a Cluster is gone, also wait for what has outlived it.
    #[serde(default)]
    leftovers: bool,
    /// The uid from an earlier attempt, so that a new object of the same name does not count.
    #[param(value_type = Option<String>)]
    uid: Option<Text>,
}

#[derive(IntoResponses)]
#[expect(dead_code, reason = "it only describes the responses")]
enum Outcomes {
    /// The object is confirmed gone, or has the condition. With Accept: text/event-stream, an event for each change instead.
    #[response(status = 200)]
    Met(WaitUpdate),
    /// The deletion is stuck.
    #[response(status = 409)]
    Stuck(WaitUpdate),
    /// The time is up.
    #[response(status = 412)]
    TimedOut(WaitUpdate),
    /// We cannot tell, or this replica is shutting down. Retry with the uid.
    #[response(status = 503)]
    CannotTell(WaitUpdate),
}

/// Wait for a Cluster to be gone, or to have a condition
#[utoipa::path(
    get,
    path = "/api/v1/namespaces/{namespace}/clusters/{name}/wait",
    tag = "Waits",
    params(ClusterPath, WaitQuery),
    responses(Outcomes)
)]
pub async fn wait_for_cluster(
    session: Session,
    Path(ClusterPath { namespace, name }): Path<ClusterPath>,
    query: Query<WaitQuery>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    wait_for_object(session, Path(ObjectPath { namespace, kind: "Cluster".into(), name }), query, headers)
        .await
}

/// Wait for any member to be gone, or to have a condition
#[utoipa::path(
    get,
    path = "/api/v1/namespaces/{namespace}/objects/{kind}/{name}/wait",
    tag = "Waits",
    params(ObjectPath, WaitQuery),
    responses(Outcomes)
)]
pub async fn wait_for_object(
    session: Session,
    Path(ObjectPath { namespace, kind, name }): Path<ObjectPath>,
    Query(query): Query<WaitQuery>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let WaitQuery { r#for: goal, timeout, fail_when_stuck, leftovers, uid } = query;
    let mut pinned = uid.as_deref().map(String::from);
    let mut updates = session
        .wait(WaitArguments { kind, namespace, name, goal, timeout, fail_when_stuck, leftovers, uid })
        .await?;
    if accepts_event_stream(&headers) {
        return as_events(updates).await;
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
        return Ok(respond(status, "application/json", &update));
    }
}
