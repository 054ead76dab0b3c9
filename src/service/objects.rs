//! Questions about one Cluster or one member. The comments on the requests' fields are the REST reference.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::{Session, check_name, name::move_namespace, permission::Permission, split_name};
use crate::{
    domain::{
        answer::{ObjectStatus, Workload},
        object::{ObjectRef, Text},
    },
    fleet::{Code, Error, Published, Result, Visible},
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct NamespacedObject {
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

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ObjectRequest {
    /// As kubectl takes it: Machine, machines or machine.cluster.x-k8s.io.
    #[serde(default = "cluster_kind")]
    #[param(default = "Cluster")]
    pub kind: String,
    /// The object's NAME or NAMESPACE/NAME.
    #[param(value_type = String, example = "prod")]
    pub name: Text,
    /// The object's namespace. Without it, the name must be in only one.
    #[param(value_type = Option<String>, example = "control-plane-infra-finalizer")]
    pub namespace: Option<Text>,
}

impl ObjectRequest {
    /// The same request, with no namespace left in the name.
    pub(super) fn split(&self) -> Result<Self> {
        let (namespace, name) = split_name(self.namespace.as_ref(), &self.name)?;
        Ok(Self { kind: self.kind.clone(), name, namespace })
    }

    pub fn not_found(&self) -> Error {
        let Self { kind, name, namespace } = self.split().unwrap_or_else(|_| self.clone());
        let place = match namespace {
            Some(namespace) => format!("namespace {namespace}"),
            None => "any namespace that you may list".into(),
        };
        Code::NotFound.because(format!("there is no {kind} {name} in {place}"))
    }
}

fn cluster_kind() -> String {
    "Cluster".into()
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct LocateRequest {
    /// As kubectl takes it: Machine, machines or machine.cluster.x-k8s.io.
    #[param(example = "Cluster")]
    pub kind: String,
    /// The object's NAME or NAMESPACE/NAME.
    #[param(value_type = String, example = "prod")]
    pub name: Text,
}

impl Session {
    pub async fn cluster(
        &self,
        name: Option<&Text>,
        namespace: Option<&Text>,
    ) -> Result<Option<Arc<Published>>> {
        let (mut namespace, mut name) = (namespace.cloned(), name.cloned());
        move_namespace(&mut namespace, &mut name)?;
        let (namespace, name) = (namespace.as_ref(), name.as_ref());
        let visible = match name.zip(namespace) {
            Some((name, namespace)) => {
                self.require(Permission::GetCluster { namespace: namespace.clone(), name: name.clone() })
                    .await?;
                Visible::All
            }
            None => {
                name.map_or(Ok(()), |name| check_name("name", name))?;
                self.visible(namespace).await?
            }
        };
        Ok(self.service.fleet.view().cluster(name, namespace, &visible)?.cloned())
    }

    pub async fn object(&self, request: &ObjectRequest) -> Result<Option<ObjectStatus>> {
        match self.resolve(request).await? {
            Some(id) => self.service.fleet.object(&id),
            None => Ok(None),
        }
    }

    /// The object that a request names. `None` if it gives no namespace, and none has the name.
    pub(super) async fn resolve(&self, request: &ObjectRequest) -> Result<Option<ObjectRef>> {
        let ObjectRequest { kind, name, namespace } = &request.split()?;
        match namespace {
            Some(namespace) => Ok(Some(self.require_member(kind, namespace, name).await?.0)),
            None => {
                check_name("name", name)?;
                self.service.fleet.locate_one(kind, name, &self.visible(None).await?)
            }
        }
    }

    pub async fn locate(&self, request: &LocateRequest) -> Result<Vec<ObjectRef>> {
        let (namespace, name) = split_name(None, &request.name)?;
        check_name("name", &name)?;
        // Before the access check: Kubernetes tells every user which kinds there are, and the command line has to know.
        self.service.fleet.kinds_named(&request.kind)?;
        let visible = self.visible(namespace.as_ref()).await?;
        let chosen = namespace.map_or(visible, |namespace| Visible::Only([namespace].into()));
        self.service.fleet.locate(&request.kind, &name, &chosen)
    }

    pub async fn workload(&self, machine: &NamespacedObject) -> Result<Arc<Workload>> {
        let (id, _) = self.require_member(&machine.kind, &machine.namespace, &machine.name).await?;
        if !self.service.fleet.inspects_workloads() {
            return Err(Code::NotFound.because("this service runs without --inspect-workloads"));
        }
        if let Some(workload) = self.workload_of(&id).await? {
            return Ok(workload);
        }
        Err(match self.service.fleet.object(&id)?.map(|status| status.member) {
            Some(member) if member.drain.is_some() || member.volumes.is_some() => {
                Code::CannotTell.because(format!("we do not see the Cluster or the Node's name of {id}"))
            }
            _ => Code::NotFound
                .because(format!("{id} is not in a drain or a volume wait, nor blocked by NODE_NOT_JOINED")),
        })
    }

    /// Checks only access to the workload cluster, so call it only for a member that the caller may see.
    pub async fn workload_of(&self, id: &ObjectRef) -> Result<Option<Arc<Workload>>> {
        let Some(target) = self.service.fleet.workload_target(id) else { return Ok(None) };
        self.require(Permission::GetSecret(target.cluster.kubeconfig())).await?;
        Ok(Some(self.service.fleet.workload(&target)))
    }
}
