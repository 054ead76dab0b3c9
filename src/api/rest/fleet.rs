//! Questions about the fleet as a whole.

use std::convert::Infallible;

use axum::{body::Body, http::header, response::IntoResponse};
use futures::{StreamExt, stream};

use super::{JsonResult, List, QueryString, json};
use crate::{
    api::Problem,
    domain::answer::{CommonCause, Deletion, KindCoverage, Leftovers, Page, Provider, Summary},
    service::{DeletionsRequest, LeftoversRequest, NamespaceRequest, Selection, Session, SnapshotRequest},
};

const OBJECTS_PER_CHUNK: usize = 20;

/// List deletions
///
/// Those of Clusters, of members of live clusters, and of leftovers whose owner is gone.
#[utoipa::path(get, path = "/api/v1/deletions", tag = "Fleet", params(DeletionsRequest),
    responses((status = 200, description = "One page.", body = Page<Deletion>)))]
pub async fn list_deletions(
    session: Session,
    QueryString(request): QueryString<DeletionsRequest>,
) -> JsonResult {
    json(&session, session.deletions(request).await?).await
}

/// List what still exists of Clusters that are gone
#[utoipa::path(get, path = "/api/v1/leftovers", tag = "Fleet", params(LeftoversRequest),
    responses((status = 200, description = "One page.", body = Page<Leftovers>)))]
pub async fn list_leftovers(
    session: Session,
    QueryString(request): QueryString<LeftoversRequest>,
) -> JsonResult {
    json(&session, session.leftovers(request).await?).await
}

/// Group the blockers by what they share
#[utoipa::path(get, path = "/api/v1/common-causes", tag = "Fleet", params(Selection),
    responses((status = 200, description = "Those that hold up the most come first.", body = List<CommonCause>)))]
pub async fn list_common_causes(
    session: Session,
    QueryString(request): QueryString<Selection>,
) -> JsonResult {
    json(&session, List { items: session.common_causes(request).await? }).await
}

/// List providers, with their health
#[utoipa::path(get, path = "/api/v1/providers", tag = "Fleet",
    responses((status = 200, description = "By name.", body = List<Provider>)))]
pub async fn list_providers(session: Session) -> JsonResult {
    json(&session, List { items: session.providers().await? }).await
}

/// List the kinds that we read, and whether each is current
#[utoipa::path(get, path = "/api/v1/coverage", tag = "Fleet", params(NamespaceRequest),
    responses((status = 200, description = "By kind.", body = List<KindCoverage>)))]
pub async fn list_coverage(
    session: Session,
    QueryString(request): QueryString<NamespaceRequest>,
) -> JsonResult {
    json(&session, List { items: session.coverage(request).await? }).await
}

/// Count Clusters, changes and deletions
#[utoipa::path(get, path = "/api/v1/summary", tag = "Fleet", params(Selection),
    responses((status = 200, description = "The counts.", body = Summary)))]
pub async fn find_summary(session: Session, QueryString(request): QueryString<Selection>) -> JsonResult {
    json(&session, session.summary(request).await?).await
}

/// Dump what a diagnosis reads
///
/// It has no specs and no Secret data. A tenant may dump their own cluster or namespace. For the whole fleet, the caller must be allowed to list Clusters and Deployments in all namespaces.
#[utoipa::path(get, path = "/api/v1/snapshot", tag = "Fleet", params(SnapshotRequest),
    responses((status = 200, description = "A Kubernetes List, for --from-file.", body = Object)))]
pub async fn take_snapshot(
    session: Session,
    QueryString(request): QueryString<SnapshotRequest>,
) -> Result<impl IntoResponse, Problem> {
    let chunks = stream::iter(session.snapshot(request).await?.pieces()).chunks(OBJECTS_PER_CHUNK);
    let chunks = chunks.then(async |pieces| {
        // A reader that keeps up would otherwise have this thread to itself.
        tokio::task::yield_now().await;
        Ok::<_, Infallible>(pieces.concat())
    });
    Ok(([(header::CONTENT_TYPE, "application/json")], Body::from_stream(chunks)))
}
