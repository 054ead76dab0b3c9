//! Any member, by kind and name.

use axum::Json;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Answer, List, Path, Query};
use crate::{
    api::Session,
    domain::{
        answer::ObjectStatus,
        object::{ObjectRef, Text},
    },
    fleet::Code,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ObjectPath {
    /// The object's namespace.
    #[param(value_type = String, example = "control-plane-infra-finalizer")]
    pub namespace: Text,
    /// As kubectl takes it: Machine, machines or machine.cluster.x-k8s.io.
    #[param(example = "Machine")]
    pub kind: String,
    /// The object's name.
    #[param(value_type = String, example = "prod-qnqsv-f5l56")]
    pub name: Text,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct LocateQuery {
    /// As kubectl takes it: Machine, machines or machine.cluster.x-k8s.io.
    #[param(example = "Cluster")]
    kind: String,
    /// The object's name.
    #[param(example = "prod")]
    name: String,
}

/// Get any member, with its conditions and its own deletion
#[utoipa::path(get, path = "/api/v1/namespaces/{namespace}/objects/{kind}/{name}", tag = "Members", params(ObjectPath),
    responses((status = 200, description = "The member.", body = ObjectStatus)))]
pub async fn find_object(
    session: Session,
    Path(ObjectPath { namespace, kind, name }): Path<ObjectPath>,
) -> Answer<ObjectStatus> {
    let absent = || Code::NotFound.because(format!("there is no {kind} {name} in namespace {namespace}"));
    Ok(Json(session.object(&kind, &name, Some(&namespace)).await?.ok_or_else(absent)?))
}

/// Find the namespaces that have an object of this kind and name
///
/// A Cluster that is gone counts while something is left of it.
#[utoipa::path(get, path = "/api/v1/objects", tag = "Members", params(LocateQuery),
    responses((status = 200, description = "The matches that the caller may list.", body = List<ObjectRef>)))]
pub async fn locate_objects(session: Session, Query(query): Query<LocateQuery>) -> Answer<List<ObjectRef>> {
    Ok(Json(List { items: session.locate(&query.kind, &query.name.into()).await? }))
}
