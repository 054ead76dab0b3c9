//! Questions about the fleet as a whole.

use axum::Json;
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;

use super::{Answer, List, Query};
use crate::{
    api::Session,
    domain::{
        answer::{CommonCause, Deletion, DeletionState, Leftovers, Provider},
        object::Text,
    },
    fleet::{Code, DeletionFilter, KindCoverage, Page, Paging, Summary},
};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct NamespaceQuery {
    /// Only this namespace.
    #[param(value_type = Option<String>)]
    namespace: Option<Text>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DeletionsQuery {
    /// Only this namespace.
    #[param(value_type = Option<String>)]
    namespace: Option<Text>,
    /// Only those of Clusters with this name, and of their members.
    cluster: Option<String>,
    /// Only those in this state.
    state: Option<DeletionState>,
    /// The page size.
    #[param(minimum = 0, maximum = 1000, default = 100)]
    first: Option<i32>,
    /// The endCursor of the previous page.
    after: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct LeftoversQuery {
    /// Only this namespace.
    #[param(value_type = Option<String>)]
    namespace: Option<Text>,
    /// Only what Clusters with this name have left.
    cluster: Option<String>,
    /// The page size.
    #[param(minimum = 0, maximum = 1000, default = 100)]
    first: Option<i32>,
    /// The endCursor of the previous page.
    after: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct SnapshotQuery {
    /// Only this namespace.
    #[param(value_type = Option<String>)]
    namespace: Option<Text>,
    /// Only this cluster. It needs a namespace.
    #[param(value_type = Option<String>)]
    cluster: Option<Text>,
}

/// List deletions
///
/// Those of Clusters, of members of live clusters, and of leftovers whose owner is gone.
#[utoipa::path(get, path = "/api/v1/deletions", tag = "Fleet", params(DeletionsQuery),
    responses((status = 200, description = "One page.", body = Page<Deletion>)))]
pub async fn list_deletions(session: Session, Query(query): Query<DeletionsQuery>) -> Answer<Page<Deletion>> {
    let DeletionsQuery { namespace, cluster, state, first, after } = query;
    Ok(Json(
        session.deletions(&DeletionFilter { namespace, cluster, state }, &Paging { first, after }).await?,
    ))
}

/// List what still exists of Clusters that are gone
#[utoipa::path(get, path = "/api/v1/leftovers", tag = "Fleet", params(LeftoversQuery),
    responses((status = 200, description = "One page.", body = Page<Leftovers>)))]
pub async fn list_leftovers(
    session: Session,
    Query(query): Query<LeftoversQuery>,
) -> Answer<Page<Leftovers>> {
    let LeftoversQuery { namespace, cluster, first, after } = query;
    Ok(Json(session.leftovers(namespace.as_ref(), cluster.as_deref(), &Paging { first, after }).await?))
}

/// Group the blockers by what they share
#[utoipa::path(get, path = "/api/v1/common-causes", tag = "Fleet", params(NamespaceQuery),
    responses((status = 200, description = "Those that hold up the most deletions come first.", body = List<CommonCause>)))]
pub async fn list_common_causes(
    session: Session,
    Query(query): Query<NamespaceQuery>,
) -> Answer<List<CommonCause>> {
    Ok(Json(List { items: session.common_causes(query.namespace.as_ref()).await? }))
}

/// List providers, with their health
#[utoipa::path(get, path = "/api/v1/providers", tag = "Fleet",
    responses((status = 200, description = "By name.", body = List<Provider>)))]
pub async fn list_providers(session: Session) -> Answer<List<Provider>> {
    Ok(Json(List { items: session.providers().await? }))
}

/// List the kinds that we read, and whether each is current
#[utoipa::path(get, path = "/api/v1/coverage", tag = "Fleet", params(NamespaceQuery),
    responses((status = 200, description = "By kind.", body = List<KindCoverage>)))]
pub async fn list_coverage(
    session: Session,
    Query(query): Query<NamespaceQuery>,
) -> Answer<List<KindCoverage>> {
    Ok(Json(List { items: session.coverage(query.namespace.as_ref()).await? }))
}

/// Count Clusters by health and deletions by state
#[utoipa::path(get, path = "/api/v1/summary", tag = "Fleet", params(NamespaceQuery),
    responses((status = 200, description = "The counts.", body = Summary)))]
pub async fn find_summary(session: Session, Query(query): Query<NamespaceQuery>) -> Answer<Summary> {
    Ok(Json(session.summary(query.namespace.as_ref()).await?))
}

/// Dump what a diagnosis reads
///
/// It has no specs and no Secret data. The caller must be allowed to list Clusters and Deployments in all namespaces.
#[utoipa::path(get, path = "/api/v1/snapshot", tag = "Fleet", params(SnapshotQuery),
    responses((status = 200, description = "A Kubernetes List, for --from-file.", body = Object)))]
pub async fn take_snapshot(session: Session, Query(query): Query<SnapshotQuery>) -> Answer<Value> {
    if query.cluster.is_some() && query.namespace.is_none() {
        return Err(Code::BadRequest.because("give the cluster's namespace too").into());
    }
    Ok(Json(session.snapshot(query.namespace.as_ref(), query.cluster.as_ref()).await?))
}
