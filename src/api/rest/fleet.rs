//! Questions about the fleet as a whole.

use axum::Json;
use serde_json::Value;

use super::{JsonResult, List, QueryString};
use crate::{
    domain::answer::{CommonCause, Deletion, KindCoverage, Leftovers, Page, Provider, Summary},
    service::{DeletionsRequest, LeftoversRequest, NamespaceRequest, Session, SnapshotRequest},
};

/// List deletions
///
/// Those of Clusters, of members of live clusters, and of leftovers whose owner is gone.
#[utoipa::path(get, path = "/api/v1/deletions", tag = "Fleet", params(DeletionsRequest),
    responses((status = 200, description = "One page.", body = Page<Deletion>)))]
pub async fn list_deletions(
    session: Session,
    QueryString(request): QueryString<DeletionsRequest>,
) -> JsonResult<Page<Deletion>> {
    Ok(Json(session.deletions(request).await?))
}

/// List what still exists of Clusters that are gone
#[utoipa::path(get, path = "/api/v1/leftovers", tag = "Fleet", params(LeftoversRequest),
    responses((status = 200, description = "One page.", body = Page<Leftovers>)))]
pub async fn list_leftovers(
    session: Session,
    QueryString(request): QueryString<LeftoversRequest>,
) -> JsonResult<Page<Leftovers>> {
    Ok(Json(session.leftovers(request).await?))
}

/// Group the blockers by what they share
#[utoipa::path(get, path = "/api/v1/common-causes", tag = "Fleet", params(NamespaceRequest),
    responses((status = 200, description = "Those that hold up the most come first.", body = List<CommonCause>)))]
pub async fn list_common_causes(
    session: Session,
    QueryString(request): QueryString<NamespaceRequest>,
) -> JsonResult<List<CommonCause>> {
    Ok(Json(List { items: session.common_causes(request).await? }))
}

/// List providers, with their health
#[utoipa::path(get, path = "/api/v1/providers", tag = "Fleet",
    responses((status = 200, description = "By name.", body = List<Provider>)))]
pub async fn list_providers(session: Session) -> JsonResult<List<Provider>> {
    Ok(Json(List { items: session.providers().await? }))
}

/// List the kinds that we read, and whether each is current
#[utoipa::path(get, path = "/api/v1/coverage", tag = "Fleet", params(NamespaceRequest),
    responses((status = 200, description = "By kind.", body = List<KindCoverage>)))]
pub async fn list_coverage(
    session: Session,
    QueryString(request): QueryString<NamespaceRequest>,
) -> JsonResult<List<KindCoverage>> {
    Ok(Json(List { items: session.coverage(request).await? }))
}

/// Count Clusters, changes and deletions
#[utoipa::path(get, path = "/api/v1/summary", tag = "Fleet", params(NamespaceRequest),
    responses((status = 200, description = "The counts.", body = Summary)))]
pub async fn find_summary(
    session: Session,
    QueryString(request): QueryString<NamespaceRequest>,
) -> JsonResult<Summary> {
    Ok(Json(session.summary(request).await?))
}

/// Dump what a diagnosis reads
///
/// It has no specs and no Secret data. The caller must be allowed to list Clusters and Deployments in all namespaces.
#[utoipa::path(get, path = "/api/v1/snapshot", tag = "Fleet", params(SnapshotRequest),
    responses((status = 200, description = "A Kubernetes List, for --from-file.", body = Object)))]
pub async fn take_snapshot(
    session: Session,
    QueryString(request): QueryString<SnapshotRequest>,
) -> JsonResult<Value> {
    Ok(Json(session.snapshot(request).await?))
}
