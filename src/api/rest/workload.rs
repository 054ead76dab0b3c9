//! Findings from inside a workload cluster.

use std::sync::Arc;

use axum::Json;

use super::{Answer, Path, objects::ObjectPath};
use crate::{api::Session, domain::answer::Workload};

/// Get what the workload cluster shows of a Machine's drain or volume wait
///
/// It needs the permission to get the cluster's kubeconfig Secret, and answers at once from a cache.
#[utoipa::path(get, path = "/api/v1/namespaces/{namespace}/objects/{kind}/{name}/workload", tag = "Members", params(ObjectPath),
    responses((status = 200, description = "The latest finding.", body = Workload),
        (status = 404, description = "The service runs without --inspect-workloads, or this is no Machine in a drain or a volume wait.")))]
pub async fn find_workload(session: Session, Path(path): Path<ObjectPath>) -> Answer<Arc<Workload>> {
    Ok(Json(session.workload(&path.kind, &path.namespace, &path.name).await?))
}
