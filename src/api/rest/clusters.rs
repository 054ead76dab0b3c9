//! Clusters and their members.

use std::sync::Arc;

use axum::{
    http::{HeaderValue, header},
    response::IntoResponse,
};
use serde::{Deserialize, Serialize, Serializer};
use utoipa::IntoParams;

use super::{JsonResult, PathParameters, QueryString, json};
use crate::{
    api::Problem,
    domain::{
        answer::{Cluster, Member, Page},
        diagnosis::members,
        object::{Selector, Text},
        store::{ClusterTree, Role},
    },
    fleet::{Code, Published, selector},
    service::{ClustersRequest, Session},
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
pub struct MembersRequest {
    /// As kubectl's --selector, on the members' own labels.
    #[serde(default, deserialize_with = "selector")]
    #[param(value_type = Option<String>)]
    label_selector: Selector,
}

/// List Clusters
#[utoipa::path(get, path = "/api/v1/clusters", tag = "Clusters", params(ClustersRequest),
    responses((status = 200, description = "One page.", body = Page<Cluster>)))]
pub async fn list_clusters(
    session: Session,
    QueryString(request): QueryString<ClustersRequest>,
) -> JsonResult {
    json(&session, session.clusters(request).await?).await
}

async fn find(
    session: &Session,
    ClusterPath { namespace, name }: &ClusterPath,
) -> Result<Arc<Published>, Problem> {
    let absent =
        || Code::NotFound.because(format!("there is no Cluster {name} in namespace {namespace}")).into();
    session.cluster(Some(name), Some(namespace)).await?.ok_or_else(absent)
}

/// Get a Cluster, with the blockers of its change or its deletion
#[utoipa::path(get, path = "/api/v1/namespaces/{namespace}/clusters/{name}", tag = "Clusters", params(ClusterPath),
    responses((status = 200, description = "The Cluster.", body = Cluster)))]
pub async fn find_cluster(
    session: Session,
    PathParameters(path): PathParameters<ClusterPath>,
) -> Result<impl IntoResponse, Problem> {
    Ok((
        [(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))],
        find(&session, &path).await?.cluster_json(),
    ))
}

/// List a Cluster's Machines
#[utoipa::path(get, path = "/api/v1/namespaces/{namespace}/clusters/{name}/machines", tag = "Clusters", params(ClusterPath, MembersRequest),
    responses((status = 200, description = "Control plane Machines first.", body = Members)))]
pub async fn list_machines(
    session: Session,
    PathParameters(path): PathParameters<ClusterPath>,
    QueryString(request): QueryString<MembersRequest>,
) -> JsonResult {
    json(&session, Members::of(&*find(&session, &path).await?, Some(Role::Machine), request)).await
}

/// List a Cluster's whole object tree
#[utoipa::path(get, path = "/api/v1/namespaces/{namespace}/clusters/{name}/tree", tag = "Clusters", params(ClusterPath, MembersRequest),
    responses((status = 200, description = "The Cluster first, and each member after its parent.", body = Members)))]
pub async fn list_tree(
    session: Session,
    PathParameters(path): PathParameters<ClusterPath>,
    QueryString(request): QueryString<MembersRequest>,
) -> JsonResult {
    json(&session, Members::of(&*find(&session, &path).await?, None, request)).await
}

/// Members of one Cluster.
#[derive(Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Members {
    /// Each after its parent.
    #[schema(value_type = Vec<Member>)]
    items: MemberList,
    /// When this data stopped updating. Null if it is current.
    stale_since: Option<jiff::Timestamp>,
}

impl Members {
    fn of(Published { report, .. }: &Published, role: Option<Role>, request: MembersRequest) -> Self {
        Self {
            items: MemberList { tree: report.tree.clone(), role, selector: request.label_selector },
            stale_since: report.cluster.as_ref().and_then(|cluster| cluster.stale_since),
        }
    }
}

/// Describes each member only as it is written, so that an answer which waits for its turn takes no memory.
struct MemberList {
    tree: Arc<ClusterTree>,
    role: Option<Role>,
    selector: Selector,
}

impl Serialize for MemberList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(members(&self.tree, self.role, &self.selector))
    }
}
