//! Any member, by kind and name.

use super::{JsonResult, List, PathParameters, QueryString, json};
use crate::{
    domain::{
        answer::{ObjectStatus, Workload},
        object::ObjectRef,
    },
    service::{Explanation, LocateRequest, NamespacedObject, ObjectRequest, Session},
};

/// Explain a name
///
/// It can be a Cluster, a member, or a Cluster that is gone and has left objects behind.
#[utoipa::path(get, path = "/api/v1/explain", tag = "Members", params(ObjectRequest),
    responses((status = 200, description = "One of cluster, member and leftovers is set.", body = Explanation)))]
pub async fn explain(session: Session, QueryString(request): QueryString<ObjectRequest>) -> JsonResult {
    json(&session, session.explain(&request).await?.or_not_found(&request)?).await
}

/// Get any member, with its conditions and its own deletion
#[utoipa::path(get, path = "/api/v1/namespaces/{namespace}/objects/{kind}/{name}", tag = "Members", params(NamespacedObject),
    responses((status = 200, description = "The member.", body = ObjectStatus)))]
pub async fn find_object(
    session: Session,
    PathParameters(object): PathParameters<NamespacedObject>,
) -> JsonResult {
    let request = ObjectRequest { kind: object.kind, name: object.name, namespace: Some(object.namespace) };
    json(&session, session.object(&request).await?.ok_or_else(|| request.not_found())?).await
}

/// Get what the workload cluster shows of a drain, a volume wait, or a Node that has not joined
///
/// It needs the permission to get the cluster's kubeconfig Secret, and answers at once from a cache.
#[utoipa::path(get, path = "/api/v1/namespaces/{namespace}/objects/{kind}/{name}/workload", tag = "Members", params(NamespacedObject),
    responses((status = 200, description = "The latest finding.", body = Workload),
        (status = 404, description = "The service runs without --inspect-workloads, or the object is not in a drain or a volume wait, nor blocked by NODE_NOT_JOINED.")))]
pub async fn find_workload(
    session: Session,
    PathParameters(machine): PathParameters<NamespacedObject>,
) -> JsonResult {
    json(&session, session.workload(&machine).await?).await
}

/// Find the namespaces that have an object of this kind and name
///
/// A Cluster that is gone counts while something is left of it.
#[utoipa::path(get, path = "/api/v1/objects", tag = "Members", params(LocateRequest),
    responses((status = 200, description = "The matches that the caller may list.", body = List<ObjectRef>)))]
pub async fn locate_objects(
    session: Session,
    QueryString(request): QueryString<LocateRequest>,
) -> JsonResult {
    json(&session, List { items: session.locate(&request).await? }).await
}
