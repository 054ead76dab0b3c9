//! Clusters and their members.

use std::sync::Arc;

use axum::{
    Json,
    http::{HeaderValue, header},
    response::IntoResponse,
};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Answer, Path, Query};
use crate::{
    api::{Problem, Session},
    domain::{
        answer::{Cluster, Member, Verdict},
        diagnosis::members,
        object::Text,
        store::Role,
    },
    fleet::{ClusterFilter, Code, Page, Paging, Published},
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ClusterPath {
    /// The Cluster's namespace.
    #[param(value_type = String, example = "control-plane-infra-finalizer")]
    pub namespace: Text,
    /// The Cluster's name.
    #[param(value_type = String, example = "prod")]
    pub name: Text,
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ClustersQuery {
    /// Only this namespace.
    namespace: Option<String>,
    /// As kubectl's --selector, on the Clusters' labels.
    label_selector: Option<String>,
    /// Only those that are being deleted, or only those that are not.
    deleting: Option<bool>,
    /// Only those with this health.
    health: Option<Verdict>,
    /// The page size.
    #[param(minimum = 0, maximum = 1000, default = 100)]
    first: Option<i32>,
    /// The endCursor of the previous page.
    after: Option<String>,
}

/// List Clusters
#[utoipa::path(get, path = "/api/v1/clusters", tag = "Clusters", params(ClustersQuery),
    responses((status = 200, description = "One page.", body = Page<Cluster>)))]
pub async fn list_clusters(session: Session, Query(query): Query<ClustersQuery>) -> Answer<Page<Cluster>> {
    let ClustersQuery { namespace, label_selector, deleting, health, first, after } = query;
    let filter = ClusterFilter { namespace: namespace.map(Text::from), label_selector, deleting, health };
    Ok(Json(session.clusters(&filter, &Paging { first, after }).await?))
}

async fn find(
    session: &Session,
    ClusterPath { namespace, name }: &ClusterPath,
) -> Result<Arc<Published>, Problem> {
    let absent =
        || Code::NotFound.because(format!("there is no Cluster {name} in namespace {namespace}")).into();
    session.cluster(Some(name), Some(namespace)).await?.ok_or_else(absent)
}

/// Get a Cluster, with its deletion's blockers
#[utoipa::path(get, path = "/api/v1/namespaces/{namespace}/clusters/{name}", tag = "Clusters", params(ClusterPath),
    responses((status = 200, description = "The Cluster.", body = Cluster)))]
pub async fn find_cluster(
    session: Session,
    Path(path): Path<ClusterPath>,
) -> Result<impl IntoResponse, Problem> {
    Ok((
        [(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))],
        find(&session, &path).await?.cluster_json(),
    ))
}

/// List a Cluster's Machines
#[utoipa::path(get, path = "/api/v1/namespaces/{namespace}/clusters/{name}/machines", tag = "Clusters", params(ClusterPath),
    responses((status = 200, description = "Control plane Machines first.", body = Members)))]
pub async fn list_machines(session: Session, Path(path): Path<ClusterPath>) -> Answer<Members> {
    Ok(Json(Members::of(&*find(&session, &path).await?, Some(Role::Machine))))
}

/// List a Cluster's whole object tree
#[utoipa::path(get, path = "/api/v1/namespaces/{namespace}/clusters/{name}/tree", tag = "Clusters", params(ClusterPath),
    responses((status = 200, description = "The Cluster first, and each member after its parent.", body = Members)))]
pub async fn list_tree(session: Session, Path(path): Path<ClusterPath>) -> Answer<Members> {
    Ok(Json(Members::of(&*find(&session, &path).await?, None)))
}

/// Members of one Cluster.
#[derive(serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Members {
    /// Each after its parent.
    items: Vec<Member>,
    /// Null while our view is current; else when we lost sight of something this answer rests on.
    stale_since: Option<jiff::Timestamp>,
}

impl Members {
    fn of(Published { report, .. }: &Published, role: Option<Role>) -> Self {
        Self {
            items: members(&report.tree, role),
            stale_since: report.cluster.as_ref().and_then(|cluster| cluster.stale_since),
        }
    }
}
